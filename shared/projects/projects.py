"""Projects: finding, creating and locking them."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, func, insert, select, update
from sqlalchemy.orm import Session

from temos.shared.core.errors import ConflictError, InputError, NotFoundError
from temos.shared.core.policy import Policy
from temos.shared.store.database import named_lock
from temos.shared.store.tables.projects import Project

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}", re.IGNORECASE | re.ASCII)
_BY_NAME = (
    select(Project)
    .where(func.lower(Project.name) == func.lower(bindparam("name")))
    .order_by(Project.name != bindparam("name"), Project.id)
    .limit(1)
)
"""Case does not count, except between two old projects whose names differ in nothing else."""


def find(session: Session, name: str) -> Project | None:
    if not _NAME.fullmatch(name):
        return None
    return session.scalar(_BY_NAME, {"name": name})


def get(session: Session, name: str) -> Project:
    if project := find(session, name):
        return project
    raise NotFoundError("there is no project named %(name)s", name=repr(name))


def find_detached(connection: Connection, name: str) -> Project | None:
    """As `find`, in half the time: a copy that belongs to no session."""
    if not _NAME.fullmatch(name) or not (
        row := connection.execute(_BY_NAME, {"name": name}).first()
    ):
        return None
    project = Project()
    vars(project).update(row._mapping)
    return project


def by_id(session: Session, project_id: int, *, lock: bool = False) -> Project:
    if project := session.get(Project, project_id, with_for_update=lock and {"key_share": True}):
        return project
    raise NotFoundError("the project was deleted")


def policy(session: Session, project_id: int) -> Policy:
    return by_id(session, project_id).policy


def note_teaching(session: Session, project_id: int) -> None:
    """Have workers see whether the project needs a new revision. This locks its row."""
    session.execute(update(Project).filter_by(id=project_id).values(taught=Project.taught + 1))


def every(session: Session) -> Sequence[Project]:
    return session.scalars(select(Project).order_by(Project.name)).all()


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            "%(name)s cannot name a project: use up to 64 letters a-z, digits, dots, hyphens "
            "and underscores, starting with a letter or digit",
            name=repr(name),
        )


def create(session: Session, name: str, language: str, *, search_only: bool = False) -> Project:
    check_name(name)
    named_lock(session, f"project name {name.lower()}")
    if known := find(session, name):
        raise ConflictError("a project named %(name)s exists already", name=repr(known.name))
    row = insert(Project).values(name=name, language=language, search_only=search_only)
    return session.scalars(row.returning(Project)).one()


def hold(session: Session, project_id: int, *, alone: bool = False) -> None:
    """Take the first lock of any transaction that writes a project's documents or reviews.

    Workers, reviewers and jobs share it. Whatever changes many documents at once takes it `alone`.
    Then come a task or job, documents and what hangs on them, the batch, and the project's row.
    """
    named_lock(session, f"project {project_id}", shared=not alone)
