"""The indexing stage: stored documents get their results from the project's active model."""

from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import select

from shared.documents import Document, Failure, Indexed
from shared.errors import DocumentError, Reason, located
from shared.language.majority import settle_languages
from shared.service import Service
from shared.store import documents, leases, outcomes
from shared.store.queue import Lane
from shared.store.tables.batches import Batch
from shared.store.tables.projects import Project
from shared.store.tables.work import Task
from workers.sandbox import isolated

Indexer = Callable[[Sequence[Document]], Sequence[Indexed | Failure]]

TIMEOUT_SECONDS = 300


def index(service: Service, task: Task, check: Callable[[], None]) -> None:
    with service.database.read() as session:
        project = session.scalar(select(Project).join(Batch).where(Batch.id == task.batch_id))
        stored = documents.load(session, task.items)
    if not project:
        raise leases.LeaseLostError
    indexer: Indexer = partial(_without_model, project.language)
    if project.active_model:
        indexer = partial(service.model(project).index, precision=project.precision_target)
    batch = list(stored.values())
    results = indexer(batch) if task.lane == Lane.INDEX else _isolated(indexer, batch, check)
    with service.database.write() as session:
        by_id = dict(zip(stored, results, strict=True))
        outcomes.store_results(session, task, project.active_model, by_id)


def _without_model(usual: str, batch: Sequence[Document]) -> list[Indexed | Failure]:
    settle_languages(batch, usual)
    return [Indexed(it.id, it.language or usual, it.title, [], "") for it in batch]


def _isolated(
    indexer: Indexer, batch: list[Document], check: Callable[[], None], *, again: bool = False
) -> list[Indexed | Failure]:
    """Halve a batch that kills its process, until one document has done so twice on its own."""
    try:
        return list(isolated(lambda: indexer(batch), TIMEOUT_SECONDS, check))
    except DocumentError as error:
        if half := len(batch) // 2:
            return _isolated(indexer, batch[:half], check) + _isolated(indexer, batch[half:], check)
        if error.reason == Reason.CRASHED and not again:
            return _isolated(indexer, batch, check, again=True)
        name = batch[0].id
        return [Failure(name, error.reason, located(str(error), name), batch[0].language)]
