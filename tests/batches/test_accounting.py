import gzip
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import select, text, update

import temos
from temos.client import client as remote
from temos.shared.batches import batches
from temos.shared.core.batching import GROUP_CHARACTERS, GROUP_ITEMS, grouped
from temos.shared.core.documents import Failure
from temos.shared.core.errors import Reason
from temos.shared.operations import monitoring
from temos.shared.operations.demo import corpus_path, thesaurus_path
from temos.shared.projects import projects
from temos.shared.queue import tasks
from temos.shared.queue.tasks import Lane
from temos.shared.review import reviews
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import Batch, Result, Upload
from temos.shared.store.tables.work import Task
from temos.workers import indexing, inline, reading
from temos.workers.inline import run_next_job, run_next_task
from tests.batches import uploads
from tests.conftest import on_both_databases
from tests.support.older import load_unmigrated
from tests.support.servers import wait_for
from tests.support.work import work_off

RELEASED_WORK = Path(__file__).with_name("released-work.backup.gz")
"""A backup by 0.1.0. Each batch has one file of ten documents, of which the third is bad."""
COD = uploads.TEXTS[0]


@pytest.fixture(autouse=True)
def tiny_groups(monkeypatch):
    monkeypatch.setattr(grouped, "__defaults__", (3, GROUP_CHARACTERS))
    monkeypatch.setattr(reading, "_GROUPS_PER_COMMIT", 4 / GROUP_ITEMS)


@pytest.fixture
def plain(service):
    with service.database.write() as session:
        return projects.create(session, "demo", "en", search_only=True)


def file_of(shape):
    name, content, _ = uploads.make(shape)
    return {name: content}


def counts(answer):
    names = ("state", "cancelled", "total", "done", "failed", "unread_files")
    return tuple(answer.json[name] for name in names)


def results(client, path):
    return [json.loads(line) for line in client.get(f"{path}/results").text.splitlines()]


def read_one_step(service):
    def die():
        raise KeyboardInterrupt

    with service.database.write() as session:
        task = tasks.claim(session, Lane.EXTRACT)
    with pytest.raises(KeyboardInterrupt):
        reading.read(service, task, lambda: None, die)


def test_a_second_cancel_loses_neither_documents_nor_failures(service, plain, send, client):
    batch = send(plain, file_of(["bad", *["good"] * 8]), work=False)
    path = f"/api/v1/batches/{batch.id}"
    run_next_task(service)
    run_next_task(service)
    assert counts(client.post(f"{path}/cancel")) == ("finished", True, 10, 3, 7, 0)
    before = results(client, path)
    assert counts(client.post(f"{path}/retry")) == ("running", False, 10, 3, 0, 0)
    assert counts(client.post(f"{path}/cancel")) == ("finished", True, 10, 3, 7, 0)
    assert results(client, path) == before
    client.post(f"{path}/retry")
    work_off(service)
    assert counts(client.get(path)) == ("finished", False, 10, 9, 1, 0)


def test_a_cancelled_archive_names_its_unread_part_and_outlives_pruning(
    service, plain, send, client, cli
):
    batch = send(plain, file_of(("txt",) * 10), work=False)
    path = f"/api/v1/batches/{batch.id}"
    read_one_step(service)
    assert counts(client.post(f"{path}/cancel")) == ("finished", True, 5, 0, 5, 1)
    assert results(client, path)[-1]["error"] == (
        f"{batch.name}: the batch was cancelled before this file was read to its end"
    )
    page = client.get(f"/batches/{batch.id}").text
    assert "not read to their end: 1" in page
    assert "Resume" in page
    for shown in page, client.get("/projects/demo/batches").text:
        assert "Cancelled" in shown
        assert "Finished" not in shown
    cli("prune", "--originals", 0)
    client.post(f"{path}/retry")
    work_off(service)
    assert counts(client.get(path)) == ("finished", False, 10, 10, 0, 0)


@on_both_databases
def test_a_reading_that_breaks_off_always_leaves_a_failure(
    service, plain, send, client, monkeypatch
):
    whole = reading._contents

    def break_after(count):
        def contents(upload, *others):
            yield from list(whole(upload, *others))[:count]
            yield Failure(upload.name, Reason.TIMED_OUT, "it took too long")

        monkeypatch.setattr(reading, "_contents", contents)

    break_after(2)
    path = f"/api/v1/batches/{send(plain, file_of(['good'] * 9)).id}"
    monkeypatch.setattr(reading, "_contents", whole)
    client.post(f"{path}/retry")
    read_one_step(service)
    assert counts(client.post(f"{path}/cancel")) == ("finished", True, 5, 2, 3, 1)
    with service.database.write() as session:
        session.execute(text("UPDATE uploads SET entries_read = 0"))
    break_after(1)
    client.post(f"{path}/retry")
    work_off(service)
    assert [it.get("reason") for it in results(client, path)] == [None] * 4 + ["timed_out"]
    monkeypatch.setattr(reading, "_contents", whole)
    client.post(f"{path}/retry")
    work_off(service)
    assert counts(client.get(path)) == ("finished", False, 10, 10, 0, 0)


def test_documents_from_before_the_first_model_get_descriptors(service, plain, send, client):
    stored = send(plain, {"cod.txt": COD})
    in_flight = send(plain, {"late.txt": COD}, work=False)
    run_next_task(service)
    without_model = indexing._without_model

    def train_meanwhile(*arguments):
        temos.train("demo", [corpus_path], thesaurus=thesaurus_path)
        [line] = results(client, f"/api/v1/batches/{stored.id}")
        assert line["descriptors"]
        return without_model(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexing, "_without_model", train_meanwhile)
        work_off(service)
    [line] = results(client, f"/api/v1/batches/{in_flight.id}")
    assert line["descriptors"]


def test_reindexing_shows_its_progress_and_its_end(service, demo, send, client):
    batch = send(demo, file_of(["good"] * 5))
    path, models = f"/api/v1/batches/{batch.id}", "/projects/demo/models"
    with service.database.write() as session:
        session.execute(update(Result).values(model="earlier"))
        session.execute(update(Batch).values(created_at=now() - timedelta(days=9)))
    assert "has not indexed: 6" in client.get(models).text
    for _ in range(2):
        client.post("/api/v1/projects/demo/reindex")
        run_next_job(service)
    run_next_task(service)
    assert counts(client.get(path)) == ("running", False, 6, 3, 0, 0)
    assert len(results(client, path)) == 6
    assert f"{path}/results" in client.get(f"/batches/{batch.id}").text
    assert "wait to be indexed again: 3" in client.get(models).text
    with service.database.read() as session:
        assert monitoring.status(session).oldest_seconds < 3_600
    assert counts(client.post(f"{path}/cancel")) == ("finished", True, 6, 6, 0, 0)
    assert "has not indexed: 3" in client.get(models).text
    client.post(f"{path}/retry")
    work_off(service)
    assert {it["model"] for it in results(client, path)} == {demo.active_model}
    assert "Re-indexing has ended" in client.get(models).text


@pytest.mark.parametrize("command", ["add", "submit"])
def test_a_command_ends_when_its_batch_is_cancelled_and_resumes_it(
    service, plain, cli, site, token, tmp_path, monkeypatch, command
):
    def cancel(*_):
        with service.database.write() as session:
            return batches.cancel(session, session.scalars(select(Batch.id)).one())

    path = tmp_path / "acts.jsonl"
    path.write_bytes(*file_of(["good"] * 4).values())
    options = ["--wait", "--url", site, "--token", token] if command == "submit" else []
    with monkeypatch.context() as patch:
        patch.setattr(inline, "run_next_task", cancel)
        patch.setattr(remote, "time", SimpleNamespace(sleep=cancel))
        stopped = cli(command, "demo", path, *options)
    assert (stopped.exit_code, "cancelled" in stopped.stderr) == (1, True)
    monkeypatch.setattr(remote, "time", SimpleNamespace(sleep=lambda _: work_off(service)))
    assert cli(command, "demo", path, *options).exit_code == 0
    with service.database.read() as session:
        assert session.scalars(select(Batch.done)).all() == [5]


@pytest.mark.parametrize("field", ["author", "file"])
def test_a_field_that_an_upload_cannot_use_is_refused(plain, client, field):
    value = (io.BytesIO(b"Lost"), "b.txt") if field == "file" else "x"
    form = {"files": (io.BytesIO(b"Kept"), "a.txt"), field: value}
    answer = client.post("/api/v1/projects/demo/batches", data=form)
    assert answer.status_code == 422
    assert f"'{field}'" in answer.json["detail"]
    assert not client.get("/api/v1/projects/demo/batches").json["items"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_deletion_waits_for_a_review_and_neither_deadlocks(
    service, demo, send, client_as, monkeypatch
):
    batch = send(demo, {"cod.txt": COD})
    indexer, administrator = client_as("indexer"), client_as()
    lines = indexer.get("/api/v1/documents/1/review").json["descriptors"]
    verdicts = [{"uri": it["uri"], "verdict": "good"} for it in lines]
    holds_document, save = threading.Event(), reviews.save

    def someone_waits():
        with service.database.connect() as connection:
            return connection.scalar(text("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    def save_once_the_deletion_waits(*arguments, **options):
        holds_document.set()
        wait_for(someone_waits)
        save(*arguments, **options)

    monkeypatch.setattr(reviews, "save", save_once_the_deletion_waits)
    with ThreadPoolExecutor() as pool:
        body = {"version": 0, "verdicts": verdicts, "finished": True}
        review = pool.submit(indexer.put, "/api/v1/documents/1/review", json=body)
        assert holds_document.wait(60)
        # The deletion sees the review that it waited for, and so asks about the corpus.
        assert administrator.delete(f"/api/v1/batches/{batch.id}").status_code == 409
        assert review.result().status_code == 200


@on_both_databases
def test_the_release_s_waiting_and_cancelled_work_goes_on(database_url, tmp_path, request):
    backup = tmp_path / "backup"
    backup.write_bytes(gzip.decompress(RELEASED_WORK.read_bytes()))
    load_unmigrated(backup, database_url)
    service, client = map(request.getfixturevalue, ("service", "client"))
    listed = client.get("/api/v1/projects/plain/batches").json["items"]
    paths = {it["name"]: f"/api/v1/batches/{it['id']}" for it in listed}
    assert {name: counts(client.get(path)) for name, path in paths.items()} == {
        "finished": ("finished", False, 10, 9, 1, 0),
        "waiting": ("waiting", False, 1, 0, 0, 1),
        "half read": ("waiting", False, 5, 0, 0, 3),
        "re-indexing": ("running", False, 10, 0, 1, 0),
        "cancelled unread": ("finished", True, 1, 0, 1, 1),
        "cancelled archive": ("finished", True, 5, 0, 5, 3),
        "cancelled twice": ("finished", True, 4, 3, 1, 1),
    }
    for name in paths:
        if name.startswith("cancelled"):
            assert client.post(f"{paths[name]}/retry").status_code == 202
    work_off(service)
    for path in paths.values():
        assert counts(client.get(path)) == ("finished", False, 10, 9, 1, 0)


@on_both_databases
@pytest.mark.parametrize("is_half_read", [True, False])
def test_a_file_that_an_earlier_release_numbered_otherwise_is_stored_once(
    service, plain, send, client, monkeypatch, is_half_read
):
    name, content, expected = uploads.make((["good"] * 2, "html", ["good"] * 6, "html"))
    table, read_file = expected[0].file, reading.read_file

    def without_the_first_table(name, *arguments, **options):
        unread = [Failure(name, Reason.UNSUPPORTED_FORMAT, "no text column")]
        return iter(unread) if name == table else read_file(name, *arguments, **options)

    monkeypatch.setattr(reading, "read_file", without_the_first_table)
    path = f"/api/v1/batches/{send(plain, {name: content}, work=not is_half_read).id}"
    if is_half_read:
        read_one_step(service)
    monkeypatch.setattr(reading, "read_file", read_file)
    with service.database.write() as session:
        session.execute(update(Task).values(token=None))
        session.execute(update(Upload).values(read_earlier=True))
    work_off(service)
    assert [it["id"] for it in results(client, path)] == [table, *(it.mark for it in expected[3:])]
    assert client.post(f"{path}/retry").status_code == 202
    work_off(service)
    assert [it["id"] for it in results(client, path)] == [it.mark for it in expected]
    assert counts(client.get(path)) == ("finished", False, 12, 12, 0, 0)
