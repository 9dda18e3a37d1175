"""Dropping what is old. The corpus, active models and unfinished batches are never touched."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, exists, select

from temos.shared.batches import deletion, originals
from temos.shared.core.errors import ForbiddenError, NotFoundError
from temos.shared.operations import removal
from temos.shared.operations.removal import CorpusFate
from temos.shared.projects import corpus, imports, models, projects
from temos.shared.store.database import Database
from temos.shared.store.tables.batches import Batch, Upload
from temos.shared.store.tables.imports import Import
from temos.shared.store.tables.team import BulkEdit


class Pruned(NamedTuple):
    deleted: int
    spared: int
    """For their reviews."""


def drop_originals(database: Database, before: datetime) -> int:
    """Drop the uploaded files of old batches, and count them. Texts and results stay.

    So does a file whose reading was cancelled, as nothing else holds the rest of its documents.
    """
    read = Upload.entries > 0
    has_files = exists().where(Upload.batch_id == Batch.id, originals.HAS_ORIGINAL, read)
    dropped = 0
    for batch_id in _finished(database, before, has_files):
        with suppress(NotFoundError):
            dropped += deletion.drop_originals(database, batch_id, read)
    return dropped


def drop_batches(database: Database, before: datetime, *, with_reviews: bool) -> Pruned:
    deleted = spared = 0
    for batch_id in _finished(database, before):
        try:
            with suppress(NotFoundError):
                removal.remove_rows(database, batch_id, CorpusFate.KEEP, with_reviews=with_reviews)
                deleted += 1
        except ForbiddenError:
            spared += 1
    return Pruned(deleted, spared)


def drop_models(database: Database, keep: int) -> int:
    """Keep each project's active model, and the newest `keep` of its others."""
    with database.write() as session:
        old = [
            model
            for project in projects.every(session)
            for model in [
                it for it in models.every(session, project.id) if it.name != project.active_model
            ][keep:]
        ]
        for model in old:
            models.remove(session, model.project_id, model.name)
    return len(old)


def drop_undo(database: Database, before: datetime) -> int:
    """Make old imports, thesaurus loads and bulk edits final, and count them.

    What Annif's API was taught stays listed, as that is what gives it its weight.
    """
    ended = Import.finished_at.is_not(None) | Import.undone_at.is_not(None)
    old = select(Import).where(Import.created_at < before, ended, Import.name != corpus.LEARNT)
    with database.read() as session:
        records = session.scalars(old.order_by(Import.id)).all()
    for record in records:
        with suppress(NotFoundError), database.write() as session:
            imports.forget(session, record)
    with database.write() as session:
        edits = session.connection().execute(delete(BulkEdit).where(BulkEdit.created_at < before))
    return len(records) + edits.rowcount


def _finished(database: Database, before: datetime, *conditions: ColumnElement[bool]) -> list[str]:
    with database.read() as session:
        return list(
            session.scalars(select(Batch.id).where(Batch.finished_at < before, *conditions))
        )
