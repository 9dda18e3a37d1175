"""Word documents: the body and its notes, with tracked changes accepted and no running heads."""

import io
from collections.abc import Callable, Iterator

from temos.shared.core.documents import Document, ReadingWarning, SectionKind
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits
from temos.shared.formats.docx_styles import (
    Numbering,
    Style,
    hiding_styles,
    is_on,
    read_styles,
    value,
)
from temos.shared.formats.embedded import OFFICE_PROGRAMS, SEND_IT_ALONE, not_read
from temos.shared.formats.extraction import extract
from temos.shared.formats.faults import as_damage
from temos.shared.formats.kinds import HEAD_BYTES, FileKind, identify, suffix
from temos.shared.formats.packages import Package
from temos.shared.formats.paragraphs import Paragraph, ParagraphRole, compose
from temos.shared.formats.trees import Element, local_name, parse_xml

_STYLE_KINDS = {
    "title": SectionKind.TITLE,
    "type du document": SectionKind.TITLE,
    "titre objet": SectionKind.TITLE,
    "abstract": SectionKind.ABSTRACT,
    **{f"heading {level}": SectionKind.CHAPTER for level in range(1, 4)},
}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_EMBEDDED = "aFChunk", "package", "oleObject"


def read(package: Package) -> Document:
    main = next(iter(package.related("", "officeDocument").values()), "word/document.xml")

    def part(kind: str) -> bytes | None:
        paths = (path for path in package.related(main, kind).values() if path in package)
        return next(map(package.read, paths), None)

    def embedded(link: str) -> str:
        path = chunks.get(link, "")
        try:
            with as_damage():
                return _embedded_text(package, path)
        except DocumentError as error:
            if error.reason is Reason.TOO_LARGE:
                raise
            if error.reason is not Reason.EMPTY:
                warnings[:] = [not_read(error.message)]
            return ""

    chunks = {key: it for kind in _EMBEDDED for key, it in package.related(main, kind).items()}
    diagrams = [it for it in package.related(main, "diagramData").values() if it in package]
    contents = package.read(main), part("footnotes"), part("endnotes"), *map(package.read, diagrams)
    warnings: list[ReadingWarning] = []
    listed = part("styles")
    styles, hiding = (read_styles(listed), hiding_styles(listed)) if listed else ({}, frozenset())
    numbering = Numbering(part("numbering"))
    paragraphs = [
        paragraph
        for content in filter(None, contents)
        for paragraph in _paragraphs(_shown(content, hiding), styles, numbering, embedded)
    ]
    title = package.declared_title("docProps/core.xml")
    document = compose(paragraphs, title, heading_is_title=True)
    document.warnings = tuple(warnings)
    return document


def _embedded_text(package: Package, path: str) -> str:
    """Report generators put in whole files of HTML, RTF, text or DOCX, which Word shows inline."""
    data = package.read(path)
    kind = identify(path, data[:HEAD_BYTES])
    if kind is FileKind.ZIP and suffix(path) not in ("xlsx", "xlsm", "xlsb", "pptx", "pptm"):
        with package.nested(data) as inner:
            return read(inner).text
    if kind is FileKind.ZIP or (kind is FileKind.COMPOUND and suffix(path) != "doc"):
        raise DocumentError(Reason.UNSUPPORTED_FORMAT, SEND_IT_ALONE)
    if kind is FileKind.MAIL:
        from temos.shared.formats.mail import read_mail

        page, _ = read_mail(path, data)
        return page.text if page else ""
    kind = kind if kind in (FileKind.MARKUP, FileKind.RTF, FileKind.COMPOUND) else FileKind.TEXT
    return extract(path, kind, io.BytesIO(data), None).text


def _shown(content: bytes, hiding: frozenset[str]) -> Element:
    """A text box is stored twice, and a moved or hidden passage is no part of the text."""
    limits.check_count(
        content.count(b"altChunk ") + content.count(b"OLEObject "), limits.PAGES, "embedded parts"
    )
    root = parse_xml(content)
    unseen = list(root.iter("{*}Fallback", "{*}moveFrom", "{*}del", "{*}tabs"))
    if hiding or b"vanish" in content:
        unseen += (run for run in root.iter("{*}r") if _is_hidden(run, hiding))
    for element in unseen:
        element.clear()
    return root


def _is_hidden(run: Element, hiding: frozenset[str]) -> bool:
    if (switch := run.find("{*}rPr/{*}vanish")) is not None:
        return is_on(switch)
    return bool(hiding) and not hiding.isdisjoint(
        map(value, (run.find("{*}rPr/{*}rStyle"), run.find("../{*}pPr/{*}pStyle")))
    )


def _paragraphs(
    root: Element, styles: dict[str, Style], numbering: Numbering, embedded: Callable[[str], str]
) -> Iterator[Paragraph]:
    texts: dict[Element, list[str]] = {}
    names = "p", "t", "altChunk", "OLEObject", "ffData", *_CHARACTERS
    for element in root.iter(*(f"{{*}}{name}" for name in names)):
        name = local_name(element)
        if name == "p":
            texts[element] = []
        elif name == "altChunk":
            texts[element] = [embedded(link) for link in element.attrib.values()]
        elif (owner := next(element.iterancestors("{*}p"), None)) is None:
            continue
        elif name == "OLEObject":
            if (
                element.get("ProgID", "").startswith(OFFICE_PROGRAMS)
                and element.get("Type") != "Link"
            ):
                texts[owner] += (
                    f"\n{embedded(it)}\n" for key, it in element.items() if key.endswith("}id")
                )
        elif name == "ffData":
            texts[owner].append(_answer(element))
        else:
            texts[owner].append(_CHARACTERS.get(name) or element.text or "")
    for paragraph, pieces in texts.items():
        style_id, list_id, depth = _properties(paragraph)
        style = styles.get(style_id) or Style((style_id.lower(),))
        if style.names[0].startswith("toc "):
            continue
        label = numbering.next_label(list_id or style.list_id, depth or style.depth, style_id)
        kind = _kind(style)
        for line in (label + "".join(pieces)).split("\n"):
            yield Paragraph(line, ParagraphRole(kind) if kind else None)


def _answer(field: Element) -> str:
    """What a form's box or list shows. Typed answers are ordinary text."""
    if (box := field.find("{*}checkBox")) is not None:
        switches = [*box.iterfind("{*}checked"), *box.iterfind("{*}default")]
        return "☒" if switches and is_on(switches[0]) else "☐"
    entries = {str(n): value(it) for n, it in enumerate(field.iterfind("{*}ddList/{*}listEntry"))}
    chosen = value(field.find("{*}ddList/{*}result")) or value(field.find("{*}ddList/{*}default"))
    return entries.get(chosen or "0", "")


def _properties(paragraph: Element) -> tuple[str, str, str]:
    """Its own style, list and depth in that list. Those of a tracked change lie further down."""
    found: dict[str, str] = {}
    for properties in paragraph.iterchildren("{*}pPr"):
        for child in properties.iterchildren("{*}pStyle", "{*}numPr"):
            found |= {local_name(setting): value(setting) for setting in (child, *child)}
    return found.get("pStyle", ""), found.get("numId", ""), found.get("ilvl", "")


def _kind(style: Style) -> SectionKind | None:
    """A style based on a heading is one. Subtitles and the like are based on the title."""
    inherited = (_STYLE_KINDS.get(name) for name in style.names[1:])
    heading = SectionKind.CHAPTER if SectionKind.CHAPTER in inherited else None
    return _STYLE_KINDS.get(style.names[0], heading)
