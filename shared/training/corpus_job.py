"""Adds labelled documents to a project's corpus, as one import that can be undone."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import TypedDict

from sqlalchemy.orm import Session

from temos.shared.core.documents import Document, Failure, Progress, no_progress
from temos.shared.core.errors import DocumentError, InputError, TemosError, located
from temos.shared.core.messages import Message, joined
from temos.shared.formats.fields import as_language
from temos.shared.language.majority import settle_languages
from temos.shared.projects import corpus, imports
from temos.shared.service.running import FilesRequest, RunningJob
from temos.shared.service.service import Service
from temos.shared.store.tables.base import now
from temos.shared.store.tables.imports import Import, ImportKind
from temos.shared.store.tables.projects import Project
from temos.shared.thesaurus.corpus_filter import CorpusFilter

_STEP = 1_000
_NAMED_FILES = 3


class CorpusReport(TypedDict):
    import_id: int
    added: int
    """All the documents that were stored, including the three kinds below."""
    updated: int
    renamed: int
    replaced: int
    failed: int
    warnings: list[str]
    """What was left out."""
    notes: list[str]
    """What became of documents whose ids the corpus had."""


def wanted_languages(given: Iterable[str] | str) -> list[str]:
    """Read codes or names, which commas, semicolons or spaces separate."""
    written = given if isinstance(given, str) else " ".join(given)
    try:
        return [code for name in re.split(r"[,;\s]+", written) if (code := as_language(name))]
    except DocumentError as error:
        raise InputError(str(error)) from None


@dataclass
class AddCorpus(FilesRequest[CorpusReport]):
    kind = "corpus"
    replace: bool = False
    only_languages: Sequence[str] = ()

    def run(self, job: RunningJob) -> CorpusReport:
        with job.write() as session:
            imports.withdraw_abandoned(session, job.project.id, job.id)
        names, share = job.file_names, 0.0

        def read() -> Iterator[Document | Failure]:
            nonlocal share
            for done, (name, file) in enumerate(job.files()):
                size = max(file.seek(0, os.SEEK_END), 1)
                file.seek(0)
                for item in self.read(name, file):
                    share = max(share, (done + file.tell() / size) / len(names))
                    yield item

        wanted = self.only_languages
        importer = CorpusImporter(job.service, job.project, names, self.replace, job, wanted)
        return importer.add(read(), self.language, lambda step, _: job.progress(step, share))


@dataclass
class CorpusImporter:
    """One import. It commits in steps, so as not to hold up other writers."""

    service: Service
    project: Project
    files: Sequence[str]
    replace: bool = False
    job: RunningJob | None = None
    languages: Sequence[str] = ()
    """If any are named, documents in others are left out."""

    def __post_init__(self) -> None:
        self._number = 0
        self._counts = Counter[str]()
        self._examples: dict[str, str] = {}
        self._seen: set[int] = set()

    def add(
        self,
        read: Iterable[Document | Failure],
        language: str | None = None,
        progress: Progress = no_progress,
    ) -> CorpusReport:
        """Store the documents that have a known descriptor. If it is stopped, none stays."""
        corpus_filter = CorpusFilter(self.service.thesaurus(self.project), self.project.language)
        usable = corpus_filter.usable(read, language)
        try:
            while documents := list(islice(usable, _STEP)):
                settle_languages(documents, self.project.language)
                if documents := corpus_filter.in_languages(documents, self.languages):
                    self._store(documents)
                progress(Message("adding documents (%(count)s)", count=f"{len(self._seen):,}"), 0.0)
            if not self._number:
                causes = [
                    Message("no document could be added to the corpus"),
                    *corpus_filter.warnings(),
                ]
                raise InputError(joined(causes))
            with self._write() as session:
                self._record(session).finished_at = now()
        except BaseException:
            with suppress(TemosError), self.service.database.write() as session:
                imports.withdraw(session, imports.in_force(session, self.project.id, self._number))
            raise
        return CorpusReport(
            import_id=self._number,
            added=len(self._seen),
            updated=self._counts["updated"],
            renamed=self._counts["renamed"],
            replaced=self._counts["replaced"],
            failed=corpus_filter.failed,
            warnings=corpus_filter.warnings(),
            notes=self._notes(),
        )

    def _write(self) -> AbstractContextManager[Session]:
        return self.job.write() if self.job else self.service.database.write()

    def _record(self, session: Session) -> Import:
        if self._number:
            return imports.in_force(session, self.project.id, self._number)
        record = Import(
            project_id=self.project.id,
            job_id=self.job.id if self.job else None,
            kind=ImportKind.CORPUS,
            name=", ".join(self.files[:_NAMED_FILES]) + ", …" * (len(self.files) > _NAMED_FILES),
            counts={},
        )
        session.add(record)
        session.flush()
        return record

    def _store(self, documents: list[Document]) -> None:
        with self._write() as session:
            record = self._record(session)
            outcomes = corpus.put(
                session, self.project.id, documents, import_id=record.id, replace=self.replace
            )
            for document, outcome in zip(documents, outcomes, strict=True):
                identity = hash((document.id, document.language, document.text))
                kind = "repeated" if identity in self._seen else outcome
                self._seen.add(identity)
                self._counts[kind] += 1
                self._examples.setdefault(kind, document.id)
                if document.warnings:
                    self._counts["warned"] += 1
                    example = located(document.warnings[-1].message, document.id)
                    self._examples.setdefault("warned", example)
            record.counts = dict(self._counts)
        self._number = record.id

    def _notes(self) -> list[str]:
        def note(kind: str) -> str:
            count, example = f"{self._counts[kind]:,}", self._examples[kind]
            if kind == "renamed":
                return Message(
                    "documents whose id another text has: %(count)s (such as %(example)s); "
                    "both are kept, the new one under a longer id",
                    count=count,
                    example=example,
                )
            if kind == "warned":
                return Message(
                    "documents that were read with a warning: %(count)s (such as %(example)s)",
                    count=count,
                    example=example,
                )
            if kind == "replaced":
                return Message(
                    "documents that replaced another text with their id: %(count)s "
                    "(such as %(example)s)",
                    count=count,
                    example=example,
                )
            return Message(
                "documents given twice, whose last descriptors count: %(count)s "
                "(such as %(example)s)",
                count=count,
                example=example,
            )

        kinds = ("renamed", "replaced", "repeated", "warned")
        return [note(kind) for kind in kinds if self._counts[kind]]
