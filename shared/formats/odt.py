"""OpenDocument text and presentations."""

import re
from collections.abc import Set
from functools import partial

from temos.shared.core.documents import Document, SectionKind
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats.embedded import not_read
from temos.shared.formats.packages import Package
from temos.shared.formats.paragraphs import compose
from temos.shared.formats.trees import Element, Flow, flatten, parse_xml

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_MANIFEST = "META-INF/manifest.xml"
_OFFICE_FILE = re.compile(
    rb'<[^<>]*(?:opendocument\.(?:text|spreadsheet|presentation)|star\.oleobject)"[^<>]*>'
)
_FLOWS = {
    **dict.fromkeys(["s", "tab", "table-cell", "title", "desc", "number"], Flow.SPACED),
    **dict.fromkeys(["p", "line-break", "table-row"], Flow.BLOCK),
    **dict.fromkeys(
        ["tracked-changes", "annotation", "note", "table-of-content", "binary-data", "forms"],
        Flow.SKIPPED,
    ),
}


def read(package: Package) -> Document:
    manifest = package.read(_MANIFEST) if _MANIFEST in package else b""
    if b"encryption-data" in manifest:
        raise DocumentError(Reason.PASSWORD_PROTECTED, "protected by a password")
    styles = package.read("styles.xml") if "styles.xml" in package else b""
    hiding = _hiding_styles(parse_xml(styles), set()) if b'display="none"' in styles else set()
    document = read_content(package.xml("content.xml"), package.declared_title("meta.xml"), hiding)
    if any(b'full-path="/"' not in entry for entry in _OFFICE_FILE.findall(manifest)):
        document.warnings = (not_read(),)
    return document


def read_content(
    root: Element, declared_title: str = "", hiding: Set[str] = frozenset()
) -> Document:
    """Notes follow the body, so that they do not break its sentences."""
    if root.find("{*}body/{*}spreadsheet") is not None:
        cause = Message("a flat OpenDocument spreadsheet; save it as ODS")
        raise DocumentError(Reason.UNSUPPORTED_FORMAT, cause)
    titles = {"Title"} | {
        style.get(f"{_STYLE}name")
        for style in root.iter(f"{_STYLE}style")
        if style.get(f"{_STYLE}parent-style-name") == "Title"
    }
    dialect = partial(_dialect, titles, _hiding_styles(root, hiding))
    parts = [*root.iterfind("{*}body"), *root.iterfind("{*}body//{*}note/{*}note-body")]
    paragraphs = (p for part in parts for p in flatten(part, dialect))
    return compose(paragraphs, declared_title, heading_is_title=True)


def _hiding_styles(root: Element, inherited: Set[str]) -> set[str]:
    hiding = set(inherited)
    for style in root.iter(f"{_STYLE}style"):
        own = [it.get(f"{_TEXT}display") for it in style.iterfind(f"{_STYLE}text-properties")]
        if "none" in own or (style.get(f"{_STYLE}parent-style-name") in hiding and not any(own)):
            hiding.add(style.get(f"{_STYLE}name"))
    return hiding


def _dialect(titles: set[str], hiding: set[str], name: str, element: Element) -> Flow | SectionKind:
    if hiding and element.get(f"{_TEXT}style-name") in hiding:
        return Flow.SKIPPED
    if name == "section" and element.get(f"{_TEXT}display") == "none":
        return Flow.SKIPPED
    if name in ("p", "h") and element.get(f"{_TEXT}style-name") in titles:
        return SectionKind.TITLE
    return SectionKind.CHAPTER if name == "h" else _FLOWS.get(name, Flow.INLINE)
