import gzip
import io
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from temos.shared.core.errors import InputError
from temos.shared.thesaurus import Kind
from temos.shared.thesaurus.reading import read_thesaurus, read_thesaurus_file
from temos.shared.thesaurus.skos import SKOS, XL
from tests.support.typesetting import zipped

EV = "http://eurovoc.europa.eu/"
EXPORT = [
    ["ID", "TERMS (PT-NPT)", "RELATIONS", "PT", "MT"],
    [5181, "data security", "USE", "data protection", "3236 information technology"],
    [5181, "data protection", "", "", "3236 information technology"],
    ["c_4cd4362b", "political ethics", "", "", "0431 politics and public safety"],
    ["c_4cd4362b", "political ethics", "", "", "3236 information technology"],
]
CSV = "uri,notation,label_en,label_lt\nhttp://e.org/1,7.1,forest,miškas\nhttp://e.org/2,,,\n"
TSV = '<http://e.org/1>\t"Blue" forest, old\t7.1\nhttp://e.org/2\tžvejyba\n'
QUOTED = '"<http://e.org/1>";"""Blue"" forest, old";"7.1"\n"http://e.org/2";"žvejyba"\n'


def read(name, content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_thesaurus(name, io.BytesIO(content), **options)


def workbook(rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def test_the_excel_export_and_its_csv_copy():
    thesaurus = read("eurovoc_export_en.xlsx", workbook(EXPORT), language="lt")
    assert thesaurus.languages == ["en"]
    assert thesaurus.descriptors == [EV + "5181", EV + "c_4cd4362b"]
    assert thesaurus.alt_labels(EV + "5181", "en") == ["data security"]
    assert [thesaurus.notation(uri) for uri in thesaurus.domains(EV + "c_4cd4362b")] == ["04", "32"]
    lines = "\r\n".join(";".join(map(str, row)) for row in [["EuroVoc 4.24"], [], *EXPORT])
    copy = read("copy.csv", lines.replace("TERMS", "Terms").encode("utf-8-sig"), language="en")
    assert copy.to_bytes() == thesaurus.to_bytes()


def test_a_zip_of_exports_gives_each_language():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("eurovoc_export_en.xlsx", workbook(EXPORT))
        archive.writestr("eurovoc_export_lt.xlsx", workbook([EXPORT[0], [5181, "duomenų apsauga"]]))
    thesaurus = read("exports.zip", buffer.getvalue())
    assert thesaurus.label(EV + "5181", "lt") == "duomenų apsauga"
    assert thesaurus.label(EV + "5181", "en") == "data protection"


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace(",", ";"),
        CSV.replace("uri,", "URI,").replace("label_en", " Label_EN"),
        "My subjects,,,\n\n" + CSV.replace("\n", "\r\n\r\n"),
        CSV.replace(",forest,", ",forest\t,"),
        CSV.encode("utf-16"),
        CSV.encode("utf-8-sig"),
    ],
)
def test_annif_csv_as_people_save_it(content):
    thesaurus = read("subjects.csv", content)
    assert thesaurus.labels("lt") == ["miškas", ""]
    assert thesaurus.labels("en") == ["forest", ""]
    assert thesaurus.notation("http://e.org/1") == "7.1"
    assert thesaurus.kind("http://e.org/2") is Kind.DEPRECATED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.tsv", TSV),
        ("subjects", TSV),
        ("s.txt", TSV),
        ("s.tsv.gz", gzip.compress(TSV.encode())),
        ("s.tsv", QUOTED.replace(";", "\t")),
        ("s.csv", QUOTED),
        ("s.tsv", "Subjects\n\n" + TSV),
        ("s.tsv", "URI\tLabel\tNotation\n" + TSV),
    ],
)
def test_annif_tsv_has_no_header_and_no_quoting(name, content):
    thesaurus = read(name, content, language="lt")
    assert thesaurus.labels("lt") == ['"Blue" forest, old', "žvejyba"]
    assert thesaurus.resolve("7.1") == "http://e.org/1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TSV + "no address\tlabel\n", "s.tsv, line 3: 'no address' is not a URI"),
        ("A text\t<http://e.org/1>\n", "s.tsv: this table is not a thesaurus"),
        ("ID\tTERMS (PT-NPT)\tRELATIONS\tPT\n1\ta\tUSE\tb\n", "line 2: 'b' is not a preferred"),
    ],
)
def test_a_wrong_table_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read("s.tsv", content)


@given(st.sampled_from([CSV, TSV]), st.integers(0, 90), st.text(',;\t\n"<>a \0', max_size=6))
def test_damage_gives_a_thesaurus_or_a_message(content, place, noise):
    with suppress(InputError):
        assert read("s.csv", content[:place] + noise + content[place:]).descriptors


def test_three_letter_codes_are_known_and_unread_columns_are_reported():
    content = b"uri,label_eng,Broader\nhttp://e.org/1,forest,http://e.org/2\n"
    thesaurus, left_out = read_thesaurus_file("a.csv", io.BytesIO(content))
    assert thesaurus.languages == ["en"]
    assert left_out == ["columns that temos does not read: 1 (broader)"]


def test_files_in_one_zip_do_not_share_their_blank_nodes():
    files = {
        f"{term}.ttl": f"<urn:{term}> a <{SKOS}Concept>; <{XL}prefLabel> _:b0 . "
        f'_:b0 <{XL}literalForm> "{term}"@en .'
        for term in ("cod", "tax")
    }
    assert read("a.zip", zipped(files)).labels("en") == ["cod", "tax"]
