"""What a task stores: the documents that it read, or the results of indexing them.

Each function proves the task's lease in the same transaction as its writes. That is what
gives a document exactly one result, however often its task is run.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, exists, insert, select, tuple_, update
from sqlalchemy.orm import Session

from temos.shared.batches import (
    acceptance,
    batches,
    changes,
    places,
    quotas,
    rereading,
    scan_parts,
    versions,
)
from temos.shared.batches.descriptors import queue_columns
from temos.shared.batches.places import Place
from temos.shared.core.batching import grouped
from temos.shared.core.documents import Document, Failure, Indexed
from temos.shared.core.policy import Policy
from temos.shared.formats import stated
from temos.shared.projects import projects
from temos.shared.queue import leases, tallies, tasks
from temos.shared.queue.tasks import Lane, Stage
from temos.shared.store import blobs
from temos.shared.store.bulk import PackedRows
from temos.shared.store.database import Database, among, upsert
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import INPUT_ORDER, Batch, Result, StoredDocument, Upload
from temos.shared.store.tables.projects import Project, text_columns
from temos.shared.store.tables.work import Task

Outcomes = Mapping[int, Indexed | Failure]

_LONG_BATCH = 2_000


class ModelChangedError(Exception):
    """Another model became active while the task ran, so its results must not be stored."""


class UploadEntry(NamedTuple):
    """The nth thing found in an upload."""

    upload: Upload
    ordinal: int
    content: Document | Failure | batches.File
    last: bool


def store_entries(
    writer: blobs.BlobWriter,
    batch: Batch,
    task: Task,
    entries: Sequence[UploadEntry],
    *,
    final: bool,
) -> None:
    """Store what was read and queue it. After a retry, what is stored already is passed over.

    At its sender's daily quota the task is postponed, which takes its lease away.
    """
    if batch.queued_at:
        entries = _keeping_breaks(writer.database, entries)
    found = {
        places.place(upload, ordinal): content
        for upload, ordinal, content, _ in entries
        if not isinstance(content, batches.File)
    }
    said = {entry.upload.file: entry.upload.stated for entry in entries}
    rows = PackedRows(
        writer.database,
        StoredDocument,
        [_document_row(batch, place, it, said[place.file]) for place, it in found.items()],
    )
    with writer.commit() as session:
        projects.hold(session, batch.project_id)
        room = quotas.left_to_store(session, batch.owner_id)
        if is_over := len(found) > room:
            found, final = dict(islice(found.items(), int(room))), False
            entries = _up_to(session, entries, len(found))
        if final:
            tasks.complete(session, task)
            if task.lane == Lane.EXTRACT:
                scan_parts.drop(session, task.items[0])
        else:
            leases.renew(session, task)
        read_through = _advance_uploads(session, entries)
        replaced = _drop_earlier_failures(session, entries) if batch.repeated else {}
        members = _store_members(session, batch, entries)
        renewed = rereading.renew(session, batch.id, found) if batch.queued_at else {}
        stored = _store_documents(session, batch, found, rows)
        seen = versions.seen_before(
            session, batch, [id_ for id_, it in stored.items() if isinstance(it, Document)]
        )
        failures = {id_: it for id_, it in stored.items() if isinstance(it, Failure)}
        _result_rows(writer.database, None, Policy(), {batch: failures}).insert(session)
        batch = batches.lock_counts(session, batch.id)
        batch.unread_files += len(members) - read_through
        batch.total += len(members) - read_through + len(stored) - len(replaced)
        batch.repeated -= len(replaced)
        tasks.enqueue(session, batch.id, Stage.READ, Lane.EXTRACT, [[id_] for id_ in members])
        batch.seen_before += seen
        if is_over:
            tasks.postpone(session, task)
            batch.over_quota = True
        _queue_documents(session, batch, stored, final)
        if renewed:
            batches.count_again(batch, done=len(renewed), failed=0)
            groups = grouped((id_, len(it.text)) for id_, it in renewed.items())
            tasks.enqueue(session, batch.id, Stage.REINDEX, Lane.INDEX, list(groups))
        quotas.charge(session, {batch.owner_id: len(stored) - len(replaced)})
        _count(session, batch, failures, replaced, tally=True)
    if is_over:
        raise leases.LeaseLostError


def store_texts(
    database: Database,
    session: Session,
    project: Project,
    texts: Mapping[Batch, Sequence[tuple[Document, Indexed | Failure | None]]],
) -> dict[Batch, dict[int, str]]:
    """Make new batches of documents that need no reading, and return their ids by their numbers.

    Either all come with their results, or all are queued.
    """
    moment = now()
    for batch, sent in texts.items():
        batch.total, batch.created_at = len(sent), moment
        batch.done = sum(isinstance(result, Indexed) for _, result in sent)
        batch.failed = sum(isinstance(result, Failure) for _, result in sent)
        batch.finished_at = None if batch.waiting else moment
    session.add_all(texts)
    session.flush()
    rows = [
        _document_row(batch, Place(0, entry, 0), document)
        for batch, sent in texts.items()
        for entry, (document, _) in enumerate(sent, 1)
    ]
    place = StoredDocument.batch_id, StoredDocument.entry
    add = insert(StoredDocument).returning(*place, StoredDocument.id)
    numbers = {row[:2]: row.id for row in session.connection().execute(add, rows)}
    stored = {
        batch: {numbers[batch.id, entry]: it for entry, it in enumerate(sent, 1)}
        for batch, sent in texts.items()
    }
    quotas.charge(session, {batch.owner_id: batch.total for batch in texts})
    finished: dict[Batch, Outcomes] = {}
    for batch, own in stored.items():
        if batch.finished_at:
            finished[batch] = {id_: result for id_, (_, result) in own.items() if result}
            if project.webhook_url:
                batches.book_webhook(session, batch)
        else:
            groups = list(grouped((id_, len(it.text)) for id_, (it, _) in own.items()))
            tasks.enqueue(session, batch.id, Stage.INDEX, Lane.INDEX, groups, urgent=True)
    if outcomes := {id_: it for own in finished.values() for id_, it in own.items()}:
        _result_rows(database, project.active_model, project.policy, finished).insert(session)
        _accept(session, project, outcomes)
        changes.record(session, project.id, list(outcomes))
        _tally(session, outcomes, moment)
    return {batch: {id_: it.id for id_, (it, _) in own.items()} for batch, own in stored.items()}


def store_results(
    database: Database,
    batch: Batch,
    task: Task,
    project: Project,
    outcomes: Outcomes,
    supersede: Callable[[Session, Batch, Mapping[int, str]], None],
) -> None:
    """`project` is as it was when the task began. `supersede` is for a batch that replaces."""
    model = project.active_model
    rows = _result_rows(database, model, project.policy, {batch: outcomes})
    with database.write() as session:
        projects.hold(session, batch.project_id, alone=batch.replaces)
        tasks.complete(session, task)
        kept = _make_room(session, outcomes) if task.stage in tasks.REPEATS else set()
        rows.insert(session, [number for number, id_ in enumerate(outcomes) if id_ not in kept])
        _accept(session, project, outcomes, are_new=task.stage != Stage.REINDEX)
        batch = batches.lock_counts(session, batch.id)
        if task.stage in tasks.REPEATS:
            batch.repeated -= len(outcomes)
        _count(session, batch, outcomes, tally=task.stage != Stage.REINDEX)
        # The project's row is held by now, so no activation can come between this and the commit.
        if session.scalar(select(Project.active_model).filter_by(id=batch.project_id)) != model:
            raise ModelChangedError
        if batch.replaces:
            supersede(session, batch, {id_: it.id for id_, it in outcomes.items()})


def _accept(
    session: Session, project: Project, outcomes: Outcomes, *, are_new: bool = True
) -> None:
    if are_new:
        indexed = (id_ for id_, it in outcomes.items() if isinstance(it, Indexed))
        acceptance.draw(session, project.id, indexed)
    if session.scalar(select(Project.auto_accept).filter_by(id=project.id)):
        acceptance.judge(session, project.id, list(outcomes))


def _make_room(session: Session, outcomes: Outcomes) -> set[int]:
    """Delete the earlier results, but for the accepted ones, whose ids are returned."""
    earlier = among(session, Result.document_id, outcomes)
    session.connection().execute(delete(Result).where(earlier, Result.accepted_at.is_(None)))
    return set(session.connection().scalars(select(Result.document_id).where(earlier)))


def _keeping_breaks(database: Database, entries: Sequence[UploadEntry]) -> list[UploadEntry]:
    """Where a second reading breaks off at a stored document, its failure stands for the rest."""

    def is_break(entry: UploadEntry) -> bool:
        if not (entry.last and isinstance(entry.content, Failure)):
            return False
        there = places.between(entry.upload, entry.ordinal, entry.ordinal)
        with database.connect() as connection:
            return bool(connection.scalar(select(exists().where(there, ~places.UNREADABLE))))

    return [it._replace(ordinal=places.REST) if is_break(it) else it for it in entries]


def _up_to(session: Session, entries: Sequence[UploadEntry], count: int) -> Sequence[UploadEntry]:
    """The entries before the document past that count. The others will be read again."""
    end = [n for n, it in enumerate(entries) if not isinstance(it.content, batches.File)][count]
    later = (it.content for it in entries[end:])
    blobs.drop(session, [it.blob.key for it in later if isinstance(it, batches.File)])
    return entries[:end]


def _advance_uploads(session: Session, entries: Sequence[UploadEntry]) -> int:
    """Move the uploads' bookmarks, and return by how many those with an unread part are fewer."""
    latest = {entry.upload.id: entry for entry in entries}
    if not latest:
        return 0
    connection = session.connection()
    lengths = select(Upload.id, Upload.entries).where(among(session, Upload.id, latest))
    rows, read_through = [], 0
    for upload, before in connection.execute(lengths):
        _, ordinal, _, last = latest[upload]
        # A second reading may get past the point at which the first broke off.
        length = ordinal if last else before if before and ordinal < before else None
        read_through += (before is None) - (length is None)
        read = 0 if ordinal == places.REST else ordinal
        rows.append({"upload": upload, "entries_read": read, "finished": last, "entries": length})
    connection.execute(update(Upload).where(Upload.id == bindparam("upload")), rows)
    return read_through


def _drop_earlier_failures(session: Session, entries: Sequence[UploadEntry]) -> dict[int, str]:
    """Make room for entries that could not be read the last time, and return the ids dropped."""
    dropped: dict[int, str] = {}
    for upload, group in groupby(entries, lambda entry: entry.upload):
        read = list(group)
        is_whole = read[-1].last and not isinstance(read[-1].content, Failure)
        ordinals = [it.ordinal for it in read if it.ordinal != places.REST] or [places.REST]
        covered = places.between(upload, ordinals[0], places.REST if is_whole else ordinals[-1])
        failed = exists().where(Result.document_id == StoredDocument.id, Result.reason.isnot(None))
        earlier = delete(StoredDocument).where(covered, places.UNREADABLE, failed)
        names = earlier.returning(StoredDocument.id, StoredDocument.name)
        dropped.update(session.connection().execute(names).all())
    return dropped


def _store_members(session: Session, batch: Batch, entries: Sequence[UploadEntry]) -> list[int]:
    """The ids of the uploads that are new."""
    add = upsert(session, Upload).on_conflict_do_nothing().returning(Upload.id)
    added = []
    for upload, ordinal, member, _ in entries:
        if isinstance(member, batches.File):
            row = {"batch_id": batch.id, "file": upload.file, "member": ordinal}
            row |= batches.upload_columns(member)
            if upload_id := session.connection().scalar(add, row):
                added.append(upload_id)
            else:
                blobs.drop(session, [member.blob.key])
    return added


def _document_row(
    batch: Batch, place: Place, content: Document | Failure, said: stated.Fields | None = None
) -> dict[str, Any]:
    """`said` is what was sent with its file."""
    document = content if isinstance(content, Document) else stated.stand_in(content.id, said)
    return {
        "project_id": batch.project_id,
        "batch_id": batch.id,
        "language": document.language or batch.language,
        "fields": document.metadata,
        "marc": content.marc,
        "warnings": document.warnings,
        **place._asdict(),
        **text_columns(document),
    }


def _store_documents(
    session: Session, batch: Batch, found: Mapping[Place, Document | Failure], rows: PackedRows
) -> dict[int, Document | Failure]:
    """Those that are new, by their stored ids."""
    if not found:
        return {}
    within = select(*INPUT_ORDER, StoredDocument.id).where(
        StoredDocument.batch_id == batch.id,
        tuple_(*INPUT_ORDER) >= tuple(min(found)),
        tuple_(*INPUT_ORDER) <= tuple(max(found)),
    )
    known = {row[:3] for row in session.connection().execute(within)}
    rows.insert(session, [number for number, place in enumerate(found) if place not in known])
    ids = {row[:3]: row[3] for row in session.connection().execute(within)}
    return {ids[place]: content for place, content in found.items() if place not in known}


def _queue_documents(
    session: Session, batch: Batch, stored: Mapping[int, Document | Failure], final: bool
) -> None:
    """A task for each group. Far into a batch, one for them all, which spares the database."""
    sizes = {id_: len(it.text) for id_, it in stored.items() if isinstance(it, Document)}
    groups = list(grouped(sizes.items()))
    enqueue = partial(tasks.enqueue, session, batch.id, Stage.INDEX, Lane.INDEX)
    if groups and not final and batch.total >= _LONG_BATCH:
        enqueue([list(sizes)], turns_each=len(groups))
    else:
        enqueue(groups, urgent=final and batch.total <= batches.URGENT_DOCUMENTS)


def _result_rows(
    database: Database, model: str | None, policy: Policy, by_batch: Mapping[Batch, Outcomes]
) -> PackedRows:
    rows = []
    for batch, outcomes in by_batch.items():
        common = {"project_id": batch.project_id, "batch_id": batch.id, "indexed_at": now()}
        rows += [
            {"document_id": id_, "model": model, **common, **result_columns(outcome, policy)}
            for id_, outcome in outcomes.items()
        ]
    return PackedRows(database, Result, rows)


def _count(
    session: Session,
    batch: Batch,
    outcomes: Outcomes,
    replaced: Mapping[int, str] | None = None,
    *,
    tally: bool,
) -> None:
    """Make new results known. All workers take turns from here to the commit, so it comes last."""
    failed = sum(isinstance(it, Failure) for it in outcomes.values())
    batch.done += len(outcomes) - failed
    batch.failed += failed
    batches.finish_if_done(session, batch)
    changes.bury(session, batch, replaced or {})
    changes.record(session, batch.project_id, list(outcomes))
    if tally:
        _tally(session, outcomes, batch.waits_since)


def _tally(session: Session, outcomes: Outcomes, since: datetime) -> None:
    counts = Counter(
        it.reason.value if isinstance(it, Failure) else "done" for it in outcomes.values()
    )
    moment = now()
    minute, waited = int(moment.timestamp() // 60), (moment - since).total_seconds()
    for outcome, count in sorted(counts.items()):
        tallies.add(session, minute, outcome, count, count * waited)


def result_columns(outcome: Indexed | Failure, policy: Policy) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        found = {"title": "", "route": None, "suggestions": ()}
        error = {"reason": outcome.reason.value, "message": outcome.message}
        unknown = dict.fromkeys(("familiarity", "revision", "certainty", "expected_f"))
        return {"language": outcome.language, "warnings": (), **unknown, **found, **error}
    return {
        "language": outcome.language,
        "title": outcome.title,
        "revision": outcome.revision,
        "route": outcome.route,
        "familiarity": outcome.familiarity,
        "suggestions": outcome.suggestions,
        "warnings": outcome.warnings,
        **queue_columns(policy.applied(outcome.suggestions)),
        "reason": None,
        "message": None,
    }
