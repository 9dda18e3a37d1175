"""How long every page takes to answer, with 200,000 stored documents.

The documents are EURLEX57K's acts four times over, sent as one batch and indexed through the
queue. Requests go to the app in this process, so the times leave out only the network.
"""

import io
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from flask.testing import FlaskClient

import temos
from benchmarks.data import DEV, EUROVOC, TRAIN
from benchmarks.routes import routes
from shared.roles import Role
from shared.service import Service
from shared.store import accounts, credentials, intake, projects
from shared.store.paging import PAGE_SIZE
from temos.cli.terminal import note, print_table
from web.app import create_app
from workers.inline import work_off

PROJECT = "acts"
API = f"/api/v1/projects/{PROJECT}"
SMALL_BATCHES = 200
REVIEWS = 500
REPEATS = 5
ANALYSES: dict[str, dict[str, Any]] = {
    "clusters": {},
    "terms": {},
    "entities": {},
    "categories": {"categories": [{"name": "Fishing", "keywords": ["fishing", "vessel"]}]},
}


@click.command()
@click.option("--home", type=click.Path(path_type=Path), help="Keep the data here, and reuse it.")
@click.option("--copies", default=4, help="How many times to send the 51,000 acts.")
def main(home: Path | None, copies: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TEMOS_HOME"] = str(home or scratch)
        service = Service()
        app = create_app(service)
        administrator = signed_in(service, app.test_client(), accounts.FIRST_NAME)
        if administrator.get(API).status_code == 404:
            fill(service, administrator, copies)
        callers = {"administrator": administrator}
        callers["uploader"] = signed_in(service, app.test_client(), "uploader")
        rows = [
            (*timed(client, address), role, address)
            for address in addresses(administrator)
            for role, client in callers.items()
            if client.get(address).status_code == 200
        ]
        print_table(["median ms", "CPU ms", "caller", "page"], sorted(rows, reverse=True))


def signed_in(service: Service, client: FlaskClient, name: str) -> FlaskClient:
    client.application.config["WTF_CSRF_METHODS"] = set()
    with service.database.write() as session:
        accounts.first_administrator(session)
        link = credentials.create_link(session, accounts.get(session, name), "")
    client.get(link)
    return client


def fill(service: Service, client: FlaskClient, copies: int) -> None:
    note("training")
    temos.train(PROJECT, TRAIN, thesaurus=EUROVOC)
    with service.database.write() as session:
        project, owner = projects.get(session, PROJECT), accounts.create(session, "uploader")
        accounts.set_role(session, owner.id, project.id, Role.UPLOADER)

    def send(paths: list[Path]) -> None:
        with ExitStack() as opened:
            files = [(path.name, opened.enter_context(path.open("rb"))) for path in paths]
            intake.accept(service, project, files, owner_id=owner.id)
        work_off(service)

    note("reviewing and analysing the dev split")
    send([DEV])
    for document in range(1, REVIEWS + 1):
        assigned = fetched(client, f"/api/v1/documents/{document}")["descriptors"]
        verdicts = [{"uri": each["uri"], "verdict": "good"} for each in assigned]
        review = {"version": 0, "verdicts": verdicts, "finished": True}
        assert client.put(f"/api/v1/documents/{document}/review", json=review).status_code == 200
    for kind, parameters in ANALYSES.items():
        assert client.post(f"{API}/{kind}", json=parameters).status_code == 202, kind
    for number in range(SMALL_BATCHES):
        notice = io.BytesIO(f"Notice {number} on the fishing quota for cod".encode())
        intake.accept(service, project, [("notice.txt", notice)], owner_id=owner.id)
    work_off(service)
    note("indexing")
    send([*TRAIN, DEV] * copies)


def addresses(client: FlaskClient) -> Iterator[str]:
    batch = fetched(client, f"{API}/batches")["items"][0]
    last_page = batch["total"] // PAGE_SIZE
    first = fetched(client, f"/api/v1/batches/{batch['id']}/documents")["items"][0]
    values = {"project": PROJECT, "batch": batch["id"], "document": first["document"]}
    values["model"] = fetched(client, API)["active_model"]
    for route in routes(client.application, values):
        if route.is_page:
            wants_descriptor = route.rule.endswith(("concept", "branch", "evidence", "line"))
            yield route.address + f"?uri={first['descriptors'][0]['uri']}" * wants_descriptor
    for query in (f"page={last_page}", "show=failed", "show=duplicates"):
        yield f"/batches/{batch['id']}?{query}"
    others = ["corpus?page=800", "corpus?q=mackerel", "corpus?q=no+such+title"]
    others += ["search?q=fishing+quota", "search?q=regulation", f"review?batch={batch['id']}"]
    yield from (f"/projects/{PROJECT}/{other}" for other in others)


def fetched(client: FlaskClient, address: str) -> Any:
    return client.get(address).json


def timed(client: FlaskClient, address: str) -> tuple[int, int]:
    times = []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        client.get(address).get_data()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    return round(wall * 1000), round(cpu * 1000)


if __name__ == "__main__":
    main()
