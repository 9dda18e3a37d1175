"""RDF in Turtle, with Dublin Core or ELI. A failed document has no triples."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode
from xxhash import xxh3_64_hexdigest

from temos.shared.exports.records import Record, Records, as_json

_PREFIXES = {
    "dcterms": "http://purl.org/dc/terms/",
    "eli": "http://data.europa.eu/eli/ontology#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "temos": "urn:temos:",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
_AND = " ;\n\t"
_CELEX = re.compile(r"[1-9CE]\d{4}[A-Z]{1,2}\d{4}(R?\(\d\d\))?")


class _Vocabulary(NamedTuple):
    kind: str
    identifier: str
    about: str
    date: str


def write_dublin_core(records: Records) -> Iterator[bytes]:
    terms = ("BibliographicResource", "identifier", "subject", "date")
    return _turtle(records, _Vocabulary(*(f"dcterms:{term}" for term in terms)))


def write_eli(records: Records) -> Iterator[bytes]:
    terms = ("LegalResource", "id_local", "is_about", "date_document")
    return _turtle(records, _Vocabulary(*(f"eli:{term}" for term in terms)))


def _turtle(records: Records, vocabulary: _Vocabulary) -> Iterator[bytes]:
    """pyoxigraph spells each term. Making its triples would take most of an export's time."""
    for prefix, address in _PREFIXES.items():
        yield f"@prefix {prefix}: <{address}> .\n".encode()
    yield b"temos:person a prov:Person .\ntemos:machine a prov:SoftwareAgent .\n"
    named: set[tuple[str, str]] = set()
    for record in records:
        if record.error:
            continue
        resource = str(_resource(record.id, records.project))
        lines = [f"{resource} {_AND.join(_properties(record, vocabulary))}"]
        for uri, label, score, notation, _ in record.subjects:
            concept = _concept(uri)
            said = (
                f"rdf:subject {resource} ; rdf:predicate {vocabulary.about} ; rdf:object {concept}"
                f"{_AND}prov:wasAttributedTo temos:{record.source}"
                + ("" if score is None else f" ; temos:score {score:.4f}")
            )
            # Named by its content: an export is the same each time, and two can be joined.
            name = xxh3_64_hexdigest(f"{said} {record.batch}".encode())
            lines.append(f"_:s{name} a rdf:Statement{_AND}{said}")
            if (uri, label) not in named:
                named.add((uri, label))
                lines.append(f"{concept} rdfs:label {Literal(label)}")
                if notation:
                    lines.append(f"{concept} skos:notation {Literal(notation)}")
        yield "".join(f"{line} .\n" for line in lines).encode()


def _properties(record: Record, vocabulary: _Vocabulary) -> Iterator[str]:
    yield f"a {vocabulary.kind}"
    yield f"{vocabulary.identifier} {Literal(record.id)}"
    if record.title:
        yield f"dcterms:title {Literal(record.title, language=record.language or None)}"
    if record.date and len(record.date) > 4:
        yield f"{vocabulary.date} {Literal(record.date)}^^xsd:date"
    elif record.date:
        yield f"dcterms:date {Literal(record.date)}^^xsd:gYear"
    if record.metadata:
        yield f"temos:metadata {Literal(as_json(record.metadata))}^^rdf:JSON"
    yield f'temos:changed "{record.changed_at.isoformat(timespec="seconds")}"^^xsd:dateTime'
    if record.state:
        yield f"temos:state temos:{record.state}"
    if record.certainty is not None:
        yield f"temos:certainty {record.certainty:.4f}"
    for warning in record.warnings:
        yield f"temos:warning {Literal('{code}: {message}'.format_map(warning))}"
    for subject in record.subjects:
        yield f"{vocabulary.about} {_concept(subject.uri)}"
    if record.broader:
        yield f"temos:broaderClass {_concept(record.broader.uri)}"


def _resource(name: str, project: str) -> NamedNode:
    if name.startswith(("http://", "https://", "urn:")):
        with suppress(ValueError):
            return NamedNode(name)
    if _CELEX.fullmatch(name):
        return NamedNode(f"http://publications.europa.eu/resource/celex/{quote(name)}")
    return NamedNode(f"urn:temos:{quote(project)}:{quote(name)}")


@lru_cache(maxsize=2**16)
def _concept(uri: str) -> str:
    """A thesaurus that came as a table may have bare ids for URIs."""
    with suppress(ValueError):
        return str(NamedNode(re.sub(r'[\x00-\x20<>"{}|^`\\]', lambda it: quote(it[0]), uri)))
    return str(NamedNode(f"urn:temos:concept:{quote(uri)}"))
