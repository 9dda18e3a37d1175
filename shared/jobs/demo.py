"""Gives an empty project the demo thesaurus and corpus, a model, and a batch of samples."""

from contextlib import ExitStack
from typing import Any

from shared import demo
from shared.formats.reading import read_paths
from shared.jobs import corpus, thesaurus, train
from shared.jobs.running import RunningJob
from shared.store import intake, projects
from shared.thesaurus.reading import read_thesaurus_path


def run(job: RunningJob) -> dict[str, Any]:
    service, path = job.service, demo.thesaurus_path
    thesaurus.install(service, job.project, read_thesaurus_path(path), path.name)
    corpus.add(service, job.project, read_paths([demo.corpus_path]))
    result = train.run(job)
    with service.database.read() as session:
        trained = projects.by_id(session, job.project.id)
    with ExitStack() as stack:
        samples = sorted(demo.samples_path.iterdir())
        files = [(path.name, stack.enter_context(path.open("rb"))) for path in samples]
        batch = intake.accept(service, trained, files, name="Demo samples")
    return result | {"batch": batch.id}
