"""A file of catalogue records or a table, given back with the descriptors of several projects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property, partial
from itertools import chain, tee
from typing import BinaryIO, NamedTuple

from temos.shared.core.batching import grouped
from temos.shared.core.documents import Document, Failure, Indexed
from temos.shared.core.errors import DocumentError, InputError, located
from temos.shared.exports.marc_subjects import Indexing, enriched
from temos.shared.exports.own_tables import ADDED, FilledRow, sole_table, with_columns
from temos.shared.exports.spreadsheets import Cell, delimited, xlsx_of
from temos.shared.exports.subjects import Subject
from temos.shared.formats.columns import Choices
from temos.shared.formats.corpora import distinct_keys, row_fault
from temos.shared.formats.faults import failure
from temos.shared.formats.fields import invalid
from temos.shared.formats.marc import marcxml
from temos.shared.formats.marc.originals import parsed
from temos.shared.formats.records import read_record, row_failure
from temos.shared.formats.tables import Row, Table
from temos.shared.indexing.project_model import ProjectModel
from temos.shared.thesaurus import Thesaurus


@dataclass(frozen=True)
class Contributor:
    """A project that gives descriptors."""

    name: str
    model: ProjectModel
    thesaurus: Thesaurus
    label_language: str

    @cached_property
    def _subject(self) -> Callable[[str], Subject]:
        return cache(partial(Subject.of, self.thesaurus, language=self.label_language))

    def indexing(self, indexed: Indexed) -> Indexing:
        given = [
            self._subject(it.uri).scored(it.score) for it in indexed.suggestions if it.assigned
        ]
        if sure := self.thesaurus.sure_broader(indexed.suggestions, self.model.policy.excluded):
            broader = self._subject(sure[0]).scored(sure[1])
            given = broader.in_place_of_narrower(given, self.thesaurus)
        return Indexing(self.thesaurus, self.label_language, given)


class _Outcome(NamedTuple):
    item: Document | Failure
    given: list[Indexing | None]
    """From each project; None from one that could not index it."""
    fault: Failure | None


@dataclass(frozen=True)
class Enrichment:
    contributors: Sequence[Contributor]
    on_failure: Callable[[Failure], None]
    """Told of each record that goes through unchanged, or that one of the projects cannot index."""
    on_warning: Callable[[str], None]
    """Told of the first warning of each kind that reading gives."""
    day: date
    language: str | None = None
    encoding: str | None = None

    def records(self, read: Iterable[Document | Failure], *, is_xml: bool) -> Iterator[bytes]:
        """Refuses a file that breaks off, or holds what could not be given back."""
        yield marcxml.COLLECTION_START if is_xml else b""
        for item, given, fault in self._indexed(read):
            if item.marc is None:
                if isinstance(item, Failure):
                    raise InputError(item.message)
                raise InputError("%(id)s is not a MARC record", id=item.id)
            data = item.marc
            if indexings := [it for it in given if it]:
                try:
                    data = enriched(parsed(data, self.encoding), indexings, self.day)
                except DocumentError as error:
                    fault = failure(item.id, error)
            if fault:
                self.on_failure(fault)
            yield data
        yield marcxml.COLLECTION_END if is_xml else b""

    def table(
        self, name: str, stream: BinaryIO, choices: Choices, form: str | None
    ) -> Iterator[bytes]:
        for table in sole_table(name, stream, choices, self.encoding):
            rows = self._rows(name, table, choices)
            if form == "xlsx":
                yield from xlsx_of(rows, "Documents")
            else:
                yield from delimited(rows, "\t" if form == "tsv" else table.separator)

    def _rows(self, name: str, table: Table, choices: Choices) -> Iterator[list[Cell]]:
        header = table.header or []
        keys = distinct_keys(header)

        def read(row: Row) -> Document | Failure:
            if fault := row_fault(row, len(keys)):
                return row_failure(invalid(fault), name, row.line)
            cells = zip(keys, chain(row.cells, [""] * len(keys)), strict=False)
            record = {key: cell for key, cell in cells if not key.startswith(ADDED)}
            return read_record(record, name, row.line, choices)[0]

        def filled() -> Iterator[FilledRow]:
            rows, again = tee(table.rows)
            for (_, given, fault), row in zip(self._indexed(map(read, rows)), again, strict=True):
                if fault:
                    self.on_failure(fault)
                subjects = [it.subjects if it else () for it in given]
                yield FilledRow(row, subjects, fault.message if fault else "")

        return with_columns(header, [it.name for it in self.contributors], filled())

    def _indexed(self, read: Iterable[Document | Failure]) -> Iterator[_Outcome]:
        told = set()
        for group in grouped((item, len(getattr(item, "text", ""))) for item in read):
            documents = [item for item in group if isinstance(item, Document)]
            for name, (code, message) in ((d.id, it) for d in documents for it in d.warnings):
                if code not in told:
                    told.add(code)
                    self.on_warning(located(message, name))
            # Each model may settle the language of its own copies.
            results = [
                it.model.index(
                    [replace(d, language=d.language or self.language) for d in documents]
                )
                for it in self.contributors
            ]
            outcomes = zip(*results, strict=True)
            for item in group:
                if isinstance(item, Failure):
                    yield _Outcome(item, [None] * len(self.contributors), item)
                else:
                    yield self._joined(item, next(outcomes))

    def _joined(self, item: Document, outcomes: Sequence[Indexed | Failure]) -> _Outcome:
        pairs = [*zip(self.contributors, outcomes, strict=True)]
        given = [None if isinstance(it, Failure) else one.indexing(it) for one, it in pairs]
        for one, it in pairs:
            if isinstance(it, Failure):
                cause = located(it.message, one.name) if any(given) else it.message
                return _Outcome(item, given, replace(it, message=cause))
        return _Outcome(item, given, None)
