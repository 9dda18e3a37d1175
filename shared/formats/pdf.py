"""PDF through PDFium. Each page's text is judged, and where it falls short the page goes to OCR.

PDFium sets no bound on what a small file unpacks to, and is not thread-safe, so it runs in a child
process.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from temos.shared.core.documents import Document
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits
from temos.shared.formats.faults import as_damage
from temos.shared.formats.layout import PrintedPage
from temos.shared.formats.pdf_objects import pinned_files, shows_more, with_answers
from temos.shared.formats.pdf_text import TextLayer
from temos.shared.formats.sandbox import confined
from temos.shared.formats.scans import Recognised, ScanPage, read_pages

if TYPE_CHECKING:
    from temos.shared.formats.ocr import Picture

_COVER = re.compile(r"PDF.(portfolio|package|paket)|(portfolio|porte-documents) PDF", re.IGNORECASE)
_COLLECTION = re.compile(rb"/Collection\s*(<<|\d)")
_COVER_CHARACTERS = 600
_PRINTER_SETTINGS = ".joboptions"
_SHARP_DOTS = 3_000


class EnclosedFile(NamedTuple):
    name: str
    data: bytes


class Pdf:
    def __init__(self, data: bytes) -> None:
        # PDFium would mend a cut file and give some of its pages as if they were all.
        if b"%%EOF" not in data or b"endobj" in data[data.rfind(b"%%EOF") :]:
            raise DocumentError(Reason.DAMAGED, "truncated or damaged: the PDF has no end")
        self._data = data
        self._title, *parts = confined(partial(_parts, data), limits.PAGE_SECONDS)
        self._pages = [part for part in parts if isinstance(part, ScanPage)]
        self.files = [part for part in parts if isinstance(part, EnclosedFile)]

    @property
    def is_envelope(self) -> bool:
        """Whether it only holds its files, as a portfolio does, whose page is a cover sheet."""
        if not self.files or len(self._pages) > 1:
            return False
        text = " ".join(line.text for page in self._pages for line in page.layer.lines)
        is_blank = not text and not any(page.needs_ocr for page in self._pages)
        is_portfolio = _COVER.search(text) or _COLLECTION.search(self._data)
        return is_blank or (bool(is_portfolio) and len(text) < _COVER_CHARACTERS)

    def document(self, recognised: Recognised | None) -> Document:
        return read_pages(self._pages, partial(pictures, self._data), recognised, str(self._title))


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DocumentError(Reason.PASSWORD_PROTECTED, "protected by a password") from error
        raise DocumentError(Reason.DAMAGED, "damaged or truncated: not a valid PDF") from error


def _parts(data: bytes) -> Iterator[str | ScanPage | EnclosedFile]:
    """The declared title, then the pages, then the enclosed files."""
    with as_damage(), closing(_open(data)) as pdf:
        limits.check_count(len(pdf), limits.PAGES, "pages")
        limits.check_count(pdf.count_attachments(), limits.PAGES, "files in an archive")
        _load_form(pdf)
        yield _declared_title(pdf)
        files, characters = list(map(pdf.get_attachment, range(pdf.count_attachments()))), 0
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
                characters += layer.count_chars()
                limits.check_count(characters, limits.CHARACTERS, "characters")
                files += pinned_files(pdf, page)
                yield _page(page, layer)
        yield from _enclosed(files)


def _load_form(pdf: Any) -> None:
    kind = pdf.get_formtype()
    if kind == raw.FORMTYPE_XFA_FULL and len(pdf) == 1:
        raise DocumentError(
            Reason.UNSUPPORTED_FORMAT,
            "an XFA form, whose page only asks for Adobe Reader; print it to PDF from there",
        )
    if kind != raw.FORMTYPE_NONE:
        pdf.init_forms()


def _declared_title(pdf: Any) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _page(page: Any, layer: Any) -> ScanPage:
    _, bottom, _, top = page.get_bbox()
    text = TextLayer(layer, top)
    lines, is_garbled = text.lines(), text.is_garbled()
    needs_ocr = is_garbled or shows_more(page, lines)
    return ScanPage(
        PrintedPage(with_answers(lines, page, layer, top), top - bottom), needs_ocr, is_garbled
    )


def _enclosed(attachments: list[Any]) -> Iterator[EnclosedFile]:
    size, seen = 0, set()
    for attachment in attachments:
        name, data = attachment.get_name(), b""
        # One that cannot be unpacked then fails alone, as an empty file.
        with suppress(pypdfium2.PdfiumError):
            data = bytes(attachment.get_data())
        size += len(data)
        limits.check_size(size, limits.FILE_BYTES)
        if (name, hash(data)) not in seen and not name.endswith(_PRINTER_SETTINGS):
            seen.add((name, hash(data)))
            yield EnclosedFile(name, data)


def pictures(data: bytes, numbers: Sequence[int]) -> Iterator["Picture"]:
    from temos.shared.formats.ocr import FINE_DPI, MOST_DOTS, Picture

    with as_damage(), closing(_open(data)) as pdf:
        for number in numbers:
            with closing(pdf[number]) as page:
                scale = min(FINE_DPI / 72, MOST_DOTS / max(page.get_size()))
                images = page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])
                # Smoothing takes long, and a scan that is fine enough gains nothing by it.
                is_sharp = any(max(image.get_px_size()) > _SHARP_DOTS for image in images)
                bitmap = page.render(scale=scale, grayscale=True, no_smoothimage=is_sharp)
                with closing(bitmap):
                    yield Picture(bitmap.to_pil().copy(), 72 * scale)
