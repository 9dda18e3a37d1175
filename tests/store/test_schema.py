import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from shared.errors import InputError, UnavailableError
from shared.service import Service
from shared.store.database import Database
from shared.store.tables import all_tables
from tests.conftest import on_both_databases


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


def test_a_newer_database_is_refused(service):
    with service.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UnavailableError, match=r"format 9999.*upgrade temos"):
        Service()


@pytest.mark.parametrize("url", ["nonsense", "mysql://host/db", "sqlite://"])
def test_an_unusable_url_is_named(url):
    with pytest.raises(InputError, match="DATABASE_URL"):
        Database(url)
