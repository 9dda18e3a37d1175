"""The trainer's choice of jobs. Each job is held at its start until the test lets it end."""

import threading
from collections import defaultdict

from temos.shared.projects import projects
from temos.shared.queue import jobs
from temos.shared.store.tables.projects import CorpusDocument
from temos.workers import training
from tests.conftest import on_both_databases
from tests.support.servers import wait_for


@on_both_databases
def test_a_short_job_passes_a_large_training_and_another_large_one_waits(service, monkeypatch):
    started, gates = [], defaultdict(threading.Event)

    def oversee(service, job, _forker):
        started.append(job.id)
        gates[job.id].wait(60)
        with service.database.write() as session:
            jobs.finish(session, job, {})

    monkeypatch.setattr(training, "LARGE_CORPUS", 0)
    monkeypatch.setattr(training, "_oversee", oversee)
    monkeypatch.setattr(training.JobRunner, "_living_forker", lambda _: None)
    with service.database.write() as session:
        ids = [projects.create(session, name, "en").id for name in ("one", "two", "small")]
        entry = {"name": "a", "language": "en", "title": "", "text": "Cod", "identity": "a"}
        session.add_all(
            CorpusDocument(project_id=it, descriptors=[], unsure=[], **entry) for it in ids[:2]
        )
        large, second_large, short = (jobs.submit(session, it, "train").id for it in ids)
        behind_large = jobs.submit(session, ids[0], "reindex").id
    gates[short].set()
    runner = threading.Thread(target=training.JobRunner(service).drain)
    runner.start()
    wait_for(lambda: len(started) > 1)
    assert sorted(started) == [large, short]
    for job in (behind_large, second_large, large):
        gates[job].set()
    runner.join(60)
    assert sorted(started[2:]) == [second_large, behind_large]
