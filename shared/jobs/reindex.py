"""Queues the stored documents that another model than the active one indexed."""

from contextlib import suppress
from typing import Any

from shared.errors import NotFoundError
from shared.jobs.running import RunningJob
from shared.service import active_model
from shared.store import batches, model_use
from shared.store.queue import Lane


def run(job: RunningJob) -> dict[str, Any]:
    model = active_model(job.project)
    with job.service.database.read() as session:
        batch_ids = model_use.batch_ids(session, job.project.id)
    queued = {}
    for done, batch_id in enumerate(batch_ids):
        job.progress("Queueing documents", done / len(batch_ids))
        with suppress(NotFoundError), job.write() as session:  # It may have been deleted since.
            queued[batch_id] = batches.reindex(session, batch_id, model)
        job.service.broker.wake(Lane.INDEX)
    changed = [batch_id for batch_id, count in queued.items() if count]
    return {"model": model, "documents": sum(queued.values()), "batches": changed}
