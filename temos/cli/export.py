"""`temos export`."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from temos.cli.saving import save
from temos.cli.terminal import progress_bar
from temos.shared.batches import batches, visibility
from temos.shared.batches.descriptors import STATES
from temos.shared.core.errors import NotFoundError
from temos.shared.exports.exporting import BATCH_FORMATS, FORMATS, as_moment, export
from temos.shared.exports.records import Level
from temos.shared.exports.rows import Selection
from temos.shared.exports.tables import TABLE_FORMATS
from temos.shared.formats.fields import as_language
from temos.shared.projects import projects
from temos.shared.service.service import Service
from temos.shared.store.tables.projects import Project


@click.command()
@click.argument("project_name", metavar="PROJECT")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--format", "form", type=click.Choice([*BATCH_FORMATS]), help="Else by the file's suffix."
)
@click.option("--batch", metavar="ID", help="Only this batch, in input order.")
@click.option("--search", metavar="QUERY", help="Only what this search finds.")
@click.option("--since", metavar="DATE", help="Only what was indexed or reviewed since then.")
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice([*map(str, STATES)]),
    help="Only documents in this state. May be repeated.",
)
@click.option("--labels", metavar="L", help="Their language; else each document's own.")
@click.option("--level", type=click.Choice([*map(str, Level)]), default=Level.DESCRIPTORS.value)
@click.option("--analysis", metavar="KIND", help="The latest result of this analysis instead.")
def command(
    project_name: str,
    output: Path | None,
    form: str | None,
    batch: str | None,
    search: str | None,
    since: str | None,
    states: tuple[str, ...],
    labels: str | None,
    level: str,
    analysis: str | None,
) -> None:
    """Write PROJECT's documents with their descriptors to a file or to standard output."""
    form = form or (_format_of(output) if output else "jsonl")
    service = Service()
    with service.database.read() as session:
        project = projects.get(session, project_name)
        chosen = batches.get(session, batch) if batch else None
        if chosen and chosen.project_id != project.id:
            raise NotFoundError(
                "%(project)s has no batch %(batch)s", project=project.name, batch=batch
            )
        companions = visibility.companions(session, None, chosen) if chosen else []
    language = as_language(labels or "")
    if analysis:
        if batch or search or since or states:
            raise click.UsageError("an analysis is exported whole")
        _write(_analysis(service, project, analysis, form, language), output)
        return
    selection = Selection(
        project.id,
        batch_id=batch,
        document_ids=_found(service, project, search) if search else None,
        since=as_moment(since) if since else None,
        states=states,
    )
    chunks = export(
        service,
        project,
        selection,
        form,
        level=Level(level),
        label_language=language,
        companions=companions,
    )
    _write(chunks, output)


def _analysis(
    service: Service, project: Project, kind: str, form: str, language: str | None
) -> Iterable[bytes]:
    from temos.shared.analyses.running import AnalysisRequest
    from temos.shared.operations.job_registry import KINDS

    analyses = {name: it for name, it in KINDS.items() if issubclass(it, AnalysisRequest)}
    if kind not in analyses:
        raise click.UsageError(f"--analysis is one of {', '.join(sorted(analyses))}")
    if form not in TABLE_FORMATS:
        raise click.UsageError(f"an analysis is exported as {', '.join(TABLE_FORMATS)}")
    return analyses[kind].download(service, project, form, language)


def _write(chunks: Iterable[bytes], output: Path | None) -> None:
    if output:
        save(chunks, output)
    else:
        sys.stdout.buffer.writelines(chunks)


def _format_of(path: Path) -> str:
    for name, form in FORMATS.items():
        if path.suffix.lower() == f".{form.suffix}":
            return name
    raise click.UsageError(f"the name {path.name} does not tell the format; give --format")


def _found(service: Service, project: Project, query: str) -> list[int]:
    from temos.shared.search.request import Request
    from temos.shared.search.searching import Search, catch_up

    with progress_bar() as progress:
        catch_up(service, project, progress)
    return Search(service, project).document_ids(Request(query))
