import shutil
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

import temos
from temos.shared.batches import batches, documents
from temos.shared.core.errors import ConflictError
from temos.shared.operations import removal
from temos.shared.operations.demo import corpus_path, samples_path, thesaurus_path
from temos.shared.projects.model_files import TRUSTED_SECONDS
from temos.shared.service.service import Service
from temos.shared.store.tables import all_tables
from temos.shared.store.tables.batches import StoredDocument, Tombstone
from tests.conftest import on_both_databases
from tests.support.work import work_off

FILES = {"ąžuolas.txt": "Quotas for cod in the Baltic", "empty.txt": "", "page.html": "<p>Milk</p>"}
REUSED = Tombstone.document_id == StoredDocument.id


def contents(service):
    tables = [it for it in all_tables().sorted_tables if it.name not in {"secrets", "workers"}]
    with service.database.read() as session:
        return {it.name: sorted(map(repr, session.execute(select(it)))) for it in tables}


@on_both_databases
def test_a_backup_moves_everything_to_postgresql(
    service, demo, send, token, cli, postgres, tmp_path, monkeypatch
):
    send(demo, FILES)
    removal.remove_batch(service, send(demo, FILES).id)
    waiting = send(demo, FILES, work=False)
    before = cli("index", "demo", samples_path).stdout
    assert cli("backup", tmp_path / "all.backup").exit_code == 0
    assert (tmp_path / "all.backup").stat().st_mode & 0o077 == 0
    assert "exists already" in cli("backup", tmp_path / "all.backup").stderr

    monkeypatch.setenv("TEMOS_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("DATABASE_URL", postgres.new_database())
    assert cli("restore", tmp_path / "all.backup").exit_code == 0
    moved = Service()
    assert contents(moved) == contents(service)
    assert cli("index", "demo", samples_path).stdout == before
    assert cli("add", "demo", samples_path).exit_code == 0
    assert cli("add", "second", corpus_path).exit_code == 0
    work_off(moved)
    assert len(list(documents.batch_results(moved.database, waiting.id))) == 3
    with moved.database.read() as session:
        assert not session.scalar(select(Tombstone).join(StoredDocument, REUSED))

    assert "--replace" in cli("restore", tmp_path / "all.backup").stderr
    assert cli("restore", tmp_path / "all.backup", "--replace").exit_code == 0
    assert contents(moved) == contents(service)
    moved.database.close()


@pytest.mark.parametrize("kept", [0, 50, 200_000])
def test_a_damaged_backup_changes_nothing(service, demo, cli, tmp_path, kept):
    cli("backup", file := tmp_path / "all.backup")
    file.write_bytes(file.read_bytes()[:kept])
    before = contents(service)
    assert "not a temos backup, or it is damaged" in cli("restore", file, "--replace").stderr
    assert contents(service) == before


@on_both_databases
def test_retention_drops_what_is_old_and_spares_what_is_in_use(service, demo, send, cli):
    old = send(demo, FILES)
    temos.train("demo", temos.Document("x", "Cod", descriptors=("fisheries",)), activate=True)
    waiting = send(demo, FILES, work=False)
    assert "Files dropped: 0" in cli("prune", "--originals", 1).stderr
    assert (
        "Files dropped: 3\nModels deleted: 1"
        in cli("prune", "--originals", 0, "--models", 0).stderr
    )
    assert len(list(documents.batch_results(service.database, old.id))) == 3
    with pytest.raises(ConflictError, match="were dropped"), service.database.write() as session:
        batches.retry(session, old.id)
    assert "Batches deleted: 1" in cli("prune", "--batches", 0).stderr
    with service.database.read() as session:
        assert batches.get(session, waiting.id).total == 3
    assert cli("index", "demo", samples_path).exit_code == 0


@on_both_databases
def test_old_imports_become_final_and_leave_nothing_behind(service, cli, tmp_path):
    def imported(text, descriptor, **options):
        document = temos.Document("a", text, language="en", descriptors=(descriptor,))
        return temos.train("small", [document], method="labels", **options)

    imported("Cod", "fisheries", thesaurus=thesaurus_path)
    imported("Cod", "fishing quota")
    imported("Herring", "fisheries", replace=True)
    imported("Herring", "fishing quota", thesaurus=shutil.copy(thesaurus_path, tmp_path / "2.ttl"))
    before = contents(service)
    assert before["corpus_covered"] and before["corpus_replaced"]
    assert "made final: 0" in cli("prune", "--undo", 1).stderr
    assert "made final: 6" in cli("prune", "--undo", 0).stderr
    after = contents(service)
    assert not after["imports"] + after["corpus_covered"] + after["corpus_replaced"]
    assert len(after["chunks"]) == len(before["chunks"]) - 1
    assert cli("imports", "undo", "small", imported("Herring", "forest").import_id).exit_code == 0
    [entry] = contents(service)["corpus"]
    assert "Herring" in entry and "fishing-quota" in entry


def test_a_damaged_model_file_is_fetched_again(service, demo, home):
    def indexed():
        return service.model(demo).index([temos.Document("a", "Quotas for cod")])

    before = indexed()
    for path in (home / "models" / demo.active_model).glob("*.npy"):
        with path.open("r+b") as file:
            file.seek(-1, 2)
            file.write(b"\x7f")
    time.sleep(TRUSTED_SECONDS)
    assert indexed() == before


def test_doctor_finds_work_without_workers_and_a_silent_broker(demo, send, cli, monkeypatch, home):
    assert cli("doctor").exit_code == 0
    assert cli("doctor", "--this-host").exit_code == 1
    send(demo, FILES, work=False)
    monkeypatch.setenv("REDIS_URL", f"unix://{home}/none.sock")
    result = cli("doctor")
    faults = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("fault")]
    assert (result.exit_code, faults) == (1, ["broker", "index", "extract"])


@on_both_databases
def test_metrics_count_outcomes_and_backlog(demo, send, client):
    send(demo, FILES)
    send(demo, FILES, work=False)
    families = text_string_to_metric_families(client.get("/metrics").text)
    values = {(it.name, *it.labels.values()): it.value for each in families for it in each.samples}
    assert values["temos_documents_indexed_total",] == 2
    assert values["temos_documents_failed_total", "empty"] == 1
    assert values["temos_backlog", "index"] + values["temos_backlog", "extract"] == 3
    assert values["temos_project_backlog", "index", "demo"] == values["temos_backlog", "index"]
    assert values["temos_latency_seconds_bucket", "900.0"] == 3
    assert values["temos_latency_seconds_count",] == 3
    assert values["temos_oldest_waiting_seconds",] > 0
    assert "No worker is alive" in client.get("/operations").text
    assert client.get("/readyz").status_code == 200
