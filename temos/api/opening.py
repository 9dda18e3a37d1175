"""What most commands and calls begin with."""

from temos.shared.projects import projects
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import Project


def open_project(name: str) -> tuple[Service, Project]:
    """The installation that the environment names, and its project of that name."""
    service = Service()
    with service.database.read() as session:
        return service, projects.get(session, name)
