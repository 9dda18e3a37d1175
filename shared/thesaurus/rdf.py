"""Statements from Turtle, N-Triples, RDF/XML or JSON-LD, with the line of any fault."""

import io
import logging
import re
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, BinaryIO, TextIO, cast

import orjson
from pyoxigraph import Quad, RdfFormat, parse

from temos.shared.core.errors import InputError
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.decoding import encoding_of, open_text, storable
from temos.shared.thesaurus.rdf_xml import MAX_DEPTH, PlainXml

MAX_CHARACTERS = 2**31
MAX_JSON_CHARACTERS = 2**28
MAX_MALFORMED_CHARACTERS = 2**25
MAX_TRIPLE_TERMS = 1_000

_BASE = "local:/thesaurus"
_XML = re.compile(r"\s*<(\?|!|[\w:.-]+\s|(\w+:)?RDF>)")
_JSON = re.compile(r"\s*(\[\s*)?\{")


class MalformedError(InputError):
    """A file breaks the rules of its syntax, perhaps in a way that `forgiven` overlooks."""


class _Text(io.TextIOBase):
    """A file's text from its start, within the limits."""

    def __init__(self, name: str, stream: BinaryIO, encoding: str) -> None:
        self._text = open_text(stream, encoding)
        self.line, self._name = 1, name
        self._size = self._triple_terms = 0
        self._tail = ""

    def read(self, size: int | None = -1, /) -> str:
        return self._checked(self._text.read(size or -1))

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return self._checked(self._text.readline(size))

    def _checked(self, text: str) -> str:
        self._check_limits(text)
        self.line += text.count("\n")
        return text

    def _check_limits(self, text: str) -> None:
        self._size += len(text)
        if self._size > MAX_CHARACTERS:
            raise InputError(
                "it is larger than %(limit)s GiB", file=self._name, limit=MAX_CHARACTERS >> 30
            )
        # SKOS has no use for them, and when nested they overflow the parser's stack.
        self._triple_terms += (self._tail + text).count("<<(")
        self._tail = (self._tail + text[-2:])[-2:]
        if self._triple_terms > MAX_TRIPLE_TERMS:
            cause = Message(
                "it has more than %(limit)s RDF 1.2 triple terms", limit=f"{MAX_TRIPLE_TERMS:,}"
            )
            raise InputError(cause, file=self._name, line=self.line)


def quads(name: str, stream: BinaryIO, *, is_further: bool = False) -> Iterator[Quad]:
    """The content decides the syntax, as `.rdf` and `.xml` are used for all of them.

    A malformed URI or language tag is taken as it is written, as other tools take it.
    A further file's blank nodes are renamed, as each file numbers its own from the start.
    """
    encoding = encoding_of(stream)

    def text() -> TextIO:
        return cast(TextIO, _Text(name, stream, encoding))

    syntax = _syntax(text())
    if syntax == RdfFormat.JSON_LD:
        _check_json(name, text())
    try:
        source = PlainXml(name, text()) if syntax == RdfFormat.RDF_XML else text()
        yield from _parse(source, syntax, rename=is_further)
    except SyntaxError as error:
        line = error.lineno
        if syntax == RdfFormat.RDF_XML:
            line = _line_of_fault(PlainXml(name, text(), by_line=True))
        raise MalformedError(_cause(error, syntax), file=name, line=line) from error
    except MemoryError as error:
        raise InputError("one of its terms is megabytes long", file=name) from error


def forgiven(name: str, stream: BinaryIO) -> Iterator[tuple[str, str, str, str | None]]:
    """Subjects, predicates, objects and a literal's language tag, as rdflib reads them.

    Many thesauri were only ever tried with rdflib, which is lax, and far slower than `quads`.
    """
    import rdflib

    logging.getLogger("rdflib").setLevel(logging.ERROR)
    encoding = encoding_of(stream)
    syntax = _syntax(open_text(stream, encoding))
    if syntax == RdfFormat.JSON_LD:
        _check_json(name, open_text(stream, encoding))
    text = open_text(stream, encoding)
    source = text.read(MAX_MALFORMED_CHARACTERS + 1)
    limits.check_count(len(source), MAX_MALFORMED_CHARACTERS, "characters")
    if syntax == RdfFormat.RDF_XML:
        source = "".join(iter(PlainXml(name, io.StringIO(source)).read, ""))
    graph = rdflib.Dataset()
    with warnings.catch_warnings(action="ignore"):
        graph.parse(data=source, format=syntax.media_type, publicID=_BASE)
    for subject, predicate, value, _ in graph.quads():
        tag = (value.language or "") if isinstance(value, rdflib.Literal) else None
        yield storable(str(subject)), str(predicate), storable(str(value)), tag


def _syntax(text: TextIO) -> RdfFormat:
    head = text.read(4096)
    if _JSON.match(head):
        return RdfFormat.JSON_LD
    return RdfFormat.RDF_XML if _XML.match(head) else RdfFormat.TURTLE


def _parse(text: TextIO | PlainXml, syntax: RdfFormat, *, rename: bool = False) -> Iterator[Quad]:
    return parse(
        cast(IO[str], text), syntax, base_iri=_BASE, lenient=True, rename_blank_nodes=rename
    )


def _cause(error: SyntaxError, syntax: RdfFormat) -> str:
    cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)
    return Message(
        "this is not valid %(syntax)s: %(cause)s", syntax=syntax.name, cause=storable(cause[:200])
    )


def _line_of_fault(text: PlainXml) -> int:
    """The RDF/XML parser names no line, so feed it line by line and see where it stops."""
    with suppress(SyntaxError):
        deque(_parse(text, RdfFormat.RDF_XML), maxlen=0)
    return max(text.line - 1, 1)


def _check_json(name: str, text: TextIO) -> None:
    """The JSON-LD parser holds the whole file in memory, and deep nesting overflows its stack."""
    content = text.read(MAX_JSON_CHARACTERS + 1)
    if len(content) > MAX_JSON_CHARACTERS:
        cause = Message(
            "JSON-LD is read up to %(limit)s MiB: use Turtle or RDF/XML",
            limit=MAX_JSON_CHARACTERS >> 20,
        )
        raise InputError(cause, file=name)
    try:
        level = [orjson.loads(content)]
    except orjson.JSONDecodeError as error:
        cause = Message("this is not valid JSON: %(cause)s", cause=error.msg)
        raise InputError(cause, file=name, line=error.lineno) from error
    for _ in range(MAX_DEPTH):
        if any(map(_has_remote_context, level)):
            raise InputError(
                "its @context is in another file, which temos does not fetch: put it in this one",
                file=name,
            )
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise InputError("it is nested more than %(limit)s deep", file=name, limit=MAX_DEPTH)


def _has_remote_context(node: object) -> bool:
    if not isinstance(node, dict):
        return False
    context = node.get("@context")
    listed = context if isinstance(context, list) else [context]
    return "@import" in node or not all(isinstance(it, dict | None) for it in listed)
