"""The scanning stage: some pages of a long scan are read by OCR."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sqlalchemy.orm import Session

from temos.shared.batches import scan_parts
from temos.shared.core.errors import DocumentError
from temos.shared.formats.paged import recognise_pages
from temos.shared.formats.sandbox import isolated
from temos.shared.formats.scans import Recognised
from temos.shared.queue.leases import LeaseLostError
from temos.shared.queue.tasks import Lane
from temos.shared.service.service import Service
from temos.shared.store import blobs
from temos.shared.store.tables.batches import ScanPart, Upload
from temos.shared.store.tables.work import Task
from temos.workers.twins import WITHDRAWN, with_twins


def scan(
    service: Service, task: Task, check: Callable[[], None], between: Callable[[], None]
) -> None:
    """Pages that fail here are left to the reading of the whole file, which reports the fault."""
    with with_twins(service.database, task) as held:
        found = _recognised(service, task, check)
        for batch, each in held:
            with suppress(*WITHDRAWN), service.database.write() as session:
                scan_parts.store(session, batch, each, _part(session, each), found)
    service.broker.wake(Lane.EXTRACT)


def _recognised(service: Service, task: Task, check: Callable[[], None]) -> Recognised:
    with service.database.read() as session:
        part = _part(session, task)
        upload = session.get(Upload, part.upload_id)
        files = blobs.fetch(session, [upload.blob] if upload and upload.blob else [])
    for file in files.values():
        with file, suppress(DocumentError):
            timeout = service.settings.read_timeout
            return dict(isolated(partial(recognise_pages, file, part.pages), timeout, check))
    return dict.fromkeys(part.pages)


def _part(session: Session, task: Task) -> ScanPart:
    if not (part := session.get(ScanPart, task.items[0])):
        raise LeaseLostError
    return part
