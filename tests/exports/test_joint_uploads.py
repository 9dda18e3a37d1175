import csv
import io
import json
import zipfile

import pymarc
import pytest

from temos.client.client import Client
from temos.shared.batches import batches, intake, visibility
from temos.shared.core.batching import GROUP_ITEMS
from temos.shared.projects import projects
from temos.workers import reading
from tests.conftest import on_both_databases
from tests.exports.test_enriching import COD, UNLABELLED
from tests.exports.test_export import sheets
from tests.support.work import work_off

API = "/api/v1"


@pytest.fixture
def dewey(demo, cli, tmp_path):
    classes = tmp_path / "classes.tsv"
    classes.write_text("<http://dewey.info/class/639/>\tfishing quota\t639\n")
    assert cli("train", "dewey", "--thesaurus", classes, "--language", "en").exit_code == 0


def upload(client, also, project="demo", key="k"):
    files = [(io.BytesIO(UNLABELLED.as_marc()), "a.mrc"), (io.BytesIO(COD.encode()), "b.txt")]
    return client.post(
        f"{API}/projects/{project}/batches",
        data={"files": files, "also": also},
        headers={"Idempotency-Key": key},
    )


def given(client, batch):
    """For each record, whether it has a class and whether it has a subject from temos."""
    data = client.get(f"{API}/batches/{batch}/export?format=marc").data
    return [
        tuple(any(field.get("8") for field in it.get_fields(tag)) for tag in ("082", "650"))
        for it in pymarc.MARCReader(data)
    ]


@on_both_databases
def test_one_upload_gives_one_merged_record(dewey, service, client, client_as, cli):
    assert 'name="also" value="dewey"' in client.get("/projects/demo/upload").text
    sent = upload(client, "dewey,demo").json
    own, other = sent["id"], sent["also"]["dewey"]
    assert upload(client, "dewey").json["also"] == {"dewey": other}
    assert client.get(f"{API}/batches/{own}/export?format=marc").status_code == 409
    work_off(service)
    assert given(client, own) == given(client, other) == [(True, True)] * 2
    assert f"/batches/{other}" in client.get(f"/batches/{own}").text
    assert 'tag="082"' in cli("export", "demo", "--batch", own, "--format", "marcxml").stdout
    line = client.get(f"{API}/batches/{other}/export").data.splitlines()[0]
    assert [it["notation"] for it in json.loads(line)["descriptors"]] == ["639"]

    outsider = client_as("indexer", "demo", name="outsider")
    assert given(outsider, own) == [(False, True)] * 2
    assert outsider.get(f"{API}/batches/{own}").json["also"] == {}
    assert "dewey" not in outsider.get("/projects/demo/upload").text
    assert upload(outsider, "dewey").status_code == upload(outsider, "none").status_code == 404

    assert client.delete(f"{API}/batches/{own}").status_code == 204
    assert given(client, other) == [(True, False)] * 2


def test_each_project_cancels_its_own_and_a_refusal_stores_nothing(dewey, service, client):
    assert upload(client, "", "dewey", "used").status_code == 202
    assert "other projects" in upload(client, "dewey", key="used").text
    assert client.get(f"{API}/projects/demo/batches").json["items"] == []
    sent = upload(client, "dewey").json
    assert client.post(f"{API}/batches/{sent['also']['dewey']}/cancel").status_code == 200
    work_off(service)
    assert given(client, sent["id"]) == [(False, True)] * 2


def test_an_uploaded_table_comes_back_with_each_row_and_project(dewey, demo, service, client, send):
    table = (
        f'Nr;Abstract;Subject;Shelf\n007;"{COD}";cod;=A\n007;"{COD}";eel;B\n'
        f'8;;;C\n9;"{COD} Again.";;D\n'
    )
    data = {"files": (io.BytesIO(table.encode()), "a.csv"), "also": "dewey", "column": "id=Nr"}
    batch = client.post(f"{API}/projects/demo/batches", data=data).json["id"]
    work_off(service)
    url = f"{API}/batches/{batch}/export?format=table-"
    text = client.get(f"{url}csv").data.decode("utf-8-sig")
    rows = [*csv.DictReader(io.StringIO(text), delimiter=";")]
    assert [it["Shelf"] for it in rows] == ["'=A", "B", "C", "D"]
    assert [it["temos dewey notations"] for it in rows] == ["639", "639", "", "639"]
    assert [bool(it["temos demo uris"]) for it in rows] == [True, True, False, True]
    assert ["empty" in it["temos error"] for it in rows] == [False, False, True, False]
    workbook = client.get(f"{url}xlsx").data
    assert sheets(workbook)[0][1][:4] == ("007", COD, "cod", "=A")
    assert "table-xlsx" in client.get(f"/batches/{batch}/export").text

    again = send(demo, {"b.xlsx": workbook}).id
    [sheet] = sheets(client.get(f"{API}/batches/{again}/export?format=table-xlsx").data)
    assert sorted(sheet[0]) == sorted(rows[0])
    assert [bool(it[sheet[0].index("temos demo uris")]) for it in sheet[1:3]] == [True, True]

    assert client.delete(f"{API}/projects/demo/documents/9").status_code == 204
    assert client.get(f"{url}csv").status_code == 409
    for other in ("projects/demo", f"batches/{send(demo, {'a.txt': COD}).id}"):
        assert client.get(f"{API}/{other}/export?format=table-csv").status_code == 422


@pytest.fixture
def joint(demo, service):
    """Sends files to the demo and to another project, and gives the two batches' ids."""
    with service.database.write() as session:
        other = projects.create(session, "other", "en", search_only=True)

    def send(files):
        streams = [(name, io.BytesIO(data)) for name, data in files.items()]
        batch = intake.accept(service, demo, streams, also=[other])
        with service.database.read() as session:
            return batch.id, visibility.companions(session, None, batch)[0][1].id

    return send


def counts(service, batch_id):
    with service.database.read() as session:
        batch = batches.get(session, batch_id)
    return batch.state, batch.total, batch.done


@on_both_databases
def test_each_file_is_read_once(joint, service, monkeypatch):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("c.mrc", UNLABELLED.as_marc())
    read, ended = [], reading._ended
    monkeypatch.setattr(reading, "_ended", lambda it, *rest: read.append(it) or ended(it, *rest))
    sent = joint({"a.txt": COD.encode(), "b.txt": b"Eel", "c.zip": packed.getvalue()})
    work_off(service)
    assert [counts(service, it) for it in sent] == [("finished", 3, 3)] * 2
    assert sorted(it.name for it in read) == ["a.txt", "b.txt", "c.zip", "c.zip/c.mrc"]


@pytest.mark.parametrize("cancelled", [0, 1])
def test_reading_goes_on_for_one_project_when_the_other_cancels(
    joint, service, monkeypatch, cancelled
):
    sent = joint({"a.jsonl": b"".join(b'{"text": "Cod %d"}\n' % n for n in range(9))})
    commit = reading._Step.commit

    def commit_and_cancel(step, final):
        commit(step, final=final)
        with service.database.write() as session:
            batches.cancel(session, sent[cancelled])

    with monkeypatch.context() as patched:
        patched.setattr(reading, "_GROUPS_PER_COMMIT", 4 / GROUP_ITEMS)
        patched.setattr(reading._Step, "commit", commit_and_cancel)
        work_off(service)
    assert counts(service, sent[not cancelled]) == ("finished", 9, 9)
    assert counts(service, sent[cancelled]) == ("finished", 5, 0)
    with service.database.write() as session:
        batches.retry(session, sent[cancelled])
    work_off(service)
    assert counts(service, sent[cancelled]) == ("finished", 9, 9)


def test_the_commands_and_the_client_take_several_projects(
    demo, service, cli, site, token, client, tmp_path
):
    (old := tmp_path / "old.txt").write_text(COD)
    (new := tmp_path / "new.txt").write_text(f"{COD} Again.")
    cli("add", "demo", old)
    told = cli("add", "demo,other", old, new).stderr
    assert (told.count("1 documents in demo"), told.count("1 documents in other")) == (1, 2)

    command = "submit", "demo,other", new, "--url", site, "--token", token
    own, other = cli(*command).stdout.split()
    assert client.post(f"{API}/batches/{other}/cancel").json["project"] == "other"
    assert cli(*command).stdout.split() == [own, other]
    work_off(service)
    lines = [*map(json.loads, cli(*command, "--wait").stdout.splitlines())]
    assert [(it["project"], "error" in it) for it in lines] == [("demo", False), ("other", False)]
    client.delete(f"{API}/batches/{own}")
    anew, same = cli(*command).stdout.split()
    client.delete(f"{API}/batches/{other}")
    still, last = cli(*command).stdout.split()
    assert (same, still, len({own, other, anew, last})) == (other, anew, 4)

    with Client(site, token) as remote:
        assert [*remote.upload("demo", [new], also=["other"])["also"]] == ["other"]
        assert [*remote.send("demo", [{"text": COD}], also="other")["also"]] == ["other"]
