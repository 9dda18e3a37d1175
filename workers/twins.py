"""Holds a task's twins in other projects while the task is done."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from temos.shared.batches import batches, twin_tasks
from temos.shared.core.errors import NotFoundError, UnavailableError
from temos.shared.queue import tasks
from temos.shared.queue.leases import LeaseLostError
from temos.shared.queue.tasks import Lane
from temos.shared.store.database import Database
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.work import Task
from temos.workers.heartbeat import Heartbeat

WITHDRAWN = LeaseLostError, NotFoundError
"""What storing raises once a batch is cancelled or deleted. The other batches go on."""


@contextmanager
def with_twins(database: Database, task: Task) -> Iterator[list[tuple[Batch, Task]]]:
    """The task and then its twins, each with its batch. If it breaks off, they are handed back."""
    with database.read() as session:
        batch = batches.get(session, task.batch_id)
    twins = []
    if batch.joint_upload:
        with database.write(durable=False) as session:
            twins = twin_tasks.claim(session, batch, task)
    try:
        with ExitStack() as heartbeats:
            for _, twin in twins:
                heartbeats.enter_context(Heartbeat(database, twin))
            yield [(batch, task), *twins]
    except BaseException:
        for _, twin in twins:
            with suppress(UnavailableError), database.write() as session:
                tasks.release(session, twin, Lane(twin.lane))
        raise
