"""Documents that are sent one by one, under their sender's own id.

Texts that are sent at the same time share a transaction, and each account's a batch. Short ones
whose sender waits are indexed in this process, as the queue would cost several times as much.
"""

import hashlib
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import IO, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from temos.shared.batches import documents, intake, outcomes, quotas, versions
from temos.shared.batches.documents import Described
from temos.shared.batches.versions import DocumentVersion, OwnId
from temos.shared.core.documents import Document, Failure, Indexed, WarningCode
from temos.shared.core.errors import OverloadedError, Reason
from temos.shared.core.grouping import Combiner, Idling
from temos.shared.core.priority import Priority
from temos.shared.formats.stated import Fields, checked_id
from temos.shared.operations.replacement import supersede
from temos.shared.projects import projects
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service, active_model
from temos.shared.store.blobs import CHUNK_BYTES
from temos.shared.store.tables.batches import Batch, StoredDocument, Upload
from temos.shared.store.tables.projects import Project

_SHORT_CHARACTERS = 100_000
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.02, 0.5
_WORTH_REPEATING = (Reason.CANCELLED, Reason.CRASHED, Reason.TIMED_OUT, Reason.MISSING_PROGRAM)

_Versions = dict[OwnId, list[DocumentVersion]]

logger = logging.getLogger(__name__)


class Standing(NamedTuple):
    """The newest version under an id."""

    version: DocumentVersion
    described: Described | None
    """None while its file waits to be read."""


class _Sent(NamedTuple):
    service: Service
    project: Project
    own: OwnId
    document: Document
    at_once: bool
    priority: Priority


def put_text(
    service: Service,
    project: Project,
    own: OwnId,
    document: Document,
    *,
    at_once: bool,
    priority: Priority = Priority.NORMAL,
    idling: Idling = nullcontext,
) -> Standing:
    """Once this returns, the text is committed."""
    if not project.search_only:
        active_model(project)
    document = replace(document, language=own.language)
    at_once &= bool(project.active_model) and len(document.text) <= _SHORT_CHARACTERS
    at_once &= priority != Priority.LOW
    sent = _Sent(service, project, own, document, at_once, priority)
    answer = _combiner.do((service, project.id, at_once, priority), sent, idling)
    if isinstance(answer, OverloadedError):
        raise answer
    return answer


def put_file(
    service: Service,
    project: Project,
    own: OwnId,
    file: tuple[str, IO[bytes]],
    fields: Fields,
    encoding: str | None = None,
    priority: Priority = Priority.NORMAL,
) -> Standing:
    digest, fields = hashlib.sha256(), {**fields, "id": checked_id(own.name)}
    while part := file[1].read(CHUNK_BYTES):
        digest.update(part)
    file[1].seek(0)
    with service.database.read() as session:
        found = versions.by_key(session, own.project_id, [own.owner_id], [own.name]).get(own)
        if found and not _is_worth_reading_again(session, found[-1]):
            sent = select(Upload.digest, Upload.stated, Batch.encoding).join(Batch)
            same_place = (Upload.file == found[-1].file, Upload.member == 0)
            before = session.execute(sent.where(Batch.id == found[-1].batch_id, *same_place))
            if before.first() == (digest.hexdigest(), fields, encoding):
                return _standings(session, own.project_id, [found[-1]])[0]
    intake.accept(
        service,
        project,
        [file],
        owner_id=own.owner_id,
        name=own.name,
        language=own.language,
        encoding=encoding,
        stated=[fields],
        replace=True,
        by_id=True,
        priority=priority,
    )
    return standing(service, own)


def _is_worth_reading_again(session: Session, version: DocumentVersion) -> bool:
    warnings = session.scalar(select(StoredDocument.warnings).filter_by(id=version.document_id))
    has_unread_pages = any(it.code == WarningCode.PAGES_UNREAD for it in warnings or ())
    return has_unread_pages or version.reason in _WORTH_REPEATING


def standing(
    service: Service, own: OwnId, seconds: float = 0, idling: Idling = nullcontext
) -> Standing:
    """As it stands once it has its result, or after that long."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS
    while True:
        with service.database.read() as session:
            newest = versions.matching(session, own)[-1]
            if newest.has_result or (left := deadline - time.monotonic()) <= 0:
                return _standings(session, own.project_id, [newest])[0]
        with idling():
            time.sleep(min(pause, left))
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _store(group: Sequence[_Sent]) -> list[Standing | OverloadedError]:
    service, project, _, _, at_once, priority = group[-1]
    latest = {it.own: it.document for it in group}
    owners, names = {own.owner_id for own in latest}, [own.name for own in latest]
    with service.database.read() as session:
        found = versions.by_key(session, project.id, owners, names)
        fresh = _differing(session, latest, found)
        rooms = intake.rooms(session, service.settings, owners) if fresh else {}
        refused = _take_excess(fresh, rooms)
        if not fresh:
            return _answers(session, group, found, refused)
    results = _indexed(service, project, fresh) if at_once else {}
    with service.database.write() as session:
        projects.hold(session, project.id, alone=True)
        present = projects.by_id(session, project.id, lock=True)
        if _indexing(present) != _indexing(project):
            results = {}
        refused |= _take_excess(fresh, quotas.rooms(session, rooms, lock=True))
        theirs = defaultdict(list)
        for own, document in fresh.items():
            theirs[own.owner_id].append((document, results.get(own)))
        texts = {_new_batch(project, owner, priority): it for owner, it in theirs.items()}
        stored = outcomes.store_texts(service.database, session, present, texts) if texts else {}
        found = versions.by_key(session, project.id, owners, names)
        if replacing := {own.owner_id for own in fresh if results and found[own][1:]}:
            for batch in (it for it in stored if it.owner_id in replacing):
                supersede(session, batch, stored[batch])
            found = versions.by_key(session, project.id, owners, names)
        # One that was passed over as stored may have been deleted since.
        is_whole = found.keys() | refused.keys() >= latest.keys()
        answers = _answers(session, group, found, refused) if is_whole else []
    if not results:
        service.broker.wake(Lane.INDEX)
    return answers or _store(group)


def _new_batch(project: Project, owner_id: int | None, priority: Priority) -> Batch:
    """Its name is no document's id, which would outlast that document's deletion."""
    batch = Batch(project_id=project.id, owner_id=owner_id, name="PUT", priority=priority.value)
    batch.replaces = batch.by_id = True
    return batch


def _take_excess(
    sent: dict[OwnId, Document], rooms: Mapping[int | None, quotas.Room]
) -> dict[OwnId, OverloadedError]:
    """Take out those for which their sender has no room."""
    counts, refused = Counter[int | None](), {}
    for own in [*sent]:
        counts[own.owner_id] += 1
        if (room := rooms.get(own.owner_id)) and counts[own.owner_id] > room.documents:
            refused[own] = room.refusal
            del sent[own]
    return refused


def _answers(
    session: Session,
    group: Sequence[_Sent],
    found: _Versions,
    refused: Mapping[OwnId, OverloadedError],
) -> list[Standing | OverloadedError]:
    newest = [found[it.own][-1] for it in group if it.own not in refused]
    standings = iter(_standings(session, group[0].project.id, newest))
    return [refused.get(it.own) or next(standings) for it in group]


def _differing(
    session: Session, sent: dict[OwnId, Document], found: _Versions
) -> dict[OwnId, Document]:
    """Those that are not the same as the newest version under their id."""
    newest = {
        own: found[own][-1].document_id
        for own in sent.keys() & found.keys()
        if found[own][-1].reason not in _WORTH_REPEATING
    }
    stored = documents.load(session, newest.values()) if newest else {}
    return {own: it for own, it in sent.items() if stored.get(newest.get(own, 0)) != it}


def _indexing(project: Project) -> object:
    return project.active_model, project.active_revision, project.policy


def _indexed(
    service: Service, project: Project, sent: Mapping[OwnId, Document]
) -> dict[OwnId, Indexed | Failure]:
    try:
        results = service.project_model(project).to_store([replace(it) for it in sent.values()])
    except Exception:
        logger.exception("documents could not be indexed at once, and are left to the workers")
        return {}
    return dict(zip(sent, results, strict=True))


def _standings(
    session: Session, project_id: int, newest: Sequence[DocumentVersion]
) -> list[Standing]:
    found = documents.describe_all(session, project_id, [it.document_id for it in newest])
    return [Standing(it, found.get(it.document_id)) for it in newest]


_combiner = Combiner(_store)
