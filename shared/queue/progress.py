"""Whether waiting work gets done."""

import time
from typing import NamedTuple

from sqlalchemy import literal, select

from temos.shared.queue import jobs, leases
from temos.shared.queue.tasks import IS_POSTPONED, Lane
from temos.shared.store.database import Database
from temos.shared.store.tables.work import Job, Task

_STEADY_SECONDS = 2 * leases.RENEWAL_SECONDS
_LOOK_SECONDS = 0.25


class _Work(NamedTuple):
    lane: str
    token: str | None
    lease_until: float | None


def stuck_lanes(database: Database, lanes: set[str], seconds: float) -> set[str]:
    """Those that have work, and for that long neither end any of it nor stay at any of it.

    Work that fails and is tried again is held under a new token each time, and so does not count.
    """
    deadline = time.monotonic() + seconds
    first = _open_work(database)
    suspects = lanes & {work.lane for work in first.values()}
    first_leases: dict[str, float] = {}
    while suspects and time.monotonic() < deadline:
        time.sleep(_LOOK_SECONDS)
        present = _open_work(database)
        suspects -= {first[key].lane for key in first.keys() - present.keys()}
        suspects &= {work.lane for work in present.values()}
        for lane, token, until in present.values():
            if token and until and until - first_leases.setdefault(token, until) >= _STEADY_SECONDS:
                suspects.discard(lane)
    return suspects


def _open_work(database: Database) -> dict[tuple[str, int], _Work]:
    train = literal(Lane.TRAIN.value)
    queries = {
        "task": select(Task.id, Task.lane, Task.token, Task.lease_until).where(~IS_POSTPONED),
        "job": select(Job.id, train, Job.token, Job.lease_until).where(Job.state.in_(jobs.OPEN)),
    }
    with database.read() as session:
        return {
            (kind, key): _Work(lane, token, until)
            for kind, query in queries.items()
            for key, lane, token, until in session.execute(query)
        }
