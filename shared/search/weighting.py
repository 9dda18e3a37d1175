"""Scores of documents for a query, as pure functions of counts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Below the customary 1.2: which terms a document has says more than how often it has them.
K1 = 0.5
B = 0.75
SLOPE = 0.2


class Sizes(NamedTuple):
    """How long some documents are, and how long the collection's are on average."""

    words: Floats
    distinct: Floats
    mean_words: float
    mean_distinct: float


def idf(frequencies: Floats, documents: int) -> Floats:
    held = np.minimum(frequencies, documents)
    rarity: Floats = np.log1p((documents - held + 0.5) / (held + 0.5))
    return rarity


def bm25(
    counts: Floats, query: Floats, frequencies: Floats, documents: int, sizes: Sizes
) -> Floats:
    """`counts` is documents by terms; `query` and `frequencies` have a value for each term."""
    norms = K1 * (1 - B + B * sizes.words / sizes.mean_words)
    saturated = counts * (K1 + 1) / (counts + norms[:, None])
    return saturated @ (query * idf(frequencies, documents))


def lnu_ltc(
    counts: Floats, query: Floats, frequencies: Floats, documents: int, sizes: Sizes
) -> Floats:
    """Buckley's pivoted weights; the pivot is the mean number of distinct words."""
    mean_count = np.maximum(sizes.words, 1) / np.maximum(sizes.distinct, 1)
    pivoted = (1 - SLOPE) * sizes.mean_distinct + SLOPE * sizes.distinct
    lnu = _logarithmic(counts) / ((1 + np.log(mean_count)) * pivoted)[:, None]
    rarity = np.log(documents / np.clip(frequencies, 1, documents))
    ltc = _logarithmic(query) * rarity * (frequencies > 0)
    scores: Floats = lnu @ ltc / (np.linalg.norm(ltc) or 1)
    return scores


def min_max(scores: Floats) -> Floats:
    """Lee's normalisation. The minimum is that of the collection: 0, where nothing matches."""
    best: float = scores.max(initial=0)
    return scores / best if best else scores


def _logarithmic(counts: Floats) -> Floats:
    return np.where(counts >= 1, 1 + np.log(np.maximum(counts, 1)), counts)
