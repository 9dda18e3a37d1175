"""The end of a project. It stands apart, since finding a project needs none of these tables."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from temos.shared.projects import projects
from temos.shared.store import blobs
from temos.shared.store.tables.batches import Batch, Upload
from temos.shared.store.tables.imports import CoveredLabelling, Import, ReplacedDocument
from temos.shared.store.tables.projects import CorpusDocument, Project, StoredModel
from temos.shared.store.tables.work import Job

CORPUS_PAGE = 1_000


def shrink_corpus(session: Session, project_id: int) -> bool:
    """Delete a page of the corpus, or of what its imports have covered, if any is left."""
    projects.hold(session, project_id, alone=True)
    for table in (CoveredLabelling, ReplacedDocument, CorpusDocument):
        page = select(table.id).filter_by(project_id=project_id).limit(CORPUS_PAGE)
        if session.connection().execute(delete(table).where(table.id.in_(page))).rowcount:
            return True
    return False


def dissolve(session: Session, project: Project) -> list[str]:
    """Delete the project with all that it holds.

    Its models' blobs are left to `blobs.drop_gradually` or the sweeper, and their keys returned.
    """
    batches = select(Batch.id).where(Batch.project_id == project.id)
    projects.hold(session, project.id, alone=True)
    session.execute(batches.order_by(Batch.id).with_for_update())
    blobs.drop(session, select(Upload.blob).where(Upload.batch_id.in_(batches)))
    blobs.drop(session, select(Project.thesaurus_blob).where(Project.id == project.id))
    blobs.drop(session, select(Import.earlier_blob).where(Import.project_id == project.id))
    for files in session.scalars(select(Job.files).where(Job.project_id == project.id)).all():
        blobs.drop(session, [blob for _, blob in files])
    models = [*session.scalars(select(StoredModel.blob).filter_by(project_id=project.id))]
    for key in models:
        blobs.disown(session, key)
    session.execute(delete(Project).where(Project.id == project.id))
    return models
