"""Which documents wait for review, least certain first."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Select, exists, false, func, select, tuple_
from sqlalchemy.orm import Session

from shared.documents import Suggestion
from shared.store.paging import Page, Window, paged
from shared.store.tables.batches import Result, StoredDocument
from shared.store.tables.projects import Project
from shared.store.tables.reviews import Review

COUNT_LIMIT = 1_000


class State(StrEnum):
    WAITING = "waiting"
    ACCEPTED = "accepted"
    """Every assigned descriptor reaches the precision target, and nobody has looked."""
    DRAFT = "draft"
    FINISHED = "finished"


@dataclass(frozen=True, slots=True)
class Selection:
    state: State = State.WAITING
    batch: str | None = None
    language: str | None = None


class Entry(NamedTuple):
    document_id: int
    name: str
    title: str
    batch_id: str
    language: str
    certainty: float
    suggestions: list[Suggestion]
    descriptors: list[str] | None
    author: str | None
    saved_at: datetime | None


def accepted_from(project: Project) -> float | None:
    """The score from which a suggestion is accepted unseen, if the project allows that."""
    return project.precision_target if project.auto_accept else None


def state_of(project: Project, result: Result, review: Review | None) -> State:
    if review:
        return State.FINISHED if review.finished else State.DRAFT
    target = accepted_from(project)
    return State.ACCEPTED if target and (result.weakest or 0) >= target else State.WAITING


def page(session: Session, project: Project, selection: Selection, window: Window) -> Page[Entry]:
    ids = paged(session, _ids(project, selection), window)
    query = (
        select(Result.document_id, StoredDocument.name, Result.title, Result.batch_id)
        .add_columns(Result.language, Result.certainty, Result.suggestions)
        .add_columns(Review.descriptors, Review.author, Review.saved_at)
        .join(StoredDocument)
        .outerjoin(Review, Review.document_id == Result.document_id)
        .where(Result.document_id.in_(ids.items))
    )
    entries = {row.document_id: Entry(*row) for row in session.execute(query)}
    return Page([entries[each] for each in ids if each in entries], window, ids.has_next)


def count(session: Session, project: Project, selection: Selection) -> int:
    """Counts no further than one past `COUNT_LIMIT`."""
    some = _ids(project, selection).limit(COUNT_LIMIT + 1).subquery()
    return session.scalars(select(func.count()).select_from(some)).one()


def after(session: Session, project: Project, selection: Selection, result: Result) -> int | None:
    """The document to review after this one. Past the end, the queue starts again."""
    if selection.state in (State.DRAFT, State.FINISHED):
        others = _ids(project, selection).where(Review.document_id != result.document_id)
        review = session.get(Review, result.document_id)
        later = others.where(Review.saved_at < review.saved_at) if review else others
    else:
        others = _ids(project, selection).where(Result.document_id != result.document_id)
        place = tuple_(Result.certainty, Result.document_id)
        later = others.where(place > (result.certainty or 0.0, result.document_id))
    return session.scalar(later.limit(1)) or session.scalar(others.limit(1))


def _ids(project: Project, selection: Selection) -> Select[tuple[int]]:
    """Both queries read one index alone, in its order."""
    reviewed = selection.state in (State.DRAFT, State.FINISHED)
    table = Review if reviewed else Result
    query = _reviewed(selection.state) if reviewed else _unreviewed(project, selection.state)
    query = query.where(table.project_id == project.id)
    if selection.batch:
        # As an expression, or SQLite would take the batch's index and then sort all its rows.
        query = query.where(table.batch_id.concat("") == selection.batch)
    if selection.language:
        query = query.where(table.language == selection.language)
    return query


def _reviewed(state: State) -> Select[tuple[int]]:
    query = select(Review.document_id).where(Review.finished == (state is State.FINISHED))
    return query.order_by(Review.saved_at.desc())


def _unreviewed(project: Project, state: State) -> Select[tuple[int]]:
    target = accepted_from(project)
    accepted = Result.weakest >= target if target else false()
    has_review = exists().where(Review.document_id == Result.document_id)
    return (
        select(Result.document_id)
        .where(Result.certainty >= 0, accepted if state is State.ACCEPTED else ~accepted)
        .where(~has_review)
        .order_by(Result.certainty, Result.document_id)
    )
