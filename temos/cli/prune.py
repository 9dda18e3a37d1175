"""`temos prune`."""

from datetime import timedelta

import click

from temos.cli.terminal import note
from temos.shared.exports import feed
from temos.shared.operations import removal, retention
from temos.shared.service.service import Service
from temos.shared.store.tables.base import now

_DAYS = click.IntRange(0, 36_500)


@click.command()
@click.option("--originals", type=_DAYS, metavar="DAYS", help="Drop older batches' uploaded files.")
@click.option("--batches", type=_DAYS, metavar="DAYS", help="Delete older batches altogether.")
@click.option(
    "--models", type=click.IntRange(0), metavar="N", help="Keep N besides the active one."
)
@click.option("--deletions", type=_DAYS, metavar="DAYS", help="Drop older deletions from the feed.")
@click.option("--undo", type=_DAYS, metavar="DAYS", help="Make older imports and bulk edits final.")
@click.option("--with-reviews", is_flag=True, help="Let --batches delete reviewed batches too.")
def command(
    originals: int | None,
    batches: int | None,
    models: int | None,
    deletions: int | None,
    undo: int | None,
    with_reviews: bool,
) -> None:
    """Drop old uploads and models in every project. The corpus stays."""
    if {originals, batches, models, deletions, undo} == {None}:
        raise click.UsageError(
            "say what to drop: --originals, --batches, --models, --deletions or --undo"
        )
    service = Service()
    database = service.database
    if batches is not None:
        before = now() - timedelta(batches)
        deleted, spared = retention.drop_batches(database, before, with_reviews=with_reviews)
        note(f"Batches deleted: {deleted:,}")
        if spared:
            note(f"Batches kept for their reviews: {spared:,}. --with-reviews deletes them too.")
    if originals is not None:
        note(f"Files dropped: {retention.drop_originals(database, now() - timedelta(originals)):,}")
    if models is not None:
        note(f"Models deleted: {retention.drop_models(database, models):,}")
    if deletions is not None:
        note(f"Ids dropped: {feed.forget_deletions(database, now() - timedelta(deletions)):,}")
    if undo is not None:
        note(f"Changes made final: {retention.drop_undo(database, now() - timedelta(undo)):,}")
    removal.leave_no_trace(service)
