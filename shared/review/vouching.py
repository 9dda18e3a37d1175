"""The labelled documents that vouch for a project's uploads, and the gates fitted to them."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session, undefer

from temos.shared.batches.acceptance import basis_of, latest_uploads
from temos.shared.core.certainty import LEAST_EVIDENCE, DocumentKind, Outlook, drifts, kind_of
from temos.shared.core.documents import Suggestion
from temos.shared.core.policy import Policy
from temos.shared.projects import models, projects
from temos.shared.review import audit
from temos.shared.service.service import Service
from temos.shared.store.tables.acceptance import Acceptance, ReviewedResult
from temos.shared.store.tables.batches import Result, StoredDocument
from temos.shared.store.tables.projects import CorpusDocument, Project, as_document
from temos.shared.store.tables.reviews import Review
from temos.shared.thesaurus.releases import follow

if TYPE_CHECKING:
    from temos.shared.indexing.model import Model
    from temos.shared.metrics.gates import Forecast

LEVELS = 0.6, 0.7, 0.8, 0.85, 0.9, 0.95

_LATEST_REVIEWS = _LATEST_UPLOADS = 1_000
_LEAST_NEW_REVIEWS, _NEW_REVIEWS_ONE_IN = 5, 20
"""What a new fit waits for."""
_HIGHEST_AIM = 0.995


class Labelled(NamedTuple):
    suggestions: Sequence[Suggestion]
    given: Sequence[str]
    unsure: Sequence[str] = ()


@dataclass
class Vouchers:
    """What is known of one kind of document."""

    held_out: list[Labelled] = field(default_factory=list)
    reviewed: list[Labelled] = field(default_factory=list)
    uploads: list[Sequence[Suggestion]] = field(default_factory=list)

    def forecast(self, policy: Policy, tightened_by: float = 0.0) -> "Forecast":
        from temos.shared.metrics.gates import Case, forecast

        def case(it: Labelled) -> Case:
            given = {*follow(it.given, policy.replaced)} - policy.excluded
            return Case.of(policy.applied(it.suggestions), given, it.unsure)

        uploads = [Outlook.of(policy.applied(it)) for it in self.uploads if self.reviewed]
        aim = min((policy.precision or 1.0) + tightened_by, _HIGHEST_AIM)
        return forecast([*map(case, self.held_out)], [*map(case, self.reviewed)], uploads, aim)


class Passing(NamedTuple):
    target: float
    share: float


class Prospect(NamedTuple):
    """The share of one kind of document that would pass at each precision target."""

    language: str
    familiar: bool
    uploads: int
    held_out: int
    reviewed: int
    levels: list[Passing]


def take_in(session: Session, review: Review, unsure: list[str]) -> None:
    """Keep the result that a finished review has judged. A misread text says nothing of a model."""
    if kept := session.get(ReviewedResult, review.document_id):
        kept.unsure = unsure
    elif (result := session.get(Result, review.document_id)) and not result.warnings:
        names = "document_id", "project_id", "language", "route", "familiarity", "suggestions"
        if result.route and result.language:
            session.add(ReviewedResult(**{it: getattr(result, it) for it in names}, unsure=unsure))
    counted = update(Acceptance).values(reviews_to_go=Acceptance.reviews_to_go - 1)
    session.execute(counted.filter_by(project_id=review.project_id))


def lacking(session: Session, project: Project, kind: DocumentKind, drifted: Container[str]) -> int:
    """How many more reviews it takes to vouch for that kind. This opens no model."""
    trained = models.get(session, project.id, project.active_model or "").report["languages"]
    quality = trained.get(kind.language, {}).get("quality") if kind.familiar else None
    reviews = (
        select(ReviewedResult.language, ReviewedResult.route, ReviewedResult.familiarity)
        .filter_by(project_id=project.id, language=kind.language)
        .join(Review, Review.document_id == ReviewedResult.document_id)
        .where(Review.judged > 0)
    )
    found = session.execute(reviews.limit(_LATEST_REVIEWS))
    vouching = sum(kind.familiar or kind_of(it, drifted) == kind for it in found)
    return max(LEAST_EVIDENCE - vouching - (quality["documents"] if quality else 0), 0)


def prospects(service: Service, project: Project) -> list[Prospect]:
    """The kinds that the project is sent most come first."""
    if not project.active_model:
        return []
    levels = sorted({*LEVELS, project.precision_target or LEVELS[0]})
    policies = {it: replace(project.policy, precision=it, accepts=True) for it in levels}
    kinds = sorted(_vouchers(service, project).items(), key=lambda it: (-len(it[1].uploads), it[0]))
    return [
        Prospect(
            *kind,
            len(known.uploads),
            len(known.held_out),
            len(known.reviewed),
            [Passing(level, known.forecast(policy).share) for level, policy in policies.items()],
        )
        for kind, known in kinds
        if known.uploads or known.held_out
    ]


def unfitted(service: Service) -> list[int]:
    """The projects whose gates are due."""
    return [project.id for project, _ in _due(service)]


def refit(service: Service, project_id: int) -> bool:
    """Fit the project's gates if they are due, and tell whether they were."""
    due = _due(service, Project.id == project_id)
    for project, tightened_by in due:
        _fit(service, project, tightened_by)
    return bool(due)


def _due(service: Service, *conditions: ColumnElement[bool]) -> list[tuple[Project, float]]:
    query = select(Project, Acceptance).outerjoin(Acceptance)
    query = query.where(Project.auto_accept, Project.active_model.is_not(None), *conditions)
    with service.database.read() as session:
        rows = session.execute(query).all()
    return [
        (project, standing.tightened_by if standing else 0.0)
        for project, standing in rows
        if not standing
        or standing.reviews_to_go <= 0
        or standing.basis != basis_of(project, standing.tightened_by)
    ]


def _fit(service: Service, project: Project, tightened_by: float) -> None:
    vouchers, basis = _vouchers(service, project), basis_of(project, tightened_by)
    gates = {
        kind.key: known.forecast(project.policy, tightened_by).gate
        for kind, known in vouchers.items()
    }
    reviews = max((len(it.reviewed) for it in vouchers.values()), default=0)
    with service.database.write() as session:
        projects.hold(session, project.id)
        projects.by_id(session, project.id)  # Raises if it has been deleted.
        standing = audit.standing_of(session, project.id)
        project = projects.by_id(session, project.id, lock=True)
        # Steady reviewing must not keep sending a long pass back to its start.
        if standing.basis != basis or project.restating_after is None:
            project.restating_after = 0
        standing.gates, standing.basis = {kind: [*it] for kind, it in gates.items()}, basis
        standing.reviews_to_go = max(_LEAST_NEW_REVIEWS, reviews // _NEW_REVIEWS_ONE_IN)


def _vouchers(service: Service, project: Project) -> dict[DocumentKind, Vouchers]:
    """Familiar documents with too few of their own borrow the reviews of the unfamiliar ones.

    So acceptance goes on when a training has made familiar what was reviewed as unfamiliar.
    """
    model = service.model(project)
    found: dict[DocumentKind, Vouchers] = defaultdict(Vouchers)
    reviews = (
        select(ReviewedResult, Review.descriptors)
        .join(Review, Review.document_id == ReviewedResult.document_id)
        .where(ReviewedResult.project_id == project.id)
        .order_by(Review.finished_at.desc())
    )
    with service.database.read() as session:
        drifted = drifts(latest_uploads(session, project.id))
        for language, labelled in _held_out(session, project, model):
            found[DocumentKind(language, familiar=True)].held_out.append(labelled)
        for it, given in session.execute(reviews.limit(_LATEST_REVIEWS)):
            found[kind_of(it, drifted)].reviewed.append(Labelled(it.suggestions, given, it.unsure))
        for result in _latest_results(session, project.id):
            found[kind_of(result, drifted)].uploads.append(result.suggestions)
    for kind in [it for it in found if not it.familiar]:
        familiar = found[kind._replace(familiar=True)]
        if len(familiar.held_out) + len(familiar.reviewed) < LEAST_EVIDENCE:
            familiar.reviewed += found[kind].reviewed
    return found


def _latest_results(session: Session, project_id: int) -> list[Result]:
    ids = select(StoredDocument.id).filter_by(project_id=project_id)
    ids = ids.order_by(StoredDocument.id.desc()).limit(_LATEST_UPLOADS)
    return [*session.scalars(select(Result).where(Result.document_id.in_(ids), Result.route > ""))]


def _held_out(session: Session, project: Project, model: "Model") -> list[tuple[str, Labelled]]:
    """Reviews count as such, and not again among these."""
    query = select(CorpusDocument).options(undefer(CorpusDocument.text))
    query = query.where(CorpusDocument.project_id == project.id)
    query = query.where(CorpusDocument.name.in_(model.held_out_ids))
    entries = [it for it in session.scalars(query) if it.document_id is None]
    suggested = model.held_out([as_document(it) for it in entries])
    return [
        (it.language, Labelled(suggestions, it.descriptors, it.unsure))
        for it, suggestions in zip(entries, suggested, strict=True)
        if suggestions is not None
    ]
