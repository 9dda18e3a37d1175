"""What finished reviews say of a project's models."""

from datetime import date, timedelta
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from shared.review.verdicts import Outcome
from shared.store.tables.reviews import Finding, Review

_MOST_POINTS = 60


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


def periods(session: Session, project_id: int) -> list[Period]:
    """By day; by week or by month where days would be too many to plot."""
    query = (
        select(Review.day, func.count(), func.sum(Review.judged), func.sum(Review.confirmed))
        .where(Review.project_id == project_id, Review.day > "")
        .group_by(Review.day)
        .order_by(Review.day)
    )
    days = [(date.fromisoformat(day), *map(int, sums)) for day, *sums in session.execute(query)]
    totals: dict[date, list[int]] = {}
    for day, *sums in days:
        start = _period_start(day, span=(days[-1][0] - days[0][0]).days)
        totals[start] = [sum(pair) for pair in zip(totals.get(start, [0, 0, 0]), sums, strict=True)]
    return [Period(start, *sums) for start, sums in totals.items()]


def _period_start(day: date, span: int) -> date:
    if span <= _MOST_POINTS:
        return day
    return day - timedelta(day.weekday()) if span <= 7 * _MOST_POINTS else day.replace(day=1)


def most_often(session: Session, project_id: int, outcome: Outcome, limit: int = 15) -> list[Fault]:
    counts = (
        select(Finding.uri, func.count()).filter_by(project_id=project_id).group_by(Finding.uri)
    )
    worst = counts.filter_by(outcome=outcome).order_by(func.count().desc(), Finding.uri)
    faults = dict(session.execute(worst.limit(limit)).tuples().all())
    right = counts.filter_by(outcome=Outcome.CONFIRMED).where(Finding.uri.in_(faults))
    confirmed = dict(session.execute(right).tuples().all())
    return [Fault(uri, times, confirmed.get(uri, 0)) for uri, times in faults.items()]
