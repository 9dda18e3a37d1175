import csv
import datetime
import gzip
import io
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from temos.shared.core.documents import Document
from temos.shared.core.errors import InputError, Reason
from temos.shared.formats.fields import as_date, as_descriptors, as_language
from tests.formats.support import document, failure, read

LT = "Valstybė užtikrina žuvų išteklių apsaugą ir nustato žvejybos kvotas šalies įmonėms."
BG = "Държавата осигурява опазването на рибните ресурси и определя квотите за риболов."
A, B = "http://example.org/a", "http://example.org/b"
ROWS = [
    ["id", "title", "text", "descriptors", "Shelf"],
    ["1", "Kvotos", f'{LT}\nSo "they", said; yes', f"{A} {B}", "K-1"],
    ["007", "", "Second text", A, "K-2"],
]
CLEAN = [
    Document("1", ROWS[1][2], "Kvotos", descriptors=(A, B), metadata={"Shelf": "K-1"}),
    Document("007", "Second text", descriptors=(A,), metadata={"Shelf": "K-2"}),
]


def table(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, lineterminator="\n", **dialect).writerows(rows)
    return output.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


FORMS = {
    "a.txt": lambda text: f"{text}\n{text}\n",
    "a.csv": lambda text: table([["text"], [text], [text + "!"]]),
    "a.tsv": lambda text: f"{text}\t<{A}>\n",
    "a.jsonl": lambda text: json.dumps({"text": text}, ensure_ascii=False) + "\n",
    "a.json": lambda text: json.dumps([{"text": text}], ensure_ascii=False, indent=1),
    "a.html": lambda text: f"<p>{text}\n<p>{text}",
    "a.xml": lambda text: f"<act><p>{text}</p>\n</act>",
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(LT, "utf-8-sig"), (LT, "utf-16"), (LT, "utf-16-be"), (LT, "cp1257"), (BG, "cp1251")],
)
def test_any_encoding_and_line_end_reads_as_clean_utf8(name, text, encoding):
    content = FORMS[name](text)
    clean = read(name, content)
    assert text in clean[0].text
    for line_end in ("\n", "\r\n", "\r"):
        assert read(name, content.replace("\n", line_end).encode(encoding)) == clean


@pytest.mark.parametrize("name", [name for name in FORMS if "json" not in name])
def test_decomposed_accents_are_composed(name):
    content = FORMS[name](LT)
    assert read(name, unicodedata.normalize("NFD", content)) == read(name, content)


def test_a_very_long_run_of_accents_is_kept():
    text = document("a.txt", "e\u0301 x" + "\u0301\u0316" * 300_000, encoding="utf-8").text
    assert (text[:3], len(text)) == ("é x", 600_003)


def test_a_json_text_keeps_its_length_for_offsets_and_its_id_whatever_its_accents():
    text = unicodedata.normalize("NFD", LT)
    decomposed = document("a.jsonl", json.dumps({"text": text}))
    assert decomposed.text == text
    assert decomposed.id == document("a.jsonl", json.dumps({"text": LT})).id
    assert document("a.jsonl", '{"text": "a\\u0000b\\ud800\\r\\n"}').text == "a b\ufffd\r\n"


def test_a_stated_encoding_wins_and_an_unknown_one_is_refused():
    assert document("a.txt", b"\xe0", encoding="windows-1257").text == "ą"
    with pytest.raises(InputError, match="klingon"):
        read("a.txt", b"x", encoding="klingon")


def test_a_code_page_that_shows_only_late_in_a_table_is_found():
    rows = [["text"], *[["plain " * 1000]] * 400, [LT]]
    assert read("a.csv", table(rows).encode("cp1257"))[-1].text == LT


@pytest.mark.parametrize(
    "content",
    [
        table(ROWS),
        table(ROWS, delimiter=";"),
        table(ROWS, delimiter="\t"),
        table(ROWS, delimiter="|", quoting=csv.QUOTE_ALL),
        table([[], ROWS[0], [], [""] * 5, ROWS[1], ["  "], ROWS[2], []]),
        table([["Title"], ["Exported", "2024"], [], *ROWS], delimiter=";"),
        table([[" ID", "Title ", "TEXT", "Descriptors", "Shelf"], *ROWS[1:]]),
        table([row[::-1] for row in ROWS]),
        table([["", *row, ""] for row in ROWS]),
        table([*ROWS[:2], ROWS[0], ROWS[2]]),
        table([ROWS[0], *([*ROWS[1][:3], uri, "K-1"] for uri in (A, B)), ROWS[2]]),
        "sep=;\n" + table(ROWS, delimiter=";"),
        gzip.compress(table(ROWS).encode()),
        workbook([["Notes on this file"]], [["Acts of 2024"], [], *ROWS]),
    ],
    ids=lambda content: "",
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(content):
    assert read("acts.csv", content) == CLEAN


@given(st.lists(st.text('ab ,;\t"\n', min_size=1).map(lambda s: f"x{s}x"), min_size=1), st.data())
def test_what_a_csv_writer_writes_is_read_back(texts, data):
    content = table(
        [["id", "text"], *enumerate(texts)], delimiter=data.draw(st.sampled_from(",;\t"))
    )
    assert [found.text for found in read("a.csv", content)] == texts


def test_a_bad_row_fails_alone_and_names_its_line():
    content = 'id,text\n1,"never closed\n2,fine\n3,too,many\n4,\n5,"also, fine"\n'
    quote, second, wide, empty, fifth = read("a.csv", content)
    assert quote.message == "a.csv, line 2: a quotation mark is not closed"
    assert wide.message.startswith("a.csv, line 4: 3 cells under 2")
    assert (empty.id, empty.reason) == ("4", Reason.EMPTY)
    assert (second.text, fifth.text) == ("fine", "also, fine")


def test_a_heading_may_be_wrapped_over_lines():
    found = read("a.csv", 'id,"Shelf\nmark",text\n1,K-1,Cod\n2,K-2,\n')
    assert found[0] == Document("1", "Cod", metadata={"Shelf\nmark": "K-1"})
    assert found[1].message == "a.csv, line 4: the text is empty"


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_may_be_saved_as_txt(separator):
    assert read("acts.txt", table(ROWS, delimiter=separator)) == CLEAN
    assert document("a.txt", "Text, and more\nof it").text == "Text, and more\nof it"


def test_short_json_lines_share_their_files_code_page():
    texts = ["Sąrašas", LT, "Dėl kvotų"]
    content = "".join(f'{{"text": "{text}"}}\n' for text in texts)
    assert [found.text for found in read("a.jsonl", content.encode("cp1257"))] == texts


def test_a_tsv_may_leave_quotation_marks_unquoted():
    found = read("a.tsv", 'text\tid\n"Hamlet" on stage\t1\n"Open quote\t2\nplain\t3\n')
    assert [d.text for d in found] == ['"Hamlet" on stage', '"Open quote', "plain"]


def test_a_table_without_a_text_column_says_what_it_has():
    assert "found id, tekstas" in failure("a.csv", "id,tekstas\n1,labas\n").message


def test_a_workbook_gives_numbers_and_dates_as_they_are_shown():
    rows = [["id", "text", "date", "eurovoc"], [12.0, "x", datetime.date(2014, 7, 23), 1086]]
    expected = Document("12", "x", date="2014-07-23", descriptors=("1086",))
    assert document("a.xlsx", workbook(rows)) == expected


def test_a_line_has_the_documented_fields_and_keeps_the_others():
    line = {"id": 7, "text": "x", "title": "T", "language": "EN", "year": 2014, "descriptors": [A]}
    others = {"shelf": {"row": [1, None]}, "Notes": ""}
    key = {"sections": [{"kind": "article", "start": 0, "end": 1}]}
    expected = Document("7", "x", "T", "en", "2014", (A,), metadata=others)
    assert document("a.jsonl", json.dumps(line | others | key)) == expected


def test_bad_lines_fail_alone():
    lines = ['{"text": "a"}', "{oops", "[1]", '{"id": "n"}', '{"text": 5}', "", "[" * 5000]
    first, *bad, last = read("a.jsonl", "\n".join([*lines, '{"text": "z", "n": NaN}']))
    assert (first.text, last.text, last.metadata) == ("a", "z", {"n": None})
    assert [f.id for f in bad] == ["a.jsonl:2", "a.jsonl:3", "n", "a.jsonl:5", "a.jsonl:7"]
    assert {f.reason for f in bad} == {Reason.INVALID_ROW}
    assert bad[2].message == 'a.jsonl, line 4: no "text" field'


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
def test_json_may_be_a_list_a_wrapped_list_or_lines(name):
    records = [{"id": "1", "text": "x"}, {"id": "2", "text": "y"}]
    lines = "\n".join(map(json.dumps, records))
    wrapped = json.dumps({"count": 2, "documents": records}, indent=1)
    for content in (json.dumps(records), json.dumps(records, indent=1), wrapped, lines):
        assert read(name, content) == [Document("1", "x"), Document("2", "y")]


def test_annif_forms_agree_and_a_row_is_named_by_its_content():
    subjects = [{"uri": A, "label": "a"}, {"uri": B}]
    expected = document("a.jsonl", json.dumps({"text": "Some text", "subjects": subjects}))
    assert expected.descriptors == (A, B)
    assert document("b.csv", f"text,subject_uris\nSome text,<{A}> <{B}>") == expected
    assert document("c.tsv", f"Some text\t<{A}> {B}") == expected
    assert document("d.txt", f"Some text\t<{A}> <{B}>") == expected
    assert document("e.tsv", f'Our corpus\t\n\n"Some text"\t"<{A}> <{B}>"') == expected
    assert document("f.csv", f"Some text,<{A}> <{B}>") == expected
    assert document("g.csv", f'"Some text";"{A} {B}"') == expected
    assert document("c.tsv", f"Other text\t<{A}> {B}").id != expected.id


def test_annif_metadata_may_stand_for_the_text():
    metadata = {"title": "Cod", "description": "Quota"}
    found = document("a.jsonl", json.dumps({"document_id": "d", "metadata": metadata}))
    assert found == Document("d", "Cod\nQuota", "Cod", metadata=metadata)


def test_multieurlex_gives_a_document_in_each_language():
    line = {
        "celex_id": "32006D0213",
        "publication_date": "2006-03-06",
        "text": {"en": "Fish", "lt": "Žuvys", "hr": "", "bg": None},
        "eurovoc_concepts": {"level_1": ["100156"], "all_levels": ["1086", "c_5ea6e5c4"]},
    }
    assert read("train.jsonl", json.dumps(line)) == [
        Document("32006D0213", text, "", language, "2006-03-06", ("1086", "c_5ea6e5c4"))
        for language, text in [("en", "Fish"), ("lt", "Žuvys")]
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (f"<{A}><{B}>", (A, B)),
        (f"{A}, {B};{A}", (A, B)),
        (f"{A},{B}", (A, B)),
        ("1086, 2002 c_5ea6e5c4", ("1086", "2002", "c_5ea6e5c4")),
        ("sea fish; Bosnia, Herzegovina | VAT", ("sea fish", "Bosnia, Herzegovina", "VAT")),
        ("['sea fish', \"VAT\", 12]", ("sea fish", "VAT", "12")),
        ("", ()),
    ],
)
def test_descriptors_in_one_cell(cell, expected):
    assert as_descriptors(cell) == expected


@pytest.mark.parametrize(
    "written",
    ["2014-07-23T10:00Z", "2014 07 23", "20140723", "23.7.2014", "23/07/2014", "7/23/2014", "41843",
     "23 July 2014", "Jul 23, 2014"],
)  # fmt: skip
def test_spellings_of_a_date(written):
    assert as_date(written) == "2014-07-23"


def test_an_unclear_date_gives_its_year_and_is_kept_as_written():
    found = document("a.csv", "text,date\nx,01/02/2024")
    assert (found.date, found.metadata) == ("2024", {"date": "01/02/2024"})
    assert [as_date(s) for s in ("July 2014", "2014-13-45", "soon")] == ["2014", "2014", None]


def test_spellings_of_a_language():
    spellings = ["LT", "lt-LT", "lit", "Lithuanian", "lietuvių", "lt."]
    assert {as_language(written) for written in spellings} == {"lt"}
    assert [as_language(written) for written in ("fre", "deu", "und", "")] == [
        "fr",
        "de",
        None,
        None,
    ]


@pytest.mark.parametrize(
    "content",
    ["Nr;Titel;Typ\n1;Aal;Bild\n2;Dorsch;Text\n3;Hecht;Bild", "Titel,Typ\nA,Text\nB,Text"],
)
def test_a_cell_that_reads_like_a_heading_is_no_header(content):
    assert "no column is named" in failure("a.csv", content).message


def test_a_sheet_is_passed_over_only_if_it_looks_like_notes():
    titles = [["title"], *([f"Act {number}"] for number in range(30))]
    renamed = [["Nr.", "Antraštė", "Tekstas", "Temos", "Lentyna"], ROWS[1]]
    *found, unread, short = read(
        "a.xlsx", workbook([["By", "us"], ["On", "May"]], ROWS, renamed, titles[:2], titles)
    )
    assert (found[:2], len(found), short.title) == (CLEAN, 32, "Act 0")
    assert unread.message.startswith("a.xlsx, sheet Sheet3: no column is named")


def test_rows_with_other_titles_or_dates_stay_apart():
    rows = [["title", "year", "subjects"], ["Report", 2020, A], ["Report", 2021, B]]
    assert [it.date for it in read("a.xlsx", workbook(rows))] == ["2020", "2021"]
    assert (
        len(read("a.csv", table([["id", "title", "subjects"], [1, "Cod", A], [1, "Tax", B]]))) == 2
    )


@pytest.mark.parametrize(
    ("header", "columns"),
    [("Title\tAbstract", None), ("Antraštė;Santrauka", {"title": "Antraštė"})],
)
def test_a_txt_file_is_a_table_under_any_known_headings(header, columns):
    separator = "\t" if "\t" in header else ";"
    content = f"Acts\r\n\r\n{header}\r\nCod{separator}x\r\nTax{separator}y\r\n".encode("utf-16")
    assert [it.title for it in read("a.txt", content, columns=columns)] == ["Cod", "Tax"]
    assert (
        len(read("a.txt", content + "So we decided.\n".encode("utf-16-le"), columns=columns)) == 1
    )


@pytest.mark.parametrize(
    "wrap",
    [
        lambda one, other: {"train": [one], "test": [other]},
        lambda *both: {"description": "An export", "links": [{"title": "Next"}], "items": both},
        lambda *both: {"title": "A search", "response": {"numFound": 2, "docs": both}},
    ],
)
def test_no_wrapper_hides_records(wrap):
    content = json.dumps(wrap({"text": "x"}, {"text": "", "abstract": ["y", "z"]}))
    assert [it.text for it in read("a.json", content)] == ["x", "y\nz"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ris", "TY  - JOUR\nTI  - Cod\nER  - \nTY  - JOUR\nTI  - Tax\nER  - \n"),
        ("a.bib", "% Encoding: UTF-8\n\n@Article{cod2020,\n title = {Cod}}"),
        ("a.xml", f"<xml><records>{'<record><title>Cod</title></record>' * 2}</records></xml>"),
        ("a.xml", f"<rss><channel>{'<item><title>Cod</title></item>' * 2}</channel></rss>"),
        ("a.xml", "<Workbook><Row><Cell>Cod</Cell></Row></Workbook>"),
    ],
)
def test_records_in_another_format_are_not_run_into_one_document(name, content):
    assert failure(name, content).reason is Reason.UNSUPPORTED_FORMAT


def test_ids_under_unknown_headings_are_not_taken_for_annifs_texts():
    content = f"Nr.\tAntraštė\tTemos\nK1\tMenkių kvota\t{A}\nK2\tMokesčiai\t{B}\n"
    assert "no column is named" in failure("a.tsv", content).message
