"""A model's folder as one file, and the checksums by which a copy is known to be sound."""

import hashlib
import shutil
import tarfile
from pathlib import Path
from typing import IO, Any

import xxhash


def pack(folder: Path, archive: IO[bytes]) -> None:
    with tarfile.TarFile(fileobj=archive, mode="w", copybufsize=2**20) as tar:
        for path in sorted(folder.iterdir()):
            member = tarfile.TarInfo(path.name)
            member.size = path.stat().st_size
            with path.open("rb") as file:
                tar.addfile(member, file)


def unpack(archive: IO[bytes], folder: Path) -> None:
    """A model is a flat folder of plain files, so nothing else is taken from the archive."""
    with tarfile.open(fileobj=archive, mode="r|") as tar:
        for member in tar:
            if member.isreg() and (source := tar.extractfile(member)):
                with (folder / Path(member.name).name).open("wb") as file:
                    shutil.copyfileobj(source, file, 2**20)


def checksums(folder: Path) -> dict[str, str]:
    def checksum(path: Path) -> str:
        hasher: Any = xxhash.xxh3_128
        with path.open("rb") as file:
            return str(hashlib.file_digest(file, hasher).hexdigest())

    return {path.name: checksum(path) for path in folder.glob("*")}
