"""A project's revision, as any process builds it from the stored lessons."""

from collections.abc import Iterable, Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from temos.shared.core.policy import Policy
from temos.shared.indexing.model import Model
from temos.shared.indexing.revision.layer import Layer, ranked
from temos.shared.indexing.revision.lessons import WORD, Lesson, scores_of
from temos.shared.indexing.revision.local_terms import LocalTerm
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.revisions import Revision, StoredLesson
from temos.shared.thesaurus.releases import follow


def load(session: Session, project: Project, model: Model, *, taught: bool = True) -> Layer:
    """One that is not `taught` has only the own terms. It loads at once, and can still explain."""
    revision = session.get(Revision, project.id)
    if not revision:
        return Layer(model, project.active_revision or 0, [])
    rows = stored_lessons(session, project.id) if taught and revision.uses_lessons else []
    terms = [LocalTerm(*fields) for fields in revision.terms]
    return Layer(model, revision.number, lessons(rows, model.id, project.policy), terms)


def stored_lessons(session: Session, project_id: int) -> Sequence[StoredLesson]:
    return session.scalars(select(StoredLesson).filter_by(project_id=project_id)).all()


def lessons(rows: Iterable[StoredLesson], model: str, policy: Policy) -> list[Lesson]:
    """Oldest first."""
    ordered = sorted(rows, key=lambda it: (it.given_at, it.document_id or 0, it.entry_id or 0))
    return [lesson(row, model, policy) for row in ordered]


def lesson(row: StoredLesson, model: str, policy: Policy) -> Lesson:
    """In today's descriptors. Another model's mistakes are not this one's."""
    given, rejected, unsure = (
        follow(uris, policy.replaced) for uris in (row.given, row.rejected, row.unsure)
    )
    words, suggestions = np.frombuffer(row.words, WORD), policy.followed(row.suggestions)
    if row.model != model:
        # Until it is scored again, its descriptors are the best guess at what a newer model says.
        suggestions = ranked(scores_of(suggestions) | dict.fromkeys(given, 1.0))
    return Lesson(words, suggestions, given, rejected, unsure, row.is_new and row.model == model)
