"""Tables of documents, and Annif's corpus forms that have no header."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import BinaryIO, NamedTuple

from temos.shared.core.documents import Document, Failure
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.archives import Entry
from temos.shared.formats.columns import Choices, Layout, is_field, layout_of
from temos.shared.formats.decoding import decode, tidy
from temos.shared.formats.fields import invalid
from temos.shared.formats.kinds import starts_table, suffix
from temos.shared.formats.records import Record, read_record, row_failure
from temos.shared.formats.tables import Row, Table, read_tables, unquoted

_SUBJECTS_OF = (("tsv", "txt"), ("key", "txt"))
_DESCRIBED_SUFFIXES = ("txt", "pdf", "docx", "doc", "odt", "rtf", "html", "htm", "epub")
_SIDECAR_BYTES = 64 * 1024
_URIS = re.compile(r'"?<?(https?://|urn:)', re.IGNORECASE)
_NOTE_ROWS = 20


class _PassedSheet(NamedTuple):
    place: str
    cause: str
    header: list[str] | None
    width: int
    is_long: bool
    titles: list[Document | Failure]
    """What it would give, if it is no cover sheet that has the word "Title"."""


def read_table(
    name: str, stream: BinaryIO, encoding: str | None, choices: Choices
) -> Iterator[Document | Failure]:
    """A sheet without documents is taken for notes if it is short, and unlike those with some."""
    read: list[tuple[list[str] | None, int]] = []
    passed: list[_PassedSheet] = []
    for table in read_tables(stream, partial(is_field, choices), encoding=encoding):
        place, top = name, []
        if table.sheet:
            place = Message("%(file)s, sheet %(sheet)s", file=name, sheet=table.sheet)
            top = list(itertools.islice(table.rows, _NOTE_ROWS + 1))
            table = table._replace(rows=itertools.chain(top, table.rows))
        width = max((sum(map(bool, row.cells)) for row in top), default=0)
        is_long = not table.sheet or len(top) > _NOTE_ROWS
        layout = layout_of(tuple(distinct_keys(table.header or [])), choices)
        outcomes: Iterator[Document | Failure] = iter(())
        if table.header is None:
            outcomes = _read_headless(place, table)
            is_sure = bool(first := list(itertools.islice(outcomes, 1)))
            outcomes = itertools.chain(first, outcomes)
        elif is_sure := bool(layout.text or layout.title) and not layout.unmet:
            outcomes = _joined(_read_rows(place, table, layout, choices))
            is_sure = is_long or bool(layout.text or layout.id or layout.descriptors or layout.date)
        if is_sure:
            read.append((table.header, width))
            yield from outcomes
        else:
            headings = ", ".join(filter(None, table.header or ()))[:200]
            cause = _no_text(headings, [heading for _, heading in layout.unmet])
            passed.append(_PassedSheet(place, cause, table.header, width, is_long, [*outcomes]))
    if not read and not any(sheet.titles for sheet in passed):
        fullest = max(passed, key=lambda sheet: (sheet.is_long, sheet.width), default=None)
        raise invalid(fullest.cause if fullest else _no_text("", []))
    for sheet in passed:
        if sheet.titles and (not read or any(sheet.header == header for header, _ in read)):
            yield from sheet.titles
        elif sheet.is_long or any(sheet.width == width > 1 for _, width in read):
            yield row_failure(invalid(sheet.cause), sheet.place, None)


def _no_text(headings: str, unmet: list[str]) -> str:
    hint = (
        Message("found %(headings)s", headings=headings)
        if headings
        else Message("with no header, a line is a text, a tab and URIs")
    )
    if unmet:
        return Message('no column is named "%(heading)s"; %(hint)s', heading=unmet[0], hint=hint)
    return Message(
        'no column is named "text" or "title", so name yours as text=HEADING (--column); %(hint)s',
        hint=hint,
    )


def _read_rows(
    name: str, table: Table, layout: Layout, choices: Choices
) -> Iterator[Document | Failure]:
    header = table.header or []
    keys = distinct_keys(header)
    above: tuple[Record, str] | None = None
    for found in table.rows:
        line, cells, _ = found
        if fault := row_fault(found, len(keys)):
            above = None
            yield row_failure(invalid(fault), name, line)
            continue
        cells += [""] * (len(keys) - len(cells))
        row = dict(zip(keys, cells, strict=False))
        default_id = None
        if above and _continues(row, above[0], layout, is_sheet=bool(table.sheet)):
            row, default_id = above[0] | {key: row[key] for key in layout.descriptors}, above[1]
        record = row
        if not all(header):
            record = {k: row[k] for k, named in zip(keys, header, strict=True) if named or row[k]}
        for outcome in read_record(record, name, line, choices, default_id):
            is_labelled = isinstance(outcome, Document) and outcome.descriptors
            above = (row, outcome.id) if is_labelled else None
            yield outcome


def numbered_rows(
    name: str, table: Table, choices: Choices
) -> Iterator[tuple[Row, int, str | None]]:
    """Each row under a header, with its document's place from 1, and its id if it is readable."""
    layout = layout_of(tuple(distinct_keys(table.header or [])), choices)
    rows, again = itertools.tee(table.rows)
    outcomes = _read_rows(name, table._replace(rows=again), layout, choices)
    number, first = 0, None
    for row, outcome in zip(rows, outcomes, strict=True):
        document = outcome if isinstance(outcome, Document) else None
        if not (first and _repeats(outcome, first)):
            number += 1
            first = document if document and document.descriptors else None
        yield row, number, document.id if document else None


def row_fault(row: Row, width: int) -> str | None:
    """Why the cells of a row under so many headings cannot be trusted."""
    if row.fault or not any(row.cells[width:]):
        return row.fault
    return Message(
        "%(cells)s cells under %(headings)s headings; quote the text",
        cells=len(row.cells),
        headings=width,
    )


def _continues(row: Record, above: Record, layout: Layout, *, is_sheet: bool) -> bool:
    """Whether a row only adds descriptors to the one above it, as under merged cells."""
    own = (*layout.id, *layout.title, *layout.text)
    if not any(row[key] for key in layout.descriptors):
        return False
    if is_sheet and all(row[key] == above[key] for key in (*own, *layout.language, *layout.date)):
        return True
    # Without an id or a title, such a row may as well be a document that lost its text.
    return len(own) > 1 and not any(row[key] for key in own)


def _joined(outcomes: Iterator[Document | Failure]) -> Iterator[Document | Failure]:
    """A database's export repeats a document on a row for each of its descriptors."""
    run: list[Document] = []
    try:
        for outcome in outcomes:
            if run and not _repeats(outcome, run[0]):
                yield _as_one(run)
                run = []
            if isinstance(outcome, Document) and outcome.descriptors:
                run.append(replace(outcome, text="") if run else outcome)
            else:
                yield outcome
    except Exception:
        # What precedes a break in the file is kept.
        if run:
            yield _as_one(run)
        raise
    if run:
        yield _as_one(run)


def _repeats(outcome: Document | Failure, first: Document) -> bool:
    if not (isinstance(outcome, Document) and outcome.descriptors):
        return False
    is_same = (outcome.id, outcome.language, outcome.text) == (first.id, first.language, first.text)
    return is_same and outcome.title in (first.title, "")


def _as_one(run: list[Document]) -> Document:
    run[0].descriptors = tuple(dict.fromkeys(it for row in run for it in row.descriptors))
    return run[0]


def distinct_keys(header: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for number, heading in enumerate(header, 1):
        is_new = heading and heading not in keys
        keys[heading if is_new else f"{heading or 'column'} {number}"] = None
    return [*keys]


def _read_headless(name: str, table: Table) -> Iterator[Document | Failure]:
    """Annif's TSV: a text, a tab, then URIs. Gives nothing for a table of another shape."""
    top = list(itertools.islice(table.rows, 50))
    labelled = [row for row in top if any(map(_URIS.match, row.cells[1:]))]
    if 2 * sum(map(_opens_with_id, labelled)) >= len(labelled):
        return
    first = labelled[0]
    # What stands above the first labelled row, parted from it by a blank line, is a heading.
    above = top[: top.index(first)]
    is_heading = all(len(row.cells) == 1 for row in above) or above[-1].line < first.line - 1
    for line, cells, _ in itertools.chain(top[len(above) if is_heading else 0 :], table.rows):
        if len(cells) == 1:
            yield row_failure(invalid("no tab between the text and its descriptors"), name, line)
            continue
        text, *others = map(unquoted, cells)
        uris = [cell for cell in others if _URIS.match(cell)] or others[:1]
        extra = {f"column {n}": c for n, c in enumerate(others, 2) if c and c not in uris}
        yield from read_record({"text": text, "descriptors": "\t".join(uris), **extra}, name, line)


def _opens_with_id(row: Row) -> bool:
    first, *others = row.cells
    is_code = " " not in first and (not first or any(map(str.isdigit, first)))
    return is_code and any(cell and not _URIS.match(cell) for cell in others)


def sidecars(entries: list[Entry]) -> dict[str, str]:
    """The names of the files that may describe another, each with that other's name.

    Annif's directory form has `x.tsv` or `x.key` beside `x.txt`. Any document may have `x.json`.
    """
    documents = {
        stem: entry.name
        for entry in sorted(entries, key=lambda entry: suffix(entry.name) == "txt")
        if suffix(entry.name) in _DESCRIBED_SUFFIXES
        for stem in (entry.name.rpartition(".")[0], entry.name)
    }
    return {
        entry.name: owner
        for entry in entries
        if (owner := documents.get(entry.name.rpartition(".")[0]))
        and entry.size <= _SIDECAR_BYTES
        and (suffix(entry.name) == "json" or (suffix(entry.name), suffix(owner)) in _SUBJECTS_OF)
    }


def read_subjects(entry: Entry, encoding: str | None, choices: Choices) -> tuple[str, ...] | None:
    """One subject a line: `<uri>`, a tab and its label, or a label alone. None for documents."""
    with entry.open() as stream:
        lines = tidy(decode(limits.read_whole(stream, limits.TEXT_BYTES), encoding)).splitlines()
    if lines and not _URIS.match(lines[0]) and starts_table("\n".join(lines[:2]), choices):
        return None
    firsts = (unquoted(line.strip().split("\t")[0]) for line in lines)
    subjects = (first[1:].partition(">")[0] if first[:1] == "<" else first for first in firsts)
    return tuple(dict.fromkeys(filter(None, subjects)))
