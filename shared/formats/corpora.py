"""Tables of documents, and Annif's corpus forms that have no header."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from shared.documents import Document, Failure
from shared.formats import limits
from shared.formats.archives import Entry
from shared.formats.decoding import decode, tidy
from shared.formats.fields import invalid
from shared.formats.records import Record, has_text, is_field, read_record, row_failure
from shared.formats.tables import Row, Table, read_tables

_SUBJECT_SUFFIXES = (".tsv", ".key")
_SUBJECT_FILE_BYTES = 64 * 1024
_ANNIF_SUBJECTS = re.compile(r"<?(https?://|urn:)")


def read_table(name: str, stream: BinaryIO, encoding: str | None) -> Iterator[Document | Failure]:
    """A workbook's sheets without a text column are taken for notes, unless it has no other."""
    found, headings = False, None
    for table in read_tables(stream, is_field, encoding=encoding):
        place = f"{name}, sheet {table.sheet}" if table.sheet else name
        if table.header is None:
            for outcome in _read_headless(place, table):
                found = True
                yield outcome
        elif has_text(table.header):
            found = True
            yield from _read_rows(place, table.header, table.rows)
        else:
            headings = headings or ", ".join(filter(None, table.header))[:200]
    if not found:
        raise invalid('no column is named "text"' + (f"; found {headings}" if headings else ""))


def _read_rows(name: str, header: list[str], rows: Iterator[Row]) -> Iterator[Document | Failure]:
    keys = _distinct_keys(header)
    for line, cells, fault in rows:
        if any(cells[len(keys) :]):
            fault = fault or f"{len(cells)} cells under {len(keys)} headings; quote the text"
        if fault:
            yield row_failure(invalid(fault), name, line)
            continue
        cells += [""] * (len(keys) - len(cells))
        record: Record = {
            key: cell
            for key, cell, named in zip(keys, cells, header, strict=False)
            if named or cell
        }
        yield from read_record(record, name, line)


def _distinct_keys(header: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for number, heading in enumerate(header, 1):
        is_new = heading and heading not in keys
        keys[heading if is_new else f"{heading or 'column'} {number}"] = None
    return [*keys]


def _read_headless(name: str, table: Table) -> Iterator[Document | Failure]:
    """Annif's TSV: a text, a tab, then URIs. Gives nothing for a table of another shape."""
    top = [row for _, row in zip(range(50), table.rows, strict=False)]
    if not any(len(row.cells) > 1 and _ANNIF_SUBJECTS.match(row.cells[1]) for row in top):
        return
    for rows in (top, table.rows):
        for line, (text, *subjects), _ in rows:
            if subjects:
                yield from read_record(
                    {"text": text, "descriptors": "\t".join(subjects)}, name, line
                )
            else:
                yield row_failure(
                    invalid("no tab between the text and its descriptors"), name, line
                )


def subject_files(entries: list[Entry]) -> dict[str, str]:
    """Annif's directory form: the name of each `x.tsv` or `x.key`, with that of its `x.txt`."""
    texts = {e.name[:-4]: e.name for e in entries if e.name.lower().endswith(".txt")}
    return {
        entry.name: texts[entry.name[:-4]]
        for entry in entries
        if entry.name.lower().endswith(_SUBJECT_SUFFIXES)
        and entry.name[:-4] in texts
        and entry.size <= _SUBJECT_FILE_BYTES
    }


def read_subjects(entry: Entry, encoding: str | None) -> tuple[str, ...]:
    """One subject a line: `<uri>`, a tab and its label, or a label alone."""
    with entry.open() as stream:
        lines = tidy(decode(limits.read_whole(stream, limits.TEXT_BYTES), encoding)).splitlines()
    firsts = (line.strip().split("\t")[0] for line in lines)
    subjects = (first[1:].partition(">")[0] if first[:1] == "<" else first for first in firsts)
    return tuple(dict.fromkeys(filter(None, subjects)))
