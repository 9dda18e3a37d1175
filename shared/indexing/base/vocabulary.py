"""The terms that a model knows, and documents as weighted vectors of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.hashing import empty_table, is_map, map_find, map_insert
from temos.shared.arrays.sparse import CsrMatrix
from temos.shared.arrays.storage import Hyperparameters
from temos.shared.arrays.tally import tally
from temos.shared.arrays.types import Array, Floats, Ints, Keys, Longs
from temos.shared.indexing.base.batch import TokenBatch
from temos.shared.indexing.base.terms import EVENLY, FIELD_MASK, PAIR, Counts, count_terms

MOST_TERMS = 2_000_000
SMALL_CORPUS = 2000
"""Up to this many documents, a term that only one of them has is worth keeping."""


@dataclass(frozen=True)
class TermWeighting(Hyperparameters):
    """A term weighs count ** damping x idf ** idf_power, and a pair of words that x pair_weight."""

    group = "terms"
    damping: float = 0.6
    idf_power: float = 1.4
    pair_weight: float = 0.6
    field_lengths: tuple[float, ...] = 1.0, 0.7, 1.0
    """The lengths of a vector's parts for the body, the title and the character n-grams."""
    kept_terms: int = 240
    """A document's lighter terms cost time and add no accuracy."""
    half_weight_at: float = 250
    """A document says first what it is about, so each token counts less than the one before."""
    first_weight: float = 2
    tokens_counted: int = 10_000
    gram_length: int = 5
    gram_words: int = 0
    """Only so many of a text's first words give character n-grams; with 0, all do."""

    @cached_property
    def _by_place(self) -> Floats:
        weights = self.first_weight / (1 + np.arange(self.tokens_counted) / self.half_weight_at)
        return np.append(weights, 0).astype(np.float32)

    def count(self, batch: TokenBatch, grams: bool, fading: bool = True) -> Counts:
        by_place = self._by_place if fading else EVENLY
        return count_terms(batch, self.gram_length if grams else 0, self.gram_words, by_place)


@dataclass(frozen=True)
class TermVocabulary:
    """Terms are numbered from the commonest, so that the busiest weights share cache lines."""

    table: Annotated[Keys, "*"]
    """A hash map from a term's key to its number."""
    idf: Annotated[Floats, "terms"]
    weights: Annotated[Floats, "terms"]
    has_grams: bool
    weighting: TermWeighting

    @classmethod
    def learn(cls, counts: Iterable[Counts], has_grams: bool, weighting: TermWeighting) -> Self:
        documents = 0

        def all_keys() -> Iterator[Keys]:
            nonlocal documents
            for part in counts:
                documents += len(part.indptr) - 1
                yield part.keys

        keys, frequencies = tally(all_keys())
        kept = np.flatnonzero(frequencies > (documents > SMALL_CORPUS))
        kept = kept[np.argsort(-frequencies[kept], kind="stable")[:MOST_TERMS]]
        table = empty_table(len(kept))
        map_insert(table, keys[kept])
        idf = 1 + np.log((1 + documents) / (1 + frequencies[kept]))
        by_kind = np.where(keys[kept] & PAIR, weighting.pair_weight, 1)
        weights = idf**weighting.idf_power * by_kind
        return cls(table, idf.astype(np.float32), weights.astype(np.float32), has_grams, weighting)

    def is_consistent(self) -> bool:
        return is_map(self.table, len(self))

    def __len__(self) -> int:
        return len(self.idf)

    def are_pairs(self) -> Array:
        """Tell by their discount which terms are pairs of words."""
        discounts = self.weights / self.idf**self.weighting.idf_power
        return np.less(discounts, (1 + self.weighting.pair_weight) / 2)

    def find(self, keys: Keys) -> Ints:
        """Give each key's term number, or -1."""
        return map_find(self.table, keys)

    def vectors(self, batch: TokenBatch) -> CsrMatrix:
        return self.weigh(self.weighting.count(batch, self.has_grams))

    def weigh(self, counts: Counts) -> CsrMatrix:
        """Weigh by sublinear tf x idf, and scale each field to its length."""
        terms, weights = self.find(counts.keys), np.empty(len(counts.keys), np.float32)
        indptr = np.zeros(len(counts.indptr), np.int64)
        damped = np.minimum(counts.counts, counts.counts ** np.float32(self.weighting.damping))
        lengths = np.array(self.weighting.field_lengths, np.float32)
        _weigh(counts.indptr, counts.keys, damped, self.weights, lengths, indptr, terms, weights)
        return CsrMatrix(indptr, terms, weights, len(self)).heaviest(self.weighting.kept_terms)


@kernel
def _weigh(
    indptr: Longs,
    keys: Keys,
    damped: Floats,
    term_weights: Floats,
    field_lengths: Floats,
    known_indptr: Longs,
    terms: Ints,
    weights: Floats,
) -> None:
    """Move the known terms to the front of `terms`."""
    scales = np.empty(len(field_lengths), np.float32)
    known = 0
    for row in range(len(indptr) - 1):
        for field in range(len(scales)):
            scales[field] = 1e-20
        for entry in range(indptr[row], indptr[row + 1]):
            if terms[entry] >= 0:
                weights[entry] = damped[entry] * term_weights[terms[entry]]
                scales[keys[entry] & FIELD_MASK] += weights[entry] * weights[entry]
        for field in range(len(scales)):
            scales[field] = field_lengths[field] / np.sqrt(scales[field])
        for entry in range(indptr[row], indptr[row + 1]):
            if terms[entry] >= 0:
                weights[known] = weights[entry] * scales[keys[entry] & FIELD_MASK]
                terms[known] = terms[entry]
                known += 1
        known_indptr[row + 1] = known
