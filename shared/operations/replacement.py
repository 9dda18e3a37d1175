"""A new version takes the place of the older ones, in the transaction that stores its result.

It takes over the number of the one that it replaces, and with that its review and its links.
Until then, and if it fails, the older one stays in search and exports.
"""

from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Session

from temos.shared.analyses.forgetting import Departure
from temos.shared.batches import batches, changes, deletion, originals, versions
from temos.shared.batches.versions import DocumentVersion
from temos.shared.projects import projects
from temos.shared.store.database import among
from temos.shared.store.tables.acceptance import Draw
from temos.shared.store.tables.analyses import DocumentEntities, Placement
from temos.shared.store.tables.batches import Batch, Result, StoredDocument
from temos.shared.store.tables.reviews import Review


def supersede(session: Session, batch: Batch, arrived: Mapping[int, str]) -> None:
    """`arrived` has the ids of the documents just indexed, by number. Hold the project alone."""
    found = versions.by_key(session, batch.project_id, [batch.owner_id], arrived.values())
    gone: list[DocumentVersion] = []
    heirs: dict[DocumentVersion, DocumentVersion] = {}
    survivors = []
    for every in found.values():
        stored = [it for it in every if it.document_id and not it.is_read_again]
        newest = next((it for it in reversed(stored) if it.replaces and it.is_indexed), None)
        if not newest or not (older := stored[: stored.index(newest)]):
            continue
        shown = [it for it in older if it.has_result and it.document_id not in arrived]
        survivor = newest
        if shown and newest.document_id in arrived and not newest.has_review:
            survivor = max(reversed(shown), key=lambda it: (it.has_review, it.is_indexed))
            heirs[survivor] = newest
        # A second review under the same id is for an administrator to delete.
        gone += [it for it in older if it != survivor and not it.has_review]
        survivors.append(survivor.document_id)
    if not survivors:
        return
    leaving = [*gone, *heirs]
    project = projects.by_id(session, batch.project_id)
    Departure(session, project, [it.document_id for it in leaving]).apply(session)
    left = {id_: batches.lock_counts(session, id_) for id_ in versions.by_batch(leaving)}
    for batch_id, ids in versions.by_batch(leaving).items():
        if not left[batch_id].by_id:  # That has no file, or goes with its one document.
            originals.outdate(session, batch_id, ids)
    for batch_id, ids in versions.by_batch(heirs).items():
        deletion.uncount(session, left[batch_id], ids)
    for batch_id, ids in versions.by_batch(gone).items():
        deletion.erase(session, left[batch_id], ids, with_corpus=False)
    if heirs:
        if batch.queued_at:  # They were shown as failures before the retry.
            changes.bury(session, batch, {it.document_id: it.name for it in heirs.values()})
        _take_over(session, heirs)
    changes.announce(session, batch.project_id, survivors)
    for each in left.values():
        deletion.settle(session, each)


def _take_over(session: Session, heirs: Mapping[DocumentVersion, DocumentVersion]) -> None:
    """Move each new version's content and result under the old one's number."""
    connection = session.connection()
    numbers = {new.document_id: old.document_id for old, new in heirs.items()}
    for table in (Result, Placement, DocumentEntities):
        connection.execute(delete(table).where(among(session, table.document_id, numbers.values())))
    _renumber(session, Result, numbers)
    # An audit that has its answer keeps it.
    unjudged = {
        new.document_id: old.document_id for old, new in heirs.items() if not old.has_review
    }
    connection.execute(delete(Draw).where(among(session, Draw.document_id, unjudged.values())))
    _renumber(session, Draw, unjudged)
    taken = delete(StoredDocument).where(among(session, StoredDocument.id, numbers))
    rows = connection.execute(taken.returning(*StoredDocument.__table__.c)).all()
    content = {numbers[row.id]: row._asdict() for row in rows}
    if reviewed := [old.document_id for old in heirs if old.has_review]:
        texts = select(StoredDocument.id, StoredDocument.text, StoredDocument.title)
        for id_, text, title in connection.execute(texts.where(StoredDocument.id.in_(reviewed))):
            new = content[id_]
            differs = (new["text"], new["title"]) != (text, title)
            moved = {"batch_id": new["batch_id"], **({"of_earlier_text": True} if differs else {})}
            connection.execute(update(Review).filter_by(document_id=id_).values(moved))
    values = [{**row, "old": old} for old, row in content.items()]
    for row in values:
        del row["id"]
    connection.execute(update(StoredDocument).where(StoredDocument.id == bindparam("old")), values)


def _renumber(session: Session, table: type[Result | Draw], numbers: Mapping[int, int]) -> None:
    pairs: Sequence[dict[str, int]] = [{"new": new, "old": old} for new, old in numbers.items()]
    if pairs:
        moved = update(table).where(table.document_id == bindparam("new"))
        session.connection().execute(moved.values(document_id=bindparam("old")), pairs)
