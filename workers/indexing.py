"""The indexing stage: stored documents get their results from the project's active model."""

from collections.abc import Callable, Sequence
from functools import partial

from temos.shared.batches import batches, documents, outcomes, restating
from temos.shared.core.batching import grouped
from temos.shared.core.documents import Document, Failure, Indexed
from temos.shared.core.errors import DocumentError, Reason, located
from temos.shared.formats.sandbox import isolated
from temos.shared.language.majority import settle_languages
from temos.shared.operations.replacement import supersede
from temos.shared.projects import projects
from temos.shared.queue.tasks import Lane
from temos.shared.revising import rescoring
from temos.shared.service.service import Service
from temos.shared.store.tables.work import Task
from temos.workers.upkeep import upkeep_of
from temos.workers.urgency import urgency_of

Indexer = Callable[[Sequence[Document]], Sequence[Indexed | Failure]]

TIMEOUT_SECONDS = 300
WARM_UP = Document("warm-up", "A text to load the kernels with.")
"""Indexed before a fork, or else each child would load them anew."""


def index(
    service: Service, task: Task, check: Callable[[], None], between: Callable[[], None]
) -> None:
    """Index the task's documents in groups, calling `between` after each."""
    with service.database.read() as session:
        batch = batches.get(session, task.batch_id)
        project = projects.by_id(session, batch.project_id)
        stored = documents.load(session, task.items)
    indexer: Indexer = partial(_without_model, project.language)
    if project.active_model:
        indexer = service.project_model(project).to_store
    if project.auto_accept:
        upkeep_of(service).refit(project.id)
    if task.lane != Lane.INDEX:
        indexer([WARM_UP])
    results: list[Indexed | Failure] = []
    sized = ((document, len(document.text)) for document in stored.values())
    for group in grouped(sized, *urgency_of(service).group_limits()):
        results += indexer(group) if task.lane == Lane.INDEX else _isolated(indexer, group, check)
        between()
    by_id = dict(zip(stored, results, strict=True))
    outcomes.store_results(service.database, batch, task, project, by_id, supersede)
    with service.database.read() as session:
        current = projects.by_id(session, project.id)
    if current.active_revision != project.active_revision and task.lane == Lane.INDEX:
        rescoring.rescore(service, current, list(by_id))
    if current.policy != project.policy:
        with service.database.write() as session:
            restating.restate(session, project.id, list(by_id))


def _without_model(usual: str, group: Sequence[Document]) -> list[Indexed | Failure]:
    settle_languages(group, usual)
    return [Indexed(it.id, it.language or usual, it.title, [], "", it.warnings) for it in group]


def _isolated(
    indexer: Indexer, group: list[Document], check: Callable[[], None], *, again: bool = False
) -> list[Indexed | Failure]:
    """Halve a group that kills its process, until one document has done so twice on its own."""
    try:
        return list(isolated(lambda: indexer(group), TIMEOUT_SECONDS, check))
    except DocumentError as error:
        if half := len(group) // 2:
            return _isolated(indexer, group[:half], check) + _isolated(indexer, group[half:], check)
        if error.reason == Reason.CRASHED and not again:
            return _isolated(indexer, group, check, again=True)
        name = group[0].id
        return [Failure(name, error.reason, located(str(error), name), group[0].language)]
