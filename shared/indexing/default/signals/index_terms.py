"""How like a record is spelt the nearest of each class's captions, index terms and notes."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from temos.shared.arrays.hashing import find_sorted
from temos.shared.arrays.sparse import CsrMatrix, Ranking
from temos.shared.arrays.storage import Below, Hyperparameters
from temos.shared.arrays.types import Floats, Ints, Keys
from temos.shared.core.documents import Document
from temos.shared.indexing.base.batch import batched
from temos.shared.indexing.base.vocabulary import TermVocabulary
from temos.shared.indexing.default.listed_terms import index_terms, note_clauses, preferred_terms
from temos.shared.indexing.default.signal import (
    Candidates,
    Features,
    Mask,
    Opinion,
    ScoringInput,
    Signal,
    with_rivals,
)
from temos.shared.indexing.default.signals.spelling import count_grams
from temos.shared.indexing.default.training_set import TrainingSet, term_readers


@dataclass(frozen=True)
class IndexTermHyperparameters(Hyperparameters):
    group = "index terms"
    nearest: int = 150
    proposals: int = 20
    weight: float = 3
    """A cosine times this is added to the log-odds."""
    chance: float = 0.5
    """A class is right about so often x the squared cosine, whatever the corpus says."""


@dataclass(frozen=True)
class IndexTermSignal(Signal):
    """It has n-grams of its own, since the vocabulary drops those that only one term has."""

    name = "index terms"
    keys: Annotated[Keys, "index_grams"]
    vectors: Annotated[CsrMatrix, "index_grams index_terms"]
    classes: Annotated[Ints, "index_terms", Below("concepts")]
    hyper: IndexTermHyperparameters

    @classmethod
    def fit(cls, training: TrainingSet, used: Mask) -> Self | None:
        return training.cached(cls._of) if training.of_classes and training.label_counts else None

    @classmethod
    def _of(cls, training: TrainingSet) -> Self:
        thesaurus, vocabulary = training.corpus.thesaurus, training.vocabulary
        classes, parts = [], []
        for language, reader in term_readers(training.corpus).items():
            kinds = preferred_terms, index_terms, note_clauses
            listed = [it for kind in kinds for it in kind(thesaurus, language)]
            classes += [position for position, _ in listed]
            for run in batched(Document("", "", term) for _, term in listed):
                parts.append(count_grams(reader.read(run), vocabulary.weighting.gram_length))
        grams = _weighed(CsrMatrix.vstack(parts), vocabulary)
        keys, numbers = np.unique(grams.indices, return_inverse=True)
        vectors = CsrMatrix(grams.indptr, numbers.astype(np.int32), grams.data, len(keys))
        hyper = IndexTermHyperparameters()
        return cls(keys, vectors.transpose(), np.array(classes, np.int32), hyper)

    def _nearest(self, given: ScoringInput) -> Ranking:
        """Rank the classes by their nearest terms. A class that comes again is -1."""
        vocabulary = given.vocabulary
        grams = _weighed(count_grams(given.batch, vocabulary.weighting.gram_length), vocabulary)
        numbers = find_sorted(self.keys, grams.indices)
        known = CsrMatrix(grams.indptr, numbers, grams.data, len(self.keys)).where(numbers >= 0)
        terms, cosines = known.best(self.vectors, self.hyper.nearest)
        classes = np.where(terms < 0, np.int32(-1), self.classes[terms])
        rows, order = np.arange(len(terms))[:, None], classes.argsort(kind="stable")
        is_repeated = np.diff(classes[rows, order], prepend=-1) == 0
        classes[rows, order] = np.where(is_repeated, -1, classes[rows, order])
        return Ranking(classes, cosines)

    def propose(self, given: ScoringInput) -> Ints:
        return given.cached(self._nearest).indices[:, : self.hyper.proposals]

    def screen(self, given: ScoringInput, pool: Ints) -> Opinion:
        hyper, cosines = (
            self.hyper,
            given.cached(self._nearest).tocsr(len(given.thesaurus)).at(pool),
        )
        return Opinion(hyper.weight * cosines, hyper.chance * cosines**2, {"index term": cosines})

    def features(self, given: ScoringInput, candidates: Candidates) -> Features:
        return with_rivals("index term", candidates.values["index term"])


def _weighed(grams: CsrMatrix, vocabulary: TermVocabulary) -> CsrMatrix:
    """An n-gram that the vocabulary lacks is as rare as its last."""
    idf: Floats = vocabulary.idf[vocabulary.find(grams.indices)]
    return grams.with_data(np.log1p(grams.data) * idf).normalize()
