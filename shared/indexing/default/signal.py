"""What a signal is: one source of evidence on which descriptors a document has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from temos.shared.arrays.sparse import CsrMatrix
from temos.shared.arrays.types import Array, Floats, Ints
from temos.shared.indexing.base.batch import TokenBatch
from temos.shared.indexing.base.method import LabelledCorpus, Memo
from temos.shared.indexing.base.vocabulary import TermVocabulary
from temos.shared.indexing.default.training_set import Gatherer, TrainingSet
from temos.shared.thesaurus import Thesaurus

Mask = NDArray[np.bool_]
Features = dict[str, Array]
"""Each feature is documents x candidates, or can be broadcast to that."""


class CorpusStatistics(NamedTuple):
    documents: int
    latest_year: int
    uses: Annotated[Floats, "concepts"]
    """The number of documents that have each descriptor."""


@dataclass(frozen=True)
class ScoringInput(Memo):
    """A batch of documents as the signals see it."""

    batch: TokenBatch
    vocabulary: TermVocabulary
    vectors: CsrMatrix
    years: Ints
    """A document of a later or unknown date counts as one of the corpus's newest."""
    thesaurus: Thesaurus
    corpus: CorpusStatistics
    languages: Sequence[str] = ()
    """Those of the corpus, the largest first. Format 1 did not record its one language."""


class Opinion(NamedTuple):
    """What a signal thinks of some descriptors. The signals' opinions are added up."""

    log_odds: Floats | float = 0
    chance: Floats | float = 0
    """In screening, the probability that a descriptor is right whatever the corpus says."""
    values: Mapping[str, Array] = {}
    """Arrays of documents x descriptors, which `Candidates.values` hands on."""


class Candidates(NamedTuple):
    """Documents x the descriptors that passed screening, best first. Short rows end in -1."""

    descriptors: Ints
    chances: Floats
    """The prior probabilities, which the reranker corrects."""
    values: Features


class Signal:
    """A signal is a frozen dataclass, whose fields `Bundle` saves, loads and checks.

    It needs only `fit` and `features`. Scoring calls the last five methods in their order here.
    """

    name: ClassVar[str]
    uses_one_core: ClassVar[bool] = False
    """Such a signal is fitted beside the others, and must give the pool no work of its own."""

    @classmethod
    def gatherer(cls, corpus: LabelledCorpus) -> Gatherer | None:
        """Give a step to apply while the corpus is read, for `TrainingSet.gathered`."""
        return None

    @classmethod
    def fit(cls, training: TrainingSet, used: Mask) -> Self | None:
        """Learn from the marked examples alone, or give None to stay out of this model.

        It is called for each fold and then for all examples. `training.cached` keeps shared work.
        """
        raise NotImplementedError

    def expand(self, given: ScoringInput) -> ScoringInput:
        """Improve the input before any signal scores it."""
        return given

    def propose(self, given: ScoringInput) -> Ints | None:
        """Give each document some descriptors for the pool, with -1 for none."""
        return None

    def screen(self, given: ScoringInput, pool: Ints) -> Opinion:
        """Say cheaply what the corpus makes of the pool. The likeliest become candidates."""
        return Opinion()

    def judge(self, given: ScoringInput, descriptors: Ints) -> Opinion:
        """Say what the thesaurus alone makes of the candidates."""
        return Opinion()

    def features(self, given: ScoringInput, candidates: Candidates) -> Features:
        """Give the reranker features, under names that no other signal has."""
        raise NotImplementedError


def union(*proposals: Ints) -> Ints:
    """Join each document's proposals. Repeated descriptors become -1."""
    pool = np.sort(np.concatenate(proposals, axis=1), axis=1)
    pool[:, 1:][pool[:, 1:] == pool[:, :-1]] = -1
    return pool


def with_rivals(name: str, values: Array) -> Features:
    """Give a feature along with each document's best and fifth best value of it."""
    ordered = np.sort(values)
    return {name: values, f"best {name}": ordered[:, -1:], f"fifth {name}": ordered[:, -5:-4]}
