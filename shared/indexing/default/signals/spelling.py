"""How much of each descriptor's preferred term a record spells, even inside longer words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from temos.shared.arrays.sparse import CsrMatrix
from temos.shared.arrays.storage import Hyperparameters
from temos.shared.arrays.types import Floats, Ints
from temos.shared.indexing.base.batch import TokenBatch
from temos.shared.indexing.base.terms import FIELD_MASK, GRAM, Counts, count_terms
from temos.shared.indexing.default.signal import (
    Candidates,
    Features,
    Mask,
    Opinion,
    ScoringInput,
    Signal,
)
from temos.shared.indexing.default.training_set import TrainingSet


@dataclass(frozen=True)
class SpellingHyperparameters(Hyperparameters):
    group = "spelling"
    proposals: int = 8
    chance: float = 0.08
    """A label is right about so often for no other reason than that a title spells it."""
    from_whole_text: int = 0
    """So many are proposed by all of a text, where its vector has only its opening's n-grams."""


FOR_ABSTRACTS = SpellingHyperparameters(from_whole_text=12)


@dataclass(frozen=True)
class SpellingSignal(Signal):
    name = "spelling"
    shares: Annotated[CsrMatrix, "terms concepts"]
    """The share of a label that each of its character n-grams carries."""
    hyper: SpellingHyperparameters

    @classmethod
    def fit(cls, training: TrainingSet, used: Mask) -> Self | None:
        if not training.label_counts:
            return None
        hyper = SpellingHyperparameters() if training.of_titles else FOR_ABSTRACTS
        return cls(training.cached(_shares), hyper)

    @cached_property
    def _log_sizes(self) -> Floats:
        """A label with few n-grams is spelt by chance."""
        counts = np.bincount(self.shares.indices, minlength=self.shares.width)
        sizes: Floats = np.log1p(counts).astype(np.float32)
        return sizes

    def propose(self, given: ScoringInput) -> Ints:
        found = _present(given.vectors).best(self.shares, self.hyper.proposals).indices
        if count := self.hyper.from_whole_text:
            return np.hstack([found, given.cached(_all_grams).best(self.shares, count).indices])
        return found

    def screen(self, given: ScoringInput, pool: Ints) -> Opinion:
        spelt = _present(given.vectors).product_at(self.shares, pool)
        values = {"spelt": spelt}
        if self.hyper.from_whole_text:
            values["spelt anywhere"] = given.cached(_all_grams).product_at(self.shares, pool)
        return Opinion(
            chance=self.hyper.chance * np.mean([*values.values()], 0) ** 2, values=values
        )

    def features(self, given: ScoringInput, candidates: Candidates) -> Features:
        sizes = self._log_sizes[candidates.descriptors]
        spelt = {name: it for name, it in candidates.values.items() if name.startswith("spelt")}
        return spelt | {"label size": sizes}


def _shares(training: TrainingSet) -> CsrMatrix:
    counts = CsrMatrix.vstack([CsrMatrix(*part, width=0) for part in training.label_counts])
    grams = Counts(*counts.where(counts.indices & FIELD_MASK == GRAM).parts)
    vectors, truth = training.vocabulary.weigh(grams), training.truth
    by_term = vectors.with_data(vectors.data**2).transpose()
    descriptors = truth.indices[-len(counts) :][by_term.indices]
    return CsrMatrix(by_term.indptr, descriptors, by_term.data, truth.width)


def count_grams(batch: TokenBatch, length: int) -> CsrMatrix:
    """Give the character n-grams of whole texts, with their keys as columns."""
    counts = CsrMatrix(*count_terms(batch, length), width=0)
    return counts.where(counts.indices & FIELD_MASK == GRAM)


def _all_grams(given: ScoringInput) -> CsrMatrix:
    """Count every n-gram of the texts, so that one that comes only once counts less."""
    vocabulary = given.vocabulary
    grams = count_grams(given.batch, vocabulary.weighting.gram_length)
    terms = vocabulary.find(grams.indices)
    strengths = grams.data / (grams.data + np.float32(0.5))
    return CsrMatrix(grams.indptr, terms, strengths, len(vocabulary)).where(terms >= 0)


def _present(vectors: CsrMatrix) -> CsrMatrix:
    return vectors.with_data(np.ones(len(vectors.data), np.float32))
