"""The Celery worker of one lane: `python -m workers.app LANE PROCESSES`."""

import gc
import importlib
import logging
import pkgutil
import sys
from contextlib import suppress

from celery import signals

import shared.formats
from shared.documents import Document
from shared.errors import TemosError, UnavailableError
from shared.logs import configure_logs
from shared.service import Service
from shared.store import projects
from shared.store.broker import DRAIN_TASK, celery_app
from shared.store.queue import Lane
from workers import shutdown, training

logger = logging.getLogger("workers.app")


def main(lane: Lane, processes: int) -> None:
    configure_logs()
    service = Service()
    app = celery_app(service.settings.redis_url or "")

    @app.task(name=DRAIN_TASK)
    def drain() -> None:
        try:
            _drain(service, lane)
        except UnavailableError as error:
            logger.warning("%s", error)

    _preload(service, lane)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: shutdown.request(), weak=False)
    options = f"--queues={lane} --hostname={lane}@%h --concurrency={processes}"
    alone = "--without-gossip --without-mingle --without-heartbeat"
    app.worker_main(["--quiet", "worker", *options.split(), *alone.split()])


def _drain(service: Service, lane: Lane) -> None:
    if lane == Lane.TRAIN:
        training.drain(service)
    else:
        from workers import draining

        draining.drain(service, lane)


def _preload(service: Service, lane: Lane) -> None:
    """What is loaded before the pool forks is loaded once, and its memory is shared."""
    if lane != Lane.TRAIN:
        importlib.import_module("workers.draining")
    if lane == Lane.EXTRACT:
        for module in pkgutil.walk_packages(shared.formats.__path__, "shared.formats."):
            importlib.import_module(module.name)
    if lane == Lane.INDEX:
        with suppress(TemosError):
            _warm_up(service)
    service.database.close()
    gc.freeze()


def _warm_up(service: Service) -> None:
    with service.database.read() as session:
        trained = [project for project in projects.every(session) if project.active_model]
    if trained:
        service.model(trained[-1]).index([Document("warm-up", "A text to load the kernels with.")])


if __name__ == "__main__":
    main(Lane(sys.argv[1]), int(sys.argv[2]))
