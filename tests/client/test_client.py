import datetime
from dataclasses import replace
from types import SimpleNamespace

import pytest
from flask import request

import temos
from temos.client.shapes import BatchStatus, ResultLine
from temos.shared.core import retries
from temos.shared.core.errors import InputError, OverloadedError
from tests.support.web_fixtures import serving
from tests.support.work import work_off

COD = "The fishing quota for cod is reduced."


@pytest.fixture
def remote(app, demo, token, monkeypatch):
    """A client that loses the first answer to each of its calls, after the service has acted."""
    lost = set()

    @app.after_request
    def lose_every_other(response):
        lost.symmetric_difference_update([request.url])
        return app.response_class(status=502) if request.url in lost else response

    monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=lambda _: None))
    with serving(app) as url, temos.Client(url, token) as client:
        yield client


def test_batches_are_stored_once_and_read(remote, service, tmp_path):
    (path := tmp_path / "a.txt").write_text(COD)
    fields = [{"id": "a", "metadata": {"shelf": 7}}, {"id": "b", "title": "Cod"}]
    files = remote.upload("demo", [path, ("b.txt", COD.encode())], fields=fields, priority="low")
    texts = remote.send("demo", [{"id": "c", "text": COD}], name="Texts", priority="high")
    assert [it["priority"] for it in remote.batches("demo")] == ["high", "low"]
    assert files.keys() == BatchStatus.__annotations__.keys()
    with pytest.raises(TimeoutError):
        remote.wait(files["id"], timeout=0)
    assert remote.cancel(texts["id"])["cancelled"]
    assert not remote.retry(texts["id"])["cancelled"]
    work_off(service)
    assert [remote.wait(it["id"])["done"] for it in (files, texts)] == [2, 1]
    first, second = remote.results(files["id"], limit=2)
    assert (first["id"], first["metadata"], second["title"]) == ("a", {"shelf": 7}, "Cod")
    assert len(first["descriptors"]) == 2
    assert first.keys() <= ResultLine.__annotations__.keys()


def test_a_document_lives_under_its_own_id(remote, service):
    name, day = "/acts/../ž 7?%2F#", datetime.date(2024, 7, 1)
    line = remote.put("demo", name, COD, metadata={"shelf": 7}, wait=5)
    assert (line["id"], bool(line["descriptors"])) == (name, True)
    assert line.keys() <= ResultLine.__annotations__.keys()
    assert (
        remote.put("demo", name, file=("a.txt", b"Cod"), title="New", date=day)["state"] == "queued"
    )
    work_off(service)
    assert [remote.get("demo", name)[it] for it in ("title", "date")] == ["New", "2024-07-01"]
    *_, page = remote.changes("demo")
    remote.delete("demo", name)
    later = [it for each in remote.changes("demo", page["cursor"]) for it in each["changes"]]
    assert [(it["type"], it["id"]) for it in later] == [("deleted", name)]
    with pytest.raises(temos.NotFoundError):
        remote.get("demo", name)
    with pytest.raises(InputError, match="part of an address"):
        remote.delete("demo", "..")


def test_a_caller_may_choose_not_to_wait_for_room(site, token, demo, service):
    service.settings = replace(service.settings, max_backlog=0)
    with pytest.raises(OverloadedError, match="waiting already") as refused:
        temos.Client(site, token, overload_seconds=0).send("demo", [{"text": COD}])
    assert refused.value.retry_after == 30
