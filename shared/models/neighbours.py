"""The most similar labelled documents, found in bounded time whatever the corpus's size."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shared.models.sparse import Array, Arrays, Bounds, Floats, Ranking, Rows

NEIGHBOURS = 40
POSTINGS = 200
"""Each term lists only the documents in which it weighs most, which caps the cost of a search."""


@dataclass(frozen=True)
class NeighbourIndex:
    postings: Rows
    """Terms x documents."""

    @classmethod
    def build(cls, vectors: Rows) -> Self:
        return cls(vectors.transposed().heaviest(POSTINGS))

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(Rows.load(arrays, "postings"))

    def arrays(self) -> dict[str, Array]:
        return self.postings.arrays("postings")

    def without(self, documents: Bounds) -> "NeighbourIndex":
        kept = np.ones(self.postings.width, np.bool_)
        kept[documents] = False
        return NeighbourIndex(self.postings.where(kept[self.postings.columns]))

    def nearest(self, queries: Rows) -> Ranking:
        return queries.best(self.postings, NEIGHBOURS)

    def voters(self, near: Ranking, weights: Floats) -> Rows:
        """Queries x documents: the neighbours' weights, scaled to add up to 1."""
        total = weights.sum(axis=1, keepdims=True) + np.float32(1e-20)
        return Ranking(near.columns, weights / total).rows(self.postings.width)
