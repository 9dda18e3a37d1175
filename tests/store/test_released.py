"""What a release stored must open in every later one.

`released` has, for each release, a backup of the demo project in use, and what the API answered
about it then. `python -m tests.release` makes them. Never make them again once that release is out.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from temos.shared.store.tables import all_tables
from tests.conftest import on_both_databases
from tests.release.backup import answer
from tests.support.work import work_off

each_release = pytest.mark.parametrize(
    "backup", sorted(Path(__file__).with_name("released").glob("*.backup")), ids=lambda it: it.stem
)


def still_says(now, then):
    """Later answers may have more fields."""
    if isinstance(then, dict):
        return all(name in now and still_says(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(still_says, now, then))
    return now == then


def kept(backup):
    return json.loads(backup.with_suffix(".json").read_text("utf-8"))


def scores(result):
    return [it["uri"] for it in result["descriptors"]], [
        it["score"] for it in result["descriptors"]
    ]


@on_both_databases
@each_release
def test_a_backup_restores_whole(backup, service, cli, request):
    assert cli("restore", backup).exit_code == 0
    client = request.getfixturevalue("client")
    for path, then in kept(backup).items():
        assert not path.startswith("/") or still_says(answer(client, path), then), path
    with closing(sqlite3.connect(f"{backup.as_uri()}?immutable=1", uri=True)) as file:
        names = {name for (name,) in file.execute("SELECT name FROM sqlite_master")}
        with service.database.read() as session:
            for name in all_tables().tables.keys() & names - {"tallies"}:
                count = f'SELECT count(*) FROM "{name}"'
                assert session.scalar(text(count)) >= file.execute(count).fetchone()[0], name


def test_what_the_first_release_accepted_stays_so_and_is_audited(home, request):
    shutil.copy(Path(__file__).with_name("released") / "0.1.0.backup", home / "temos.db")
    with closing(sqlite3.connect(home / "temos.db")) as database, database:
        database.execute("UPDATE projects SET precision_target = 0.9, auto_accept = 1")
        unreviewed = "SELECT document_id FROM results EXCEPT SELECT document_id FROM reviews"
        [(first,), (second,), *_] = database.execute(unreviewed)
        database.execute("UPDATE results SET weakest = 0.9 * (document_id = ?)", [first])
    client = request.getfixturevalue("client")
    states = [client.get(f"/api/v1/documents/{it}").json["state"] for it in (first, second)]
    assert states == ["accepted", "waiting"]
    assert client.get("/api/v1/projects/demo/acceptance").json["pending"]
    assert client.post("/api/v1/projects/demo/acceptance/withdraw", json={}).json["withdrawn"] == 1


@each_release
def test_a_database_opens_suggests_the_same_and_does_its_waiting_work(backup, home, request):
    shutil.copy(backup, home / "temos.db")
    service, client = map(request.getfixturevalue, ("service", "client"))
    said = kept(backup)
    # The first release kept no suggestions but those of its documents.
    first = said["/documents/1"]
    asked = said.get("suggestions") or {f"/projects/demo/suggestions#{first['text']}": first}
    for path, then in asked.items():
        uris, expected = scores(then)
        assert scores(answer(client, path)) == (uris, pytest.approx(expected, abs=0.01))
    work_off(service)
    for path, then in said.get("after work", {}).items():
        assert still_says(answer(client, path), then), path
