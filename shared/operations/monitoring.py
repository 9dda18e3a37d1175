"""How the installation is doing: its workers, its backlog and its pace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from temos.shared.queue import jobs, tallies, tasks
from temos.shared.queue.tasks import Lane
from temos.shared.store.database import clock, upsert
from temos.shared.store.tables.base import now
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.installation import Tally
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.work import ALIVE_SECONDS, Delivery, FeedDelivery, Job, Task, Worker

RECENT_MINUTES = 5


@dataclass(frozen=True)
class Status:
    backlog: dict[str, int]
    """By lane: documents and unread files, or jobs."""
    oldest_seconds: float
    """The longest time that a batch has waited, since its upload, retry or re-indexing."""
    outcomes: dict[str, int]
    """Documents ever finished, as `done` or by reason of failure."""
    latency_seconds: float
    """Their summed time from upload to result."""
    recent_per_second: float
    recent_latency: float | None
    workers: Sequence[Worker]
    active_models: dict[str, str]
    failing_webhooks: int

    def processes(self, lane: str) -> int:
        return sum(worker.processes for worker in self.workers if worker.lane == lane)


def status(session: Session) -> Status:
    moment = now()
    workable = select(Task.lane, func.sum(Task.size)).where(~tasks.IS_POSTPONED)
    lanes = session.execute(workable.group_by(Task.lane))
    open_jobs = session.scalars(select(func.count()).where(Job.state.in_(jobs.OPEN))).one()
    since = func.coalesce(Batch.queued_at, Batch.created_at)
    oldest = session.scalar(select(func.min(since)).where(Batch.id.in_(select(Task.batch_id))))
    sums = (func.sum(Tally.documents), func.sum(Tally.seconds))
    totals = session.execute(select(Tally.outcome, *sums).group_by(Tally.outcome)).all()
    first_minute = int(moment.timestamp() // 60) - RECENT_MINUTES + 1
    recent, waited = session.execute(select(*sums).where(Tally.minute >= first_minute)).one()
    active = select(Project.name, Project.active_model).where(Project.active_model.isnot(None))
    return Status(
        backlog=dict.fromkeys(tasks.Lane, 0)
        | {lane: int(n) for lane, n in lanes}
        | {Lane.TRAIN: open_jobs},
        oldest_seconds=(moment - oldest).total_seconds() if oldest else 0.0,
        outcomes={outcome: int(count) for outcome, count, _ in totals},
        latency_seconds=sum(seconds for _, _, seconds in totals),
        recent_per_second=int(recent or 0) / (moment.timestamp() - first_minute * 60),
        recent_latency=waited / int(recent) if recent else None,
        workers=live_workers(session),
        active_models={name: str(model) for name, model in session.execute(active)},
        failing_webhooks=sum(
            session.scalars(select(func.count(it.error))).one() for it in (Delivery, FeedDelivery)
        ),
    )


def live_workers(session: Session, lane: Lane | None = None) -> Sequence[Worker]:
    alive = select(Worker).where(Worker.seen_at > clock(session) - ALIVE_SECONDS)
    if lane:
        alive = alive.where(Worker.lane == lane)
    return session.scalars(alive.order_by(Worker.lane, Worker.name)).all()


def report_alive(
    session: Session, name: str, processes: Mapping[Lane, int], models: list[str]
) -> None:
    for lane, count in processes.items():
        state = {"processes": count, "models": models, "seen_at": clock(session)}
        row = upsert(session, Worker).values(name=name, lane=lane, **state)
        session.execute(row.on_conflict_do_update(index_elements=["name", "lane"], set_=state))


def report_gone(session: Session, name: str) -> None:
    session.execute(delete(Worker).where(Worker.name == name))


def forget_old(session: Session) -> None:
    """Drop workers that are long gone, and fold old minutes' tallies into minute 0."""
    session.execute(delete(Worker).where(Worker.seen_at < clock(session) - 3_600))
    old = Tally.minute.between(1, int(now().timestamp() // 60) - 60)
    sums = (Tally.outcome, Tally.documents, Tally.seconds)
    for outcome, documents, seconds in sorted(
        session.connection().execute(delete(Tally).where(old).returning(*sums))
    ):
        tallies.add(session, 0, outcome, documents, seconds)
