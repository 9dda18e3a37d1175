"""Connections to SQLite or PostgreSQL, and the few places where their SQL differs."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import (
    ARRAY,
    URL,
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    any_,
    cast,
    create_engine,
    event,
    func,
    literal,
    make_url,
    select,
)
from sqlalchemy import literal_column as sql
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import (
    ArgumentError,
    InterfaceError,
    InternalError,
    OperationalError,
    ProgrammingError,
)
from sqlalchemy.orm import QueryableAttribute, Session

from temos.shared.core.errors import InputError, UnavailableError
from temos.shared.core.locks import file_lock

OUTAGES = (OperationalError, InterfaceError, InternalError)
"""What a database that is down, full or unreachable raises."""
STALL_SECONDS = 10
_START_READING = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL jit = off"
"""Compiling a query takes PostgreSQL a tenth of a second, far longer than to run it."""
_WRITERS_SETTINGS = (
    f"set_config('idle_in_transaction_session_timeout', '{STALL_SECONDS}s', true), "
    "set_config('jit', 'off', true)"
)
"""A frozen or cut-off writer gives up its row locks."""
TURN_SECONDS = 0.01
"""A pause between one's own transactions, in which a writer who waits gets the turn."""
_KEPT_CONNECTIONS = 10
"""More than a web process uses at once, as any beyond these is made anew for each use."""
_READER_WAIT_MILLISECONDS = 200
_PROGRAM_LIMIT_EXCEEDED = "54000"
_INSUFFICIENT_PRIVILEGE = "42501"
_NO_USABLE_SCHEMA = "3F000"


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parsed(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.format: str | None = None
        """Once this is set, nothing is written to a database that has been given another."""
        options: dict[str, Any] = {
            "json_serializer": _json,
            "json_deserializer": orjson.loads,
            # A failed statement's parameters would put users' text into the logs.
            "hide_parameters": True,
            "pool_size": _KEPT_CONNECTIONS,
            "max_overflow": -1,
        }
        if self.is_sqlite:
            if sqlite3.sqlite_version_info < (3, 35):
                raise UnavailableError(
                    "this Python has SQLite %(sqlite_version)s, and temos needs 3.35 or newer: "
                    "use another Python, or name a PostgreSQL database in DATABASE_URL",
                    sqlite_version=sqlite3.sqlite_version,
                )
            self.engine = create_engine(self.url, connect_args={"timeout": 30}, **options)
            event.listen(self.engine, "connect", _prepare_sqlite)
            self._lock_path = Path(f"{self.url.database}.lock")
        else:
            # The queue relies on this level, whatever the server's default is.
            options |= {"isolation_level": "READ COMMITTED", "pool_pre_ping": True}
            self.engine = create_engine(self.url, connect_args=_POSTGRESQL_OPTIONS, **options)
            event.listen(self.engine, "connect", _allow_for_pooler, insert=True)

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent snapshot. Its objects stay readable after the block."""
        with self._session() as session:
            session.connection().exec_driver_sql("BEGIN" if self.is_sqlite else _START_READING)
            yield session

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """For the look-ups that every request makes: plain rows, and no common snapshot."""
        with _outages(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Session]:
        """One transaction, committed at the end. Keep it short, and never nest two.

        Unless it is `durable`, SQLite does not wait for the disk, and a power cut may undo it.
        """
        # SQLite's own busy handler polls, and so starves writers under load. The lock also keeps a
        # checkpoint from racing a commit, which can damage the file before SQLite 3.51.3.
        turn = file_lock(self._lock_path) if self.is_sqlite else nullcontext()
        with turn, self._session() as session:
            execute = session.connection().exec_driver_sql
            if self.is_sqlite:
                execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                execute("BEGIN IMMEDIATE")
            if self.format:
                self._check_format(session)
            elif not self.is_sqlite:
                execute(f"SELECT {_WRITERS_SETTINGS}")
            yield session
            session.commit()

    def _check_format(self, session: Session) -> None:
        """Reading the format also makes a migration wait for this transaction's end."""
        columns = "version_num" if self.is_sqlite else f"version_num, {_WRITERS_SETTINGS}"
        execute = session.connection().exec_driver_sql
        if (found := execute(f"SELECT {columns} FROM alembic_version").scalar()) != self.format:
            raise UnavailableError(
                "the database now has format %(version)s: upgrade temos here too, and restart it",
                version=found,
            )

    def empty_log(self) -> None:
        """Cut SQLite's write-ahead log, which holds pages as they were before a deletion.

        While a long read still needs the log, it stays until the next call.
        """
        if not self.is_sqlite:
            return
        with file_lock(self._lock_path), self.connect() as connection:
            execute = connection.exec_driver_sql
            patience = execute("PRAGMA busy_timeout").scalar()
            execute(f"PRAGMA busy_timeout = {_READER_WAIT_MILLISECONDS}")
            try:
                execute("PRAGMA wal_checkpoint(TRUNCATE)").all()
            finally:
                execute(f"PRAGMA busy_timeout = {patience}")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with _outages(), Session(self.engine, expire_on_commit=False) as session:
            yield session


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except OUTAGES as error:
        cause = str(error.orig).partition("\n")[0]
        if getattr(error.orig, "sqlstate", None) == _PROGRAM_LIMIT_EXCEEDED:
            raise InputError(
                "a name or id is too long for PostgreSQL: %(cause)s", cause=cause
            ) from error
        raise UnavailableError("the database cannot be used: %(cause)s", cause=cause) from error
    except ProgrammingError as error:
        if getattr(error.orig, "sqlstate", None) in {_INSUFFICIENT_PRIVILEGE, _NO_USABLE_SCHEMA}:
            raise UnavailableError(
                "the database refuses its role: %(cause)s. The role must own the tables, and "
                "needs GRANT USAGE, CREATE ON SCHEMA public",
                cause=str(error.orig).partition("\n")[0],
            ) from error
        raise


def on_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def upsert(session: Session, table: Any) -> sqlite.Insert:
    """An INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    if on_sqlite(session):
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    statement: Any = postgresql.insert(table)
    return statement  # type: ignore[no-any-return]  # the same methods under another class


def among(
    session: Session, column: QueryableAttribute[int], ids: Iterable[int]
) -> ColumnElement[bool]:
    """`IN` with one parameter: it is planned once, and has no limit on the number of ids."""
    numbers = ",".join(map(str, map(int, ids)))
    if on_sqlite(session):
        return column.in_(select(func.json_each(f"[{numbers}]").table_valued("value")))
    return column == any_(cast(literal(f"{{{numbers}}}"), ARRAY(BigInteger)))


def named_lock(session: Session, *names: str, shared: bool = False) -> None:
    """Held to the transaction's end. Unlike a row's lock it is fair: sharers starve no waiter.

    SQLite needs none, as it has one writer at a time.
    """
    if not on_sqlite(session):
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        session.connection().execute(select(*(take(func.hashtextextended(it, 0)) for it in names)))


def end_stalled_writers(session: Session) -> None:
    """PostgreSQL has no timeout for a client that freezes in the middle of a COPY or a pipeline."""
    if not on_sqlite(session):
        session.connection().exec_driver_sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE (application_name, usename, datname) = ('temos', user, current_database())"
            " AND state = 'active' AND wait_event_type = 'Client' AND backend_xid IS NOT NULL"
            f" AND query_start < statement_timestamp() - interval '{STALL_SECONDS} s'"
        )


def clock(session: Session) -> ColumnElement[float]:
    """Seconds since 1970 on the database's host, so that hosts' clocks need not agree."""
    if on_sqlite(session):
        return literal(time.time())
    return sql("date_part('epoch', statement_timestamp())", Double())


_POSTGRESQL_OPTIONS = {
    "application_name": "temos",
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
}


def _parsed(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise InputError("DATABASE_URL is not a URL such as postgresql://user@host/name") from None
    if parsed.get_backend_name() in {"postgres", "postgresql"}:
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() != "sqlite" or parsed.database in {None, "", ":memory:"}:
        raise InputError("DATABASE_URL must name a PostgreSQL database or an SQLite file")
    return parsed


def _allow_for_pooler(connection: Any, _record: object) -> None:
    """Behind a pooler, the next transaction may run where a prepared statement is another's.

    A pooler shows itself by greeting the client with a process id of its own making.
    """
    (server_process,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    connection.rollback()
    if server_process != connection.info.backend_pid:
        connection.prepare_threshold = None


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    connection.executescript(
        "PRAGMA wal_autocheckpoint = 1500; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
        "PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -8000"
    )


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
