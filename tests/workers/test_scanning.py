import io
import os
import signal

import pytest
from PIL import Image
from sqlalchemy import func, select

from temos.shared.batches import batches, documents, intake
from temos.shared.formats import ocr, scans
from temos.shared.formats.layout import Line, PrintedPage, Recognition
from temos.shared.projects import projects
from temos.shared.queue.tasks import Lane, Stage
from temos.shared.store.tables.batches import ScanPart, StoredDocument
from temos.shared.store.tables.work import Task
from temos.workers.draining import work_once
from tests.conftest import on_both_databases
from tests.support.work import work_off

PAGES = 2 * scans.RUN_PAGES + 1
TEXT = "\n".join(f"Article {number} sets the quota for cod." for number in range(PAGES))


@pytest.fixture
def seen(monkeypatch, tmp_path):
    """In place of OCR, a page's shade is its text. Each reading leaves a mark in this file."""
    (marks := tmp_path / "marks").touch()

    def read(self, picture):
        number = picture.image.getpixel((0, 0))
        if (crash := tmp_path / f"crash-{number}").exists():
            crash.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        with marks.open("a") as file:
            print(number, file=file)
        line = Line(TEXT.splitlines()[number], 60, 300, 400, 11)
        return Recognition(PrintedPage([line], 800), True)

    monkeypatch.setattr(ocr.Scanner, "read", read)
    return marks


def book():
    first, *others = (Image.new("L", (200, 200), number) for number in range(PAGES))
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    return "book.tif", file


@pytest.fixture
def batch(service, demo, seen):
    """A long scan whose pages have been shared out."""
    accepted = intake.accept(service, demo, [book()])
    work_once(service, Lane.EXTRACT)
    return accepted


def state(service, batch):
    with service.database.read() as session:
        found = batches.get(session, batch.id)
        stages = session.scalars(select(Task.stage)).all()
        parts = session.scalar(select(func.count(ScanPart.id)))
    return (found.total, found.done, found.failed), stages, parts


def check_read(service, batch):
    work_off(service)
    assert state(service, batch) == ((1, 1, 0), [], 0)
    with service.database.read() as session:
        assert session.scalars(select(StoredDocument.text)).all() == [TEXT]
    [(result, _)] = documents.batch_results(service.database, batch.id)
    assert [it.message.rpartition(" ")[2] for it in result.warnings] == [f"1-{PAGES}"]


@on_both_databases
def test_a_long_scan_is_shared_and_each_page_is_read_once(service, batch, seen):
    assert state(service, batch) == ((1, 0, 0), [Stage.SCAN] * 3, 3)
    check_read(service, batch)
    assert sorted(map(int, seen.read_text().split())) == list(range(PAGES))


def test_a_part_that_crashes_loses_no_page(service, batch, seen):
    (crash := seen.with_name("crash-9")).touch()
    check_read(service, batch)
    assert not crash.exists()


def test_cancelling_keeps_no_text_and_a_retry_reads_it_all(service, batch):
    work_once(service, Lane.EXTRACT)
    with service.database.write() as session:
        batches.cancel(session, batch.id)
    assert state(service, batch) == ((1, 0, 1), [], 0)
    with service.database.write() as session:
        batches.retry(session, batch.id)
    check_read(service, batch)


def test_a_scan_for_two_projects_is_read_once(service, demo, seen):
    with service.database.write() as session:
        other = projects.create(session, "other", "en", search_only=True)
    intake.accept(service, demo, [book()], also=[other])
    work_off(service)
    with service.database.read() as session:
        assert session.scalars(select(StoredDocument.text)).all() == [TEXT, TEXT]
        assert not session.scalar(select(func.count(ScanPart.id)))
    assert sorted(map(int, seen.read_text().split())) == list(range(PAGES))
