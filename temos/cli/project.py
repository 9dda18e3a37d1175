"""`temos project`."""

import math
from typing import Any

import click

from temos.api.opening import open_project
from temos.cli.options import exclusion_options
from temos.cli.terminal import print_table
from temos.shared.core.documents import STORED_SUGGESTIONS
from temos.shared.operations import project_settings
from temos.shared.projects import corpus, projects
from temos.shared.revising import steps
from temos.shared.service.service import Service

_COUNT = click.IntRange(0, STORED_SUGGESTIONS)
_NUMBERS = {
    "precision": "precision_target",
    "least": "least_descriptors",
    "most": "most_descriptors",
}


@click.group()
def command() -> None:
    """List and delete projects, and change their settings. `train` and `add` create them."""


@command.command("list")
def list_projects() -> None:
    """Print each project with its corpus's size and its active model."""
    with Service().database.read() as session:
        print_table(
            ["name", "language", "thesaurus", "corpus", "model", "suggestions"],
            (
                (
                    project.name,
                    project.language,
                    project.thesaurus_file or "-",
                    sum(corpus.sizes(session, project.id).values()),
                    project.active_model or "-",
                    "public" if project.public_suggestions else "private",
                )
                for project in projects.every(session)
            ),
        )


@command.command()
@click.argument("name", metavar="PROJECT")
@click.option(
    "--public/--private",
    "public_suggestions",
    default=None,
    help="Whether Annif's API gives suggestions without a token.",
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, max_open=True),
    help="The share of assigned descriptors that should be right; 0 for the best F score.",
)
@click.option("--least", type=_COUNT, help="Assign at least so many descriptors; 0 for no bound.")
@click.option("--most", type=_COUNT, help="Assign at most so many descriptors; 0 for no bound.")
@click.option(
    "--learn/--no-learn", default=None, help="Whether reviews count before the next training."
)
@click.option(
    "--accept/--no-accept", default=None, help="Whether documents are accepted automatically."
)
@exclusion_options
@click.option("--include", multiple=True, metavar="TERM", help="End an exclusion.")
def change(
    name: str,
    public_suggestions: bool | None,
    learn: bool | None,
    accept: bool | None,
    exclude: tuple[str, ...],
    exclude_branch: tuple[str, ...],
    include: tuple[str, ...],
    **numbers: float | None,
) -> None:
    """Change a project's settings. The portal and the API have the others."""
    changes: dict[str, Any] = {
        _NUMBERS[option]: value or None for option, value in numbers.items() if value is not None
    }
    if public_suggestions is not None:
        changes["public_suggestions"] = public_suggestions
    if accept is not None:
        changes["auto_accept"] = accept
    if learn is not None:
        changes["learns_at_once"] = learn
    if not (changes or exclude or exclude_branch or include):
        raise click.UsageError("say what to change, such as --public, --precision or --exclude")
    service, project = open_project(name)
    lists = {"excluded": exclude, "excluded_branches": exclude_branch}
    project = project_settings.change(
        service, project.id, changes, math.inf, exclude=lists, include=include
    )
    if learn is not None:
        steps.catch_up(service, project.id)
    if exclude or exclude_branch or include:
        click.echo(f"Excluded descriptors: {len(project.policy.excluded):,}")


@command.command()
@click.argument("name", metavar="PROJECT")
@click.option("--yes", is_flag=True, help="Do not ask.")
def delete(name: str, yes: bool) -> None:
    """Delete a project with all that it holds."""
    from temos.shared.operations import losses, removal

    service = Service()
    with service.database.read() as session:
        project = projects.get(session, name)
        loss = losses.of_project(session, project.id)
    if not yes:
        counts = ", ".join(f"{kind} ({count:,})" for kind, count in loss._asdict().items())
        question = f"Delete its {counts}, thesaurus, settings and members' roles for good?"
        click.confirm(question, abort=True)
    removal.remove_project(service, project.id)
