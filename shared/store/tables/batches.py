"""Batches, their files, their documents and each document's result."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false, text
from sqlalchemy.orm import Mapped, mapped_column

from temos.shared.core.documents import Suggestion
from temos.shared.core.priority import Priority
from temos.shared.store.tables.base import (
    NEVER_REUSE_IDS,
    Base,
    BatchKey,
    Created,
    Key,
    MessageText,
    PackedSuggestions,
    PackedText,
    ProjectKey,
    Warnings,
)
from temos.shared.store.tables.projects import HasText

_KEPT = text("blob IS NOT NULL")


class Batch(Base):
    __tablename__ = "batches"
    __table_args__ = (
        UniqueConstraint("project_id", "owner_id", "idempotency_key"),
        Index(None, "project_id", "created_at"),
        Index(None, "owner_id", "created_at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: secrets.token_hex(8))
    project_id: Mapped[ProjectKey]
    owner_id: Mapped[int | None]
    """The account that sent it; none for the command line."""
    name: Mapped[str]
    priority: Mapped[str] = mapped_column(default=Priority.NORMAL.value, server_default="normal")
    idempotency_key: Mapped[str | None]
    language: Mapped[str | None]
    encoding: Mapped[str | None]
    columns: Mapped[dict[str, Any] | None]
    """The sender's own headings in its tables, by field."""
    total: Mapped[int] = mapped_column(default=0)
    """Documents found so far, and one for each file that is still to be read to its end."""
    done: Mapped[int] = mapped_column(default=0)
    failed: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Created]
    finished_at: Mapped[datetime | None]
    queued_at: Mapped[datetime | None]
    """When a retry or re-indexing last gave it work again."""
    repeated: Mapped[int] = mapped_column(default=0)
    """Waiting documents that have an earlier result. They count neither as done nor as failed."""
    unread_files: Mapped[int] = mapped_column(default=0)
    cancelled: Mapped[bool] = mapped_column(default=False)
    """Work was cancelled, and has not been resumed."""
    reindex_cancelled: Mapped[bool] = mapped_column(default=False)
    replaces: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Its documents take the place of the sender's earlier ones of their ids."""
    by_id: Mapped[bool] = mapped_column(default=False, server_default=false())
    """It was made for texts, or one file, that were sent alone, and goes with the last of them."""
    seen_before: Mapped[int] = mapped_column(default=0, server_default="0")
    """Documents under an id that the sender had used already."""
    joint_upload: Mapped[str | None] = mapped_column(index=True)
    """The same in all the batches that one upload made in several projects."""
    over_quota: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Its reading waits for room in its sender's daily quota."""

    @property
    def waits_since(self) -> datetime:
        return self.queued_at or self.created_at

    @property
    def waiting(self) -> int:
        return self.total - self.done - self.failed

    @property
    def state(self) -> str:
        if self.finished_at:
            return "finished"
        return "running" if self.done or self.failed or self.repeated else "waiting"


class Upload(Base):
    """A file as it was sent, or a member of a sent archive that is read on its own."""

    __tablename__ = "uploads"
    __table_args__ = (
        UniqueConstraint("batch_id", "file", "member"),
        Index("ix_uploads_kept", "batch_id", sqlite_where=_KEPT, postgresql_where=_KEPT),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Key]
    batch_id: Mapped[BatchKey]
    file: Mapped[int]
    member: Mapped[int] = mapped_column(default=0)
    """Its place in the archive, from 1; 0 for a file as it was sent."""
    name: Mapped[str]
    blob: Mapped[str | None]
    """None once retention has dropped the original."""
    size: Mapped[int]
    digest: Mapped[str] = mapped_column(index=True)
    entries_read: Mapped[int] = mapped_column(default=0)
    finished: Mapped[bool] = mapped_column(default=False)
    """No task is reading it."""
    entries: Mapped[int | None]
    """How many it holds. None while a part of it has never been read."""
    stated: Mapped[dict[str, Any] | None]
    """The fields that were sent with it."""
    document_name: Mapped[str | None] = mapped_column(index=True)
    """The id among them, by which it is found before it is read."""
    outdated: Mapped[bool] = mapped_column(default=False, server_default=false())
    """A document of it has been replaced, so the original is not kept."""
    read_earlier: Mapped[bool] = mapped_column(default=False, server_default=false())
    """An earlier release may have numbered its entries otherwise."""


class ScanPart(Base):
    """Pages of a long scan that one task reads. They are kept only until the file is read."""

    __tablename__ = "scan_parts"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Key]
    batch_id: Mapped[BatchKey] = mapped_column(index=True)
    upload_id: Mapped[int] = mapped_column(ForeignKey("uploads.id", ondelete="CASCADE"), index=True)
    pages: Mapped[list[int]]
    found: Mapped[str | None] = mapped_column(PackedText)
    """None while its task waits."""


class StoredDocument(HasText, Base):
    """A document of a batch. `file`, `entry` and `part` give its place in the input."""

    __tablename__ = "documents"
    __table_args__ = (
        UniqueConstraint("batch_id", "file", "entry", "part"),
        Index(None, "project_id", "id"),
        # A B-tree would refuse long ids.
        Index(None, "name", postgresql_using="hash"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Key]
    project_id: Mapped[int]
    batch_id: Mapped[BatchKey]
    file: Mapped[int]
    entry: Mapped[int]
    part: Mapped[int]
    language: Mapped[str | None]
    """As the user stated it. The result has the language that it was indexed in."""
    fields: Mapped[dict[str, Any]]
    """The user's metadata."""
    marc: Mapped[bytes | None] = mapped_column(deferred=True)
    """The catalogue record that it was read from."""
    warnings: Mapped[Warnings]


INPUT_ORDER = (StoredDocument.file, StoredDocument.entry, StoredDocument.part)


class Result(Base):
    """The one outcome of a document: suggestions, or the reason why it has none."""

    __tablename__ = "results"
    __table_args__ = (
        Index(
            "ix_results_review",
            "project_id",
            "certainty",
            "document_id",
            "accepted_at",
            "language",
            "batch_id",
        ),
        Index(None, "batch_id", "reason"),
        Index(None, "project_id", "reason", "model", "language"),
    )

    document_id: Mapped[int] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True
    )
    project_id: Mapped[int]
    batch_id: Mapped[str]
    model: Mapped[str | None]
    revision: Mapped[int | None]
    """The model's, if it had one."""
    language: Mapped[str | None]
    title: Mapped[str]
    """The given title, or else the one found in the text."""
    route: Mapped[str | None]
    familiarity: Mapped[float | None]
    certainty: Mapped[float | None]
    """The F score of its estimated precision and recall. Without a gate it is `expected_f`."""
    expected_f: Mapped[float | None]
    """The F score that the assigned descriptors can expect, by their own probabilities."""
    accepted_at: Mapped[datetime | None]
    """While this is set, the result is never replaced, and its suggestions keep their marks."""
    reason: Mapped[str | None]
    message: Mapped[str | None] = mapped_column(MessageText)
    indexed_at: Mapped[Created]
    suggestions: Mapped[list[Suggestion]] = mapped_column(PackedSuggestions)
    warnings: Mapped[Warnings]


class Change(Base):
    """Documents that were indexed, reviewed or deleted. Revisions commit in order, with no gap."""

    __tablename__ = "changes"

    project_id: Mapped[ProjectKey] = mapped_column(primary_key=True)
    revision: Mapped[Key]
    document_ids: Mapped[list[int]]


class Tombstone(Base):
    """A deleted document's id, which the feed of changes gives for a while."""

    __tablename__ = "tombstones"

    document_id: Mapped[Key] = mapped_column(autoincrement=False)
    project_id: Mapped[ProjectKey] = mapped_column(index=True)
    owner_id: Mapped[int | None]
    name: Mapped[str]
    revision: Mapped[int]
    deleted_at: Mapped[Created] = mapped_column(index=True)
