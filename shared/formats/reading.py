"""Any file, folder or archive as a stream of documents. A bad file gives a failure."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from temos.shared.core.documents import Document, Failure, ReadingWarning, WarningCode
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats import archives, corpora, limits
from temos.shared.formats.archives import Entry
from temos.shared.formats.columns import Choices, Columns, choices_of
from temos.shared.formats.decoding import check_encoding, readable_name
from temos.shared.formats.extraction import WORKBOOKS, extract, package_format
from temos.shared.formats.faults import as_damage, failure
from temos.shared.formats.jsonlines import read_json, read_sidecar
from temos.shared.formats.kinds import HEAD_BYTES, FileKind, identify, suffix
from temos.shared.formats.mailboxes import mailbox_entries

if TYPE_CHECKING:
    from temos.shared.formats.scans import Recognised

Outcomes = Iterator[Document | Failure]

SIDECAR_FIELDS = ("id", "title", "language", "date", "descriptors", "metadata")


class Member(NamedTuple):
    """A file taken out of an archive."""

    name: str
    data: bytes


class _Stated(NamedTuple):
    """What the user says of all the files."""

    encoding: str | None = None
    choices: Choices = ()

    @classmethod
    def of(cls, encoding: str | None, columns: Columns | None) -> "_Stated":
        return cls(encoding and check_encoding(encoding), choices_of(columns))


def read_file(
    name: str,
    stream: BinaryIO,
    *,
    encoding: str | None = None,
    columns: Columns | None = None,
    recognised: "Recognised | None" = None,
) -> Outcomes:
    """The documents in a seekable stream, always in the same order, and at least one outcome.

    A caller who can share out the pages of a long scan passes those `recognised` so far, and gets a
    `LongScanError` if there are none.
    """
    reader = _Reader.of(stream, _Stated.of(encoding, columns))
    return replace(reader, recognised=recognised).read(readable_name(name), stream)


def read_paths(
    paths: Iterable[Path | str], *, encoding: str | None = None, columns: Columns | None = None
) -> Outcomes:
    """The documents in files and folders. A folder's files come in the order of their names."""
    entries = [file_entry(file) for path in paths for file in walk(Path(path))]
    return _read_entries(entries, None, _Stated.of(encoding, columns))


def walk(path: Path) -> Iterator[Path]:
    """The file itself, or the files under a folder but for hidden ones."""
    if not path.is_dir():
        yield path
        return
    closed: list[OSError] = []
    seen: set[str] = set()
    for parent, folders, files in os.walk(path, onerror=closed.append, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not archives.is_litter(name))
        found = (Path(parent, name) for name in sorted(files) if not archives.is_litter(name))
        yield from (file for file in found if file.is_file() or not file.exists())
    # Whoever tries to open a broken link, or a folder that could not be listed, will report it.
    yield from (Path(error.filename) for error in closed)


def opened(
    name: str, stream: BinaryIO, columns: Columns | None = None
) -> tuple[FileKind, BinaryIO]:
    """A file's kind and content, once any gzip around it is undone."""
    return _Reader.of(stream, _Stated.of(None, columns)).open(name, stream)


def is_quick(name: str, head: bytes) -> bool:
    """Whether a file that starts so is plain text or a text table, gzipped or not."""
    try:
        kind = identify(name, head)
        if kind is FileKind.GZIP:
            kind = identify(name, zlib.decompressobj(31).decompress(head, HEAD_BYTES))
    except (DocumentError, zlib.error):
        return False
    return kind in (FileKind.TEXT, FileKind.JSON, FileKind.TABLE)


def is_paged(name: str, head: bytes) -> bool:
    """Whether a file that starts so is a PDF or an image."""
    try:
        return identify(name, head) in (FileKind.PDF, FileKind.IMAGE)
    except DocumentError:
        return False


def unpack(name: str, stream: BinaryIO) -> Iterator[Member | Failure] | None:
    """The files of an archive and of those within it, if each can be read without the others.

    Gives None for any other file, which `read_file` then reads or refuses.
    """
    try:
        with as_damage():
            return _Reader.of(stream, _Stated()).unpack(readable_name(name), stream)
    except DocumentError:
        return None
    finally:
        stream.seek(0)


@dataclass(frozen=True, slots=True)
class _Reader:
    """Reads one file that a user gave, and everything nested in it."""

    stated: _Stated
    allowance: limits.Allowance
    depth: int = 0
    recognised: "Recognised | None" = None

    @classmethod
    def of(cls, stream: BinaryIO, stated: _Stated) -> "_Reader":
        size = stream.seek(0, io.SEEK_END)
        return cls(stated, limits.Allowance(size))

    def read(self, name: str, stream: BinaryIO) -> Outcomes:
        try:
            with as_damage():
                outcomes = map(_with_damage_noted, self._outcomes(name, stream))
                first = next(outcomes, None)
                if first is None:
                    raise DocumentError(Reason.EMPTY, "empty: the file holds no documents")
                yield first
                yield from outcomes
        except DocumentError as error:
            yield failure(name, error)

    def unpack(self, name: str, stream: BinaryIO) -> Iterator[Member | Failure] | None:
        kind, stream = self.open(name, stream)
        if kind is FileKind.TAR:
            entries = list(archives.tar_entries(name, stream, self.allowance))
        elif kind is FileKind.MAILBOX:
            entries = list(mailbox_entries(name, stream, self.allowance))
        elif kind is FileKind.ZIP and not package_format(name, archive := zipfile.ZipFile(stream)):
            entries = list(archives.zip_entries(name, archive, self.allowance))
        else:
            if self.depth and isinstance(stream, io.BufferedReader):
                stream.seek(2**62)  # Unpacks it, so that many small bombs count as one large one.
            return None
        sizes = [entry.size for entry in entries]
        if not sizes or max(sizes) > limits.FILE_BYTES or corpora.sidecars(entries):
            return None
        return self._deeper()._members(entries)

    def _members(self, entries: list[Entry]) -> Iterator[Member | Failure]:
        for entry in entries:
            try:
                with as_damage(), entry.open() as stream:
                    data = stream.read(entry.size)
                    yield from self._unpack_nested(entry.name, data) or [Member(entry.name, data)]
            except DocumentError as error:
                yield failure(entry.name, error)
            if self.allowance.is_spent:
                return

    def _unpack_nested(self, name: str, data: bytes) -> Iterator[Member | Failure] | None:
        try:
            with as_damage():
                return self.unpack(name, io.BytesIO(data))
        except DocumentError as error:
            if error.reason is Reason.TOO_LARGE:
                raise
            return None

    def _deeper(self) -> "_Reader":
        archives.check_depth(self.depth + 1)
        return replace(self, depth=self.depth + 1, recognised=None)

    def open(self, name: str, stream: BinaryIO) -> tuple[FileKind, BinaryIO]:
        """The file's kind and content, once any gzip around it is undone."""
        stream.seek(0)
        kind = identify(name, stream.read(HEAD_BYTES), self.stated.choices)
        stream.seek(0)
        if kind is not FileKind.GZIP:
            return kind, stream
        return self._deeper().open(name, archives.gunzip(stream, self.allowance))

    def _outcomes(self, name: str, stream: BinaryIO) -> Outcomes:
        kind, stream = self.open(name, stream)
        match kind:
            case FileKind.JSON:
                return _while_mostly_good(read_json(name, stream, *self.stated))
            case FileKind.TABLE:
                return self._read_table(name, stream)
            case FileKind.TAR:
                return self._read_archive(archives.tar_entries(name, stream, self.allowance))
            case FileKind.ZIP:
                return self._read_zip(name, stream)
            case FileKind.MAIL:
                return self._read_mail(name, stream)
            case FileKind.MAILBOX:
                return self._read_archive(mailbox_entries(name, stream, self.allowance))
            case FileKind.COMPOUND:
                return self._read_compound(name, limits.read_whole(stream, limits.FILE_BYTES))
            case FileKind.PDF | FileKind.IMAGE:
                from temos.shared.formats.paged import read_paged

                return self._with_attachments(*read_paged(name, stream, self.recognised))
            case FileKind.MARC | FileKind.ALEPH:
                from temos.shared.formats.catalogues import read_marc

                return _while_mostly_good(read_marc(name, kind, stream, self.stated.encoding))
            case FileKind.XML_RECORDS:
                from temos.shared.formats.catalogues import read_xml_records

                return _while_mostly_good(read_xml_records(name, stream))
            case FileKind.TMX:
                from temos.shared.formats.tmx import read_tmx

                return read_tmx(stream)
            case _:
                return iter([extract(name, kind, stream, self.stated.encoding)])

    def _read_table(self, name: str, stream: BinaryIO) -> Outcomes:
        return _while_mostly_good(corpora.read_table(name, stream, *self.stated))

    def _read_compound(self, name: str, data: bytes) -> Outcomes:
        from temos.shared.formats.compound import compound_format

        match compound_format(data):
            case "xls":
                yield from self._read_table(name, io.BytesIO(data))
            case "msg":
                from temos.shared.formats.outlook import read_outlook

                for message in read_outlook(name, data):
                    yield from self._with_attachments(*message)
            case _:
                yield extract(name, FileKind.COMPOUND, io.BytesIO(data), None)

    def _read_zip(self, name: str, stream: BinaryIO) -> Outcomes:
        archive = zipfile.ZipFile(stream)
        packaged = package_format(name, archive)
        if packaged is None:
            return self._read_archive(archives.zip_entries(name, archive, self.allowance))
        stream.seek(0)
        if packaged in WORKBOOKS:
            return self._read_table(name, stream)
        return iter([extract(name, FileKind.ZIP, stream, None)])

    def _read_mail(self, name: str, stream: BinaryIO) -> Outcomes:
        from temos.shared.formats.mail import read_mail

        return self._with_attachments(
            *read_mail(name, limits.read_whole(stream, limits.TEXT_BYTES))
        )

    def _with_attachments(
        self, body: Document | Failure | None, attachments: list[Entry]
    ) -> Outcomes:
        if body:
            yield body
        self.allowance.spend(sum(entry.size for entry in attachments), len(attachments))
        if attachments:
            yield from self._read_archive(iter(attachments))

    def _read_archive(self, listing: Iterator[Entry]) -> Outcomes:
        """Reads the files before a break in the archive too, then reports the break."""
        inner = self._deeper()
        entries: list[Entry] = []
        try:
            with as_damage():
                for entry in listing:
                    entries.append(entry)
        except DocumentError as error:
            if error.reason is Reason.DAMAGED:
                yield from _read_entries(entries, inner, self.stated)
            raise
        yield from _read_entries(entries, inner, self.stated)


def _while_mostly_good(rows: Outcomes) -> Outcomes:
    """Gives up on a table that is no table of documents, before its failures fill the store."""
    excess = 0
    for outcome in rows:
        excess += 1 if isinstance(outcome, Failure) else -1
        limits.check_count(excess, limits.BAD_ROWS, "more bad rows than good ones")
        yield outcome


def _with_damage_noted(outcome: Document | Failure) -> Document | Failure:
    """Every decoder leaves U+FFFD in place of the bytes that are no letter."""
    if isinstance(outcome, Document) and ("\ufffd" in outcome.text or "\ufffd" in outcome.title):
        count = outcome.text.count("\ufffd") or outcome.title.count("\ufffd")
        cause = Message("letters that could not be read: %(count)s", count=f"{count:,}")
        if all(warning.code != WarningCode.DAMAGED_BYTES for warning in outcome.warnings):
            outcome.warnings += (ReadingWarning(WarningCode.DAMAGED_BYTES, cause),)
    return outcome


def _read_entries(entries: list[Entry], reader: _Reader | None, stated: _Stated) -> Outcomes:
    """Files that lie together: in an archive that `reader` is reading, or else on disk."""
    owners = corpora.sidecars(entries)
    subjects: dict[str, tuple[str, ...]] = {}
    records: dict[str, Document] = {}
    for entry in entries:
        if (owner := owners.get(entry.name)) is None:
            continue
        try:
            with as_damage():
                if suffix(entry.name) == "json":
                    with entry.open() as stream:
                        record = read_sidecar(owner, stream.read(entry.size), *stated)
                    if record:
                        records[owner] = record
                    else:
                        del owners[entry.name]
                elif (listed := corpora.read_subjects(entry, *stated)) is None:
                    del owners[entry.name]
                elif suffix(entry.name) == "tsv" or owner not in subjects:
                    subjects[owner] = listed
        except DocumentError as error:
            yield failure(entry.name, error)
    for entry in entries:
        for outcome in () if entry.name in owners else _read_entry(entry, reader, stated):
            if isinstance(outcome, Document):
                if record := records.get(outcome.id):
                    _describe(outcome, record)
                outcome.descriptors = subjects.get(entry.name, outcome.descriptors)
            yield outcome
        if reader and reader.allowance.is_spent:
            return


def _read_entry(entry: Entry, reader: _Reader | None, stated: _Stated) -> Outcomes:
    try:
        with as_damage(), entry.open() as stream:
            yield from (reader or _Reader.of(stream, stated)).read(entry.name, stream)
    except DocumentError as error:
        yield failure(entry.name, error)


def _describe(document: Document, record: Document) -> None:
    for field in SIDECAR_FIELDS:
        setattr(document, field, getattr(record, field) or getattr(document, field))


def file_entry(path: Path) -> Entry:
    size = path.stat().st_size if path.is_file() else 0
    return Entry(readable_name(path.as_posix()), size, partial(_open_file, path))


def _open_file(path: Path) -> BinaryIO:
    stream = path.open("rb", buffering=limits.MIB // 16)
    if stream.seekable():
        return stream
    with stream:
        return io.BytesIO(limits.read_whole(stream, limits.FILE_BYTES))
