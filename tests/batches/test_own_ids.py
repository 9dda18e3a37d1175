"""A document's life under its sender's id, and batches that carry ids and fields."""

import io
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import pytest

from temos.shared.batches.versions import OwnId
from temos.shared.core.documents import Document
from temos.shared.core.grouping import Combiner
from temos.shared.operations import singles
from temos.shared.queue import tasks
from temos.shared.queue.leases import LeaseLostError
from temos.shared.queue.tasks import Lane
from temos.shared.revising import teaching
from temos.workers import indexing, inline
from tests.conftest import on_both_databases
from tests.operations.test_removal import SECRET, on_disk
from tests.support.work import work_off

API = "/api/v1/projects/demo"
COD = "The fishing quota for cod in the Baltic Sea is cut by half."
RAIL = "The railway line gets new trains, and the transport of goods by rail is to grow."


def put(client, name, query="wait=5", **body):
    return client.put(f"{API}/documents/{name}?{query}", json=body)


def put_file(client, name, content, file="a.txt", **form):
    return client.put(f"{API}/documents/{name}", data={"file": (io.BytesIO(content), file), **form})


def exported(client):
    return [json.loads(line) for line in client.get(f"{API}/export").text.splitlines()]


def review(client, document, sheet=None):
    path = f"/api/v1/documents/{document}/review"
    sheet = sheet or client.get(path).json
    verdicts = [{"uri": it["uri"], "verdict": "good"} for it in sheet["descriptors"][:8]]
    body = {"version": sheet["version"], "finished": True, "verdicts": verdicts}
    assigned = [it["uri"] for it in sheet["descriptors"] if it["assigned"]]
    body["shown"] = {"assigned": assigned, "edition": sheet["edition"]}
    assert client.put(path, json=body).status_code == 200
    return {it["uri"] for it in verdicts}


def uris(line):
    return {it["uri"] for it in line["descriptors"]}


@on_both_databases
def test_a_documents_life(service, demo, client, client_as):
    ona, jonas = client_as("uploader", name="ona"), client_as("uploader", name="jonas")
    name = "/acts//2024/7"
    path = f"{API}/documents/{name}"
    first = put(ona, name, text=COD, title="Cod", date="2024-07-23", subject="Re: cod")
    assert (first.status_code, first.json["id"], first.json["state"]) == (200, name, "waiting")
    assert (first.json["metadata"], first.json["date"]) == ({"subject": "Re: cod"}, "2024-07-23")
    assert first.json["descriptors"] and ona.get(path).json == first.json
    again = put(ona, name, "", text=COD, title="Cod", date="2024-07-23", subject="Re: cod")
    assert (again.status_code, again.json) == (200, first.json)

    assert jonas.get(path).status_code == jonas.delete(path).status_code == 404
    assert jonas.get(f"{path}?account=ona").status_code == 403
    assert client.get(f"{path}?account=ona").json == first.json
    assert put(jonas, name, text=RAIL).json["document"] != first.json["document"]
    assert jonas.delete(path).status_code == 204

    given = review(client, first.json["document"])
    open_page = client.get(f"/api/v1/documents/{first.json['document']}/review").json
    queued = put(ona, name, "", text=RAIL)
    assert (queued.status_code, queued.json["state"]) == (202, "queued")
    assert [it["title"] for it in exported(client)] == ["Cod"]
    work_off(service)
    second = ona.get(path).json
    assert (second["document"], second["state"]) == (first.json["document"], "finished")
    assert second["of_earlier_text"] and uris(second) == given and second["metadata"] == {}
    assert [it["of_earlier_text"] for it in exported(client)] == [True]
    assert [client.get(f"{API}/search?q={it}").json["total"] for it in ("cod", "railway")] == [0, 1]
    assert "earlier text" in client.get(f"/documents/{second['document']}/review").text
    assert [it["id"] for it in ona.get(f"{API}/batches").json["items"]] == [second["batch"]]
    review(client, second["document"], open_page)
    assert ona.get(path).json["of_earlier_text"]
    with service.database.read() as session:
        [taught] = teaching.teachings(session, demo.id)
        assert teaching.judged(session, taught).document.text == COD
    review(client, second["document"])
    assert not ona.get(path).json["of_earlier_text"]

    assert ona.delete(path).status_code == 409
    assert client.delete(f"{path}?account=ona").status_code == 204
    assert ona.get(path).status_code == 404
    assert not exported(client) and not client.get(f"{API}/batches").json["items"]


def test_files_languages_and_refusals(service, demo, client):
    sent = put_file(client, "a", COD.encode(), title="Cod", shelf="7", metadata='{"n": [1]}')
    assert (sent.status_code, sent.json["state"]) == (202, "queued")
    work_off(service)
    same = put_file(client, "a", COD.encode(), title="Cod", shelf="7", metadata='{"n": [1]}')
    assert (same.status_code, same.json["batch"]) == (200, sent.json["batch"])
    assert (same.json["title"], same.json["metadata"]) == ("Cod", {"shelf": "7", "n": [1]})

    put_file(client, "a", b"id,text\n1,cod\n2,rail\n", "two.csv")
    work_off(service)
    assert "several documents" in client.get(f"{API}/documents/a").json["error"]
    assert exported(client)[0]["title"] == "Cod"

    # The file was sent first, so it loses although it is read last.
    put_file(client, "a", RAIL.encode(), title="Early")
    put(client, "a", text=RAIL, title="Late")
    work_off(service)
    assert [it["title"] for it in exported(client)] == ["Late"]

    put(client, "a", text=COD, language="English")
    assert client.get(f"{API}/documents/a").json["title"] == "Late"
    assert client.delete(f"{API}/documents/a?language=en").status_code == 204
    put_file(client, "a", COD.encode(), language="en")
    assert client.delete(f"{API}/documents/a").status_code == 204
    work_off(service)
    assert not exported(client) and not client.get(f"{API}/batches").json["items"]

    for body in ({}, {"text": 5}, {"text": COD, "id": "b"}, {"text": COD, "metadata": [1]}):
        assert put(client, "a", **body).status_code == 422, body
    assert "not be indexed" in put(client, "a", title="Cod", body=COD).json["detail"]
    assert put(client, "a" * 501, text=COD).status_code == 422
    assert put(client, "a", "language=lt", text=COD, language="en").status_code == 422


def test_a_file_that_fails_keeps_its_senders_fields_through_a_retry(service, demo, client):
    batch = put_file(client, "a", b"%PDF-1.4 cut", "a.pdf", date="2020", shelf="7").json["batch"]
    for _ in range(2):
        work_off(service)
        [result] = client.get(f"/api/v1/batches/{batch}/results?format=jsonl").text.splitlines()
        for line in (client.get(f"{API}/documents/a").json, json.loads(result), *exported(client)):
            assert line["error"] and (line["date"], line["metadata"]) == ("2020", {"shelf": "7"})
        assert client.post(f"/api/v1/batches/{batch}/retry").status_code < 300


@on_both_databases
def test_batches_keep_both_or_replace(service, demo, client):
    def send(query="", **options):
        answer = client.post(f"{API}/batches?{query}", **options)
        assert answer.status_code == 202, answer.text
        work_off(service)
        return client.get(answer.location).json

    def files(*texts):
        return [(io.BytesIO(it.encode()), "same.txt") for it in texts]

    first = send(json=[{"id": "a", "text": COD, "shelf": 7}, {"id": "b", "text": RAIL}])
    lines = client.get(f"/api/v1/batches/{first['id']}/results").text.splitlines()
    assert [json.loads(it).get("metadata") for it in lines] == [{"shelf": 7}, None]
    form = {"id": ["a", "c"], "title": ["A", "C"], "metadata": '{"from": "scanner"}'}
    assert send(data={"files": files(RAIL, COD), **form})["seen_before"] == 1
    assert [it["id"] for it in exported(client)] == ["a", "b", "a", "c"]
    assert client.get(f"{API}/documents/a").json["metadata"] == {"from": "scanner"}

    twice = [{"id": "a", "text": COD, "title": title} for title in ("Once", "Twice")]
    last = send("replace=true", json=[*twice, {"id": "d", "text": COD}])
    assert (last["seen_before"], last["total"], last["done"]) == (2, 2, 2)
    assert [it["title"] for it in exported(client) if it["id"] == "a"] == ["Twice"]
    assert client.get(f"/api/v1/batches/{first['id']}").json["total"] == 1

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("e.html", f"<html><body><p>{COD}</p></body></html>")
    send(data={"files": (io.BytesIO(archive.getvalue()), "e.zip"), "date": "2020"})
    assert exported(client)[-1]["date"] == "2020"
    for wrong in ({"id": "a"}, {"title": ["A", "B", "C"]}, {"metadata": "{"}, {"shelf": "7"}):
        answer = client.post(f"{API}/batches", data={"files": files(COD, RAIL), **wrong})
        assert answer.status_code == 422, wrong


@pytest.mark.parametrize("change", ["put", "delete"])
def test_a_worker_stores_nothing_for_a_text_that_is_gone(service, demo, client, change):
    batch = client.post(f"{API}/batches", json=[{"id": it, "text": COD} for it in "ab"]).location
    inline.run_next_task(service)
    with service.database.write() as session:
        task = tasks.claim(session, Lane.INDEX)
    put(client, "a", text=RAIL) if change == "put" else client.delete(f"{API}/documents/a")
    with pytest.raises(LeaseLostError):
        indexing.index(service, task, lambda: None, lambda: None)
    work_off(service)
    assert [client.get(batch).json[it] for it in ("state", "total", "done")] == ["finished", 1, 1]


def test_erasure_reaches_earlier_versions_and_the_corpus(service, demo, client, home):
    client.post(f"{API}/batches", json=[{"id": "a", "text": SECRET}, {"id": "b", "text": COD}])
    work_off(service)
    assert client.get(f"{API}/search?q=quixzel").json["total"] == 1
    review(client, client.get(f"{API}/documents/a").json["document"])
    assert client.post(f"{API}/entities", json={}).status_code == 202
    work_off(service)
    put(client, "a", text=RAIL)
    assert client.get(f"{API}/search?q=quixzel").json["total"] == 0
    assert on_disk(home)
    assert client.delete(f"{API}/documents/a").status_code == 204
    assert on_disk(home) == []


@on_both_databases
def test_puts_at_the_same_time_leave_one_version_each(service, demo, client):
    def send(number):
        own = OwnId(demo.id, number % 2 or None, f"id-{number % 3}", None)
        document = Document(own.name, f"{COD} {number}")
        return own, singles.put_text(service, demo, own, document, at_once=number % 5 > 0)

    with ThreadPoolExecutor(12) as threads:
        assert all(own.name == it.version.name for own, it in threads.map(send, range(36)))
    work_off(service)
    assert sorted(it["id"] for it in exported(client)) == sorted(["id-0", "id-1", "id-2"] * 2)
    batches = client.get(f"{API}/batches").json["items"]
    assert sum(it["done"] for it in batches) == sum(it["total"] for it in batches) == 6


def test_items_that_come_meanwhile_share_a_group():
    groups, started, queued = [], threading.Event(), threading.Barrier(4)

    arrivals = count()

    def work(items):
        groups.append(sorted(items))
        if items == [0]:
            started.set()
            queued.wait()
            raise ValueError
        return [-it for it in items]

    @contextmanager
    def idling():
        if next(arrivals) < 3:
            queued.wait()
        yield

    combiner = Combiner(work)
    with ThreadPoolExecutor(4) as threads:
        first = threads.submit(combiner.do, "kind", 0)
        started.wait()
        assert list(threads.map(lambda it: combiner.do("kind", it, idling), [1, 2, 3])) == [
            -1,
            -2,
            -3,
        ]
    assert isinstance(first.exception(), ValueError) and groups == [[0], [1, 2, 3]]


def test_pages_and_commands(service, demo, client, client_as, cli, tmp_path):
    (file := tmp_path / "a.txt").write_text(COD)
    line = json.loads(cli("document", "put", "demo", "x/1", file, "--field", "shelf=7").stdout)
    assert (line["id"], line["metadata"], line["state"]) == ("x/1", {"shelf": "7"}, "waiting")
    page = client.get("/projects/demo/documents?id=x/1").location
    assert page == f"/documents/{line['document']}"
    assert client_as("uploader").get("/projects/demo/documents?id=x/1").location != page
    assert client_as("indexer").post(f"{page}/delete").status_code == 403

    client.post(
        f"{page}/version", data={"file": (io.BytesIO(RAIL.encode()), "b.txt"), "title": "B"}
    )
    work_off(service)
    line = json.loads(cli("document", "get", "demo", "x/1").stdout)
    assert (line["title"], line["metadata"]) == ("B", {"shelf": "7"})
    assert client.post(f"{page}/delete").status_code == 303
    assert cli("document", "delete", "demo", "x/1").exit_code == 2

    cli("add", "demo", file)
    assert "there already: 1" in cli("add", "demo", file, "--replace").stderr
    assert [json.loads(it)["id"] for it in cli("changes", "demo").stdout.splitlines()] == [
        str(file)
    ]
