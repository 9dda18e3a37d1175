"""PDF: the text layer through PDFium, and scanned pages through Tesseract."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

from shared.documents import Document
from shared.errors import DocumentError, Reason
from shared.formats import limits
from shared.formats.layout import Line, Page, undo_layout
from shared.formats.ocr import Scanner
from shared.formats.paragraphs import compose, plain

_PDFIUM = threading.Lock()
"""PDFium is not thread-safe, even across documents."""
# PDFium puts U+FFFE for a hyphen that ends a line, and no line end after it.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_DOTS_PER_POINT = 300 / 72
_MOST_DOTS = 5_000
_STAMP_CHARACTERS = 200


def read(data: bytes) -> Document:
    # PDFium would mend a cut file and give some of its pages as if they were all.
    if b"%%EOF" not in data or b"endobj" in data[data.rfind(b"%%EOF") :]:
        raise DocumentError(Reason.DAMAGED, "truncated or damaged: the PDF has no end")
    with _PDFIUM, closing(_open(data)) as pdf:
        limits.check_count(len(pdf), limits.PAGES, "pages")
        pages, scanned = _text_layer(pdf)
        limits.check_count(len(scanned), limits.SCANNED_PAGES, "scanned pages")
        # A picture among pages of text is no reason to fail where Tesseract is missing.
        if scanned and (2 * len(scanned) >= len(pages) or Scanner.is_installed()):
            scanner = Scanner()
            for number in scanned:
                pages[number] = _scan(pdf, number, scanner) or pages[number]
        try:
            declared_title = pdf.get_metadata_value("Title")
        except UnicodeDecodeError:
            declared_title = ""
    return compose(undo_layout(pages), declared_title)


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DocumentError(Reason.PASSWORD_PROTECTED, "protected by a password") from error
        raise DocumentError(Reason.DAMAGED, "damaged or truncated: not a valid PDF") from error


def _text_layer(pdf: Any) -> tuple[list[Page], list[int]]:
    """Every page's lines, and the numbers of the pages that are pictures of text."""
    pages, scanned, characters = [], [], 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            characters += layer.count_chars()
            limits.check_count(characters, limits.CHARACTERS, "characters")
            _, bottom, _, top = page.get_bbox()
            lines = list(_lines(layer, top))
            pages.append(Page(lines, top - bottom))
            if _is_scan(page, sum(len(line.text) for line in lines)):
                scanned.append(number)
    return pages, scanned


def _lines(layer: Any, page_top: float) -> Iterator[Line]:
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    # PDFium counts in UTF-16 units, so the halves of a pair stay apart until a line is cut out.
    units = re.sub("[\U00010000-\U0010ffff]", "\\g<0>\0", layer.get_text_range(errors="replace"))
    for match in _LINE.finditer(units):
        text = plain(match[0])
        if not text:
            continue
        for box, place in ((first, match.start()), (last, match.end() - 1)):
            index = raw.FPDFText_GetCharIndexFromTextIndex(layer.raw, place)
            raw.FPDFText_GetLooseCharBox(layer.raw, index, box)
        hyphen = {"\ufffe": "-", "\u00ad": "\u00ad"}.get(match[0][-1], "")
        # Either end may be a footnote's raised mark.
        box = max(first, last, key=lambda box: box.top - box.bottom)
        yield Line(text + hyphen, first.left, last.right, page_top - box.top, box.top - box.bottom)


def _is_scan(page: Any, characters: int) -> bool:
    """A page of pictures alone, or one large picture with a line stamped on it."""
    if characters > _STAMP_CHARACTERS:
        return False
    for picture in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = picture.get_bounds()
        share = (right - left) * (top - bottom) / (page.get_width() * page.get_height())
        if not characters or share > 0.7:
            return True
    return False


def _scan(pdf: Any, number: int, scanner: Scanner) -> Page | None:
    with closing(pdf[number]) as page:
        scale = min(_DOTS_PER_POINT, _MOST_DOTS / max(page.get_size()))
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            header = f"P5 {bitmap.stride} {bitmap.height} 255\n".encode()
            image = header + bytes(bitmap.buffer)
        lines = scanner.read(image, scale)
        return Page(lines, page.get_height()) if lines else None
