import json
from datetime import timedelta

import pytest
from sqlalchemy import func, select

import temos
from temos.shared.projects import corpus
from temos.shared.revising import steps
from temos.shared.store.tables.base import now
from temos.shared.store.tables.revisions import StoredLesson
from tests.conftest import on_both_databases
from tests.review.test_descriptors_in_force import PROJECT, everywhere, names
from tests.review.test_exclusions import load
from tests.review.test_reviews import D, save
from tests.support.acceptance import open_gate

SPECIES = "cod herring sprat plaice sole hake whiting mackerel".split()  # noqa: SIM905
UNLIKE = "Fishing quotas: each fleet gets a share of the total allowable catch."


def notice(number):
    return (
        f"Notice {number} of the harbour master of Northport. Berth {number} is closed to vessels "
        f"that have used up their fishing quota for {SPECIES[number % 8]}."
    )


def tried(client, text, **query):
    return client.post(f"{PROJECT}/suggestions", json={"text": text}, query_string=query).json


def review(client, document, bad=(), added=()):
    sheet = client.get(f"/api/v1/documents/{document}/review").json
    found = [it["uri"] for it in sheet["descriptors"] if it["assigned"]]
    verdicts = dict.fromkeys(found, "good") | {D + it: "added" for it in added}
    verdicts |= {D + it: "bad" for it in bad}
    listed = [{"uri": uri, "verdict": verdict} for uri, verdict in verdicts.items()]
    assert save(client, document, listed, version=sheet["version"]).status_code == 200


@pytest.fixture
def notices(demo, send, client):
    """Twelve like documents, of which reviews have taken `fishing quota` from the first eight."""
    batch = send(demo, {f"{n}.txt": notice(n) for n in range(8)})
    send(demo, {f"{n}.txt": notice(n) for n in range(8, 12)})
    assert "fishing-quota" in everywhere(client, 12)
    for document in range(1, 9):
        review(client, document, bad=["fishing-quota"], added=["forest"])
    return batch


@on_both_databases
def test_reviews_count_at_once_and_alike_everywhere(service, demo, notices, send, client, cli):
    assert steps.take_step(service)
    steps.catch_up(service, demo.id)
    assert not steps.take_step(service, pause=timedelta())
    given = everywhere(client, 12)
    assert "forest" in given
    assert "fishing-quota" not in given
    assert "fishing-quota" in names(tried(client, UNLIKE)["descriptors"])

    text = notice(11)
    send(demo, {"new.txt": text})
    annif = client.post("/v1/projects/demo/suggest", data={"text": text, "limit": 5}).json
    printed = cli("index", "demo", "-", "--format", "jsonl", "--limit", 5, input=text).stdout
    indexer = temos.load("demo")
    lines = [
        *(client.get(f"/api/v1/documents/{it}?limit=5").json for it in (12, 13)),
        tried(client, text, limit=5),
        json.loads(printed),
        indexer.line(next(indexer.index(text)), 5),
    ]
    for line in lines:
        assert (line["model"], line["revision"]) == (demo.active_model, 1)
        assert line["descriptors"] == lines[0]["descriptors"]
    assert [it["score"] for it in annif["results"]] == [it["score"] for it in line["descriptors"]]
    [model] = client.get(f"{PROJECT}/models").json["items"]
    assert client.get(f"{PROJECT}/models/{model['id']}").json["on_reviews"]["documents"] == 8


def test_open_and_accepted_documents_stay_as_they_are(service, demo, notices, client):
    client.get("/documents/12/review")
    steps.catch_up(service, demo.id)
    assert "fishing-quota" in everywhere(client, 12)
    assert "fishing-quota" not in everywhere(client, 11)
    open_gate(service, demo, 0.1)
    client.patch(f"{PROJECT}/settings", json={"learns_at_once": False})
    steps.catch_up(service, demo.id)
    assert client.get("/api/v1/documents/11").json["revision"] == 1


def test_a_rejection_outlasts_a_training_in_which_reviews_weigh_more(
    service, demo, notices, client
):
    with service.database.read() as session:
        *imported, reviewed = sorted(corpus.documents(session, demo.id), key=lambda it: it.weight)
    assert (imported[0].weight, reviewed.weight) == (1, corpus.REVIEW_WEIGHT)
    assert reviewed.date == now().date().isoformat()
    steps.catch_up(service, demo.id)
    temos.train("demo", [], activate=True)
    with service.database.read() as session:
        assert demo.active_model not in session.scalars(select(StoredLesson.model)).all()
    for _ in ("as the training left it", "after the next revision"):
        line = tried(client, notice(20))
        assert line["model"] != demo.active_model
        assert line["revision"]
        assert "fishing-quota" not in names(line["descriptors"])
        steps.catch_up(service, demo.id)


@on_both_databases
def test_it_can_be_turned_off_and_forgets_what_is_deleted(service, demo, notices, client, cli):
    before = client.get("/api/v1/documents/12?limit=20").json
    steps.catch_up(service, demo.id)
    cli("project", "change", "demo", "--no-learn")
    assert client.get("/api/v1/documents/12?limit=20").json == before
    cli("project", "change", "demo", "--learn")
    assert "forest" in everywhere(client, 12)
    client.delete(f"/api/v1/batches/{notices.id}?corpus=keep")
    with service.database.read() as session:
        assert not session.scalar(select(func.count(StoredLesson.id)))
    steps.catch_up(service, demo.id)
    assert client.get("/api/v1/documents/12?limit=20").json == before


def learn(client, numbers, subject):
    sent = [{"text": notice(n), "subjects": [{"uri": D + subject}]} for n in numbers]
    client.post("/v1/projects/demo/learn", json=sent)


def test_annif_s_lessons_count_until_later_ones_do_clearly_worse(service, demo, client):
    learn(client, range(20), "forest")
    steps.catch_up(service, demo.id)
    assert names(tried(client, notice(50))["descriptors"]) == ["forest"]
    learn(client, range(20, 30), "fishing-quota")
    assert not steps.take_step(service), "revisions keep their distance"
    steps.catch_up(service, demo.id)
    assert tried(client, notice(50))["revision"] is None
    assert "suspended" in client.get(f"/projects/demo/models/{demo.active_model}").text
    temos.undo_import("demo", client.get(f"{PROJECT}/imports").json["items"][0]["id"])
    steps.catch_up(service, demo.id)
    assert names(tried(client, notice(50))["descriptors"]) == ["forest"]


@on_both_databases
def test_own_terms_count_and_outlive_a_release(service, demo, send, client):
    def add(uri, text, kind):
        return client.post(f"{PROJECT}/own-terms", json={"uri": uri, "text": text, "kind": kind})

    text = "Golden handshakes\n\nThey are kept in the cupboard."
    send(demo, {"a.txt": text})
    assert "pension" not in everywhere(client, 1)
    add("pension", "golden handshake", "synonym")
    assert add("pension", "of the", "synonym").status_code == 422
    steps.catch_up(service, demo.id)
    assert "pension" in everywhere(client, 1)
    why = client.get("/api/v1/documents/1/explanation?uri=pension").json
    assert {"golden", "handshakes"} <= {it["word"] for it in why["words"]}
    assert why["trained_score"] < 0.15
    panel = client.get("/documents/1/review/evidence", query_string={"uri": D + "pension"})
    assert "They moved its score from" in panel.text

    quota = "The fishing quota of the angling club."
    assert "fishing-quota" in names(tried(client, quota)["descriptors"])
    blocked = add(D + "fishing-quota", "fishing quota of the angling club", "blocked").json
    steps.catch_up(service, demo.id)
    assert "fishing-quota" not in names(tried(client, quota)["descriptors"])
    assert "fishing-quota" in names(tried(client, UNLIKE)["descriptors"])
    assert not temos.load("demo").explain(quota, [D + "fishing-quota"])[0].words
    client.delete(f"{PROJECT}/own-terms/{blocked['id']}")

    load(service, demo, b":pension dcterms:isReplacedBy :employment .")
    steps.catch_up(service, demo.id)
    [term] = client.get(f"{PROJECT}/own-terms").json["items"]
    assert (term["uri"], term["text"]) == (D + "employment", "golden handshake")
    assert "employment" in names(tried(client, text)["descriptors"])
    page = client.get("/projects/demo/thesaurus/concept", query_string={"uri": D + "employment"})
    assert "golden handshake" in page.text
