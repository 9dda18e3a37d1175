"""The thresholds and weights that suit a corpus, found one at a time on held-out documents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from temos.shared.arrays.sparse import CsrMatrix, Ranking
from temos.shared.arrays.types import Keys, Longs
from temos.shared.core.documents import Progress
from temos.shared.indexing.base.batch import Reader, TokenBatch
from temos.shared.indexing.base.method import LabelledCorpus
from temos.shared.indexing.base.words import WordSample
from temos.shared.indexing.jrc.associates import cut, document_associates, weigh
from temos.shared.indexing.jrc.frequencies import Frequencies, multiword_terms
from temos.shared.indexing.jrc.parameters import THESIS, Formula, Parameters
from temos.shared.indexing.jrc.scoring import Comparer
from temos.shared.metrics.measures import f_at, mean
from temos.shared.metrics.predictions import Predictions

SAMPLE = 3000
"""Multi-word terms are sought in so many documents."""
LEAST_GAIN = 0.001

Choices = Mapping[str, Sequence[Any]]

START = Parameters(least_likelihood=10, least_weight=0, least_associates=1, least_in_common=1)
CHOICES: Choices = {
    "multiword_terms": [False, True],
    "least_likelihood": [0.15, 10, 20, 40],
    "training_title": [1, 2, 4, 8],
    "most_associates": [100, 200, 400],
    "least_weight": [0, 0.25, 0.5, 1, 2, 4, 8, 30],
    "least_associates": [1, 4, 10],
    "least_in_common": [1, 2, 4, 8],
    "idf": [False, True],
    "formula": list(Formula),
    "title": [1, 2, 4, 8, 16],
    "preamble": [0.5, 1, 1.5],
    "appendix": [0.3, 0.7, 1, 1.4],
    "chapter": [0.5, 1],
}


def weighted(batch: TokenBatch, reader: Reader, by_section: Mapping[str, float]) -> TokenBatch:
    """Multiply a batch's weights by those of its sections."""
    weights = reader.read(batch.documents, by_section).weights
    return replace(batch, weights=batch.weights * weights)


class AssociateTrainer:
    """Reads a corpus once, and then learns from any part of it with any parameters."""

    def __init__(self, corpus: LabelledCorpus, with_multiword_terms: bool) -> None:
        self.corpus = corpus
        older = np.setdiff1d(np.arange(len(corpus.entries)), corpus.split.newest)
        sample = older[:: len(older) // SAMPLE + 1] if with_multiword_terms else older[:0]
        self.multiword: Keys = multiword_terms(corpus.map(lambda batch: batch.tokens, sample))
        read = corpus.map(lambda batch: (self._frequencies(batch), WordSample.of(batch)))
        self.frequencies = Frequencies.join([frequencies for frequencies, _ in read])
        self._samples = [words for _, words in read]
        self._weigh = lru_cache(maxsize=4)(self._weigh_anew)
        self._read = lru_cache(maxsize=2)(self._read_anew)

    def associates(self, parameters: Parameters, without: Longs) -> CsrMatrix:
        """Learn a matrix of descriptors x terms from all documents except `without`."""
        learning = replace(
            THESIS,
            least_likelihood=parameters.least_likelihood,
            training_title=parameters.training_title,
            multiword_terms=parameters.multiword_terms,
        )
        weighed = self._weigh(learning, tuple(without.tolist()))
        return cut(weighed, len(self.frequencies.terms), parameters)

    def rank(self, parameters: Parameters, without: Longs, numbers: Longs) -> Ranking:
        counts = self._read(tuple(parameters.section_weights.items()), tuple(numbers.tolist()))
        return Comparer(self.associates(parameters, without), parameters).rank(counts)

    def f_at_5(self, parameters: Parameters, without: Longs, numbers: Longs) -> float:
        ranking, truth = self.rank(parameters, without, numbers), self.corpus.truth.take(numbers)
        predictions = Predictions(ranking, ranking.indices >= 0, truth)
        return mean(f_at(predictions, 5))

    def spellings(self, terms: Keys) -> list[str]:
        """Give a word of the corpus for each term, and "" for a multi-word term."""
        words: dict[int, str] = {}
        for hashes, letters, *_ in self._samples:
            words.update(zip(hashes.tolist(), letters.lower().split("\n"), strict=False))
        return [words.get(term, "") for term in terms.tolist()]

    def _frequencies(self, batch: TokenBatch) -> Frequencies:
        return Frequencies.of(batch, self.multiword)

    def _weigh_anew(self, parameters: Parameters, without: tuple[int, ...]) -> Ranking:
        counts = self.frequencies.counts
        used = ~np.isin(np.arange(len(counts)), without)[counts.row]
        if not parameters.multiword_terms:
            used &= ~np.isin(self.frequencies.terms, self.multiword)[counts.indices]
        return weigh(document_associates(self.frequencies, used, parameters), self.corpus.truth)

    def _read_anew(
        self, weights: tuple[tuple[str, float], ...], numbers: tuple[int, ...]
    ) -> CsrMatrix:
        terms, reader = self.frequencies.terms, self.corpus.reader
        parts = self.corpus.map(
            lambda batch: self._frequencies(weighted(batch, reader, dict(weights))).over(terms),
            np.array(numbers, np.int64),
        )
        return CsrMatrix.vstack([CsrMatrix.of_sets([], len(terms)), *parts])


def fit(
    start: Parameters,
    choices: Choices,
    objective: Callable[[Parameters], float],
    progress: Progress,
) -> Parameters:
    """Try each parameter's choices in turn, and keep a change that clearly helps."""
    best, objective = start, cache(objective)
    for step, (name, values) in enumerate(choices.items()):
        progress("Fitting thresholds", 0.2 + 0.7 * step / len(choices))
        to_beat = objective(best) + LEAST_GAIN
        rival = max((replace(best, **{name: value}) for value in values), key=objective)
        if objective(rival) > to_beat:
            best = rival
    return best
