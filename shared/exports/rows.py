"""The rows of an export, a page at a time, so that a slow download holds nothing up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, Select, case, select, tuple_

from temos.shared.batches.descriptors import CORRECTED, REVIEWED, is_in
from temos.shared.store.database import Database
from temos.shared.store.tables.batches import INPUT_ORDER, Batch, Result, StoredDocument
from temos.shared.store.tables.reviews import Review

_PAGE = 1_000
_CHANGED_AT = case(
    (Review.finished_at > Result.indexed_at, Review.finished_at), else_=Result.indexed_at
)

AnyRow = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Selection:
    """Which of a project's documents to export. Every condition that is given must hold."""

    project_id: int
    batch_id: str | None = None
    owner_id: int | None = None
    document_ids: Sequence[int] | None = None
    since: datetime | None = None
    states: Sequence[str] = ()


def rows(database: Database, selection: Selection, *, with_marc: bool = False) -> Iterator[AnyRow]:
    """A batch comes in input order; anything else in the order in which it was stored."""
    stored = StoredDocument
    query = select(stored.name, stored.date, stored.batch_id, stored.fields).add_columns(
        *(Result.title, Result.language, Result.model, Result.message, Result.suggestions),
        *(stored.title.label("given_title"), Result.warnings, REVIEWED, CORRECTED),
        *(Result.certainty, Result.accepted_at, Result.revision),
        *(_CHANGED_AT.label("changed_at"), stored.id.label("document"), Review.of_earlier_text),
    )
    if with_marc:
        encoding = select(Batch.encoding).where(Batch.id == stored.batch_id).correlate(stored)
        query = query.add_columns(stored.marc, encoding.scalar_subquery().label("encoding"))
    return _paged(database, selection, query)


def place(row: AnyRow) -> tuple[int, ...]:
    """Where a row of a batch stands in the input."""
    return tuple(row[-len(INPUT_ORDER) :])


def first_marc(database: Database, batch_id: str) -> bytes | None:
    """The catalogue record of the batch's first document, if it has one."""
    query = select(StoredDocument.marc).filter_by(batch_id=batch_id).order_by(*INPUT_ORDER)
    with database.read() as session:
        return session.scalar(query.limit(1))


def metadata(database: Database, selection: Selection) -> Iterator[dict[str, Any]]:
    return (row.fields for row in _paged(database, selection, select(StoredDocument.fields)))


def _paged(
    database: Database, selection: Selection, columns: Select[*tuple[Any, ...]]
) -> Iterator[AnyRow]:
    order = INPUT_ORDER if selection.batch_id else (StoredDocument.id,)
    query = _selected(columns, selection).add_columns(*order).order_by(*order).limit(_PAGE)

    def fetch(page: Select[*tuple[Any, ...]]) -> Sequence[AnyRow]:
        with database.read() as session:
            return session.connection().execute(page).all()

    if (ids := selection.document_ids) is not None:
        for start in range(0, len(ids), _PAGE):
            yield from fetch(query.where(StoredDocument.id.in_(ids[start : start + _PAGE])))
        return
    found = fetch(query)
    while found:
        yield from found
        found = fetch(query.where(tuple_(*order) > tuple(found[-1][-len(order) :])))


def _selected(columns: Select[*tuple[Any, ...]], selection: Selection) -> Select[*tuple[Any, ...]]:
    query = (
        columns.select_from(StoredDocument)
        .join(Result, Result.document_id == StoredDocument.id)
        .outerjoin(Review, Review.document_id == StoredDocument.id)
    )
    if selection.batch_id:
        query = query.where(StoredDocument.batch_id == selection.batch_id)
        query = query.where(Result.project_id == selection.project_id)
    else:
        query = query.where(StoredDocument.project_id == selection.project_id)
    if selection.owner_id is not None:
        query = query.join(Batch, Batch.id == StoredDocument.batch_id)
        query = query.where(Batch.owner_id == selection.owner_id)
    if selection.states:
        query = query.where(is_in(selection.states))
    return query.where(selection.since <= _CHANGED_AT) if selection.since else query
