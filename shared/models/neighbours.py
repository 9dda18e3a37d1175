"""The most similar labelled documents, found in bounded time whatever the corpus's size."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shared.models.sparse import Array, Arrays, Bounds, Ranking, Rows

NEIGHBOURS = 40
QUERY_TERMS = 50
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

    def nearest(self, vectors: Rows) -> Ranking:
        return vectors.heaviest(QUERY_TERMS).best(self.postings, NEIGHBOURS)
