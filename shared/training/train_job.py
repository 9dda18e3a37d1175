"""Rebuilds a project's model from its corpus."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from sqlalchemy.orm import Session

from temos.shared.batches import model_use, sample
from temos.shared.core.documents import Document
from temos.shared.core.errors import InputError, UnavailableError
from temos.shared.core.machine import cores
from temos.shared.indexing.base.settings import TrainingSettings
from temos.shared.projects import corpus, imports, parallel
from temos.shared.queue.leases import LeaseLostError
from temos.shared.revising import steps
from temos.shared.service.running import JobRequest, RunningJob

if TYPE_CHECKING:
    from temos.shared.indexing.model import Model


class TrainingResult(TypedDict):
    model: str
    documents: int
    held_back: str | None
    sampled: dict[str, int]
    """How many of the stored documents it read, by language."""


@dataclass
class TrainModel(JobRequest[TrainingResult]):
    kind = "train"
    activate: bool = False

    def run(self, job: RunningJob) -> TrainingResult:
        from temos.shared.indexing.model import Model
        from temos.shared.indexing.training import train
        from temos.shared.projects import word_vectors

        service, project = job.service, job.project
        thesaurus = service.thesaurus(project)
        job.progress("Reading the corpus", 0.0)
        with job.write() as session:
            imports.withdraw_abandoned(session, project.id)
        with service.database.read() as session:
            stored_sample = sample.openings(session, project.id)
            vectors = word_vectors.load(session, service.settings.home)
        settings = TrainingSettings.of(
            project,
            cores=cores(),
            parallel_texts=_streamed(job, parallel.documents),
            collection=stored_sample,
            word_vectors=vectors,
        )
        with service.model_files.scratch() as scratch:
            folder = Path(scratch) / "model"
            train(_streamed(job, corpus.documents), thesaurus, folder, settings, job.progress)
            model = Model(folder)
            reason = None if self.activate else _objection(job, model)
            stored = service.model_files.keep(project.id, folder, model, reason)
            service.model_files.adopt(folder, stored)
        if not reason:
            with job.write(alone=True) as session:
                model_use.activate(session, project.id, stored.name)
        if not reason and project.active_revision:
            # What is indexed next needs the lessons as the new model sees them.
            with suppress(LeaseLostError):
                steps.take_step(service, project.id, pause=timedelta())
        return {
            "model": stored.name,
            "documents": model.report["documents"],
            "held_back": reason,
            "sampled": Counter(it.language or project.language for it in stored_sample),
        }


def _streamed(
    job: RunningJob, query: Callable[[Session, int], Iterable[Document]]
) -> Iterator[Document]:
    """The transaction lasts only while the documents are being read."""
    with job.service.database.read() as session:
        yield from query(session, job.project.id)


def _objection(job: RunningJob, model: "Model") -> str | None:
    from temos.shared.indexing.evaluation.verdict import held_back

    if job.project.active_model in {None, model.id}:
        return None
    try:
        active = job.service.model(job.project)
    except (UnavailableError, InputError):
        return None  # Training is the cure for a model that cannot be opened.
    held_out = partial(corpus.documents, names=set(model.held_out_ids))
    return held_back(model, active, _streamed(job, held_out))
