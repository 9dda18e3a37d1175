"""The default method: signals propose and describe candidates, and a network weighs them."""

from collections.abc import Iterable
from typing import cast

import numpy as np
from numpy.typing import NDArray

from temos.shared.arrays.sparse import CsrMatrix, Ranking
from temos.shared.arrays.storage import Bundle
from temos.shared.arrays.types import Floats, Ints, Keys, Longs
from temos.shared.core.documents import Document, Progress
from temos.shared.indexing.base import format_1
from temos.shared.indexing.base.batch import Reader, TokenBatch
from temos.shared.indexing.base.method import FieldValue, LabelledCorpus, Trained
from temos.shared.indexing.base.network import sigmoid
from temos.shared.indexing.base.profile import Acquaintance, CorpusProfile
from temos.shared.indexing.base.terms import BODY, field_keys, title_keys
from temos.shared.indexing.base.vocabulary import TermVocabulary, TermWeighting
from temos.shared.indexing.base.words import VocabularyWords
from temos.shared.indexing.default.ensemble import Ensemble, FeatureTable
from temos.shared.indexing.default.reranker import Reranker, fit_reranker
from temos.shared.indexing.default.signal import ScoringInput
from temos.shared.indexing.default.signals import SIGNALS
from temos.shared.indexing.default.signals.classifiers import ClassifierSignal
from temos.shared.indexing.default.signals.fields import FieldSignal
from temos.shared.indexing.default.signals.labels import LabelSignal
from temos.shared.indexing.default.signals.neighbours import NeighbourSignal
from temos.shared.indexing.default.support import token_support
from temos.shared.indexing.default.training_set import TrainingSet
from temos.shared.indexing.labels.prior import LabelPrior
from temos.shared.indexing.labels.senses import Senses
from temos.shared.language.analyzer import Analyzer
from temos.shared.thesaurus import Thesaurus


def train(
    corpus: LabelledCorpus, progress: Progress, weighting: TermWeighting | None = None
) -> Trained:
    """Fit the signals without each fold, for the reranker to learn on, and then on everything."""
    progress("Reading terms", 0)
    gatherers = {kind.name: step for kind in SIGNALS if (step := kind.gatherer(corpus))}
    training = TrainingSet.read(corpus, weighting, gatherers)
    progress("Training classifiers", 0.25)
    none = np.arange(0)
    # With too few documents to hold any out, one is tried only for the names of the features.
    trials = [(fold, fold) for fold in corpus.split.folds] or [(none, np.arange(1))]
    first_fit, found = None, []
    for without, numbers in trials:
        ensemble = Ensemble.fit(training, without)
        found += _try(training, ensemble, numbers)
        if corpus.other_readers and not first_fit:
            first_fit = _part(training, ensemble)
    names, tables = zip(*found, strict=True)
    tried = [
        FeatureTable(*map(np.concatenate, zip(*version, strict=True)))
        for version in zip(*tables, strict=True)
    ]
    del found, tables, ensemble
    # The networks can use only one core, so they learn while the signals do.
    reranking = corpus.pool.submit(fit_reranker, training, tried, names[0])
    progress("Training on all documents", 0.7)
    ensemble = Ensemble.fit(training, none)
    part, signal = _part(training, ensemble), _field_signal(ensemble)
    progress("Calibrating", 0.95)
    reranker, tested = reranking.result()
    for fit in filter(None, (part, first_fit)):
        fit.save("reranker", reranker).constants["features"] = names[0]
    held_out = _acquaintance(tried[0], names[0])
    part.save("profile", CorpusProfile.of(corpus.lengths, len(corpus.truth.indices), held_out))
    for language, reader in corpus.readers.items():
        part.save(f"senses-{language}", Senses.fit(corpus, reader))
    return Trained(part, tested, signal.fields if signal else (), first_fit)


def _part(training: TrainingSet, ensemble: Ensemble) -> Bundle:
    part, others = Bundle().save("vocabulary", training.vocabulary), training.corpus.other_readers
    for language, words in training.words.items():
        part.save(f"words-{language}" if language in others else "words", words)
    ensemble.save(part)
    return part


def _field_signal(ensemble: Ensemble) -> FieldSignal | None:
    return cast(FieldSignal | None, ensemble.signals.get(FieldSignal.name))


def _try(
    training: TrainingSet, ensemble: Ensemble, numbers: Longs
) -> list[tuple[list[str], list[FeatureTable]]]:
    """Tabulate each batch as it is and, if fields count, once more with fewer of them."""
    corpus = training.corpus

    def tabulate(batch: TokenBatch) -> tuple[list[str], list[FeatureTable]]:
        given = ensemble.input(batch, training.vocabulary, ensemble.years(batch), corpus.thesaurus)
        versions = [ensemble.features(given)]
        if fields := _field_signal(ensemble):
            versions.append(ensemble.features(fields.with_fewer(given)))
        names = _in_order(versions[0][1])
        return names, [FeatureTable.of(*version, names) for version in versions]

    return corpus.map(tabulate, numbers)


def _acquaintance(table: FeatureTable, names: list[str]) -> Acquaintance:
    nearest, label, unused = (
        table.features[..., names.index(name)] for name in ("nearest", "label", "unused")
    )
    named = sigmoid(label) * (table.descriptors >= 0)
    return Acquaintance(nearest[:, 0], named.sum(axis=1), (named * (1 - unused)).sum(axis=1))


def _in_order(names: Iterable[str]) -> list[str]:
    """A network's first weights are drawn by position, so a new feature goes last."""
    places = {name: place for place, name in enumerate(format_1.TABLE["features"])}
    return sorted(names, key=lambda name: places.get(name, len(places)))


class DefaultScorer:
    def __init__(self, part: Bundle, thesaurus: Thesaurus, reader: Reader) -> None:
        self._thesaurus, self._features = thesaurus, part.constants["features"]
        self._vocabulary = part.load("vocabulary", TermVocabulary)
        words = f"words-{reader.language}"
        self._words = part.load(words if words in part else "words", VocabularyWords)
        self._reranker = part.load("reranker", Reranker)
        self.ensemble = Ensemble.load(part)
        self.profile = part.load("profile", CorpusProfile) if "profile" in part else None
        senses = f"senses-{reader.language}"
        self.senses = part.load(senses, Senses) if senses in part else None

    def input(self, batch: TokenBatch, years: Ints | None = None) -> ScoringInput:
        years = self.ensemble.years(batch) if years is None else years
        return self.ensemble.input(batch, self._vocabulary, years, self._thesaurus)

    def score(self, batch: TokenBatch) -> Ranking:
        return self.appraise(batch)[0]

    def appraise(self, batch: TokenBatch) -> tuple[Ranking, Acquaintance]:
        years = self.ensemble.years(batch)
        descriptors, features = self.ensemble.features(self.input(batch, years))
        table = FeatureTable.of(descriptors, features, self._features)
        return self._reranker.rank(table, years), _acquaintance(table, self._features)

    def label_prior(self, analyzer: Analyzer) -> LabelPrior:
        signal = cast(LabelSignal, self.ensemble.signals[LabelSignal.name])
        if analyzer.language == self.ensemble.languages[0]:
            return signal.prior
        return signal.foreign(analyzer, self._thesaurus, self.ensemble.languages)

    def knows(self, words: Keys) -> NDArray[np.bool_]:
        """Tell whether each word's hash is that of a term of the corpus."""
        keys = field_keys(words, BODY)
        return (self._vocabulary.find(keys) >= 0) | (self._vocabulary.find(title_keys(keys)) >= 0)

    def support(self, batch: TokenBatch, descriptors: Ints) -> Floats:
        signal = cast(ClassifierSignal, self.ensemble.signals[ClassifierSignal.name])
        return token_support(batch, descriptors, self._vocabulary, signal.classifiers)

    def similar(self, batch: TokenBatch, descriptors: Ints) -> list[list[tuple[int, float]]]:
        return self._neighbours.similar(self.input(batch), descriptors)

    def fields(self, document: Document, descriptors: Ints) -> list[list[FieldValue]]:
        signal = _field_signal(self.ensemble)
        return signal.speaking(document, descriptors) if signal else [[] for _ in descriptors]

    def associates(self, descriptor: int) -> list[tuple[str, float]]:
        singly = CsrMatrix.identity(len(self._vocabulary)).take(self._words.numbers)
        wanted = np.full((len(singly), 1), descriptor, np.int32)
        weights = singly.product_at(self._neighbours.centroids, wanted).ravel()
        best = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        _, spellings = self._words.unpack()
        return [(spellings[at], round(float(weights[at]), 4)) for at in best]

    @property
    def _neighbours(self) -> NeighbourSignal:
        return cast(NeighbourSignal, self.ensemble.signals[NeighbourSignal.name])
