"""The list of a project's imports, and taking a corpus import back."""

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session, aliased

from temos.shared.core.errors import ConflictError, NotFoundError
from temos.shared.projects import corpus, projects
from temos.shared.queue import jobs
from temos.shared.store import blobs
from temos.shared.store.paging import Page, Window, paged
from temos.shared.store.tables.base import now
from temos.shared.store.tables.imports import CoveredLabelling, Import, ImportKind, ReplacedDocument
from temos.shared.store.tables.projects import CorpusDocument
from temos.shared.store.tables.work import Job


def listed(session: Session, project_id: int, window: Window) -> Page[Import]:
    """The newest first."""
    query = select(Import).filter_by(project_id=project_id)
    return paged(session, query.order_by(Import.id.desc()), window)


def get(session: Session, project_id: int, number: int, *, lock: bool = False) -> Import:
    query = select(Import).filter_by(project_id=project_id, id=number)
    query = query.with_for_update(key_share=True) if lock else query
    if 0 < number < 2**63 and (found := session.scalar(query)):
        return found
    raise NotFoundError("the project has no import %(number)s", number=number)


def in_force(session: Session, project_id: int, number: int) -> Import:
    """Lock an import that has not been undone."""
    found = get(session, project_id, number, lock=True)
    if found.undone_at:
        raise ConflictError("import %(number)s has been undone", number=number)
    return found


def present_load(session: Session, project_id: int) -> int | None:
    """The number of the import that gave the project its thesaurus."""
    query = select(Import.id).filter_by(project_id=project_id, kind=ImportKind.THESAURUS)
    return session.scalar(query.filter_by(undone_at=None).order_by(Import.id.desc()).limit(1))


def withdraw(session: Session, record: Import) -> None:
    """Undo a corpus import that `in_force` holds."""
    corpus.withdraw_import(session, record.project_id, record.id)
    record.undone_at = now()


def withdraw_abandoned(session: Session, project_id: int, retried_job: int | None = None) -> None:
    """Undo what failed and cancelled jobs have imported, and the earlier tries of a job."""
    query = select(Import).filter_by(project_id=project_id, undone_at=None).join(Job)
    query = query.where((Job.state == "failed") | (Job.id == retried_job))
    for record in session.scalars(query.with_for_update(of=Import, key_share=True)).all():
        withdraw(session, record)


def forget(session: Session, record: Import) -> None:
    """Make an import final: drop it from the list, with all that only its undoing needed."""
    projects.hold(session, record.project_id, alone=True)
    projects.by_id(session, record.project_id, lock=True)
    covered, later = CoveredLabelling, aliased(CoveredLabelling)
    buried = covered.entry_id.in_(
        select(ReplacedDocument.id)
        .filter_by(replaced_by=record.id)
        .union(
            *(
                select(it.id).filter_by(import_id=record.id)
                for it in (CorpusDocument, ReplacedDocument)
            )
        )
    ) | exists().where(
        later.entry_id == covered.entry_id, later.id > covered.id, later.import_id == record.id
    )
    connection = session.connection()
    connection.execute(delete(covered).where(covered.project_id == record.project_id, buried))
    earlier = connection.scalar(
        delete(Import).filter_by(id=record.id).returning(Import.earlier_blob)
    )
    blobs.drop(session, [earlier or ""])


def cancel_job(session: Session, job: Job) -> None:
    """Stop a job of any kind, leaving nothing of what it has imported."""
    jobs.cancel(session, job.id)
    withdraw_abandoned(session, job.project_id)
