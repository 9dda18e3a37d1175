"""Accepting a batch. Once `accept` returns, its files are committed and cannot be lost."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import chain, repeat
from pathlib import Path
from typing import IO

from sqlalchemy import bindparam, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from temos.shared.batches import batches, quotas
from temos.shared.core.errors import ConflictError, InputError, OverloadedError
from temos.shared.core.messages import Message
from temos.shared.core.priority import Priority
from temos.shared.core.settings import Settings
from temos.shared.formats.columns import Columns
from temos.shared.formats.decoding import check_encoding, readable_name
from temos.shared.formats.kinds import HEAD_BYTES
from temos.shared.formats.reading import is_quick
from temos.shared.formats.stated import Fields
from temos.shared.queue import tasks
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service, active_model
from temos.shared.store import blobs
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import Batch, Upload
from temos.shared.store.tables.projects import Project

_SENT_SINCE = (
    select(Batch.owner_id, func.count())
    .where(Batch.owner_id.in_(bindparam("owners", expanding=True)))
    .where(Batch.created_at > bindparam("since"))
    .group_by(Batch.owner_id)
)


def check_capacity(
    service: Service, owner_id: int | None, project_id: int = 0, key: str | None = None
) -> None:
    """Refuse an upload, before its body is read, past the limit of backlog or rate, or a quota.

    One whose idempotency key the project knows is let through, as it adds nothing.
    """
    with service.database.read() as session:
        if not (key and batches.sent_before(session, project_id, owner_id, key)):
            _refuse_if_full(rooms(session, service.settings, [owner_id]))


def rooms(
    session: Session, limits: Settings, owner_ids: Collection[int | None]
) -> dict[int | None, quotas.Room]:
    """Of the accounts that have a quota, or have reached the limit of rate."""
    if (backlog := tasks.backlog(session)) >= limits.max_backlog:
        raise OverloadedError(
            "%(count)s documents are waiting already", retry_after=30, count=f"{backlog:,}"
        )
    found = quotas.rooms(session, owner_ids)
    recent = {"owners": [*owner_ids], "since": now() - timedelta(minutes=1)}
    for owner_id, sent in session.connection().execute(_SENT_SINCE, recent):
        if sent >= limits.max_upload_rate:
            cause = Message(
                "an account may send %(limit)s batches a minute",
                limit=f"{limits.max_upload_rate:,}",
            )
            found[owner_id] = quotas.Room(0, OverloadedError(cause, retry_after=10))
    return found


def _refuse_if_full(found: Mapping[int | None, quotas.Room]) -> None:
    for documents, refusal in found.values():
        if documents <= 0:
            raise refusal


def accept(
    service: Service,
    project: Project,
    files: Iterable[tuple[str, IO[bytes]]],
    *,
    owner_id: int | None = None,
    name: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    columns: Columns | None = None,
    idempotency_key: str | None = None,
    stated: Sequence[Fields] = (),
    replace: bool = False,
    by_id: bool = False,
    priority: str = Priority.NORMAL,
    also: Sequence[Project] = (),
) -> Batch:
    """Store named, seekable streams as a batch; or find the batch that has this key already.

    `stated` has each file's fields. With `replace`, documents take the place of those of their id.
    Each project in `also` gets a batch and files of its own, in the same transaction.
    A repeat gives a new one to any of them that has deleted its own.
    """
    targets = {it.id: it for it in (project, *also)}
    for target in targets.values():
        if not target.search_only:
            active_model(target)
    if encoding:
        check_encoding(encoding)
    joint_upload = secrets.token_hex(8) if len(targets) > 1 else None
    kept = _rest_of_upload(service, targets, owner_id, idempotency_key)
    for earlier in kept.values():
        joint_upload = earlier.joint_upload
    batch, *others = (
        Batch(
            project_id=project_id,
            owner_id=owner_id,
            language=language,
            encoding=encoding,
            columns=dict(columns) if columns else None,
            idempotency_key=idempotency_key,
            replaces=replace,
            by_id=by_id,
            priority=Priority(priority).value,
            joint_upload=joint_upload,
        )
        for project_id in targets
        if project_id not in kept
    )
    stored: dict[Batch, list[batches.File]] = {it: [] for it in (batch, *others)}
    try:
        with blobs.BlobWriter(service.database) as writer:
            for file, fields in zip(files, chain(stated, repeat({})), strict=False):
                for copies in stored.values():
                    copies.append(_store(writer, *file, fields))
            if not stored[batch]:
                raise InputError("a batch needs at least one file")
            with writer.commit() as session:
                # Other uploads may have taken the room while this one was copied.
                key, room = idempotency_key, quotas.rooms(session, [owner_id], lock=True)
                if room and not (key and batches.sent_before(session, project.id, owner_id, key)):
                    _refuse_if_full(room)
                for earlier in kept.values():
                    _check_files(session, earlier, batch, stored[batch])
                for each in sorted(stored, key=lambda it: it.project_id):
                    each.name = name or stored[batch][0].name
                    batches.create(session, each, stored[each])
    except IntegrityError:
        with service.database.read() as session:
            _check_projects(session, batch, others)
            repeated = _sent_before(session, batch, stored[batch])
        return kept.get(project.id, repeated)
    for lane in {Lane.INDEX if file.quick else Lane.EXTRACT for file in stored[batch]}:
        service.broker.wake(lane)
    return kept.get(project.id, batch)


def already_stored(
    service: Service, project: Project, paths: Mapping[Path, Fields], columns: Columns | None = None
) -> dict[Path, Batch]:
    """The files that the project has by the same name, bytes, sidecar and columns; their batch."""
    query = select(Upload.name, Upload.digest, Upload.stated, Batch).join(Batch)
    stored: dict[str, dict[str, Batch]] = defaultdict(dict)
    sidecars = {readable_name(path.as_posix()): it.get("sidecar") for path, it in paths.items()}
    with service.database.read() as session:
        sent = query.where(Batch.project_id == project.id, Upload.member == 0)
        for name, digest, stated, batch in session.execute(sent):
            has_same_sidecar = (stated or {}).get("sidecar") == sidecars.get(name)
            if has_same_sidecar and (batch.columns or {}) == (columns or {}):
                stored[name][digest] = batch
    found = {}
    for path in paths:
        if by_digest := stored.get(readable_name(path.as_posix())):
            with path.open("rb") as file:
                if earlier := by_digest.get(hashlib.file_digest(file, "sha256").hexdigest()):
                    found[path] = earlier
    return found


def _store(writer: blobs.BlobWriter, name: str, stream: IO[bytes], stated: Fields) -> batches.File:
    name = readable_name(name) or "unnamed"
    stream.seek(0)
    quick = is_quick(name, stream.read(HEAD_BYTES))
    stream.seek(0)
    return batches.File(name, writer.add(stream), quick, dict(stated) or None)


def _rest_of_upload(
    service: Service, project_ids: Collection[int], owner_id: int | None, key: str | None
) -> dict[int, Batch]:
    """By project, the batches of a joint upload with this key, if only some projects have one."""
    if not key or len(project_ids) == 1:
        return {}
    with service.database.read() as session:
        found = [
            *filter(None, (batches.sent_before(session, it, owner_id, key) for it in project_ids))
        ]
    uploads = {it.joint_upload for it in found}
    is_partial = len(found) < len(project_ids) and len(uploads) == 1 and None not in uploads
    return {it.project_id: it for it in found if is_partial}


def _check_projects(session: Session, batch: Batch, others: list[Batch]) -> None:
    """Refuse a repeated key if the first upload with it did not go to all these projects."""
    if key := batch.idempotency_key:
        found = [
            batches.sent_before(session, it.project_id, it.owner_id, key) for it in (batch, *others)
        ]
        uploads = {it and (it.joint_upload or it.id) for it in found}
        if len(uploads) > 1:
            raise ConflictError(
                "the idempotency key %(key)s was used for other projects", key=repr(key)
            )


def _sent_before(session: Session, batch: Batch, files: list[batches.File]) -> Batch:
    key = batch.idempotency_key
    earlier = key and batches.sent_before(session, batch.project_id, batch.owner_id, key)
    if not earlier:
        raise ConflictError("the project was deleted during the upload")
    _check_files(session, earlier, batch, files)
    return earlier


def _check_files(session: Session, earlier: Batch, batch: Batch, files: list[batches.File]) -> None:
    key = batch.idempotency_key
    sent = select(Upload.digest, Upload.stated).filter_by(batch_id=earlier.id, member=0)
    before = [tuple(it) for it in session.execute(sent.order_by(Upload.file))]
    if (before, earlier.replaces) != (
        [(it.blob.digest, it.stated) for it in files],
        batch.replaces,
    ):
        raise ConflictError("the idempotency key %(key)s was used for other files", key=repr(key))
