"""Projects, with their corpus and models."""

from collections.abc import Collection
from dataclasses import asdict
from datetime import datetime
from functools import lru_cache
from typing import Any

import orjson
from sqlalchemy import ForeignKey, Index, UniqueConstraint, false, true
from sqlalchemy.orm import Mapped, mapped_column

from temos.shared.core.documents import Document, Section, SectionKind
from temos.shared.core.policy import Policy
from temos.shared.store.tables.base import (
    NEVER_REUSE_IDS,
    Base,
    Created,
    Key,
    MessageText,
    PackedText,
    ProjectKey,
)


class Project(Base):
    __tablename__ = "projects"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    language: Mapped[str]
    method: Mapped[str] = mapped_column(default="default")
    search_only: Mapped[bool] = mapped_column(default=False)
    """Takes uploads although it has no model."""
    precision_target: Mapped[float | None]
    least_descriptors: Mapped[int | None]
    most_descriptors: Mapped[int | None]
    excluded: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    """The URIs of descriptors, microthesauri and domains that are never suggested."""
    excluded_branches: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    """The same, for descriptors with all their narrower terms."""
    spelled_policy: Mapped[str | None]
    """JSON with each excluded and each replaced descriptor, so that readers need no thesaurus."""
    auto_accept: Mapped[bool] = mapped_column(default=False)
    public_suggestions: Mapped[bool] = mapped_column(default=False)
    webhook_url: Mapped[str | None]
    webhook_secret: Mapped[str | None]
    webhook_changes: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the webhook is also given the feed of changes."""
    stop_words: Mapped[dict[str, Any]] = mapped_column(default=dict)
    word_forms: Mapped[dict[str, Any]] = mapped_column(default=dict)
    section_phrases: Mapped[dict[str, Any]] = mapped_column(default=dict)
    thesaurus_blob: Mapped[str | None]
    thesaurus_file: Mapped[str | None]
    active_model: Mapped[str | None]
    learns_at_once: Mapped[bool] = mapped_column(default=True, server_default=true())
    """Whether reviews count before the next training."""
    taught: Mapped[int] = mapped_column(default=0, server_default="0")
    """Goes up with anything that the model's next revision may have to know."""
    active_revision: Mapped[int | None]
    """The number of the model's revision, or None while it would change nothing."""
    revision: Mapped[int] = mapped_column(default=0)
    """The number of the project's last entry in the change log."""
    erased_revision: Mapped[int] = mapped_column(default=0, server_default="0")
    """The revision that last deleted documents."""
    restating_after: Mapped[int | None]
    """While a new policy is carried to the queue and to search: the last document reached."""
    restating_from: Mapped[dict[str, Any] | None]
    """Meanwhile: the earlier policies, and the concepts whose labels have changed."""
    feed_from: Mapped[int] = mapped_column(default=0, server_default="0")
    """The earliest revision from which the feed still knows every deletion."""
    created_at: Mapped[Created]

    @property
    def policy(self) -> Policy:
        counts = self.least_descriptors, self.most_descriptors
        spelled = _spelled(self.spelled_policy or "{}")
        return Policy(self.precision_target, *counts, *spelled, accepts=bool(self.auto_accept))

    def restate(self, before: Policy, relabelled: Collection[str] = ()) -> None:
        """Note on a locked project that exported lines may no longer be as they were."""
        noted = self.restating_from or {"policies": [], "relabelled": []}
        labels = sorted({*noted["relabelled"], *relabelled})
        if before != self.policy or relabelled:
            packed = {**asdict(before), "excluded": sorted(before.excluded)}
            others = [it for it in noted["policies"] if it != packed]
            self.restating_from = {"policies": [*others, packed], "relabelled": labels}
            self.restating_after = 0


@lru_cache(maxsize=64)
def _spelled(policy: str) -> tuple[frozenset[str], dict[str, list[str]]]:
    parts = orjson.loads(policy)
    return frozenset(parts.get("excluded", ())), parts.get("replaced", {})


class HasText:
    """The columns that a `Document` is rebuilt from."""

    name: Mapped[str]
    """The user's own id."""
    title: Mapped[str] = mapped_column(default="")
    date: Mapped[str | None]
    sections: Mapped[list[Any] | None]
    # Last, so that SQLite reaches the other columns without following the text's pages.
    text: Mapped[str] = mapped_column(PackedText, deferred=True, sort_order=1)


def as_document(row: Any, **others: Any) -> Document:
    """The document in a row or object that has the columns of `HasText` and a language."""
    sections = tuple(Section(SectionKind(kind), *span) for kind, *span in row.sections or ())
    return Document(
        row.name, row.text, row.title, row.language, row.date, sections=sections, **others
    )


def text_columns(document: Document) -> dict[str, Any]:
    return {
        "name": document.id,
        "title": document.title,
        "date": document.date,
        "sections": [tuple(section) for section in document.sections],
        "text": document.text,
    }


class Labelling:
    """A corpus entry's descriptors, and the import or review that gave them."""

    project_id: Mapped[ProjectKey] = mapped_column(index=True)
    descriptors: Mapped[list[str]]
    unsure: Mapped[list[str]]
    fields: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    """The user's metadata."""
    document_id: Mapped[int | None] = mapped_column(
        ForeignKey("documents.id", ondelete="SET NULL"), index=True
    )
    """The stored document whose review this is."""
    import_id: Mapped[int | None] = mapped_column(
        ForeignKey("imports.id", ondelete="SET NULL"), index=True
    )
    before_loads: Mapped[dict[str, Any] | None]
    """`descriptors` and `unsure` as they were before each thesaurus load that changed them."""
    added_at: Mapped[Created]


class CorpusDocument(Labelling, HasText, Base):
    __tablename__ = "corpus"
    __table_args__ = (
        UniqueConstraint("project_id", "name", "language"),
        Index(None, "project_id", "identity"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Key]
    language: Mapped[str]
    identity: Mapped[str]
    """A hash of the id that it came with, its language and its text."""


class StoredModel(Base):
    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    name: Mapped[str]
    """The model's own id, which results carry."""
    report: Mapped[dict[str, Any]]
    held_back: Mapped[str | None] = mapped_column(MessageText)
    """Why it was not activated when it was trained."""
    activated_at: Mapped[datetime | None]
    """When it last became active, unless it has since been rolled back."""
    on_reviews: Mapped[dict[str, Any] | None]
    """Its quality on the project's reviewed documents, when it was last active."""
    blob: Mapped[str]
    checksums: Mapped[dict[str, Any]]
    size: Mapped[int]
    created_at: Mapped[Created]
