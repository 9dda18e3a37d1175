"""What a worker host runs: a Celery worker for each of its lanes, and their upkeep."""

import logging
import sys
import threading
from collections.abc import Callable, Mapping

from shared.errors import UnavailableError
from shared.service import Service
from shared.store.queue import Lane
from workers import webhooks
from workers.supervisor import Program, Supervisor
from workers.sweeper import Sweeper

SWEEP_SECONDS = 1.0

# Libraries that each start a thread per core slow one another down several times over.
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "NUMBA_NUM_THREADS"], "1"
)

logger = logging.getLogger(__name__)


def start_workers(supervisor: Supervisor, service: Service, processes: Mapping[Lane, int]) -> None:
    # Celery frowns on root, and says so at length; which account to use is the operator's choice.
    environment = {"C_FORCE_ROOT": "1", "PYTHONWARNINGS": "ignore:You're running the worker"}
    for lane, count in processes.items():
        command = [sys.executable, "-P", "-m", "workers.app", lane, str(count)]
        threads = {} if lane == Lane.TRAIN else ONE_THREAD
        supervisor.start(Program(f"the {lane} worker", command, environment | threads))
    for chore in (Sweeper(service, processes).sweep, lambda: webhooks.deliver_due(service)):
        threading.Thread(target=_repeat, args=(chore, supervisor.stopping), daemon=True).start()


def _repeat(chore: Callable[[], None], stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            chore()
        except UnavailableError as error:
            logger.warning("%s", error)
        except Exception:
            logger.exception("upkeep failed")
        stopping.wait(SWEEP_SECONDS)
