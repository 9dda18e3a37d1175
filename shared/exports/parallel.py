"""Parallel corpora as files: TMX, the translation memory format, and JSON Lines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from itertools import count, islice
from typing import BinaryIO, NamedTuple

import orjson
from lxml import etree
from xxhash import xxh3_64_hexdigest

from shared.crosslingual.sentences import align_sentences
from shared.documents import Document, Failure
from shared.errors import DocumentError, Reason, located
from shared.exports.records import NOT_IN_XML
from shared.formats.fields import as_language

UNITS_A_DOCUMENT = 20
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_MARKUP = "bpt", "ept", "it", "ph", "ut"

Pairs = Iterable[tuple[Document, Document]]


def write_tmx(pairs: Pairs) -> Iterator[bytes]:
    """TMX 1.4, with a unit for each pair of sentences."""
    header = {"creationtool": "temos", "creationtoolversion": version("temos"), "o-tmf": "temos"}
    header |= {
        "segtype": "sentence",
        "adminlang": "en",
        "srclang": "*all*",
        "datatype": "plaintext",
    }
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield etree.tostring(etree.Element("header", header)) + b"\n<body>\n"
    for source, target in pairs:
        sentences = align_sentences(source.text, target.text)
        yield b"".join(_unit(zip((source, target), pair, strict=True)) for pair in sentences)
    yield b"</body>\n</tmx>\n"


def _unit(sides: Iterable[tuple[Document, str]]) -> bytes:
    unit = etree.Element("tu")
    for document, sentence in sides:
        variant = etree.SubElement(unit, "tuv", {_LANG: document.language or "und"})
        etree.SubElement(variant, "prop", type="x-document").text = NOT_IN_XML.sub(" ", document.id)
        etree.SubElement(variant, "seg").text = NOT_IN_XML.sub(" ", sentence)
    return etree.tostring(unit, encoding="utf-8") + b"\n"


def write_jsonl(pairs: Pairs) -> Iterator[bytes]:
    """Two documents a pair, under the first's id. Line n of one translates line n of the other."""
    for source, target in pairs:
        sides = zip(*align_sentences(source.text, target.text), strict=True)
        for document, lines in zip((source, target), sides, strict=False):
            fields = {"id": source.id, "language": document.language, "original_id": document.id}
            yield orjson.dumps(fields | {"text": "\n".join(lines)}) + b"\n"


class Format(NamedTuple):
    write: Callable[[Pairs], Iterator[bytes]]
    media_type: str


FORMATS = {
    "tmx": Format(write_tmx, "application/x-tmx+xml"),
    "jsonl": Format(write_jsonl, "application/jsonl"),
}


def read_tmx(name: str, stream: BinaryIO) -> Iterator[Document | Failure]:
    """Runs of units as documents, one in each language, with a segment a line."""
    units = _units(stream)
    try:
        for number in count():
            lines = defaultdict(list)
            for unit in islice(units, UNITS_A_DOCUMENT):
                for language, segment in unit.items():
                    lines[language].append(segment)
            if not lines:
                if not number:
                    raise DocumentError(Reason.EMPTY, "it has no unit with two languages")
                return
            # Named by content, so that two memories of one file name do not replace each other.
            shared_id = f"tmx:{xxh3_64_hexdigest(orjson.dumps(lines))}"
            for language, segments in lines.items():
                yield Document(shared_id, "\n".join(segments), language=language)
    except etree.XMLSyntaxError as error:
        yield Failure(name, Reason.DAMAGED, located(error.msg, name, error.lineno))
    except DocumentError as error:
        yield Failure(name, error.reason, located(str(error), name))


def _units(stream: BinaryIO) -> Iterator[dict[str, str]]:
    for _, unit in etree.iterparse(stream, tag="{*}tu", resolve_entities=False):
        # These hold the codes of the original's formatting, not its words.
        etree.strip_elements(unit, *(f"{{*}}{tag}" for tag in _MARKUP), with_tail=False)
        segments = {}
        for segment in unit.iterfind("{*}tuv/{*}seg"):
            variant = segment.getparent()
            language = as_language(variant.get(_LANG) or variant.get("lang") or "")
            if language and (text := " ".join("".join(segment.itertext()).split())):
                segments[language] = text
        unit.clear()
        while unit.getprevious() is not None:
            del unit.getparent()[0]
        if len(segments) > 1:
            yield segments
