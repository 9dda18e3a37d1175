"""Joins the signals: their proposals into candidates, and their opinions into a prior."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from temos.shared.arrays.storage import Bundle, Hyperparameters
from temos.shared.arrays.types import Array, Floats, Ints, Longs
from temos.shared.core.errors import InputError
from temos.shared.indexing.base.batch import TokenBatch
from temos.shared.indexing.base.network import sigmoid
from temos.shared.indexing.base.vocabulary import TermVocabulary
from temos.shared.indexing.default.dates import OPENING, years_of
from temos.shared.indexing.default.signal import (
    Candidates,
    CorpusStatistics,
    Features,
    ScoringInput,
    Signal,
    union,
)
from temos.shared.indexing.default.signals import SIGNALS
from temos.shared.indexing.default.training_set import TrainingSet
from temos.shared.thesaurus import Thesaurus


@dataclass(frozen=True)
class PriorHyperparameters(Hyperparameters):
    group = "prior"
    candidates: int = 40
    year_within: int = OPENING
    intercept: float = 0.5
    full_weight_documents: float = 100
    """With fewer documents, the thesaurus weighs most in screening."""
    half_trust_documents: float = 10
    half_trust_uses: float = 1
    """What the corpus says of a descriptor that it uses so often counts half."""
    label_discount: float = 0.5
    """A label loses at most this share of its probability to what the corpus knows."""
    half_discount_uses: float = 10
    least_chance: float = 1e-5


FOR_RECORDS = PriorHyperparameters(candidates=64)


class FeatureTable(NamedTuple):
    """Documents x candidates. Short rows end in descriptor -1."""

    descriptors: Ints
    prior: Floats
    """The log-odds that the reranker corrects."""
    features: Floats

    @classmethod
    def of(cls, descriptors: Ints, features: Features, names: Sequence[str]) -> Self:
        stacked = np.empty((*descriptors.shape, len(names)), np.float32)
        for number, name in enumerate(names):
            stacked[..., number] = features[name]
        return cls(descriptors, features["prior"], stacked)

    def take(self, rows: Array) -> "FeatureTable":
        return FeatureTable(self.descriptors[rows], self.prior[rows], self.features[rows])


@dataclass(frozen=True)
class Ensemble:
    signals: dict[str, Signal]
    corpus: CorpusStatistics
    hyper: PriorHyperparameters
    languages: list[str]

    @classmethod
    def fit(cls, training: TrainingSet, without: Longs) -> Self:
        used = np.ones(len(training.truth), np.bool_)
        used[without] = False
        truth = training.corpus.truth.only(used)
        uses = np.bincount(truth.indices, minlength=truth.width).astype(np.float32)
        latest = int(training.years[truth.lengths > 0].max(initial=0))
        pool = training.corpus.pool
        beside = {it: pool.submit(it.fit, training, used) for it in SIGNALS if it.uses_one_core}
        fits = {it: it.fit(training, used) for it in SIGNALS if it not in beside}
        fits |= {kind: fit.result() for kind, fit in beside.items()}
        return cls(
            {kind.name: signal for kind in SIGNALS if (signal := fits[kind])},
            CorpusStatistics(len(truth), latest, uses),
            FOR_RECORDS if training.of_records else PriorHyperparameters(),
            list(training.corpus.readers),
        )

    @classmethod
    def load(cls, part: Bundle) -> Self:
        kinds = {kind.name: kind for kind in SIGNALS}
        if set(part.constants["signals"]) - kinds.keys():
            raise InputError("this model was made by a newer temos; upgrade temos, or train again")
        return cls(
            {name: part.load(name, kinds[name]) for name in part.constants["signals"]},
            part.load("corpus", CorpusStatistics),
            part.hyperparameters(PriorHyperparameters),
            part.constants.get("languages", []),
        )

    def save(self, part: Bundle) -> None:
        part.constants.update(signals=list(self.signals), languages=self.languages)
        for name, record in {**self.signals, "corpus": self.corpus, "prior": self.hyper}.items():
            part.save(name, record)

    def years(self, batch: TokenBatch) -> Ints:
        return years_of(batch.documents, self.hyper.year_within)

    def input(
        self, batch: TokenBatch, vocabulary: TermVocabulary, years: Ints, thesaurus: Thesaurus
    ) -> ScoringInput:
        latest = np.int32(self.corpus.latest_year)
        years = np.where(years > 0, np.minimum(years, latest), latest)
        vectors, corpus = vocabulary.vectors(batch), self.corpus
        return ScoringInput(batch, vocabulary, vectors, years, thesaurus, corpus, self.languages)

    def features(self, given: ScoringInput) -> tuple[Ints, Features]:
        """Choose each document's candidates, and give them with all their features."""
        for signal in self.signals.values():
            given = signal.expand(given)
        candidates, batch = self.candidates(given), given.batch
        chances, least = candidates.chances, self.hyper.least_chance
        features = {
            "prior": np.log((chances + least) / (1 + least - chances)),
            "rank": np.log1p(np.arange(chances.shape[1])),
            "expected descriptors": chances.sum(axis=1, keepdims=True),
            "titled": (batch.title_ends > batch.tokens.indptr[:-1])[:, None],
        }
        for signal in self.signals.values():
            features |= signal.features(given, candidates)
        return candidates.descriptors, features

    def candidates(self, given: ScoringInput) -> Candidates:
        signals, hyper = self.signals.values(), self.hyper
        pool = union(*(found for it in signals if (found := it.propose(given)) is not None))
        screened = [signal.screen(given, pool) for signal in signals]
        learned = sigmoid(_total(it.log_odds for it in screened) + hyper.intercept)
        weight = min(1.0, self.corpus.documents / hyper.full_weight_documents)
        rough = _total([weight * learned, *(it.chance for it in screened)])
        order = np.where(pool < 0, 1, -rough).argsort(kind="stable")
        best = np.arange(len(pool))[:, None], order[:, : hyper.candidates]
        descriptors = pool[best]

        judged = [signal.judge(given, descriptors) for signal in signals]
        values = {name: array[best] for it in screened for name, array in it.values.items()}
        values |= {name: array for it in judged for name, array in it.values.items()}
        named = sigmoid(_total(it.log_odds for it in judged))
        return Candidates(descriptors, self._either(learned[best], named, descriptors), values)

    def _either(self, learned: Floats, named: Floats, descriptors: Ints) -> Floats:
        """The corpus or the label may be right. The more the corpus knows, the less the label."""
        hyper, uses, size = self.hyper, self.corpus.uses[descriptors], self.corpus.documents
        trust = size / (size + hyper.half_trust_documents)
        earned = learned * uses / (uses + hyper.half_trust_uses) * trust
        discount = trust * hyper.label_discount * uses / (uses + hyper.half_discount_uses)
        named = named * (1 - discount)
        chances: Floats = (earned + named - earned * named) * (descriptors >= 0)
        return chances


def _total(terms: Iterable[Floats | float]) -> Floats:
    return np.asarray(sum(terms), np.float32)
