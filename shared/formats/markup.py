"""Tells HTML from the XML vocabularies that hold documents, and from XML that holds none."""

import html.entities
import re

from temos.shared.core.documents import Document
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats import legal, odt
from temos.shared.formats.decoding import decode
from temos.shared.formats.kinds import HEAD_BYTES, ascii_start
from temos.shared.formats.paragraphs import compose
from temos.shared.formats.trees import Element, Flow, flatten, local_name, parse_xml, text_of
from temos.shared.formats.webpages import read_html

_HTML = re.compile(rb"(?:<\?.*?>\s*|<!--.*?-->\s*)*+<(!doctype\s+html|html)\b", re.I | re.S)
_XML = re.compile(rb"<(\?xml|akomaNtoso|TEI|ACT)\b")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_ENTITY = re.compile(r"&(\w{2,31});")
_NOT_DOCUMENTS = {
    "NOTICE": Message("a Cellar notice, which describes a document but does not hold its text"),
    "RDF": Message("RDF data, not a document; a thesaurus is loaded on the project's page"),
    "sparql": Message("a SPARQL reply, not a document"),
    "svg": Message("an SVG image, which temos does not read"),
    "Workbook": Message("Excel's XML; save it as XLSX"),
    **dict.fromkeys(["wordDocument", "package"], Message("Word's XML; save it as DOCX")),
}
_RECORDS = frozenset({"record", "row", "doc", "document", "dc"})
_FEED_RECORDS = frozenset({"item", "entry"})


def read_markup(data: bytes, ending: str, encoding: str | None) -> Document:
    start = ascii_start(data[:HEAD_BYTES])
    # The detector heeds a file's own declaration, if the bytes bear it out.
    text = decode(data, encoding)
    if _HTML.match(start) or not (_XML.match(start) or ending in ("xml", "fmx", "akn", "tei")):
        return read_html(text)
    return _read_xml(parse_xml(_with_characters(_DECLARATION.sub("", text)).encode()))


def _with_characters(xml: str) -> str:
    """A DTD is never fetched, but its names for characters, such as `&eacute;`, are HTML's."""
    declared = {"amp", "lt", "gt", "quot", "apos", *re.findall(r"<!ENTITY\s+(\w+)", xml)}

    def replace(entity: re.Match[str]) -> str:
        characters = "" if entity[1] in declared else html.entities.html5.get(f"{entity[1]};", "")
        return "".join(f"&#{ord(character)};" for character in characters) or entity[0]

    return _ENTITY.sub(replace, xml)


def _read_xml(root: Element) -> Document:
    name = local_name(root)
    if name == "akomaNtoso":
        return legal.read_akoma_ntoso(root)
    if name in ("TEI", "TEI.2"):
        return legal.read_tei(root)
    if legal.is_formex(root):
        return legal.read_formex(root)
    if name == "document" and "opendocument" in root.tag:
        return odt.read_content(root)
    if name in _NOT_DOCUMENTS and (name != "package" or "xmlPackage" in root.tag):
        raise DocumentError(Reason.UNSUPPORTED_FORMAT, _NOT_DOCUMENTS[name])
    if _holds_records(root):
        cause = Message("XML with several records; save them as CSV, JSON Lines or a file each")
        raise DocumentError(Reason.UNSUPPORTED_FORMAT, cause)
    return compose(flatten(root, _unknown_xml))


def _holds_records(root: Element) -> bool:
    """Whether it is an export or a feed, most of whose text lies in records."""
    names = _FEED_RECORDS if local_name(root) in ("rss", "feed") else _RECORDS
    near = (it for path in ("*", "*/*") for it in root.iterfind(path))
    records = [it for it in near if len(it) and local_name(it).lower() in names]
    return len(records) > 1 and 2 * sum(len(text_of(it)) for it in records) > len(text_of(root))


def _unknown_xml(name: str, element: Element) -> Flow:
    """An element is inline where it has text beside it."""
    parent = element.getparent()
    beside = (element.tail or "") + ("" if parent is None else parent.text or "")[:1000]
    return Flow.INLINE if beside.strip() else Flow.BLOCK
