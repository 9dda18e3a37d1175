"""What a project should do next, on its way from a borrowed corpus to unattended indexing."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from temos.shared.batches import model_use
from temos.shared.batches.acceptance import latest_uploads
from temos.shared.core.certainty import drifts, kind_of
from temos.shared.queue import jobs
from temos.shared.review import vouching
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.reviews import Review
from temos.shared.store.tables.work import Job

_ENOUGH_UPLOADS = 50
"""From so many in a language, a training can tell their letterhead."""
_ENOUGH_REVIEWS, _NEW_REVIEWS_ONE_IN = 50, 4
"""What makes another training worth its time."""


class Renewal(StrEnum):
    """What would give the stored documents better descriptors."""

    LEARN_UPLOADS = "learn_uploads"
    LEARN_REVIEWS = "learn_reviews"
    REINDEX = "reindex"


@dataclass(frozen=True, slots=True)
class Advice:
    renewal: Renewal | None
    language: str
    """That of the commonest kind among the latest uploads."""
    lacking: int
    """The reviews that this kind still needs before any of it can be accepted."""
    uploads: int
    accepted: int
    """Of the latest `uploads`."""


def for_project(session: Session, project: Project) -> Advice | None:
    """None until a model has indexed some uploads."""
    if not (project.active_model and (uploads := latest_uploads(session, project.id))):
        return None
    drifted = drifts(uploads)
    [(kind, _)] = Counter(kind_of(it, drifted) for it in uploads).most_common(1)
    waiting = [it for it in uploads if not it.accepted_at]
    is_outdated = any(it.model != project.active_model for it in waiting)
    return Advice(
        _renewal(session, project, drifted, is_outdated=is_outdated),
        kind.language,
        vouching.lacking(session, project, kind, drifted),
        len(uploads),
        len(uploads) - len(waiting),
    )


def _renewal(
    session: Session, project: Project, drifted: Mapping[str, int], *, is_outdated: bool
) -> Renewal | None:
    """No training is advised for a model that was imported, or put back in a newer one's place."""
    recent = jobs.recent(session, project.id, "train", "reindex")
    if any(it.state in jobs.OPEN for it in recent):
        return None
    training = next((it for it in recent if it.kind == "train" and it.result), None)
    if training and (result := training.result) and result["model"] == project.active_model:
        sampled = result.get("sampled", {})
        unread = (sampled.get(code, 0) < _ENOUGH_UPLOADS <= n for code, n in drifted.items())
        if project.method == "default" and any(unread):
            return Renewal.LEARN_UPLOADS
        if _has_new_reviews(session, training):
            return Renewal.LEARN_REVIEWS
    if is_outdated and not model_use.being_repeated(session, project.id):
        return Renewal.REINDEX
    return None


def _has_new_reviews(session: Session, training: Job) -> bool:
    is_new = Review.finished_at > training.created_at
    counts = select(func.count(Review.finished_at), func.count().filter(is_new))
    every, new = session.execute(counts.where(Review.project_id == training.project_id)).one()
    return new >= max(_ENOUGH_REVIEWS, every // _NEW_REVIEWS_ONE_IN)
