"""Finding documents by their sender's own id. Those that share one are its versions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Text, bindparam, exists, func, select
from sqlalchemy.orm import QueryableAttribute, Session, aliased

from temos.shared.batches import places
from temos.shared.batches.visibility import visible_batches
from temos.shared.core.errors import NotFoundError, Reason
from temos.shared.core.roles import Caller
from temos.shared.store.database import among
from temos.shared.store.tables.base import WholeNumber
from temos.shared.store.tables.batches import INPUT_ORDER, Batch, Result, StoredDocument, Upload
from temos.shared.store.tables.reviews import Review


def _is_own(batch_id: QueryableAttribute[str]) -> ColumnElement[bool]:
    """Asked row by row, or the planners would start at the account's batches and read them all."""
    batch, owners = aliased(Batch), bindparam("owners", expanding=True, type_=WholeNumber)
    own = (batch.project_id == bindparam("project")) & func.coalesce(batch.owner_id, 0).in_(owners)
    return select(own).where(batch.id == batch_id).scalar_subquery()


_NAMES = bindparam("names", expanding=True, type_=Text)
_STORED = (
    select(Batch.created_at, *INPUT_ORDER, StoredDocument.name, StoredDocument.language, Batch.id)
    .add_columns(Batch.replaces, StoredDocument.id, Result.document_id.is_not(None), Result.reason)
    .add_columns(Review.document_id.is_not(None))
    .add_columns(places.UNREADABLE & Batch.queued_at.is_not(None) & Batch.finished_at.is_(None))
    .add_columns(Batch.owner_id)
    .select_from(StoredDocument)
    .join(Batch)
    .outerjoin(Result, Result.document_id == StoredDocument.id)
    .outerjoin(Review, Review.document_id == StoredDocument.id)
    .where(StoredDocument.name.in_(_NAMES), _is_own(StoredDocument.batch_id))
)
_UNREAD = (
    select(Batch.created_at, Upload.file, Upload.document_name, Batch.language, Batch.id)
    .add_columns(Batch.owner_id)
    .select_from(Upload)
    .join(Batch)
    .where(Upload.document_name.in_(_NAMES), Upload.entries.is_(None), ~Upload.finished)
    .where(_is_own(Upload.batch_id))
)


class OwnId(NamedTuple):
    """What a sender knows a document by."""

    project_id: int
    owner_id: int | None
    name: str
    language: str | None


class DocumentVersion(NamedTuple):
    sent_at: datetime
    file: int
    entry: int
    part: int
    name: str
    language: str | None
    batch_id: str
    replaces: bool = False
    document_id: int = 0
    """0 while its file waits to be read."""
    has_result: bool = False
    reason: str | None = None
    has_review: bool = False
    is_read_again: bool = False

    @property
    def is_indexed(self) -> bool:
        """Whether it has its result, and a text that can be searched."""
        return self.has_result and self.reason in {None, Reason.UNSUPPORTED_LANGUAGE}


def by_key(
    session: Session, project_id: int, owner_ids: Iterable[int | None], names: Iterable[str]
) -> dict[OwnId, list[DocumentVersion]]:
    """Those accounts' versions of those ids in every language, the oldest first."""
    owners = [it or 0 for it in set(owner_ids)]
    values = {"project": project_id, "owners": owners, "names": list(set(names))}
    connection = session.connection()
    found = [(row[-1], DocumentVersion(*row[:-1])) for row in connection.execute(_STORED, values)]
    for sent_at, file, name, language, batch_id, owner in connection.execute(_UNREAD, values):
        found.append((owner, DocumentVersion(sent_at, file, 0, 0, name or "", language, batch_id)))
    grouped = defaultdict(list)
    for owner, version in sorted(found, key=lambda it: _sent_order(it[1])):
        grouped[OwnId(project_id, owner, version.name, version.language)].append(version)
    return dict(grouped)


def matching(session: Session, own: OwnId, *, any_language: bool = True) -> list[DocumentVersion]:
    """The best match last. An id that names no language matches those that do, too."""
    found = by_key(session, own.project_id, [own.owner_id], [own.name])
    exact = found.pop(own, [])
    others = (
        []
        if own.language or not any_language
        else [it for versions in found.values() for it in versions]
    )
    if not (exact or others):
        raise NotFoundError("there is no document %(document_id)s", document_id=repr(own.name))
    return sorted(others, key=_sent_order) + exact


def _sent_order(version: DocumentVersion) -> tuple[datetime, int, int, int]:
    return version.sent_at, version.file, version.entry, version.part


def newest_visible(session: Session, caller: Caller, project_id: int, name: str) -> int | None:
    """The number of the last document of that id, whoever sent it, that the caller may see."""
    batch = exists().where(Batch.id == StoredDocument.batch_id, visible_batches(caller, project_id))
    return session.scalar(
        select(func.max(StoredDocument.id + 0)).where(StoredDocument.name == name, batch)
    )


def by_batch(found: Iterable[DocumentVersion]) -> dict[str, list[int]]:
    """The numbers of those that have one."""
    grouped: dict[str, list[int]] = defaultdict(list)
    for version in found:
        grouped[version.batch_id] += [version.document_id] if version.document_id else []
    return grouped


def seen_before(session: Session, batch: Batch, document_ids: Sequence[int]) -> int:
    """How many of these new documents have an id that their sender has used already."""
    new, old = StoredDocument, aliased(StoredDocument)
    earlier = exists().where(
        old.name == new.name,
        old.id + 0 < new.id,
        old.language.is_not_distinct_from(new.language),
        _is_own(old.batch_id),
    )
    # Under WHERE, PostgreSQL would make a join of it, and read every document.
    query = select(func.count().filter(earlier)).where(among(session, new.id, document_ids))
    values = {"project": batch.project_id, "owners": [batch.owner_id or 0]}
    return session.connection().scalars(query, values).one()
