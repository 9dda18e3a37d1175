"""Adds labelled documents to a project's corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from shared.documents import Document, Failure, Progress, no_progress
from shared.errors import InputError
from shared.formats.reading import read_file
from shared.jobs.running import RunningJob
from shared.language.majority import settle_languages
from shared.service import Service
from shared.store import corpus
from shared.store.tables.projects import Project
from shared.thesaurus import Thesaurus

_STEP = 1_000
_EXAMPLES = 5


def run(job: RunningJob) -> dict[str, Any]:
    encoding = job.parameters.get("encoding")
    read = (item for name, file in job.files() for item in read_file(name, file, encoding=encoding))
    return add(job.service, job.project, read, job.parameters.get("language"), job.progress)


def add(
    service: Service,
    project: Project,
    read: Iterable[Document | Failure],
    language: str | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Store the documents that have a known descriptor, and report on all that was left out."""
    sieve = Sieve(service.thesaurus(project), project.language)
    usable = sieve.usable(read, language)
    added = 0
    while documents := list(islice(usable, _STEP)):
        settle_languages(documents, project.language)
        with service.database.write() as session:
            corpus.put(session, project.id, documents)
        added += len(documents)
        progress(f"adding documents ({added:,})", 0.0)
    if not added:
        raise InputError("; ".join(["no document could be added to the corpus", *sieve.warnings()]))
    return {"added": added, "failed": sieve.failed, "warnings": sieve.warnings()}


class Sieve:
    """Lets through the documents that have a known descriptor, and counts the rest."""

    def __init__(self, thesaurus: Thesaurus, language: str) -> None:
        self._resolve = cache(thesaurus.resolve_all)
        self._language = language
        self._unknown: Counter[str] = Counter()
        self._failures: list[str] = []
        self._unlabelled: list[str] = []
        self.failed = 0

    def usable(
        self, read: Iterable[Document | Failure], language: str | None
    ) -> Iterator[Document]:
        for item in read:
            if isinstance(item, Failure):
                self.failed += 1
                self._failures += [item.message][: _EXAMPLES - len(self._failures)]
                continue
            item.language = item.language or language
            item.descriptors = self._uris(item.descriptors, item.language or self._language)
            if item.descriptors:
                yield item
            else:
                self._unlabelled.append(item.id)

    def warnings(self) -> list[str]:
        unknown = [spelling for spelling, _ in self._unknown.most_common(_EXAMPLES)]
        problems = [
            ("documents that could not be read", self.failed, self._failures),
            ("descriptors that the thesaurus lacks", len(self._unknown), unknown),
            ("documents with no known descriptor", len(self._unlabelled), self._unlabelled),
        ]
        return [
            f"{what}: {count:,} ({'; '.join(examples[:_EXAMPLES])}{'; …' * (count > _EXAMPLES)})"
            for what, count, examples in problems
            if count
        ]

    def _uris(self, spellings: Iterable[str], language: str) -> tuple[str, ...]:
        uris: list[str] = []
        for spelling in spellings:
            if found := self._resolve(spelling, language):
                uris += found
            else:
                self._unknown[spelling] += 1
        return tuple(dict.fromkeys(uris))
