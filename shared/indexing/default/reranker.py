"""Turns the features of a document's candidates into probabilities."""

from dataclasses import dataclass

import numpy as np

from temos.shared.arrays.sparse import Ranking
from temos.shared.arrays.types import Array, Ints
from temos.shared.indexing.base.network import UNHURRIED, Network, Schedule, sigmoid
from temos.shared.indexing.default.ensemble import FeatureTable
from temos.shared.indexing.default.training_set import TrainingSet

RECENT_SHARE = 0.02
"""The past ends before the year in which this last part of the corpus begins."""
FUTURE_DECAY = 0.8
"""The future's weights decay faster, since the finer points of today's habits do not last."""
FEWEST_FOR_PAST = 1500
"""With fewer held-out documents, one network does better than two."""
OF_EACH = Schedule(most_steps=1200, rate=0.008)
"""Where there are two networks for full texts, fewer and longer steps do as well."""
OF_CLASSES = Schedule(decay=2)
"""Where a document has one right candidate, a network would soon learn them by heart."""
NOVEL_WEIGHT = 1.5
"""A document's sample weight is this, less its similarity to its nearest neighbour."""


@dataclass(frozen=True)
class Reranker:
    """Indexers' habits change, so evidence is worth less after the corpus's years than in them."""

    future: Network
    """This network saw the past predict the newest documents, and dwells on unfamiliar ones."""
    past: Network
    present: int
    """The first year that is not the past, or 0 if the corpus is undated."""

    def rank(self, table: FeatureTable, years: Ints) -> Ranking:
        logits, is_past = table.prior.copy(), (years > 0) & (years < self.present)
        for network, rows in ((self.past, is_past), (self.future, ~is_past)):
            if rows.any():
                logits[rows] += network.corrections(table.features[rows])
        scores = np.where(table.descriptors < 0, -1, sigmoid(logits))
        order = np.arange(len(scores))[:, None], (-scores).argsort(kind="stable")
        return Ranking(table.descriptors[order], np.maximum(scores[order], 0))


def fit_reranker(
    training: TrainingSet, versions: list[FeatureTable], names: list[str]
) -> tuple[Reranker, Ranking]:
    """Learn from the candidates of the documents of all folds, and rank the tested documents.

    Each version has a row for each of them. The first is of the documents as they are.
    """
    corpus, years = training.corpus, training.years
    numbers, tried = np.concatenate([np.arange(0), *corpus.split.folds]), versions[0]

    def fit(chosen: Array, sample_weights: Array, schedule: Schedule) -> Network:
        rows = np.flatnonzero(chosen)
        taken = [version.take(rows) for version in versions]
        descriptors, prior, features = map(np.concatenate, zip(*taken, strict=True))
        del taken
        rows = np.tile(rows, len(versions))
        truth = corpus.truth.take(numbers[rows]).at(descriptors)
        unsure = corpus.unsure.take(numbers[rows]).at(descriptors)
        weights = (descriptors >= 0) * (1 - unsure) * sample_weights[rows, None]
        return Network.fit(features, prior, truth, weights, schedule)

    tested, older = np.isin(numbers, corpus.split.tested), ~np.isin(numbers, corpus.split.newest)
    present = int(years[-1 - int(RECENT_SHARE * len(years))])
    novelty = NOVEL_WEIGHT - np.minimum(tried.features[:, 0, names.index("nearest")], 1)
    has_past = present and older.sum() >= FEWEST_FOR_PAST
    schedule = OF_EACH if has_past and not training.of_records else UNHURRIED
    schedule = OF_CLASSES if training.of_classes else schedule
    decay = max(FUTURE_DECAY if present else 0, schedule.decay)
    future = past = fit(~tested, novelty, schedule._replace(decay=decay))
    if has_past:
        past = fit(older, np.ones_like(novelty), schedule)
    reranker, undated = Reranker(future, past, present), np.zeros(tested.sum(), np.int32)
    return reranker, reranker.rank(tried.take(np.flatnonzero(tested)), undated)
