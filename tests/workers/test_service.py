"""The whole service as real processes: a broker, gunicorn and Celery workers."""

import json
import re
import signal
import socket

import psutil
import pytest
import requests
from sqlalchemy import func, select

from temos.shared.batches import batches
from temos.shared.operations.demo import corpus_path, samples_path, thesaurus_path
from temos.shared.queue import jobs
from temos.shared.store.tables.work import Task
from temos.shared.training.train_job import TrainModel
from tests.conftest import on_both_databases
from tests.support.installation import tree
from tests.support.servers import Redis, wait_for


@on_both_databases
def test_up_trains_indexes_takes_a_new_model_and_stops(installation, tmp_path):
    installation.environment["TEMOS_LOG_LEVEL"] = "info"
    up = installation.up()
    link = re.search(r"http://127\S+/sign-in\S+", installation.log.read_text())[0]
    assert requests.get(link, timeout=60).ok
    assert requests.get(f"{installation.url}/api/v1/projects", timeout=60).status_code == 401

    first = installation.run("train", "demo", corpus_path, "--thesaurus", thesaurus_path).strip()
    assert "train job started" in installation.log.read_text()
    file = samples_path / "notices.jsonl"
    batch = installation.upload(
        "demo", [("n.jsonl", file.read_bytes()), ("p.html", b"<p>Secretword</p>")]
    )
    assert installation.wait(batch)["done"] == 4
    direct = installation.run("index", "demo", file, "--format", "jsonl", "--limit", 20)
    assert installation.results(batch, 20)[:3] == [*map(json.loads, direct.splitlines())]

    (more := tmp_path / "more.jsonl").write_text('{"text": "Cod", "descriptors": ["fisheries"]}')
    second = installation.run("train", "demo", more, "--activate").strip()
    installation.run("backup", tmp_path / "backup")
    later = installation.upload("demo", [("a.txt", b"Cod quota")])
    installation.wait(later)
    assert installation.results(later)[0]["model"] == second != first
    installation.run("restore", tmp_path / "backup", "--replace")
    assert installation.wait(installation.upload("demo", [("b.txt", b"Milk")]))["done"] == 1

    processes = tree(up.pid)
    up.send_signal(signal.SIGINT)
    assert up.wait(60) == 0
    wait_for(lambda: not any(map(is_alive, processes)), 20)
    assert "processes: 0" in installation.run("doctor")
    log = installation.log.read_text()
    assert batch in [json.loads(line).get("batch") for line in log.splitlines() if line[:1] == "{"]
    assert "Secretword" not in log


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def broker(installation):
    with Redis() as server:
        installation.environment["REDIS_URL"] = server.url
        yield server


def test_a_worker_drains_on_sigterm_and_leaves_no_lease(service, demo, send, installation, broker):
    def state():
        with service.database.read() as session:
            leased = session.scalar(select(func.count(Task.token)))
            return batches.get(session, batch.id).done, leased

    batch = send(demo, {"many.jsonl": corpus_path.read_bytes() * 250}, work=False)
    worker = installation.start("worker", "--workers", 1)
    wait_for(lambda: state()[0], every=0.01)
    worker.terminate()
    assert worker.wait(60) == 0
    done, leased = state()
    assert (leased, 0 < done < 250 * 89) == (0, True)


def test_a_training_that_is_killed_fails_once_and_the_model_stays(
    service, demo, installation, broker
):
    def job_now():
        with service.database.read() as session:
            return jobs.get(session, job.id)

    def job_process():
        found = [it for it in tree(trainer.pid) if "temos.workers.job_process" in it.cmdline()]
        # The forker comes first, and then the job's keeper.
        return found[2] if len(found) > 2 else None

    job = TrainModel().submit(service, demo)
    trainer = installation.start("trainer")
    wait_for(lambda: job_now().state == "running", every=0.01)
    wait_for(job_process, every=0.01).kill()
    wait_for(lambda: job_now().state == "failed")
    assert "out of memory" in job_now().error
    assert job_now().attempts == 1
    assert demo.active_model in installation.run("index", "demo", samples_path, "--format", "jsonl")


def test_a_taken_port_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert installation.start("up", "--port", taken.getsockname()[1]).wait() == 2
    assert "cannot listen" in installation.log.read_text()
