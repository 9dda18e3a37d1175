"""The default method: a shortlist, a classifier per descriptor, and a network to weigh them."""

from itertools import compress

import numpy as np

from shared.crosslingual.feedback import Feedback
from shared.documents import Progress
from shared.labels.prior import LabelPrior
from shared.models.batch import Batch, Reader
from shared.models.evidence import Candidates, Evidence, Seen
from shared.models.learner import Learner, Material
from shared.models.method import Corpus, Trained
from shared.models.network import Network, sigmoid
from shared.models.sparse import Arrays, Bounds, Floats, Ints, Ranking, Rows
from shared.models.support import token_support
from shared.models.vocabulary import Vocabulary
from shared.models.words import Words
from shared.thesaurus import Thesaurus


def train(corpus: Corpus, progress: Progress) -> Trained:
    progress("Reading terms", 0)
    material = Material.read(corpus)
    progress("Finding neighbours", 0.25)
    learner = Learner(material)
    progress("Training classifiers", 0.4)
    tried: list[Candidates] = []
    for fold in corpus.split.folds:
        tried += _try(learner.evidence(without=fold), material, fold)
    progress("Training on all documents", 0.7)
    evidence = learner.evidence(without=np.arange(0))
    progress("Calibrating", 0.85)
    # With too few documents to hold any out, this gives only the shape of the features.
    tried = tried or _try(evidence, material, np.arange(1))
    network, tested = _calibrate(corpus, Candidates(*map(np.concatenate, zip(*tried, strict=True))))
    parts = material.vocabulary, material.words, material.labels, evidence, network
    return Trained({name: one for part in parts for name, one in part.arrays().items()}, tested)


def _try(evidence: Evidence, material: Material, numbers: Bounds) -> list[Candidates]:
    return material.corpus.map(lambda batch: evidence.candidates(material.see(batch)), numbers)


def _calibrate(corpus: Corpus, tried: Candidates) -> tuple[Network, Ranking]:
    numbers = np.concatenate([np.arange(0), *corpus.split.folds])
    is_tested = np.isin(numbers, corpus.split.tested)
    taught, tested = (
        Candidates(*(part[np.flatnonzero(rows)] for part in tried))
        for rows in (~is_tested, is_tested)
    )
    truth = corpus.truth.take(numbers[~is_tested]).at(taught.descriptors)
    unsure = corpus.unsure.take(numbers[~is_tested]).at(taught.descriptors)
    weights = (taught.descriptors >= 0) * (1 - unsure)
    network = Network.fit(taught.features, taught.prior, truth, weights)
    return network, _rank(tested, network)


def _rank(candidates: Candidates, network: Network) -> Ranking:
    descriptors, prior, features = candidates
    scores = np.where(descriptors < 0, -1, sigmoid(prior + network.corrections(features)))
    order = np.arange(len(scores))[:, None], np.argsort(-scores, kind="stable")
    return Ranking(descriptors[order], np.maximum(scores[order], 0))


class Scorer:
    def __init__(self, arrays: Arrays, thesaurus: Thesaurus, reader: Reader) -> None:
        self._arrays, self._thesaurus = arrays, thesaurus
        self._vocabulary = Vocabulary.load(arrays)
        self._evidence = Evidence.load(arrays)
        self._network = Network.load(arrays)
        self._feedback = Feedback(self._evidence.shortlister.index)
        self._labels = {reader.language: LabelPrior.load(arrays)}

    def score(self, batch: Batch) -> Ranking:
        analyzer = batch.tokens.analyzer
        if analyzer.language not in self._labels:
            trained = LabelPrior.load(self._arrays)
            self._labels[analyzer.language] = trained.in_language(self._thesaurus, analyzer)
        vectors = self._vocabulary.vectors(batch)
        if batch.translations is not None:
            vectors = self._feedback.widen(vectors)
        seen = Seen.of(batch, vectors, self._labels[analyzer.language])
        return _rank(self._evidence.candidates(seen), self._network)

    def support(self, batch: Batch, descriptors: Ints) -> Floats:
        return token_support(batch, descriptors, self._vocabulary, self._evidence.classifiers)

    def similar(self, batch: Batch, descriptors: Ints) -> list[list[tuple[int, float]]]:
        shortlister = self._evidence.shortlister
        near = shortlister.shortlist(self._vocabulary.vectors(batch)).near.rows(0)
        pairs = list(zip(near.columns.tolist(), near.values.tolist(), strict=True))
        carried = shortlister.truth.take(near.columns).at(np.tile(descriptors, (len(pairs), 1)))
        return [list(compress(pairs, has)) for has in carried.T]

    def associates(self, descriptor: int) -> list[tuple[str, float]]:
        words, centroids = Words.load(self._arrays), self._evidence.shortlister.centroids
        singly = Rows.identity(len(self._vocabulary)).take(words.numbers)
        weights = singly.product_at(centroids, np.full((len(singly), 1), descriptor, np.int32))[
            :, 0
        ]
        best = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        return [(words.spellings[at], round(float(weights[at]), 4)) for at in best]
