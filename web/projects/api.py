"""Projects: their settings, their thesaurus and their training."""

from typing import Any

from apiflask import EmptySchema

from temos.shared.batches import visibility
from temos.shared.core.roles import Role
from temos.shared.operations import project_settings, removal
from temos.shared.projects import projects
from temos.shared.store.paging import Page, sliced
from temos.shared.store.tables.projects import Project
from temos.shared.training.train_job import TrainModel
from temos.web.core.access import Site, allow
from temos.web.core.api import STILL_DELETING, Accepted, accepted, api_blueprint
from temos.web.core.context import caller, read, service, write
from temos.web.core.schemas import JobOut, PageQuery, page_of, window_of
from temos.web.core.specification import FORCE, multipart
from temos.web.projects.intake import accept_demo, accept_thesaurus
from temos.web.projects.schemas import (
    NewProjectIn,
    ProjectChangesIn,
    ProjectOut,
    ProjectSettingsOut,
)

blueprint = api_blueprint("projects")


@blueprint.get("/projects")
@allow(Site.SIGNED_IN)
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(page_of(ProjectOut))
def index(query: dict[str, Any]) -> Page[Project]:
    """List the projects in which you have a role."""
    with read() as session:
        return sliced(visibility.visible_projects(session, caller()), window_of(query))


@blueprint.post("/projects")
@allow(Site.ADMINISTRATOR)
@blueprint.input(NewProjectIn, arg_name="body")
@blueprint.output(ProjectOut, 201)
def create(body: dict[str, Any]) -> Project:
    """Create a project."""
    with write() as session:
        return projects.create(session, **body)


@blueprint.get("/projects/<project>")
@allow(Role.UPLOADER)
@blueprint.output(ProjectOut)
def show(project: Project) -> Project:
    """Get a project."""
    return project


@blueprint.delete("/projects/<project>")
@allow(Role.ADMINISTRATOR)
@blueprint.output(EmptySchema, 204)
@blueprint.doc(responses=STILL_DELETING)
def remove(project: Project) -> tuple[str, int]:
    """Delete a project with all that it holds."""
    is_gone = removal.remove_project(service(), project.id, removal.REQUEST_SECONDS)
    return "", 204 if is_gone else 202


@blueprint.get("/projects/<project>/settings")
@allow(Role.ADMINISTRATOR)
@blueprint.output(ProjectSettingsOut)
def settings(project: Project) -> Project:
    """Get a project's settings."""
    return project


@blueprint.patch("/projects/<project>/settings")
@allow(Role.ADMINISTRATOR)
@blueprint.input(ProjectChangesIn, arg_name="body")
@blueprint.output(ProjectSettingsOut)
def change_settings(project: Project, body: dict[str, Any]) -> Project:
    """Change the settings that the body names."""
    return project_settings.change(service(), project.id, body)


@blueprint.post("/projects/<project>/thesaurus")
@allow(Role.ADMINISTRATOR)
@multipart("file", {"force": FORCE})
@blueprint.output(JobOut, 202)
def load_thesaurus(project: Project) -> Accepted:
    """Load the project's thesaurus, or a newer release of it."""
    return accepted(accept_thesaurus(project))


@blueprint.post("/projects/<project>/train")
@allow(Role.ADMINISTRATOR)
@blueprint.output(JobOut, 202)
def train(project: Project) -> Accepted:
    """Rebuild the model from the corpus."""
    return accepted(TrainModel().submit(service(), project))


@blueprint.post("/demo")
@allow(Site.ADMINISTRATOR)
@blueprint.output(JobOut, 202)
def demo() -> Accepted:
    """Create and train the project `demo`."""
    return accepted(accept_demo())
