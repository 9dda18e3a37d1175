"""An account's quotas of documents: those that wait at once, and those stored in a day."""

import math
import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from temos.shared.core.errors import OverloadedError
from temos.shared.projects import projects
from temos.shared.queue import backlogs, tasks
from temos.shared.queue.tasks import Stage
from temos.shared.store.database import Database, named_lock, upsert
from temos.shared.store.tables.accounts import Account, DailyUse
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.work import Task

_DAY_MINUTES = 24 * 60
_WAITING_RETRY_SECONDS = 5
_DAILY_RETRY_SECONDS = 900
_QUOTAS = (
    select(Account.id, Account.max_waiting, Account.max_daily)
    .where(Account.id.in_(bindparam("ids", expanding=True)))
    .where((Account.max_waiting > 0) | (Account.max_daily > 0))
    .order_by(Account.id)
)


class Room(NamedTuple):
    documents: int
    """How many more the account may send now."""
    refusal: OverloadedError


def rooms(
    session: Session, owner_ids: Collection[int | None], *, lock: bool = False
) -> dict[int | None, Room]:
    """Of the accounts that have a quota. With `lock`, they stay true until the commit."""
    found: dict[int | None, Room] = {}
    for owner_id, max_waiting, max_daily in _quotas(session, owner_ids, lock):
        each = []
        if max_waiting:
            refusal = OverloadedError(
                "this account may have %(limit)s documents waiting",
                retry_after=_WAITING_RETRY_SECONDS,
                limit=f"{max_waiting:,}",
            )
            each.append(Room(max_waiting - backlogs.of_account(session, owner_id), refusal))
        if max_daily:
            refusal = OverloadedError(
                "this account may send %(limit)s documents in 24 hours",
                retry_after=_DAILY_RETRY_SECONDS,
                limit=f"{max_daily:,}",
            )
            unread = backlogs.of_account(session, owner_id, Task.stage == Stage.READ)
            each.append(Room(max_daily - _used(session, owner_id) - unread, refusal))
        found[owner_id] = min(each, key=lambda it: it.documents)
    return found


def left_to_store(session: Session, owner_id: int | None) -> float:
    """How many documents may still be read from the account's files, until the commit."""
    for id_, _, max_daily in _quotas(session, [owner_id], lock=True):
        if max_daily:
            return max(max_daily - _used(session, id_), 0)
    return math.inf


def charge(session: Session, documents: Mapping[int | None, int]) -> None:
    """Count documents that are stored, by account. Deleting them gives nothing back."""
    counts = sorted((id_, it) for id_, it in documents.items() if id_ and it > 0)
    if rows := [{"owner_id": id_, "minute": _minute(), "documents": it} for id_, it in counts]:
        new = upsert(session, DailyUse)
        more = {"documents": DailyUse.documents + new.excluded.documents}
        new = new.on_conflict_do_update(index_elements=["owner_id", "minute"], set_=more)
        session.connection().execute(new, rows)


def resume(database: Database) -> None:
    """Let the batches be read on whose sender has room again."""
    stopped = select(Batch).where(Batch.id.in_(select(Task.batch_id).where(tasks.IS_POSTPONED)))
    with database.read() as session:
        waiting = session.scalars(stopped).all()
    for batch in waiting:
        with database.write(durable=False) as session:
            projects.hold(session, batch.project_id)
            if left_to_store(session, batch.owner_id):
                tasks.resume(session, batch.id)
                session.execute(update(Batch).filter_by(id=batch.id).values(over_quota=False))


def forget_old(session: Session) -> None:
    session.execute(delete(DailyUse).where(DailyUse.minute < _minute() - _DAY_MINUTES))


def _quotas(
    session: Session, owner_ids: Collection[int | None], lock: bool
) -> list[tuple[int, int, int]]:
    ids = [*filter(None, owner_ids)]
    rows = session.connection().execute(_QUOTAS, {"ids": ids}).all() if ids else []
    if lock and rows:
        named_lock(session, *(f"account {id_}" for id_, _, _ in rows))
    return [*rows]


def _used(session: Session, owner_id: int) -> int:
    recent = (DailyUse.owner_id == owner_id, DailyUse.minute >= _minute() - _DAY_MINUTES)
    return int(session.scalar(select(func.sum(DailyUse.documents)).where(*recent)) or 0)


def _minute() -> int:
    return int(time.time() // 60)
