"""A worker process's loop: claim a task, do it, and look for the next."""

import faulthandler
import logging
import sys
import time
from contextlib import suppress

from shared.errors import NotFoundError, UnavailableError
from shared.service import Service
from shared.store import queue
from shared.store.leases import LEASE_SECONDS, LeaseLostError
from shared.store.queue import Lane, Stage
from shared.store.tables.work import Task
from workers import indexing, reading, shutdown
from workers.heartbeat import Heartbeat

_RETRY_SECONDS = 0.5

logger = logging.getLogger(__name__)


def drain(service: Service, lane: Lane, *, urgent_only: bool = False) -> None:
    while not shutdown.requested() and work_once(service, lane, urgent_only=urgent_only):
        pass


def work_once(service: Service, lane: Lane, *, urgent_only: bool = False) -> bool:
    """Do one task, if any waits. After an outage it is handed back, and tried again."""
    with service.database.write(durable=False) as session:
        task = queue.claim(session, lane, urgent_only=urgent_only)
    if not task:
        return False
    started = time.monotonic()
    kind = "uploads" if task.stage == Stage.READ else "documents"
    context = {"batch": task.batch_id, kind: f"{task.items[0]}-{task.items[-1]}"}
    try:
        with Heartbeat(service.database, task) as heartbeat:
            _do(service, task, heartbeat)
    except (LeaseLostError, NotFoundError):
        logger.info("a task was withdrawn", extra=context)
    except shutdown.ShutdownError:
        _hand_back(service, task, lane)
        service.broker.wake(lane)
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
    def between_steps() -> None:
        heartbeat.check()
        # A single document should not wait for a long task's end.
        if task.lane == Lane.INDEX and task.turn != queue.URGENT:
            with service.database.glance() as connection:
                waits = queue.has_urgent(connection, Lane.INDEX)
            if waits:
                drain(service, Lane.INDEX, urgent_only=True)
        _watch(task)

    _watch(task)
    stage = reading.read if task.stage == Stage.READ else indexing.index
    stage(service, task, heartbeat.check, between_steps)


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
                queue.release(session, task, lane)
            return
        time.sleep(_RETRY_SECONDS)
