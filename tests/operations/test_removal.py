import sqlite3
from contextlib import closing
from random import Random

import pytest
from sqlalchemy import func, select

from benchmarks import stored
from temos.shared.analyses import stored as analyses
from temos.shared.batches import collection, deletion, originals
from temos.shared.operations import removal
from temos.shared.projects import dissolution
from temos.shared.store import blobs
from temos.shared.store.tables.installation import Chunk, Draft
from temos.shared.store.tables.projects import CorpusDocument
from tests.conftest import on_both_databases
from tests.support.work import work_off

API = "/api/v1/projects/demo"
SEA = "The European Commission sets the fishing quota for cod. The fishing quota binds vessel {}."
BANK = "A bank shall guard personal data. Personal data stay with the bank of customer {}."
SECRET = (
    "The European Commission saw quixzel harbours. Mr Zorblat Quixzel sold cod in quixzel "
    "harbours, past the fishing quotas. The quixzel harbours paid EUR 7 777 for it."
)
RUNS = {
    "clusters": {"by": "terms", "count": 3},
    "categories": {
        "categories": [{"name": "Sea", "keywords": ["cod"]}, {"name": "Bank", "keywords": ["bank"]}]
    },
    "terms": None,
    "entities": None,
    "translations": {"source": "en"},
}


def documents_of(client, batch):
    return [it["document"] for it in client.get(f"/api/v1/batches/{batch}/documents").json["items"]]


def review(client, document, finished=True):
    lines = client.get(f"/api/v1/documents/{document}/review").json["descriptors"]
    verdicts = [{"uri": it["uri"], "verdict": "good"} for it in lines if it["assigned"]]
    body = {"version": 0, "verdicts": verdicts, "finished": finished}
    assert client.put(f"/api/v1/documents/{document}/review", json=body).status_code == 200


def on_disk(home):
    files = (path for path in home.rglob("*") if path.is_file())
    return [path.name for path in files if b"quixzel" in path.read_bytes().lower()]


@on_both_databases
def test_only_an_administrator_deletes_reviews(demo, send, client, client_as, cli):
    uploader = client_as("uploader")
    one, other, plain = (
        send(demo, {"a.txt": SEA.format(it)}, owner_id=uploader.account.id).id for it in range(3)
    )
    review(client, *documents_of(client, one))
    review(client, *documents_of(client, other), finished=False)
    for batch in (one, other):
        assert uploader.delete(f"/api/v1/batches/{batch}?corpus=delete").status_code == 403
        assert "only an administrator" in uploader.get(f"/batches/{batch}/delete").text
    assert uploader.delete(f"/api/v1/batches/{plain}").status_code == 204
    assert "kept for their reviews: 2" in cli("prune", "--batches", 0).stderr
    assert "reviews (2)" in cli("project", "delete", "demo", input="n\n").output
    for question in (f"/batches/{one}/delete", "/projects/demo/settings"):
        assert "<dt>Reviews</dt>" in client.get(question).text
    assert client.delete(f"/api/v1/batches/{one}").status_code == 409
    assert client.delete(f"/api/v1/batches/{one}?corpus=delete").status_code == 204
    assert "Batches deleted: 1" in cli("prune", "--batches", 0, "--with-reviews").stderr


@on_both_databases
def test_analyses_outlive_a_batch_less_its_documents(service, demo, send, client, monkeypatch):
    def run():
        for kind, body in RUNS.items():
            assert client.post(f"{API}/{kind}", json=body).status_code == 202
        work_off(service)

    def kept():
        with service.database.read() as session:
            return {kind: analyses.get(session, demo.id, kind).result for kind in RUNS}

    def counts(results):
        return (
            [result["documents"] for result in results.values()],
            sum(it["documents"] for it in results["clusters"]["clusters"]),
            [(it["seeds"], it["documents"]) for it in results["categories"]["categories"]],
            [sum(row) for row in results["categories"]["confusion"]],
            {it["term"]: (it["frequency"], it["forms"]) for it in results["terms"]["terms"]},
            results["entities"]["entities"],
            results["translations"],
        )

    monkeypatch.setattr(deletion, "_PAGE", 2)
    files = {
        f"{it[:3]}{number}.txt": it.format(number) for it in (SEA, BANK) for number in range(4)
    }
    first = send(demo, files, language="en")
    secret = send(demo, {f"{it}.txt": SECRET for it in range(3)}, language="en")
    run()
    before = kept()
    assert all("quixzel" in str(before[kind]).lower() for kind in RUNS if kind != "translations")
    removal.remove_batch(service, send(demo, {"later.txt": SEA, "empty.txt": ""}).id)
    assert kept() == before
    removal.remove_batch(service, secret.id)
    mended = kept()
    assert "quixzel" not in str(mended).lower()
    run()
    assert counts(mended) == counts(kept())
    removal.remove_batch(service, first.id)
    assert {result["documents"] for result in kept().values()} == {0}
    for kind in RUNS:
        assert client.get(f"/projects/demo/{kind}").status_code == 200


@on_both_databases
def test_an_analysis_finishes_without_a_document_deleted_meanwhile(
    service, demo, send, client, monkeypatch
):
    files = {f"{it[:3]}{n}.txt": it.format(n) for it in (SEA, BANK) for n in range(4)}
    send(demo, files, language="en")
    pages, doomed = collection.pages, []

    def pages_then_deletion(*arguments, **options):
        yield from pages(*arguments, **options)
        if doomed and (batch := doomed.pop()):
            removal.remove_batch(service, batch)

    monkeypatch.setattr(collection, "pages", pages_then_deletion)
    for kind, body in {**RUNS, "coverage": None}.items():
        doomed.append(send(demo, {f"{it}.txt": SECRET for it in range(3)}, language="en").id)
        doomed += [None] * (kind == "entities")  # It reads twice: to learn, and to tag.
        job = client.post(f"{API}/{kind}", json=body).json["id"]
        work_off(service)
        assert client.get(f"/api/v1/jobs/{job}").json["state"] == "finished"
        with service.database.read() as session:
            result = analyses.get(session, demo.id, kind).result
        assert not doomed
        assert "quixzel" not in str(result).lower()
        assert result["documents"] == len(files) or kind == "coverage"


@pytest.mark.parametrize("way", ["batch", "document", "prune", "project"])
def test_what_is_deleted_leaves_every_file(service, demo, send, client, cli, home, way):
    batch = send(demo, {"a.txt": SEA, "b.txt": f"On Quixzel\n\n{SECRET}"}).id
    assert client.get(f"{API}/search?q=quixzel").json["total"] == 1
    assert "temos.db-wal" in on_disk(home)
    if way == "batch":
        client.delete(f"/api/v1/batches/{batch}")
    elif way == "document":
        assert client.delete(f"{API}/documents/b.txt?account=-").status_code == 204
        left = client.get(f"/api/v1/batches/{batch}").json
        assert (left["total"], left["done"]) == (1, 1)
    else:
        cli(
            *{
                "prune": ["prune", "--batches", 0],
                "project": ["project", "delete", "demo", "--yes"],
            }[way]
        )
    assert on_disk(home) == []


def test_the_text_is_gone_when_the_service_is_stopped_at_once(service, installation, home):
    stored.new_project(service, "acts")
    up = installation.up()
    batch = installation.upload("acts", [("a.txt", SECRET.encode())])
    installation.wait(batch)
    assert "a.txt" in installation.run("search", "acts", "quixzel")
    installation.call("DELETE", f"/batches/{batch}")
    up.terminate()
    up.wait()
    assert on_disk(home) == []


@on_both_databases
def test_workers_finish_what_a_request_has_no_time_for(service, send, client, monkeypatch):
    monkeypatch.setattr(deletion, "_PAGE", 1)
    monkeypatch.setattr(removal, "REQUEST_SECONDS", 0)
    project, files = stored.new_project(service, "acts"), {f"{n}.txt": SEA for n in range(3)}
    first, _ = send(project, files), send(project, files)
    for path in (f"/api/v1/batches/{first.id}", "/api/v1/projects/acts"):
        assert [client.delete(path).status_code, client.get(path).status_code] == [202, 200]
        while removal.take_step(service):
            pass
        assert client.get(path).status_code == 404


@on_both_databases
def test_a_corpus_goes_in_steps_and_no_model_stays(service, demo, client, monkeypatch):
    def count(table):
        with service.database.read() as session:
            return session.scalar(select(func.count()).select_from(table))

    monkeypatch.setattr(dissolution, "CORPUS_PAGE", 20)
    monkeypatch.setattr(removal, "REQUEST_SECONDS", 0)
    whole = count(CorpusDocument)
    assert client.delete(API).status_code == 202
    assert count(CorpusDocument) == whole - 20
    while removal.take_step(service):
        pass
    assert client.get(API).status_code == 404
    assert [*map(count, (CorpusDocument, Chunk, Draft))] == [0, 0, 0]


def test_a_large_file_goes_in_parts_and_its_space_is_reused(service, send, home, monkeypatch):
    def pages():
        with closing(sqlite3.connect(home / "temos.db")) as connection:
            return connection.execute("PRAGMA page_count").fetchone()[0]

    monkeypatch.setattr(blobs, "CHUNK_BYTES", 10_000)
    monkeypatch.setattr(originals, "BYTES_AT_ONCE", 50_000)
    project, files = stored.new_project(service, "acts"), {"a.txt": Random(0).randbytes(900_000)}
    batch, full = send(project, files, work=False), pages()
    removal.remove_batch(service, batch.id)
    with service.database.read() as session:
        assert [session.scalar(select(func.count()).select_from(it)) for it in (Chunk, Draft)] == [
            0,
            0,
        ]
    send(project, files, work=False)
    assert pages() <= full + 2
