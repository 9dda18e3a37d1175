import io
import shutil
from functools import cache

import docx
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from temos.shared.core import conda
from temos.shared.core.errors import Reason
from temos.shared.formats import legibility, limits, tesseract
from tests.formats.support import document, failure
from tests.formats.test_pdf import by_hand

LINES = [
    "The council shall plant oak and lime trees along the",
    "river, and the owners of the meadows are to be paid",
    "for the land that they give up to the new forest.",
]
TEXT = " ".join(LINES)
STAMP = "Supplied by the town archive for private study; copying it needs our consent. " * 2
VERA = ttfonts.TTFont("Vera", "Vera.ttf")

needs_tesseract = pytest.mark.usefixtures("with_tesseract")


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: None)


@cache
def photo():
    image = Image.new("L", (1400, 330), 255)
    font = ImageFont.truetype(VERA.face.filename, 42)
    ImageDraw.Draw(image).multiline_text((60, 60), "\n".join(LINES), font=font, spacing=20)
    return image


def saved(image, form, **options):
    image.save(output := io.BytesIO(), form, **{"dpi": (300, 300), **options})
    return output.getvalue()


def drawn(*pages):
    canvas = Canvas(output := io.BytesIO(), pagesize=(400, 200))
    for steps in pages:
        for step in steps:
            step(canvas)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def picture(canvas, image=None):
    canvas.drawImage(ImageReader(image or photo()), 0, 60, 400, 94)


def stamp(canvas):
    canvas.setFont("Helvetica", 4)
    canvas.drawString(10, 6, STAMP)


def letter(canvas):
    canvas.drawString(20, 150, "The decision is enclosed.")


def codes(found):
    return [warning.code for warning in found.warnings]


@needs_tesseract
@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_picture_is_turned_upright(turn):
    found = document("a.png", saved(photo().rotate(turn, expand=True), "PNG"))
    assert (found.text, codes(found)) == (TEXT, ["ocr"])


@needs_tesseract
def test_images_are_read_as_they_are_shown():
    exif = Image.Exif()
    exif[0x0112] = 6
    ink = Image.new("RGBA", photo().size)
    ink.putalpha(photo().point(lambda shade: 255 - shade))
    deep = photo().convert("I").point(lambda shade: shade * 257).convert("I;16")
    blank = Image.new("L", photo().size, 255)
    for data in (
        saved(photo().rotate(90, expand=True), "JPEG", exif=exif),
        saved(ink, "PNG"),
        saved(blank, "TIFF", save_all=True, append_images=[deep, blank]),
    ):
        assert document("download", data).text == TEXT


def test_images_that_are_no_documents_are_refused_without_ocr(no_tesseract, monkeypatch):
    dot = Image.new("1", (1, 1))
    book = saved(dot, "TIFF", save_all=True, append_images=[dot] * limits.SCANNED_PAGES)
    assert "1,000 scanned pages" in failure("a.tif", book).message
    assert "pixels" in failure("a.png", saved(Image.new("1", (13_000, 12_000)), "PNG")).message
    assert failure("logo.png", saved(photo().resize((160, 40)), "PNG")).reason is Reason.EMPTY
    pages = saved(photo(), "TIFF", save_all=True, append_images=[photo()], compression="tiff_lzw")
    assert failure("a.tif", pages[: len(pages) * 3 // 4]).reason is Reason.DAMAGED


@needs_tesseract
def test_a_scan_is_read_beside_a_page_s_own_text_and_a_photograph_adds_nothing():
    glow = Image.radial_gradient("L")
    found = document("a.pdf", drawn([letter, lambda it: picture(it, glow)], [picture, stamp]))
    assert found.text == f"The decision is enclosed.\n{TEXT}"
    assert [it.message[-3:] for it in found.warnings] == [": 2"]


def test_without_tesseract_unread_pages_are_named_and_a_stamp_is_no_text(no_tesseract):
    found = document("a.pdf", drawn([letter], [picture], [picture], [letter], [picture]))
    [(code, message)] = found.warnings
    assert (code, "2-3, 5; a scan needs tesseract" in message) == ("pages_unread", True)
    assert failure("a.pdf", drawn(*[[picture, stamp]] * 5)).reason is Reason.MISSING_PROGRAM


def test_a_scanner_s_own_text_is_believed(no_tesseract):
    found = document("a.pdf", drawn([picture, lambda it: it.drawString(9, 99, "Oak", mode=3)]))
    assert (found.text, found.warnings) == ("Oak", ())


def test_drawn_letters_and_codes_go_to_ocr_but_a_ruled_page_does_not(no_tesseract):
    def loops(canvas):
        for number in range(60):
            canvas.circle(6 * number, 99, 2, fill=1)

    cipher = "".join(chr(ord(it) - 29) for it in TEXT if it.isalpha()).encode()
    for data in (
        drawn([loops]),
        by_hand(b"BT /F 9 Tf 9 400 Td <%s> Tj ET" % cipher.hex().encode()),
    ):
        assert failure("a.pdf", data).reason is Reason.MISSING_PROGRAM
    ruled = drawn([letter, lambda it: it.grid(range(0, 400, 4), range(0, 99, 4))])
    assert document("a.pdf", ruled).warnings == ()


@needs_tesseract
def test_a_font_with_wrong_codes_is_read_from_its_picture():
    pdfmetrics.registerFont(VERA)
    canvas = Canvas(output := io.BytesIO(), pagesize=(400, 200), pageCompression=0)
    canvas.setFont("Vera", 11)
    for row, line in enumerate(LINES):
        canvas.drawString(20, 150 - 14 * row, line)
    canvas.save()
    data = output.getvalue()
    for code in range(ord("a"), ord("z") + 1):
        data = data.replace(b"<%02X> <%04X>" % (code, code), b"<%02X> <%04X>" % (code, code + 127))
    found = document("a.pdf", data)
    assert (found.text, codes(found)) == (TEXT, ["ocr"])


@pytest.mark.parametrize(
    "text",
    [
        "Čtvrtletní zprávy: smrk, borovice, modřín, srnec, čmelák, jestřáb, švestka, veverka",
        "Рыболовство в Балтийском море ограничено квотами " * 5,
        "0302 51 10   12,5 %   COD/03AN   ***   ######## 1 250 000 " * 9,
        "Contents " + "." * 200 + " 4",
        "波罗的海鳕鱼的捕捞配额减半。" * 9,
    ],
    ids=range(5),
)
def test_tables_and_other_languages_are_not_taken_for_codes(text):
    assert not legibility.is_garbled(text)


def test_tesseract_is_fetched_for_a_language_that_the_system_lacks(home, monkeypatch):
    async def install(package, prefix):
        (prefix / "bin").mkdir()
        (prefix / "bin" / package).write_text("#!/bin/sh\necho List; echo xyz")
        (prefix / "bin" / package).chmod(0o755)

    monkeypatch.setattr(conda, "_install", install)
    monkeypatch.delenv("TEMOS_OFFLINE")
    assert tesseract.program("xyz") == str(home / "tesseract" / "bin" / "tesseract")


def test_a_fetch_that_fails_is_not_repeated_for_every_scan(no_tesseract, monkeypatch):
    tries = []

    async def install(package, prefix):
        tries.append(package)
        raise OSError("no network")

    monkeypatch.setattr(conda, "_install", install)
    monkeypatch.delenv("TEMOS_OFFLINE")
    first, second = (failure("a.png", saved(photo(), "PNG")) for _ in range(2))
    assert first.reason is second.reason is Reason.MISSING_PROGRAM
    assert ("no network" in first.message, tries) == (True, ["tesseract"])


@needs_tesseract
def test_scans_pasted_into_an_office_file_are_read(monkeypatch):
    word = docx.Document()
    word.add_paragraph("Decision")
    word.add_picture(io.BytesIO(saved(photo(), "PNG")))
    word.save(file := io.BytesIO())
    found = document("a.docx", file.getvalue())
    assert (found.text, codes(found)) == (f"Decision\n{TEXT}", ["ocr"])
    monkeypatch.setattr(tesseract, "installed", lambda _: None)
    monkeypatch.setenv("TEMOS_OFFLINE", "1")
    assert codes(document("a.docx", file.getvalue())) == ["pages_unread"]
