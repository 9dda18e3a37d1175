"""`temos submit`."""

import math
from datetime import datetime
from functools import partial
from typing import cast

import click

from temos.cli.options import (
    column_option,
    encoding_option,
    language_option,
    priority_option,
    projects_argument,
)
from temos.cli.terminal import note, print_jsonl, progress_bar
from temos.client.client import Client
from temos.client.places import files_at, watched
from temos.client.remote import OUTAGE_SECONDS
from temos.client.shapes import BatchOptions, BatchStatus
from temos.client.submission import Receipt, Submission
from temos.shared.core.documents import Progress
from temos.shared.core.errors import UnavailableError
from temos.shared.core.settings import Settings
from temos.shared.formats.columns import Columns, choices_of


@click.command()
@projects_argument
@click.argument("places", nargs=-1, metavar="[PATH]...")
@click.option("--url", envvar="TEMOS_URL", show_envvar=True, required=True, help="The service's.")
@click.option("--token", envvar="TEMOS_TOKEN", show_envvar=True, help="An uploader's API token.")
@click.option("--wait", is_flag=True, help="Print the results as JSON Lines, not the batches' ids.")
@click.option("--watch", is_flag=True, help="Go on sending new and changed files, until Ctrl-C.")
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 86_400),
    default=5,
    show_default=True,
    help="Seconds between the looks of --watch.",
)
@click.option("--replace", is_flag=True, help="Documents replace your earlier ones of their id.")
@priority_option
@click.option("--oai", metavar="URL", help="Harvest this OAI-PMH repository in place of PATHs.")
@click.option("--set", "subset", metavar="SET", help="Only this set of the repository.")
@click.option("--from", "since", type=click.DateTime(["%Y-%m-%d"]), help="Only changes since then.")
@click.option("--prefix", help="The metadata format; by default MARCXML, else Dublin Core.")
@language_option
@encoding_option
@column_option
def command(
    names: list[str],
    places: tuple[str, ...],
    url: str,
    token: str | None,
    wait: bool,
    watch: bool,
    interval: float,
    replace: bool,
    oai: str | None,
    subset: str | None,
    since: datetime | None,
    prefix: str | None,
    columns: Columns,
    **stated: str,
) -> None:
    """Upload files and folders to each PROJECT on a running service.

    A PATH may be an address such as s3://bucket/folder. After a break, run it again: files that
    were sent and have not changed are skipped.
    """
    if not token:
        raise click.UsageError("set TEMOS_TOKEN, or give --token; `temos token create` makes one")
    if bool(oai) == bool(places):
        raise click.UsageError("give either PATHs or --oai")
    if not oai and (subset or since or prefix):
        raise click.UsageError("--set, --from and --prefix go with --oai")
    if oai and (watch or columns or stated["encoding"]):
        raise click.UsageError("--watch, --column and --encoding go with PATHs")
    outage = math.inf if watch else OUTAGE_SECONDS
    client = Client(url, token, outage_seconds=outage, overload_seconds=math.inf, on_pause=note)
    if oai:
        day = since.date().isoformat() if since else None
        sent = _harvest(client, names, oai, stated, subset=subset, since=day, prefix=prefix)
        raise SystemExit(1 if _report(client, sent, wait) else 0)
    stated["column"] = "\n".join(map("=".join, choices_of(columns)))
    stated["replace"] = "true" if replace else ""
    stated["also"] = ",".join(names[1:])
    options = {name: value for name, value in stated.items() if value}
    job = Submission(client, names[0], options, Settings.from_environment().home)
    if watch:
        for outcome in job.follow(watched(places, interval, note)):
            _report(client, outcome, wait)
    if not (files := files_at(places)):
        raise click.UsageError("there are no files to send")
    try:
        with progress_bar() as progress:
            outcome = job.send(files, progress)
        if _report(client, outcome, wait):
            raise SystemExit(1)
    except UnavailableError:
        note("The same command will resume.")
        raise


def _harvest(
    client: Client, names: list[str], url: str, stated: dict[str, str], **selection: str | None
) -> Receipt:
    from temos.client.harvest import Harvest
    from temos.shared.sources.oai import Repository

    def kept(message: str) -> None:
        note(f"Deleted in the repository, but kept here: {message}")

    options = cast(BatchOptions, {name: value for name, value in stated.items() if value})
    home = Settings.from_environment().home
    harvest = Harvest(client, names, Repository(url), home, options, kept)
    try:
        return Receipt(list(harvest.batches(**selection)))
    except UnavailableError:
        note("The same command will resume.")
        raise


def _report(client: Client, outcome: Receipt, wait: bool) -> int:
    """Print the batches' ids or their results, and count the failures."""
    for message in outcome.unreadable.values():
        note(message)
    if outcome.sent_before:
        note(f"Files that were sent before: {outcome.sent_before:,}")
    batch_ids = [id_ for it in outcome.batches for id_ in (it["id"], *it["also"].values())]
    if wait:
        return len(outcome.unreadable) + _print_results(client, batch_ids)
    for batch_id in batch_ids:
        click.echo(batch_id)
    return len(outcome.unreadable)


def _print_results(client: Client, batch_ids: list[str]) -> int:
    def show(progress: Progress, number: int, batch: BatchStatus) -> None:
        share = (batch["done"] + batch["failed"]) / max(batch["total"], 1)
        progress("Indexing", (number + share) / len(batch_ids))

    with progress_bar() as progress:
        ended = [
            client.wait(batch_id, on_progress=partial(show, progress, number))
            for number, batch_id in enumerate(batch_ids)
        ]
    for batch in ended:
        project = {"project": batch["project"]} if batch["also"] else {}
        print_jsonl(project | {**line} for line in client.results(batch["id"]))
    if any(batch["cancelled"] for batch in ended):
        note("A batch was cancelled. Run this again to resume it.")
    if failed := sum(batch["failed"] for batch in ended):
        note(f"Documents that failed: {failed:,}")
    return failed
