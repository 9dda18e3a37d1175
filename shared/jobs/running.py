"""Running one claimed job to its end."""

import importlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from sqlalchemy.orm import Session

from shared.documents import Progress, no_progress
from shared.errors import TemosError, UnavailableError
from shared.service import Service
from shared.store import blobs, jobs, leases, projects
from shared.store.tables.work import Job

_PROGRESS_SECONDS = 0.5


class RunningJob:
    def __init__(self, service: Service, job: Job, watcher: Progress = no_progress) -> None:
        self.service = service
        self.id = job.id
        self.parameters: dict[str, Any] = job.parameters
        self._job = job
        self._watcher = watcher
        self._reported = 0.0
        with service.database.read() as session:
            self.project = projects.by_id(session, job.project_id)

    def files(self) -> Iterator[tuple[str, BinaryIO]]:
        for name, blob in self._job.files:
            with self.service.database.read() as session:
                file = blobs.fetch(session, [blob])[blob]
            with file:
                yield name, file

    def progress(self, step: str, share: float) -> None:
        """Never call this inside a write transaction."""
        self._watcher(step, share)
        if time.monotonic() - self._reported > _PROGRESS_SECONDS:
            with suppress(UnavailableError), self.service.database.write() as session:
                leases.renew(session, self._job, step=step, share=share)
            self._reported = time.monotonic()

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits only while the job is still this worker's."""
        with self.service.database.write() as session:
            leases.renew(session, self._job)
            yield session


def run(service: Service, job: Job, watcher: Progress = no_progress) -> None:
    """Store the job's result or its refusal. An outage is raised, for the job to be tried again."""
    try:
        handler = importlib.import_module(f"shared.jobs.{job.kind}")
        result = handler.run(RunningJob(service, job, watcher))
    except (TemosError, MemoryError, OSError) as error:
        if isinstance(error, UnavailableError | OSError) and job.attempts < jobs.MAX_ATTEMPTS:
            raise UnavailableError(str(error)) from error
        cause = "it ran out of memory" if isinstance(error, MemoryError) else str(error)
        with service.database.write() as session:
            jobs.fail(session, job, cause)
    else:
        with service.database.write() as session:
            jobs.finish(session, job, result)
