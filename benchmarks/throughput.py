"""The service's speed and memory, from upload to stored result. Run it on an idle machine."""

import itertools
import os
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np
import orjson
import psutil
import requests

import temos
from temos.shared.accounts.accounts import create as create_account
from temos.shared.accounts.accounts import set_role
from temos.shared.accounts.credentials import create_token
from temos.shared.core.documents import Document, Suggestion
from temos.shared.core.machine import cores
from temos.shared.core.roles import Role
from temos.shared.metrics.measures import micro_f1, ndcg_at
from temos.shared.metrics.predictions import Predictions
from temos.shared.projects import projects
from temos.shared.search.index import SearchIndex
from temos.shared.service.service import Service
from temos.shared.thesaurus.reading import read_thesaurus_path
from tests.support.data import DATA, DEV, EUROVOC, TRAIN
from tests.support.installation import Installation, environment_of, pool, tree
from tests.support.servers import Postgres, Redis, wait_for

PROJECT = "eurlex"
ACTS = 6_000
COPIES = 5
IDLE_CPU_SECONDS = 0.15


@click.group()
@click.option("--postgresql", is_flag=True, help="In place of SQLite.")
@click.option(
    "--backup", type=Path, help="Keeps the trained project, for later runs to start from."
)
@click.pass_context
def main(context: click.Context, postgresql: bool, backup: Path | None) -> None:
    context.obj = context.with_resource(Bench(postgresql, backup))


class Bench(ExitStack):
    def __init__(self, postgresql: bool, backup: Path | None) -> None:
        super().__init__()
        self.broker = self.enter_context(Redis())
        settings = {"REDIS_URL": self.broker.url}
        self.postgres = self.enter_context(Postgres()) if postgresql else None
        if self.postgres:
            settings["DATABASE_URL"] = self.postgres.new_database()
        home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.driver = self.enter_context(Installation(home, **settings))
        if backup and backup.exists():
            self.driver.run("restore", backup)
            return
        started = time.monotonic()
        training = self.driver.start("train", PROJECT, *TRAIN, "--thesaurus", EUROVOC)
        _, _, usage = os.wait4(training.pid, 0)
        seconds, peak = time.monotonic() - started, usage.ru_maxrss / 2**20
        cpu = usage.ru_utime + usage.ru_stime
        print(f"import and training: {seconds:.0f} s, {cpu:.0f} s of CPU, {peak:.1f} GiB")
        if backup:
            self.driver.run("backup", backup)

    @contextmanager
    def service(self, workers: int) -> Iterator[int]:
        """The running service's process id, once its workers are warm and all are idle again."""
        up = self.driver.up(workers)
        self.index(1)
        wait_for(lambda: _is_idle(up.pid))
        try:
            yield up.pid
        finally:
            up.terminate()
            up.wait()

    def send(self, copies: int) -> str:
        return self.driver.upload(PROJECT, [(DEV.name, DEV.read_bytes())] * copies)

    def index(self, copies: int) -> float:
        """Acts a second, for so many copies of the dev split in one upload."""
        started = time.monotonic()
        done = self.driver.wait(
            self.send(copies), seconds=1_800, every=0.2 if copies > 1 else 0.05
        )["done"]
        return float(done / (time.monotonic() - started))


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def _is_idle(pid: int) -> bool:
    before = cpu_seconds(tree(pid))
    time.sleep(1)
    return cpu_seconds(tree(pid)) - before < IDLE_CPU_SECONDS


@main.command()
@click.option("--rounds", default=3, help="The machine's speed drifts, so the two take turns.")
@click.pass_obj
def speed(bench: Bench, rounds: int) -> None:
    """Accuracy and speed through the queue, beside `temos index` on the same cores."""
    driver, shares = bench.driver, []
    with bench.service(cores()):
        batch = bench.send(1)
        driver.wait(batch)
        queued = driver.results(batch, limit=20)
        direct = driver.run("index", PROJECT, DEV, "--format=jsonl", "--limit=20").splitlines()
        equal = queued == list(map(orjson.loads, direct))
        print(f"equal to temos index: {equal}; {accuracy(queued)}")
        print(f"{ACTS:,} acts: {statistics.median(bench.index(1) for _ in range(3)):,.0f} a second")
    for _ in range(rounds):
        served, bare = _served_rate(bench), _bare_rate(driver)
        shares.append(served / bare)
        print(f"a second: {served:,.0f} served, {bare:,.0f} bare; kept: {shares[-1]:.0%}")
    print(f"median share kept: {statistics.median(shares):.0%}")


def _served_rate(bench: Bench) -> float:
    with bench.service(cores()) as pid:
        parts = {"temos": pid, "broker": bench.broker.pid}
        if bench.postgres:
            parts["PostgreSQL"] = bench.postgres.pid
        before = {name: cpu_seconds(tree(root)) for name, root in parts.items()}
        rate = bench.index(COPIES * cores())
        for name, root in parts.items():
            each = (cpu_seconds(tree(root)) - before[name]) / (ACTS * COPIES * cores())
            print(f"CPU of {name}: {each * 1e3:.4f} ms an act")
    return rate


def _bare_rate(driver: Installation) -> float:
    command, started = ["index", PROJECT, *[DEV] * COPIES, "--format=jsonl"], time.monotonic()
    for process in [driver.start(*command) for _ in range(cores())]:
        process.wait()
    return ACTS * COPIES * cores() / (time.monotonic() - started)


@main.command()
@click.pass_obj
def workers(bench: Bench) -> None:
    """A worker's CPU time for each act with one process and with eight, and its private memory."""
    for count in (1, 8, 1, 8):
        with bench.service(count) as pid:
            bench.index(count)  # Each process first fills its caches.
            processes = pool(pid, "index")
            before = cpu_seconds(processes)
            bench.index(COPIES)
            each = (cpu_seconds(processes) - before) / (COPIES * ACTS) * 1e3
            print(f"{count} processes: {each:.3f} ms an act")
            if count > 1:  # A lone process's figure would include the model.
                private = sum(_private_mib(pid, lane) for lane in ("index", "extract"))
                print(f"{private:.0f} MiB private each")


def _private_mib(pid: int, lane: str) -> float:
    return max(it.memory_full_info().uss for it in pool(pid, lane)[1:]) / 2**20


@main.command()
@click.option("--scans", default=60)
@click.pass_obj
def latency(bench: Bench, scans: int) -> None:
    """One text document behind 100,000, and behind scans."""
    text = next(it for it in temos.read(DEV) if isinstance(it, Document)).text.encode()
    scan = ("scan.pdf", (DATA / "other/formats/tika/testOCR.pdf").read_bytes())
    driver, numbers = bench.driver, itertools.count()

    def upload() -> None:
        driver.wait(driver.upload(PROJECT, [("one.txt", text)]), every=0.01)

    def put() -> None:
        path = f"/projects/{PROJECT}/documents/{next(numbers)}?wait=60"
        driver.call("PUT", path, json={"text": text.decode()})

    with bench.service(cores()):
        backlogs: list[tuple[str, Callable[[], str]]] = [
            ("100,000 acts", lambda: bench.send(17)),
            ("scans", lambda: driver.upload(PROJECT, [scan] * scans)),
        ]
        for _ in range(10):  # Each web process opens the model.
            put()
        for name, send in backlogs[: 1 + bool(scans)]:
            backlog, waits = send(), defaultdict(list)
            while driver.batch(backlog)["state"] != "finished":
                for way, alone in (("a batch of one", upload), ("a PUT that waits", put)):
                    started = time.monotonic()
                    alone()
                    waits[way].append((time.monotonic() - started) * 1e3)
                    time.sleep(0.1)
            for way, times in waits.items():
                median, slow = np.percentile(times, [50, 95])
                figures = f"median {median:.0f} ms, 95% {slow:.0f} ms, of {len(times)}"
                print(f"{way} behind {name}: {figures}")


@main.command()
@click.option("--documents", default=3_000)
@click.option("--clients", default=30)
@click.option("--accounts", default=1, help="That the clients are spread over.")
@click.option(
    "--way",
    type=click.Choice(["wait", "get", "batch"]),
    default="wait",
    help="A PUT that waits; a PUT and a GET that waits; or a batch of one, polled.",
)
@click.pass_obj
def singles(bench: Bench, documents: int, clients: int, accounts: int, way: str) -> None:
    """CPU in all of the service's processes for a document sent alone, until search has it too."""
    acts = [it for it in temos.read(DEV) if isinstance(it, Document)]
    driver, numbers = bench.driver, itertools.count()
    tokens = [driver.token] if accounts == 1 else _uploaders(driver, accounts)

    def send(client: int, end: int) -> None:
        with requests.Session() as session:
            session.headers["Authorization"] = f"Bearer {tokens[client % accounts]}"
            session.trust_env = False
            # The server may close an idle connection just as it is used again.
            session.mount("http://", requests.adapters.HTTPAdapter(max_retries=3))
            while (number := next(numbers)) < end:
                _send_alone(session, f"{driver.url}/api/v1", way, number, acts[number % len(acts)])

    with environment_of(driver):
        service = Service()

    def is_searchable() -> bool:
        """Asked here, as a search over HTTP would count as the documents' cost."""
        with service.database.read() as session:
            project = projects.get(session, PROJECT)
        state = SearchIndex(service, project).state()
        return state.revision == project.revision and state.rewriting_after is None

    with bench.service(cores()) as pid, ThreadPoolExecutor(clients) as threads:
        roots = [pid, bench.broker.pid, *([bench.postgres.pid] if bench.postgres else [])]
        for size in (10 * clients, documents):  # The first round warms every process up.
            processes = [it for root in roots for it in tree(root)]
            before, started = {it: cpu_seconds([it]) for it in processes}, time.monotonic()
            list(threads.map(send, range(clients), itertools.repeat(next(numbers) + 1 + size)))
            seconds = time.monotonic() - started
            wait_for(is_searchable, 600, 0.5)
        batches = driver.call("GET", f"/projects/{PROJECT}/batches").json()["items"]
        spent: Counter[str] = Counter()
        for process in (it for root in roots for it in tree(root)):
            spent[_part(process)] += int(1e6 * (cpu_seconds([process]) - before.get(process, 0)))
    parts = ", ".join(f"{name} {it / documents / 1e3:.2f}" for name, it in spent.most_common())
    print(f"{spent.total() / documents / 1e3:.2f} ms of CPU a document: {parts}")
    print(f"{documents / seconds:,.0f} a second")
    print(f"{statistics.mean(it['total'] for it in batches):.1f} in each of the last batches")


def _uploaders(driver: Installation, accounts: int) -> list[str]:
    with environment_of(driver), Service().database.write() as session:
        project, tokens = projects.get(session, PROJECT), []
        for number in range(accounts):
            account = create_account(session, f"sender-{number}")
            set_role(session, account.id, project.id, Role.UPLOADER)
            tokens.append(create_token(session, account, "benchmark"))
    return tokens


def _send_alone(session: requests.Session, api: str, way: str, number: int, act: Document) -> None:
    body = {"title": act.title, "text": act.text, "date": act.date}
    if way == "batch":
        batch = session.post(f"{api}/projects/{PROJECT}/batches", json=[body]).json()["id"]
        wait_for(lambda: session.get(f"{api}/batches/{batch}").json()["finished_at"])
        answer = session.get(f"{api}/batches/{batch}/results")
    else:
        url = f"{api}/projects/{PROJECT}/documents/{number}"
        answer = session.put(url, json=body, params={"wait": 60} if way == "wait" else {})
        if way == "get":
            answer = session.get(url, params={"wait": 60})
    if "descriptors" not in answer.json():
        raise RuntimeError(answer.text)


def _part(process: psutil.Process) -> str:
    command = " ".join(process.cmdline())
    names = ("follower", "gunicorn", "workers.app", "postgres", "valkey", "redis")
    return next((it for it in names if it in command), "supervisor")


@main.command()
@click.pass_obj
def million(bench: Bench) -> None:
    """Speed and the workers' private memory for each 102,000 of a million acts."""
    with bench.service(cores()) as pid:
        for tenth in range(1, 11):
            rate, private = bench.index(17), _private_mib(pid, "index")
            print(f"{tenth * 17 * ACTS:>9,}: {rate:,.0f} a second, {private:.0f} MiB", flush=True)


def accuracy(lines: list[dict[str, Any]]) -> str:
    truth = [it.descriptors for it in temos.read(DEV) if isinstance(it, Document)]
    ranked = [
        [Suggestion(it["uri"], it["score"], it["assigned"]) for it in line["descriptors"]]
        for line in lines
    ]
    predictions = Predictions.of(ranked, truth, read_thesaurus_path(EUROVOC).positions)
    return f"nDCG@5 {ndcg_at(predictions, 5).mean():.2%}, micro-F1 {micro_f1(predictions):.2%}"


if __name__ == "__main__":
    main()
