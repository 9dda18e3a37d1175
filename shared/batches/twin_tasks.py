"""Twins are tasks that would read the same files, or the same pages, for one joint upload.

Each batch has tasks of its own, so it is cancelled, retried and deleted as any other. A worker who
takes one also takes its waiting twins, and reads once for them all.
"""

from sqlalchemy import JSON, Text, and_, cast, literal, select
from sqlalchemy.orm import Session, aliased

from temos.shared.batches import visibility
from temos.shared.queue import leases
from temos.shared.queue.tasks import Stage
from temos.shared.store.tables.batches import Batch, ScanPart, Upload
from temos.shared.store.tables.work import Task

_OWN = aliased(Upload)
_SAME_FILE = and_(Upload.file == _OWN.file, Upload.member == _OWN.member)


def claim(session: Session, batch: Batch, task: Task) -> list[tuple[Batch, Task]]:
    counterparts = _parts if task.stage == Stage.SCAN else _uploads
    found = []
    for _, other in visibility.companions(session, None, batch):
        if len(items := counterparts(session, task, other)) != len(task.items):
            continue
        alike = select(Task.id).filter_by(batch_id=other.id, lane=task.lane, stage=task.stage)
        # PostgreSQL compares JSON only as text.
        alike = alike.where(cast(Task.items, Text) == cast(literal(items, JSON), Text))
        if twin := leases.claim(session, Task, alike.filter_by(token=None).order_by(Task.turn)):
            found.append((other, twin))
    return found


def _uploads(session: Session, task: Task, other: Batch) -> list[int]:
    """The other batch's copies of the task's uploads, where they are read just as far."""
    as_far = Upload.entries_read == _OWN.entries_read, Upload.finished == _OWN.finished
    copies = select(Upload.id).join(_OWN, _SAME_FILE).where(Upload.batch_id == other.id, *as_far)
    return list(session.scalars(copies.where(_OWN.id.in_(task.items)).order_by(Upload.id)))


def _parts(session: Session, task: Task, other: Batch) -> list[int]:
    if not (own := session.get(ScanPart, task.items[0])):
        return []
    parts = select(ScanPart.id, ScanPart.pages).join(Upload).join(_OWN, _SAME_FILE)
    theirs = parts.where(Upload.batch_id == other.id, _OWN.id == own.upload_id)
    return [id_ for id_, pages in session.execute(theirs) if pages == own.pages]
