"""Work that waits or runs, and the workers that do it."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from temos.shared.store.tables.base import (
    NEVER_REUSE_IDS,
    Base,
    BatchKey,
    Created,
    Key,
    MessageJSON,
    MessageText,
    ProjectKey,
)

ALIVE_SECONDS = 8
"""How long a worker's sign of life counts."""


class Leased:
    """Work belongs to whoever holds its token, and only that worker may store its outcome."""

    id: Mapped[Key]
    token: Mapped[str | None]
    lease_until: Mapped[float | None] = mapped_column(index=True)
    """Seconds since 1970 by the database's clock, which all hosts share."""
    created_at: Mapped[Created]


class Task(Leased, Base):
    """Uploads to read or documents to index. The row is deleted with its outcome's commit."""

    __tablename__ = "tasks"
    __table_args__ = (
        Index(None, "lane", "turn", "id"),
        Index(None, "batch_id", "lane", "turn"),
        NEVER_REUSE_IDS,
    )

    batch_id: Mapped[BatchKey]
    stage: Mapped[str]
    lane: Mapped[str]
    turn: Mapped[int]
    size: Mapped[int] = mapped_column("item_count", key="size")
    items: Mapped[list[int]]


class Job(Leased, Base):
    """Long work on a project, such as training. A project's jobs run in the order asked."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "project_id", "kind"), NEVER_REUSE_IDS)

    project_id: Mapped[ProjectKey]
    kind: Mapped[str]
    parameters: Mapped[dict[str, Any]]
    files: Mapped[list[Any]]
    """The name and blob of each file that it was given."""
    state: Mapped[str] = mapped_column(default="waiting", index=True)
    """`waiting`, `running`, `finished` or `failed`."""
    step: Mapped[str] = mapped_column(MessageText, default="")
    share: Mapped[float] = mapped_column("share_done", key="share", default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None] = mapped_column(MessageText)
    finished_at: Mapped[datetime | None]
    result: Mapped[dict[str, Any] | None] = mapped_column(MessageJSON)


class Removal(Base):
    """A deletion that has begun. The row goes with the last of what is to be deleted."""

    __tablename__ = "removals"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    batch_id: Mapped[str | None] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"))
    """None for the whole project."""
    corpus: Mapped[str | None]
    with_reviews: Mapped[bool]
    due_at: Mapped[datetime]
    """When a worker may go on with it."""


class Delivery(Base):
    """A finished batch's call to its project's webhook."""

    __tablename__ = "deliveries"

    batch_id: Mapped[BatchKey] = mapped_column(primary_key=True)
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """None once it was delivered or given up."""
    error: Mapped[str | None]


class FeedDelivery(Base):
    """How far a project's webhook has been given the feed of changes."""

    __tablename__ = "feed_deliveries"

    project_id: Mapped[ProjectKey] = mapped_column(primary_key=True)
    position: Mapped[list[Any]]
    """The fields of the feed's `Position`."""
    reached: Mapped[int]
    """The project's revision at which nothing is left to tell."""
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[Created]
    error: Mapped[str | None]


class Worker(Base):
    """A worker host's sign of life."""

    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    lane: Mapped[str] = mapped_column(primary_key=True)
    processes: Mapped[int]
    models: Mapped[list[str]]
    seen_at: Mapped[float]
