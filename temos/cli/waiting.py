"""Running a job from a command, with a progress bar."""

from typing import Any

from shared.service import Service
from shared.store.tables.projects import Project
from temos.cli.terminal import progress_bar
from temos.waiting import finished_job


def run_job(
    service: Service, project: Project, kind: str, parameters: dict[str, Any] | None = None
) -> dict[str, Any]:
    job = service.submit_job(project, kind, parameters)
    with progress_bar() as progress:
        return finished_job(service, job.id, progress)
