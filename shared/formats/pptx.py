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
    programs: list[str] = []
    paragraphs = (
        p for number, path in enumerate(slides) for p in _slide(package, path, number, programs)
    )
    document = compose(paragraphs, package.declared_title("docProps/core.xml"))
    if any(it.startswith(OFFICE_PROGRAMS) for it in programs):
        document.warnings = (not_read(),)
    return document


def _slide(package: Package, path: str, number: int, programs: list[str]) -> Iterator[Paragraph]:
    """The programs of its embedded objects are added to `programs`."""
    heading = ParagraphRole(SectionKind.CHAPTER if number else SectionKind.TITLE, number)
    others = (package.related(path, kind).values() for kind in ("diagramData", "notesSlide"))
    for part in (path, *(part for parts in others for part in parts if part in package)):
        root = package.xml(part)
        programs += (it.get("progId", "") for it in root.iterfind(".//{*}oleObj[{*}embed]"))
        for text, role in flatten(root, _dialect):
            yield Paragraph(text, role and heading)


def _dialect(name: str, element: Element) -> Flow | SectionKind:
    if name == "sp" and (holder := element.find("{*}nvSpPr/{*}nvPr/{*}ph")) is not None:
        if holder.get("type") in _FURNITURE:
            return Flow.SKIPPED
        if holder.get("type") in ("title", "ctrTitle"):
            return SectionKind.TITLE
    if name in ("Fallback", "timing", "tblPr", "spPr", "extLst"):
        return Flow.SKIPPED
    return Flow.BLOCK if name in ("p", "br") else Flow.INLINE
