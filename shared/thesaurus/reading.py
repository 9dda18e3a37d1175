"""Reads a thesaurus file of any supported kind, gzipped or zipped or not."""

import io
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from temos.shared.core.errors import DocumentError, InputError
from temos.shared.core.messages import Message
from temos.shared.formats import archives
from temos.shared.formats.archives import Entry
from temos.shared.formats.decoding import storable
from temos.shared.formats.extraction import WORKBOOKS, package_format
from temos.shared.formats.faults import as_damage
from temos.shared.formats.kinds import HEAD_BYTES, suffix
from temos.shared.formats.limits import Allowance
from temos.shared.thesaurus.concepts import Concept, Kind
from temos.shared.thesaurus.membership import LeftOut
from temos.shared.thesaurus.rdf import MalformedError, forgiven, quads
from temos.shared.thesaurus.skos import Statements, skos_concepts
from temos.shared.thesaurus.tables import Tables
from temos.shared.thesaurus.thesaurus import Thesaurus

_RDF = {"ttl", "nt", "n3", "rdf", "xml", "owl", "skos", "jsonld", "json"}
_EXAMPLES = 3
_TABLES = {"csv", "tsv", "tab", "xls", *WORKBOOKS}


class ThesaurusFile(NamedTuple):
    thesaurus: Thesaurus
    left_out: list[str]
    """What the file has and the thesaurus lacks: each reason, with a count and examples."""


def read_thesaurus(name: str, stream: BinaryIO, *, language: str | None = None) -> Thesaurus:
    return read_thesaurus_file(name, stream, language=language).thesaurus


def read_thesaurus_file(
    name: str, stream: BinaryIO, *, language: str | None = None
) -> ThesaurusFile:
    """Read a seekable stream. `language` is that of the terms whose file states none."""
    try:
        return _read(name, stream, language, forgive=False)
    except MalformedError as fault:
        try:
            thesaurus, left_out = _read(name, stream, language, forgive=True)
        except InputError:
            raise fault from None
        remark = Message(
            "perhaps some statements that are malformed: %(fault)s", fault=fault.message
        )
        return ThesaurusFile(thesaurus, [remark, *left_out])


def _read(name: str, stream: BinaryIO, language: str | None, *, forgive: bool) -> ThesaurusFile:
    statements, tables = Statements(), Tables(language)
    allowance = Allowance(stream.seek(0, io.SEEK_END))
    try:
        with as_damage():
            for number, (inner_name, inner) in enumerate(_unpacked(name, stream, allowance, 0)):
                if _is_table(inner_name, inner):
                    tables.read(inner_name, inner)
                elif forgive:
                    for statement in forgiven(inner_name, inner):
                        statements.add(*statement)
                else:
                    statements.read(quads(inner_name, inner, is_further=number > 0))
    except DocumentError as error:
        raise InputError(str(error), file=name) from error
    concepts, left_out = skos_concepts(statements, language)
    concepts = concepts or tables.concepts()
    if unstorable := next((it.uri for it in concepts if "\0" in it.uri), None):
        raise InputError("%(uri)s is not a URI", file=name, uri=repr(unstorable[:80]))
    if not any(concept.kind is Kind.DESCRIPTOR for concept in concepts):
        raise InputError("it has no descriptors (no skos:Concept that is in use)", file=name)
    omissions: list[str] = [
        Message(
            "%(reason)s: %(count)s (%(examples)s)",
            reason=reason,
            count=f"{len(uris):,}",
            examples=storable(", ".join(sorted(uris)[:_EXAMPLES]))
            + ", …" * (len(uris) > _EXAMPLES),
        )
        for reason, uris in (left_out | tables.left_out() | _flaws(concepts)).items()
        if uris
    ]
    return ThesaurusFile(Thesaurus.build(concepts), omissions)


def _flaws(concepts: list[Concept]) -> LeftOut:
    known = {concept.uri for concept in concepts}
    return {
        Message("links to concepts that the file does not describe"): {
            uri for it in concepts for uri in (*it.broader, *it.related) if uri not in known
        },
        Message("damaged letters in the terms of concepts"): {
            it.uri
            for it in concepts
            if "\ufffd" in "".join(chain(it.labels.values(), *it.alt_labels.values()))
        },
    }


def read_thesaurus_path(path: Path, *, language: str | None = None) -> Thesaurus:
    with path.open("rb") as stream:
        return read_thesaurus(path.name, stream, language=language)


def _head(stream: BinaryIO) -> bytes:
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    return head


def _is_table(name: str, stream: BinaryIO) -> bool:
    """Annif takes a file with any other ending for TSV."""
    if suffix(name) in _RDF | _TABLES:
        return suffix(name) in _TABLES
    first = _head(stream).lstrip().partition(b"\n")[0].rstrip()
    return first.startswith((b"PK", b"\xd0\xcf")) or (
        b"\t" in first and not first.endswith((b".", b";"))
    )


def _unpacked(
    name: str, stream: BinaryIO, allowance: Allowance, depth: int
) -> Iterator[tuple[str, BinaryIO]]:
    archives.check_depth(depth)
    head = _head(stream)
    if not head:
        raise InputError("the file is empty", file=name)
    if head.startswith(b"\x1f\x8b"):
        yield from _unpacked(name, archives.gunzip(stream, allowance), allowance, depth + 1)
    elif (
        head.startswith(b"PK")
        and package_format(name, zipped := zipfile.ZipFile(stream)) not in WORKBOOKS
    ):
        for entry in _telling(name, list(archives.zip_entries(name, zipped, allowance))):
            with entry.open() as inner:
                yield from _unpacked(entry.name, inner, allowance, depth + 1)
    else:
        yield name, stream


def _telling(name: str, entries: list[Entry]) -> list[Entry]:
    """The SKOS files, or failing those the tables; never a read-me."""
    for suffixes in (_RDF, _TABLES, {"zip"}):
        if found := [entry for entry in entries if suffix(entry.name) in suffixes]:
            return found
    raise InputError("the archive holds no SKOS file and no table", file=name)
