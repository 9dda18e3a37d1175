"""A project that a command creates for its work."""

from collections.abc import Iterator
from contextlib import contextmanager

from temos.shared.projects import projects
from temos.shared.projects.dissolution import dissolve
from temos.shared.service.service import Service
from temos.shared.store import blobs
from temos.shared.store.tables.projects import Project


@contextmanager
def found_or_created(service: Service, name: str, language: str) -> Iterator[Project]:
    """If the project is new and the work fails or is interrupted, no project is left."""
    with service.database.write() as session:
        known = projects.find(session, name)
        project = known or projects.create(session, name, language)
    try:
        yield project
    except BaseException:
        if not known:
            with service.database.write() as session:
                models = dissolve(session, project)
            for key in models:
                blobs.drop_gradually(service.database, key)
        raise
