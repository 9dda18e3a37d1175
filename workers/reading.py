"""The reading stage: uploads become documents, and an archive's slow members become uploads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from io import BytesIO
from itertools import islice
from typing import BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session

from temos.shared.batches import batches, outcomes, realigning, scan_parts
from temos.shared.batches.outcomes import UploadEntry
from temos.shared.core.documents import Document, Failure
from temos.shared.core.errors import DocumentError, Reason, located
from temos.shared.formats import stated
from temos.shared.formats.kinds import HEAD_BYTES
from temos.shared.formats.reading import Member, is_paged, is_quick, read_file, unpack
from temos.shared.formats.sandbox import isolated
from temos.shared.formats.scans import LongScanError, Recognised
from temos.shared.projects import projects
from temos.shared.queue import leases
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store import blobs
from temos.shared.store.database import Database
from temos.shared.store.tables.batches import Batch, Upload
from temos.shared.store.tables.work import Task
from temos.workers.twins import WITHDRAWN, with_twins
from temos.workers.urgency import urgency_of

Content = Document | Failure | Member

_GROUPS_PER_COMMIT = 4
# Some room is left, or the last documents would spill into a tiny fifth group.
_FULL_SHARE = 0.95


def read(
    service: Service, task: Task, check: Callable[[], None], between: Callable[[], None]
) -> None:
    """Store the task's documents in steps, calling `between` after each but the last."""
    with ExitStack() as stack:
        held = stack.enter_context(with_twins(service.database, task))
        with service.database.read() as session:
            outlets = [_Outlet(service.database, *it, _unread(session, it[1])) for it in held]
            batch, uploads = outlets[0].batch, outlets[0].uploads.values()
            files = blobs.fetch(session, [upload.blob for upload in uploads if upload.blob])
            is_alone = task.lane == Lane.EXTRACT and len(task.items) == 1
            recognised = scan_parts.recognised(session, task.items[0]) if is_alone else None
        for file in files.values():
            stack.enter_context(file)
        for outlet in outlets:
            stack.enter_context(outlet.writer)
        step = _Step(service, outlets)

        def contents(upload: Upload, skip: int, known: Recognised | None) -> Iterator[Content]:
            file, timeout = files[upload.blob or ""], service.settings.read_timeout
            if task.lane == Lane.INDEX:
                return _contents(upload, file, batch, skip)
            return _isolated_contents(upload, file, batch, skip, known, timeout, check)

        for upload in uploads:
            if upload.read_earlier:
                _realign(service.database, outlets, upload, contents(upload, 0, None))
            try:
                step.add_all(
                    upload, contents(upload, upload.entries_read, recognised), check, between
                )
            except LongScanError as scan:
                for its_batch, each in held:
                    with suppress(*WITHDRAWN), service.database.write() as session:
                        scan_parts.share(session, its_batch, each, each.items[0], scan.pages)
                service.broker.wake(Lane.EXTRACT)
                return
        step.commit(final=True)


def _unread(session: Session, task: Task) -> Sequence[Upload]:
    unread = select(Upload).where(Upload.id.in_(task.items), ~Upload.finished)
    return session.scalars(unread.order_by(Upload.id)).all()


def _realign(
    database: Database, outlets: list["_Outlet"], upload: Upload, contents: Iterator[Content]
) -> None:
    """A file of one entry, such as a scan, is not read twice for this."""
    with database.read() as session:
        may_differ = len(realigning.stored_names(session, upload)) > 1
    read = contents if may_differ else ()
    names = [it.name if isinstance(it, Member) else it.id for it in read]
    for outlet in outlets:
        with database.write() as session:
            projects.hold(session, outlet.batch.project_id, alone=True)
            leases.renew(session, outlet.task)
            own = outlet.uploads[upload.file, upload.member]
            realigning.realign(session, outlet.task, own, names)


class _Outlet:
    """One batch's copy of what is read."""

    def __init__(
        self, database: Database, batch: Batch, task: Task, uploads: Sequence[Upload]
    ) -> None:
        self.batch, self.task = batch, task
        self.uploads = {(it.file, it.member): it for it in uploads}
        self.writer = blobs.BlobWriter(database)
        self.entries: list[UploadEntry] = []

    def add(self, read: Upload, ordinal: int, content: Content, last: bool) -> None:
        upload = self.uploads[read.file, read.member]
        if isinstance(content, Member):
            blob = self.writer.add(BytesIO(content.data))
            file = batches.File(content.name, blob, quick=False, stated=upload.stated)
            self.entries.append(UploadEntry(upload, ordinal, file, last))
        else:
            content = stated.applied(content, upload.stated) if upload.stated else content
            self.entries.append(UploadEntry(upload, ordinal, content, last))

    def store(self, *, final: bool) -> set[type]:
        """Return the kinds of content that were stored."""
        entries, self.entries = self.entries, []
        outcomes.store_entries(self.writer, self.batch, self.task, entries, final=final)
        return {type(entry.content) for entry in entries}


class _Step:
    """The entries that each batch stores in one transaction."""

    def __init__(self, service: Service, outlets: list[_Outlet]) -> None:
        self._broker, self._urgency = service.broker, urgency_of(service)
        self._outlets = outlets
        self._count = self._size = 0

    def add_all(
        self,
        upload: Upload,
        contents: Iterator[Content],
        check: Callable[[], None],
        between: Callable[[], None],
    ) -> None:
        for ordinal, (content, last) in enumerate(
            _ended(upload, contents), upload.entries_read + 1
        ):
            if self._is_full():
                self.commit(final=False)
                between()
            check()
            for outlet in self._outlets:
                outlet.add(upload, ordinal, content, last)
            self._count += 1
            if not isinstance(content, Failure):
                self._size += len(content.data if isinstance(content, Member) else content.text)

    def _is_full(self) -> bool:
        items, characters = self._urgency.group_limits()
        filled = max(self._count / items, self._size / (_FULL_SHARE * characters))
        return filled >= _GROUPS_PER_COMMIT

    def commit(self, *, final: bool) -> None:
        own, *twins = self._outlets
        kinds = own.store(final=final)
        for twin in twins:
            try:
                twin.store(final=final)
            except WITHDRAWN:
                self._outlets.remove(twin)
        if Document in kinds:
            self._broker.wake(Lane.INDEX)
        if batches.File in kinds:
            self._broker.wake(Lane.EXTRACT)
        self._count = self._size = 0


def _contents(
    upload: Upload,
    file: BinaryIO,
    batch: Batch,
    skip: int,
    recognised: Recognised | None = None,
) -> Iterator[Content]:
    file.seek(0)
    members = None if upload.member or upload.document_name else unpack(upload.name, file)
    if members is None:
        file.seek(0)
        known = recognised if is_paged(upload.name, file.read(HEAD_BYTES)) else None
        read = read_file(
            upload.name, file, encoding=batch.encoding, columns=batch.columns, recognised=known
        )
        return islice(stated.sole(read, upload.name) if upload.document_name else read, skip, None)
    return islice(_with_text_read(members, batch), skip, None)


def _with_text_read(members: Iterator[Member | Failure], batch: Batch) -> Iterator[Content]:
    for member in members:
        if isinstance(member, Member) and is_quick(member.name, member.data[:HEAD_BYTES]):
            yield from read_file(
                member.name, BytesIO(member.data), encoding=batch.encoding, columns=batch.columns
            )
        else:
            yield member


def _isolated_contents(
    upload: Upload,
    file: BinaryIO,
    batch: Batch,
    skip: int,
    recognised: Recognised | None,
    timeout: int,
    check: Callable[[], None],
) -> Iterator[Content]:
    """A crash counts only if it recurs at the same place: the first may be someone else's kill."""
    count, crashed_at = skip, None

    def produce() -> Iterator[Content | LongScanError]:
        try:
            yield from _contents(upload, file, batch, count, recognised)
        except LongScanError as scan:
            yield scan

    while True:
        try:
            for content in isolated(produce, timeout, check):
                if isinstance(content, LongScanError):
                    raise content
                count += 1
                yield content
            return
        except DocumentError as error:
            if error.reason != Reason.CRASHED or crashed_at == count:
                yield Failure(upload.name, error.reason, located(str(error), upload.name))
                return
            crashed_at = count


def _ended(upload: Upload, contents: Iterator[Content]) -> Iterator[tuple[Content, bool]]:
    """Each entry with whether it is the last. Every upload has at least one."""
    nothing = Failure(upload.name, Reason.EMPTY, located("it holds no documents", upload.name))
    held = next(contents, nothing)
    for content in contents:
        yield held, False
        held = content
    yield held, True
