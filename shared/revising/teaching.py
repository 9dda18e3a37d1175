"""Makes lessons of a project's finished reviews, and of what `/v1/learn` was sent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import null, select
from sqlalchemy.orm import Session

from temos.shared.batches import documents
from temos.shared.core.documents import Document, Indexed
from temos.shared.indexing.model import Model
from temos.shared.indexing.revision.lessons import words_of
from temos.shared.projects import corpus
from temos.shared.review import reviews, verdicts
from temos.shared.review.verdicts import Outcome
from temos.shared.store.tables.projects import CorpusDocument, Project, as_document
from temos.shared.store.tables.reviews import Review
from temos.shared.store.tables.revisions import StoredLesson

MAX_LESSONS = 2_000
"""The newest count. Older ones reach the model by training."""


class Origin(NamedTuple):
    document_id: int | None
    entry_id: int | None


class Teaching(NamedTuple):
    origin: Origin
    given_at: datetime
    given: list[str]

    def is_in(self, lesson: StoredLesson | None) -> bool:
        return bool(lesson and (lesson.given_at, lesson.given) == (self.given_at, self.given))


class Judged(NamedTuple):
    teaching: Teaching
    document: Document
    outcomes: dict[str, Outcome] | None
    """What the reviewer found of the suggestions; None if nobody was shown any."""


def origin_of(lesson: StoredLesson) -> Origin:
    return Origin(lesson.document_id, lesson.entry_id)


def teachings(session: Session, project_id: int) -> list[Teaching]:
    """The newest first."""
    entry = CorpusDocument
    reviewed = select(Review.document_id, null(), Review.finished_at, Review.descriptors)
    reviewed = reviewed.where(Review.project_id == project_id, Review.finished_at.is_not(None))
    learnt = select(null(), entry.id, entry.added_at, entry.descriptors)
    learnt = learnt.where(entry.import_id.in_(corpus.learnt_imports(project_id)))
    queries = (
        reviewed.order_by(Review.finished_at.desc(), Review.document_id.desc()),
        learnt.order_by(entry.added_at.desc(), entry.id.desc()),
    )
    found = [
        Teaching(Origin(*origin), given_at, given)
        for query in queries
        for *origin, given_at, given in session.execute(query.limit(MAX_LESSONS))
    ]
    return sorted(found, key=lambda it: it.given_at, reverse=True)[:MAX_LESSONS]


def judged(session: Session, teaching: Teaching) -> Judged | None:
    """None if the text that was judged is gone."""
    document_id, entry_id = teaching.origin
    if entry_id and (entry := session.get(CorpusDocument, entry_id)):
        return Judged(teaching, as_document(entry, metadata=entry.fields), None)
    if not document_id or not (review := reviews.find(session, document_id)):
        return None
    version = next(it for it in reviews.history(session, document_id) if it.finished)
    judgements = reviews.judgements_of(version)
    if not review.of_earlier_text:
        read = documents.load(session, [document_id])[document_id]
    elif entry := session.scalar(select(CorpusDocument).filter_by(document_id=document_id)):
        read = as_document(entry, metadata=entry.fields)
    else:
        return None
    document = replace(read, language=review.language, unsure=tuple(verdicts.unsure(judgements)))
    return Judged(teaching, document, verdicts.outcomes(judgements))


def lessons(
    project: Project, model: Model, group: Sequence[Judged], earlier: Mapping[Origin, StoredLesson]
) -> Iterator[tuple[StoredLesson, set[str]]]:
    """Each lesson, and the descriptors on which the project's suggestions were wrong.

    A descriptor is also rejected if the trained model assigns it and the review leaves it out,
    since one that the layer holds down is no longer shown to be rejected.
    """
    outcomes = model.index([it.document for it in group])
    readable = [pair for pair in zip(group, outcomes, strict=True) if isinstance(pair[1], Indexed)]
    texts = [it.document for it, _ in readable]
    found, policy = [it for it in outcomes if isinstance(it, Indexed)], project.policy
    facts = words_of(model, texts, found), model.has_seen(texts), model.held_out(texts)
    for ((teaching, document, shown), _), indexed, words, is_seen, held_out in zip(
        readable, found, *facts, strict=True
    ):
        suggestions = held_out or indexed.suggestions
        before = earlier.get(teaching.origin)
        kept = before if teaching.is_in(before) else None
        unsure = {it.uri for it in policy.followed(suggestions)} & policy.excluded
        unsure = unsure.union(document.unsure, kept.unsure if kept else ()) - {*teaching.given}
        assigned = {it.uri for it in policy.applied(suggestions) if it.assigned} - unsure
        if shown is None:
            surprises = assigned ^ {*teaching.given}
        else:
            surprises = {uri for uri, outcome in shown.items() if outcome != Outcome.CONFIRMED}
        rejected = assigned.union(surprises, kept.rejected if kept else ()) - {*teaching.given}
        lesson = StoredLesson(
            project_id=project.id,
            **teaching.origin._asdict(),
            given_at=teaching.given_at,
            model=model.id,
            is_new=not is_seen,
            given=teaching.given,
            rejected=sorted(rejected),
            unsure=sorted(unsure),
            suggestions=indexed.suggestions,
            held_out=held_out or [],
            words=words.tobytes(),
        )
        if before and not kept:
            surprises |= {*before.given} ^ {*teaching.given}
        yield lesson, set() if kept else surprises
