import csv
import io
import json

import pytest

from temos.shared.core.documents import Document, ReadingWarning, WarningCode
from temos.shared.core.messages import Message
from temos.shared.formats import reading
from tests.conftest import on_both_databases
from tests.support.acceptance import open_gate
from tests.support.work import work_off

TEXT = "The fishing quota for cod is halved. Fishing vessels shall record each catch of cod."
CAUSE = Message("over the limit of %(limit)s", limit="3")
SHOWN = [{"code": "part_skipped", "message": "over the limit of 3"}]


@pytest.fixture(autouse=True)
def warning_reader(monkeypatch):
    extract = reading.extract

    def warned(name, *others, **options):
        document = extract(name, *others, **options)
        if "cut" in name:
            document.warnings = (ReadingWarning(WarningCode.PART_SKIPPED, CAUSE),)
        return document

    monkeypatch.setattr(reading, "extract", warned)


@on_both_databases
def test_a_warning_reaches_results_pages_and_exports_and_bars_acceptance(
    service, demo, send, client
):
    batch = send(demo, {"cut.txt": TEXT, "whole.txt": TEXT})
    open_gate(service, demo, 0.1)

    for path in (f"batches/{batch.id}/results", "projects/demo/export?format=jsonl"):
        lines = client.get(f"/api/v1/{path}").text.splitlines()
        assert [json.loads(line)["warnings"] for line in lines] == [SHOWN, []]
    table = csv.DictReader(io.StringIO(client.get("/api/v1/projects/demo/export?format=csv").text))
    assert [row["warnings"] for row in table] == [f"part_skipped: {CAUSE}", ""]

    marc = client.get("/api/v1/projects/demo/export?format=marcxml").text
    assert (marc.count('tag="588"'), CAUSE in marc) == (1, True)

    cut, whole = client.get(f"/api/v1/batches/{batch.id}/documents").json["items"]
    assert (cut["warnings"], whole["warnings"]) == (SHOWN, [])
    sheets = [client.get(f"/api/v1/documents/{it['document']}/review").json for it in (cut, whole)]
    assert [sheet["state"] for sheet in sheets] == ["waiting", "accepted"]
    assert not any(line["accepted"] for line in sheets[0]["descriptors"])
    page = f"/documents/{cut['document']}"
    for path in (page, f"{page}/review", f"/batches/{batch.id}"):
        assert CAUSE in client.get(path).text
        assert CAUSE not in client.get(path, headers={"Accept-Language": "lt"}).text


def test_a_file_with_unread_pages_is_read_when_it_is_sent_again(service, demo, client, monkeypatch):
    address = "/api/v1/projects/demo/documents/a"

    def warnings():
        client.put(address, data={"file": (io.BytesIO(TEXT.encode()), "a.txt")})
        work_off(service)
        return [it["code"] for it in client.get(address).json["warnings"]]

    with monkeypatch.context() as patch:
        part = Document("a.txt", TEXT, warnings=(ReadingWarning(WarningCode.PAGES_UNREAD, CAUSE),))
        patch.setattr(reading, "extract", lambda *_: part)
        assert warnings() == ["pages_unread"]
    assert warnings() == []


@on_both_databases
def test_a_retry_reads_unread_pages_in_place_unless_they_were_reviewed(
    service, demo, send, client, monkeypatch
):
    def listed():
        return client.get(f"/api/v1/batches/{batch.id}/documents").json["items"]

    warnings = (ReadingWarning(WarningCode.PAGES_UNREAD, CAUSE),)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "extract", lambda name, *_: Document(name, "See", warnings=warnings))
        batch = send(demo, {"a.txt": TEXT, "b.txt": TEXT})
    before, draft = listed(), {"version": 0, "verdicts": [], "finished": False}
    client.put(f"/api/v1/documents/{before[1]['document']}/review", json=draft)
    search = "/api/v1/projects/demo/search?q=halved"
    assert not client.get(search).json["hits"]
    assert "Retry the unread pages" in client.get(f"/batches/{batch.id}").text

    assert client.post(f"/api/v1/batches/{batch.id}/retry").json["state"] != "finished"
    work_off(service)

    read, reviewed = listed()
    assert (read["document"], read["warnings"]) == (before[0]["document"], [])
    assert read["descriptors"]
    assert reviewed["warnings"]
    assert client.get(search).json["total"] == 1
    counts = client.get(f"/api/v1/batches/{batch.id}").json
    assert (counts["state"], counts["total"], counts["done"]) == ("finished", 2, 2)
    assert client.post(f"/api/v1/batches/{batch.id}/retry").status_code == 409


def test_the_command_prints_warnings(demo, cli, tmp_path):
    (path := tmp_path / "cut.txt").write_text(TEXT)
    assert f"warning: {CAUSE}" in cli("index", "demo", path).stdout
    assert json.loads(cli("index", "demo", path, "--format", "jsonl").stdout)["warnings"] == SHOWN
