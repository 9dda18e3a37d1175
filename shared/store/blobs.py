"""Files in SQL, as compressed chunks, so that hosts need no shared disk."""

import hashlib
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO, NamedTuple, cast

import zstandard
from sqlalchemy import Select, delete, func, insert, select
from sqlalchemy.orm import Session

from temos.shared.core.errors import UnavailableError
from temos.shared.store.database import TURN_SECONDS, Database, upsert
from temos.shared.store.tables.installation import Chunk, Draft

CHUNK_BYTES = 2 * 2**20
CHUNKS_AT_ONCE = 16


class Blob(NamedTuple):
    key: str
    size: int
    digest: str


class BlobWriter:
    """Writes blobs in short transactions. They count only once `commit` gives them an owner."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._prefix = secrets.token_hex(12)
        self._blobs = 0
        self._chunks: list[dict[str, Any]] = []
        self._held = 0
        self._drafted = False

    def __enter__(self) -> "BlobWriter":
        return self

    def __exit__(self, *_: object) -> None:
        if self._drafted:
            with suppress(UnavailableError), self.database.write() as session:
                _discard(session, self._prefix)

    def add(self, stream: IO[bytes]) -> Blob:
        self._blobs += 1
        key, size, digest = f"{self._prefix}-{self._blobs}", 0, hashlib.sha256()
        for position, data in enumerate(iter(lambda: stream.read(CHUNK_BYTES), b"")):
            digest.update(data)
            size += len(data)
            packed = zstandard.compress(data, 1)
            self._chunks.append({"blob": key, "position": position, "data": packed})
            self._held += len(packed)
            if self._held >= CHUNK_BYTES:
                self._drafted = True
                # The commit that gives them an owner waits for the disk, and so for these too.
                with self.database.write(durable=False) as session:
                    draft = upsert(session, Draft).values(prefix=self._prefix)
                    session.execute(draft.on_conflict_do_nothing())
                    self._flush(session)
        return Blob(key, size, digest.hexdigest())

    @contextmanager
    def commit(self) -> Iterator[Session]:
        """The transaction in which to store the rows that own the blobs."""
        with self.database.write() as session:
            if self._drafted:
                session.execute(delete(Draft).where(Draft.prefix == self._prefix))
            self._flush(session)
            yield session
        # Later blobs get another prefix, so that discarding them cannot touch these.
        self._prefix, self._drafted = secrets.token_hex(12), False

    def _flush(self, session: Session) -> None:
        if self._chunks:
            session.connection().execute(insert(Chunk), self._chunks)
        self._chunks, self._held = [], 0


def fetch(session: Session, keys: Iterable[str]) -> dict[str, BinaryIO]:
    """Blobs as seekable temporary files, for the caller to close."""
    files = {key: cast(BinaryIO, SpooledTemporaryFile(8 * CHUNK_BYTES)) for key in keys}  # noqa: SIM115
    query = select(Chunk.blob, Chunk.data).where(Chunk.blob.in_(files))
    query = query.order_by(Chunk.blob, Chunk.position).execution_options(yield_per=8)
    for key, data in session.execute(query):
        files[key].write(zstandard.decompress(data))
    for file in files.values():
        file.seek(0)
    return files


def drop(session: Session, keys: Iterable[str] | Select[Any]) -> None:
    session.execute(delete(Chunk).where(Chunk.blob.in_(keys)))


def disown(session: Session, key: str) -> None:
    """Make a blob a draft again, for `drop_gradually`. After a crash, the sweeper drops it."""
    session.add(Draft(prefix=key, created_at=datetime.fromtimestamp(0, UTC)))


def drop_gradually(database: Database, key: str) -> None:
    """In short transactions, as SQLite overwrites all that it deletes."""
    with database.read() as session:
        last = session.scalar(select(func.max(Chunk.position)).filter_by(blob=key)) or 0
    for start in reversed(range(0, last + 1, CHUNKS_AT_ONCE)):
        with database.write() as session:
            session.execute(delete(Chunk).where(Chunk.blob == key, Chunk.position >= start))
            if not start:
                session.execute(delete(Draft).filter_by(prefix=key))
        time.sleep(TURN_SECONDS)


def drop_drafts(session: Session, before: datetime) -> None:
    for prefix in session.scalars(select(Draft.prefix).where(Draft.created_at < before)).all():
        _discard(session, prefix)


def _discard(session: Session, prefix: str) -> None:
    # A commit whose answer was lost may have gone through; then there is no draft left.
    if session.scalar(delete(Draft).where(Draft.prefix == prefix).returning(Draft.prefix)):
        session.execute(delete(Chunk).where((Chunk.blob + "-").startswith(f"{prefix}-")))
