"""Adds labelled examples for the entity taggers."""

from typing import Any

from shared.entities.examples import read_examples
from shared.formats.reading import read_file
from shared.jobs.running import RunningJob
from shared.store import entities


def run(job: RunningJob) -> dict[str, Any]:
    encoding = job.parameters.get("encoding")
    files = ((name, read_file(name, file, encoding=encoding)) for name, file in job.files())
    examples = read_examples(files, job.parameters.get("language"))
    with job.write() as session:
        entities.add_examples(session, job.project.id, examples)
    return {"added": sum(map(len, examples.values()))}
