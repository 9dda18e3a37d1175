"""Concepts from tables: EuroVoc's Excel export, and Annif's CSV and TSV."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import PurePath
from typing import BinaryIO

from temos.shared.core.errors import InputError
from temos.shared.core.messages import Message
from temos.shared.formats.tables import Row, Table, read_tables, unquoted
from temos.shared.thesaurus.concepts import EUROVOC, UNTAGGED, Concept, Kind, primary_language, tidy
from temos.shared.thesaurus.membership import LeftOut

_TITLE_ROWS = 20
_URI = re.compile(r"<([^\s<>]+)>|([a-z][\w+.-]*:[^\s<>]+)", re.IGNORECASE)
_LABEL = re.compile(r"(?:pref ?)?label(?: ([a-z]{2,3})(?: \w+)?)?")
_EXPORT_LANGUAGE = re.compile(r"export[_-]([a-z]{2})(?![a-z])")
_EXPORT_TERMS = "terms pt npt"
_COLUMNS = {"uri", "id", _EXPORT_TERMS}
_GROUP = re.compile(r"(\d{3,4}) (.+)")

Record = tuple[int, dict[str, str]]
"""A line number, and the cells by column."""


class Tables:
    """The concepts of one table, or of several that each give a language."""

    def __init__(self, language: str | None) -> None:
        self._language = language or UNTAGGED
        self._concepts: dict[str, Concept] = {}
        self._unread_columns: set[str] = set()

    def left_out(self) -> LeftOut:
        return {Message("columns that temos does not read"): self._unread_columns}

    def concepts(self) -> list[Concept]:
        for concept in self._concepts.values():
            if not concept.labels:
                concept.kind = Kind.DEPRECATED
        return list(self._concepts.values())

    def read(self, name: str, stream: BinaryIO) -> None:
        """Annif's TSV is tried first, as its terms may be words like `label` that head a column."""
        for is_column, read in ((_no_column, self._read_plain), (_is_column, self._read_headed)):
            stream.seek(0)
            # A workbook's other sheets, such as a cover page, are passed over.
            if [table for table in read_tables(stream, is_column) if read(name, table)]:
                return
        raise InputError(
            "this table is not a thesaurus: it needs the columns uri and label_en, or "
            "ID and TERMS (PT-NPT), or a URI and a label on each line",
            file=name,
        )

    def _read_plain(self, name: str, table: Table) -> bool:
        rows = (row._replace(cells=[*map(unquoted, row.cells)]) for row in table.rows)
        for row in islice(rows, _TITLE_ROWS):
            if any(row.cells[1:]) and _URI.fullmatch(row.cells[0]):
                columns = ["uri", "label", "notation"]
                self._read_list(name, _records(name, columns, chain([row], rows)))
                return True
            if any(_is_column(word) for cell in row.cells for word in re.split('[,;|"]', cell)):
                break
        return False

    def _read_headed(self, name: str, table: Table) -> bool:
        header = [_column(cell) for cell in table.header or ()]
        if "id" in header and _EXPORT_TERMS in header:
            self._read_export(name, _records(name, header, table.rows))
        elif "uri" in header and any(map(_LABEL.fullmatch, header)):
            self._read_list(name, _records(name, header, table.rows))
        else:
            return False
        return True

    def _concept(self, uri: str, kind: Kind = Kind.DESCRIPTOR) -> Concept:
        return self._concepts.setdefault(uri, Concept(uri, kind))

    def _read_list(self, name: str, records: list[Record]) -> None:
        for line, record in records:
            spelled = record.get("uri", "")
            if not (uri := _URI.fullmatch(spelled)):
                raise InputError(
                    "%(uri)s is not a URI", file=name, line=line, uri=repr(spelled[:80])
                )
            concept = self._concept(uri[1] or uri[2])
            concept.notation = record.get("notation") or concept.notation
            for column, term in record.items():
                if term and (label := _LABEL.fullmatch(column)):
                    _add_term(concept, primary_language(label[1] or "") or self._language, term)
                elif term and column not in ("uri", "notation"):
                    self._unread_columns.add(column)

    def _read_export(self, name: str, records: list[Record]) -> None:
        stated = _EXPORT_LANGUAGE.search(PurePath(name).name.lower())
        language = stated[1] if stated else self._language
        by_label: dict[str, Concept] = {}
        # Preferred terms first, as the others name them.
        for line, record in sorted(records, key=lambda pair: _is_use(pair[1])):
            term, key = record.get(_EXPORT_TERMS, ""), record.get("id", "").removesuffix(".0")
            if _is_use(record):
                target = record.get("pt", "")
                concept = by_label.get(target.casefold()) or self._concepts.get(EUROVOC + key)
                if concept is None:
                    raise InputError(
                        "%(term)s is not a preferred term",
                        file=name,
                        line=line,
                        term=repr(target),
                    )
            elif term and re.fullmatch(r"\w+", key):
                concept = by_label[term.casefold()] = self._concept(EUROVOC + key)
                self._place(concept, record.get("mt", ""), language)
            else:
                raise InputError("the row needs an ID and a term", file=name, line=line)
            _add_term(concept, language, term)

    def _place(self, concept: Concept, microthesaurus: str, language: str) -> None:
        """The export has no URI for a microthesaurus, and of a domain only the code."""
        if named := _GROUP.fullmatch(microthesaurus):
            code = named[1].zfill(4)
            domain = self._concept(f"urn:temos:domain:{code[:2]}", Kind.DOMAIN)
            domain.notation = domain.labels[language] = code[:2]
            group = self._concept(f"urn:temos:microthesaurus:{code}", Kind.MICROTHESAURUS)
            group.notation, group.groups = code, [domain.uri]
            group.labels[language] = f"{code} {named[2]}"
            concept.groups.append(group.uri)


def _column(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _is_column(cell: str) -> bool:
    cell = _column(cell)
    return cell in _COLUMNS or bool(_LABEL.fullmatch(cell))


def _no_column(cell: str) -> bool:
    return False


def _records(name: str, header: list[str], rows: Iterable[Row]) -> list[Record]:
    records = []
    for line, cells, fault in rows:
        if fault:
            raise InputError(fault, file=name, line=line)
        if any(cells[len(header) :]):
            raise InputError(
                "the row has more than %(count)s cells", file=name, line=line, count=len(header)
            )
        records.append((line, dict(zip(header, map(tidy, cells), strict=False))))
    return records


def _is_use(record: dict[str, str]) -> bool:
    return record.get("relations", "").upper() == "USE"


def _add_term(concept: Concept, language: str, term: str) -> None:
    if concept.labels.setdefault(language, term) != term:
        concept.alt_labels.setdefault(language, []).append(term)
