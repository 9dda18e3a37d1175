import csv
import gzip
import io
import json
from datetime import date
from types import SimpleNamespace

import pymarc
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymarc import Field, Indicators, Subfield
from sqlalchemy import update

from temos.shared.core.documents import Failure, Indexed, Suggestion
from temos.shared.core.policy import Policy
from temos.shared.exports.enriching import Contributor
from temos.shared.exports.marc_subjects import Indexing, enriched
from temos.shared.exports.subjects import Subject
from temos.shared.formats.marc.binary import BinaryRecord
from temos.shared.formats.reading import read_file
from temos.shared.operations.demo import samples_path
from temos.shared.store.tables.batches import Result
from temos.shared.store.tables.team import Correction
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.concepts import EUROVOC, Concept, Kind
from temos.shared.thesaurus.corpus_filter import CorpusFilter
from temos.shared.thesaurus.reading import read_thesaurus
from tests.conftest import on_both_databases
from tests.thesaurus.test_classes import scheme

DEMO = "http://example.org/demo/"
COD = " ".join((samples_path / "cod-quota.txt").read_text().split())
DAY = date(2027, 1, 15)
THESAURUS = Thesaurus.build(
    [
        Concept(f"{EUROVOC}d", Kind.DOMAIN, "72", {"en": "72 GEOGRAPHY"}),
        Concept(f"{EUROVOC}m", Kind.MICROTHESAURUS, "7206", {"en": "E"}, groups=[f"{EUROVOC}d"]),
        Concept(f"{EUROVOC}9", notation="9", labels={"en": "Malta"}, groups=[f"{EUROVOC}m"]),
        *(
            Concept(f"{EUROVOC}{number}", labels={"en": label})
            for number, label in enumerate(["cod", "herring", "sprat", "eel", "pike"], 1)
        ),
    ]
)


def record(*lines):
    """Each line is a tag, a space, and then data or indicators and subfields."""
    made = pymarc.Record(force_utf8=True)
    for line in lines:
        indicators, *parts = line[4:].replace("#", " ").split("$")
        subfields = [Subfield(part[0], part[1:]) for part in parts]
        made.add_field(
            Field(line[:3], Indicators(*indicators), subfields)
            if parts
            else Field(line[:3], data=indicators)
        )
    return made


def as_xml(*records):
    inner = b"".join(pymarc.record_to_xml(it) for it in records)
    return b'<collection xmlns="http://www.loc.gov/MARC21/slim">' + inner + b"</collection>"


def read(data, **stated):
    return list(read_file("dump", io.BytesIO(data), **stated))


def shown(marc):
    return [str(field) for field in marc.fields]


def with_subjects(data, thesaurus, *uris):
    subjects = [Subject.of(thesaurus, uri, "en").scored(0.5) for uri in uris]
    return enriched(BinaryRecord(data), [Indexing(thesaurus, "en", subjects)], DAY)


BOOK = record(
    "001 b1",
    f"008 270115s2014{'#' * 24}ger#d",
    "100 1#$aMüller, A.,",
    "245 10$aDorsch :$bein Fisch /$cA. Müller",
    "520 ##$aÜber den Fang.",
    f"650 #7$aKabeljau$0{EUROVOC}1",
    "650 #7$aherring.$2eurovoc$0(local)4",
    "650 #0$asprat",
    f"650 #7$81\\p$aeel$2eurovoc$0{EUROVOC}4",
    f"650 #7$82\\p$apike$2eurovoc$0{EUROVOC}5",
    "883 1#$81\\p$aother program",
    "883 2#$82\\p$atemos",
)
UNLABELLED = record("001 cod", "245 00$aCod quota", f"520 ##$a{COD}", "650 #0$aFish.", "999 ##$ax")


@pytest.mark.parametrize("data", [BOOK.as_marc(), as_xml(BOOK), gzip.compress(BOOK.as_marc())])
def test_a_record_is_labelled_by_what_people_gave_it_from_the_thesaurus(data):
    [book] = CorpusFilter(THESAURUS, "en").usable(read(data), None)
    assert (book.id, book.title, book.text) == ("b1", "Dorsch : ein Fisch", "Über den Fang.")
    assert (book.language, book.date) == ("de", "2014")
    assert book.descriptors == (f"{EUROVOC}1", f"{EUROVOC}2", f"{EUROVOC}5")
    assert book.metadata == {"creators": ["Müller, A."], "lcsh headings": ["sprat"]}


def test_unimarc_is_read_and_enriched_in_its_own_fields():
    lines = "001 u1", "101 0#$afre", "200 1#$aLa morue$eun été", "606 ##$acod$2eurovoc$32$977"
    data = record(*lines).as_marc()
    data = with_subjects(data[:9] + b" " + data[10:], THESAURUS, f"{EUROVOC}1", f"{EUROVOC}9")
    [book] = CorpusFilter(THESAURUS, "en").usable(read(data), None)
    assert (book.title, book.language) == ("La morue un été", "fr")
    assert book.descriptors == (f"{EUROVOC}1",)
    assert shown(pymarc.Record(data, force_utf8=True))[4:] == [
        rf"=607  \\$6z01$aMalta$2eurovoc$3{EUROVOC}9",
        r"=983  0\$6z01$atemos$c0.50$d20270115",
    ]
    latin = data.replace("été".encode(), b"\xe9t\xe9  ")
    assert "encoding" in read(latin)[0].message
    assert read(latin, encoding="latin-1")[0].title == "La morue un été"


@given(st.text("aZ äŁøǻž€Жō", min_size=1).map(lambda text: f"x{text}x"))
def test_a_record_in_marc8_keeps_its_bytes_and_gets_its_subjects_in_marc8(label):
    data = record("001 m", "245 00$aM?uller").as_marc().replace(b"?", b"\xe8")
    data = data[:9] + b" " + data[10:]
    thesaurus = Thesaurus.build([Concept(f"{DEMO}a", labels={"en": label})])
    result = with_subjects(data, thesaurus, f"{DEMO}a")
    assert (read(result)[0].title, result[9:10]) == ("Müller", b" ")
    assert b"M\xe8uller" in result
    assert BinaryRecord(result).record["650"]["a"] == label


def test_enriching_again_replaces_only_what_temos_gave_from_that_thesaurus():
    classes = Thesaurus.build(
        [
            Concept(f"{DEMO}5", notation="5", labels={"en": "Nature"}),
            Concept(f"{DEMO}58", notation="58", labels={"en": "Animals"}, broader=[f"{DEMO}5"]),
        ]
    )
    classed = with_subjects(BOOK.as_marc(), classes, f"{DEMO}58")
    first = with_subjects(classed, THESAURUS, f"{EUROVOC}2", f"{EUROVOC}3", f"{EUROVOC}9")
    assert [line for line in shown(pymarc.Record(first)) if line not in shown(BOOK)][:3] == [
        rf"=084  \\$83\p$a58$2local$0{DEMO}58",
        rf"=650  \7$84\p$asprat$2eurovoc$0{EUROVOC}3",
        rf"=651  \7$85\p$aMalta$2eurovoc$0{EUROVOC}9",
    ]
    assert with_subjects(first, THESAURUS, f"{EUROVOC}3", f"{EUROVOC}9") == first
    assert with_subjects(first, THESAURUS) == classed
    assert with_subjects(classed, classes) == BOOK.as_marc()


def test_a_saved_oai_reply_reads_as_its_records():
    marc = pymarc.record_to_xml(BOOK, namespace=True).decode()
    dublin_core = (
        '<dc xmlns:d="http://purl.org/dc/elements/1.1/"><d:title>Cod</d:title><d:date>2020-01-02'
        "</d:date><d:date>1999</d:date><d:creator>A</d:creator><d:subject>cod</d:subject></dc>"
    )
    listed = "".join(
        f"<record><header{status}><identifier>oai:{number}</identifier></header>"
        f"<metadata>{content}</metadata></record>"
        for number, (status, content) in enumerate(
            [("", marc), (' status="deleted"', ""), ("", dublin_core), ("", "<mods/>")]
        )
    )
    reply = f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>{listed}'
    book, cod, other = read(f"{reply}</ListRecords></OAI-PMH>".encode())
    assert (book.id, book.text) == ("oai:0", "Über den Fang.")
    assert (cod.id, cod.date, cod.descriptors) == ("oai:2", "1999", ("cod",))
    assert (other.id, type(other)) == ("oai:3", Failure)


def test_the_command_passes_a_broken_record_through(demo, cli, tmp_path):
    whole = UNLABELLED.as_marc()
    broken = whole[:-40] + whole[-30:]
    dump, once, twice = (tmp_path / f"{name}.mrc" for name in "abc")
    dump.write_bytes(broken + b"\r\n" + whole)
    assert "end in .mrc" in cli("enrich", "demo", dump, "-o", tmp_path / "b.xml").stderr
    result = cli("enrich", "demo", dump, "-o", once)
    assert (result.exit_code, "a.mrc, record 1" in result.stderr) == (1, True)
    assert once.read_bytes().startswith(broken)
    fields = shown(pymarc.Record(once.read_bytes().removeprefix(broken)))
    assert [line for line in fields if "$8" not in line] == shown(UNLABELLED)
    assert any(f"{DEMO}fishing-quota" in line for line in fields)
    cli("enrich", "demo", once, "-o", twice)
    assert twice.read_bytes() == once.read_bytes()


def test_xml_comes_back_whole_or_not_at_all(demo, cli, tmp_path):
    dump, once, twice = (tmp_path / f"{name}.xml" for name in "abc")
    dump.write_bytes(as_xml(UNLABELLED, BOOK)[:-40])
    assert (cli("enrich", "demo", dump, "-o", once).exit_code, once.exists()) == (2, False)
    dump.write_bytes(as_xml(UNLABELLED, BOOK))
    assert "b1: the language is 'de'" in cli("enrich", "demo", dump, "-o", once).stderr
    cod, book = pymarc.parse_xml_to_array(str(once), strict=True)
    assert shown(book) == shown(BOOK)
    assert [line for line in shown(cod) if "$8" not in line] == shown(UNLABELLED) != shown(cod)
    cli("enrich", "demo", once, "-o", twice)
    assert twice.read_bytes() == once.read_bytes()


def test_a_table_comes_back_with_its_own_columns(demo, cli, tmp_path):
    table, once, twice = (tmp_path / f"{name}.csv" for name in "abc")
    table.write_text(f'Shelf;Abstract;Nr\n-A;"{COD}";007\nB;;8\n')
    assert cli("enrich", "demo", table, "-o", once).exit_code == 1
    cod, empty = csv.DictReader(io.StringIO(once.read_text("utf-8-sig")), delimiter=";")
    assert [*cod.items()][:3] == [("Shelf", "-A"), ("Abstract", COD), ("Nr", "007")]
    assert "fishing quota" in cod["temos demo descriptors"].split(" | ")
    assert (empty["Nr"], "empty" in empty["temos error"]) == ("8", True)
    cli("enrich", "demo", once, "-o", twice)
    assert twice.read_text() == once.read_text().replace("a.csv", "b.csv")


@on_both_databases
def test_an_export_gives_uploaded_records_back(demo, send, client):
    send(demo, {"a.mrc": UNLABELLED.as_marc(), "b.xml": as_xml(UNLABELLED)})
    binary, xml = (
        client.get(f"/api/v1/projects/demo/export?format={form}").data
        for form in ("marc", "marcxml")
    )
    records = [*pymarc.MARCReader(binary), *pymarc.parse_xml_to_array(io.BytesIO(xml), strict=True)]
    first, *others = map(shown, records)
    assert others == [first] * 3
    assert [line for line in first if "$8" not in line] == shown(UNLABELLED) != first


def test_several_projects_give_one_record(demo, cli, tmp_path):
    classes, dump, result = (tmp_path / name for name in ("classes.tsv", "a.mrc", "b.mrc.gz"))
    classes.write_text("<http://dewey.info/class/639/>\tfishing quota\t639\n")
    dump.write_bytes(UNLABELLED.as_marc())
    assert cli("train", "dewey", "--thesaurus", classes, "--language", "en").exit_code == 0
    assert "639 fishing quota" in cli("index", "dewey", dump).stdout
    assert cli("enrich", "demo,dewey", dump, "-o", result).exit_code == 0
    merged = pymarc.Record(gzip.decompress(result.read_bytes()))
    assert merged["082"]["a"] == "639"
    tied = [field["8"] for field in merged.get_fields("082", "650") if field.get("8")]
    assert sorted(tied) == sorted({field["8"] for field in merged.get_fields("883")})
    assert len(tied) > 1

    classes.write_text("<http://dewey.info/class/639/>\tDorsch\t639\n")
    cli("train", "german", "--thesaurus", classes, "--language", "de")
    dump.write_bytes(record("001 b", "041 ##$aeng", f"520 ##$a{COD}").as_marc())
    assert "german: b: the language" in cli("enrich", "german,demo", dump, "-o", result).stderr
    assert pymarc.Record(gzip.decompress(result.read_bytes())).get_fields("650")


UNSURE = [
    Suggestion(f"urn:x:{mark}", score, True)
    for mark, score in [("581", 0.4), ("582", 0.35), ("59", 0.25)]
]


@pytest.mark.parametrize(("excluded", "marks"), [([], ["58", "59"]), (["urn:x:58"], ["5"])])
def test_a_sure_class_takes_the_place_of_the_unsure_ones_within_it(excluded, marks):
    model = SimpleNamespace(policy=Policy().excluding(excluded))
    indexing = Contributor("p", model, scheme(), "en").indexing(Indexed("a", "en", "", UNSURE))
    assert [it.notation for it in indexing.subjects] == marks


def test_the_page_and_the_exports_have_the_sure_class(demo, send, client, service, monkeypatch):
    send(demo, {"a.mrc": UNLABELLED.as_marc()})
    with service.database.write() as session:
        session.execute(update(Result).values(suggestions=UNSURE, revision=3))
    monkeypatch.setattr(type(service), "thesaurus", lambda *_: scheme())

    def exported(form):
        return client.get(f"/api/v1/projects/demo/export?format={form}").data

    line = json.loads(exported("jsonl"))
    sure = {"uri": "urn:x:58", "label": "class 58", "notation": "58", "score": 0.75}
    assert (line["broader"], line["revision"]) == (sure, 3)
    assert line["descriptors"][0]["notation"] == "581"
    [row] = csv.DictReader(io.StringIO(exported("csv").decode("utf-8-sig")))
    assert row["broader_class"] == "58 class 58"
    assert b"temos:broaderClass <urn:x:58>" in exported("rdf")
    marc = pymarc.Record(exported("marc"))
    assert (marc["084"]["a"], marc["883"]["c"]) == ("58", "0.75")
    assert not {"581", "582"} & {it["a"] for it in marc.get_fields("084")}
    assert (
        "58 class 58" in client.get("/documents/1").text.partition("broader one is sure")[2][:500]
    )

    with service.database.write() as session:
        session.add(Correction(document_id=1, uris={"urn:x:58": False, "urn:x:59": False}))
    stored = client.get("/api/v1/documents/1").json
    assert stored["broader"] == json.loads(exported("jsonl"))["broader"]
    assert stored["broader"]["notation"] == "5"
    assert [it["notation"] for it in stored["descriptors"]] == ["581", "582"]


@pytest.mark.parametrize(
    ("namespace", "said"),
    [
        ("http://www.yso.fi/onto/yso/p", "s:inScheme <http://www.yso.fi/onto/yso/places>"),
        ("https://d-nb.info/gnd/", "a <https://d-nb.info/standards/elementset/gnd#Country>"),
    ],
)
def test_what_the_thesaurus_file_calls_a_place_goes_to_651(namespace, said):
    turtle = f"""@prefix s: <http://www.w3.org/2004/02/skos/core#> .
        <{namespace}1> a s:Concept ; s:prefLabel "cod"@en .
        <{namespace}2> a s:Concept ; s:prefLabel "Malta"@en ; {said} ."""
    stored = read_thesaurus("a.ttl", io.BytesIO(turtle.encode())).to_bytes()
    uris = f"{namespace}1", f"{namespace}2"
    data = with_subjects(record("001 a").as_marc(), Thesaurus.from_bytes(stored), *uris)
    assert [pymarc.Record(data)[tag]["a"] for tag in ("650", "651")] == ["cod", "Malta"]


def test_a_lone_column_comes_back_with_commas(demo, cli, tmp_path):
    (tmp_path / "a.csv").write_text(f"text\n{COD}\n")
    cli("enrich", "demo", tmp_path / "a.csv", "-o", tmp_path / "b.csv")
    [row] = csv.DictReader(io.StringIO((tmp_path / "b.csv").read_text("utf-8-sig")))
    assert (row["text"], "fishing quota" in row["temos demo descriptors"]) == (COD, True)


def test_a_column_of_prose_that_is_not_read_is_named_once(demo, cli, tmp_path):
    (tmp_path / "a.csv").write_text("title\tBlurb\n" + f"Cod\t{COD}\n" * 2)
    told = cli("enrich", "demo", tmp_path / "a.csv", "-o", tmp_path / "b.csv").stderr
    assert told.count("text=Blurb") == 1
