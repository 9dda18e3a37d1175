"""Backups. A backup is an SQLite database with the installation's tables, whatever it came from."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import BigInteger, MetaData, Table, Text, cast, delete, func, select, text
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session
from sqlalchemy.types import TypeEngine

from temos.shared.core.documents import Progress
from temos.shared.core.errors import ConflictError, InputError, UnavailableError
from temos.shared.core.messages import Message
from temos.shared.store import schema, sequences
from temos.shared.store.bulk import PackedRows
from temos.shared.store.database import Database
from temos.shared.store.tables.installation import Secret
from temos.shared.store.tables.projects import Project

_NOT_COPIED = {"workers", "secrets", schema.VERSION_TABLE}
"""These describe the database and the processes that run now, not the data."""
_PLAIN_TYPES: dict[str, TypeEngine[Any]] = {"JSON": Text(), "INTEGER": BigInteger()}


def back_up(database: Database, path: Path, progress: Progress) -> None:
    """Copy one consistent moment. The file appears only when it is whole."""
    if path.exists():
        raise InputError("it exists already", file=str(path))
    try:
        with TemporaryDirectory(prefix=".temos-", dir=path.parent) as scratch:
            draft = Path(scratch, "backup")
            draft.touch(0o600)
            with closing(Database(f"sqlite:///{draft}")) as backup:
                clone(database, backup, progress)
            draft.rename(path)
    except OSError as error:
        raise InputError(error.strerror or str(error), file=str(path)) from error


def clone(database: Database, empty: Database, progress: Progress) -> None:
    """Give a new database the same format and rows. One of the two is SQLite's."""
    with database.read() as source:
        version = schema.stored_version(source) or schema.VERSION
        schema.refuse_newer(version, Message("the database"))
        schema.migrate(empty, version)
        with empty.write() as target:
            _copy(source, target, empty, _tables(target if empty.is_sqlite else source), progress)


def restore(
    database: Database, path: Path, scratch: Path, progress: Progress, *, replace: bool
) -> None:
    """All or nothing. The backup is migrated as a copy, so an older one is left as it is."""
    with TemporaryDirectory(dir=scratch) as folder:
        copy = shutil.copyfile(path, Path(folder, "backup"))
        with closing(Database(f"sqlite:///{copy}")) as backup:
            _check(backup, path)
            schema.prepare(backup, schema.Upgrade.ALWAYS)
            with backup.read() as source, database.write() as target:
                if not replace and target.scalar(select(func.count(Project.id))):
                    raise ConflictError("the database has projects: --replace would delete them")
                _empty(target, database, tables := _tables(source))
                _copy(source, target, database, tables, progress)


def _check(backup: Database, path: Path) -> None:
    try:
        with backup.read() as session:
            version = schema.stored_version(session)
            sound = session.scalar(text("PRAGMA quick_check(1)")) == "ok"
    except (DatabaseError, UnavailableError):
        version, sound = None, False
    if not (version and sound):
        raise InputError("it is not a temos backup, or it is damaged", file=str(path))
    schema.refuse_newer(version, Message("the backup"))


def _tables(backup: Session) -> list[Table]:
    """Those of the backup's own format, with types that pass every value on as it is stored."""
    found = MetaData()
    found.reflect(backup.connection(), only=lambda name, _: name not in _NOT_COPIED)
    for table in found.tables.values():
        for column in table.c:
            kind = column.type
            column.type = _PLAIN_TYPES.get(kind.__visit_name__) or kind.as_generic()
    return found.sorted_tables


def _empty(session: Session, database: Database, tables: list[Table]) -> None:
    if not database.is_sqlite:
        names = ", ".join(f'"{table.name}"' for table in tables)
        session.execute(text(f"LOCK TABLE {names} IN EXCLUSIVE MODE"))
    for table in reversed(tables):
        session.execute(delete(table))
    # With a new identity, hosts drop the copies that they made from the old data.
    session.execute(delete(Secret).where(Secret.name != "cookies"))


def _copy(
    source: Session, target: Session, database: Database, tables: list[Table], progress: Progress
) -> None:
    for number, table in enumerate(tables):
        progress(Message("Copying %(table)s", table=table.name), number / len(tables))
        values = (cast(it, Text) if isinstance(it.type, Text) else it for it in table.c)
        rows = select(*values).execution_options(yield_per=8 if table.name == "chunks" else 250)
        for part in source.connection().execute(rows).mappings().partitions():
            PackedRows(database, table, part).insert(target)
        if (key := table.autoincrement_column) is not None:
            sequences.advance(target, key, sequences.last_number(source, key))
