import io
from pathlib import Path

import pypdfium2
import pytest
from reportlab.pdfbase import pdfmetrics, ttfonts

from temos.shared.core.errors import Reason
from tests.formats.support import document, read
from tests.formats.test_pdf import printed
from tests.formats.test_scans import drawn

LEFT = [
    "The council shall plant oak",
    "and lime trees along the ri-",
    "ver before the first frost.",
]
MIDDLE = ["Owners of the meadows are", "paid for all the land that", "they give to the new wood."]
RIGHT = ["A warden guards the young", "trees against deer and hares", "for the first twelve years."]
DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")


def text_of(*placed, font="Helvetica"):
    def draw(canvas):
        canvas.setFont(font, 8)
        for left, row, text in placed:
            canvas.drawString(left, 160 - 10 * row, text)

    return document("a.pdf", drawn([draw])).text


def flowing(*columns):
    return "\n".join(" ".join(lines).replace("- ", "") for lines in columns)


@pytest.mark.parametrize("drop", [0, 0.6])
def test_columns_stored_by_row_are_read_one_after_another(drop):
    heading = "The rules for planting and for guarding the trees that are to line the river:"
    rows = enumerate(zip(LEFT, MIDDLE, RIGHT, strict=True), 2)
    cells = [
        (20 + 120 * n, row + drop * (n % 2), it) for row, line in rows for n, it in enumerate(line)
    ]
    assert (
        text_of((20, 0, heading), *cells).split() == flowing([heading], LEFT, MIDDLE, RIGHT).split()
    )


def test_a_table_keeps_its_rows_and_their_numbers():
    rows = [(str(n), f"Oak from the nursery {n}", f"Planted by the school {n}") for n in (1, 2, 3)]
    cells = [
        (x, n, it) for n, row in enumerate(rows) for x, it in zip((9, 40, 200), row, strict=True)
    ]
    assert text_of(*cells).split() == " ".join(map(" ".join, rows)).split()


@pytest.mark.parametrize(("left", "step"), [(20, 1), (20, 5), (200, 1)])
def test_line_numbers_are_left_out(left, step):
    lines = (LEFT + MIDDLE + RIGHT) * 2
    placed = [(50, row / 1.25, line) for row, line in enumerate(lines)]
    placed += [(left, (n - 1) / 1.25, str(n)) for n in range(step, len(lines) + 1, step)]
    expected = flowing(*[LEFT, MIDDLE, RIGHT] * 2)
    assert text_of(*sorted(placed, key=lambda it: (it[1], it[0]))) == text_of(*placed) == expected


def test_an_accent_joins_the_letter_under_it_and_no_other():
    def at(text):
        return 20 + pdfmetrics.stringWidth(text, "Helvetica", 8)

    placed = [(20, 0, "for"), (at("for") + 1, 0, "ˆ"), (at("for"), 0, "et gar")]
    placed += [
        (at("foret gar"), 0, "c"),
        (at("foret gar") + 0.6, 0, "¸"),
        (at("foret garc"), 0, "on"),
    ]
    assert text_of(*placed, (20, 1, "it´s `a`")) == "forêt garçon\nit´s `a`"


@pytest.mark.skipif(not DEJAVU.exists(), reason="no font with Arabic")
def test_arabic_comes_in_the_order_in_which_it_is_read():
    pdfmetrics.registerFont(ttfonts.TTFont("DejaVu", DEJAVU))
    line = "تزرع البلدية 250 شجرة قرب النهر"
    assert text_of((20, 0, line[::-1].replace("052", "250")), font="DejaVu") == line


def test_a_form_s_answers_follow_their_prompts_and_secrets_stay_out():
    def form(canvas):
        for row, (prompt, answer, flags) in enumerate(
            [("Tree:", "Oak", ""), ("Place:", "Riverside", ""), ("Code:", "1234", "password")]
        ):
            canvas.drawString(20, 150 - 30 * row, prompt)
            place = {"x": 90, "y": 145 - 30 * row, "height": 18}
            canvas.acroForm.textfield(name=prompt, value=answer, fieldFlags=flags, **place)

    assert document("a.pdf", drawn([form])).text == "Tree:\nOak\nPlace:\nRiverside\nCode:"


@pytest.mark.parametrize(
    ("page", "own"), [("Minutes of May", ["a.pdf"]), ("Open this PDF portfolio in a reader", [])]
)
def test_enclosed_files_are_documents_and_a_cover_sheet_is_not(page, own):
    pdf = pypdfium2.PdfDocument(printed([page]))
    for name, data in {"b.pdf": printed(["Oak"]), "c.pdf": b"?", "d.joboptions": b"x"}.items():
        pdf.new_attachment(name).set_data(data)
    pdf.save(output := io.BytesIO())
    *found, enclosed, broken = read("a.pdf", output.getvalue())
    assert [it.id for it in found] == own
    assert (enclosed.id, enclosed.text, broken.reason) == ("a.pdf/b.pdf", "Oak", Reason.DAMAGED)


@pytest.mark.parametrize(("label_at", "box_at"), [(15, 0), (0, 40)])
def test_a_ticked_box_names_its_choice(label_at, box_at):
    def form(canvas):
        for left, label in (20, "Oak"), (90, "Lime"), (160, "Ash"):
            canvas.drawString(left + label_at, 150, label)
            place = {"x": left + box_at, "y": 148, "size": 12}
            canvas.acroForm.checkbox(name=label, checked=label == "Lime", **place)

    assert document("a.pdf", drawn([form])).text == "Oak Lime Ash\n☒ Lime"
