"""Follows the feed of changes through faults, then checks that the copy equals the export.

Clients put, review and delete their own documents, and repeat any call that gets no answer. So
the export must also hold exactly the last version of each document that is not deleted.
An operation is one document's. The texts and the model are the demo's.
"""

import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
import orjson
import requests
from sqlalchemy import exists, select

import temos
from temos.shared.core.documents import Document
from temos.shared.operations.demo import corpus_path, thesaurus_path
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.work import Task
from tests.support.cluster import PROJECT, Cluster
from tests.support.installation import Installation, environment_of
from tests.support.mirror import Mirror
from tests.support.servers import wait_for

_PATH = f"/projects/{PROJECT}"
_SHARES = {"put": 35, "put and wait": 30, "put a file": 5, "review": 15, "delete": 15}
_BATCH_SHARE = 15
_QUIET_SECONDS = 3


def _call(driver: Installation, method: str, path: str, **options: Any) -> requests.Response:
    """Repeat it until the service has taken or refused it."""

    def attempt() -> list[requests.Response]:
        try:
            return [driver.call(method, path, **options)]
        except requests.RequestException as error:
            answer = error.response
            return [answer] if answer is not None and answer.status_code in {404, 409} else []

    return wait_for(attempt, 300, 0.2)[0]


class _Client:
    def __init__(
        self, driver: Installation, acts: Sequence[Document], seed: int, ids: int, batch: int
    ) -> None:
        self._driver, self._acts, self._chance = driver, acts, random.Random(seed)
        self._batch = batch
        self._shares = _SHARES | {"put in a batch": _BATCH_SHARE if batch else 0}
        self._ids = [f"{seed}/{number}" for number in range(ids)]
        self.titles: dict[str, str] = {}
        self.done: Counter[str] = Counter()

    def act(self) -> None:
        [kind] = self._chance.choices([*self._shares], [*self._shares.values()])
        title = f"Version {self.done.total()}"
        if kind == "put in a batch":
            self._put_batch(title)
            self.done[kind] += self._batch
            return
        name = self._chance.choice(self._ids if "put" in kind else [*self.titles] or self._ids)
        path = f"{_PATH}/documents/{name}"
        if kind == "review":
            self._review(path)
        elif kind == "delete":
            _call(self._driver, "DELETE", path)
            self.titles.pop(name, None)
        else:
            text = self._chance.choice(self._acts).text
            sent: dict[str, Any] = {"json": {"text": text, "title": title}}
            if kind == "put a file":
                sent = {"files": {"file": ("act.txt", text.encode())}, "data": {"title": title}}
            _call(self._driver, "PUT", path, params={"wait": 5 * ("wait" in kind)}, **sent)
            self.titles[name] = title
        self.done[kind] += 1

    def _put_batch(self, title: str) -> None:
        names = self._chance.sample(self._ids, self._batch)
        texts = self._chance.choices(self._acts, k=self._batch)
        body = [
            {"id": name, "text": it.text, "title": title}
            for name, it in zip(names, texts, strict=True)
        ]
        key = {"Idempotency-Key": f"{self._ids[0]} {title}"}
        sent = _call(self._driver, "POST", f"{_PATH}/batches?replace=true", json=body, headers=key)
        progress = f"/batches/{sent.json()['id']}"
        wait_for(lambda: _call(self._driver, "GET", progress).json()["finished_at"], 600, 1)
        self.titles |= dict.fromkeys(names, title)

    def _review(self, path: str) -> None:
        line = _call(self._driver, "GET", path, params={"wait": 5}).json()
        if "descriptors" in line:
            review = f"/documents/{line['document']}/review"
            if not (opened := _call(self._driver, "GET", review)).ok:
                return  # It was a new version, which has taken over the old one's number.
            sheet = opened.json()
            shown = [it["uri"] for it in sheet["descriptors"] if it["assigned"]]
            verdicts = [
                {"uri": it, "verdict": self._chance.choice(["good", "bad"])} for it in shown
            ]
            body = {"version": sheet["version"], "finished": True, "verdicts": verdicts}
            _call(self._driver, "PUT", review, json=body | {"shown": {"assigned": shown}})


def _change_settings(driver: Installation, mirror: Mirror, chance: random.Random) -> None:
    in_use = [
        it["uri"] for line in list(mirror.lines.values()) for it in line.get("descriptors", ())
    ]
    changes = [
        {"precision_target": chance.choice([None, 0.6, 0.9])},
        {"most_descriptors": chance.choice([None, 2, 4])},
        {"excluded": chance.sample(in_use, min(len(in_use), 3))},
    ]
    _call(driver, "PATCH", f"{_PATH}/settings", json=chance.choice(changes))


def _is_at_rest(service: Service) -> bool:
    restating = exists().where(Project.restating_after.is_not(None))
    with service.database.read() as session:
        return not session.scalar(select(restating | select(Task.id).exists()))


def run(
    cluster: Cluster,
    acts: Sequence[Document],
    operations: int,
    faults: int,
    clients: int,
    seed: int,
    ids: int,
    batch: int = 0,
) -> list[str]:
    """What is wrong at the end."""
    driver, chance, ended = cluster.driver, random.Random(seed), threading.Event()
    mirror = Mirror(lambda query: _call(driver, "GET", f"{_PATH}/changes", params=query).json())
    senders = [
        _Client(driver, acts, seed * 1_000 + number, ids, batch) for number in range(clients)
    ]
    allowed = 0

    def done() -> int:
        return sum(it.done.total() for it in senders)

    def send(client: _Client) -> None:
        while done() < operations:
            client.act() if done() < allowed else time.sleep(0.2)

    def follow() -> None:
        while not ended.wait(1):
            mirror.catch_up()

    kinds = cluster.faults()
    chance.shuffle(kinds)
    with ThreadPoolExecutor(clients + 1) as threads:
        following, sending = threads.submit(follow), [threads.submit(send, it) for it in senders]
        try:
            share = operations // max(faults, 1)
            for number, fault in enumerate(islice(cycle(kinds), faults)):
                # Each fault falls into the middle of its share of the operations.
                allowed += share
                middle = (number + 0.5) * share
                while done() < middle:
                    if any(it.done() and it.exception() for it in sending):
                        break
                    time.sleep(0.05)
                _change_settings(driver, mirror, chance)
                fault()
                wait_for(driver.answers, 300, 0.3)
                print(f"{done():,} operations; {fault.__name__}", flush=True)
        finally:
            allowed = operations
            errors = [repr(error) for it in sending if (error := it.exception())]
            ended.set()
    following.result()
    with environment_of(driver):
        service = Service()
    while True:  # Revisions of the model go on for a while after the last review.
        wait_for(lambda: _is_at_rest(service), 600, 0.5)
        mirror.catch_up()
        export = _call(driver, "GET", f"{_PATH}/export").content.splitlines()
        time.sleep(_QUIET_SECONDS)
        if not mirror.catch_up():
            break
    errors += [f"the mirror has {a}, and the export {b}" for a, b in mirror.differences(export)]
    stored = Counter((it["id"], it["title"]) for it in map(orjson.loads, export))
    sent = Counter(it for client in senders for it in client.titles.items())
    print(
        f"{dict(sum((it.done for it in senders), Counter()))}; {len(export):,} documents are left"
    )
    return (
        errors
        + [f"{it} is lost" for it in sent - stored]
        + [f"{it} is stale" for it in stored - sent]
    )


@click.command()
@click.argument("database", type=click.Choice(["sqlite", "postgresql"]))
@click.option("--operations", default=100_000)
@click.option("--faults", default=100)
@click.option("--clients", default=8)
@click.option("--ids", default=200, help="Of each client.")
@click.option("--batch", default=0, help="Also replace so many documents at once, now and then.")
@click.option("--seed", default=1)
def main(database: str, operations: int, faults: int, seed: int, **traffic: int) -> None:
    acts = [it for it in temos.read(corpus_path) if isinstance(it, Document)]
    log = Path(tempfile.mkdtemp(prefix="temos-mirror-"), "log")
    print(f"The processes log to {log}", flush=True)
    with Cluster(database, log, random.Random(seed)) as cluster:
        cluster.train(thesaurus_path, acts)
        cluster.start()
        wrong = run(cluster, acts, operations, faults, seed=seed, **traffic)
    print(f"{operations:,} operations, {faults} faults, {len(wrong)} wrong")
    if wrong:
        raise SystemExit("\n".join(wrong[:20]))


if __name__ == "__main__":
    main()
