"""Reading on in a file that an earlier release began.

A stored entry is known by its ordinal, and a newer reader may find more or fewer entries before it.
Left where it is, it would hide another entry and be stored a second time itself.
"""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from temos.shared.batches import places
from temos.shared.queue.tasks import Stage
from temos.shared.store.tables.batches import StoredDocument, Upload
from temos.shared.store.tables.work import Task


def stored_names(session: Session, upload: Upload) -> dict[int, str]:
    """Of its documents and members, by ordinal."""
    query = select(places.ORDINAL, StoredDocument.name)
    found = session.execute(query.where(places.between(upload, 1, places.REST - 1))).all()
    members = select(Upload.member, Upload.name).filter_by(batch_id=upload.batch_id)
    members = members.where(Upload.file == upload.file, Upload.member > 0)
    return dict([*found, *(() if upload.member else session.execute(members))])


def new_ordinals(stored: Mapping[int, str], names: Sequence[str]) -> dict[int, int]:
    """Where each stored entry stands among the `names` that are now read.

    One whose name is gone keeps its distance from the one before, or else goes past the end.
    """
    unmatched: dict[str, deque[int]] = defaultdict(deque)
    for ordinal, name in enumerate(names, 1):
        unmatched[name].append(ordinal)
    found = {old: unmatched[it].popleft() for old, it in sorted(stored.items()) if unmatched[it]}
    taken, shift = set(found.values()), 0
    spare = count(len(names) + max(stored, default=0) + 1)
    for old in sorted(stored):
        if old in found:
            shift = found[old] - old
        else:
            found[old] = next(spare) if old + shift in taken else old + shift
            taken.add(found[old])
    return found


def realign(session: Session, task: Task, upload: Upload, names: Sequence[str]) -> None:
    """Move what is stored, and the upload's bookmark. Hold the project alone for this."""
    ordinals = new_ordinals(stored_names(session, upload), names) if names else {}
    if moves := [{"old": old, "new": new} for old, new in ordinals.items() if old != new]:
        documents = update(StoredDocument).filter_by(batch_id=upload.batch_id, file=upload.file)
        if upload.member:
            _move(session, documents.filter_by(entry=upload.member), StoredDocument.part, moves)
        else:
            _move(session, documents, StoredDocument.entry, moves)
            members = update(Upload).filter_by(batch_id=upload.batch_id, file=upload.file)
            _move(session, members, Upload.member, moves)
            # Whoever is reading a member would store its documents at the old place.
            others = update(Task).filter_by(batch_id=upload.batch_id, stage=Stage.READ)
            session.execute(others.where(Task.id != task.id).values(token=None, lease_until=None))
        read = (new for old, new in ordinals.items() if old <= upload.entries_read)
        upload.entries_read = max((it for it in read if it <= len(names)), default=0)
    settled = update(Upload).filter_by(id=upload.id)
    session.execute(settled.values(entries_read=upload.entries_read, read_earlier=False))


def _move(session: Session, rows: Any, ordinal: Any, moves: list[dict[str, int]]) -> None:
    """By way of negative numbers, as no two rows may have one place even for a moment."""
    connection = session.connection()
    aside = rows.where(ordinal == bindparam("old")).values({ordinal: bindparam("new")})
    connection.execute(aside, [{"old": it["old"], "new": -it["new"]} for it in moves])
    connection.execute(rows.where(ordinal < 0).values({ordinal: -ordinal}))
