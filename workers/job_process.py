"""What the trainer forks for each job: `python -m temos.workers.job_process`."""

import importlib
import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from sqlalchemy.orm import configure_mappers

from temos.shared.core.errors import UnavailableError
from temos.shared.core.logs import configure_logs
from temos.shared.core.machine import collect_seldom
from temos.shared.core.settings import Settings
from temos.shared.operations import job_registry
from temos.shared.queue import jobs
from temos.shared.queue.leases import LeaseLostError
from temos.shared.service.service import Service
from temos.shared.store.database import Database
from temos.workers import forking

_IMPORTED_LATE = (
    "indexing.training",
    "indexing.evaluation.testing",
    "indexing.project_model",
    "thesaurus.reading",
    "thesaurus.skos",
    "analyses.vectors",
    "analyses.clusters.clustering",
    "analyses.categories.classifying",
    "analyses.terms.extraction",
    "analyses.entities.tagger",
    "analyses.translations.spotting",
)
"""The heavy modules of `temos.shared` that jobs import when they run."""

logger = logging.getLogger("temos.workers.training")


def _run(order: str) -> int:
    number, token = order.split()
    job_id = int(number)
    with suppress(OSError):
        # When memory runs out, let the kernel choose this process and not the database.
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        service = Service()
        with service.database.read() as session:
            job = jobs.get(session, job_id)
        if job.token == token:
            job_registry.run(service, job)
    except (LeaseLostError, UnavailableError):
        logger.warning("a job was interrupted", extra={"job": job_id}, exc_info=True)
        return os.EX_TEMPFAIL
    except Exception:
        logger.exception("a job failed", extra={"job": job_id})
        return os.EX_SOFTWARE
    return os.EX_OK


def _prepare_queries() -> None:
    """An engine that never connects loads the database's driver."""
    Database(Settings.from_environment().database_url)
    configure_mappers()


if __name__ == "__main__":
    os.nice(5)
    configure_logs()
    collect_seldom()
    imports = [partial(importlib.import_module, f"temos.shared.{it}") for it in _IMPORTED_LATE]
    forking.serve(_run, [_prepare_queries, *imports])
