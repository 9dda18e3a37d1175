"""`temos add`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import click

from temos.api.waiting import finished_batch
from temos.cli.options import (
    column_option,
    encoding_option,
    language_option,
    priority_option,
    projects_argument,
)
from temos.cli.terminal import EXISTING_PATH, note, note_warnings, progress_bar
from temos.shared.batches import actions, documents, intake, visibility
from temos.shared.core.documents import Failure
from temos.shared.core.errors import Reason
from temos.shared.core.priority import Priority
from temos.shared.formats.columns import Columns
from temos.shared.formats.reading import file_entry, read_paths, walk
from temos.shared.formats.stated import with_sidecars
from temos.shared.language.majority import main_language
from temos.shared.projects import projects
from temos.shared.review import advice
from temos.shared.service.service import Service
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project


@click.command()
@projects_argument
@click.argument("files", nargs=-1, required=True, type=EXISTING_PATH, metavar="FILE...")
@language_option
@encoding_option
@column_option
@priority_option
@click.option("--replace", is_flag=True, help="In the place of earlier documents of the same ids.")
def command(
    names: list[str],
    files: tuple[Path, ...],
    language: str | None,
    encoding: str | None,
    columns: Columns,
    priority: str | None,
    replace: bool,
) -> None:
    """Store documents in each PROJECT, index them, and print the ids of their batches.

    A project with no thesaurus, as a new one is, keeps them for search and analysis only.
    """
    service = Service()

    def main() -> str:
        read = read_paths(files, encoding=encoding, columns=columns)
        return language or main_language(read) or "en"

    targets = [_project(service, name, main) for name in names]
    walked = [file for path in files for file in walk(path)]
    described = with_sidecars([*map(file_entry, walked)], (), encoding, columns)
    fields = {walked[place]: stated for place, stated in described.items()}
    # An earlier file that is sent again must replace what has come since.
    known = {
        it: {} if replace else intake.already_stored(service, it, fields, columns) for it in targets
    }
    going = [it for theirs in known.values() for it in _resumed(service, theirs)]
    lacking: dict[tuple[Project, ...], list[Path]] = {} if fields else {tuple(targets): []}
    for path in fields:
        if wanting := tuple(it for it in targets if path not in known[it]):
            lacking.setdefault(wanting, []).append(path)
    for (first, *others), fresh in lacking.items():
        batch = intake.accept(
            service,
            first,
            _opened(fresh),
            language=language,
            encoding=encoding,
            columns=columns,
            stated=[fields[path] for path in fresh],
            replace=replace,
            priority=priority or Priority.NORMAL,
            also=others,
        )
        with service.database.read() as session:
            going += [batch, *(it for _, it in visibility.companions(session, None, batch))]
    titles = {it.id: it.name for it in targets if len(targets) > 1}
    failed = sum(_follow(service, batch.id, titles.get(batch.project_id)) for batch in going)
    for project in targets:
        _advise(service, project)
    if failed:
        raise SystemExit(1)


def _project(service: Service, name: str, language: Callable[[], str]) -> Project:
    with service.database.read() as session:
        if found := projects.find(session, name):
            return found
    main = language()
    with service.database.write() as session:
        return projects.create(session, name, main, search_only=True)


def _resumed(service: Service, known: Mapping[Path, Batch]) -> list[Batch]:
    """Of the batches that hold files sent before, those that have work left."""
    if known:
        note(f"Files that the project has already: {len(known):,}")
    return [
        actions.retry(service, it.id) if it.finished_at else it
        for it in dict.fromkeys(known.values())
        if it.cancelled or not it.finished_at
    ]


def _follow(service: Service, batch_id: str, project: str | None) -> int:
    """Wait for the batch and report on it. Return how many of its documents failed."""
    with progress_bar() as progress:
        batch = finished_batch(service, batch_id, progress)
    note(f"Stored {batch.done:,} documents{f' in {project}' if project else ''}.")
    click.echo(batch.id)
    if batch.seen_before:
        fate = (
            "replaced"
            if batch.replaces
            else "kept beside the new ones; --replace would replace them"
        )
        note(f"Ids that were there already: {batch.seen_before:,}. Their documents are {fate}.")
    if batch.cancelled:
        note("The batch was cancelled. Run this again to resume it.")
    for outcome, _ in documents.batch_results(service.database, batch.id):
        if not isinstance(outcome, Failure):
            note_warnings(outcome)
        elif outcome.reason != Reason.CANCELLED:
            note(f"Failed: {outcome.message}")
    return batch.failed


def _advise(service: Service, project: Project) -> None:
    with service.database.read() as session:
        found = advice.for_project(session, project)
    if found and found.renewal is advice.Renewal.LEARN_UPLOADS:
        note(
            "The model may take words that all these documents share for their subject. "
            f"Run `temos train {project.name}`, and then `temos model reindex {project.name}`."
        )


def _opened(paths: Iterable[Path]) -> Iterator[tuple[str, BinaryIO]]:
    for path in paths:
        with path.open("rb") as file:
            yield path.as_posix(), file
