"""The training worker. Each job gets a process of its own, so that its memory is returned and
its death is seen."""

import logging
import os
import signal
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from sqlalchemy import ColumnElement, exists, select

from temos.shared.core.errors import UnavailableError
from temos.shared.core.messages import Message
from temos.shared.queue import jobs
from temos.shared.queue.leases import LeaseLostError
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import CorpusDocument
from temos.shared.store.tables.work import Job
from temos.shared.training.train_job import TrainModel
from temos.workers import shutdown
from temos.workers.forking import Forker
from temos.workers.heartbeat import Heartbeat

LARGE_CORPUS = 2_000
_LOOK_SECONDS = 0.1

logger = logging.getLogger(__name__)


class JobRunner:
    """Runs several projects' jobs at once, but one large training at a time, to spare memory."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._forker: Forker | None = None

    def drain(self) -> None:
        places = self._service.settings.max_jobs
        running: dict[Future[None], Job] = {}
        with ThreadPoolExecutor(places) as overseers:
            while not shutdown.requested():
                if len(running) < places and (job := self._claim(list(running.values()))):
                    logger.info("%s job started", job.kind, extra={"job": job.id})
                    forker = self._living_forker()
                    running[overseers.submit(_oversee, self._service, job, forker)] = job
                elif not running:
                    self._living_forker()
                    return
                else:
                    for ended in wait(running, _LOOK_SECONDS, FIRST_COMPLETED).done:
                        _log_fault(running.pop(ended), ended.exception())

    def _claim(self, running: list[Job]) -> Job | None:
        try:
            with self._service.database.write() as session:
                large = _is_large_training()
                held = exists().where(Job.id.in_([job.id for job in running]), large)
                has_large = running and session.scalar(held.select())
                return jobs.claim(session, None, *([~large] if has_large else []))
        except UnavailableError:
            if not running:
                raise
            return None

    def _living_forker(self) -> Forker:
        if not self._forker or not self._forker.is_alive():
            self._forker = Forker("temos.workers.job_process")
        return self._forker


def _is_large_training() -> ColumnElement[bool]:
    corpus = select(CorpusDocument.id).where(CorpusDocument.project_id == Job.project_id)
    return (Job.kind == TrainModel.kind) & corpus.offset(LARGE_CORPUS).exists()


def _log_fault(job: Job, fault: BaseException | None) -> None:
    """The job's lease runs out, and it is tried again. The jobs beside it go on."""
    if fault and not isinstance(fault, LeaseLostError):
        logger.error("a job was lost", exc_info=fault, extra={"job": job.id})


def _oversee(service: Service, job: Job, forker: Forker) -> None:
    try:
        with Heartbeat(service.database, job) as heartbeat:
            status = forker.run(f"{job.id} {job.token}", heartbeat.check)
    except shutdown.ShutdownError:
        with service.database.write() as session:
            jobs.release(session, job)
        return
    if status not in {os.EX_OK, os.EX_TEMPFAIL}:
        logger.error("%s job ended with status %d", job.kind, status, extra={"job": job.id})
        with service.database.write() as session:
            jobs.fail(session, job, _cause(status))


def _cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return Message("its process was killed, most likely because the machine ran out of memory")
    return Message(
        "its process ended with status %(status)s; the training worker's log says where",
        status=status,
    )
