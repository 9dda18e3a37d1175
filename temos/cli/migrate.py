"""`temos migrate`."""

import click

from temos.cli.terminal import note
from temos.shared.service.service import Service
from temos.shared.store.schema import VERSION, Upgrade


@click.command()
def command() -> None:
    """Create or upgrade the database. Processes of an older temos can then no longer use it."""
    Service(upgrade=Upgrade.ALWAYS)
    note(f"The database has format {VERSION}.")
