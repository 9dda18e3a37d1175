import json
import random
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import func, select, update

from temos.shared.batches import batches, changes, documents, intake
from temos.shared.core.documents import Indexed
from temos.shared.core.errors import (
    ConflictError,
    InputError,
    OverloadedError,
    Reason,
    UnavailableError,
)
from temos.shared.operations import removal
from temos.shared.projects import projects
from temos.shared.queue import tasks as queue
from temos.shared.queue.leases import LeaseLostError
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store import blobs, database
from temos.shared.store.bulk import PackedRows
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.installation import Chunk, Draft, Secret
from temos.shared.store.tables.work import Task
from temos.workers import draining, indexing, reading
from temos.workers.draining import work_once
from temos.workers.urgency import urgency_of
from tests.conftest import on_both_databases
from tests.support.servers import wait_for
from tests.support.work import work_off


@pytest.fixture
def project(service):
    with service.database.write() as session:
        return projects.create(session, "plain", "en", search_only=True)


def rows(count, prefix="d"):
    return "\n".join(json.dumps({"id": f"{prefix}{n}", "text": f"Text {n}"}) for n in range(count))


def outcomes(service, batch):
    return [outcome for outcome, _ in documents.batch_results(service.database, batch.id)]


def counts(service, batch):
    with service.database.read() as session:
        batch = batches.get(session, batch.id)
    return batch.state, batch.total, batch.done, batch.failed


def count(service, table):
    with service.database.read() as session:
        return session.scalar(select(func.count()).select_from(table))


def claim(service, lane=Lane.INDEX):
    with service.database.write() as session:
        return queue.claim(session, lane)


def expire_leases(service):
    with service.database.write() as session:
        session.execute(update(Task).where(Task.token.isnot(None)).values(lease_until=0))
        return queue.free_expired(session)


@on_both_databases
def test_results_come_in_input_order_and_a_bad_row_fails_alone(service, project, send):
    files = {"a.jsonl": rows(1_100) + "\n{oops\n" + rows(2, "e"), "empty.txt": "", "ž\0.txt": "Fin"}
    batch = send(project, files)
    found = outcomes(service, batch)
    assert counts(service, batch) == ("finished", 1_105, 1_103, 2)
    assert [it.id for it in found[:1_100]] == [f"d{n}" for n in range(1_100)]
    assert "a.jsonl, line 1101" in found[1_100].message
    assert [it.id for it in found[-4:-1]] == ["e0", "e1", "empty.txt"]
    assert found[-2].reason == Reason.EMPTY
    assert found[-1].id.startswith("ž")


@on_both_databases
def test_a_worker_that_lost_its_lease_cannot_store(service, project, send):
    batch = send(project, {"a.jsonl": rows(3)}, work=False)
    work_once(service, Lane.INDEX)
    stale = claim(service)
    assert claim(service) is None
    assert expire_leases(service) == 1
    work_off(service)
    with pytest.raises(LeaseLostError):
        indexing.index(service, stale, lambda: None, lambda: None)
    assert counts(service, batch) == ("finished", 3, 3, 0)


@on_both_databases
def test_a_single_document_goes_first_and_batches_take_turns(service, project, send):
    first = send(project, {"a.jsonl": rows(1_000)}, work=False)
    work_once(service, Lane.INDEX)
    second = send(project, {f"{n}.txt": "Some text" for n in range(750)}, work=False)
    single = send(project, {"now.txt": "Urgent"}, work=False)
    order = [task.batch_id for task in iter(lambda: claim(service), None)]
    assert order == [single.id, *[first.id, second.id] * 3, first.id]


def test_a_long_batch_has_longer_tasks_and_no_larger_share(service, project, send):
    batch = send(project, {"a.jsonl": rows(4_300)}, work=False)
    work_once(service, Lane.INDEX)
    tasks = list(iter(lambda: claim(service), None))
    assert [task.size for task in tasks] == [250] * 4 + [1_000] * 3 + [250, 50]
    assert [task.turn - queue.BANDS["normal"] for task in tasks] == [1, 2, 3, 4, 8, 12, 16, 17, 18]
    expire_leases(service)
    work_off(service)
    assert counts(service, batch) == ("finished", 4_300, 4_300, 0)


def test_a_single_document_is_served_while_a_large_file_is_read(
    service, project, send, monkeypatch
):
    large = send(project, {"a.jsonl": rows(1_200) + " " * 1_000_000}, work=False)
    read, single = reading.read, []

    def read_after_an_upload(*arguments):
        if not single:
            single.append(send(project, {"now.txt": "Urgent"}, work=False))
        read(*arguments)

    monkeypatch.setitem(draining._STAGES, "read", read_after_an_upload)
    work_once(service, Lane.INDEX)
    assert counts(service, single[0])[0] == "finished"
    assert counts(service, large) == ("waiting", 1_200, 0, 0)


def test_while_single_documents_come_a_long_batch_is_stored_in_short_steps(service, project, send):
    urgency_of(service).note()
    batch = send(project, {"a.jsonl": rows(4_300)}, work=False)
    work_once(service, Lane.INDEX)
    assert max(task.size for task in iter(lambda: claim(service), None)) <= 250
    expire_leases(service)
    work_off(service)
    assert counts(service, batch) == ("finished", 4_300, 4_300, 0)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    sizes=st.lists(st.integers(1, 700), min_size=1, max_size=3),
    steps=st.lists(st.sampled_from(["work", "die", "die reading", "cancel"]), max_size=6),
)
def test_whatever_happens_each_document_ends_with_one_result(service, project, send, sizes, steps):
    files = {f"{n}.jsonl": rows(size, f"{n}-") for n, size in enumerate(sizes)}
    batch = send(project, files, work=False)

    def die():
        raise KeyboardInterrupt

    for step in steps:
        if step == "work":
            work_once(service, Lane.INDEX) or work_once(service, Lane.EXTRACT)
        elif step == "cancel":
            with service.database.write() as session:
                if batches.cancel(session, batch.id).failed:
                    session.flush()
                    batches.retry(session, batch.id)
        elif task := claim(service) or claim(service, Lane.EXTRACT):
            if step == "die reading" and task.stage == "read":
                try:
                    reading.read(service, task, lambda: None, die)
                except KeyboardInterrupt:
                    assert counts(service, batch)[0] != "finished"
            expire_leases(service)
    work_off(service)
    assert counts(service, batch) == ("finished", sum(sizes), sum(sizes), 0)
    expected = [f"{n}-{row}" for n, size in enumerate(sizes) for row in range(size)]
    assert [it.id for it in outcomes(service, batch)] == expected


@on_both_databases
def test_cancel_retry_and_delete(service, project, send):
    batch = send(project, {"a.jsonl": rows(300), "b.html": "<p>Slow lane</p>"}, work=False)
    work_once(service, Lane.INDEX)
    work_once(service, Lane.INDEX)
    with service.database.write() as session:
        batches.cancel(session, batch.id)
    assert counts(service, batch) == ("finished", 301, 250, 51)
    assert {it.reason for it in outcomes(service, batch)[250:]} == {Reason.CANCELLED}
    with service.database.write() as session:
        batches.retry(session, batch.id)
    work_off(service)
    assert counts(service, batch) == ("finished", 301, 301, 0)
    removal.remove_batch(service, batch.id)
    assert [count(service, table) for table in (StoredDocument, Result, Chunk)] == [0, 0, 0]
    with service.database.read() as session:
        log = changes.since(session, project.id, 0, 100)
    assert [change.revision for change in log] == list(range(1, len(log) + 1))
    assert len(log[-1].document_ids) == 301


@on_both_databases
def test_an_idempotency_key_names_one_batch(service, project, send):
    options = {"owner_id": 1, "idempotency_key": "k"}
    assert (
        send(project, {"a.txt": "One"}, **options).id
        == send(project, {"a.txt": "One"}, **options).id
    )
    with pytest.raises(ConflictError, match="other files"):
        send(project, {"a.txt": "Two"}, **options)
    assert count(service, Chunk) == 1


def test_uploads_are_refused_past_the_backlog_or_the_rate(service, project, send, monkeypatch):
    send(project, {"a.txt": "One", "b.txt": "Two"}, work=False, owner_id=1)
    for limit, cause in [("TEMOS_MAX_UPLOAD_RATE", "a minute"), ("TEMOS_MAX_BACKLOG", "waiting")]:
        intake.check_capacity(Service(), 2)
        monkeypatch.setenv(limit, "1")
        with pytest.raises(OverloadedError, match=cause):
            intake.check_capacity(Service(), 1)


def test_an_untrained_project_and_an_unknown_encoding_are_refused(service, project, send):
    with service.database.write() as session:
        untrained = projects.create(session, "new", "en")
    with pytest.raises(ConflictError, match="new has no model yet"):
        send(untrained, {"a.txt": "One"})
    with pytest.raises(InputError, match="klingon"):
        send(project, {"a.txt": "One"}, encoding="klingon")


@on_both_databases
def test_blobs_without_an_owner_are_dropped(service):
    data = random.Random(1).randbytes(blobs.CHUNK_BYTES * 2 + 5)
    with blobs.BlobWriter(service.database) as writer:
        kept = writer.add(BytesIO(data))
        with writer.commit():
            pass
        writer.add(BytesIO(data))
    blobs.BlobWriter(service.database).add(BytesIO(data))
    assert count(service, Draft) == 1
    with service.database.write() as session:
        blobs.drop_drafts(session, now())
        with blobs.fetch(session, [kept.key])[kept.key] as file:
            assert file.read() == data
    assert (count(service, Chunk), count(service, Draft)) == (3, 0)


@on_both_databases
def test_workers_and_cancels_side_by_side_keep_the_counts(service, project, send):
    batch = send(
        project, {f"{n}.jsonl": rows(900, f"{n}-") + " " * 10**6 for n in range(4)}, work=False
    )
    with ThreadPoolExecutor(4) as pool:
        running = [pool.submit(work_off, service) for _ in range(4)]
        wait_for(lambda: counts(service, batch)[2], every=0.01)
        with service.database.write() as session:
            batches.cancel(session, batch.id)
        for worker in running:
            worker.result()
        state, total, done, failed = counts(service, batch)
        assert (state, total, total) == ("finished", done + failed, count(service, Result))
        if failed:
            with service.database.write() as session:
                batches.retry(session, batch.id)
        list(pool.map(work_off, [service] * 4))
    assert counts(service, batch) == ("finished", 3_600, 3_600, 0)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_writer_that_freezes_while_copying_is_cut_off(service, monkeypatch):
    class Frozen(list):
        def __iter__(self):
            yield "a", "b"
            monkeypatch.setattr(database, "STALL_SECONDS", 0)
            with service.database.write() as other:
                database.end_stalled_writers(other)

    secrets = PackedRows(service.database, Secret, [{"name": "a", "value": "b"}])
    secrets._values = Frozen(secrets._values)
    with pytest.raises(UnavailableError), service.database.write() as session:
        projects.create(session, "held", "en")
        secrets.insert(session)
    with service.database.write() as session:
        assert projects.create(session, "held", "fr").language == "fr"


@on_both_databases
def test_whatever_a_reader_gives_can_be_stored(service, project, send):
    deep = "[" * 300 + "]" * 300
    long = random.Random(1).randbytes(4_000).hex()
    lines = [
        f'{{"text": "One", "deep": {deep}}}',
        '{"text": "Two \\u0000", "id": "a\\u0000", "k\\u0000": "\\u0000", "n": 1e999}',
        f'{{"text": "Three", "id": "{long}", "title": "{long}", "big": {10**30}}}',
        f'{{"text": "Four", "language": "{long}", "date": "{long}"}}',
        '{"text": "Five \\ud800", "\\udc00": 1}',
        '{"text": "Six"}',
    ]
    batch = send(project, {f"{long}\udcff.jsonl": "\n".join(lines)})
    assert counts(service, batch)[:2] == ("finished", 6)
    assert isinstance(outcomes(service, batch)[-1], Indexed)


def test_a_task_that_met_an_outage_is_handed_back_at_once(service, project, send, monkeypatch):
    def fail(*_):
        raise UnavailableError("the disk is full")

    send(project, {"a.txt": "One"}, work=False)
    monkeypatch.setitem(draining._STAGES, "read", fail)
    with pytest.raises(UnavailableError):
        work_once(service, Lane.INDEX)
    assert claim(service).stage == "read"
