"""Saving reviews, with their history, and letting finished ones into the corpus."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import delete, exists, insert, select
from sqlalchemy.orm import Session

from temos.shared.batches import changes, documents
from temos.shared.projects import corpus, projects
from temos.shared.review import audit, verdicts, vouching
from temos.shared.review.verdicts import Judgement, Outcome, Verdict
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import StoredDocument
from temos.shared.store.tables.projects import CorpusDocument
from temos.shared.store.tables.reviews import Finding, Review, ReviewVersion

_MOST_TOLD = 5


def lock(session: Session, project_id: int, document_id: int) -> None:
    """Hold the document until the commit."""
    projects.hold(session, project_id)
    held = select(StoredDocument.id).filter_by(id=document_id).with_for_update(key_share=True)
    session.execute(held)
    session.get(Review, document_id, populate_existing=True)


def find(session: Session, document_id: int) -> Review | None:
    return session.get(Review, document_id)


def history(session: Session, document_id: int) -> Sequence[ReviewVersion]:
    """The newest version first."""
    query = select(ReviewVersion).filter_by(document_id=document_id)
    return session.scalars(query.order_by(ReviewVersion.version.desc())).all()


def changed_by_others(
    session: Session, project_id: int, author: str, since: datetime
) -> list[tuple[Review, str]]:
    """That person's reviews that others have lately saved over, with their documents' ids."""
    own = exists().where(ReviewVersion.document_id == Review.document_id)
    query = (
        select(Review, StoredDocument.name)
        .join(StoredDocument, StoredDocument.id == Review.document_id)
        .where(Review.project_id == project_id, Review.finished.in_([False, True]))
        .where(Review.saved_at > since, Review.author != author)
        .where(own.where(ReviewVersion.author == author))
        .order_by(Review.saved_at.desc())
    )
    return [(review, name) for review, name in session.execute(query.limit(_MOST_TOLD))]


def judgements_of(version: ReviewVersion) -> list[Judgement]:
    return [Judgement(uri, Verdict(verdict), *rest) for uri, verdict, *rest in version.judgements]


def version_of(
    author: str, judgements: Sequence[Judgement], comment: str, *, finished: bool
) -> ReviewVersion:
    rows = [tuple(judgement) for judgement in judgements]
    return ReviewVersion(author=author, finished=finished, judgements=rows, comment=comment)


def save(
    session: Session,
    document: StoredDocument,
    language: str,
    version: ReviewVersion,
    *,
    of_earlier_text: bool | None = None,
) -> None:
    """Add the next version to the review of a document that `lock` holds.

    `of_earlier_text` says which text its author has read. If none, the review's mark stays.
    """
    review = session.get(Review, document.id) or Review(
        document_id=document.id, project_id=document.project_id, batch_id=document.batch_id
    )
    review.language = language
    append(session, review, version)
    if version.finished:
        judgements = judgements_of(version)
        review.descriptors = verdicts.given(judgements)
        review.finished_at = review.saved_at
        if of_earlier_text is not None:
            review.of_earlier_text = of_earlier_text
        review.day = review.day or review.saved_at.date().isoformat()
        store_findings(session, review, verdicts.outcomes(judgements))
        audit.take_in(session, review)
        if review.of_earlier_text:
            projects.note_teaching(session, review.project_id)
        else:
            vouching.take_in(session, review, verdicts.unsure(judgements))
            _enter_corpus(session, review, verdicts.unsure(judgements))
        changes.record(session, review.project_id, [document.id])


def append(session: Session, review: Review, version: ReviewVersion) -> None:
    version.document_id = review.document_id
    version.version = review.version = (review.version or 0) + 1
    version.saved_at = review.saved_at = now()
    review.author, review.finished = version.author, version.finished
    session.add_all([review, version])


def store_findings(session: Session, review: Review, outcomes: Mapping[str, str]) -> None:
    found = list(outcomes.values())
    review.confirmed = found.count(Outcome.CONFIRMED)
    review.judged = review.confirmed + found.count(Outcome.WRONG)
    session.execute(delete(Finding).filter_by(document_id=review.document_id))
    keys = {"document_id": review.document_id, "project_id": review.project_id}
    if rows := [{**keys, "uri": uri, "outcome": outcome} for uri, outcome in outcomes.items()]:
        session.execute(insert(Finding), rows)


def _enter_corpus(session: Session, review: Review, unsure: list[str]) -> None:
    corpus.withdraw_reviews(session, review.project_id, [review.document_id])
    if not review.descriptors:
        return
    document = documents.load(session, [review.document_id])[review.document_id]
    labelled = replace(
        document,
        language=review.language,
        descriptors=tuple(review.descriptors),
        unsure=tuple(unsure),
    )
    corpus.put(session, review.project_id, [labelled], document_id=review.document_id)


def labelled(
    session: Session, project_id: int, keys: Iterable[tuple[str, str]]
) -> list[CorpusDocument]:
    """The corpus documents of those ids and languages that still exist, in that order."""
    query = select(CorpusDocument).filter_by(project_id=project_id)
    found = (session.scalar(query.filter_by(name=name, language=code)) for name, code in keys)
    return [document for document in found if document]
