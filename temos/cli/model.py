"""`temos model`."""

import shutil
from pathlib import Path
from typing import BinaryIO

import click

from temos.api.new_projects import found_or_created
from temos.api.opening import open_project
from temos.api.waiting import finished_batch, finished_job
from temos.cli.figures import percent, print_differences, print_quality
from temos.cli.terminal import note, print_jsonl, print_table, progress_bar
from temos.cli.waiting import run_job
from temos.shared.batches import model_use
from temos.shared.batches.reindex_job import Reindex
from temos.shared.core.documents import no_progress
from temos.shared.projects import models
from temos.shared.service.service import Service, active_model
from temos.shared.store.tables.projects import StoredModel
from temos.shared.training.compare_job import CompareModels
from temos.shared.training.import_job import ImportModel

_format_option = click.option(
    "--format", "form", type=click.Choice(["table", "json"]), default="table"
)


@click.group()
def command() -> None:
    """List, compare, activate, export and import a project's models."""


@command.command("list")
@click.argument("project")
def list_models(project: str) -> None:
    """Print the models, the newest first, with their quality on held-out documents."""
    service, stored = open_project(project)

    def row(model: StoredModel) -> list[str]:
        report = model.report
        quality = report["quality"]
        figures = [percent(quality[name]) if quality else "-" for name in ("ndcg@5", "micro_f1")]
        passed_over = "held back" if model.held_back else ""
        state = "active" if model.name == stored.active_model else passed_over
        made = f"{model.created_at:%Y-%m-%d %H:%M}"
        return [model.name, made, report["method"], f"{report['documents']:,}", *figures, state]

    with service.database.read() as session:
        header = ["id", "added (UTC)", "method", "documents", "nDCG@5", "micro-F1", "state"]
        print_table(header, map(row, models.every(session, stored.id)))


@command.command()
@click.argument("project")
@click.argument("model", required=False)
@_format_option
def show(project: str, model: str | None, form: str) -> None:
    """Print the report of a model, by default the active one."""
    service, stored = open_project(project)
    with service.database.read() as session:
        found = models.get(session, stored.id, model or active_model(stored))
    report = found.report
    if form == "json":
        facts = {"held_back": found.held_back, "on_reviews": found.on_reviews}
        return print_jsonl([{"model": found.name, **facts, **report}])
    click.echo(f"Model {found.name}: {report['method']}, {report['documents']:,} documents")
    if found.held_back:
        click.echo(f"Held back: {found.held_back}")
    if reviewed := found.on_reviews:
        shares = (f"{name} {percent(reviewed[name])}" for name in ("precision", "recall", "f1"))
        click.echo(f"On {reviewed['documents']:,} reviewed documents: {', '.join(shares)}")
    for language, part in report["languages"].items():
        if report["method"] in {"jrc", "thesis"}:
            fitted = service.model(stored, found.name).router.folder.part(language).constants["jrc"]
            click.echo()
            print_table([f"parameter in '{language}'", "value"], fitted.items())
        if part["quality"]:
            click.echo(f"\nHeld-out documents in '{language}'\n")
            from temos.shared.metrics.quality import with_labels

            print_quality(with_labels(part["quality"], service.thesaurus(stored), stored.language))
    return None


@command.command()
@click.argument("project")
@click.argument("model")
@click.argument("other", required=False)
@_format_option
def compare(project: str, model: str, other: str | None, form: str) -> None:
    """Test MODEL against OTHER, or the active one, on corpus documents that neither learnt."""
    service, stored = open_project(project)
    names = [model, other or active_model(stored)]
    result = run_job(service, stored, CompareModels(names))
    if form == "json":
        print_jsonl([result])
    else:
        note(f"On {result['documents']:,} documents that neither had learnt:")
        print_differences(result)


@command.command()
@click.argument("project")
@click.argument("model")
def activate(project: str, model: str) -> None:
    """Index new documents with this model."""
    service, stored = open_project(project)
    with service.database.write() as session:
        model_use.activate(session, stored.id, model)


@command.command()
@click.argument("project")
def rollback(project: str) -> None:
    """Go back to the model that was active before, and print its id."""
    service, stored = open_project(project)
    with service.database.write() as session:
        name = models.roll_back(session, stored.id).name
    click.echo(name)


@command.command()
@click.argument("project")
@click.argument("model")
def delete(project: str, model: str) -> None:
    """Delete a model that is not active. The results that it gave stay."""
    service, stored = open_project(project)
    with service.database.write() as session:
        models.remove(session, stored.id, model)


@command.command()
@click.argument("project")
@click.argument("file", type=click.File("wb", lazy=True))
@click.option("--model", metavar="ID", help="By default the active one.")
def export(project: str, file: BinaryIO, model: str | None) -> None:
    """Write a model, with its thesaurus, to a tar file."""
    service, stored = open_project(project)
    with service.database.read() as session:
        archive = model_use.export(session, stored.id, model or active_model(stored))
    with archive:
        shutil.copyfileobj(archive, file)


@command.command("import")
@click.argument("project")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--activate", is_flag=True, help="Even if the project has an active model.")
@click.option("--force", is_flag=True, help="Activate it though it lacks most descriptors in use.")
def import_model(project: str, file: Path, activate: bool, force: bool) -> None:
    """Add an exported model to PROJECT, which may be new, and print the model's id."""
    service = Service()
    with found_or_created(service, project, "en") as stored, file.open("rb") as stream:
        request = ImportModel(activate, force)
        result = finished_job(service, stored, request, no_progress, [(file.name, stream)])
    if not result["active"]:
        note(f"To use it: temos model activate {project} {result['model']}")
    click.echo(result["model"])


@command.command()
@click.argument("project")
def reindex(project: str) -> None:
    """Index again the stored documents whose suggestions are from another model."""
    service, stored = open_project(project)
    result = run_job(service, stored, Reindex())
    with progress_bar() as progress:
        ended = [finished_batch(service, batch_id, progress) for batch_id in result["batches"]]
    if any(batch.reindex_cancelled for batch in ended):
        note("Re-indexing was cancelled in part. Run this again to go on.")
        raise SystemExit(1)
    note(f"Indexed {result['documents']:,} documents with model {result['model']}.")
