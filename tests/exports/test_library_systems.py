"""Records as library systems export them, and fields as cataloguers expect them."""

import io

import pymarc
import pytest

from temos.shared.exports.marc_subjects import Indexing, enriched
from temos.shared.exports.subjects import Subject
from temos.shared.formats.marc.originals import parsed
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.concepts import EUROVOC, Concept
from temos.shared.thesaurus.corpus_filter import CorpusFilter
from temos.shared.thesaurus.reading import read_thesaurus
from tests.exports.test_enriching import (
    COD,
    DAY,
    THESAURUS,
    UNLABELLED,
    as_xml,
    read,
    record,
    shown,
    with_subjects,
)

ALEPH = (
    "000000007 FMT   L BK\r\n"
    "000000007 LDR   L ^^^^^nam^a22^^^^^^i^4500\r\n"
    f"000000007 008   L 270115s2014{'^' * 24}eng^d\r\n"
    "000000007 24510 L $$aCod quota /$$cA. Müller\r\n"
    f"000000007 520   L $$a{COD}\r\n"
    "000000007 650 7 L $$aherring$$2eurovoc\r\n"
    "000000007 SYS   L 000000007\r\n"
    "000000007 CAT   L $$aBATCH$$c20270115\r\n"
).encode()
DEWEY = Thesaurus.build(
    Concept(
        f"http://dewey.info/class/{mark}/",
        notation=mark,
        labels={"en": f"class {mark}"},
        broader=[f"http://dewey.info/class/{mark[:-1]}/"] if mark[1:] else [],
    )
    for mark in ("6", "63", "639", "64")
)


def under_blank_leader(*lines):
    data = record(*lines).as_marc()
    return data[:9] + b" " + data[10:]


def added(thesaurus, *uris, lines=("245 00$aA",)):
    before = record(*lines)
    after = pymarc.Record(with_subjects(before.as_marc(), thesaurus, *uris))
    return [it for it in shown(after) if it not in shown(before) and not it.startswith("=883")]


def test_aleph_s_lines_are_read_and_given_back(demo, cli, send, client, tmp_path):
    broken = b"000000008 24510 L $$aEel\r\nand pike\r\n"
    book, failure = read(ALEPH + broken)
    assert (book.id, book.title, book.language, book.date) == (
        "000000007",
        "Cod quota",
        "en",
        "2014",
    )
    assert "record 2" in failure.message
    assert "name its encoding" in read(ALEPH.replace("ü".encode(), b"\xfc"))[0].message

    dump, once, twice = (tmp_path / f"{name}.seq" for name in "abc")
    dump.write_bytes(ALEPH + broken)
    cli("enrich", "demo", dump, "-o", once)
    cli("enrich", "demo", once, "-o", twice)
    lines = once.read_bytes().splitlines(keepends=True)
    assert b"".join(it for it in lines if b"$$8" not in it) == ALEPH + broken
    assert lines[6].startswith(b"000000007 650 4 L $$81\\p$$a")
    assert twice.read_bytes() == once.read_bytes()

    send(demo, {"a.seq": ALEPH})
    binary = client.get("/api/v1/projects/demo/export?format=marc").data
    assert (binary[5:12], b"\x1e000000007\x1e" in binary) == (b"nam a22", True)
    xml = client.get(f"/api/v1/batches/{send(demo, {'b': binary}).id}/export?format=marcxml").text
    assert '<controlfield tag="SYS">000000007</controlfield>' in xml


def test_a_koha_record_goes_by_its_number_and_keeps_its_order():
    lines = (
        "999 ##$c42$d42",
        "008 x",
        "245 00$aA",
        "500 ##$aB",
        "700 1#$aC",
        "942 ##$cBK",
        "035 ##$aD",
    )
    data = record(*lines).as_marc()
    assert read(data)[0].id == "koha:42"
    after = pymarc.Record(with_subjects(data, THESAURUS, f"{EUROVOC}1"))
    assert " ".join(it.tag for it in after.fields) == "999 008 245 500 650 700 883 942 035"


def test_alma_s_api_reply_reads_as_its_records():
    [book] = read(b"<bibs><bib><title>A</title>%b</bib></bibs>" % pymarc.record_to_xml(UNLABELLED))
    assert book.title == "Cod quota"


def test_a_file_in_utf8_gets_no_marc8_whatever_its_leaders_say():
    plain, _ = read(under_blank_leader("245 00$aA") + under_blank_leader("245 00$aÄ"))
    thesaurus = Thesaurus.build([Concept("urn:x:1", labels={"en": "öljy"})])
    assert "öljy".encode() in with_subjects(plain.marc, thesaurus, "urn:x:1")


@pytest.mark.parametrize("title", ["Müller", "hyvä päivä"])
def test_latin_1_is_not_taken_for_marc8(title):
    data = under_blank_leader(f"245 00$a{'?' * len(title)}")
    data = data.replace(b"?" * len(title), title.encode("latin-1"))
    assert "name its encoding" in read(data)[0].message
    assert read(data, encoding="latin-1")[0].title == title


def test_marcedit_s_text_is_refused_by_name():
    assert "MarcEdit" in read(b"=LDR  00000nam  2200000 a 4500\n=245  00$aCod\n")[0].message


def test_a_built_number_names_its_nearest_class_and_the_record_gets_no_other():
    lines = "245 00$aA", "082 04$a639/.27$223", "082 04$a900", "650 #0$aFish"
    corpus_filter = CorpusFilter(DEWEY, "en")
    [book] = corpus_filter.usable(read(record(*lines).as_marc()), None)
    assert book.descriptors == ("http://dewey.info/class/639/",)
    assert corpus_filter.warnings() == ["descriptors that the thesaurus lacks: 1 (900)"]
    assert added(DEWEY, *DEWEY.descriptors, lines=lines) == []
    assert added(DEWEY, "http://dewey.info/class/64/") == [
        r"=082  04$81\p$a64$0http://dewey.info/class/64/"
    ]


def test_a_dump_without_the_vocabulary_says_which_it_has():
    corpus_filter = CorpusFilter(DEWEY, "en")
    assert not [*corpus_filter.usable(read(UNLABELLED.as_marc()), None)]
    assert "other vocabularies in the records: 1 (lcsh)" in corpus_filter.warnings()


def test_gnd_is_read_as_it_is_published_and_a_form_is_no_subject():
    turtle = """@prefix o: <https://d-nb.info/standards/elementset/gnd#> .
        @prefix g: <https://d-nb.info/gnd/> .
        g:1-1 a o:SubjectHeadingSensoStricto ; o:preferredNameForTheSubjectHeading "Dorsch" ;
            o:variantNameForTheSubjectHeading "Kabeljau" ; o:broaderTermGeneric g:2-2 .
        g:2-2 a o:SubjectHeadingSensoStricto ; o:preferredNameForTheSubjectHeading "Fische" .
        g:3-3 a o:NaturalGeographicUnit ; o:preferredNameForThePlaceOrGeographicName "Ostsee" ."""
    gnd = read_thesaurus("a.ttl", io.BytesIO(turtle.encode()), language="de")
    cod, fish, sea = gnd.descriptors
    assert (gnd.resolve("Kabeljau"), gnd.broader(cod)) == (cod, [fish])
    lines = "245 00$aA", "650 #7$0(DE-588)1-1$aDorsch$2gnd", "655 #7$0(DE-588)2-2$2gnd-content"
    [book] = CorpusFilter(gnd, "de").usable(read(as_xml(record(*lines))), None)
    assert book.descriptors == (cod,)
    assert added(gnd, cod, sea, lines=lines) == [rf"=651  \7$81\p$aOstsee$2gnd$0(DE-588)3-3$0{sea}"]


@pytest.mark.parametrize(
    ("place", "label", "field"),
    [
        ("subjects/sh1", "Cod--Ecology", r"=650  \0$81\p$aCod$xEcology"),
        ("genreForms/gf1", "Maps", r"=655  \7$81\p$aMaps$2lcgft"),
    ],
)
def test_a_heading_takes_its_vocabulary_s_form(place, label, field):
    uri = f"http://id.loc.gov/authorities/{place}"
    assert added(Thesaurus.build([Concept(uri, labels={"en": label})]), uri) == [f"{field}$0{uri}"]


def test_an_accepted_subject_says_so_and_is_still_replaced():
    cod = Subject.of(THESAURUS, f"{EUROVOC}1", "en").scored(0.9)
    data = UNLABELLED.as_marc()
    accepted = enriched(parsed(data, None), [Indexing(THESAURUS, "en", [cod], True)], DAY)
    assert pymarc.Record(accepted)["883"]["u"] == "urn:temos:accepted"
    assert with_subjects(accepted, THESAURUS) == data


def test_no_short_record_stands_in_for_an_uploaded_one(demo, send, client):
    long = record("001 long", "245 00$aCod", f"500 ##$a{'x' * 10_000}")
    send(demo, {"a.xml": as_xml(record("001 u", "200 1#$aCod quota", "995 ##$ax"), long)})
    [back] = pymarc.MARCReader(client.get("/api/v1/projects/demo/export?format=marc").data)
    assert (back["200"]["a"], back["995"]["a"]) == ("Cod quota", "x")


def test_the_pages_show_a_record_s_fields_and_offer_its_own_form(demo, send, client):
    book = record("245 00$aCod quota", "650 #0$aFish", "650 #0$aSeas & <lakes>")
    batch = send(demo, {"a.xml": as_xml(book)})
    for page in ("/documents/1", "/documents/1/review"):
        assert "<dd>Fish; Seas &amp; &lt;lakes&gt;</dd>" in client.get(page).text
    assert 'value="marcxml" selected' in client.get(f"/batches/{batch.id}/export").text
