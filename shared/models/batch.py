"""Documents of one language as every method sees them: tokens, with a title and weights."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shared.documents import Document
from shared.language.analyzer import Analyzer, AnalyzerOptions, Tokens
from shared.language.word_forms import WordForm
from shared.models.settings import Phrases
from shared.models.sparse import Bounds, Floats

BATCH_CHARACTERS = 1_000_000
BATCH_DOCUMENTS = 1000


class WordTerms(NamedTuple):
    """For each word id of a batch, the hashes of the terms that it stands for."""

    bounds: Bounds
    hashes: NDArray[np.uint64]
    weights: Floats


@dataclass(frozen=True)
class Batch:
    documents: Sequence[Document]
    titles: list[str]
    """Given, or else found in the text; empty if neither."""
    tokens: Tokens
    """Of each title, a line break and the text."""
    title_ends: Bounds
    """Per document, the number in the batch of the first token after its title."""
    weights: Floats
    """Per token, how much its section counts."""
    translations: WordTerms | None = None
    """Set when the words are to be scored as terms of another language."""

    def __len__(self) -> int:
        return len(self.documents)


@dataclass(frozen=True)
class Reading:
    """How the documents of one language are read. A model stores it as JSON."""

    form: str | None = None
    stop_words: Sequence[str] | None = None
    phrases: Phrases = field(default_factory=dict)
    training_weights: Mapping[str, float] = field(default_factory=dict)
    """By kind of section; 1 for any that is left out."""
    indexing_weights: Mapping[str, float] = field(default_factory=dict)


class Reader:
    def __init__(self, language: str, reading: Reading | None = None) -> None:
        self.language = language
        self.reading = reading = reading or Reading()
        stop_words = None if reading.stop_words is None else frozenset(reading.stop_words)
        form = WordForm(reading.form) if reading.form else None
        self.analyzer = Analyzer(language, AnalyzerOptions(form, stop_words))

    def read(self, documents: Sequence[Document], *, training: bool = False) -> Batch:
        titles = [document.title for document in documents]
        texts = [f"{title}\n{d.text}" for title, d in zip(titles, documents, strict=True)]
        tokens = self.analyzer.analyze(texts)
        title_ends = [
            first + tokens.starts[first:last].searchsorted(len(title))
            for title, first, last in zip(titles, tokens.bounds, tokens.bounds[1:], strict=False)
        ]
        weights = np.ones(len(tokens), np.float32)
        return Batch(documents, titles, tokens, np.array(title_ends, np.int64), weights)


def batched(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Runs of documents that are long enough to pay for a call and short enough for the cache."""
    run: list[Document] = []
    characters = 0
    for document in documents:
        run.append(document)
        characters += len(document.text)
        if characters >= BATCH_CHARACTERS or len(run) == BATCH_DOCUMENTS:
            yield run
            run, characters = [], 0
    if run:
        yield run
