"""The margin of each descriptor's linear classifier."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from temos.shared.arrays.sparse import CsrMatrix, Ranking
from temos.shared.arrays.storage import Hyperparameters
from temos.shared.arrays.types import Ints, Longs
from temos.shared.indexing.base.batch import BATCH_DOCUMENTS
from temos.shared.indexing.default.signal import (
    Candidates,
    Features,
    Mask,
    Opinion,
    ScoringInput,
    Signal,
    union,
    with_rivals,
)
from temos.shared.indexing.default.signals.neighbours import NeighbourSignal
from temos.shared.indexing.default.svm import Classifiers, Effort, Solver
from temos.shared.indexing.default.training_set import TrainingSet

THOROUGH = Effort(4), Effort(3)
"""That of a first fit, and of one that goes on from it."""
QUICK = Effort(3, 0.04, 0.03, forgets=True), Effort(3, 0.03, 0.03)
MOST_PROPOSALS = 50_000_000
"""Where the examples would get more in all, each gets only its likeliest."""
TERM_SHARE = 0.25
"""An example that is a term of the thesaurus is like few others, and gets this share of them."""
REVERSE_NEIGHBOURS, REVERSE_PROPOSALS = 30, 12


@dataclass(frozen=True)
class ClassifierHyperparameters(Hyperparameters):
    group = "classifiers"
    cost: float = 0.5
    """The lower this C is, the less one document can move a classifier."""
    margin_weight: float = 3
    padding_margin: float = -2
    """A row with too few candidates is filled with this margin."""


FOR_TITLES = ClassifierHyperparameters(cost=0.2)


@dataclass(frozen=True)
class ClassifierSignal(Signal):
    name = "classifiers"
    classifiers: Classifiers
    hyper: ClassifierHyperparameters

    @classmethod
    def fit(cls, training: TrainingSet, used: Mask) -> Self:
        hyper = FOR_TITLES if training.of_titles else ClassifierHyperparameters()
        last = training.cached(_last_lessons)
        if goes_on := bool(last and used.all()):
            last[0].take_in_the_held_out()
        else:
            last[:] = [_Lessons(training, used)]
        costs = used * training.sample_weights * np.float32(hyper.cost)
        effort = (QUICK if training.is_ample else THOROUGH)[goes_on]
        return cls(last[0].solver.fit(costs, effort, training.corpus.pool), hyper)

    def screen(self, given: ScoringInput, pool: Ints) -> Opinion:
        margins = self.classifiers.margins(given.vectors, pool)
        return Opinion(self.hyper.margin_weight * margins, values={"margin": margins})

    def features(self, given: ScoringInput, candidates: Candidates) -> Features:
        padding, margins = candidates.descriptors < 0, candidates.values["margin"]
        return with_rivals("margin", np.where(padding, self.hyper.padding_margin, margins))


class _Lessons:
    """A descriptor's negative examples are those for which the neighbours propose it wrongly.

    Only the documents of a fit may propose, or the held-out ones would shape its classifiers.
    """

    def __init__(self, training: TrainingSet, used: Mask) -> None:
        self._training, self._held_out = training, np.flatnonzero(~used)
        neighbours = NeighbourSignal.fit(training, used)

        years = np.pad(training.years, (0, len(used) - len(training.years)))

        def search(batch: tuple[slice, CsrMatrix]) -> tuple[CsrMatrix, Ranking]:
            rows, vectors = batch
            found = neighbours.search(vectors, years[rows])
            asked = ~used[rows], slice(REVERSE_NEIGHBOURS)
            near = Ranking(found.near.indices[asked], found.near.scores[asked])
            kinds = np.hsplit(found.proposals, [neighbours.hyper.from_neighbours])
            for kind in kinds:
                first_term = max(len(training.years) - rows.start, 0)
                kind[first_term:, math.ceil(TERM_SHARE * kind.shape[1]) :] = -1
            share = MOST_PROPOSALS / (len(used) * found.proposals.shape[1])
            listed = union(*(kind[:, : math.ceil(share * kind.shape[1])] for kind in kinds))
            return self._wrong(listed, rows.start), near

        against, near = zip(*training.corpus.pool.map(search, training.vectors.runs()), strict=True)
        self._near = Ranking(*map(np.concatenate, zip(*near, strict=True))).tocsr(len(used))
        self._against = CsrMatrix.vstack(against)
        del against
        examples = _signed(training.truth, 1).transpose().beside(self._against.transpose())
        self.solver = Solver(training.vectors, examples)

    def take_in_the_held_out(self) -> None:
        """Search again for them alone, since the newest documents are each other's neighbours.

        To the rest they propose as to their own neighbours, which spares a search of the corpus.
        """
        training, late = self._training, self._held_out
        listed = self._near.transpose().best(training.truth.take(late), REVERSE_PROPOSALS).indices
        listed[self._against.at(listed) != 0] = -1
        listed[late] = -1
        neighbours = NeighbourSignal.fit(training, np.ones(len(listed), np.bool_))

        def search(rows: Longs) -> CsrMatrix:
            found = neighbours.search(training.vectors.take(rows), training.years[rows])
            own = union(found.proposals)
            for known in (training.truth, training.corpus.unsure, self._against):
                own[known.take(rows).at(own) != 0] = -1
            return _negatives(own, training.truth.width)

        runs = np.array_split(late, 1 + len(late) // BATCH_DOCUMENTS)
        more = CsrMatrix.vstack([*training.corpus.pool.map(search, runs)]).transpose()
        self.solver.add(replace(more, indices=late[more.indices].astype(np.int32)))
        self.solver.add(self._wrong(listed).transpose())

    def _wrong(self, listed: Ints, first: int = 0) -> CsrMatrix:
        """The rows are those of the examples from `first` on."""
        truth, unsure = self._training.truth, self._training.corpus.unsure
        listed[truth.between(first, first + len(listed)).at(listed) > 0] = -1
        if first < len(unsure):
            unsure = unsure.between(first, first + len(listed))
            listed[: len(unsure)][unsure.at(listed[: len(unsure)]) > 0] = -1
        return _negatives(listed, truth.width)


def _negatives(listed: Ints, width: int) -> CsrMatrix:
    return _signed(Ranking(listed, np.zeros(listed.shape, np.float32)).tocsr(width), -1)


def _signed(examples: CsrMatrix, sign: int) -> CsrMatrix:
    return replace(examples, data=np.full(len(examples.data), sign, np.int8))


def _last_lessons(training: TrainingSet) -> list[_Lessons]:
    return []
