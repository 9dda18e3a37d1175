"""Running a job from a command, with a progress bar."""

from pathlib import Path
from typing import Any

from temos.api.opening import open_project
from temos.api.waiting import finished_job
from temos.cli.saving import save, table_format
from temos.cli.terminal import progress_bar
from temos.shared.analyses.running import AnalysisRequest
from temos.shared.service.running import JobRequest, R
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import Project


def analysed(
    name: str, request: AnalysisRequest, output: Path | None
) -> tuple[Service, Project, dict[str, Any]]:
    """Run an analysis on the named project, and return its result. `output` gets its table."""
    service, project = open_project(name)
    run_job(service, project, request)
    if output:
        save(request.download(service, project, table_format(output)), output)
    return service, project, request.latest(service, project)


def run_job(service: Service, project: Project, request: JobRequest[R]) -> R:
    with progress_bar() as progress:
        return finished_job(service, project, request, progress)
