"""`temos backup`."""

from pathlib import Path

import click

from temos.cli.terminal import note, progress_bar
from temos.shared.operations.backups import back_up
from temos.shared.service.service import Service
from temos.shared.store.schema import Upgrade


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write the whole installation to FILE. The service may go on running.

    A database of an older temos is not upgraded, so that temos can restore the file too.
    """
    with progress_bar() as progress:
        back_up(Service(upgrade=Upgrade.NEVER).database, file, progress)
    note(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
