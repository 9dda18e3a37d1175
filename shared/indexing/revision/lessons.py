"""What a reviewed document teaches, and the vectors by which other documents resemble it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from temos.shared.arrays.sparse import indptr_of
from temos.shared.arrays.types import Array
from temos.shared.core.documents import Document, Indexed, Suggestion
from temos.shared.indexing.model import Model

WORD = np.dtype([("hash", "<u4"), ("count", "<u2")])
Words = NDArray[np.void]
"""A `WORD` for each distinct term of a document's opening."""

_OPENING = 3_000
"""In characters. More tells little of the subject, and costs time and space."""
_LEARNT = 0.5
"""The mean score of a lesson's own descriptors from which the model has taken it in."""


@dataclass(frozen=True, slots=True)
class Lesson:
    words: Words
    suggestions: Sequence[Suggestion]
    """The trained model's."""
    given: Collection[str]
    rejected: Collection[str]
    unsure: Collection[str] = ()
    is_new: bool = True
    """The model was not trained on it, so it would repeat its mistakes on like documents."""

    @property
    def is_unlearnt(self) -> bool:
        """A training may pass a lesson by, as one among few of its language."""
        scores = scores_of(self.suggestions)
        learnt = sum(scores.get(uri, 0.0) for uri in self.given)
        return self.is_new or learnt < _LEARNT * len(self.given)


def words_of(model: Model, documents: Sequence[Document], found: Sequence[Indexed]) -> list[Words]:
    """A title's words count twice more."""
    words: dict[int, Words] = {}
    for language in {it.language for it in found}:
        places = [place for place, it in enumerate(found) if it.language == language]
        openings = [
            f"{found[at].title[:_OPENING]}\n" * 2 + documents[at].text[:_OPENING] for at in places
        ]
        tokens = model.router.reader(language).analyzer.analyze(openings)
        for place, (start, end) in zip(places, pairwise(tokens.indptr), strict=True):
            hashes = tokens.hashes[start:end][tokens.content[start:end]].astype(np.uint32)
            distinct, counts = np.unique(hashes, return_counts=True)
            words[place] = np.empty(len(distinct), WORD)
            words[place]["hash"], words[place]["count"] = distinct, counts
    return [words[place] for place in range(len(found))]


class WordSpace:
    """The terms of some lessons. Any other term only makes its document less like them."""

    def __init__(self, lessons: Sequence[Lesson], *, by_rarity: bool) -> None:
        hashes = np.concatenate([lesson.words["hash"] for lesson in lessons])
        self._hashes, counts = np.unique(hashes, return_counts=True)
        rarity = np.log((len(lessons) + 2) / (np.append(counts, 0) + 1))
        self._weights = rarity if by_rarity else np.ones(len(rarity))

    def vectors(self, documents: Sequence[Words]) -> csr_array:
        """A row of unit length for each document, less its unknown terms."""
        words, unknown = np.concatenate(documents), len(self._hashes)
        columns = self._hashes.searchsorted(words["hash"])
        known = columns < unknown
        known[known] = self._hashes[columns[known]] == words["hash"][known]
        columns[~known] = unknown
        weights = (1 + np.log(words["count"], dtype=np.float64)) * self._weights[columns]
        rows = np.arange(len(documents)).repeat([len(it) for it in documents])
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        indptr = indptr_of(np.bincount(rows[known], minlength=len(documents)))
        return csr_array((weights[known], columns[known], indptr), (len(documents), unknown))


def table(rows: Sequence[Mapping[str, float]], columns: Mapping[str, int]) -> csr_array:
    """A matrix of the values whose descriptors have a column."""
    kept = [[(columns[uri], it) for uri, it in row.items() if uri in columns] for row in rows]
    cells: Array = np.array([cell for row in kept for cell in row], np.float64).reshape(-1, 2)
    parts = cells[:, 1].copy(), cells[:, 0].astype(np.int64), indptr_of([len(it) for it in kept])
    return csr_array(parts, (len(rows), len(columns)))


def scores_of(suggestions: Sequence[Suggestion]) -> dict[str, float]:
    return {uri: score for uri, score, _ in suggestions}
