"""Records in Aleph's sequential form: a line for each field, after the record's system number."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import BinaryIO

from pymarc import Field, Indicators, Record, Subfield

from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits
from temos.shared.formats.kinds import ALEPH_LINE
from temos.shared.formats.marc.fields import control_field, record_of

_NUMBER, _TAG, _INDICATORS, _CONTENT = slice(9), slice(10, 13), slice(13, 15), slice(18, None)
_MARK = "$$"


def split_sequential(stream: BinaryIO) -> Iterator[bytes]:
    """A line that has no number stays with the record that it is in."""
    number = b""

    def owner(line: bytes) -> bytes:
        nonlocal number
        number = line[_NUMBER] if ALEPH_LINE.match(line) else number
        return number

    read = iter(partial(stream.readline, limits.MIB), b"")
    for _, lines in groupby((it.removeprefix(b"\xef\xbb\xbf") for it in read), owner):
        record = bytearray()
        for line in lines:
            record += line
            limits.check_count(len(record), 16 * limits.MIB, "bytes in a MARC record")
        if record.strip():
            yield bytes(record if record.endswith(b"\n") else record + b"\n")


class SequentialRecord:
    def __init__(self, data: bytes, encoding: str | None) -> None:
        self._lines = [it + b"\n" for it in data.split(b"\n") if it.strip()]
        if not all(map(ALEPH_LINE.match, self._lines)):
            raise DocumentError(Reason.DAMAGED, "a broken MARC record: a line of it is no field")
        self._encoding = encoding or "utf-8"
        self.number = data[_NUMBER].decode()
        try:
            lines = [it.decode(self._encoding).rstrip("\r\n") for it in self._lines]
        except UnicodeError:
            raise DocumentError(
                Reason.UNSUPPORTED_FORMAT,
                "the record is not in %(encoding)s; name its encoding",
                encoding=self._encoding,
            ) from None
        self.record: Record = record_of([*map(_field, lines)], "")

    def rewritten(self, fields: Iterable[int | Field]) -> bytes:
        """The record with these fields: its own, by their positions, and new ones."""
        return b"".join(self._lines[it] if isinstance(it, int) else self._line(it) for it in fields)

    def _line(self, field: Field) -> bytes:
        content = "".join(
            f"{_MARK}{code}{text.replace(_MARK, '$ $')}" for code, text in field.subfields
        )
        end = "\r\n" if self._lines[0].endswith(b"\r\n") else "\n"
        line = f"{self.number} {field.tag}{field.indicator1}{field.indicator2} L {content}{end}"
        return line.encode(self._encoding, "xmlcharrefreplace")


def _field(line: str) -> Field:
    """In a control field, `^` is a blank."""
    before, *parts = line[_CONTENT].split(_MARK)
    if not parts:
        return control_field(line[_TAG], before.replace("^", " "))
    subfields = [Subfield(part[0], part[1:]) for part in parts if part]
    return Field(line[_TAG], Indicators(*line[_INDICATORS]), subfields)
