"""Deleting documents, batches and projects from the database, the analyses and the search index.

It goes in short transactions, so that nothing else waits long. Each leaves the counts true, and
workers finish a deletion that outlasts its request or is cut short.
"""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import delete, exists, select, true, update
from sqlalchemy.orm import Session

from temos.shared.analyses.forgetting import Departure
from temos.shared.batches import batches, deletion, documents, originals, versions
from temos.shared.batches.versions import OwnId
from temos.shared.core.errors import ConflictError, ForbiddenError, NotFoundError
from temos.shared.core.roles import Caller, Role
from temos.shared.projects import corpus as corpora
from temos.shared.projects import projects
from temos.shared.projects.dissolution import dissolve, shrink_corpus
from temos.shared.search import follower
from temos.shared.service.service import Service
from temos.shared.store import blobs
from temos.shared.store.database import TURN_SECONDS, Database
from temos.shared.store.tables.analyses import Analysis
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import Batch, Result, Upload
from temos.shared.store.tables.work import Delivery, Removal

REQUEST_SECONDS = 20.0
"""Well within a proxy's patience."""
_STEP_SECONDS = 1.0
_LEASE = timedelta(minutes=1)


class CorpusFate(StrEnum):
    """What becomes of the corpus entries that reviews of deleted documents made."""

    KEEP = "keep"
    DELETE = "delete"


def remove_as(caller: Caller, service: Service, batch: Batch, corpus: str | None) -> bool:
    """Reviews are others' work, which only an administrator may remove."""
    may = caller.may(Role.ADMINISTRATOR, batch.project_id)
    return remove_batch(service, batch.id, _fate(corpus), with_reviews=may, seconds=REQUEST_SECONDS)


def remove_batch(
    service: Service,
    batch_id: str,
    corpus: CorpusFate | None = None,
    *,
    with_reviews: bool = True,
    seconds: float = math.inf,
) -> bool:
    """Tell whether it is gone in that time. Unless `with_reviews`, one that has any is refused."""
    if is_gone := remove_rows(
        service.database, batch_id, corpus, with_reviews=with_reviews, seconds=seconds
    ):
        leave_no_trace(service)
    return is_gone


def remove_by_id(
    service: Service,
    own: OwnId,
    corpus: CorpusFate,
    *,
    with_reviews: bool = True,
    any_language: bool = True,
) -> None:
    """Every version under the id, with its review and the file that it came in."""
    large = []
    with service.database.write() as session:
        projects.hold(session, own.project_id, alone=True)
        found = versions.matching(session, own, any_language=any_language)
        ids = [it.document_id for it in found if it.document_id]
        copies = _corpus_identities(session, ids)
        if not with_reviews and (
            any(it.has_review for it in found) or corpora.holds(session, own.project_id, copies)
        ):
            raise ConflictError(
                "the document has a review or a copy in the corpus, so only an administrator may "
                "delete it"
            )
        Departure(session, projects.by_id(session, own.project_id), ids).apply(session)
        for batch_id, theirs in versions.by_batch(found).items():
            batch = batches.lock_counts(session, batch_id)
            files = Upload.file.in_([it.file for it in found if it.batch_id == batch_id])
            unread = exists().where(Upload.batch_id == batch_id, files, ~Upload.finished)
            if not batch.by_id and session.scalar(select(unread)):
                raise ConflictError("the document's file is still being read: try again soon")
            large += originals.drop(
                session, batch_id, true() if batch.by_id else originals.holding(theirs)
            )
            deletion.erase(session, batch, theirs, with_corpus=corpus == CorpusFate.DELETE)
            if not (batch.by_id and deletion.drop_if_empty(session, batch)):
                deletion.settle(session, batch)
        if with_reviews and corpus == CorpusFate.DELETE:
            corpora.remove_copies(session, own.project_id, copies)
    for key in large:
        blobs.drop_gradually(service.database, key)
    leave_no_trace(service)


def remove_project(service: Service, project_id: int, seconds: float = math.inf) -> bool:
    """Tell whether it is gone in that time."""
    database, deadline = service.database, time.monotonic() + seconds

    def is_left_to_workers() -> bool:
        if is_late := time.monotonic() > deadline:
            with database.write(durable=False) as session:
                _put_off(session, project_id, None, timedelta())
        return is_late

    with database.write() as session:
        projects.hold(session, project_id, alone=True)
        _begin(session, projects.by_id(session, project_id).id)
        session.execute(delete(Analysis).filter_by(project_id=project_id))
        batch_ids = session.scalars(select(Batch.id).filter_by(project_id=project_id)).all()
    for batch_id in batch_ids:
        with suppress(NotFoundError):
            left = deadline - time.monotonic()
            remove_rows(database, batch_id, CorpusFate.KEEP, with_reviews=True, seconds=left)
        if is_left_to_workers():
            return False
    while True:
        with database.write(durable=False) as session:
            if not shrink_corpus(session, project_id):
                break
            _put_off(session, project_id, None, _LEASE)
        time.sleep(TURN_SECONDS)
        if is_left_to_workers():
            return False
    with database.write() as session:
        projects.hold(session, project_id, alone=True)
        models = dissolve(session, projects.by_id(session, project_id))
    for key in models:
        blobs.drop_gradually(database, key)
    leave_no_trace(service)
    return True


def take_step(service: Service) -> bool:
    """Go on with a deletion that nobody is at, and tell whether there was one."""
    left = select(Removal.__table__).where(Removal.due_at <= now())
    left = left.order_by(Removal.batch_id.is_not(None), Removal.due_at)
    with service.database.connect() as connection:
        if not (found := connection.execute(left.limit(1)).first()):
            return False
    if not found.batch_id:
        remove_project(service, found.project_id, _STEP_SECONDS)
        return True
    fate, may = _fate(found.corpus), found.with_reviews
    with suppress(ConflictError, ForbiddenError):
        remove_batch(service, found.batch_id, fate, with_reviews=may, seconds=_STEP_SECONDS)
    return True


def leave_no_trace(service: Service) -> None:
    """Clear what is deleted out of SQLite's log and, if no follower runs, the search indexes."""
    service.database.empty_log()
    if not follower.is_running(service.settings.home):
        from temos.shared.search import erasure

        erasure.finish(service)


def remove_rows(
    database: Database,
    batch_id: str,
    corpus: CorpusFate | None,
    *,
    with_reviews: bool,
    seconds: float = math.inf,
) -> bool:
    """As `remove_batch`, for a caller who deletes many and calls `leave_no_trace` at the end."""
    deadline = time.monotonic() + seconds

    def stopped(session: Session) -> Batch:
        # Checked at every step, as somebody may review or retry meanwhile.
        batch = batches.lock(session, batch_id)
        if deletion.reviews(session, batch):
            _check(session, batch, corpus, with_reviews)
        batches.cancel(session, batch_id)
        session.execute(delete(Delivery).filter_by(batch_id=batch_id))
        return batch

    try:
        with database.write() as session:
            batch = stopped(session)
            _check(session, batch, corpus, with_reviews)
            _begin(session, batch.project_id, batch_id, corpus, with_reviews)
        deletion.drop_originals(database, batch_id)
        while True:
            with database.read() as session:
                page = deletion.next_page(session, batch_id)
                forgetting = _forgetting(session, batch_id, page)
            with database.write() as session:
                batch = stopped(session)
                if page != deletion.next_page(session, batch_id):
                    continue
                forgetting.apply(session)
                deletion.erase(session, batch, page, with_corpus=corpus == CorpusFate.DELETE)
                if deletion.drop_if_empty(session, batch):
                    return True
                is_late = time.monotonic() > deadline
                _put_off(session, batch.project_id, batch_id, timedelta() if is_late else _LEASE)
                if is_late:
                    return False
    except (ConflictError, ForbiddenError):
        with database.write() as session:
            same = {"batch_id": batch_id, "corpus": corpus, "with_reviews": with_reviews}
            session.execute(delete(Removal).filter_by(**same))
        raise


def _begin(
    session: Session,
    project_id: int,
    batch_id: str | None = None,
    corpus: CorpusFate | None = None,
    with_reviews: bool = True,
) -> None:
    what = {"project_id": project_id, "batch_id": batch_id}
    session.execute(delete(Removal).filter_by(**what))
    session.add(Removal(**what, corpus=corpus, with_reviews=with_reviews, due_at=now() + _LEASE))


def _put_off(session: Session, project_id: int, batch_id: str | None, delay: timedelta) -> None:
    """Leave a batch's deletion, and that of its project, to workers after so long."""
    own = update(Removal).where(Removal.batch_id.is_(None) | (Removal.batch_id == batch_id))
    session.execute(own.filter_by(project_id=project_id).values(due_at=now() + delay))


def _fate(corpus: str | None) -> CorpusFate | None:
    return next((it for it in CorpusFate if it == corpus), None)


def _corpus_identities(session: Session, document_ids: Sequence[int]) -> list[str]:
    """Those that the documents have in the corpus, if they were imported or reviewed."""
    indexed = select(Result.document_id, Result.language)
    languages = dict(session.execute(indexed.where(Result.document_id.in_(document_ids))).all())
    return [
        corpora.identity_of(it.id, languages.get(id_) or it.language, it.text)
        for id_, it in documents.load(session, document_ids).items()
    ]


def _forgetting(session: Session, batch_id: str, document_ids: Sequence[int]) -> Departure:
    project = projects.by_id(session, batches.get(session, batch_id).project_id)
    return Departure(session, project, document_ids)


def _check(session: Session, batch: Batch, corpus: CorpusFate | None, with_reviews: bool) -> None:
    if not with_reviews and deletion.reviews(session, batch):
        raise ForbiddenError("the batch has reviews, so only an administrator may delete it")
    if not corpus and (count := deletion.in_corpus(session, batch)):
        raise ConflictError(
            "reviews have put %(count)s of the batch's documents into the corpus: say "
            "whether to keep or delete them there, with corpus=keep or corpus=delete",
            count=f"{count:,}",
        )
