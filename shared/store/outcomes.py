"""What a task stores: the documents that it read, or the results of indexing them.

Each function first proves the task's lease, in the same transaction as its writes. That is what
gives a document exactly one result, however often its task is run.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, update
from sqlalchemy.orm import Session

from shared.batching import grouped
from shared.documents import Document, Failure, Indexed, Suggestion
from shared.store import batches, blobs, changes, leases, queue
from shared.store.database import upsert
from shared.store.queue import Lane, Stage
from shared.store.tables.base import now
from shared.store.tables.batches import INPUT_ORDER, Batch, Result, StoredDocument, Upload
from shared.store.tables.installation import Tally
from shared.store.tables.projects import text_columns
from shared.store.tables.work import Task


class Entry(NamedTuple):
    """The nth thing found in an upload."""

    upload: Upload
    ordinal: int
    content: Document | Failure | batches.File
    last: bool


def store_entries(session: Session, task: Task, entries: Sequence[Entry], *, final: bool) -> None:
    """Store what was read and queue it. After a retry, what is stored already is passed over."""
    batch = batches.lock(session, task.batch_id)
    if final:
        queue.complete(session, task)
    else:
        leases.renew(session, task)
    if entries:
        batch.total -= sum(entry.ordinal == 1 for entry in entries)
        _advance_uploads(session, entries)
        _store_members(session, batch, entries)
        _store_documents(session, batch, entries, final)
    if final:
        batches.finish_if_done(session, batch)


def store_results(
    session: Session, task: Task, model: str | None, outcomes: Mapping[int, Indexed | Failure]
) -> None:
    batch = batches.lock(session, task.batch_id)
    queue.complete(session, task)
    if task.stage == Stage.REINDEX:
        replaced = delete(Result).where(Result.document_id.in_(outcomes)).returning(Result.reason)
        for reason in session.connection().scalars(replaced):
            batch.failed -= reason is not None
            batch.done -= reason is None
    _insert_results(session, batch, model, outcomes, tally=task.stage != Stage.REINDEX)
    batches.finish_if_done(session, batch)


def certainty(suggestions: Sequence[Suggestion]) -> float:
    assigned = [it.score for it in suggestions if it.assigned]
    expected = sum([it.score for it in suggestions])
    return 2 * sum(assigned) / (len(assigned) + expected) if assigned else 0.0


def _advance_uploads(session: Session, entries: Sequence[Entry]) -> None:
    latest = {entry.upload.id: entry for entry in entries}
    session.connection().execute(
        update(Upload).where(Upload.id == bindparam("upload")),
        [
            {"upload": upload, "entries_read": entry.ordinal, "finished": entry.last}
            for upload, entry in latest.items()
        ],
    )


def _store_members(session: Session, batch: Batch, entries: Sequence[Entry]) -> None:
    add = upsert(session, Upload).on_conflict_do_nothing().returning(Upload.id)
    added = []
    for upload, ordinal, member, _ in entries:
        if isinstance(member, batches.File):
            row = {"batch_id": batch.id, "file": upload.file, "member": ordinal}
            row |= {"name": member.name, **batches.blob_columns(member.blob)}
            if upload_id := session.connection().scalar(add, row):
                added.append([upload_id])
            else:
                blobs.drop(session, [member.blob.key])
    batch.total += len(added)
    queue.enqueue(session, batch.id, Stage.READ, Lane.EXTRACT, added)


def _store_documents(session: Session, batch: Batch, entries: Sequence[Entry], final: bool) -> None:
    rows, contents = [], {}
    for upload, ordinal, content, _ in entries:
        if isinstance(content, batches.File):
            continue
        document = content if isinstance(content, Document) else Document(content.id, "")
        place = batches.place(upload, ordinal)
        contents[tuple(place.values())] = content
        rows.append(
            {
                "project_id": batch.project_id,
                "batch_id": batch.id,
                "language": document.language or batch.language,
                "fields": document.metadata,
                **place,
                **text_columns(document),
            }
        )
    if not rows:
        return
    add = upsert(session, StoredDocument).on_conflict_do_nothing()
    added = session.connection().execute(add.returning(StoredDocument.id, *INPUT_ORDER), rows)
    stored = {row[0]: contents[row[1:]] for row in sorted(added)}
    batch.total += len(stored)
    sizes = ((id_, len(it.text)) for id_, it in stored.items() if isinstance(it, Document))
    urgent = final and batch.total <= batches.URGENT_DOCUMENTS
    groups = list(grouped(sizes))
    queue.enqueue(session, batch.id, Stage.INDEX, Lane.INDEX, groups, urgent=urgent)
    if failures := {id_: it for id_, it in stored.items() if isinstance(it, Failure)}:
        _insert_results(session, batch, None, failures, tally=True)


def _insert_results(
    session: Session,
    batch: Batch,
    model: str | None,
    outcomes: Mapping[int, Indexed | Failure],
    *,
    tally: bool,
) -> None:
    moment = now()
    common = {"project_id": batch.project_id, "batch_id": batch.id, "indexed_at": moment}
    rows = [
        {"document_id": id_, "model": model, **common, **_result_columns(outcome)}
        for id_, outcome in outcomes.items()
    ]
    session.connection().execute(insert(Result), rows)
    counts = Counter(row["reason"] or "done" for row in rows)
    batch.done += counts["done"]
    batch.failed += len(rows) - counts["done"]
    changes.record(session, batch.project_id, list(outcomes))
    if tally:
        _tally(
            session,
            int(moment.timestamp() // 60),
            counts,
            (moment - batch.created_at).total_seconds(),
        )


def _result_columns(outcome: Indexed | Failure) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        found = {"title": "", "route": None, "suggestions": (), "certainty": None, "weakest": None}
        error = {"reason": outcome.reason.value, "message": outcome.message}
        return {"language": outcome.language, **found, **error}
    return {
        "language": outcome.language,
        "title": outcome.title,
        "route": outcome.route,
        "suggestions": outcome.suggestions,
        "certainty": certainty(outcome.suggestions),
        "weakest": min([it.score for it in outcome.suggestions if it.assigned], default=0.0),
        "reason": None,
        "message": None,
    }


def _tally(session: Session, minute: int, counts: Counter[str], latency: float) -> None:
    add = upsert(session, Tally)
    sums = {
        "documents": Tally.documents + add.excluded.documents,
        "seconds": Tally.seconds + add.excluded.seconds,
    }
    session.connection().execute(
        add.on_conflict_do_update(index_elements=["minute", "outcome"], set_=sums),
        [
            {"minute": minute, "outcome": outcome, "documents": count, "seconds": count * latency}
            for outcome, count in sorted(counts.items())
        ],
    )
