"""The cells of an XLSX, XLS or ODS workbook as text."""

import datetime
import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from operator import itemgetter
from typing import Any, BinaryIO

from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits
from temos.shared.formats.decoding import storable
from temos.shared.formats.faults import as_damage
from temos.shared.formats.sandbox import confined

_ROWS_SENT_TOGETHER = 500
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MERGED_DOWN = re.compile(rb'number-rows-spanned="(?!1")')

NumberedRow = tuple[int, list[str]]


def read_sheets(stream: BinaryIO) -> Iterator[tuple[str, Iterator[NumberedRow]]]:
    """The name and filled rows of each visible sheet. A formula gives its last computed value.

    The library holds a whole sheet in memory, so it runs in a child process.
    """
    data = limits.read_whole(stream, limits.WORKBOOK_BYTES)
    if data.startswith(b"PK"):
        with as_damage():
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        limits.Allowance(len(data)).spend(sum(part.file_size for part in parts))
    pieces = confined(partial(_pieces, data), limits.WORKBOOK_SECONDS)
    for name, sheet in itertools.groupby(pieces, itemgetter(0)):
        yield name, (row for _, rows in sheet for row in rows)


def _pieces(data: bytes) -> Iterator[tuple[str, list[NumberedRow]]]:
    import python_calamine as calamine

    ods_merges = cache(partial(_ods_merges, data))
    with as_damage():
        try:
            workbook = calamine.load_workbook(io.BytesIO(data))
            for listed in workbook.sheets_metadata:
                is_shown = listed.visible == calamine.SheetVisibleEnum.Visible
                if is_shown and listed.typ == calamine.SheetTypeEnum.WorkSheet:
                    try:
                        sheet = workbook.get_sheet_by_name(listed.name, load_merged_cells=True)
                        rows = _rows(sheet, sheet.merged_cell_ranges)
                    except calamine.MergedCellsNotSupported:
                        sheet = workbook.get_sheet_by_name(listed.name, load_merged_cells=False)
                        rows = _rows(sheet, ods_merges().get(listed.name, []))
                    while piece := list(itertools.islice(rows, _ROWS_SENT_TOGETHER)):
                        yield storable(listed.name), piece
        except calamine.PasswordError as error:
            raise DocumentError(Reason.PASSWORD_PROTECTED, "protected by a password") from error
        except calamine.CalamineError as error:
            if "limit exceeded" in str(error):
                raise limits.too_large("100 million cells in a sheet") from error
            raise


def _ods_merges(data: bytes) -> dict[str, list[Any]]:
    """Each sheet's merged ranges, which the library gives only for Excel's formats."""
    from lxml import etree

    archive = zipfile.ZipFile(io.BytesIO(data))
    content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    merges: dict[str, list[Any]] = {}
    if not _MERGED_DOWN.search(content):
        return merges
    top, ranges = 0, list[Any]()
    tags = f"{_TABLE}table", f"{_TABLE}table-row"
    for _, element in etree.iterparse(io.BytesIO(content), tag=tags, resolve_entities=False):
        if element.tag == tags[0]:
            merges[element.get(f"{_TABLE}name")], top, ranges = ranges, 0, []
            continue
        column = 0
        for cell in element:
            if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                ranges.append(((top, column), (top + height - 1, column)))
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        top += int(element.get(f"{_TABLE}number-rows-repeated", 1))
        element.clear()
    return merges


def _rows(sheet: Any, merged: list[Any]) -> Iterator[NumberedRow]:
    """A cell that is merged down several rows counts in each of them."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in merged:
        spans.setdefault(top, []).append((column, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        if values.count("") == len(values):
            continue
        cells = margin + [_cell_text(value) for value in values]
        carried = {column: held for column, held in carried.items() if held[1] >= number}
        for column, (text, _) in carried.items():
            cells[column] = text
        carried |= {at: (cells[at], end) for at, end in spans.get(number, ()) if at < len(cells)}
        yield number + 1, cells


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
