"""`temos imports`."""

import click

from temos.api.opening import open_project
from temos.cli.terminal import note, print_table
from temos.shared.projects import imports, projects
from temos.shared.service.service import Service
from temos.shared.store.paging import PAGE_SIZE, Window
from temos.shared.store.tables.imports import Import, ImportKind
from temos.shared.training import undoing


@click.group()
def command() -> None:
    """List and undo imports of labelled documents, and loads of the thesaurus."""


@command.command("list")
@click.argument("project")
@click.option("--limit", type=click.IntRange(1, 10**9), default=PAGE_SIZE, show_default=True)
def list_imports(project: str, limit: int) -> None:
    """Print the imports, the newest first."""

    def row(it: Import) -> list[object]:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in it.counts.items() if count)
        return [it.id, f"{it.created_at:%Y-%m-%d %H:%M}", it.kind, it.state, it.name, counts]

    with Service().database.read() as session:
        listed = imports.listed(session, projects.get(session, project).id, Window(size=limit))
    print_table(["id", "made (UTC)", "kind", "state", "files", "changes"], map(row, listed))


@command.command()
@click.argument("project")
@click.argument("number", type=int, metavar="ID")
def undo(project: str, number: int) -> None:
    """Take an import back, and restore what it changed. Later imports and reviews stay."""
    service, stored = open_project(project)
    undone = undoing.undo(service, stored, number)
    note(f"Undid import {number} of {undone.name}.")
    if undone.kind == ImportKind.CORPUS:
        note(f"The model changes at the next training: temos train {project}")
