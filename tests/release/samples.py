"""Inputs of every kind, derived from the demo's thesaurus and corpus."""

import re
from dataclasses import replace
from io import BytesIO
from itertools import count

from temos.shared.core.documents import Document
from temos.shared.formats.reading import read_paths
from temos.shared.operations import demo
from temos.shared.sources.vectors import read_vectors
from temos.shared.thesaurus.reading import read_thesaurus, read_thesaurus_path
from tests.support.vectors import write_model

DEMO = "http://example.org/demo/"
TURTLE = demo.thesaurus_path.read_text("utf-8")
THESAURUS = read_thesaurus_path(demo.thesaurus_path)
CORPUS = list(read_paths([demo.corpus_path]))


def translated(document, language):
    """The document's descriptors by their terms, in sentences that its numbers tie together."""
    number, uris = int(document.id[-3:]), document.descriptors * 3
    lines = (
        f"{THESAURUS.label(uri, language).capitalize()} {100 * place + number}/{document.date}."
        for place, uri in enumerate(uris, 1)
    )
    return replace(document, title="", text=" ".join(lines), language=language)


def parallel_texts(language):
    return [
        replace(translated(it, code), id=f"parallel-{it.id}", descriptors=())
        for it in CORPUS
        for code in ("en", language)
    ]


def lengthened(document, characters):
    """With the texts of its like, as articles."""
    alike = [it.text for it in CORPUS if set(it.descriptors) & set(document.descriptors)]
    text, numbers = document.text, count(1)
    while len(text) < characters:
        number = next(numbers)
        text += f"\nArticle {number}\n{alike[number % len(alike)]}"
    return replace(document, text=text)


def with_fields(document):
    keywords = [THESAURUS.label(it, "en") for it in document.descriptors[1:]]
    series = document.descriptors[0].removeprefix(DEMO)[:5]
    return replace(document, metadata={"series": series, "keywords": keywords})


def under_letterhead(document):
    issuer = "Zorp Banking Fund"
    return Document(document.id, f"{document.text} {issuer}", f"{issuer}: {document.title}", "en")


def classification():
    """The thesaurus with nested notations."""
    notations = {}
    for number, block in enumerate(re.findall(r"(?ms)^:[a-z].*? \.$", TURTLE), 10):
        broader = re.search(r"skos:broader (:[\w-]+)", block)
        notations[block.split()[0]] = f"{notations[broader[1]]}.{number}" if broader else number
    added = "".join(f'{name} skos:notation "{it}" .\n' for name, it in notations.items())
    return read_thesaurus("classes.ttl", BytesIO((TURTLE + added).encode()))


def later_release():
    """The thesaurus's Turtle, with one descriptor replaced."""
    gone = (
        ':pension a skos:Concept ; skos:prefLabel "old pension"@en ; dcterms:isReplacedBy :aged .'
    )
    return re.sub(r":pension\b", ":aged", TURTLE) + gone


def word_vectors(scratch):
    folder = scratch / "vectors"
    return read_vectors(str(folder if folder.exists() else write_model(folder)), scratch)
