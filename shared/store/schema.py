"""The database's format version, and the migrations that bring it up to date."""

from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from sqlalchemy import exists, inspect, select, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from temos.shared.core.errors import InputError, UnavailableError
from temos.shared.core.messages import Message
from temos.shared.store.database import Database, clock, named_lock
from temos.shared.store.tables import all_tables

MIGRATIONS = Path(__file__).parent / "migrations"
VERSION = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
VERSION_TABLE = "alembic_version"
_ENCODINGS = {"UTF8", "SQL_ASCII"}
"""The second stores bytes as they come."""
_LOCK_WAIT = "500ms"
"""Less than PostgreSQL takes to look for a deadlock, which it would end by failing either side."""
_LOCK_TRIES = 120


class Upgrade(Enum):
    """Whether a process upgrades an older database, which shuts the older processes out."""

    ALWAYS = auto()
    IF_IDLE = auto()
    """It refuses the database while workers run."""
    NEVER = auto()
    """It takes the database as it is."""


def stored_version(session: Session) -> str | None:
    if not inspect(session.connection()).has_table(VERSION_TABLE):
        return None
    version: str | None = session.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return version


def refuse_newer(version: str | None, what: str) -> None:
    if version and version > VERSION:
        raise UnavailableError(
            "%(store)s has format %(version)s, and this temos knows formats up to "
            "%(newest)s: upgrade temos",
            store=what,
            version=version,
            newest=VERSION,
        )


def prepare(database: Database, upgrade: Upgrade = Upgrade.IF_IDLE) -> None:
    """Create or upgrade the tables. Any number of processes may do so at once."""
    with database.read() as session:
        version = stored_version(session)
        refuse_newer(version, Message("the database"))
        if version and version != VERSION and upgrade is Upgrade.IF_IDLE:
            _refuse_if_in_use(session)
    if not version or (version != VERSION and upgrade is not Upgrade.NEVER):
        migrate(database, version := VERSION)
    database.format = version


def migrate(database: Database, version: str) -> None:
    """In one transaction, so a migration that is killed leaves the database as it was."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.write() as session:
        connection = config.attributes["connection"] = session.connection()
        if database.is_sqlite:
            # The journal mode stays with the file, and cannot be set inside a transaction.
            for statement in ("COMMIT", "PRAGMA journal_mode = WAL", "BEGIN IMMEDIATE"):
                connection.exec_driver_sql(statement)
        elif (encoding := session.scalar(text("SHOW server_encoding"))) not in _ENCODINGS:
            raise InputError(
                "the database's encoding is %(encoding)s, which cannot hold every language: "
                "create it with ENCODING 'UTF8'",
                encoding=encoding,
            )
        named_lock(session, "temos migration")
        refuse_newer(found := stored_version(session), Message("the database"))
        if found != version:
            if found and not database.is_sqlite:
                _lock_tables(session)
            command.upgrade(config, version)


def _refuse_if_in_use(session: Session) -> None:
    from temos.shared.store.tables.work import ALIVE_SECONDS, Worker

    if session.scalar(select(exists().where(Worker.seen_at > clock(session) - ALIVE_SECONDS))):
        raise UnavailableError(
            "an older temos is at work on this database: stop it first, or shut it out with "
            "`temos migrate`"
        )


def _lock_tables(session: Session) -> None:
    """All at once, or an older process could write between two steps of the migration."""
    present = all_tables().tables.keys() & inspect(session.connection()).get_table_names()
    names = ", ".join(f'"{name}"' for name in [VERSION_TABLE, *sorted(present)])
    for _ in range(_LOCK_TRIES):
        with suppress(OperationalError), session.begin_nested():
            session.execute(text(f"SET LOCAL lock_timeout = '{_LOCK_WAIT}'"))
            session.execute(text(f"LOCK TABLE {names}"))
            session.execute(text("SET LOCAL lock_timeout = DEFAULT"))
            return
    raise UnavailableError(
        "the database was not upgraded, as another connection kept using its tables: stop the "
        "service and any backup, and try again"
    )
