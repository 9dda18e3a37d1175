"""Rows of text tables and workbooks, whatever their separator and whatever precedes the header."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple, TextIO

from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.decoding import open_text, tidy

_SEPARATORS = "\t,;|"
_ROWS_ABOVE_HEADER = 50
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_BESIDE_URI = re.compile(r'^"?<?(?:https?://|urn:)[^\s,;]+([,;])|([,;])"?<?https?://')

csv.field_size_limit(limits.TEXT_BYTES)

IsColumn = Callable[[str], bool]


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped of outer white space. A row is never all empty, but may be short."""
    fault: str | None = None
    """Why the cells cannot be trusted."""


class Table(NamedTuple):
    sheet: str | None
    header: list[str] | None
    """None if no row names a known column; then `rows` starts at the top."""
    rows: Iterator[Row]
    separator: str = ","


def read_tables(
    stream: BinaryIO, is_column: IsColumn, *, encoding: str | None = None
) -> Iterator[Table]:
    """The table in a text file, or one for each sheet of a workbook.

    The header is the early row with the most cells that `is_column` knows. Text with no header is
    split at tabs without quoting, as Annif writes it, unless a spreadsheet has put commas or
    semicolons beside its URIs. Raises `DocumentError` for a bad file.
    """
    is_workbook = stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    stream.seek(0)
    if not is_workbook:
        yield _text_table(open_text(stream, encoding), is_column)
        return
    from temos.shared.formats.workbooks import read_sheets

    for sheet, cells in read_sheets(stream):
        rows = filled_rows(Row(line, row) for line, row in cells)
        top = list(itertools.islice(rows, _ROWS_ABOVE_HEADER))
        _, header = _find_header(top, is_column)
        yield _below(header, itertools.chain(top, rows), sheet)


def unquoted(cell: str) -> str:
    """Annif's TSV has no quoting, but a spreadsheet that saves it adds some."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _text_table(text: TextIO, is_column: IsColumn) -> Table:
    lines = _lines(text)
    top = list(itertools.islice(lines, 4 * _ROWS_ABOVE_HEADER))
    starts = [line[:10_000] for line in top]
    candidates = []
    for separator in _SEPARATORS:
        rows = (Row(n, _split_line(line, separator)) for n, line in enumerate(starts, 1))
        candidates.append((*_find_header(filled_rows(rows), is_column), separator))
    _, header, separator = max(candidates, key=lambda candidate: candidate[0])
    # In Annif's form a text that happens to be "Title" is no header.
    if header is None or re.search(r"\t<?https?://", starts[header.line - 1]):
        return Table(None, None, filled_rows(_headless_rows(top, lines)))
    if len(header.cells) == 1 and separator == "\t":
        separator = "\0"  # A lone column has no separator.
    below = quoted_rows(itertools.chain(top[header.line - 1 :], lines), separator, header.line)
    # Read again, since a heading may be wrapped over lines.
    filled = filled_rows(below)
    table = _below(next(filled, header), filled, None)
    return table._replace(separator=separator.replace("\0", ","))


def _headless_rows(top: list[str], rest: Iterator[str]) -> Iterator[Row]:
    lines = itertools.chain(top, rest)
    if not any("\t" in line for line in top):
        for line in top:
            if beside := _BESIDE_URI.search(line):
                return quoted_rows(lines, beside[1] or beside[2], 1)
    return (Row(n, line.split("\t")) for n, line in enumerate(lines, 1) if not line.isspace())


def _lines(text: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, limits.TEXT_BYTES + 1), ""), 1):
        if number > limits.ROWS or len(line) > limits.PIECES:
            limits.check_count(number, limits.ROWS, "lines")
            limits.check_size(len(line), limits.TEXT_BYTES)
            limits.check_count(max(map(line.count, _SEPARATORS)), limits.PIECES, "cells in a row")
        yield line.replace("\0", "").removeprefix("\ufeff")


def _find_header(rows: Iterable[Row], is_column: IsColumn) -> tuple[tuple[int, ...], Row | None]:
    best: tuple[tuple[int, ...], Row | None] = ((0,), None)
    top = list(itertools.islice(rows, _ROWS_ABOVE_HEADER))
    for at, row in enumerate(top):
        known = {cell.lower(): column for column, cell in enumerate(row.cells) if is_column(cell)}
        rank = (len(known), -row.line, len(row.cells))
        if known and rank > best[0] and not (len(known) == 1 and _is_data(top, at, known)):
            best = (rank, row)
    return best


def _is_data(rows: list[Row], at: int, known: dict[str, int]) -> bool:
    """Whether a row's one known word is a value, as the type `Text` is, under unknown headings."""
    row, [column] = rows[at], known.values()
    width = sum(map(bool, row.cells))
    as_full = [it.line for it in rows[:at] if sum(map(bool, it.cells)) >= width]
    if width < 2 or row.line - 1 not in as_full:
        return False
    others = (it.cells[column : column + 1] for it in rows if it.cells != row.cells)
    return width > 2 or row.line - 2 in as_full or [row.cells[column]] in others


def _below(header: Row | None, rows: Iterator[Row], sheet: str | None) -> Table:
    if header is None:
        return Table(sheet, None, rows)
    # Joined exports repeat their header.
    body = (row for row in rows if row.line > header.line and row.cells != header.cells)
    return Table(sheet, header.cells, body)


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that are not empty, with their cells tidied."""
    for line, raw, fault in rows:
        if any(raw) and any(cells := [cell and tidy(cell).strip() for cell in raw]):
            yield Row(line, cells, fault)


def _split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def quoted_rows(lines: Iterator[str], separator: str, number: int) -> Iterator[Row]:
    """Rows by the rules of CSV. A stray quote spoils its own row, not those that it swallows."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    furthest, width = number, 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=True, strict=True
            ):
                width = width or len(cells)
                yield Row(number, cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Lines are given a second chance only once, which keeps the time linear.
            reached = number + len(taken)
            spoiled = 1 if number + 1 >= furthest else len(taken)
            row = _misquoted(number, taken[:spoiled], separator, width)
            width = width or len(row.cells)
            yield row
            again.extendleft(reversed(taken[spoiled:]))
            number, furthest = number + spoiled, max(furthest, reached)
            taken.clear()


def _misquoted(number: int, lines: list[str], separator: str, width: int) -> Row:
    line = lines[0]
    is_plain = separator in "\t\0"
    cells = line.split(separator) if is_plain else _split_line(line, separator)
    if len(lines) == 1 and width in (0, len(cells)) and (is_plain or line.count('"') % 2 == 0):
        return Row(number, cells)
    if len(lines) == 1:
        return Row(number, cells, Message("a quotation mark is not closed"))
    last = number + len(lines) - 1
    fault = Message("a quotation mark is not closed (up to line %(last)s)", last=last)
    return Row(number, cells, fault)
