"""Vectors for terms and descriptors in one space, learned by sampled softmax with AdaGrad.

Where a linear classifier knows only the terms of its own descriptor's documents, terms that
predict the same descriptors here come to lie together, whatever their language.
"""

from dataclasses import dataclass

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.sparse import CsrMatrix
from temos.shared.arrays.types import Array, Floats, Ints, Longs


@dataclass(frozen=True)
class EmbeddingSchedule:
    passes: int = 4
    last_passes: int = 1
    """So many more are made once the held-out documents have joined."""
    dimensions: int = 128
    batch: int = 256
    drawn: int = 512
    """So many random descriptors join those of a batch as its rivals."""
    sharpness: float = 16
    """A cosine times this is a logit."""
    term_rate: float = 0.15
    descriptor_rate: float = 0.15
    dropout: float = 0.25
    """Each step leaves out this share of a document's terms."""
    first_size: float = 0.02


class EmbeddingLearner:
    """It keeps its state, so that a fit on more documents goes on from the last one."""

    def __init__(self, vectors: CsrMatrix, truth: CsrMatrix, schedule: EmbeddingSchedule) -> None:
        self._vectors, self._truth, self._schedule = vectors, truth, schedule
        self._random = np.random.default_rng(0)
        self.terms, self.descriptors = (
            self._random.standard_normal((size, schedule.dimensions), np.float32)
            * np.float32(schedule.first_size / schedule.dimensions**0.5)
            for size in (vectors.width, truth.width)
        )
        self._squares = [np.full(it.width, 1e-8, np.float32) for it in (vectors, truth)]

    def learn(self, examples: Longs, weights: Floats, rate: float = 1) -> None:
        """Go once through those examples, in a random order."""
        order, size = self._random.permutation(examples), self._schedule.batch
        for start in range(0, len(order), size):
            chosen = order[start : start + size]
            self._step(self._vectors.take(chosen), self._truth.take(chosen), weights[chosen], rate)

    def _step(self, vectors: CsrMatrix, truth: CsrMatrix, weights: Floats, rate: float) -> None:
        schedule = self._schedule
        vectors = vectors.where(self._random.random(len(vectors.data)) >= schedule.dropout)
        drawn = self._random.integers(truth.width, size=schedule.drawn, dtype=np.int32)
        rivals, places = np.unique(np.append(truth.indices, drawn), return_inverse=True)
        documents, document_sizes = unit_rows(embed(vectors, self.terms))
        descriptors, descriptor_sizes = unit_rows(self.descriptors[rivals])

        errors = (documents * np.float32(schedule.sharpness)) @ descriptors.T
        np.exp(errors, out=errors)
        # Each right descriptor competes with the wrong ones only.
        right = truth.row, places[: len(truth.indices)]
        own, errors[right] = errors[right], 0
        wrong = errors.sum(axis=1)[right[0]]
        pulls = (weights / np.sqrt(truth.lengths))[right[0]] / (own + wrong)
        errors *= np.bincount(right[0], pulls, len(truth)).astype(np.float32)[:, None]
        errors[right] = -pulls * wrong

        by_document = _along_sphere(errors @ descriptors, documents, document_sizes)
        by_descriptor = _along_sphere(errors.T @ documents, descriptors, descriptor_sizes)
        each = np.arange(len(rivals) + 1), rivals, np.ones(len(rivals), np.float32)
        term_squares, squares = self._squares
        _descend(*vectors.parts, by_document, self.terms, term_squares, rate * schedule.term_rate)
        _descend(*each, by_descriptor, self.descriptors, squares, rate * schedule.descriptor_rate)


def unit_rows(rows: Floats) -> tuple[Floats, Floats]:
    """Give the rows at length 1, and their former lengths."""
    sizes = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + np.float32(1e-12)
    return rows / sizes, sizes


def _along_sphere(gradients: Floats, units: Floats, sizes: Floats) -> Floats:
    gradients -= units * np.einsum("ij,ij->i", gradients, units)[:, None]
    gradients /= np.maximum(sizes, 0.3)
    return gradients


def embed(vectors: CsrMatrix, table: Array) -> Floats:
    """Multiply sparse rows by a dense table."""
    sums = np.zeros((len(vectors), table.shape[1]), np.float32)
    _embed(*vectors.parts, table, sums)
    return sums


@kernel
def _embed(indptr: Longs, indices: Ints, data: Floats, table: Array, sums: Floats) -> None:
    for row in range(len(indptr) - 1):
        total = sums[row]
        for entry in range(indptr[row], indptr[row + 1]):
            value, source = data[entry], table[indices[entry]]
            for column in range(len(total)):
                total[column] += value * np.float32(source[column])


@kernel
def _descend(
    indptr: Longs,
    indices: Ints,
    data: Floats,
    gradients: Floats,
    table: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """Take AdaGrad's step, with one sum of squares for each row of the table."""
    for row in range(len(indptr) - 1):
        gradient, square = gradients[row], np.float32(0)
        for column in range(len(gradient)):
            square += gradient[column] * gradient[column]
        for entry in range(indptr[row], indptr[row + 1]):
            number, value = indices[entry], data[entry]
            squares[number] += value * value * square
            step, target = np.float32(rate * value / np.sqrt(squares[number])), table[number]
            for column in range(len(gradient)):
                target[column] -= step * gradient[column]
