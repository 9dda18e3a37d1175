"""The Celery worker of one lane: `python -m temos.workers.app LANE PROCESSES`."""

import importlib
import logging
import os
import pkgutil
import sys
import threading
import time
from contextlib import suppress

from celery import signals

import temos.shared.formats
from temos.shared.core.errors import TemosError, UnavailableError
from temos.shared.core.logs import configure_logs
from temos.shared.core.machine import collect_seldom
from temos.shared.projects import projects
from temos.shared.queue.broker import DRAIN_TASK, celery_app
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.workers import shutdown, training

_POLL_SECONDS = 1.0
_NICENESS = 5
"""On a shared host, requests are answered before bulk work goes on."""

logger = logging.getLogger("temos.workers.app")


def main(lane: Lane, processes: int) -> None:
    configure_logs()
    os.nice(_NICENESS)
    service = Service()
    app = celery_app(service.settings.redis_url or "")

    shift = _LaneWorker(service, lane)

    @app.task(name=DRAIN_TASK)
    def drain() -> None:
        shift.work()

    signals.worker_process_init.connect(shift.begin)
    signals.worker_process_shutdown.connect(shift.end)
    _preload(service, lane)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: shutdown.request(), weak=False)
    options = f"--queues={lane} --hostname={lane}@%h --concurrency={processes}"
    alone = "--without-gossip --without-mingle --without-heartbeat"
    app.worker_main(["--quiet", "worker", *options.split(), *alone.split()])


class _LaneWorker:
    """A pool process works when a message wakes it, and looks for work by itself when none does.

    So a lost message costs a second, and neither a dead Redis nor a half-open connection to it,
    which Celery does not notice, stops the work.
    """

    def __init__(self, service: Service, lane: Lane) -> None:
        self._service, self._lane = service, lane
        self._busy = threading.Lock()
        self._trainer = training.JobRunner(service)

    def begin(self, **_: object) -> None:
        threading.Thread(target=self._poll, daemon=True).start()

    def end(self, **_: object) -> None:
        if shutdown.requested():
            self._busy.acquire(timeout=2 * shutdown.GRACE_SECONDS)

    def work(self) -> None:
        with self._busy:
            try:
                self._drain()
            except UnavailableError as error:
                logger.warning("%s", error)
            except Exception:
                logger.exception("the %s lane met a fault", self._lane)

    def _poll(self) -> None:
        while True:
            self.work()
            time.sleep(_POLL_SECONDS)

    def _drain(self) -> None:
        if self._lane == Lane.TRAIN:
            self._trainer.drain()
        else:
            from temos.workers import draining

            draining.drain(self._service, self._lane)


def _preload(service: Service, lane: Lane) -> None:
    """What is loaded before the pool forks is loaded once, and its memory is shared."""
    if lane != Lane.TRAIN:
        importlib.import_module("temos.workers.draining")
    if lane == Lane.EXTRACT:
        for module in pkgutil.walk_packages(temos.shared.formats.__path__, "temos.shared.formats."):
            importlib.import_module(module.name)
    if lane == Lane.INDEX:
        with suppress(TemosError):
            _warm_up(service)
    service.database.close()
    collect_seldom()


def _warm_up(service: Service) -> None:
    from temos.workers.indexing import WARM_UP

    with service.database.read() as session:
        trained = [project for project in projects.every(session) if project.active_model]
    if trained:
        service.model(trained[-1]).index([WARM_UP])


if __name__ == "__main__":
    main(Lane(sys.argv[1]), int(sys.argv[2]))
