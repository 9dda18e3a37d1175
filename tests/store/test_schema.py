import random
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text
from sqlalchemy.exc import ProgrammingError

from temos.shared.core.errors import InputError, UnavailableError
from temos.shared.operations import monitoring
from temos.shared.queue import tallies
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store import schema
from temos.shared.store.database import Database
from temos.shared.store.tables import all_tables
from temos.shared.store.tables.installation import Secret, Tally
from tests.conftest import on_both_databases
from tests.support.older import load_unmigrated


@on_both_databases
def test_the_migrations_give_the_tables_that_the_code_describes(service):
    with service.database.read() as session:
        assert (
            compare_metadata(MigrationContext.configure(session.connection()), all_tables()) == []
        )


@on_both_databases
def test_processes_may_create_the_tables_at_once(installation):
    assert [process.wait() for process in [installation.start("migrate") for _ in range(3)]] == [
        0
    ] * 3


@on_both_databases
def test_a_newer_database_is_refused_also_by_a_process_that_runs(service):
    with service.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UnavailableError, match=r"format 9999.*upgrade temos"):
        Service()
    with pytest.raises(UnavailableError, match=r"format 9999.*restart"), service.database.write():
        pass


@on_both_databases
def test_only_the_service_and_migrate_upgrade_a_database_in_use(database_url, cli, tmp_path):
    load_unmigrated(Path(__file__).with_name("released") / "0.1.0.backup", database_url)
    older, claim = Database(database_url), text("SELECT size FROM tasks")
    with older.write() as session:
        monitoring.report_alive(session, "elsewhere:1", {Lane.INDEX: 1}, [])
    assert "an older temos is at work" in cli("project", "list").stderr
    backup = tmp_path / "backup"
    assert cli("backup", backup).exit_code == 0
    with closing(Database(f"sqlite:///{backup}")) as copy, copy.read() as session:
        assert schema.stored_version(session) == "0001"
        assert session.scalar(text("SELECT count(*) FROM corpus")) > 0
    with older.read() as session:
        assert session.execute(claim).all() == []
    assert cli("migrate").exit_code == 0
    assert "demo" in cli("project", "list").stdout
    with pytest.raises((UnavailableError, ProgrammingError)), older.read() as session:
        session.execute(claim)
    older.close()


@pytest.mark.parametrize("url", ["nonsense", "mysql://host/db", "sqlite://"])
def test_an_unusable_url_is_named(url):
    with pytest.raises(InputError, match="DATABASE_URL"):
        Database(url)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_postgresql_database_holds_any_text_or_is_refused(postgres, monkeypatch, encoding):
    url = postgres.new_database()
    name = url.partition("@/")[2].partition("?")[0]
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}x ENCODING '{encoding}' TEMPLATE template0")
    monkeypatch.setenv("DATABASE_URL", url.replace(name, f"{name}x"))
    if encoding == "LATIN1":
        with pytest.raises(InputError, match="encoding is LATIN1"):
            Service()
        return
    with Service().database.write() as session:
        session.add(Secret(name="ž", value="Ελλάδα"))
        assert session.scalar(select(Secret.value).filter_by(name="ž")) == "Ελλάδα"


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_key_too_long_to_index_is_not_taken_for_an_outage(service):
    with pytest.raises(InputError, match="too long"), service.database.write() as session:
        session.add(Secret(name=random.Random(1).randbytes(3_000).hex(), value=""))


@on_both_databases
def test_old_tallies_are_folded_and_the_totals_stay(service):
    with service.database.write() as session:
        for minute in range(1, 6):
            tallies.add(session, minute, "done", minute, 2.0 * minute)
        monitoring.forget_old(session)
        status = monitoring.status(session)
        assert (status.outcomes, status.latency_seconds) == ({"done": 15}, 30.0)
        assert session.scalar(select(func.count(Tally.minute))) == 1
