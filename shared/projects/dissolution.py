"""The end of a project. It stands apart, since finding a project needs none of these tables."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from temos.shared.projects import projects
from temos.shared.store import blobs
from temos.shared.store.tables.batches import Batch, Upload
from temos.shared.store.tables.imports import Import
from temos.shared.store.tables.projects import Project, StoredModel
from temos.shared.store.tables.work import Job


def dissolve(session: Session, project: Project) -> None:
    """Delete the project with all that it holds."""
    batches = select(Batch.id).where(Batch.project_id == project.id)
    projects.hold(session, project.id, alone=True)
    session.execute(batches.order_by(Batch.id).with_for_update())
    blobs.drop(session, select(Upload.blob).where(Upload.batch_id.in_(batches)))
    blobs.drop(session, select(StoredModel.blob).where(StoredModel.project_id == project.id))
    blobs.drop(session, select(Project.thesaurus_blob).where(Project.id == project.id))
    blobs.drop(session, select(Import.earlier_blob).where(Import.project_id == project.id))
    for files in session.scalars(select(Job.files).where(Job.project_id == project.id)).all():
        blobs.drop(session, [blob for _, blob in files])
    session.execute(delete(Project).where(Project.id == project.id))
