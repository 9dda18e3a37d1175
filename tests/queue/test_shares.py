"""Priorities, quotas and the latency histogram."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO

import pytest

from temos.shared.batches import quotas
from temos.shared.batches.versions import OwnId
from temos.shared.core.documents import Document
from temos.shared.core.errors import OverloadedError
from temos.shared.operations import monitoring, singles
from temos.shared.projects import projects
from temos.shared.queue import tallies, tasks
from temos.shared.queue.tasks import Lane
from tests.conftest import on_both_databases
from tests.support.work import work_off

BATCHES = "/api/v1/projects/plain/batches"


@pytest.fixture
def project(service):
    with service.database.write() as session:
        return projects.create(session, "plain", "en", search_only=True)


def upload(client, documents=1, **fields):
    lines = "\n".join(json.dumps({"text": f"Text {n}"}) for n in range(documents))
    return client.post(BATCHES, data={"files": (BytesIO(lines.encode()), "a.jsonl"), **fields})


@on_both_databases
def test_a_higher_priority_goes_first_and_a_lower_one_still_moves(service, project, send):
    def served(claims):
        with service.database.write() as session:
            order = [names[tasks.claim(session, Lane.EXTRACT).batch_id] for _ in range(claims)]
        return {name: order.count(name) for name in order}

    files = {f"{n}.pdf": b"%PDF-1.4" for n in range(16)}
    names = {send(project, files, work=False, priority=it).id: it for it in ("low", "normal")}
    assert served(10) == {"normal": 9, "low": 1}
    names[send(project, files, work=False, priority="high").id] = "high"
    names[send(project, {"a.pdf": b"%PDF-1.4"}, work=False, priority="low").id] = "low"
    assert served(20) == {"high": 16, "normal": 2, "low": 2}
    names[send(project, {"a.pdf": b"%PDF-1.4"}, work=False).id] = "single"
    assert served(1) == {"single": 1}


def test_an_upload_names_its_priority(project, client, cli, tmp_path):
    assert upload(client).json["priority"] == "normal"
    assert upload(client, priority="Low").json["priority"] == "low"
    put = client.put("/api/v1/projects/plain/documents/a?priority=low", json={"text": "Cod"})
    (file := tmp_path / "a.txt").write_text("Cod")
    for batch in (put.json["batch"], cli("add", "plain", file, "--priority=low").stdout.strip()):
        assert client.get(f"/api/v1/batches/{batch}").json["priority"] == "low"
    assert "high, normal, low" in upload(client, priority="9").json["detail"]


@on_both_databases
def test_a_quota_stops_only_its_account(service, project, client, client_as, cli):
    ona, jonas = (client_as("uploader", "plain", name=name) for name in ("ona", "jonas"))
    cli("user", "change", "ona", "--max-waiting", 2)
    assert [upload(ona, 3).status_code for _ in range(3)] == [202, 202, 429]
    assert upload(jonas).status_code == 202
    work_off(service)
    assert client.patch("/api/v1/users/ona", json={"max_daily": 7}).json["max_waiting"] == 2
    assert upload(ona).status_code == 202
    refused = ona.put("/api/v1/projects/plain/documents/a?wait=1", json={"text": "Cod"})
    assert (refused.status_code, "in 24 hours" in refused.json["detail"]) == (429, True)
    assert "Retry-After" in refused.headers
    assert ona.patch("/api/v1/users/ona", json={"max_daily": 0}).status_code == 403
    assert "2 / 7" in client.get("/users").text
    client.post("/users/ona", data={"max_waiting": "", "max_daily": ""})
    assert upload(ona).status_code == 202


@on_both_databases
def test_a_daily_quota_is_neither_passed_nor_given_back(service, project, client, client_as):
    def allow(documents):
        client.patch("/api/v1/users/ona", json={"max_daily": documents})
        quotas.resume(service.database)
        work_off(service)
        return [ona.get(batch).json[it] for it in ("done", "over_quota", "state")]

    def put(number):
        own = OwnId(project.id, (ona if number % 2 else client).account.id, str(number), None)
        with suppress(OverloadedError):
            return singles.put_text(service, project, own, Document(own.name, "Cod"), at_once=False)

    ona = client_as("uploader", "plain", name="ona")
    keyed = {"json": [{"text": f"Text {n}"} for n in range(5)], "headers": {"Idempotency-Key": "k"}}
    batch = ona.post(BATCHES, **keyed).location
    assert allow(3) == allow(3) == [3, True, "running"]
    assert ona.post(BATCHES, **keyed).location == batch
    assert "daily quota" in ona.get(batch.removeprefix("/api/v1")).text
    assert allow(5) == [5, False, "finished"]
    assert ona.delete(batch).status_code == 204
    assert upload(ona).status_code == 429
    client.patch("/api/v1/users/ona", json={"max_daily": 8})
    with ThreadPoolExecutor(12) as threads:
        taken = [bool(it) for it in threads.map(put, range(12))]
    assert (sum(taken[::2]), sum(taken[1::2])) == (6, 3)


def test_latencies_stay_in_their_buckets_when_minutes_are_folded(service):
    with service.database.write() as session:
        for minute, (documents, each) in enumerate([(3, 0.04), (2, 0.7), (1, 0.9), (4, 1e6)], 1):
            tallies.add(session, minute, "done", documents, documents * each)
        monitoring.forget_old(session)
        counts = tallies.histogram(session)
    assert [counts[bound] for bound in (0.025, 0.05, 0.5, 1, float("inf"))] == [0, 3, 3, 6, 10]
