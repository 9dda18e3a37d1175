"""HTML: the page's own text, without the site's menus, banners and footers."""

import html
import re
from typing import Any

from lxml import etree

from temos.shared.core.documents import Document, SectionKind
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.paragraphs import Paragraph, ParagraphRole, compose, plain
from temos.shared.formats.trees import Element, Flow, flatten, text_of

_FLOWS = {
    name: flow
    for flow, names in {
        Flow.SKIPPED: "head title script style noscript template svg iframe object canvas button "
        "select textarea nav dialog del",
        Flow.SPACED: "td th img",
        Flow.BLOCK: "p div br hr li dt dd ul ol dl tr table caption blockquote pre section article "
        "main header footer aside figure figcaption address form fieldset details summary center",
    }.items()
    for name in names.split()
}
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_FURNITURE_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog"}
)
_FURNITURE_WORDS = (
    "nav|navbar|navigation|breadcrumbs?|sidebar|footer|cookies?|consent|advert|advertisement|"
    "pagination|toolbar|masthead"
)
# These are also topics, as in `social-policy` and `share-capital`.
_DOUBTFUL_WORDS = r"menu|banner|share|social|related|advert\w*|skip"
_LAYOUT_WORDS = (
    "site|page|main|global|top|bottom|left|right|primary|secondary|js|wrap|wrapper|container|inner|"
    "bar|box|area|banner|notice|popup|modal|links|widgets?|text|content"
)
_SUSPECT_NAME = re.compile(rf"(?<![a-z])({_FURNITURE_WORDS}|{_DOUBTFUL_WORDS})(?![a-z])")
_FURNITURE_NAME = re.compile(
    rf"(?<!\S)(({_LAYOUT_WORDS})[_-]+){{0,3}}({_FURNITURE_WORDS})"
    rf"([_-]+({_FURNITURE_WORDS}|{_LAYOUT_WORDS})){{0,3}}(?!\S)"
)
_PROSE_CHARACTERS = 80
# Each level may measure all the text below it, so depth multiplies the time.
_FURNITURE_DEPTH = 32
# The parser drops what follows </html>, and old pages nest <font> without end.
_IDLE_TAG = re.compile(r"</(?:html|body)\s*>|</?font\b[^<>]*>", re.IGNORECASE)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_HIDDEN = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all)", re.IGNORECASE
)
# Wrappers have these too, for their children or a script to undo.
_UNSEEN_LETTERS = re.compile(r"(?<![\w-])(font-size|opacity)\s*:\s*0(px|pt|em)?\s*(;|!|$)", re.I)
_TEXT_LENGTH: Any = etree.XPath("string-length(normalize-space())")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_CSS_NAME = re.compile(r"[.#][\w-]+")
_MACHINE_TITLE = re.compile(r"\d{4}[A-Z]{1,2}\d{4}|\.\w{3,5}$")

# EUR-Lex names an act's parts in ids, and its title and the Commission's in classes.
_EUR_LEX_PART = re.compile(r"(pbl|enc|art|fnp|anx)_\w+")
_EUR_LEX_KINDS = {
    "pbl": SectionKind.PREAMBLE,
    "enc": SectionKind.OPERATIVE,
    "art": SectionKind.ARTICLE,
    "fnp": SectionKind.CLOSING,
    "anx": SectionKind.APPENDIX,
}
_CLASSES: dict[str, Flow | SectionKind] = {
    **dict.fromkeys(
        ["oj-doc-ti", "doc-ti", "title-doc-first", "Typedudocument_cp", "Titreobjet_cp"],
        SectionKind.TITLE,
    ),
    **dict.fromkeys(
        ["oj-ti-section-1", "oj-ti-section-2", "ti-section-1", "ti-section-2"], SectionKind.CHAPTER
    ),
    **dict.fromkeys(["disclaimer", "arrow", "modref"], Flow.SKIPPED),
    "num": Flow.SPACED,
}


def read_html(text: str) -> Document:
    root = parse_html(text)
    paragraphs = page_paragraphs(root)
    names = [meta.get("content", "") for meta in root.iterfind(".//meta[@name='DC.description']")]
    page_title = plain(text_of(root.find(".//title")))
    names += sorted(re.split(" [|–—·-] ", page_title), key=len, reverse=True)
    document = compose(_with_title(paragraphs, root), names[0])
    if not document.title and names[0].count(" ") > 1 and not _MACHINE_TITLE.search(page_title):
        document.title = plain(names[0])
    return document


def parse_html(text: str) -> Element:
    limits.check_count(text.count("<"), limits.PIECES, "tags")
    parser: Any = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    if text.startswith("<?xml"):
        text = _CDATA.sub(lambda section: html.escape(section[1]), text)
    root = etree.fromstring(_IDLE_TAG.sub("", text).replace("\0", "").encode(), parser)
    # The parser would drop the rest of the page without a word.
    if any("depth" in error.message for error in parser.error_log):
        raise limits.too_large(
            Message("%(limit)s levels of nesting in HTML", limit=f"{limits.TREE_DEPTH:,}")
        )
    return etree.Element("html") if root is None else root


def page_paragraphs(root: Element) -> list[Paragraph]:
    styles = (it.text or "" for it in root.iter("style") if it.get("media") != "print")
    hidden = _hidden_names("".join(styles))
    etree.strip_elements(root, "script", "style", "noscript", "template", with_tail=False)
    _unfold(root)
    _drop_furniture(root, hidden)
    for block in [it for it in root.iter("pre") if next(it.iterancestors("pre"), None) is None]:
        _keep_lines(block)
    return flatten(_main_part(root), _dialect)


def _dialect(name: str, element: Element) -> Flow | SectionKind:
    if attributes := element.attrib:
        if attributes.get("hidden", "until-found") != "until-found":
            return Flow.SKIPPED
        if (style := attributes.get("style")) and (
            _HIDDEN.search(style) or (not len(element) and _UNSEEN_LETTERS.search(style))
        ):
            return Flow.SKIPPED
        if flow := _CLASSES.get(attributes.get("class", "")):
            return flow
        if name == "div" and (part := _EUR_LEX_PART.fullmatch(attributes.get("id", ""))):
            return _EUR_LEX_KINDS[part[1]]
    return SectionKind.CHAPTER if name in _HEADINGS else _FLOWS.get(name, Flow.INLINE)


def _length(element: Element) -> int:
    return int(_TEXT_LENGTH(element))


def _hidden_names(css: str) -> set[str]:
    """The `.class` and `#id` names that a page's own styles hide, and never show again."""
    hidden: set[str] = set()
    shown: set[str] = set()
    depth = 0
    for block in _CSS_COMMENT.sub("", css).split("}"):
        *selectors, declarations = block.split("{")
        depth += len(selectors)
        if selectors and not _HIDDEN.search(declarations):
            if "display" in declarations or "visibility" in declarations:
                shown.update(_CSS_NAME.findall(selectors[-1]))
        elif selectors and depth == 1:
            hidden.update(filter(_CSS_NAME.fullmatch, map(str.strip, selectors[0].split(","))))
        depth = max(depth - 1, 0)
    return hidden - shown


def _is_hidden(element: Element, hidden: set[str]) -> bool:
    names = [f".{name}" for name in element.get("class", "").split()]
    is_named = not hidden.isdisjoint([*names, f"#{element.get('id')}"])
    return is_named and "display" not in element.get("style", "")


def _drop_furniture(root: Element, hidden: set[str]) -> None:
    """Empty what surrounds the text. A wrapper that holds most of the page is never that."""
    half = _length(root) / 2
    level = [root]
    for _ in range(_FURNITURE_DEPTH):
        level = [child for element in level for child in element]
        for element in level:
            is_hidden = hidden and _is_hidden(element, hidden) and _length(element) < half
            if is_hidden or _is_furniture(element, half):
                element.clear(keep_tail=True)


def _is_furniture(element: Element, half: float) -> bool:
    tag = element.tag
    if tag in ("aside", "footer") or element.get("role") in _FURNITURE_ROLES:
        if "footnote" in f"{element.get('role')} {element.get('class')}":
            return False
        return _length(element) < half or _is_links(element)
    if tag == "header":
        in_article = next(element.iterancestors("article", "main", "section"), None) is not None
        has_links = element.find(".//a") is not None or element.find(".//h1") is None
        return not in_article and has_links and _length(element) < half
    if tag not in ("div", "ul", "section", "p", "td"):
        return False
    names = f"{'' if _is_named_by_heading(element) else element.get('id', '')} "
    names = (names + element.get("class", "")).lower()
    is_suspect = len(names) > 1 and _SUSPECT_NAME.search(names) and _length(element) < half
    if is_suspect and (_FURNITURE_NAME.search(names) or not _is_prose(element)):
        return True
    return len(element) >= 3 and _is_links(element)


def _is_prose(element: Element) -> bool:
    """Whether it is a paragraph or a sentence's worth of text, with few links and no button."""
    linked = sum(map(_length, element.iterfind(".//a[@href]")))
    own = _length(element) - linked
    is_passage = element.tag == "p" or element.find(".//p") is not None
    is_full = own >= _PROSE_CHARACTERS or (is_passage and not linked)
    return is_full and own > 2 * linked and element.find(".//button") is None


def _is_named_by_heading(element: Element) -> bool:
    """Whether it is prose under a heading, whose id, such as `social-security`, comes from that."""
    heading = next(element.iterchildren(*_HEADINGS), None) if element.get("id") else None
    if heading is None or element.find("p") is None:
        return False
    words = set(re.findall("[a-z]+", text_of(heading).lower()))
    return words.issuperset(re.findall("[a-z]+", element.get("id").lower()))


def _is_links(element: Element) -> bool:
    """Whether it is a run of links, with nothing much between them."""
    links = element.xpath("a[@href] | li/a[@href] | ul/li/a[@href]")
    return len(links) >= 3 and sum(map(_length, links)) > 0.75 * _length(element)


def _main_part(root: Element) -> Element:
    """A lone `article` may be only a teaser or a quotation, so it must hold nearly all the text."""
    for path, share in ("//*[self::main or @role='main']", 1 / 4), ("//article", 4 / 5):
        found = root.xpath(path)
        if len(found) == 1 and _length(found[0]) > share * _length(root):
            return found[0]
    return root


def _unfold(root: Element) -> None:
    """Show the tabs and folded panels that a reader opens with a click."""
    opened = {name for names in root.xpath("//@aria-controls") for name in names.split()}
    for element in root.xpath("//*[@role='tabpanel']" + " | //*[@id]" * bool(opened)):
        if element.get("role") == "tabpanel" or element.get("id") in opened:
            element.attrib.pop("hidden", None)
            element.set("style", "display: block")


def _keep_lines(block: Element) -> None:
    lines = text_of(block).split("\n")
    limits.check_count(len(lines), limits.PIECES, "lines")
    block.clear(keep_tail=True)
    for line in lines:
        etree.SubElement(block, "br").tail = plain(line)


def _with_title(paragraphs: list[Paragraph], root: Element) -> list[Paragraph]:
    """The first `h1` is the title, unless the markup names one or it is a bare reference."""
    heading = plain(text_of(root.find(".//h1")))
    titled = any(role and role.kind is SectionKind.TITLE for _, role in paragraphs)
    if not heading or titled or (" " not in heading and _MACHINE_TITLE.search(heading)):
        return paragraphs
    for number, (text, role) in enumerate(paragraphs[:200]):
        if role and plain(text) == heading:
            paragraphs[number] = Paragraph(text, ParagraphRole(SectionKind.TITLE))
            break
    return paragraphs
