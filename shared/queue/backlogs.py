"""Whose work waits."""

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from temos.shared.queue import jobs
from temos.shared.queue.tasks import Lane
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.work import Job, Task


def of_account(session: Session, owner_id: int, *conditions: ColumnElement[bool]) -> int:
    sent = select(func.sum(Task.size)).join_from(Task, Batch).where(Batch.owner_id == owner_id)
    return int(session.scalar(sent.where(*conditions)) or 0)


def by_project(session: Session) -> dict[str, dict[str, int]]:
    """By the project's name, and then by lane. The lane `train` counts jobs."""
    names = dict(session.execute(select(Project.id, Project.name)).all())
    of_tasks = select(Batch.project_id, Task.lane, func.sum(Task.size)).join_from(Task, Batch)
    of_jobs = select(Job.project_id, func.count()).where(Job.state.in_(jobs.OPEN))
    counts = {name: {lane.value: 0 for lane in Lane} for name in sorted(names.values())}
    for project_id, lane, size in session.execute(of_tasks.group_by(Batch.project_id, Task.lane)):
        counts[names[project_id]][lane] = int(size)
    for project_id, size in session.execute(of_jobs.group_by(Job.project_id)):
        counts[names[project_id]][Lane.TRAIN] = size
    return counts
