"""Gives waiting documents their result from the latest revision.

Those that are reviewed, accepted or open on a desk stay as they are.
"""

from collections.abc import Sequence

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from temos.shared.batches import acceptance, changes, desks, documents
from temos.shared.batches.outcomes import result_columns
from temos.shared.core.batching import grouped
from temos.shared.core.documents import Indexed, State
from temos.shared.projects import projects
from temos.shared.review import review_queue
from temos.shared.revising.cues import is_cued
from temos.shared.service.service import Service
from temos.shared.store.database import among
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.projects import Project

_QUEUE_HEAD = 100
_LOOKED_AT, _RESCORED = 5_000, 200
"""The most documents in one step."""


def queue_head(session: Session, project: Project) -> Sequence[int]:
    """The documents that indexers get next. They follow every revision."""
    queue = _waiting(project).where(Result.project_id == project.id)
    return session.scalars(queue.limit(_QUEUE_HEAD)).all()


def next_cued(
    session: Session, project: Project, cues: set[str], after: int
) -> tuple[list[int], int | None]:
    """A step's documents, and the last one that it looked at, or None at the end."""
    ids = select(StoredDocument.id).filter_by(project_id=project.id).order_by(StoredDocument.id)
    page = session.scalars(ids.where(StoredDocument.id > after).limit(_LOOKED_AT)).all()
    query = _among(session, project, page).add_columns(Result.suggestions, Result.revision)
    cued = []
    with session.connection().execute(query.execution_options(yield_per=_RESCORED)) as rows:
        for document_id, suggestions, revision in rows:
            if is_cued(cues, suggestions, revision):
                cued.append(document_id)
                if len(cued) == _RESCORED:
                    return cued, document_id
    return cued, page[-1] if len(page) == _LOOKED_AT else None


def rescore(service: Service, project: Project, document_ids: Sequence[int]) -> None:
    """If the project has moved on meanwhile, its newer revision is used."""
    with service.database.read() as session:
        query = _among(session, project, document_ids).add_columns(Result.batch_id)
        due = {row.document_id: row.batch_id for row in session.execute(query)}
        stored = documents.load(session, due)
    for ids in grouped((id_, len(it.text)) for id_, it in stored.items()):
        while True:
            outcomes = service.project_model(project).to_store([stored[it] for it in ids])
            with service.database.write() as session:
                projects.hold(session, project.id, alone=True)
                used, project = project, projects.by_id(session, project.id)
                if _state(used) == _state(project):
                    pairs = zip(ids, outcomes, strict=True)
                    _store(
                        session, project, {n: it for n, it in pairs if isinstance(it, Indexed)}, due
                    )
                    break


def _state(project: Project) -> tuple[str | None, int | None]:
    return project.active_model, project.active_revision


def _waiting(project: Project) -> Select[int]:
    query = review_queue.unreviewed(State.WAITING).where(
        ~desks.is_open(Result.document_id), Result.accepted_at.is_(None)
    )
    is_behind = Result.revision.is_distinct_from(project.active_revision)
    return query.where(is_behind)


def _among(session: Session, project: Project, document_ids: Sequence[int]) -> Select[int]:
    query = _waiting(project).where(among(session, Result.document_id, document_ids))
    return query.order_by(None).order_by(Result.document_id)


def _store(
    session: Session, project: Project, found: dict[int, Indexed], batches: dict[int, str]
) -> None:
    """Each line changes, if only in the revision that it names."""
    query = _among(session, project, list(found)).add_columns(Result.batch_id)
    # A document in another batch has had a new version since its text was loaded.
    ids = [id_ for id_, batch_id in session.connection().execute(query) if batch_id == batches[id_]]
    model, policy = project.active_model, project.policy
    rows = [{"document_id": it, "model": model, **result_columns(found[it], policy)} for it in ids]
    if rows:
        session.execute(update(Result), rows)
    acceptance.judge(session, project.id, ids)
    changes.announce(session, project.id, ids)
