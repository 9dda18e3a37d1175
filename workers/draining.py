"""A worker process's loop: claim a task, do it, and look for the next."""

import faulthandler
import logging
import sys
import time
from contextlib import suppress

from temos.shared.batches.outcomes import ModelChangedError
from temos.shared.core.errors import NotFoundError, UnavailableError
from temos.shared.queue import tasks
from temos.shared.queue.leases import LEASE_SECONDS, LeaseLostError
from temos.shared.queue.tasks import Lane, Stage
from temos.shared.service.service import Service
from temos.shared.store.tables.work import Task
from temos.workers import indexing, reading, scanning, shutdown
from temos.workers.heartbeat import Heartbeat
from temos.workers.upkeep import upkeep_of
from temos.workers.urgency import urgency_of

_RETRY_SECONDS = 0.5
_LOOK_SECONDS = 0.02
_WATCH_SECONDS = 5.0
"""The watch for a hang is renewed only so often, as each renewal starts a thread."""
_STAGES = {Stage.READ.value: reading.read, Stage.SCAN.value: scanning.scan}
_ITEMS = {Stage.READ.value: "uploads", Stage.SCAN.value: "parts"}

logger = logging.getLogger(__name__)


def drain(service: Service, lane: Lane, *, urgent_only: bool = False) -> None:
    """Tasks and upkeep take turns, so that neither waits for the other's end."""
    while not shutdown.requested():
        has_worked = work_once(service, lane, urgent_only=urgent_only)
        if lane == Lane.INDEX and not urgent_only:
            has_worked |= upkeep_of(service).advance()
        if not has_worked:
            return


def work_once(service: Service, lane: Lane, *, urgent_only: bool = False) -> bool:
    """Do one task, if any waits. After an outage it is handed back, and tried again."""
    with service.database.write(durable=False) as session:
        task = tasks.claim(session, lane, urgent_only=urgent_only)
    if not task:
        return False
    started = time.monotonic()
    kind = _ITEMS.get(task.stage, "documents")
    context = {"batch": task.batch_id, kind: f"{task.items[0]}-{task.items[-1]}"}
    try:
        with Heartbeat(service.database, task) as heartbeat:
            _do(service, task, heartbeat)
    except (LeaseLostError, NotFoundError):
        logger.info("a task was withdrawn", extra=context)
    except shutdown.ShutdownError:
        _hand_back(service, task, lane)
        service.broker.wake(lane)
    except ModelChangedError:
        _hand_back(service, task, lane)
    except UnavailableError:
        _hand_back(service, task, lane)
        raise
    except Exception:
        logger.exception("a task failed, and will be tried in a child process", extra=context)
        if lane == Lane.INDEX:
            _hand_back(service, task, Lane.EXTRACT)
            service.broker.wake(Lane.EXTRACT)
    else:
        seconds = round(time.monotonic() - started, 3)
        logger.info("%s task done", task.stage, extra=context | {"seconds": seconds})
    finally:
        faulthandler.cancel_dump_traceback_later()
    return True


def _do(service: Service, task: Task, heartbeat: Heartbeat) -> None:
    gives_way = task.lane == Lane.INDEX and task.turn != tasks.URGENT
    looked = watched = time.monotonic()

    def give_way() -> None:
        """A single document should not wait for a long task's end."""
        nonlocal looked
        with service.database.connect() as connection:
            waits = tasks.has_urgent(connection, Lane.INDEX)
        if waits:
            urgency_of(service).note()
            drain(service, Lane.INDEX, urgent_only=True)
            _watch(task)
        looked = time.monotonic()

    def check() -> None:
        heartbeat.check()
        if gives_way and time.monotonic() - looked > _LOOK_SECONDS:
            give_way()

    def between_steps() -> None:
        nonlocal watched
        heartbeat.check()
        if gives_way:
            give_way()
        if time.monotonic() - watched > _WATCH_SECONDS:
            _watch(task)
            watched = time.monotonic()

    _watch(task)
    stage = _STAGES.get(task.stage, indexing.index)
    stage(service, task, check, between_steps)


def _watch(task: Task) -> None:
    """End this process if it hangs, even inside compiled code; the lease then runs out."""
    if task.lane == Lane.INDEX and sys.__stderr__:
        faulthandler.dump_traceback_later(indexing.TIMEOUT_SECONDS, file=sys.__stderr__, exit=True)


def _hand_back(service: Service, task: Task, lane: Lane) -> None:
    """Wait for the database if it is away, but no longer than the lease would have to run."""
    until = time.monotonic() + LEASE_SECONDS
    while time.monotonic() < until:
        with suppress(UnavailableError):
            with service.database.write() as session:
                tasks.release(session, task, lane)
            return
        time.sleep(_RETRY_SECONDS)
