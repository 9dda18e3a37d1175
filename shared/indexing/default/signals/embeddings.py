"""How near each descriptor lies to a document, in a space that is learned from the corpus."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.sparse import RUN_ROWS, CsrMatrix
from temos.shared.arrays.storage import Below, Hyperparameters
from temos.shared.arrays.types import Array, Floats, Ints
from temos.shared.indexing.default.embedding import (
    EmbeddingLearner,
    EmbeddingSchedule,
    embed,
    unit_rows,
)
from temos.shared.indexing.default.signal import (
    Candidates,
    Features,
    Mask,
    Opinion,
    ScoringInput,
    Signal,
    with_rivals,
)
from temos.shared.indexing.default.training_set import TrainingSet
from temos.shared.language.word_vectors import quantised

FEWEST_DOCUMENTS = 5000
MOST_TERMS = 300_000
AMPLE_DOCUMENTS = 30_000
FOR_FEW = EmbeddingSchedule(passes=6, last_passes=3, sharpness=12, dropout=0.55)
"""A smaller corpus is soon learned by heart, and can afford more passes."""
CELLS_AT_ONCE = 1 << 22
_BYTE = 127


@dataclass(frozen=True)
class EmbeddingHyperparameters(Hyperparameters):
    group = "embeddings"
    terms: int = 128
    """A document is the sum of so many of its heaviest words and n-grams."""
    steps: float = 320
    """Unit vectors are rounded to so many steps, which makes their products exact in any batch."""
    sharpness: float = EmbeddingSchedule.sharpness
    proposals: int = 30
    weight: float = 0.35
    usual_log_share: float = -3.5
    """A descriptor's log-odds move by `weight` x how far its log-softmax is from this."""


@dataclass(frozen=True)
class EmbeddingSignal(Signal):
    name = "embeddings"
    uses_one_core = True
    scales: Annotated[Floats, "embedded"]
    terms: Annotated[Array, "embedded dimensions"]
    """Each row is in bytes, in steps of its scale."""
    rows: Annotated[Ints, "terms", Below("embedded", least=-1)]
    descriptors: Annotated[Array, "concepts dimensions"]
    """One that no example has is all 0."""
    biases: Annotated[Floats, "concepts"]
    """The logarithm of each descriptor's chance of being a rival in a step of learning."""
    hyper: EmbeddingHyperparameters

    @classmethod
    def fit(cls, training: TrainingSet, used: Mask) -> Self | None:
        if len(training.corpus.truth) < FEWEST_DOCUMENTS or not training.of_records:
            return None
        schedule = FOR_FEW if len(training.corpus.truth) < AMPLE_DOCUMENTS else EmbeddingSchedule()
        hyper, truth = EmbeddingHyperparameters(sharpness=schedule.sharpness), training.truth
        rows, last = training.cached(_rows), training.cached(_last_fit)
        if last and used.all():
            # The documents that the last fit left out catch up.
            learner, late = last.pop()
            every = np.arange(len(used))
            passes = [np.concatenate([every, late, late]), *[every] * (schedule.last_passes - 1)]
        else:
            width = int(rows.max(initial=0)) + 1
            parts = (_inputs(it, rows, width, hyper) for _, it in training.vectors.runs())
            room = np.minimum(training.vectors.lengths, hyper.terms).sum()
            vectors = CsrMatrix.collected(parts, room, width)
            learner = EmbeddingLearner(vectors, truth, schedule)
            passes = [np.flatnonzero(used)] * schedule.passes
            last[:] = [(learner, np.flatnonzero(~used))]
        for examples in passes:
            learner.learn(examples, training.sample_weights)

        uses = np.bincount(truth.only(used).indices, minlength=truth.width)
        absent = np.exp(-schedule.drawn / truth.width - schedule.batch * uses / used.sum())
        terms, scales = quantised(learner.terms)
        descriptors = np.zeros(learner.descriptors.shape, np.int8)
        for start in range(0, truth.width, RUN_ROWS):
            run = slice(start, start + RUN_ROWS)
            descriptors[run] = _rounded(learner.descriptors[run], hyper) * (uses[run, None] > 0)
        return cls(scales, terms, rows, descriptors, np.log1p(-absent).astype(np.float32), hyper)

    @cached_property
    def _known(self) -> tuple[Ints, Floats, Floats]:
        known = np.flatnonzero(self.descriptors.any(axis=1)).astype(np.int32)
        biases = self.biases[known] * np.float32(self.hyper.steps**2 / self.hyper.sharpness)
        return known, self.descriptors[known].astype(np.float32), biases

    def _documents(self, given: ScoringInput) -> Floats:
        inputs = _inputs(given.vectors, self.rows, len(self.scales), self.hyper)
        scaled = inputs.with_data(inputs.data * self.scales[inputs.indices])
        return _rounded(embed(scaled, self.terms), self.hyper)

    def propose(self, given: ScoringInput) -> Ints:
        return given.cached(self._nearest)

    def _nearest(self, given: ScoringInput) -> Ints:
        documents, (known, table, biases) = given.cached(self._documents), self._known
        best = np.full((len(documents), self.hyper.proposals), -1, np.int32)
        size = 1 + CELLS_AT_ONCE // (1 + len(known))
        for start in range(0, len(best), size):
            _highest(documents[start : start + size] @ table.T, biases, best[start : start + size])
        best[~documents.any(axis=1)] = -1
        return np.append(known, np.int32(-1))[best]

    def screen(self, given: ScoringInput, pool: Ints) -> Opinion:
        hyper, cosines = self.hyper, np.zeros(pool.shape, np.float32)
        _products(given.cached(self._documents), self.descriptors, pool, cosines)
        cosines /= np.float32(hyper.steps**2)
        logits = hyper.sharpness * cosines + self.biases[pool]
        total = (np.exp(logits) * (pool >= 0)).sum(axis=1, keepdims=True)
        shares = logits - np.log1p(total)
        values = {"embedding": cosines, "embedding share": shares}
        return Opinion(hyper.weight * (shares - hyper.usual_log_share), values=values)

    def features(self, given: ScoringInput, candidates: Candidates) -> Features:
        descriptors, chances, values = candidates
        vectors = self.descriptors[descriptors] / np.float32(self.hyper.steps)
        centres = np.einsum("nk,nkd->nd", chances, vectors)
        company = np.einsum("nd,nkd->nk", centres, vectors) - chances
        return with_rivals("embedding", values["embedding"]) | {
            "embedding share": values["embedding share"],
            "embedding company": company / (chances.sum(axis=1, keepdims=True) + 1e-6),
        }


def _last_fit(training: TrainingSet) -> list[tuple[EmbeddingLearner, Array]]:
    return []


def _rows(training: TrainingSet) -> Ints:
    """Number the commonest terms that are not pairs of words."""
    kept = np.flatnonzero(~training.vocabulary.are_pairs())[:MOST_TERMS]
    rows = np.full(len(training.vocabulary), -1, np.int32)
    rows[kept] = np.arange(len(kept))
    return rows


def _inputs(
    vectors: CsrMatrix, rows: Ints, width: int, hyper: EmbeddingHyperparameters
) -> CsrMatrix:
    numbered = CsrMatrix(vectors.indptr, rows[vectors.indices], vectors.data, width)
    return numbered.where(numbered.indices >= 0).heaviest(hyper.terms)


def _rounded(vectors: Floats, hyper: EmbeddingHyperparameters) -> Floats:
    rounded: Floats = np.rint(unit_rows(vectors)[0] * np.float32(hyper.steps)).clip(-_BYTE, _BYTE)
    return rounded


@kernel
def _products(documents: Floats, descriptors: Array, pool: Ints, products: Floats) -> None:
    whole = documents.astype(np.int16)
    for row in range(len(pool)):
        own = whole[row]
        for place in range(pool.shape[1]):
            if pool[row, place] >= 0:
                total, other = np.int32(0), descriptors[pool[row, place]]
                for column in range(len(own)):
                    total = np.int32(total + np.int32(own[column]) * np.int32(other[column]))
                products[row, place] = total


@kernel
def _highest(scores: Floats, biases: Floats, best: Ints) -> None:
    """Keep each row's best columns in order, by insertion, which few of them ever need."""
    last = best.shape[1] - 1
    for row in range(len(scores) if last >= 0 else 0):
        kept = np.full(last + 1, -np.inf, np.float32)
        least = kept[last]
        for column in range(len(biases)):
            score = scores[row, column] + biases[column]
            if score > least:
                place = last
                while place > 0 and kept[place - 1] < score:
                    kept[place], best[row, place] = kept[place - 1], best[row, place - 1]
                    place -= 1
                kept[place], best[row, place] = score, column
                least = kept[last]
