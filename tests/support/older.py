"""A database as an older release left it."""

from contextlib import closing
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

from temos.shared.core.documents import no_progress
from temos.shared.operations import backups
from temos.shared.store.database import Database


def load_unmigrated(backup: Path, url: str) -> None:
    """`temos restore` would migrate the rows in SQLite, before they reach the database."""
    with TemporaryDirectory() as folder:
        copy = copyfile(backup, Path(folder, "backup"))
        with closing(Database(f"sqlite:///{copy}")) as source, closing(Database(url)) as target:
            backups.clone(source, target, no_progress)
