"""How a topic declares a job, and what the job is given while it runs."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import IO, Any, BinaryIO, ClassVar, Generic, Self, TypeVar

from sqlalchemy.orm import Session

from temos.shared.core.documents import Document, Failure, Progress, no_progress
from temos.shared.core.errors import UnavailableError
from temos.shared.formats.columns import Columns
from temos.shared.formats.reading import read_file
from temos.shared.projects import projects
from temos.shared.queue import jobs, leases
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store import blobs
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.work import Job

_PROGRESS_SECONDS = 0.5

R = TypeVar("R", bound=Mapping[str, Any], covariant=True)


class RunningJob:
    def __init__(self, service: Service, job: Job, watcher: Progress = no_progress) -> None:
        self.service = service
        self.id = job.id
        self.file_names: list[str] = [name for name, _ in job.files]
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
            with suppress(UnavailableError), self.service.database.write(durable=False) as session:
                leases.renew(session, self._job, step=step, share=share)
            self._reported = time.monotonic()

    @contextmanager
    def write(self, *, alone: bool = False) -> Iterator[Session]:
        """A transaction that commits only while the job is still this worker's."""
        with self.service.database.write() as session:
            projects.hold(session, self.project.id, alone=alone)
            leases.renew(session, self._job)
            yield session


@dataclass
class JobRequest(ABC, Generic[R]):
    """A kind of job, whose result is an `R`. Its fields are its parameters, stored as JSON.

    The web process imports every subclass, so heavy libraries are imported inside `run`.
    A new field needs a default, for the jobs that wait during an upgrade.
    """

    kind: ClassVar[str]

    @abstractmethod
    def run(self, job: RunningJob) -> R: ...

    def checked(self, service: Service, project: Project) -> Self:
        """Return the request as it is to be queued, or refuse it at once."""
        return self

    def submit(
        self, service: Service, project: Project, files: Iterable[tuple[str, IO[bytes]]] = ()
    ) -> Job:
        parameters = asdict(self.checked(service, project))
        with blobs.BlobWriter(service.database) as writer:
            stored = [(name, writer.add(stream).key) for name, stream in files]
            with writer.commit() as session:
                job = jobs.submit(session, project.id, self.kind, parameters, stored)
        service.broker.wake(Lane.TRAIN)
        return job


@dataclass(kw_only=True)
class FilesRequest(JobRequest[R]):
    """A job that reads documents from its files, with what the sender states of them all."""

    language: str | None = None
    encoding: str | None = None
    columns: Columns | None = None

    def read(self, name: str, file: BinaryIO) -> Iterator[Document | Failure]:
        return read_file(name, file, encoding=self.encoding, columns=self.columns)
