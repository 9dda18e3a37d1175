"""Records in MARCXML. A field that is kept keeps its element."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import tostring

from lxml import etree
from pymarc import Field, Indicators, Subfield, record_to_xml_node
from pymarc.marcxml import MARC_XML_NS

from temos.shared.formats.marc.fields import control_field, record_of
from temos.shared.formats.trees import Element, local_name

NAMESPACE: str = MARC_XML_NS
COLLECTION_START = (
    f'<?xml version="1.0" encoding="UTF-8"?>\n<collection xmlns="{NAMESPACE}">\n'.encode()
)
COLLECTION_END = b"</collection>\n"
CONTROL = re.compile("[\x00-\x1f\ufffe\uffff]")
_FIELDS = "{*}controlfield", "{*}datafield"


class XmlRecord:
    def __init__(self, element: Element) -> None:
        self._element = element
        self._children = list(element.iterchildren(*_FIELDS))
        self.record = record_of([*map(_field, self._children)], element.findtext("{*}leader"))

    def rewritten(self, fields: Iterable[int | Field]) -> bytes:
        """The record with these fields: its own, by their positions, and new ones."""
        element = self._element
        namespace = element.tag.removesuffix(local_name(element))
        for child in self._children:
            element.remove(child)
        for field in fields:
            if isinstance(field, int):
                element.append(self._children[field])
                continue
            names = {"tag": field.tag, "ind1": field.indicator1, "ind2": field.indicator2}
            added = etree.SubElement(element, f"{namespace}datafield", names)
            added.tail = element.text
            for code, text in field.subfields:
                etree.SubElement(added, f"{namespace}subfield", code=code).text = text
        return serialized(element)


def is_marc(element: Element) -> bool:
    return next(element.iterchildren("{*}leader", *_FIELDS), None) is not None


def serialized(element: Element) -> bytes:
    data: bytes = etree.tostring(element, encoding="utf-8", with_tail=False)
    return data + b"\n"


def as_xml(leader: str, fields: Iterable[Field]) -> bytes:
    """A record for a collection."""
    text = tostring(record_to_xml_node(record_of([*fields], leader)), "unicode")
    return f"{CONTROL.sub(' ', text)}\n".encode()


def _field(element: Element) -> Field:
    if element.tag.endswith("controlfield"):
        return control_field(element.get("tag", ""), element.text or "")
    indicators = Indicators((element.get("ind1") or " ")[0], (element.get("ind2") or " ")[0])
    subfields = [Subfield(it.get("code") or " ", it.text or "") for it in element]
    return Field(element.get("tag", ""), indicators, subfields, "")
