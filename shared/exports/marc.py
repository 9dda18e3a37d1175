"""MARC 21, in ISO 2709 and in XML, and UNIMARC.

A document that came as a record goes back as that record, in its own dialect. For any other, a
short record is made, unless the document failed.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from operator import attrgetter

from pymarc import Field

from temos.shared.core.errors import DocumentError
from temos.shared.exports.marc_subjects import (
    FIELD_CHARACTERS,
    Indexing,
    data_field,
    enriched,
    fitted,
    language_code,
    subject_fields,
)
from temos.shared.exports.records import Catalogued, Record, Records, as_json
from temos.shared.formats.marc import marcxml
from temos.shared.formats.marc.binary import RECORD_END, BinaryRecord, as_binary
from temos.shared.formats.marc.dialects import MARC21, UNIMARC, MarcDialect, dialect_of
from temos.shared.formats.marc.originals import parsed

# After the record's length and its data's address: text, a monograph, a record that is not full.
_MARC21_LEADER = "00000nam a22000007u 4500"
_UNIMARC_LEADER = "00000nam  22000003n 450 "


def write_marc21(records: Records) -> Iterator[bytes]:
    def short(record: Record) -> bytes:
        return _iso2709(_MARC21_LEADER, _marc21(record, records), _own_fields(record, "887"))

    return _written(records, short, as_xml=False)


def write_unimarc(records: Records) -> Iterator[bytes]:
    def short(record: Record) -> bytes:
        return _iso2709(_UNIMARC_LEADER, _unimarc(record, records), _own_fields(record, "990"))

    return _written(records, short, as_xml=False)


def write_marcxml(records: Records) -> Iterator[bytes]:
    def short(record: Record) -> bytes:
        return marcxml.as_xml(_MARC21_LEADER, _marc21(record, records) + _own_fields(record, "887"))

    yield marcxml.COLLECTION_START
    yield from _written(records, short, as_xml=True)
    yield marcxml.COLLECTION_END


def _written(
    records: Records, short: Callable[[Record], bytes], *, as_xml: bool
) -> Iterator[bytes]:
    """A short record never stands in for an uploaded one, which it would overwrite on loading."""
    for record in records:
        if record.catalogued:
            yield _given_back(
                record.catalogued, _indexings(record, records), record.changed_at, as_xml
            )
        elif record.others or not record.error:
            yield short(record)


def _indexings(record: Record, records: Records) -> list[Indexing]:
    return [*([] if record.error else [records.indexing(record)]), *record.others]


def _given_back(
    catalogued: Catalogued, indexings: list[Indexing], day: date, as_xml: bool
) -> bytes:
    """Nothing for a record that cannot take that form."""
    data, encoding, _ = catalogued
    try:
        source = parsed(data, encoding)
    except DocumentError:
        # Without its terminator, a broken record would spoil the next one.
        return data if data.endswith(RECORD_END) and not as_xml else b""
    if not isinstance(source, marcxml.XmlRecord if as_xml else BinaryRecord):
        whole, leader = source.record, str(source.record.leader).replace("^", " ")
        coding = "a" if dialect_of(whole) is MARC21 else " "
        leader = f"00000{leader[5:9]}{coding}2200000{leader[17:20]}450{leader[23]}"
        fields = [it for it in whole.fields if it.tag != "LDR"]
        try:
            data, encoding = (marcxml.as_xml if as_xml else as_binary)(leader, fields), "utf-8"
            source = parsed(data, encoding)
        except DocumentError:
            return b""
    with suppress(DocumentError):  # One that has no room for more goes back as it came.
        data = enriched(source, indexings, day)
    return data


def _identity(record: Record) -> list[Field]:
    return [
        Field("001", data=fitted(record.id)),
        Field("005", data=f"{record.changed_at:%Y%m%d%H%M%S}.0"),
    ]


def _marc21(record: Record, records: Records) -> list[Field]:
    day = f"{record.changed_at:%Y%m%d}"
    dates = f"s{record.date[:4]}    " if record.date else "nuuuuuuuu"
    fields = [
        Field("008", data=f"{day[2:]}{dates}xx {'|' * 17}{language_code(record.language)} d"),
        data_field("245", "00", ("a", record.title or record.id)),
        *_notes(record, "588"),
    ]
    return _completed(record, records, fields, MARC21)


def _unimarc(record: Record, records: Records) -> list[Field]:
    day = f"{record.changed_at:%Y%m%d}"
    dates = f"d{record.date[:4]}    " if record.date else "u        "
    language = records.label_language or record.language
    fields = [
        # "50" says that the record is in Unicode.
        data_field("100", "  ", ("a", f"{day}{dates}u  u0{language_code(language)}y50      ||")),
        data_field("101", "0 ", ("a", language_code(record.language))),
        data_field("200", "1 ", ("a", record.title or record.id)),
        data_field("801", " 0", ("b", "temos"), ("c", day)),
        *_notes(record, "830"),
    ]
    return _completed(record, records, fields, UNIMARC)


def _completed(
    record: Record, records: Records, fields: list[Field], dialect: MarcDialect
) -> list[Field]:
    subjects = subject_fields(_indexings(record, records), dialect, record.changed_at)
    return sorted([*_identity(record), *fields, *subjects], key=attrgetter("tag"))


def _notes(record: Record, tag: str) -> list[Field]:
    return [data_field(tag, "  ", ("a", warning["message"])) for warning in record.warnings]


def _own_fields(record: Record, tag: str) -> list[Field]:
    """The user's metadata as JSON, continued over as many fields as it needs."""
    text = as_json(record.metadata) if record.metadata else ""
    starts = range(0, len(text), FIELD_CHARACTERS)
    return [
        data_field(tag, "  ", ("a", text[start : start + FIELD_CHARACTERS])) for start in starts
    ]


def _iso2709(leader: str, fields: list[Field], optional: list[Field]) -> bytes:
    """`optional` fields are left out of a record that they would make too long."""
    try:
        return as_binary(leader, fields + optional)
    except DocumentError:
        return _iso2709(leader, fields if optional else fields[: len(fields) * 3 // 4], [])
