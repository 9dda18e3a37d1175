"""Models between SQL and this host's disk, where processes map them and so share their pages."""

import logging
import os
import shutil
import tarfile
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import zstandard
from sqlalchemy import select

from temos.shared.core.errors import UnavailableError
from temos.shared.core.locks import file_lock
from temos.shared.indexing.base.archive import checksums, pack, unpack
from temos.shared.projects import models
from temos.shared.projects.recent import RecentlyUsed
from temos.shared.store import blobs
from temos.shared.store.database import Database
from temos.shared.store.tables.projects import StoredModel

if TYPE_CHECKING:
    from temos.shared.indexing.model import Model

logger = logging.getLogger(__name__)

TRUSTED_SECONDS = 0.1
"""After a look at an open model's files, which is too slow to take for every request."""
OPEN_MODELS = 16
MAPPED_FILES = 384
"""Of all open models together. Many systems allow a process 1,024 open files."""


@dataclass
class _Opened:
    model: "Model"
    stamps: dict[str, int]
    looked_at: float = field(default_factory=time.monotonic)

    def is_untouched(self) -> bool:
        if time.monotonic() - self.looked_at > TRUSTED_SECONDS:
            if _stamps(self.model.folder) != self.stamps:
                return False
            self.looked_at = time.monotonic()
        return True

    def share(self) -> float:
        """How much of a process's allowance of models and open files it takes."""
        return max(1 / OPEN_MODELS, self.model.router.folder.open_files / MAPPED_FILES)


def _stamps(folder: Path) -> dict[str, int]:
    try:
        with os.scandir(folder) as files:
            return {file.name: file.stat().st_mtime_ns for file in files}
    except FileNotFoundError:
        return {}


class ModelFiles:
    def __init__(self, database: Database, root: Path) -> None:
        self._database = database
        self._root = root
        root.mkdir(exist_ok=True)
        self._opened = RecentlyUsed(_Opened.share)

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """A folder to build a model in."""
        return tempfile.TemporaryDirectory(prefix=".new-", dir=self._root)

    def keep(
        self, project_id: int, folder: Path, model: "Model", held_back: str | None
    ) -> StoredModel:
        """Store the model that was opened from `folder`, without activating it."""
        with (
            blobs.BlobWriter(self._database) as writer,
            tempfile.TemporaryFile(dir=self._root) as archive,
        ):
            pack(folder, archive)
            archive.seek(0)
            blob = writer.add(archive)
            stored = StoredModel(
                project_id=project_id,
                name=model.id,
                report=model.report,
                held_back=held_back,
                blob=blob.key,
                checksums=checksums(folder),
                size=blob.size,
            )
            with writer.commit() as session:
                return models.add(session, stored)

    def adopt(self, folder: Path, stored: StoredModel) -> None:
        """Make the folder that was just kept this host's copy, unless it has one."""
        with file_lock(self._root / ".lock"), suppress(OSError):
            folder.rename(self._root / stored.name)

    def open(self, project_id: int, name: str) -> "Model":
        """The model, fetched if this host's copy is missing or damaged.

        The projects served last keep a model open each, while nothing touches its files.
        """
        from temos.shared.indexing.model import Model

        def load() -> _Opened:
            folder = self.folder(project_id, name)
            return _Opened(Model(folder), _stamps(folder))

        return self._opened.get(
            project_id, lambda it: it.model.id == name and it.is_untouched(), load
        ).model

    def folder(self, project_id: int, name: str) -> Path:
        """This host's checked copy."""
        with self._database.read() as session:
            stored = models.get(session, project_id, name)
        folder = self._root / stored.name
        if checksums(folder) != stored.checksums:
            with file_lock(self._root / ".lock"):
                if checksums(folder) != stored.checksums:
                    self._fetch(stored, folder)
        return folder

    def on_disk(self) -> list[str]:
        return sorted(path.name for path in self._root.glob("[!.]*"))

    def tidy(self, abandoned_before: datetime) -> None:
        """Drop the copies of deleted models, and folders whose builder died."""
        copies = self.on_disk()
        with self._database.read() as session:
            kept = set(session.scalars(select(StoredModel.name)))
        for name in set(copies) - kept:
            shutil.rmtree(self._root / name, ignore_errors=True)
        for folder in self._root.glob(".new-*"):
            with suppress(FileNotFoundError):
                if folder.stat().st_mtime < abandoned_before.timestamp():
                    shutil.rmtree(folder, ignore_errors=True)

    def _fetch(self, stored: StoredModel, folder: Path) -> None:
        if folder.exists():
            logger.warning("the copy of model %s is damaged and is fetched again", stored.name)
        try:
            with self.scratch() as scratch:
                with self._database.read() as session:
                    archive = blobs.fetch(session, [stored.blob])[stored.blob]
                fresh = Path(scratch) / "model"
                fresh.mkdir()
                with archive:
                    unpack(archive, fresh)
                if checksums(fresh) != stored.checksums:
                    raise tarfile.ReadError("a checksum differs")
                shutil.rmtree(folder, ignore_errors=True)
                fresh.rename(folder)
        except (tarfile.TarError, zstandard.ZstdError) as error:
            raise UnavailableError(
                "model %(model)s is damaged in the database: %(cause)s",
                model=stored.name,
                cause=error,
            ) from error
        except OSError as error:
            raise UnavailableError(
                "model %(model)s cannot be unpacked: %(cause)s", model=stored.name, cause=error
            ) from error
