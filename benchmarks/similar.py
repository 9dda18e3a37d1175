"""How long it takes to list a document's similar documents among 200,000.

The collection is that of `benchmarks.search_speed`, and `--keep` may name the same folder.
"""

import random
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks import search_speed, stored
from shared.search.searching import catch_up
from shared.search.similar import similar_documents
from shared.service import Service
from shared.settings import Settings
from shared.store import collection, projects

QUERIES = 200


@click.command()
@click.option("--acts", default=200_000)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path))
def main(acts: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        service = Service(Settings.from_environment({"TEMOS_HOME": str(keep or scratch)}))
        with service.database.read() as session:
            is_new = not projects.find(session, "acts")
        if is_new:
            search_speed.fill(service, acts)
        project = stored.reread(service, "acts")
        catch_up(service, project)
        with service.database.read() as session:
            size = collection.size(session, project.id)
        times = []
        for document_id in random.Random(0).choices(range(1, size + 1), k=QUERIES + 1):
            wall, cpu = time.perf_counter(), time.process_time()
            similar_documents(service, project, document_id, limit=10, owner_id=None)
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
    first, *rest = np.array(times) * 1000
    print(f"{size:,} documents; the first call of a process takes {first[1]:.0f} ms of CPU")
    for name, (median, p95) in zip(
        ("wall", "CPU"), np.percentile(rest, [50, 95], 0).T, strict=True
    ):
        print(f"{name:5} median {median:.0f} ms, 95th percentile {p95:.0f} ms")


if __name__ == "__main__":
    main()
