"""Records in ISO 2709. A field that is kept keeps its bytes, whatever their encoding."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, NamedTuple, cast

from pymarc import Field, Record, Subfield, marc8_mapping

from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits
from temos.shared.formats.faults import as_damage
from temos.shared.formats.marc.dialects import UNIMARC, dialect_of
from temos.shared.formats.marc.fields import LEADER_LENGTH, control_field, record_of

_RECORD_BYTES = 99_999
_FIELD_BYTES = 9_999
_ENTRY_BYTES = 12
_CODING = slice(9, 10)
_SAMPLE = 1_000
_FIELD_END, RECORD_END = b"\x1e", b"\x1d"
_BETWEEN_RECORDS = b"\xef\xbb\xbf\x00\x1a \t\r\n"
_MARC8, _ESCAPE = "marc-8", b"\x1b"
_TITLED = re.compile(rb"(?:[^\x1e]{12})*?245")
_ANSEL = {chr(point): byte for byte, (point, _) in marc8_mapping.CODESETS[0x45].items()}
_ACCENTED = re.compile("(.)([\u0300-\u036f]*)", re.DOTALL)
_REFERENCE = re.compile(r"&#x(?![dD][89a-fA-F]\w\w;)([0-9a-fA-F]{4,5});")

_NO_ANSEL = bytes(sorted({*range(0x80, 0x100)} - {*marc8_mapping.CODESETS[0x45]}))
_NOT_MARC8 = re.compile(b"[%b]|[\xe0-\xfe][^A-Za-z\xa1-\xfe&]" % _NO_ANSEL)
"""A byte that is no character, or an accent that is on no letter."""

# It would print every field that has other than two indicators.
logging.getLogger("pymarc").setLevel(logging.ERROR)


class _Verbatim(NamedTuple):
    """A field that pymarc writes as it is."""

    tag: str
    content: bytes
    """With its terminator."""

    def as_marc(self, encoding: str) -> bytes:
        return self.content


def split_records(stream: BinaryIO) -> Iterator[bytes]:
    """In a file that has UTF-8 under MARC-8's leader, a record in ASCII gets UTF-8's leader.

    What is added to it later would otherwise be the file's only MARC-8.
    """
    records = _terminated(stream)
    sample = [*islice(records, _SAMPLE)]
    is_mislabelled = any(_is_undeclared(it) and _encoding_of(it, None) == "utf-8" for it in sample)
    for data in chain(sample, records):
        is_open = is_mislabelled and _is_undeclared(data) and data.isascii() and _ESCAPE not in data
        yield b"%ba%b" % (data[: _CODING.start], data[_CODING.stop :]) if is_open else data


def _is_undeclared(data: bytes) -> bool:
    """Whether it is MARC 21 that does not say that it is in Unicode."""
    return data[_CODING] == b" " and _TITLED.match(data, LEADER_LENGTH) is not None


def _terminated(stream: BinaryIO) -> Iterator[bytes]:
    """Records are found by their terminators, so a wrong length spoils only its own record."""
    rest = b""
    while chunk := stream.read(limits.MIB // 16):
        *whole, rest = (rest + chunk).split(RECORD_END)
        yield from (record.lstrip(_BETWEEN_RECORDS) + RECORD_END for record in whole)
        limits.check_count(len(rest), limits.MIB, "bytes in a MARC record")
    if rest := rest.lstrip(_BETWEEN_RECORDS):
        yield rest


class BinaryRecord:
    """`encoding` is what the user says of records that are not in UTF-8."""

    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        self._data = data
        self._raw = _raw_fields(data)
        self._encoding = _encoding_of(data, encoding)
        with as_damage():
            self.record = self._decoded()

    def _decoded(self) -> Record:
        data, is_marc8 = self._data, self._encoding == _MARC8
        if self._encoding == "utf-8" or (data.isascii() and _ESCAPE not in data):
            record = Record(data, force_utf8=True, utf8_handling="replace")
        else:
            # To pymarc, the name iso8859-1 means MARC-8.
            name = "iso8859-1" if is_marc8 else self._encoding.replace("iso8859-1", "iso_8859-1")
            record = Record(
                data[:9] + b" " + data[10:], hide_utf8_warnings=True, file_encoding=name
            )
        if is_marc8 and dialect_of(record) is UNIMARC:
            if not data.isascii():
                raise DocumentError(
                    Reason.UNSUPPORTED_FORMAT,
                    "UNIMARC that is not in UTF-8; convert it, or name its encoding",
                )
            self._encoding = "utf-8"
        elif is_marc8 and _ESCAPE not in data and _NOT_MARC8.search(data):
            raise DocumentError(
                Reason.UNSUPPORTED_FORMAT, "MARC in neither UTF-8 nor MARC-8; name its encoding"
            )
        elif is_marc8 and b"&#x" in data:
            for field in record.fields:
                field.subfields = [
                    Subfield(code, _REFERENCE.sub(lambda it: chr(int(it[1], 16)), text))
                    for code, text in field.subfields
                ]
        for at, field in enumerate(record.fields):
            if not (field.subfields or field.control_field) and field.tag.isalpha():
                text = self._raw[at].content[:-1].decode("ascii", "replace")
                record.fields[at] = control_field(field.tag, text.partition("\x1f")[0])
        return record

    def rewritten(self, fields: Iterable[int | Field]) -> bytes:
        """The record with these fields: its own, by their positions, and new ones."""
        raw = [self._raw[it] if isinstance(it, int) else self._encoded(it) for it in fields]
        return self._data if raw == self._raw else _assembled(self._data[:LEADER_LENGTH], raw)

    def _encoded(self, field: Field) -> _Verbatim:
        text = field.as_marc("utf-8").decode()
        if self._encoding == _MARC8:
            return _Verbatim(field.tag, _as_marc8(text))
        return _Verbatim(field.tag, text.encode(self._encoding, "xmlcharrefreplace"))


def as_binary(leader: str, fields: Iterable[Field]) -> bytes:
    """In UTF-8. Raises `DocumentError` for more than the format can hold."""
    raw = [
        _Verbatim(it.tag.encode("ascii", "replace")[:3].decode(), it.as_marc("utf-8"))
        for it in fields
    ]
    return _assembled(leader.encode("ascii", "replace"), raw)


def _raw_fields(data: bytes) -> list[_Verbatim]:
    try:
        base, fields = int(data[12:17]), []
        for at in range(LEADER_LENGTH, base - 1, _ENTRY_BYTES):
            start = base + int(data[at + 7 : at + 12])
            content = data[start : start + int(data[at + 3 : at + 7])]
            fields.append(_Verbatim(data[at : at + 3].decode(), content))
        if int(data[:5]) == len(data) and all(it.endswith(_FIELD_END) for _, it in fields):
            return fields
    except ValueError:
        pass
    raise DocumentError(Reason.DAMAGED, "a broken MARC record: its lengths do not fit its content")


def _assembled(leader: bytes, fields: list[_Verbatim]) -> bytes:
    """pymarc does not check that the lengths fit their digits."""
    longest = max((len(it.content) for it in fields), default=0)
    limits.check_count(longest, _FIELD_BYTES, "bytes in a MARC field")
    data: bytes = record_of(cast(list[Field], fields), leader.decode()).as_marc()
    limits.check_count(len(data), _RECORD_BYTES, "bytes in a MARC record")
    return data


def _encoding_of(data: bytes, stated: str | None) -> str:
    """UNIMARC's leader names none, and many catalogues write UTF-8 under MARC-8's blank."""
    declared = "utf-8" if data[_CODING] == b"a" else None
    if data.isascii():
        return declared or stated or _MARC8
    try:
        data.decode()
    except UnicodeDecodeError:
        return stated or declared or _MARC8
    return "utf-8"


def _as_marc8(text: str) -> bytes:
    """Accents go before their letters. What the Latin set lacks becomes a character reference."""
    if text.isascii():
        return text.encode()
    written = bytearray()
    for letter, accents in _ACCENTED.findall(unicodedata.normalize("NFD", text)):
        if all(it.isascii() or it in _ANSEL for it in letter + accents):
            written += bytes(_ANSEL.get(it, ord(it)) for it in accents + letter)
        else:
            for it in unicodedata.normalize("NFC", letter + accents):
                written += b"&#x%04X;" % ord(it)
    return bytes(written)
