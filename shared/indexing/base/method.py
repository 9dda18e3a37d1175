"""What a method of indexing is given, and what it must give back.

Files, the languages that have no labelled documents, and the choice of how many descriptors to
assign are not its concern.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from temos.shared.arrays.sparse import CsrMatrix, Ranking
from temos.shared.arrays.storage import Bundle
from temos.shared.arrays.types import Floats, Ints, Longs
from temos.shared.core.batching import grouped, map_ahead
from temos.shared.core.documents import Document
from temos.shared.indexing.base.batch import BATCH_DOCUMENTS, Reader, TokenBatch
from temos.shared.indexing.base.entries import CorpusEntry
from temos.shared.indexing.base.splits import Split
from temos.shared.thesaurus import Thesaurus

T = TypeVar("T")


@dataclass(frozen=True)
class Memo:
    """Keeps what has been computed from an object, so that several steps can share it."""

    _computed: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def cached(self, compute: Callable[[Self], T]) -> T:
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        computed: T = self._computed[compute]
        return computed

    def inherit(self, other: Self, but: Hashable) -> Self:
        """Take over what was computed from another object, except for one step."""
        self._computed.update(other._computed)
        self._computed.pop(but, None)
        return self


@dataclass(frozen=True)
class LabelledCorpus(Memo):
    """The labelled documents that train one part of a model. Their years never fall."""

    entries: list[CorpusEntry]
    truth: CsrMatrix
    """A matrix of documents x thesaurus positions."""
    unsure: CsrMatrix
    """The descriptors that count neither for nor against each document."""
    split: Split
    thesaurus: Thesaurus
    reader: Reader
    """That of the language with the most documents."""
    pool: Executor
    """The cores that training was given. No result may depend on their number."""
    other_readers: Mapping[str, Reader] = field(default_factory=dict)
    """Those of the other languages, for a method that learns from several at once."""

    @property
    def readers(self) -> dict[str, Reader]:
        return {self.reader.language: self.reader, **self.other_readers}

    @cached_property
    def lengths(self) -> Longs:
        """The characters of each document."""
        return np.array([entry.length for entry in self.entries], np.int64)

    def reader_of(self, entry: CorpusEntry) -> Reader:
        return self.other_readers.get(entry.language, self.reader)

    def in_language(self, language: str) -> NDArray[np.bool_]:
        return np.array([self.reader_of(it).language == language for it in self.entries])

    def map(self, step: Callable[[TokenBatch], T], numbers: Longs | None = None) -> list[T]:
        """Apply a step to the documents with those numbers, or all, in batches of one language."""
        return list(self.stream(step, numbers))

    def stream(self, step: Callable[[TokenBatch], T], numbers: Longs | None = None) -> Iterator[T]:
        """Give the results of `map` one by one, where they would not fit in memory together."""

        def apply(run: list[CorpusEntry]) -> T:
            return step(self.reader_of(run[0]).read([entry.document() for entry in run]))

        entries = self.entries if numbers is None else [self.entries[n] for n in numbers]
        runs = (
            run
            for _, same in groupby(entries, self.reader_of)
            for run in grouped(((it, it.length) for it in same), BATCH_DOCUMENTS)
        )
        return map_ahead(self.pool, apply, runs)


class Trained(NamedTuple):
    part: Bundle
    """Everything that the method's scorer loads."""
    tested: Ranking
    """The suggestions for `split.tested`, from a fit that saw nothing of `split.newest`."""
    fields: Sequence[str] = ()
    """The fields of the documents that it has learned to use, the most telling first."""
    first_fit: Bundle | None = None
    """The part as it was without `split.newest`, if it has several languages."""


class Scorer(Protocol):
    def score(self, batch: TokenBatch) -> Ranking:
        """Rank thesaurus positions by probability. A row never depends on the other rows."""


class FieldValue(NamedTuple):
    field: str
    value: str
    weight: float
    """About the probability that this value alone gives the descriptor."""


@runtime_checkable
class FieldExplainer(Protocol):
    def fields(self, document: Document, descriptors: Ints) -> list[list[FieldValue]]:
        """List, for each descriptor, the values of the document's fields, heaviest first."""


@runtime_checkable
class Explainer(Protocol):
    """A `Scorer` that can say why. Each batch holds one document."""

    def support(self, batch: TokenBatch, descriptors: Ints) -> Floats:
        """Give descriptors x tokens: how much each token spoke for each descriptor."""

    def similar(self, batch: TokenBatch, descriptors: Ints) -> list[list[tuple[int, float]]]:
        """List, for each descriptor, the numbers and similarities of its nearest documents."""

    def associates(self, descriptor: int) -> list[tuple[str, float]]:
        """List the words that are typical of a descriptor's documents, heaviest first."""
