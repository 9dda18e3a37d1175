import datetime
import io
import mailbox
from email.message import EmailMessage

import msgforge
import openpyxl
import pytest
import xlwt

from temos.shared.core.documents import Document, WarningCode
from temos.shared.core.errors import Reason
from temos.shared.formats import limits
from tests.formats.support import document, failure, read
from tests.support import typesetting
from tests.support.typesetting import zipped

COD = "The quota for cod in the Baltic Sea is halved, and vessels must report their catches."
ROWS = [["id", "text"], [7, "Menkių kvota"]]
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "style", "table", "text")
)


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Acts")
    for number, row in enumerate(ROWS):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def cell(text, attributes=""):
    tag = f'<table:table-cell office:value-type="string" {attributes}>'
    return f"{tag}<text:p>{text}</text:p></table:table-cell>"


def ods(cells=None):
    cells = cells or ["".join(map(cell, row)) for row in ROWS]
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    sheet = f'<table:table table:name="Acts">{rows}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:spreadsheet {SPACES}>{sheet}</office:spreadsheet>",
        }
    )


def msg():
    page = '<p>Menkių kvota</p><p style="display:none">Preview</p>'
    message = msgforge.Message("Cod", page, sent=datetime.datetime(2024, 3, 4, 12))
    message.attach_bytes("act.xls", xls()).attach_bytes("logo.png", b"\x89PNG", content_id="logo")
    return message.as_bytes()


def docx(body, styles="", **chunks):
    links = [("styles", "styles.xml"), *(("aFChunk", f"a.{ending}") for ending in chunks)]
    listed = "".join(f'<R Id="{to}" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in links)
    spaces = f'xmlns:w="{WORD}" xmlns:r="{LINKS}"'
    parts = {
        "word/document.xml": f"<w:document {spaces}>{body}</w:document>",
        "word/styles.xml": f"<w:styles {spaces}>{styles}</w:styles>",
        "word/_rels/document.xml.rels": f"<Rs>{listed}</Rs>",
    }
    return zipped(parts | {f"word/a.{ending}": data for ending, data in chunks.items()})


@pytest.mark.parametrize("write", [xls, ods])
def test_older_and_open_workbooks(write):
    assert document("download", write()) == Document("7", "Menkių kvota")


def test_an_outlook_message_and_its_attachment():
    body, attached = read("a.msg", msg())
    assert (body.title, body.text, body.date) == ("Cod", "Cod\nMenkių kvota", "2024-03-04")
    assert attached == Document("7", "Menkių kvota")


def test_a_mailbox_gives_each_message_that_is_not_deleted(tmp_path):
    box = mailbox.mbox(tmp_path / "Inbox")
    for subject, status in ("Cod", "0001"), ("Gone", "0009"), ("Tax", "0000"):
        message = EmailMessage()
        message["Subject"], message["X-Mozilla-Status"] = subject, status
        message.set_content("From now on\n")
        box.add(message)
    box.close()
    assert [(it.id, it.text) for it in read("Inbox", (tmp_path / "Inbox").read_bytes())] == [
        ("Inbox/1.eml", "Cod\nFrom now on"),
        ("Inbox/3.eml", "Tax\nFrom now on"),
    ]


@pytest.mark.parametrize("write", [xls, ods, msg])
def test_a_cut_or_oversized_file_is_refused(write, monkeypatch):
    data = write()
    assert failure("a", data[: len(data) // 2]).reason is Reason.DAMAGED
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100)
    monkeypatch.setattr(limits, "TEXT_BYTES", 100)
    assert failure("a", data).reason is Reason.TOO_LARGE


def test_a_sheet_with_a_far_corner_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(saved := io.BytesIO())
    assert "100 million cells" in failure("a.xlsx", saved.getvalue()).message


@pytest.mark.parametrize(("plain", "page"), [("Open it in a browser.", COD), (COD, "Our logo")])
def test_of_two_versions_of_a_message_the_stub_is_passed_over(plain, page):
    message = EmailMessage()
    message.set_content(plain)
    message.add_alternative(f"<p>{page}</p>", subtype="html")
    assert document("a.eml", message.as_bytes()).text == COD


def test_rtf_has_its_changes_accepted_and_its_notes_at_the_end():
    source = (
        r"{\rtf1\ansi Quota for {\deleted h\'e9rring}cod{\footnote\pard See \v not \v0 Annex \'e9.}"
        r" is \v secret \u382?\plain halved.{\deleted{\footnote Old.}}\par}"
    )
    assert document("a.rtf", source).text == "Quota for cod is halved.\nSee Annex é."


def test_the_files_embedded_in_a_docx_are_its_body():
    chunks = {
        "html": "<p>Page</p>",
        "rtf": r"{\rtf1 Rich}",
        "docx": typesetting.docx("Inner", []),
        "mht": "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Saved</p>",
    }
    body = "".join(f'<w:altChunk r:id="a.{ending}"/>' for ending in [*chunks, "lost"])
    found = document("a.docx", docx(body, **chunks))
    assert found.text.split() == ["Page", "Rich", "Inner", "Saved"]
    assert [warning.code for warning in found.warnings] == [WarningCode.PART_SKIPPED]


@pytest.mark.parametrize(
    ("program", "ending", "text", "warnings"),
    [
        ("Word.Document.12", "docx", "See\nInner", 0),
        ("Excel.Sheet.12", "xlsx", "See", 1),
        ("Equation.3", "bin", "See", 0),
    ],
)
def test_an_object_in_a_docx_is_read_or_owned_up_to(program, ending, text, warnings):
    body = f'<w:p><w:t>See</w:t><OLEObject ProgID="{program}" r:id="a.{ending}"/></w:p>'
    found = document("a.docx", docx(body, **{ending: typesetting.docx("Inner", [])}))
    assert (found.text, len(found.warnings)) == (text, warnings)


def test_a_docx_form_shows_its_boxes_and_choices():
    entries = '<w:listEntry w:val="Oak"/><w:listEntry w:val="Lime"/>'
    fields = (
        '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>',
        '<w:checkBox><w:default w:val="0"/></w:checkBox>',
        f'<w:ddList><w:result w:val="1"/>{entries}</w:ddList>',
    )
    body = "".join(f"<w:p><w:ffData>{field}</w:ffData></w:p>" for field in fields)
    assert document("a.docx", docx(body)).text.split() == ["☒", "☐", "Lime"]


def test_an_odt_s_hidden_text_is_left_out_and_its_objects_are_owned_up_to():
    style = '<style:style style:name="S"><style:text-properties text:display="none"/></style:style>'
    heir = '<style:style style:name="T1" style:parent-style-name="S"/>'
    body = (
        '<text:p>Cod<text:span text:style-name="T1">?</text:span></text:p>'
        '<text:section text:display="none"><text:p>?</text:p></text:section>'
    )
    entry = '<entry full-path="Object 1" media-type="application/vnd.sun.star.oleobject"/>'
    parts = {
        "content.xml": f"<a {SPACES}>{heir}<office:body>{body}</office:body></a>",
        "styles.xml": f"<a {SPACES}>{style}</a>",
        "META-INF/manifest.xml": entry,
    }
    found = document("a.odt", zipped(parts))
    assert (found.text, [it.code for it in found.warnings]) == ("Cod", [WarningCode.PART_SKIPPED])


@pytest.mark.parametrize(("program", "warnings"), [("Word.Document.12", 1), ("Equation.3", 0)])
def test_an_object_on_a_slide_or_in_rtf_is_owned_up_to(program, warnings):
    rtf = rf"{{\rtf1 See{{\object\objemb\objw90{{\*\objclass {program}}}{{\*\objdata 01}}}}}}"
    show = '<a xmlns:r="r"><sldIdLst><sldId r:id="1"/></sldIdLst></a>'
    link = '<a><Relationship Id="1" Type="x/slide" Target="1.xml"/></a>'
    parts = {
        "ppt/presentation.xml": show,
        "ppt/_rels/presentation.xml.rels": link,
        "ppt/1.xml": f'<a><p>See</p><oleObj progId="{program}"><embed/></oleObj></a>',
    }
    for found in document("a.rtf", rtf), document("a.pptx", zipped(parts)):
        assert (found.text, len(found.warnings)) == ("See", warnings)


def test_a_cell_merged_down_in_ods_counts_in_each_of_its_rows():
    merged = cell("Cod", 'table:number-rows-spanned="2"')
    rows = (
        cell("text") + cell("subjects"),
        merged + cell("fish"),
        "<table:covered-table-cell/>" + cell("sea"),
    )
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    found = document("a.ods", ods(["", *(margin + row for row in rows)]))
    assert (found.text, found.descriptors) == ("Cod", ("fish", "sea"))


@pytest.mark.parametrize(
    ("page", "options", "count"),
    [
        ("<p>See</p>", {"cid": "<f_1>"}, 2),
        ("<p>See</p>", {"disposition": "inline"}, 2),
        ('<p>See<img src="cid:f_1"></p>', {"cid": "<f_1>"}, 1),
    ],
)
def test_an_attached_picture_is_left_out_only_if_the_message_shows_it(page, options, count):
    message = EmailMessage()
    message.set_content(page, subtype="html")
    message.add_attachment(b"\x89PNG", "image", "png", filename="scan.png", **options)
    assert len(read("a.eml", message.as_bytes())) == count


def test_latin_1_in_a_message_is_read_as_mail_programs_read_it():
    data = "Content-Type: text/plain; charset=ISO-8859-1\n\nmain-d’œuvre".encode("cp1252")
    assert document("a.eml", data).text == "main-d’œuvre"


@pytest.mark.parametrize(
    "rest",
    [
        "<article><p>{0}</p></article><div><p>Wind farms. {0}</p></div>",
        '<p>{0}</p><button aria-controls="x">More</button><p id="x" hidden>Wind farms.</p>',
        '<p>{0}</p><div role="tabpanel" style="display:none">Wind farms.</div>',
    ],
)
def test_text_beside_an_article_and_in_folded_panels_is_kept(rest):
    assert "Wind farms." in document("a.html", rest.format(COD)).text


def test_a_style_may_hide_text_in_a_docx():
    style = '<w:style w:type="character" w:styleId="S"><w:rPr><w:vanish/></w:rPr></w:style>'
    runs = '<w:r><w:t>Cod</w:t></w:r><w:r><w:rPr><w:rStyle w:val="S"/></w:rPr><w:t>?</w:t></w:r>'
    assert document("a.docx", docx(f"<w:p>{runs}</w:p>", style)).text == "Cod"


@pytest.mark.parametrize(
    ("attributes", "is_kept"),
    [
        ('class="topic-social-policy"', True),
        ('class="related"', True),
        ('id="share-capital"', True),
        ('class="tag-cookies"', True),
        ('class="tab open"', True),
        ('class="narrow"', True),
        ('class="cookie-banner"', False),
        ('class="unseen"', False),
        ('style="VISIBILITY: hidden"', False),
    ],
)
def test_a_page_keeps_what_a_reader_sees_of_its_body(attributes, is_kept):
    css = ".unseen, .tab {display: none} .tab.open {display: block}"
    css += "@media print {.narrow {display: none}}"
    page = f"<style>{css}</style><p>{COD * 2}</p><div {attributes}><p>Wind farms.</p></div>"
    assert ("Wind farms." in document("a.html", page).text) == is_kept
