"""A record as a catalogue gave it, in whichever form."""

from temos.shared.formats.kinds import ALEPH_LINE
from temos.shared.formats.marc.binary import BinaryRecord
from temos.shared.formats.marc.marcxml import XmlRecord
from temos.shared.formats.marc.sequential import SequentialRecord
from temos.shared.formats.trees import parse_xml

Original = BinaryRecord | XmlRecord | SequentialRecord


def is_xml(data: bytes) -> bool:
    return data.startswith(b"<") and data.endswith(b">\n")


def parsed(data: bytes, encoding: str | None) -> Original:
    if is_xml(data):
        return XmlRecord(parse_xml(data))
    return (SequentialRecord if ALEPH_LINE.match(data) else BinaryRecord)(data, encoding)
