"""Acceptance and its audit through the service, with a model whose scores the texts name."""

import csv
import io
import json

import pytest
from sqlalchemy import select, update

from temos.shared.batches import changes, model_use, restating
from temos.shared.core import lottery
from temos.shared.core.documents import Indexed, Suggestion
from temos.shared.indexing.project_model import ProjectModel
from temos.shared.projects import projects
from temos.shared.queue import jobs
from temos.shared.search.searching import catch_up
from temos.shared.store.tables.acceptance import Draw
from temos.shared.store.tables.batches import Result
from temos.workers.upkeep import upkeep_of
from tests.conftest import on_both_databases
from tests.review.conftest import D
from tests.support.work import work_off

PROJECT, BATCHES = "/api/v1/projects/demo", "/api/v1/batches"
NAMES = "fisheries", "fishing-quota", "taxation", "banking", "vat", "pension", "waste"
SCORES = {"sure": [0.99, 0.99, 0.98, 0.98, 0.45], "lone": [0.95, *[0.35] * 6]}


@pytest.fixture
def upload(service, demo, send, client, monkeypatch):
    """`upload("sure", 3)` gives the results of three such documents."""

    def to_store(self, documents):
        results = []
        for it in documents:
            scores = zip(NAMES, SCORES[it.text.split()[0]], strict=False)
            found = [Suggestion(D + name, score, score > 0.5) for name, score in scores]
            route = "corpus" if it.language == "en" else "thesaurus"
            familiarity = 0.1 if "unlike" in it.text else 0.9
            results.append(Indexed(it.id, it.language, "", found, route, familiarity=familiarity))
        return results

    def upload(text, count, language="en"):
        rows = (json.dumps({"id": f"{text} {n}", "text": f"{text} {n}"}) for n in range(count))
        batch = send(demo, {"acts.jsonl": "\n".join(rows)}, language=language)
        return client.get(f"/api/v1/batches/{batch.id}/documents?per_page=100").json["items"]

    monkeypatch.setattr(ProjectModel, "to_store", to_store)
    settings = {"precision_target": 0.9, "auto_accept": True, "learns_at_once": False}
    assert client.patch(f"{PROJECT}/settings", json=settings).status_code == 200
    return upload


@pytest.fixture
def vouched(service, upload, client):
    first = upload("sure", 32)
    assert states(first) == {"waiting"}
    for it in first[:30]:
        finish(client, it["document"], wrong=0)
    assert upkeep_of(service).advance()
    restating.advance(service.database)
    return [it["document"] for it in first[30:]]


def states(results):
    return {it["state"] for it in results}


def finish(client, document, wrong):
    verdicts = [
        {"uri": D + name, "verdict": "bad" if place < wrong else "good"}
        for place, name in enumerate(NAMES[:4])
    ]
    body = {"version": 0, "finished": True, "verdicts": verdicts}
    assert client.put(f"/api/v1/documents/{document}/review", json=body).status_code == 200


def exported(client, query=""):
    return [json.loads(it) for it in client.get(f"{PROJECT}/export?{query}").text.splitlines()]


def test_a_document_is_accepted_as_a_whole_and_only_if_its_kind_is_vouched_for(
    service, demo, upload, vouched, client
):
    assert states(client.get(f"/api/v1/documents/{it}").json for it in vouched) == {"accepted"}
    [sure], [lone] = upload("sure", 1), upload("lone", 1)
    assert (sure["state"], lone["state"]) == ("accepted", "waiting")
    assert sure["certainty"] > 0.9 > 0.7 > lone["certainty"]
    assert [it["score"] for it in lone["descriptors"]] == [0.95]
    assert 'id="drift"' not in client.get("/projects/demo/quality").text
    assert states(upload("sure", 10, "lt") + upload("sure unlike", 10)) == {"waiting"}
    assert client.get(f"{PROJECT}/quality").json["drift"] is None
    assert "3 of the latest 54 uploads" in client.get("/projects/demo").text

    catch_up(service, demo)
    found = client.get(f"{PROJECT}/search?state=accepted").json
    assert (found["total"], found["hits"][0]["certainty"]) == (3, sure["certainty"])
    counts = {it["value"]: it["documents"] for it in found["facets"]["state"]}
    assert counts == {"accepted": 3, "finished": 30, "waiting": 21}
    assert client.get(f"{PROJECT}/search?state=published").status_code == 422
    assert states(exported(client, "state=accepted")) == {"accepted"}
    publish = "export?format=csv&state=accepted&state=finished"
    assert not [
        *csv.DictReader(io.StringIO(client.get(f"{BATCHES}/{lone['batch']}/{publish}").text))
    ]
    table = client.get(f"{BATCHES}/{sure['batch']}/{publish}").text
    [row] = csv.DictReader(io.StringIO(table))
    assert (row["state"], float(row["certainty"])) == ("accepted", sure["certainty"])

    shares = {
        (it["language"], it["familiar"]): {
            level["target"]: level["share"] for level in it["levels"]
        }
        for it in client.get(f"{PROJECT}/acceptance/shares").json["items"]
    }
    assert shares["en", True][0.9] > 0.5
    assert shares["en", False][0.6] == shares["lt", False][0.6] == 0
    assert "unlike the corpus" in client.get("/projects/demo/settings").text
    figures = client.get(f"{PROJECT}/quality/download?format=jsonl").text.splitlines()
    assert [(it["confirmed"], it["recall"]) for it in map(json.loads, figures)] == [(30, 1.0)] * 4


def test_among_uploads_mostly_unlike_the_corpus_a_familiar_one_is_not_vouched_for(
    upload, vouched, client
):
    assert states(upload("sure", 1)) == {"accepted"}
    upload("sure unlike", 40)
    assert states(upload("sure too", 1)) == {"waiting"}
    assert client.get(f"{PROJECT}/quality").json["drift"] == {"uploads": 74, "unfamiliar": 40}
    assert 'id="drift"' in client.get("/projects/demo/quality").text


def test_advice_leads_from_unlike_uploads_to_acceptance_that_outlasts_their_growing_familiar(
    service, demo, upload, client
):
    client.post("/projects/demo/train")
    work_off(service)
    first = upload("sure unlike", 50)
    for page in ("/projects/demo", "/projects/demo/review", f"/batches/{first[0]['batch']}"):
        assert "/projects/demo/renew" in client.get(page).text
    for _ in range(2):
        client.post("/projects/demo/renew")
    work_off(service)
    with service.database.read() as session:
        assert [it.kind for it in jobs.recent(session, demo.id)][:3] == [
            "reindex",
            "train",
            "train",
        ]
    assert 'id="renewal"' not in client.get("/projects/demo").text
    for number, it in enumerate(first[:30]):
        if number in (0, 29):
            assert f"about {30 - number} (English)" in client.get("/projects/demo").text
        finish(client, it["document"], wrong=0)
    assert upkeep_of(service).advance()
    restating.advance(service.database)
    assert "20 of the latest 50 uploads" in client.get("/projects/demo").text

    assert states(upload("sure", 51)) == {"accepted"}


@on_both_databases
def test_it_stays_accepted_until_an_administrator_withdraws_it(service, demo, vouched, client):
    before = exported(client)[30:]
    for settings in ({"precision_target": 0.5}, {"most_descriptors": 2}, {"auto_accept": False}):
        client.patch(f"{PROJECT}/settings", json=settings)
        assert exported(client)[30:] == before
    with service.database.write() as session:
        session.execute(update(Result).values(model="earlier"))
        project = projects.by_id(session, demo.id)
        assert model_use.backlog(session, project).outdated == 30
        session.execute(update(Result).values(model=project.active_model))
    client.patch(f"{PROJECT}/settings", json={"auto_accept": True, "most_descriptors": None})

    withdraw = f"{PROJECT}/acceptance/withdraw"
    assert client.post(withdraw, json={"since": "2999-01-01"}).json == {"withdrawn": 0}
    with service.database.read() as session:
        revision = projects.by_id(session, demo.id).revision
    assert client.post(withdraw, json={}).json == {"withdrawn": 2}
    assert states(exported(client)[30:]) == {"waiting"}
    with service.database.read() as session:
        assert sorted(changes.since(session, demo.id, revision, 1)[0].document_ids) == vouched
    assert client.post(f"{PROJECT}/acceptance/resume").json["state"] == "on"
    assert states(exported(client)[30:]) == {"accepted"}


@on_both_databases
def test_the_audit_is_unmarked_and_stops_a_broken_promise(
    service, upload, vouched, client, monkeypatch
):
    monkeypatch.setattr(lottery, "_CHANCE", 0.5)
    assert states(upload("sure", 60)) == {"accepted"}
    with service.database.read() as session:
        drawn = set(session.scalars(select(Draw.document_id)))
    while (audit := client.get(f"{PROJECT}/acceptance").json)["accepted"]["audited"] < 10:
        document = client.post(f"{PROJECT}/reviews/next").json["document"]
        assert document in drawn
        sheet = client.get(f"/api/v1/documents/{document}/review").json
        assert sheet["state"] == "waiting"
        assert not any(line["accepted"] for line in sheet["descriptors"])
        finish(client, document, wrong=2)

    precision = audit["accepted"]["precision"]
    assert precision["low"] < precision["value"] == pytest.approx(0.5)
    assert audit["state"] == "stopped"
    assert "Precision is 50%, where 90% was promised." in audit["reason"]
    for page in ("quality", "review", "settings"):
        assert audit["reason"] in client.get(f"/projects/demo/{page}").text
    assert states(upload("sure", 2)) == {"waiting"}
    assert states(exported(client)[32:92]) == {"accepted", "finished"}
