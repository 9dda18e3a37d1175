"""`temos trainer`."""

import click

from shared.store.queue import Lane
from temos.cli.worker import run_host


@click.command()
def command() -> None:
    """Run the training worker alone. It also loads corpora and runs analyses."""
    run_host({Lane.TRAIN: 1})
