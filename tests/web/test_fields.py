"""A record's fields reach training and indexing by every way in."""

import io
import json

import temos
from temos.shared.operations.demo import thesaurus_path
from temos.shared.projects import corpus
from temos.shared.training.train_job import TrainModel
from tests.support.work import work_off

API, ANNIF = "/api/v1/projects/demo", "/v1/projects/demo"
SUBJECTS = [f"http://example.org/demo/{it}" for it in ("vat", "banking", "fisheries")]
TEXT = "A yearly report"


def test_fields_are_learned_used_explained_and_kept_by_a_review(service, demo, client):
    lessons = [
        {
            "text": f"{TEXT} xq{n}",
            "metadata": {"series": f"S{n % 3}"},
            "subjects": [{"uri": SUBJECTS[n % 3]}],
        }
        for n in range(60)
    ]
    assert client.post(f"{ANNIF}/learn", json=lessons).status_code == 204
    TrainModel(activate=True).submit(service, demo)
    work_off(service)
    assert client.get(ANNIF).json["metadata_fields"] == ["title", "series"]

    for number, uri in enumerate(SUBJECTS):
        form = {"text": TEXT, "metadata_series": f"S{number}"}
        assert client.post(f"{ANNIF}/suggest", data=form).json["results"][0]["uri"] == uri

    record = {"text": TEXT, "metadata": {"series": ["S1"]}}
    tried = client.post(f"{API}/suggestions", json=record | {"explain": True}).json
    assert tried["descriptors"][0]["uri"] == SUBJECTS[1]
    assert tried["explanations"][0]["fields"][0].items() > {"field": "series"}.items()
    page = client.post("/projects/demo/try", data={"text": TEXT, "field-series": "S1"})
    assert "series: S1" in page.text

    files = {"files": (io.BytesIO(json.dumps(record).encode()), "record.jsonl")}
    batch = client.post(f"{API}/batches", data=files).json["id"]
    work_off(service)
    [stored] = client.get(f"/api/v1/batches/{batch}/documents").json["items"]
    assert stored["descriptors"][0]["score"] == tried["descriptors"][0]["score"]
    verdicts = [{"uri": it["uri"], "verdict": "good"} for it in stored["descriptors"]]
    review = {"verdicts": verdicts, "finished": True}
    saved = client.put(
        f"/api/v1/documents/{stored['document']}/review", json=review | {"version": 0}
    )
    assert saved.status_code == 200, saved.json
    with service.database.read() as session:
        learned = [it for it in corpus.documents(session, demo.id) if it.text == TEXT]
    assert [it.metadata for it in learned] == [{"series": ["S1"]}]


def test_a_tables_column_counts_in_commands_python_and_single_documents(cli, client, tmp_path):
    rows = [f"{TEXT} xq{n};S{n % 3};{SUBJECTS[n % 3]}" for n in range(60)]
    (taught := tmp_path / "taught.csv").write_text("\n".join(["Text;Series;Descriptors", *rows]))
    (asked := tmp_path / "asked.csv").write_text(f"text,SERIES\n{TEXT},s2\n")
    assert cli("train", "demo", taught, "--thesaurus", thesaurus_path).exit_code == 0

    indexed = cli("index", "demo", asked, "--explain", "--format", "jsonl")
    first = json.loads(indexed.stdout)["descriptors"][0]
    assert (first["uri"], first["fields"]) == (SUBJECTS[2], ["series: s2"])
    assert cli("enrich", "demo", asked, "-o", tmp_path / "enriched.csv").exit_code == 0
    assert first["label"] in (tmp_path / "enriched.csv").read_text()

    document = temos.Document("a", TEXT, metadata={"Series": "S2"})
    [result] = temos.load("demo").index([document])
    assert result.suggestions[0][:2] == (first["uri"], first["score"])

    put = client.put(f"{API}/documents/a?wait=5", json={"text": TEXT, "series": "S2"}).json
    assert put["descriptors"][0]["score"] == first["score"]
    asking = {"uri": first["uri"]}
    explained = client.get(f"/api/v1/documents/{put['document']}/explanation", query_string=asking)
    assert [it["field"] for it in explained.json["fields"]] == ["series"]
