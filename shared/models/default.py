"""The default method: a shortlist, a classifier per descriptor, and a network to weigh them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shared.documents import Progress
from shared.models.batch import Batch, Reader
from shared.models.classifiers import Classifiers, Solver
from shared.models.method import Corpus, Trained
from shared.models.neighbours import NeighbourIndex
from shared.models.network import Network, sigmoid
from shared.models.sparse import Arrays, Floats, Ints, Ranking, Rows
from shared.models.terms import count_terms
from shared.models.vocabulary import Vocabulary
from shared.models.words import Sample, Words
from shared.thesaurus import Thesaurus

SHORTLIST = 60


class Candidates(NamedTuple):
    descriptors: Ints
    prior: Floats
    features: Floats


@dataclass(frozen=True)
class Evidence:
    index: NeighbourIndex
    truth: Rows
    classifiers: Classifiers

    def candidates(self, vectors: Rows) -> Candidates:
        near = self.index.nearest(vectors)
        descriptors, votes = _votes(near, self.truth)
        margins = np.where(descriptors >= 0, self.classifiers.margins(vectors, descriptors), -9)
        best = np.broadcast_to(near.scores[:, :1], votes.shape)
        features = [margins, margins - margins.max(axis=1, keepdims=True), votes, best]
        return Candidates(descriptors, 3 * margins, np.stack(features, axis=-1))


def _votes(near: Ranking, truth: Rows) -> Ranking:
    weights = near.scores**2
    weights /= weights.sum(axis=1, keepdims=True) + np.float32(1e-20)
    return Ranking(near.columns, weights).rows(len(truth)).best(truth, SHORTLIST)


def _rank(candidates: Candidates, network: Network) -> Ranking:
    scores = sigmoid(candidates.prior + network.corrections(candidates.features))
    scores[candidates.descriptors < 0] = -1
    order = np.argsort(-scores, axis=1, kind="stable")
    descriptors = np.take_along_axis(candidates.descriptors, order, 1)
    return Ranking(descriptors, np.maximum(np.take_along_axis(scores, order, 1), 0))


def _examples(corpus: Corpus, shortlists: Ints) -> Rows:
    wrong = corpus.truth.at(shortlists) + corpus.unsure.at(shortlists) == 0
    against = Ranking(np.where(wrong, shortlists, -1), -np.ones(shortlists.shape, np.float32))
    sides = Rows.stack([corpus.truth, against.rows(corpus.truth.width)]).transposed()
    count = len(corpus.truth)
    return Rows(sides.bounds, sides.columns % max(count, 1), sides.values, count)


def train(corpus: Corpus, progress: Progress) -> Trained:
    progress("Reading terms", 0)
    read = corpus.map(lambda batch: (count_terms(batch, False), Sample.of(batch)))
    vocabulary = Vocabulary.learn([counts for counts, _ in read])
    words = Words.gather([sample for _, sample in read], vocabulary, corpus.reader.analyzer)
    parts: Sequence[Rows] = list(corpus.pool.map(lambda one: vocabulary.weigh(one[0]), read))
    vectors = Rows.stack(parts)
    progress("Finding neighbours", 0.3)
    index = NeighbourIndex.build(vectors)
    lists = corpus.pool.map(lambda part: _votes(index.nearest(part), corpus.truth).columns, parts)
    solver = Solver(vectors, _examples(corpus, np.concatenate(list(lists))))
    progress("Training classifiers", 0.5)
    found = []
    for fold in corpus.split.folds:
        costs = np.ones(len(vectors), np.float32)
        costs[fold] = 0
        evidence = Evidence(index.without(fold), corpus.truth, solver.fit(costs, 4, corpus.pool))
        found.append(evidence.candidates(vectors.take(fold)))
    classifiers = solver.fit(np.ones(len(vectors), np.float32), 3, corpus.pool)
    progress("Calibrating", 0.85)
    numbers = np.concatenate([np.arange(0), *corpus.split.folds])
    found.append(Evidence(index, corpus.truth, classifiers).candidates(vectors.take(numbers[:0])))
    held = Candidates(*map(np.concatenate, zip(*found, strict=True)))
    tested = np.isin(numbers, corpus.split.tested)
    truth = corpus.truth.take(numbers).at(held.descriptors)
    sure = corpus.unsure.take(numbers).at(held.descriptors) == 0
    weights = (sure & (held.descriptors >= 0)).astype(np.float32)
    network = Network.fit(*(a[~tested] for a in (held.features, held.prior, truth, weights)))
    arrays = vocabulary.arrays() | words.arrays() | index.arrays() | classifiers.arrays()
    arrays |= network.arrays() | corpus.truth.arrays("truth")
    return Trained(arrays, _rank(Candidates(*(a[tested] for a in held)), network))


class Scorer:
    def __init__(self, arrays: Arrays, thesaurus: Thesaurus, reader: Reader) -> None:
        self.vocabulary = Vocabulary.load(arrays)
        self.network = Network.load(arrays)
        self.evidence = Evidence(
            NeighbourIndex.load(arrays), Rows.load(arrays, "truth"), Classifiers.load(arrays)
        )

    def score(self, batch: Batch) -> Ranking:
        vectors = self.vocabulary.weigh(count_terms(batch, False))
        return _rank(self.evidence.candidates(vectors), self.network)
