"""Reads a thesaurus file of any supported kind, gzipped or zipped or not."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO, BinaryIO, cast

from shared.errors import DocumentError, InputError
from shared.thesaurus.concepts import Kind
from shared.thesaurus.rdf import MAX_CHARACTERS, quads
from shared.thesaurus.skos import Statements, skos_concepts
from shared.thesaurus.tables import Tables
from shared.thesaurus.thesaurus import Thesaurus

MAX_MEMBERS = 1_000
MAX_NESTING = 3

_RDF = {".ttl", ".nt", ".n3", ".rdf", ".xml", ".owl", ".skos", ".jsonld", ".json"}
_TABLES = {".csv", ".tsv", ".tab", ".xlsx"}
_PACKED = {".gz", ".zip"}
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}


def read_thesaurus(name: str, stream: BinaryIO, *, language: str | None = None) -> Thesaurus:
    """Read a seekable stream. `language` is that of the terms whose file states none."""
    statements, tables = Statements(), Tables(language)
    try:
        for inner_name, inner in _unpacked(name, stream, 0):
            if _is_table(inner_name, inner):
                tables.read(inner_name, cast(BinaryIO, inner))
            else:
                statements.read(quads(inner_name, inner))
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError("the archive is damaged or incomplete", file=name) from error
    except DocumentError as error:
        raise InputError(str(error), file=name) from error
    concepts = skos_concepts(statements, language) or tables.concepts()
    if not any(concept.kind is Kind.DESCRIPTOR for concept in concepts):
        raise InputError("it has no descriptors (no skos:Concept that is in use)", file=name)
    return Thesaurus.build(concepts)


def read_thesaurus_path(path: Path, *, language: str | None = None) -> Thesaurus:
    with path.open("rb") as stream:
        return read_thesaurus(path.name, stream, language=language)


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _head(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    head = stream.read(4096)
    stream.seek(0)
    return head


def _is_table(name: str, stream: IO[bytes]) -> bool:
    """Annif takes a file with any other ending for TSV."""
    if (suffix := _suffix(name)) in _RDF | _TABLES:
        return suffix in _TABLES
    first = _head(stream).lstrip().partition(b"\n")[0].rstrip()
    return b"\t" in first and not first.endswith((b".", b";"))


def _unpacked(name: str, stream: IO[bytes], depth: int) -> Iterator[tuple[str, IO[bytes]]]:
    if depth > MAX_NESTING:
        raise InputError(f"archives are nested more than {MAX_NESTING} deep", file=name)
    head = _head(stream)
    if not head:
        raise InputError("the file is empty", file=name)
    if head.startswith(b"\x1f\x8b"):
        with gzip.GzipFile(fileobj=stream, mode="rb") as inner:
            yield from _unpacked(name, cast(IO[bytes], inner), depth + 1)
    elif head.startswith(b"PK") and _suffix(name) not in _TABLES:
        with zipfile.ZipFile(stream) as archive:
            for member in _members(name, archive):
                with archive.open(member) as unzipped:
                    yield from _unpacked(f"{name}/{member.filename}", unzipped, depth + 1)
    else:
        yield name, stream


def _members(name: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The SKOS files, or failing those the tables; never a read-me or a Mac's resource forks."""
    files = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePath(member.filename).name.startswith((".", "~$"))
    ]
    kinds = ([m for m in files if _suffix(m.filename) in s] for s in (_RDF, _TABLES, _PACKED))
    members = next(filter(None, kinds), [])
    if not members:
        raise InputError("the archive holds no SKOS file and no table", file=name)
    if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_CHARACTERS:
        limits = f"{MAX_MEMBERS:,} files or {MAX_CHARACTERS >> 30} GiB"
        raise InputError(f"the archive holds more than {limits}", file=name)
    if any(member.flag_bits & 1 for member in members):
        raise InputError("the archive is protected by a password", file=name)
    if any(member.compress_type not in _METHODS for member in members):
        raise InputError("the archive's compression is not supported: unzip it first", file=name)
    return members
