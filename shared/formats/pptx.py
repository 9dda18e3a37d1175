"""PowerPoint: slides in the order of the show, each followed by its speaker's notes."""

from collections.abc import Iterator

from temos.shared.core.documents import Document, SectionKind
from temos.shared.formats import limits
from temos.shared.formats.embedded import OFFICE_PROGRAMS, not_read
from temos.shared.formats.packages import Package
from temos.shared.formats.paragraphs import Paragraph, ParagraphRole, compose
from temos.shared.formats.trees import Element, Flow, flatten

_SHOW = "ppt/presentation.xml"
_FURNITURE = frozenset({"sldNum", "dt", "ftr", "hdr"})


def read(package: Package) -> Document:
    paths = package.related(_SHOW, "slide")
    slides = [
        paths[link]
        for slide in package.xml(_SHOW).iterfind("{*}sldIdLst/{*}sldId")
        for name, link in slide.items()
        if name.endswith("}id")
    ]
    limits.check_count(len(slides), limits.PAGES, "slides")
    paragraphs: list[Paragraph] = []
    programs: list[str] = []
    for number, path in enumerate(slides):
        heading = ParagraphRole(SectionKind.CHAPTER if number else SectionKind.TITLE, number)
        for root in _parts(package, path):
            programs += (it.get("progId", "") for it in root.iterfind(".//{*}oleObj[{*}embed]"))
            flow = flatten(root, _dialect)
            paragraphs += (Paragraph(text, role and heading) for text, role in flow)
    document = compose(paragraphs, package.declared_title("docProps/core.xml"))
    if any(it.startswith(OFFICE_PROGRAMS) for it in programs):
        document.warnings = (not_read(),)
    return document


def _parts(package: Package, slide: str) -> Iterator[Element]:
    """A slide, its diagrams and its notes."""
    others = (package.related(slide, kind).values() for kind in ("diagramData", "notesSlide"))
    return map(package.xml, (slide, *(it for paths in others for it in paths if it in package)))


def _dialect(name: str, element: Element) -> Flow | SectionKind:
    if name == "sp" and (holder := element.find("{*}nvSpPr/{*}nvPr/{*}ph")) is not None:
        if holder.get("type") in _FURNITURE:
            return Flow.SKIPPED
        if holder.get("type") in ("title", "ctrTitle"):
            return SectionKind.TITLE
    if name in ("Fallback", "timing", "tblPr", "spPr", "extLst"):
        return Flow.SKIPPED
    return Flow.BLOCK if name in ("p", "br") else Flow.INLINE
