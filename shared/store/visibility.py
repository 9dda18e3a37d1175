"""What a caller may see. An uploader sees only their own batches, and never the corpus."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, and_, false, select
from sqlalchemy.orm import Session

from shared.roles import Caller
from shared.store import projects
from shared.store.tables.batches import Batch, StoredDocument
from shared.store.tables.projects import Project


def visible_projects(session: Session, caller: Caller) -> Sequence[Project]:
    return [project for project in projects.every(session) if caller.role(project.id)]


def visible_batches(caller: Caller, project_id: int) -> ColumnElement[bool]:
    """A condition on `Batch`."""
    if caller.sees_all(project_id):
        return Batch.project_id == project_id
    if caller.role(project_id):
        return and_(Batch.project_id == project_id, Batch.owner_id == caller.id)
    return false()


def visible_documents(caller: Caller, project_id: int) -> ColumnElement[bool]:
    """A condition on `StoredDocument`."""
    if caller.sees_all(project_id):
        return StoredDocument.project_id == project_id
    own = select(Batch.id).where(visible_batches(caller, project_id)).correlate(None)
    return StoredDocument.batch_id.in_(own)


def own_batch_ids(session: Session, caller: Caller, project_id: int) -> Sequence[str] | None:
    """The batches that the caller is confined to, or None if they see everything."""
    if caller.sees_all(project_id):
        return None
    return session.scalars(select(Batch.id).where(visible_batches(caller, project_id))).all()


def sees(caller: Caller, batch: Batch) -> bool:
    if caller.sees_all(batch.project_id):
        return True
    return caller.role(batch.project_id) is not None and batch.owner_id == caller.id
