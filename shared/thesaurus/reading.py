"""Reads a thesaurus file of any supported kind."""

import gzip
from pathlib import Path
from typing import BinaryIO, cast

from pyoxigraph import RdfFormat, parse

from shared.errors import InputError
from shared.thesaurus.concepts import UNTAGGED, Concept, tidy
from shared.thesaurus.skos import Statements, skos_concepts
from shared.thesaurus.thesaurus import Thesaurus

_SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}


def read_thesaurus(name: str, stream: BinaryIO, *, language: str | None = None) -> Thesaurus:
    """Read a seekable stream. `language` is that of the terms whose file states none."""
    if name.endswith(".gz"):
        stream = cast(BinaryIO, gzip.GzipFile(fileobj=stream))
    suffix = Path(name.removesuffix(".gz")).suffix.lower()
    if suffix in _SYNTAXES:
        statements = Statements()
        try:
            statements.read(parse(stream, _SYNTAXES[suffix]))
        except SyntaxError as error:
            raise InputError(error.msg, file=name, line=error.lineno) from error
        concepts = skos_concepts(statements, language)
    else:
        rows = (line.split("\t") for line in stream.read().decode("utf-8-sig").splitlines())
        labels = {row[0].strip("<>"): tidy(row[1]) for row in rows if len(row) > 1}
        concepts = [Concept(uri, labels={language or UNTAGGED: v}) for uri, v in labels.items()]
    if not concepts:
        raise InputError("it has no concepts", file=name)
    return Thesaurus.build(concepts)


def read_thesaurus_path(path: Path, *, language: str | None = None) -> Thesaurus:
    with path.open("rb") as stream:
        return read_thesaurus(path.name, stream, language=language)
