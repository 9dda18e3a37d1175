import csv
import io
import json
from datetime import UTC, datetime

import openpyxl
import pymarc
import pyoxigraph
import pytest
from hypothesis import given
from hypothesis import strategies as st

from temos.shared.batches.descriptors import Source
from temos.shared.core.documents import State
from temos.shared.exports import rows as exports
from temos.shared.exports import spreadsheets
from temos.shared.exports.exporting import FORMATS
from temos.shared.exports.records import Record, Records
from temos.shared.exports.subjects import Subject
from temos.shared.operations import removal
from temos.shared.operations.demo import samples_path
from temos.shared.thesaurus import Thesaurus
from tests.conftest import on_both_databases

DEMO = "http://example.org/demo/"
COD = (samples_path / "cod-quota.txt").read_text()
BANK = (samples_path / "bank-privacy.txt").read_text()
METADATA = {"Shelf": "=1+1", "pages": 12, "code": "007", "tags": ["ą", None], "batch": "mine"}
LINES = [
    {"id": "cod", "title": "Menkės <&>", "text": COD, "date": "2014-07-23", **METADATA},
    {"id": "bank", "text": BANK, "year": 2016},
    {"id": "blank", "text": ""},
]
VAT = Subject("http://eurovoc.europa.eu/4585", "PVM", 0.875)


@pytest.fixture
def batch(demo, send):
    return send(demo, {"acts.jsonl": "\n".join(map(json.dumps, LINES))})


def download(client, place="projects/demo", **query):
    answer = client.get(f"/api/v1/{place}/export", query_string=query)
    assert answer.status_code == 200, answer.text
    return answer.data


def lines(*arguments, **query):
    return {
        line["id"]: line for line in map(json.loads, download(*arguments, **query).splitlines())
    }


def review(client, document, finished=True, version=0):
    verdicts = [{"uri": it["uri"], "verdict": "bad"} for it in lines(client)["bank"]["descriptors"]]
    verdicts.append({"uri": DEMO + "vat", "verdict": "added"})
    body = {"version": version, "verdicts": verdicts, "finished": finished}
    assert client.put(f"/api/v1/documents/{document}/review", json=body).status_code == 200


class Listed(list):
    """Records that come from no database."""

    project, label_language, thesaurus = "acts", None, Thesaurus.build([])
    indexing = Records.indexing

    def metadata_keys(self, limit):
        return [*dict.fromkeys(key for record in self for key in record.metadata)][:limit]


def record(name="1", **changes):
    when = datetime(2027, 1, 15, tzinfo=UTC)
    usual = Record(
        name, "Įstatymas", "de", "2014", "b", "m", when, Source.MACHINE, [VAT], {}, None, []
    )
    return usual._replace(**changes)


def written(form, *records):
    return b"".join(FORMATS[form].write(Listed(records)))


def sheets(data):
    return [list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(data))]


def triples(data):
    return {
        (quad.subject.value, quad.predicate.value, quad.object.value)
        for quad in pyoxigraph.parse(data, pyoxigraph.RdfFormat.TURTLE)
    }


@on_both_databases
def test_a_finished_review_replaces_the_suggestions(batch, client, monkeypatch):
    monkeypatch.setattr(exports, "_PAGE", 2)
    before = lines(client)
    assert [*before] == [*lines(client, f"batches/{batch.id}")] == ["cod", "bank", "blank"]
    assert (before["cod"]["metadata"], before["cod"]["date"]) == (METADATA, "2014-07-23")
    assert DEMO + "fishing-quota" in [it["uri"] for it in before["cod"]["descriptors"]]
    assert {it["source"] for it in before["cod"]["descriptors"]} == {"machine"}
    assert "empty" in before["blank"]["error"]

    moment = datetime.now(UTC).isoformat()
    review(client, 2, finished=False)
    assert (lines(client), lines(client, since=moment)) == (before, {})
    review(client, 2, version=1)
    [changed] = lines(client, since=moment, labels="fr").values()
    [descriptor] = changed["descriptors"]
    assert (changed["id"], descriptor["uri"], descriptor["source"]) == (
        "bank",
        DEMO + "vat",
        "person",
    )
    assert descriptor["label"] != lines(client)["bank"]["descriptors"][0]["label"]
    assert [*lines(client, q="cod")] == ["cod"]


def test_descriptors_roll_up(batch, client, service, demo):
    thesaurus = service.thesaurus(demo)
    uris = [it["uri"] for it in lines(client)["cod"]["descriptors"]]
    for level, groups in [
        ("domains", thesaurus.domains),
        ("microthesauri", thesaurus.microthesauri),
    ]:
        rolled = [it["uri"] for it in lines(client, level=level)["cod"]["descriptors"]]
        assert sorted(rolled) == sorted({group for uri in uris for group in groups(uri)}) != []


def test_an_uploader_exports_only_their_own(batch, demo, send, client_as):
    uploader = client_as("uploader")
    send(demo, {"own.txt": COD}, owner_id=uploader.account.id)
    assert [*lines(uploader)] == [*lines(uploader, q="cod")] == ["own.txt"]
    assert lines(uploader, batch=batch.id) == {}
    assert uploader.get(f"/api/v1/batches/{batch.id}/export").status_code == 404


def test_a_wrong_request_is_refused_before_the_download(demo, client):
    for query, cause in [
        ("labels=de", "en, fr, lt"),
        ("since=1/2/24", "2024-07-23"),
        ("format=x", "csv"),
    ]:
        answer = client.get(f"/api/v1/projects/demo/export?{query}")
        assert (answer.status_code, cause in answer.json["detail"]) == (422, True)


def test_spreadsheets_give_the_users_fields_back_as_text(batch, client):
    [[header, cod, *_]] = sheets(data := download(client, format="xlsx"))
    row = dict(zip(header, cod, strict=True))
    assert [row[key] for key in ("Shelf", "pages", "code", "metadata.batch")] == [
        "=1+1",
        12,
        "007",
        "mine",
    ]
    assert "f" not in {
        cell.data_type for cell in openpyxl.load_workbook(io.BytesIO(data)).active[2]
    }
    first, _, blank = csv.DictReader(
        io.StringIO(download(client, format="csv").decode("utf-8-sig"))
    )
    assert (first["Shelf"], first["tags"], first["source"]) == ("'=1+1", '["ą",null]', "machine")
    assert "fishing quota" in first["descriptors"].split(" | ")
    assert "empty" in blank["error"]


def test_a_cell_is_cut_where_excel_counts_it_full():
    [[_, row]] = sheets(written("xlsx", record("🐟" * 20_000)))
    assert row[0] == "🐟" * 16_383


@pytest.mark.parametrize(("limit", "size"), [("SHEET_ROWS", 2), ("SHEET_BYTES", 1_000)])
def test_a_long_workbook_runs_on_over_sheets(monkeypatch, limit, size):
    monkeypatch.setattr(spreadsheets, limit, size)
    for count, expected in [(0, [[]]), (2, [["0", "1"]]), (3, [["0", "1"], ["2"]])]:
        found = sheets(written("xlsx", *(record(str(number)) for number in range(count))))
        assert [[row[0] for row in sheet] for sheet in found] == [["id", *ids] for ids in expected]


@pytest.mark.parametrize("form", ["marc", "marcxml"])
def test_marc21_reads_back_with_pymarc(form):
    reviewed = record("2", source=Source.PERSON, subjects=[Subject(DEMO + "vat", "VAT", None)])
    data = io.BytesIO(written(form, record(metadata=METADATA), record(error="empty"), reviewed))
    machine, person = pymarc.MARCReader(data) if form == "marc" else pymarc.parse_xml_to_array(data)
    assert (machine["001"].data, machine.title) == ("1", "Įstatymas")
    fixed = machine["008"].data
    assert (len(fixed), fixed[6:11], fixed[35:38]) == (40, "s2014", "ger")
    assert str(machine["650"]) == rf"=650  \7$81\p$aPVM$2eurovoc$0{VAT.uri}"
    assert str(machine["883"]) == r"=883  0\$81\p$atemos$c0.88$d20270115"
    assert json.loads(machine["887"]["a"]) == METADATA
    assert str(person["650"]) == rf"=650  \4$81\p$aVAT$0{DEMO}vat"
    assert str(person["883"]) == r"=883  2\$81\p$atemos$d20270115"


def test_unimarc_reads_back_with_pymarc():
    [found] = pymarc.MARCReader(written("unimarc", record()), force_utf8=True)
    processing = found["100"]["a"]
    assert (len(processing), processing[22:25], processing[26:28]) == (36, "ger", "50")
    assert (found["200"]["a"], str(found.leader)[20:]) == ("Įstatymas", "450 ")
    assert str(found["606"]) == rf"=606  \\$6z01$aPVM$2eurovoc$3{VAT.uri}"
    assert str(found["983"]) == r"=983  0\$6z01$atemos$c0.88$d20270115"


def test_an_overlong_record_is_still_valid_marc():
    long = record(title="𝔞" * 50_000, metadata={"abstract": "ž" * 90_000})
    [found] = pymarc.MARCReader(written("marc", long))
    assert (len(found.title), found["650"]["a"]) == (2_400, "PVM")


@pytest.mark.parametrize(
    ("form", "about"),
    [
        ("rdf", "http://purl.org/dc/terms/subject"),
        ("eli", "http://data.europa.eu/eli/ontology#is_about"),
    ],
)
def test_rdf_links_each_resource_to_its_concepts(form, about):
    found = triples(
        written(form, record("32014L0092"), record("http://a.example/1"), record("a b>"))
    )
    assert {subject for subject, *rest in found if rest == [about, VAT.uri]} == {
        "http://publications.europa.eu/resource/celex/32014L0092",
        "http://a.example/1",
        "urn:temos:acts:a%20b%3E",
    }
    assert "urn:temos:machine" in {maker for _, verb, maker in found if "wasAttributedTo" in verb}


def test_rdf_says_where_a_document_stands():
    warnings = [{"code": "part_skipped", "message": "cut"}]
    found = triples(written("rdf", record(state=State.ACCEPTED, certainty=0.9, warnings=warnings)))
    said = {verb.removeprefix("urn:temos:"): value for _, verb, value in found}
    assert (said["state"], float(said["certainty"])) == ("urn:temos:accepted", 0.9)
    assert said["warning"] == "part_skipped: cut"


@given(st.sampled_from(["", "=", " @", "http://a/", "urn:", "_x0041_"]), st.text(min_size=1))
def test_no_text_breaks_a_format(start, rest):
    text = start + rest
    odd = record(text, title=text, metadata={"k": text}, subjects=[VAT._replace(label=text)])
    assert text in {value for *_, value in triples(written("rdf", odd))}
    [binary] = pymarc.MARCReader(written("marc", odd))
    [xml] = pymarc.parse_xml_to_array(io.BytesIO(written("marcxml", odd)))
    assert binary["650"]["0"] == xml["650"]["0"] == VAT.uri
    assert openpyxl.utils.escape.unescape(sheets(written("xlsx", odd))[0][1][0]) == text
    _, row = csv.reader(io.StringIO(written("csv", odd).decode(), newline=""))
    assert row[0] in (text, f"'{text}")
    assert not row[0].lstrip().startswith(("=", "@"))


def test_the_command_writes_a_file_by_its_suffix(batch, cli, tmp_path, service):
    assert cli("export", "demo", "-o", tmp_path / "a.mrc", "--batch", batch.id).exit_code == 0
    assert len(list(pymarc.MARCReader((tmp_path / "a.mrc").read_bytes()))) == 2
    assert json.loads(cli("export", "demo", "--search", "cod").stdout)["id"] == "cod"
    for wrong in (["-o", tmp_path / "a.doc"], ["-o", tmp_path / "no" / "a.csv"], ["--batch", "x"]):
        assert cli("export", "demo", *wrong).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["a.mrc"]
    removal.remove_batch(service, batch.id, None)
    assert cli("export", "demo").stdout == ""


def test_the_page_exports_a_search_and_a_batch(batch, page, accessible):
    for address, link, expected in [
        ("/projects/demo/search?q=cod", "Export these", ["cod"]),
        (f"/batches/{batch.id}", "Export as a spreadsheet", ["cod", "bank", "blank"]),
    ]:
        page.goto(address)
        page.get_by_role("link", name=link).click()
        with page.expect_download() as started:
            page.get_by_role("button", name="Download").click()
        [[_, *rows]] = sheets(started.value.path().read_bytes())
        assert [row[0] for row in rows] == expected
    accessible(page)
