"""What the jobs that put models to the test share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from temos.shared.projects import models
from temos.shared.service.running import JobRequest, RunningJob
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import Project

if TYPE_CHECKING:
    from temos.shared.indexing.model import Model


@dataclass
class ModelsRequest(JobRequest[dict[str, Any]]):
    """A job on some of the project's models, which are named by their ids."""

    models: list[str]

    def checked(self, service: Service, project: Project) -> Self:
        with service.database.read() as session:
            names = [models.get(session, project.id, it).name for it in self.models]
        return replace(self, models=names)

    def opened(self, job: RunningJob) -> list["Model"]:
        return [job.service.model(job.project, name) for name in self.models]
