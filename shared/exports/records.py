"""What every export says of a document: the descriptors in force, and who gave them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cache, partial
from heapq import merge
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from temos.shared.batches.descriptors import Source, in_force, rounded
from temos.shared.core.documents import State
from temos.shared.core.policy import Policy
from temos.shared.core.results import warning_lines
from temos.shared.exports import rows
from temos.shared.exports.marc_subjects import Indexing
from temos.shared.exports.subjects import Subject
from temos.shared.store.database import Database
from temos.shared.thesaurus import Kind, Thesaurus
from temos.shared.thesaurus.rollup import roll_up

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Level(StrEnum):
    DESCRIPTORS = "descriptors"
    MICROTHESAURI = "microthesauri"
    DOMAINS = "domains"


GROUP_KINDS = {Level.MICROTHESAURI: Kind.MICROTHESAURUS, Level.DOMAINS: Kind.DOMAIN}


class Catalogued(NamedTuple):
    """The MARC record that a document was read from."""

    data: bytes
    encoding: str | None
    label_language: str


class Record(NamedTuple):
    id: str
    title: str
    language: str | None
    date: str | None
    batch: str
    model: str | None
    changed_at: datetime
    source: Source
    subjects: list[Subject]
    metadata: dict[str, Any]
    error: str | None
    warnings: list[dict[str, str]]
    certainty: float | None = None
    state: State | None = None
    """None for a failed document."""
    document: int = 0
    """Its number, which only the feed of changes gives."""
    of_earlier_text: bool = False
    """The review was finished before this version was sent."""
    catalogued: Catalogued | None = None
    revision: int | None = None
    broader: Subject | None = None
    """Where the model's best class is unsure, a broader one that is sure."""
    others: Sequence[Indexing] = ()
    """What other projects gave the same document of the same upload."""


@dataclass(frozen=True)
class Records:
    """The records of one export. Each iteration reads them from the database."""

    database: Database
    selection: rows.Selection
    project: str
    policy: Policy
    thesaurus: Thesaurus
    level: Level
    label_language: str | None
    """None gives each document labels in its own language."""
    catalogue_language: str | None = None
    """If set, documents bring their MARC records, and by default those get labels in it.

    A sure broader class then takes the place of those within it, unless they were accepted.
    """
    companions: Sequence["Records"] = ()
    """The same upload's batches in other projects, whose subjects join these records."""

    def __iter__(self) -> Iterator[Record]:
        return self._merged() if self.companions else (it for _, it, _ in self.placed())

    def placed(self) -> Iterator[tuple[tuple[int, ...], Record, "Records"]]:
        subject = cache(partial(Subject.of, self.thesaurus))
        found = rows.rows(self.database, self.selection, with_marc=bool(self.catalogue_language))
        return ((rows.place(row), self._record(row, subject), self) for row in found)

    def _merged(self) -> Iterator[Record]:
        """A record has changed when any project's part of it has."""
        since = self.selection.since
        whole = replace(self, selection=replace(self.selection, since=None))
        placed = merge(*(it.placed() for it in (whole, *self.companions)), key=itemgetter(0))
        for _, group in groupby(placed, itemgetter(0)):
            (_, record, origin), *rest = group
            if origin is not whole:
                continue
            given = [(it, of) for _, it, of in rest if it.id == record.id and not it.error]
            changed_at = max([record.changed_at, *(it.changed_at for it, _ in given)])
            if not since or since <= changed_at:
                others = [of.indexing(it) for it, of in given]
                yield record._replace(changed_at=changed_at, others=others)

    def indexing(self, record: Record) -> Indexing:
        catalogued = record.catalogued
        language = catalogued.label_language if catalogued else self.label_language
        language = self.thesaurus.nearest_language(language or record.language or "")
        return Indexing(self.thesaurus, language, record.subjects, record.state is State.ACCEPTED)

    def metadata_keys(self, limit: int) -> list[str]:
        """The names of the user's own fields, in the order in which they first occur."""
        keys: dict[str, Any] = {}
        for fields in rows.metadata(self.database, self.selection):
            keys |= fields
            if len(keys) >= limit:
                break
        return [*keys][:limit]

    def _record(self, row: rows.AnyRow, subject: Callable[[str, str], Subject]) -> Record:
        descriptors = in_force(
            self.policy, row.suggestions, row.reviewed, row.corrected, row.accepted_at
        )
        reviewed, chosen = descriptors.source is Source.PERSON, descriptors.assigned
        if kind := GROUP_KINDS.get(self.level):
            chosen = roll_up(self.thesaurus, chosen, kind)
        language = self.label_language or row.language or ""
        catalogued = None
        if self.catalogue_language and row.marc:
            wanted = self.label_language or self.catalogue_language
            language = self.thesaurus.nearest_language(wanted)
            catalogued = Catalogued(row.marc, row.encoding, language)
        subjects = [
            subject(uri, language) if reviewed else subject(uri, language).scored(score)
            for uri, score, _ in chosen
        ]
        broader = None
        sure = self.thesaurus.sure_broader(descriptors.suggestions, descriptors.barred)
        if sure and not kind:
            broader = subject(sure[0], language).scored(sure[1])
            if self.catalogue_language and descriptors.state is not State.ACCEPTED:
                subjects = broader.in_place_of_narrower(subjects, self.thesaurus)
        return Record(
            document=row.document,
            of_earlier_text=bool(reviewed and row.of_earlier_text),
            id=row.name,
            title=row.given_title or row.title,
            language=row.language,
            date=row.date,
            batch=row.batch_id,
            model=row.model,
            revision=row.revision,
            changed_at=row.changed_at,
            source=descriptors.source,
            subjects=subjects,
            broader=broader,
            metadata=row.fields,
            catalogued=catalogued,
            error=None if reviewed else row.message,
            warnings=warning_lines(row.warnings),
            certainty=rounded(row.certainty),
            state=None if row.message and not reviewed else descriptors.state,
        )


def as_json(value: object) -> str:
    return orjson.dumps(value).decode()
