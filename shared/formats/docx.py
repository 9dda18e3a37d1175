"""Word documents: the body and its notes, with tracked changes accepted and no running heads."""

import re
from collections import defaultdict
from collections.abc import Iterator

from shared.documents import Document, SectionKind
from shared.formats.packages import Package
from shared.formats.paragraphs import Paragraph, Role, compose
from shared.formats.trees import Element, local_name

_STYLE_KINDS = {
    "title": SectionKind.TITLE,
    "type du document": SectionKind.TITLE,
    "titre objet": SectionKind.TITLE,
    "abstract": SectionKind.ABSTRACT,
    **{f"heading {level}": SectionKind.CHAPTER for level in range(1, 4)},
}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def read(package: Package) -> Document:
    main = next(iter(package.related("", "officeDocument").values()), "word/document.xml")

    def parts(kind: str) -> list[Element]:
        return [package.xml(p) for p in package.related(main, kind).values() if p in package]

    styles = _Styles(parts("styles"), parts("numbering"))
    paragraphs = [
        paragraph
        for root in (package.xml(main), *parts("footnotes"), *parts("endnotes"))
        for paragraph in _paragraphs(root, styles)
    ]
    return compose(paragraphs, package.declared_title("docProps/core.xml"), heading_is_title=True)


def _paragraphs(root: Element, styles: "_Styles") -> Iterator[Paragraph]:
    # A text box is stored twice, and a moved or hidden passage is no part of the text.
    for unseen in list(root.iter("{*}Fallback", "{*}moveFrom", "{*}del", "{*}tabs", "{*}vanish")):
        if local_name(unseen) != "vanish":
            unseen.clear()
        elif _value(unseen) not in ("0", "false"):
            run = unseen.getparent().getparent()
            if run is not None and local_name(run) == "r":
                run.clear()
    texts: dict[Element, list[str]] = {}
    for element in root.iter("{*}p", "{*}t", *(f"{{*}}{name}" for name in _CHARACTERS)):
        name = local_name(element)
        if name == "p":
            texts[element] = []
        elif (owner := next(element.iterancestors("{*}p"), None)) is not None:
            texts[owner].append(_CHARACTERS.get(name) or element.text or "")
    for paragraph, pieces in texts.items():
        role, label = styles.apply(paragraph.find("{*}pPr"))
        for line in (label + "".join(pieces)).split("\n"):
            yield Paragraph(line, role)


def _value(element: Element | None, attribute: str = "val") -> str:
    if element is None:
        return ""
    return str(element.get(element.tag.partition("}")[0] + "}" + attribute, ""))


class _Styles:
    """A paragraph's role, and the number that Word prints before it but does not store."""

    def __init__(self, styles: list[Element], numbering: list[Element]) -> None:
        self._styles = {_value(s, "styleId"): s for root in styles for s in root.iter("{*}style")}
        schemes = {
            _value(scheme, "abstractNumId"): scheme.findall("{*}lvl")
            for root in numbering
            for scheme in root.iterfind("{*}abstractNum")
        }
        self._lists = {
            _value(entry, "numId"): schemes.get(_value(entry.find("{*}abstractNumId")), [])
            for root in numbering
            for entry in root.iterfind("{*}num")
        }
        self._counts: defaultdict[str, list[int]] = defaultdict(lambda: [0] * 9)

    def apply(self, properties: Element | None) -> tuple[Role | None, str]:
        if properties is None:
            return None, ""
        name = _value(properties.find("{*}pStyle"))
        numbered = properties.find("{*}numPr")
        if (style := self._styles.get(name)) is not None:
            name = _value(style.find("{*}name"))
            numbered = style.find("{*}pPr/{*}numPr") if numbered is None else numbered
        kind = _STYLE_KINDS.get(name.lower())
        return Role(kind) if kind else None, "" if numbered is None else self._label(numbered)

    def _label(self, numbered: Element) -> str:
        key, depth = _value(numbered.find("{*}numId")), int(_value(numbered.find("{*}ilvl")) or 0)
        levels = self._lists.get(key, [])[:9]
        if not 0 <= depth < len(levels) or _value(levels[depth].find("{*}numFmt")) == "bullet":
            return ""
        counts = self._counts[key]
        counts[depth:] = [counts[depth] + 1] + [0] * (8 - depth)

        def numeral(place: re.Match[str]) -> str:
            number = min(int(place[1]) - 1, depth)
            first = int(_value(levels[number].find("{*}start")) or 1)
            form = _value(levels[number].find("{*}numFmt"))
            return _numeral(first + max(counts[number], 1) - 1, form)

        return re.sub(r"%([1-9])", numeral, _value(levels[depth].find("{*}lvlText"))[:100]) + " "


def _numeral(number: int, form: str) -> str:
    if form.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26)
    elif form.endswith("Roman") and number < 4000:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    else:
        text = str(number)
    return text.upper() if form.startswith("upper") else text
