import io

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from benchmarks import typesetting
from shared.errors import Reason
from shared.formats import limits
from tests.formats.support import document, failure
from tests.formats.test_documents import PARAGRAPHS, TITLE


def printed(*pages, head="", font="Helvetica", **options):
    canvas = Canvas(output := io.BytesIO(), **options)
    for number, lines in enumerate(pages, 1):
        canvas.setFont(font, 10)
        canvas.drawString(60, 810, head.format(number))
        for row, line in enumerate(lines):
            canvas.drawString(60, 780 - 12 * row, line)
        canvas.drawString(280, 30, f"Page {number} of {len(pages)}")
        canvas.showPage()
    canvas.save()
    return output.getvalue()


@pytest.mark.parametrize("columns", [1, 2])
def test_paragraphs_run_on_over_columns_and_pages(columns):
    paragraphs = [
        line
        for number in range(40)
        for line in (f"Article {number}", " ".join(PARAGRAPHS[:3]).lower())
    ]
    found = document("a.pdf", typesetting.pdf(TITLE, paragraphs, columns=columns))
    assert found.text.splitlines() == [TITLE, *paragraphs]


def test_a_running_head_goes_but_a_heading_that_opens_pages_stays():
    pages = [["Preface."], ["Article 1", "One."], ["Article 2", "Two."]]
    found = document("a.pdf", printed(*pages, head="Gazette of Fisheries No 4, sheet {}"))
    assert found.text.splitlines() == [line for page in pages for line in page]


def test_the_head_of_a_single_page_does_not_pass_for_its_title():
    found = document("a.pdf", printed(["Cod Act", "One."], head="Internal copy"))
    assert found.text == "Cod Act\nOne.\nInternal copy"


def test_broken_words_are_joined_and_compounds_keep_their_hyphen():
    lines = [
        "Each third-country vessel shall keep a log, and the compe-",
        "tent authority shall inspect the catch of every other third-",
        "country vessel, as it does for the members of the Euro-",
        "Mediterranean partnership, in accordance with the rules in",
        "Article 5 of this Act.",
    ]
    assert document("a.pdf", printed(lines[:1], lines[1:])).text == (
        "Each third-country vessel shall keep a log, and the competent authority shall inspect the "
        "catch of every other third-country vessel, as it does for the members of the "
        "Euro-Mediterranean partnership, in accordance with the rules in Article 5 of this Act."
    )


def test_ligatures_and_nul_characters_leave_plain_text():
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    assert document("a.pdf", printed(["\ufb01sh"], font="Vera")).text == "fish"
    data = printed(["fish and X chips"], pageCompression=0).replace(b" X ", b" \0 ")
    assert document("a.pdf", data).text == "fish and chips"


def test_only_a_password_to_open_stops_reading():
    assert failure("a.pdf", printed(["x"], encrypt="pw")).reason is Reason.PASSWORD_PROTECTED
    no_printing = StandardEncryption("", "owner", canPrint=0)
    assert document("a.pdf", printed(["Text"], encrypt=no_printing)).text == "Text"


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    assert "limit of 2 pages" in failure("a.pdf", printed(["a"], ["b"], ["c"])).message
