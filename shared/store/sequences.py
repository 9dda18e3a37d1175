"""The counters that number a table's rows. A deleted row's number must not come again."""

from sqlalchemy import Column, column, delete, func, insert, select, table
from sqlalchemy.orm import Session

from temos.shared.store.database import on_sqlite

_COUNTERS = table("sqlite_sequence", column("name"), column("seq"))


def last_number(session: Session, key: Column[int]) -> int:
    """The highest that has been given out."""
    if on_sqlite(session):
        counted = select(_COUNTERS.c.seq).filter_by(name=key.table.name)
    else:
        sequence = func.pg_get_serial_sequence(key.table.name, key.name)
        counted = select(func.pg_sequence_last_value(sequence))
    return max(session.scalar(counted) or 0, session.scalar(select(func.max(key))) or 0)


def advance(session: Session, key: Column[int], past: int) -> None:
    """Give out only higher numbers from now on."""
    name = key.table.name
    if not (last := max(past, last_number(session, key))):
        return
    if on_sqlite(session):
        session.execute(delete(_COUNTERS).filter_by(name=name))
        session.execute(insert(_COUNTERS).values(name=name, seq=last))
    else:
        session.execute(select(func.setval(func.pg_get_serial_sequence(name, key.name), last)))
