"""A batch's life: accepted, finished, cancelled, retried and re-indexed."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, insert, literal, select, update
from sqlalchemy.orm import Session

from temos.shared.batches import changes, originals, places, rereading
from temos.shared.core.batching import GROUP_CHARACTERS, grouped
from temos.shared.core.errors import ConflictError, NotFoundError, Reason, located
from temos.shared.core.messages import Message
from temos.shared.projects import projects
from temos.shared.queue import tasks
from temos.shared.queue.tasks import Lane, Stage
from temos.shared.store import blobs
from temos.shared.store.database import among, upsert
from temos.shared.store.tables.base import MessageText, Moment, now
from temos.shared.store.tables.batches import Batch, Result, ScanPart, StoredDocument, Upload
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.work import Delivery, Task

URGENT_DOCUMENTS = 4

_COMPRESSION = 3
_CANCELLED = Result.reason == Reason.CANCELLED


class File(NamedTuple):
    name: str
    blob: blobs.Blob
    quick: bool
    stated: dict[str, Any] | None = None
    """The fields that were sent with it."""


def get(session: Session, batch_id: str) -> Batch:
    if batch_id.isalnum() and (batch := session.get(Batch, batch_id)):
        return batch
    raise NotFoundError("there is no batch %(batch_id)s", batch_id=repr(batch_id))


def lock(session: Session, batch_id: str) -> Batch:
    """Take the batch and its project's other documents for this transaction alone."""
    projects.hold(session, get(session, batch_id).project_id, alone=True)
    return lock_counts(session, batch_id)


def lock_counts(session: Session, batch_id: str) -> Batch:
    query = select(Batch).where(Batch.id == batch_id).with_for_update(key_share=True)
    if batch := session.scalar(query, execution_options={"populate_existing": True}):
        return batch
    raise NotFoundError("there is no batch %(batch_id)s", batch_id=repr(batch_id))


def create(session: Session, batch: Batch, files: Sequence[File]) -> None:
    batch.total = batch.unread_files = len(files)
    session.add(batch)
    session.flush()
    rows = [
        {"batch_id": batch.id, "file": place, **upload_columns(file)}
        for place, file in enumerate(files)
    ]
    added = session.connection().execute(insert(Upload).returning(Upload.file, Upload.id), rows)
    uploads = [(upload_id, files[place]) for place, upload_id in sorted(added)]
    quick = list(grouped((id_, file.blob.size) for id_, file in uploads if file.quick))
    slow = [[id_] for id_, file in uploads if not file.quick]
    urgent = len(files) <= URGENT_DOCUMENTS
    small = sum(file.blob.size for file in files) <= GROUP_CHARACTERS
    tasks.enqueue(session, batch.id, Stage.READ, Lane.INDEX, quick, urgent=urgent and small)
    tasks.enqueue(session, batch.id, Stage.READ, Lane.EXTRACT, slow, urgent=urgent)


def upload_columns(file: File) -> dict[str, object]:
    name, blob, _, stated = file
    sent = {"name": name, "stated": stated, "document_name": (stated or {}).get("id")}
    return {**sent, "blob": blob.key, "size": blob.size, "digest": blob.digest}


def sent_before(session: Session, project_id: int, owner_id: int | None, key: str) -> Batch | None:
    """The batch that this account sent with this idempotency key."""
    query = select(Batch).filter_by(project_id=project_id, owner_id=owner_id, idempotency_key=key)
    return session.scalar(query)


def finish_if_done(session: Session, batch: Batch) -> None:
    if batch.waiting > batch.repeated:
        return
    if session.scalar(select(exists().where(Task.batch_id == batch.id))):
        return
    if batch.repeated:
        recount(session, batch)
    batch.finished_at, batch.over_quota = now(), False
    if not batch.by_id:
        originals.drop_outdated(session, batch.id)
    if session.scalar(select(Project.webhook_url).where(Project.id == batch.project_id)):
        book_webhook(session, batch)


def book_webhook(session: Session, batch: Batch) -> None:
    due = {"attempts": 0, "due_at": batch.finished_at, "error": None}
    delivery = upsert(session, Delivery).values(batch_id=batch.id, **due)
    session.execute(delivery.on_conflict_do_update(index_elements=["batch_id"], set_=due))


def cancel(session: Session, batch_id: str) -> Batch:
    """Results so far stay. Other documents, and each file's unread rest, fail as cancelled."""
    batch = lock(session, batch_id)
    if batch.finished_at:
        return batch
    connection = session.connection()
    stages = connection.scalars(delete(Task).filter_by(batch_id=batch.id).returning(Task.stage))
    batch.reindex_cancelled |= Stage.REINDEX in stages.all()
    batch.cancelled = True
    connection.execute(delete(ScanPart).filter_by(batch_id=batch.id))
    cancelled = _fail_open_documents(session, batch) + _fail_unread_files(session, batch)
    recount(session, batch)
    finish_if_done(session, batch)
    changes.record(session, batch.project_id, cancelled)
    return batch


def retry(session: Session, batch_id: str) -> Batch:
    """Resume what was cancelled, and try the failures again. Each stays until it is replaced."""
    batch = lock(session, batch_id)
    if not batch.finished_at:
        raise ConflictError("the batch is still running")
    connection = session.connection()
    uploads, dropped = _reopen_uploads(session, batch)
    tasks.enqueue(session, batch.id, Stage.READ, Lane.EXTRACT, [[id_] for id_ in uploads])
    resumed = _groups(session, batch, _CANCELLED, ~places.UNREADABLE)
    connection.execute(delete(Result).where(among(session, Result.document_id, chain(*resumed))))
    tasks.enqueue(session, batch.id, Stage.INDEX, Lane.INDEX, resumed)
    failed = _groups(session, batch, Result.reason.isnot(None), ~places.UNREADABLE)
    tasks.enqueue(session, batch.id, Stage.RETRY, Lane.EXTRACT, failed)
    if not (uploads or resumed or failed or batch.reindex_cancelled):
        if batch.failed:
            raise ConflictError("the batch cannot be retried: its original files were dropped")
        raise ConflictError("the batch cannot be retried: no document failed")
    recount(session, batch)
    unreadable = _count(session, batch, places.UNREADABLE, places.FROM_UPLOAD, ~Upload.finished)
    count_again(batch, done=0, failed=sum(map(len, failed)) + unreadable)
    batch.cancelled = False
    if batch.reindex_cancelled:
        reindex(session, batch.id)
        finish_if_done(session, batch)
    changes.bury(session, batch, dropped)
    changes.record(session, batch.project_id, list(chain(*resumed)))
    return batch


def outdated(model: str | None) -> ColumnElement[bool]:
    """A condition on `Result`: indexing the document with that model may give another one."""
    readable = Result.reason.is_(None) | (Result.reason == Reason.UNSUPPORTED_LANGUAGE)
    return readable & Result.model.is_distinct_from(model) & Result.accepted_at.is_(None)


def reindex(session: Session, batch_id: str) -> int:
    """Queue the documents whose result is not from the active model, and count all that wait."""
    batch = lock(session, batch_id)
    model = session.scalar(select(Project.active_model).filter_by(id=batch.project_id))
    repeating = select(Task.items).where(Task.batch_id == batch.id, Task.stage.in_(tasks.REPEATS))
    queued = list(chain(*session.scalars(repeating)))
    due = (outdated(model), ~places.UNREADABLE, ~among(session, Result.document_id, queued))
    groups = _groups(session, batch, *due)
    count = sum(map(len, groups))
    if groups:
        failed = _count(session, batch, *due, Result.reason.isnot(None))
        count_again(batch, done=count - failed, failed=failed)
        tasks.enqueue(session, batch.id, Stage.REINDEX, Lane.INDEX, groups)
    if batch.reindex_cancelled:
        batch.cancelled = bool(_count(session, batch, _CANCELLED))
        batch.reindex_cancelled = False
    return count + len(queued)


def unread(session: Session, batch_id: str, limit: int) -> Sequence[str]:
    """The names of the first files that are not read to their end."""
    query = select(Upload.name).where(Upload.batch_id == batch_id, Upload.entries.is_(None))
    return session.scalars(query.order_by(Upload.file, Upload.member).limit(limit)).all()


def _fail_open_documents(session: Session, batch: Batch) -> list[int]:
    values = {
        "document_id": StoredDocument.id,
        "project_id": StoredDocument.project_id,
        "batch_id": StoredDocument.batch_id,
        "title": StoredDocument.title,
        "reason": literal(Reason.CANCELLED.value),
        "message": literal(Message("the batch was cancelled"), MessageText),
        "indexed_at": literal(now(), Moment),
        "suggestions": literal(b"[]"),
    }
    has_result = exists().where(Result.document_id == StoredDocument.id)
    waiting = select(*values.values()).where(StoredDocument.batch_id == batch.id, ~has_result)
    cancelled = insert(Result).from_select(list(values), waiting)
    return list(session.connection().scalars(cancelled.returning(Result.document_id)))


def _fail_unread_files(session: Session, batch: Batch) -> list[int]:
    """End all reading, with one failure for the rest of each file that was never read through."""
    connection = session.connection()
    reading = (Upload.batch_id == batch.id, ~Upload.finished)
    uploads = session.scalars(select(Upload).where(*reading, Upload.entries.is_(None))).all()
    connection.execute(update(Upload).where(*reading).values(finished=True))
    if not uploads:
        return []
    keys = {"project_id": batch.project_id, "batch_id": batch.id}
    rows = [
        {**keys, **places.place(it, places.REST)._asdict(), "name": it.document_name or it.name}
        for it in uploads
    ]
    add = insert(StoredDocument).values(text="", fields={}, language=batch.language)
    add = add.returning(StoredDocument.id, StoredDocument.name)
    added = connection.execute(add, rows).all()
    cause = Message("the batch was cancelled before this file was read to its end")
    failure = {**keys, "title": "", "reason": Reason.CANCELLED.value, "suggestions": ()}
    connection.execute(
        insert(Result),
        [{**failure, "document_id": id_, "message": located(cause, it)} for id_, it in added],
    )
    return [id_ for id_, _ in added]


def _reopen_uploads(session: Session, batch: Batch) -> tuple[list[int], dict[int, str]]:
    """Return the uploads to read on or again, and the documents that stood for their rests."""
    connection = session.connection()
    kept = (Upload.batch_id == batch.id, Upload.blob.isnot(None))
    failures = (
        select(Upload.id, StoredDocument.id, places.ORDINAL == places.REST)
        .select_from(Result)
        .join(StoredDocument)
        .join(Upload, places.FROM_UPLOAD)
        .where(Result.batch_id == batch.id, Result.reason.isnot(None), places.UNREADABLE, *kept)
    )
    found = connection.execute(failures).all()
    rests = {upload: document for upload, document, is_rest in found if is_rest}
    again = {upload for upload, _, is_rest in found if not is_rest}
    again |= rereading.uploads(session, batch.id)
    reopen = update(Upload).values(finished=False)
    connection.execute(reopen.where(among(session, Upload.id, rests)).values(entries=None))
    connection.execute(reopen.where(among(session, Upload.id, again)).values(entries_read=0))
    drop = delete(StoredDocument).where(among(session, StoredDocument.id, rests.values()))
    dropped = connection.execute(drop.returning(StoredDocument.id, StoredDocument.name))
    return sorted({*rests, *again}), dict(dropped.all())


def _groups(session: Session, batch: Batch, *conditions: ColumnElement[bool]) -> list[list[int]]:
    """The ids of the documents whose results meet the conditions, as much as a task takes."""
    sizes = select(Result.document_id, func.length(StoredDocument.text) * _COMPRESSION)
    query = sizes.join(StoredDocument).where(Result.batch_id == batch.id, *conditions)
    return list(grouped(session.execute(query.order_by(Result.document_id))))


def _count(session: Session, batch: Batch, *conditions: ColumnElement[bool]) -> int:
    query = select(func.count()).select_from(Result).join(StoredDocument)
    return session.scalars(query.where(Result.batch_id == batch.id, *conditions)).one()


def count_again(batch: Batch, *, done: int, failed: int) -> None:
    """Count so many done and failed documents as waiting again."""
    batch.done -= done
    batch.failed -= failed
    batch.repeated += done + failed
    if batch.finished_at:
        batch.queued_at, batch.finished_at = now(), None


def recount(session: Session, batch: Batch) -> None:
    """Take the counts from the rows, as they are when no result waits to be replaced."""
    outcomes = select(func.count(), func.count(Result.reason)).where(Result.batch_id == batch.id)
    results, batch.failed = session.execute(outcomes).one()
    files = select(func.count(), func.count().filter(~Upload.finished)).where(
        Upload.batch_id == batch.id, Upload.entries.is_(None)
    )
    batch.unread_files, being_read = session.execute(files).one()
    documents = select(func.count()).where(StoredDocument.batch_id == batch.id)
    batch.total = session.scalars(documents).one() + being_read
    batch.done, batch.repeated = results - batch.failed, 0
