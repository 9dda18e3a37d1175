"""The cases that take more than a line. Those that share a history are timed together."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import temos
from benchmarks.features.bench import Bench, Timing, sent
from benchmarks.features.repository import repository
from temos.shared.projects import imports, projects
from temos.shared.service.service import Service
from temos.shared.store.paging import Window
from temos.shared.store.tables.revisions import Revision
from tests.support.data import EUROVOC
from tests.support.installation import Installation, environment_of
from tests.support.servers import serving

Case = Callable[[Bench], Timing]

SUGAR = "http://eurovoc.europa.eu/4314"


class Feature(NamedTuple):
    command: Case | None = None
    python: Case | None = None
    http: Case | None = None
    page: Case | None = None
    served: str = ""
    """Which of `command` and `python` need the service. Without it, they do their own work."""


def index_all(project: str, path: Path) -> None:
    list(temos.load(project).index(temos.read(path)))


def explain_all(project: str, text: str) -> None:
    indexer, document = temos.load(project), temos.Document("text", text)
    for outcome in indexer.index([document]):
        assert isinstance(outcome, temos.Indexed)
        indexer.explain(document, [it.uri for it in outcome.suggestions if it.assigned])


def suggest(b: Bench, *, explain: bool) -> Timing:
    body = {"text": b.inputs.text, "explain": explain}
    return b.call(f"/projects/{b.trained}/suggestions", "POST", json=body)


def suggest_batches(b: Bench) -> Timing:
    path, groups = f"/v1/projects/{b.trained}/suggest-batch", list(b.inputs.in_groups_of_32())
    return b.timed(lambda: [b.fetch(path, "POST", json={"documents": it}) for it in groups])


def _upload(b: Bench, path: Path) -> Timing:
    with b.scratch(b.with_model()) as project:
        return b.timed(lambda: b.upload(project, path))


def submit(b: Bench, *source: object) -> Timing:
    with b.scratch(b.with_model()) as project:
        where = "--url", b.site.url, "--token", b.site.token
        return b.command("submit", project, *source, "--wait", *where)


def send(b: Bench) -> Timing:
    def work() -> None:
        batch = b.client.wait(b.client.upload(project, [b.inputs.documents])["id"])
        list(b.client.results(batch["id"]))

    with b.scratch(b.with_model()) as project:
        return b.timed(work)


def harvest(b: Bench) -> Timing:
    with serving(repository(b.inputs.records)) as address:
        return submit(b, "--oai", address, "--prefix", "oai_dc")


@cache
def batch_life(b: Bench) -> dict[str, Timing]:
    """An upload until it is indexed, from then until search has all of it, and its deletion."""
    with b.scratch(b.with_model()) as project:
        path, batches = f"/projects/{project}/search", []
        return {
            "upload": b.timed(lambda: batches.append(b.upload(project, b.inputs.documents))),
            "search": b.timed(
                lambda: b.until(lambda: b.site.call("GET", path).json()["up_to_date"])
            ),
            "delete": b.once(f"/batches/{batches[0]}", "DELETE"),
        }


@cache
def _id_life(b: Bench, interface: str) -> dict[str, Timing]:
    """Put a text by its id, get it and erase it, among the documents of `filled`."""
    project, text, steps = b.filled, b.inputs.text, ("put", "get", "delete")
    if interface == "command":
        files = {"put": [b.inputs.text_file]}
        return {it: b.command("document", it, project, "one", *files.get(it, ())) for it in steps}

    def call(step: str, name: int) -> object:
        given: dict[str, Any] = {"text": text} if step == "put" else {}
        wait = {"wait": 60} if given else {}
        if interface == "python":
            return getattr(b.client, step)(project, str(name), **given, **wait)
        path = f"/projects/{project}/documents/{name}"
        return b.site.call(step, path, params=wait, json=given or None)

    def each(step: str, names: Iterator[int]) -> Timing:
        return b.repeated(lambda: call(step, next(names)))

    return {step: each(step, count()) for step in steps}


def by_id(step: str, page: Case | None = None) -> Feature:
    def case(interface: str) -> Case:
        return lambda b: _id_life(b, interface)[step]

    return Feature(case("command"), case("python"), case("http"), page, served="python")


def feed(b: Bench) -> Timing:
    def work() -> None:
        page = {"more": True, "cursor": None}
        while page["more"]:
            page = b.site.call("GET", path, params={"cursor": page["cursor"]}).json()

    path = f"/projects/{b.filled}/changes"
    return b.timed(work)


def enrich(file: Callable[[Bench], Path]) -> Feature:
    return Feature(
        command=lambda b: b.command(
            "enrich", b.trained, file(b), "-o", b.site.home / f"enriched{file(b).suffix}"
        ),
        python=lambda b: b.python(list, temos.enrich(b.trained, file(b))),
    )


def index_file(file: Callable[[Bench], Path]) -> Feature:
    return Feature(
        command=lambda b: b.command("index", b.trained, file(b)),
        python=lambda b: b.python(index_all, b.trained, file(b)),
        http=lambda b: _upload(b, file(b)),
    )


@cache
def bulk_edit(b: Bench) -> dict[str, Timing]:
    """Of all the documents."""
    path = f"/projects/{b.filled}/bulk-edits"
    edit = b.once(path, "POST", params={"batch": b.batch}, json={"add": SUGAR})
    number = b.site.call("GET", path).json()["items"][0]["id"]
    return {"edit": edit, "undo": b.once(f"{path}/{number}/undo", "POST")}


def _last_import(b: Bench, project: str) -> int:
    with environment_of(b.site), Service().database.read() as session:
        return imports.listed(session, projects.get(session, project).id, Window()).items[0].id


def undo(b: Bench, interface: str) -> Timing:
    project = training(b, interface)[0]
    number = _last_import(b, project)
    if interface == "http":
        return b.once(f"/projects/{project}/imports/{number}/undo", "POST")
    if interface == "python":
        return b.python(temos.undo_import, project, number)
    return b.command("imports", "undo", project, number)


def revision(b: Bench) -> Timing:
    """From a project's first review until a worker has made the revision."""

    def is_made() -> bool:
        with service.database.read() as session:
            project = projects.get(session, b.filled)
            revision = session.get(Revision, project.id)
        return bool(revision and revision.taught == project.taught)

    def work() -> None:
        review()
        b.until(is_made)

    with environment_of(b.site):
        service = Service()
    review = reviewer(b)
    return b.timed(work)


def idle_jobs(b: Bench) -> Timing:
    """Jobs with nothing to do, one after another, each from its request to its end."""
    with b.scratch(b.with_model()) as project:
        return b.repeated(lambda: b.job(f"/projects/{project}/reindex"))


def download(b: Bench, interface: str) -> Timing:
    if interface == "command":
        b.prepare("analyse", "terms", b.filled)
        output = b.site.home / "terms.xlsx"
        return b.command("export", b.filled, "--analysis", "terms", "-o", output)
    return b.once(f"/projects/{b.filled}/terms/download?format=xlsx")


def unindexed(b: Bench) -> str:
    """A project whose documents were stored before it had the model."""
    b.prepare("add", name := b.new_name(), b.inputs.documents)
    return b.with_model(name)


def reindex(b: Bench) -> Timing:
    def work() -> None:
        b.job(f"/projects/{project}/reindex")
        for batch in b.site.call("GET", f"/projects/{project}/batches").json()["items"]:
            b.wait(batch["id"])

    with b.scratch(unindexed(b)) as project:
        return b.timed(work)


def train_by_http(b: Bench, name: str, thesaurus: Path, corpus: Path | None = None) -> Timing:
    project = f"/projects/{name}"
    steps = [b.job(f"{project}/thesaurus", files=sent("file", thesaurus))]
    steps += [b.job(f"{project}/corpus", files=sent("files", corpus))] if corpus else []
    return Timing(sum(step.seconds for step in [*steps, b.job(f"{project}/train")]))


@cache
def training(b: Bench, interface: str) -> tuple[str, Timing]:
    """A new project that has been given the corpus and trained."""
    corpus = b.inputs.corpus
    if interface == "http":
        return (name := b.empty_project()), train_by_http(b, name, EUROVOC, corpus)
    if interface == "python":
        return (name := b.new_name()), b.python(temos.train, name, corpus, thesaurus=EUROVOC)
    return (name := b.new_name()), b.command("train", name, corpus, "--thesaurus", EUROVOC)


def model_path(b: Bench) -> str:
    project = f"/projects/{b.trained}"
    return f"{project}/models/{b.site.call('GET', project).json()['active_model']}"


@cache
def reviewer(b: Bench) -> Callable[[], object]:
    """Each call finishes a review of one document again."""
    path = f"/documents/{b.document}/review"
    found = b.site.call("GET", path).json()
    verdicts = [{"uri": it["uri"], "verdict": "good"} for it in found["descriptors"]]
    review, versions = {"verdicts": verdicts, "finished": True}, count(found["version"])
    return lambda: b.site.call("PUT", path, json=review | {"version": next(versions)})


def backup(b: Bench) -> Path:
    """Of an installation that holds the model and the documents, and nothing else."""
    home, file = b.site.home / "only", b.site.home / "only.backup"
    if not home.exists():
        b.prepare("model", "import", "acts", b.model, TEMOS_HOME=str(home))
        b.prepare("add", "acts", b.inputs.documents, TEMOS_HOME=str(home))
        b.prepare("backup", file, TEMOS_HOME=str(home))
    return file


def prune(b: Bench) -> Timing:
    home = str(b.site.home / "pruned")
    b.prepare("restore", backup(b), TEMOS_HOME=home)
    return b.command("prune", "--batches", 0, TEMOS_HOME=home)


def start(b: Bench) -> Timing:
    """From `temos up` until it answers."""
    with Installation(b.site.home / "started") as site:
        return b.timed(site.up)


def export_as(form: str) -> Feature:
    return Feature(
        command=lambda b: b.command(
            "export", b.filled, "--format", form, "-o", b.site.home / f"export.{form}"
        ),
        http=lambda b: b.once(f"/projects/{b.filled}/export?format={form}"),
    )


def analysis(kind: str, command: Case | None, shown: str = "", **body: object) -> Feature:
    """Its page's form starts the same job as the API. What is timed is the page of the result."""
    return Feature(
        command=command,
        http=lambda b: b.job(f"/projects/{b.filled}/{kind}", json=body),
        page=lambda b: b.page(f"/projects/{b.filled}/{shown or kind}"),
    )
