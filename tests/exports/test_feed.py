"""A mirror that follows the feed has the export, whatever changes it."""

import io
import re
from datetime import UTC, datetime

from temos.shared.batches import restating
from temos.shared.operations import project_settings
from temos.shared.operations.demo import thesaurus_path
from temos.shared.revising import steps
from temos.shared.store.tables.base import now
from tests.batches.test_own_ids import API, COD, RAIL, exported, put, review, uris
from tests.conftest import on_both_databases
from tests.support.mirror import Mirror
from tests.support.work import work_off


def mirror_of(client, limit=2):
    return Mirror(lambda query: client.get(f"{API}/changes", query_string=query).json, limit)


@on_both_databases
def test_every_change_is_told_and_since_agrees(service, demo, client):
    cod, rail = put(client, "cod", text=COD).json, put(client, "rail", text=RAIL).json
    mirror, moment = mirror_of(client), None

    def told():
        nonlocal moment
        restating.advance(service.database)
        changed = {it["id"] for it in mirror.catch_up() if it["type"] == "changed"}
        assert not mirror.differences(client.get(f"{API}/export").text.splitlines())
        since = client.get(f"{API}/export", query_string={"since": moment}).text
        assert since.count("\n") == len(changed)
        moment = datetime.now(UTC).isoformat()
        return changed

    assert told() == {"cod", "rail"}
    assert told() == set()
    best = cod["descriptors"][0]
    project_settings.change(service, demo.id, {"excluded": [best["uri"]]})
    assert "cod" in told()
    project_settings.change(service, demo.id, {"excluded": []})
    assert "cod" in told()

    # The mirror reads a line under a setting that is taken back before any pass has seen it.
    put(client, "rail", text=RAIL, title="Trains")
    project_settings.change(service, demo.id, {"least_descriptors": 9}, seconds=0)
    mirror.catch_up()
    project_settings.change(service, demo.id, {"least_descriptors": None}, seconds=0)
    assert "rail" in told()

    review(client, cod["document"])
    assert told() == {"cod"}
    steps.catch_up(service, demo.id)
    told()
    review(client, cod["document"])  # The next revision leaves the other line's scores as they are.
    steps.catch_up(service, demo.id)
    assert told() == {"cod", "rail"}
    client.post(f"{API}/bulk-edits?q=railway", json={"add": best["uri"]})
    assert told() == {"rail"} and best["uri"] in uris(exported(client)[1])

    release = thesaurus_path.read_bytes().replace(best["label"].encode(), b"a new name")
    client.post(f"{API}/thesaurus", data={"file": (io.BytesIO(release), thesaurus_path.name)})
    work_off(service)
    assert told() == {"cod", "rail"} and "a new name" in str(mirror.lines)

    since = f"{API}/export?level=domains&since={now():%Y-%m-%dT%H:%M:%S.%f}"
    release = re.sub(rb"euvoc:domain :[0-9]+", b"euvoc:domain :10", release)
    before = client.get(f"{API}/export?level=domains").text.splitlines()
    client.post(f"{API}/thesaurus", data={"file": (io.BytesIO(release), thesaurus_path.name)})
    work_off(service)
    told()
    after = client.get(f"{API}/export?level=domains").text.splitlines()
    assert {*client.get(since).text.splitlines()} >= {*after} - {*before} != set()

    client.delete(f"{API}/documents/rail")
    assert mirror.catch_up() == [{"type": "deleted", "document": rail["document"], "id": "rail"}]


def test_an_uploader_follows_only_their_own_and_cursors_expire(demo, client, client_as, cli):
    ona = client_as("uploader")
    hers, late = mirror_of(ona), mirror_of(client)
    hers.catch_up(), late.catch_up()
    for sender in (client, ona):
        put(sender, sender.account.name, text=COD)
        sender.delete(f"{API}/documents/{sender.account.name}")
    assert {it["id"] for it in hers.catch_up()} == {ona.account.name}
    cli("prune", "--deletions", 0)
    assert hers.catch_up() == []
    for cursor, status in (
        (late.cursor, 410),
        ("0" * 12 + "-0-0", 410),
        ("x", 422),
        ("latest", 200),
    ):
        assert client.get(f"{API}/changes?cursor={cursor}").status_code == status
