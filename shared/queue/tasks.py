"""The queue of reading and indexing tasks. Redis only tells workers to look here."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from functools import cache
from itertools import count, cycle

from sqlalchemy import Connection, Select, bindparam, delete, func, insert, select, update
from sqlalchemy.orm import Session

from temos.shared.core.priority import Priority
from temos.shared.queue import leases
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.work import Task

URGENT = 0
_BAND = 2**29
BANDS = {priority.value: URGENT + place * _BAND for place, priority in enumerate(Priority)}
"""Each priority has its own range of turns, which begins after this number."""
_PASSED_OVER = cycle([URGENT] * 8 + [BANDS[Priority.NORMAL], BANDS[Priority.LOW]])
"""Of ten claims, one starts at the normal turns and one at the low, so that none waits for ever."""


class Lane(StrEnum):
    INDEX = "index"
    """Text, handled within the worker process."""
    EXTRACT = "extract"
    """Whatever may be slow or may crash, handled in a child process."""
    TRAIN = "train"
    """Jobs."""


class Stage(StrEnum):
    READ = "read"
    SCAN = "scan"
    INDEX = "index"
    REINDEX = "reindex"
    RETRY = "retry"


REPEATS = (Stage.REINDEX, Stage.RETRY)
"""The stages whose documents have a result, which stays until the new one replaces it."""

_NOBODY = "postponed"
IS_POSTPONED = Task.token.is_not_distinct_from(_NOBODY)
"""Such a task is leased to nobody, without end."""

_WAITING = (
    Task.token.is_(None),
    Task.lane == bindparam("lane"),
    Task.turn.between(bindparam("lowest"), bindparam("highest")),
)
_TURNS = select(
    select(Task.turn).where(*_WAITING).order_by(Task.turn).limit(1).scalar_subquery(),
    select(Task.turn)
    .where(*_WAITING, Task.batch_id == bindparam("batch"))
    .order_by(Task.turn.desc())
    .limit(1)
    .scalar_subquery(),
)


def enqueue(
    session: Session,
    batch_id: str,
    stage: Stage,
    lane: Lane,
    groups: Sequence[list[int]],
    *,
    urgent: bool = False,
    turns_each: int = 1,
) -> None:
    """Add a task for each group of ids.

    A batch's tasks take consecutive turns, starting from the turn that is now being served, so
    batches of one priority alternate however long each is.
    """
    if not groups:
        return
    connection = session.connection()
    priority = session.get_one(Batch, batch_id).priority
    band, first = BANDS[priority], URGENT
    urgent &= priority != Priority.LOW
    if not urgent:
        place = {"lane": lane, "batch": batch_id, "lowest": band + 1, "highest": band + _BAND}
        served, last = connection.execute(_TURNS, place).one()
        first = last + turns_each if last else served or band + 1
    common = {"batch_id": batch_id, "stage": stage, "lane": lane}
    tasks = [
        {**common, "turn": URGENT if urgent else turn, "size": len(items), "items": items}
        for turn, items in zip(count(first, turns_each), groups)
    ]
    connection.execute(insert(Task), tasks)


@cache
def _unclaimed(lane: Lane, urgent_only: bool) -> Select[int]:
    waiting = select(Task.id).where(Task.lane == lane, Task.token.is_(None))
    return waiting.where(Task.turn == URGENT) if urgent_only else waiting


def claim(session: Session, lane: Lane, *, urgent_only: bool = False) -> Task | None:
    waiting = _unclaimed(lane, urgent_only).order_by(Task.turn, Task.id)
    if not urgent_only and (band := next(_PASSED_OVER)):
        lower = waiting.where((Task.turn == URGENT) | (Task.turn > band))
        if task := leases.claim(session, Task, lower):
            return task
    return leases.claim(session, Task, waiting)


def has_urgent(connection: Connection, lane: Lane) -> bool:
    return connection.scalar(_unclaimed(lane, urgent_only=True).limit(1)) is not None


def complete(session: Session, task: Task) -> None:
    if not session.connection().execute(delete(Task).where(leases.held(task))).rowcount:
        raise leases.LeaseLostError


def release(session: Session, task: Task, lane: Lane) -> None:
    """Hand a task back, for a worker of that lane to go on with."""
    session.execute(
        update(Task).where(leases.held(task)).values(token=None, lease_until=None, lane=lane)
    )


def postpone(session: Session, task: Task) -> None:
    """Keep workers from the task, and from its batch's others of that stage, until `resume`."""
    waiting = (Task.batch_id == task.batch_id) & (Task.stage == task.stage) & Task.token.is_(None)
    kept = update(Task).where(leases.held(task) | waiting).values(token=_NOBODY, lease_until=None)
    session.connection().execute(kept)


def resume(session: Session, batch_id: str) -> None:
    freed = update(Task).where(Task.batch_id == batch_id, IS_POSTPONED).values(token=None)
    session.connection().execute(freed)


def withdraw(session: Session, batch_id: str, document_ids: Collection[int]) -> set[int]:
    """Take documents out of a batch's tasks, and return those that were to be done again.

    A worker who is at such a task loses it, and so stores no result for a text that is gone.
    """
    connection, gone, repeating = session.connection(), set(document_ids), set()
    theirs = select(Task.id, Task.stage, Task.items).filter_by(batch_id=batch_id)
    indexing = theirs.where(Task.stage.in_([Stage.INDEX, *REPEATS]))
    for id_, stage, items in connection.execute(indexing).all():
        if gone.isdisjoint(items):
            continue
        if stage in REPEATS:
            repeating |= gone.intersection(items)
        if left := [it for it in items if it not in gone]:
            rest = {"items": left, "size": len(left), "token": None, "lease_until": None}
            connection.execute(update(Task).filter_by(id=id_).values(rest))
        else:
            connection.execute(delete(Task).filter_by(id=id_))
    return repeating


def free_expired(session: Session) -> int:
    """A task may be what killed its worker, so its next try is in a child process."""
    freed = update(Task).values(token=None, lease_until=None, lane=Lane.EXTRACT, turn=URGENT)
    expired = Task.id.in_(leases.expired(session, Task))
    return session.connection().execute(freed.where(expired)).rowcount


def backlog(session: Session) -> int:
    """Documents that have no result yet, and files that are not read yet."""
    return int(session.scalar(select(func.sum(Task.size))) or 0)
