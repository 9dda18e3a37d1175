"""The one answer to what a stored document's descriptors are."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, case, select
from sqlalchemy.orm import Session

from temos.shared.core.certainty import Outlook
from temos.shared.core.documents import State, Suggestion
from temos.shared.core.policy import Policy
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.reviews import Review
from temos.shared.store.tables.team import Correction

REVIEWED = case((Review.finished_at.is_not(None), Review.descriptors)).label("reviewed")
"""The URIs of the last finished review, or NULL, in a query that has an outer join to `Review`."""
CORRECTED = select(Correction.uris).filter_by(document_id=StoredDocument.id).label("corrected")
"""What bulk edits added and removed, or NULL, in a query of `StoredDocument`."""

STATES = State.WAITING, State.ACCEPTED, State.FINISHED
"""Those that `state_of` gives. Only the queue knows of drafts."""


class Source(StrEnum):
    PERSON = "person"
    MACHINE = "machine"


class InForce(NamedTuple):
    source: Source
    suggestions: list[Suggestion]
    """The descriptors lead. A person's have a score of 1, and no runners-up follow them."""
    state: State
    of_earlier_text: bool = False
    """The review's mark, which only `of_results` fills in."""
    barred: frozenset[str] = frozenset()
    """What the policy or a bulk edit has ruled on, which is never given as a broader class."""

    @property
    def assigned(self) -> list[Suggestion]:
        return [it for it in self.suggestions if it.assigned]

    @property
    def uris(self) -> list[str]:
        return [it.uri for it in self.suggestions if it.assigned]


def in_force(
    policy: Policy,
    suggestions: Sequence[Suggestion],
    reviewed: Sequence[str] | None,
    corrected: Mapping[str, bool] | None = None,
    accepted_at: datetime | None = None,
) -> InForce:
    """Those of the finished review, or else the model's under the present policy, as corrected."""
    state = state_of(accepted_at, reviewed)
    if reviewed is not None:
        return InForce(Source.PERSON, [Suggestion(uri, 1.0, True) for uri in reviewed], state)
    chosen = policy.of_result(accepted_at).applied(suggestions)
    barred = policy.excluded
    if corrected:
        wanted = {
            new: it for uri, it in corrected.items() for new in policy.replaced.get(uri, [uri])
        }
        added = [Suggestion(uri, 1.0, True) for uri, given in wanted.items() if given]
        chosen = added + [it for it in chosen if it.uri not in wanted]
        barred = barred.union(wanted)
    return InForce(Source.MACHINE, chosen, state, barred=barred)


def state_of(accepted_at: datetime | None, reviewed: Sequence[str] | None) -> State:
    if reviewed is not None:
        return State.FINISHED
    return State.ACCEPTED if accepted_at else State.WAITING


def is_in(states: Collection[str]) -> ColumnElement[bool]:
    """`state_of` for a query of `Result` with an outer join to `Review`. A failure has no state."""
    state = case(
        (Review.finished_at.is_not(None), State.FINISHED.value),
        (Result.accepted_at.is_not(None), State.ACCEPTED.value),
        (Result.reason.is_(None), State.WAITING.value),
    )
    return state.in_(states)


def rounded(certainty: float | None) -> float | None:
    return None if certainty is None else round(certainty, 4)


def corrections(session: Session, document_ids: Sequence[int]) -> dict[int, dict[str, bool]]:
    query = select(Correction.document_id, Correction.uris)
    return dict(session.execute(query.where(Correction.document_id.in_(document_ids))).all())


def of_results(session: Session, policy: Policy, results: Sequence[Result]) -> dict[int, InForce]:
    """By document id. A failed document is left out, unless it has a finished review."""
    ids = [result.document_id for result in results]
    query = select(Review.document_id, REVIEWED, Review.of_earlier_text)
    rows = session.execute(query.where(Review.document_id.in_(ids))).all()
    reviewed, corrected = {id_: uris for id_, uris, _ in rows}, corrections(session, ids)
    outdated = {id_ for id_, _, is_outdated in rows if is_outdated}
    return {
        it.document_id: in_force(
            policy,
            it.suggestions,
            reviewed.get(it.document_id),
            corrected.get(it.document_id),
            it.accepted_at,
        )._replace(of_earlier_text=it.document_id in outdated)
        for it in results
        if not it.reason or reviewed.get(it.document_id) is not None
    }


def queue_columns(suggestions: Sequence[Suggestion]) -> dict[str, float]:
    """What a result keeps of the assigned descriptors, before any gate has judged it."""
    return dict.fromkeys(("certainty", "expected_f"), Outlook.of(suggestions).f_score)
