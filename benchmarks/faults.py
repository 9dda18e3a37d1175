"""Takes documents through faults, then checks that each has its one right result.

A batch is in flight during every fault. The time reported is from the mending of the fault's cause
until that whole batch is finished, which includes waiting out the leases of dead workers.
"""

import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

import click
import orjson
import requests

import temos
from temos.shared.core.documents import Document
from tests.support.cluster import PROJECT, Cluster
from tests.support.data import DEV, EUROVOC, TRAIN
from tests.support.installation import Installation, environment_of
from tests.support.servers import wait_for

T = TypeVar("T")


@dataclass
class Outcome:
    documents: int = 0
    wrong: list[str] = field(default_factory=list)
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


def run(
    cluster: Cluster,
    thesaurus: Path,
    corpus: Sequence[Document],
    documents: Sequence[Document],
    *,
    faults: int,
    batch_size: int,
    chance: random.Random,
) -> Outcome:
    driver, outcome = cluster.driver, Outcome()
    cluster.train(thesaurus, corpus)
    with environment_of(driver):
        expected = {model: _undisturbed(model, documents) for model in cluster.models}
    cluster.start()
    driver.wait(driver.upload(PROJECT, [("first.txt", documents[0].text.encode())]))

    def poisoned_document() -> None:
        """It is in the batch already."""

    kinds = [*cluster.faults(), poisoned_document]
    chance.shuffle(kinds)
    stream, sent = cycle(documents), {}
    with ThreadPoolExecutor(1) as sender:
        for number, fault in enumerate(islice(cycle(kinds), faults)):
            batch = list(islice(stream, batch_size))
            if fault is poisoned_document:
                batch[chance.randrange(batch_size)] = Document(f"poison-{number}", batch[0].text)
            upload = sender.submit(_patiently, partial(_upload, driver, number, batch))
            if chance.random() < 0.8:
                upload.result()
            time.sleep(chance.uniform(0, batch_size / 4_000))
            fault()
            mended = time.monotonic()
            sent[upload.result()] = batch
            _patiently(partial(driver.wait, upload.result()))
            outcome.seconds[fault.__name__].append(time.monotonic() - mended)
    for batch_id, batch in sent.items():
        outcome.documents += len(batch)
        outcome.wrong += _wrong(driver, batch_id, batch, expected)
    if (stored := len(_batches(driver))) != len(sent) + 1:
        outcome.wrong.append(f"{len(sent) + 1} batches were sent, and {stored} are stored")
    return outcome


def _undisturbed(model: str, documents: Sequence[Document]) -> dict[str, Any]:
    indexer = temos.load(PROJECT, model)
    return {outcome.id: indexer.line(outcome, 20) for outcome in indexer.index(documents)}


def _upload(driver: Installation, number: int, batch: Sequence[Document]) -> str:
    rows = (
        {"id": it.id, "title": it.title, "text": it.text, "language": it.language, "date": it.date}
        for it in batch
    )
    file = (f"{number}.jsonl", b"\n".join(map(orjson.dumps, rows)))
    return driver.upload(PROJECT, [file], headers={"Idempotency-Key": str(number)})


def _patiently(call: Callable[[], T]) -> T:
    def attempt() -> T | None:
        try:
            return call()
        except requests.RequestException:
            return None

    return wait_for(attempt, every=0.2)


def _batches(driver: Installation) -> list[Any]:
    found: list[Any] = []
    for page in range(1, 1_000):
        asked = driver.call("GET", f"/projects/{PROJECT}/batches", params={"page": page})
        if not (items := asked.json()["items"]):
            break
        found += items
    return found


def _wrong(
    driver: Installation, batch_id: str, batch: Sequence[Document], expected: dict[str, Any]
) -> list[str]:
    lines, counts = driver.results(batch_id, limit=20), driver.batch(batch_id)
    failed = sum("error" in line for line in lines)
    if [line["id"] for line in lines] != [document.id for document in batch]:
        return [f"batch {batch_id} has other documents than were sent"]
    if (counts["total"], counts["done"], counts["failed"]) != (
        len(batch),
        len(batch) - failed,
        failed,
    ):
        return [f"batch {batch_id} is miscounted: {counts}"]

    def is_right(line: dict[str, Any]) -> bool:
        if line["id"].startswith("poison"):
            return line.get("reason") == "crashed"
        return bool(line == expected.get(line["model"], {}).get(line["id"]))

    return [f"{line['id']} in batch {batch_id}: {line}" for line in lines if not is_right(line)]


@click.command()
@click.argument("database", type=click.Choice(["sqlite", "postgresql", "pgbouncer"]))
@click.option("--faults", default=100)
@click.option("--batch-size", default=1_000)
@click.option("--seed", default=1)
def main(database: str, faults: int, batch_size: int, seed: int) -> None:
    corpus = [it for it in islice(temos.read(TRAIN[0]), 2_000) if isinstance(it, Document)]
    documents = [it for it in temos.read(DEV) if isinstance(it, Document)]
    chance, log = random.Random(seed), Path(tempfile.mkdtemp(prefix="temos-faults-"), "log")
    print(f"The processes log to {log}", flush=True)
    with Cluster(database, log, chance) as cluster:
        outcome = run(
            cluster, EUROVOC, corpus, documents, faults=faults, batch_size=batch_size, chance=chance
        )
    print(f"{outcome.documents:,} documents, {faults} faults, {len(outcome.wrong)} wrong")
    for fault, seconds in sorted(outcome.seconds.items()):
        print(f"{fault:22}{len(seconds):3} times, batch finished within {max(seconds):5.1f} s")
    if outcome.wrong:
        raise SystemExit("\n".join(outcome.wrong[:20]))


if __name__ == "__main__":
    main()
