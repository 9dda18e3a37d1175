"""`temos migrate`."""

import click

from shared.service import Service
from shared.store.schema import VERSION
from temos.cli.terminal import note


@click.command()
def command() -> None:
    """Create or upgrade the database. Every other command does so too when it starts."""
    Service()
    note(f"The database has format {VERSION}.")
