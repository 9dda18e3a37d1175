"""What finished reviews say of a project's models."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from temos.shared.batches.acceptance import latest_uploads
from temos.shared.core.certainty import drifts
from temos.shared.review.verdicts import Outcome
from temos.shared.store.tables.projects import Project, StoredModel
from temos.shared.store.tables.reviews import Finding, Review

_MOST_POINTS = 60
_LISTED_FAULTS = 15
_NEARLY_ALWAYS = 10
"""Rejections for each confirmation."""
_LEAST_UNFAMILIAR = 20


class Period(NamedTuple):
    start: date
    reviews: int
    judged: int
    confirmed: int

    @property
    def precision(self) -> float | None:
        return self.confirmed / self.judged if self.judged else None


class Fault(NamedTuple):
    uri: str
    times: int
    confirmed: int

    @property
    def is_nearly_always(self) -> bool:
        return self.times >= _NEARLY_ALWAYS * (self.confirmed + 1)


class DescriptorFigures(NamedTuple):
    uri: str
    confirmed: int
    wrong: int
    missed: int
    precision: float | None
    recall: float | None


class Drift(NamedTuple):
    """How many of the latest uploads are unlike the corpus."""

    uploads: int
    unfamiliar: int


@dataclass(frozen=True, slots=True)
class Quality:
    periods: list[Period]
    wrong: list[Fault]
    missed: list[Fault]
    drift: Drift | None
    """None while the uploads resemble the corpus."""

    @property
    def total(self) -> Period:
        return _summed(self.periods[0].start, self.periods)


def report(session: Session, project: Project) -> Quality:
    wrong, missed = (_most_often(session, project.id, it) for it in (Outcome.WRONG, Outcome.MISSED))
    return Quality(_periods(session, project.id), wrong, missed, _drift(session, project))


def by_descriptor(session: Session, project_id: int) -> list[DescriptorFigures]:
    """Every descriptor that a finished review has judged or added, the commonest first."""
    query = select(Finding.uri, Finding.outcome, func.count()).filter_by(project_id=project_id)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for uri, outcome, count in session.execute(query.group_by(Finding.outcome, Finding.uri)):
        counts[uri][outcome] = count
    rows = []
    for uri, found in sorted(counts.items(), key=lambda it: (-it[1].total(), it[0])):
        right, wrong, missed = (found[it] for it in Outcome)
        precision, recall = (
            round(right / (right + it), 4) if right + it else None for it in (wrong, missed)
        )
        rows.append(DescriptorFigures(uri, right, wrong, missed, precision, recall))
    return rows


def _drift(session: Session, project: Project) -> Drift | None:
    active = select(StoredModel.report).filter_by(project_id=project.id, name=project.active_model)
    if not (session.scalar(active) or {}).get("documents"):
        return None
    latest = latest_uploads(session, project.id)
    unfamiliar = sum(drifts(latest).values())
    return Drift(len(latest), unfamiliar) if unfamiliar >= _LEAST_UNFAMILIAR else None


def _periods(session: Session, project_id: int) -> list[Period]:
    """By day; by week or by month where days would be too many to plot."""
    query = (
        select(Review.day, func.count(), func.sum(Review.judged), func.sum(Review.confirmed))
        .where(Review.project_id == project_id, Review.day > "")
        .group_by(Review.day)
        .order_by(Review.day)
    )
    rows = session.execute(query)
    days = [Period(date.fromisoformat(str(day)), *map(int, sums)) for day, *sums in rows]
    span = (days[-1].start - days[0].start).days if days else 0
    groups = groupby(days, key=lambda day: _period_start(day.start, span))
    return [_summed(start, group) for start, group in groups]


def _summed(start: date, periods: Iterable[Period]) -> Period:
    _, *columns = zip(*periods, strict=True)
    return Period(start, *map(sum, columns))


def _period_start(day: date, span: int) -> date:
    if span <= _MOST_POINTS:
        return day
    return day - timedelta(day.weekday()) if span <= 7 * _MOST_POINTS else day.replace(day=1)


def _most_often(session: Session, project_id: int, outcome: Outcome) -> list[Fault]:
    counts = (
        select(Finding.uri, func.count()).filter_by(project_id=project_id).group_by(Finding.uri)
    )
    worst = counts.filter_by(outcome=outcome).order_by(func.count().desc(), Finding.uri)
    faults = dict(session.execute(worst.limit(_LISTED_FAULTS)).all())
    right = counts.filter_by(outcome=Outcome.CONFIRMED).where(Finding.uri.in_(faults))
    confirmed = dict(session.execute(right).all())
    return [Fault(uri, times, confirmed.get(uri, 0)) for uri, times in faults.items()]
