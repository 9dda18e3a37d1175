"""Sparse matrices, and the few products that scoring needs.

SciPy has no product that keeps only each row's best columns, and takes long to import.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.prefetch import prefetch, prefetch_run
from temos.shared.arrays.topk import NUMBER_MASK, partition, rank_keys, sort_key
from temos.shared.arrays.types import Array, Floats, Integer, Ints, Longs

EPSILON = 1e-20
"""Added to a sum of squares, it keeps an empty row from dividing by zero."""
RUN_ROWS = 1000
_LEAST_PRODUCT = np.float32(1e-30)
"""A sum of 0 marks a column as untouched, so no product may round to it."""
_AHEAD = 4
"""The run that the entry so many places on will meet is fetched early."""
_KEYS_PER_BEST = 4
"""When so many times the wanted keys have gathered, the others are dropped."""


class Ranking(NamedTuple):
    """The best columns of each row, best first. Short rows end in column -1 with score 0."""

    indices: Ints
    scores: Floats

    def tocsr(self, width: int) -> "CsrMatrix":
        indptr = np.zeros(len(self.indices) + 1, np.int64)
        indices, scores = self.indices.flatten(), self.scores.astype(np.float32, "C").ravel()
        size = _close_gaps(indptr, indices, scores)
        return CsrMatrix(indptr, indices[:size], scores[:size], width)


def indptr_of(lengths: Array | Sequence[int]) -> Longs:
    """Tell where consecutive runs of the given lengths start, and where the last one ends."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    indptr[1:] = lengths
    np.add.accumulate(indptr, out=indptr)
    return indptr


def lengths_of(indptr: Longs) -> Longs:
    """Do what `np.diff` does, in a fifth of its time for the short arrays of a single document."""
    return indptr[1:] - indptr[:-1]


def spans(starts: Array, lengths: Array) -> Longs:
    """List all positions of the runs that have the given starts and lengths."""
    indptr = indptr_of(lengths)
    positions: Longs = np.repeat(starts - indptr[:-1], lengths) + np.arange(indptr[-1])
    return positions


@dataclass(frozen=True, slots=True)
class CsrMatrix:
    """A matrix in compressed sparse rows, as SciPy's `csr_array`, with unsorted indices."""

    indptr: Longs
    indices: Array
    data: Array
    width: int

    @classmethod
    def of_sets(cls, sets: Sequence[Sequence[int]], width: int) -> Self:
        indices = np.array([column for row in sets for column in row], np.int32)
        indptr = indptr_of([len(row) for row in sets])
        return cls(indptr, indices, np.ones(len(indices), np.float32), width)

    @classmethod
    def summed(cls, row: Array, col: Array, shape: tuple[int, int], *data: Array) -> list[Self]:
        """Sum the entries that share a cell, as COO to CSR does, for each array of data."""
        cells, entries = np.unique(row.astype(np.int64) * shape[1] + col, return_inverse=True)
        row, col = np.divmod(cells, max(shape[1], 1))
        indptr, indices = indptr_of(np.bincount(row, minlength=shape[0])), col.astype(np.int32)
        return [cls(indptr, indices, np.bincount(entries, it), shape[1]) for it in data]

    @staticmethod
    @lru_cache(maxsize=4)
    def identity(width: int) -> "CsrMatrix":
        indices = np.arange(width, dtype=np.int32)
        return CsrMatrix(np.arange(width + 1), indices, np.ones(width, np.float32), width)

    @classmethod
    def vstack(cls, parts: Sequence["CsrMatrix"]) -> Self:
        return cls(
            indptr_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.data for part in parts]),
            parts[0].width,
        )

    @classmethod
    def collected(cls, parts: Iterable["CsrMatrix"], room: int, width: int) -> Self:
        """Stack parts that have at most `room` entries in all, without holding them twice."""
        indices, data = np.empty(room, np.int32), np.empty(room, np.float32)
        lengths, size = [np.arange(0)], 0
        for part in parts:
            start, size = size, size + len(part.data)
            indices[start:size], data[start:size] = part.indices, part.data
            lengths.append(part.lengths)
        return cls(indptr_of(np.concatenate(lengths)), indices[:size], data[:size], width)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def lengths(self) -> Longs:
        return lengths_of(self.indptr)

    @property
    def row(self) -> Ints:
        """The row of each entry, as in SciPy's `coo_array`."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    def getrow(self, number: Integer) -> tuple[Array, Array]:
        start, end = self.indptr[number : number + 2]
        return self.indices[start:end], self.data[start:end]

    def with_data(self, data: Array) -> "CsrMatrix":
        return CsrMatrix(self.indptr, self.indices, data.astype(np.float32, copy=False), self.width)

    def take(self, numbers: Array) -> "CsrMatrix":
        starts, ends = self.extents(numbers)
        lengths = ends - starts
        entries = spans(starts, lengths)
        return CsrMatrix(indptr_of(lengths), self.indices[entries], self.data[entries], self.width)

    def where(self, keep: NDArray[np.bool_]) -> "CsrMatrix":
        """Keep only the entries that the mask marks."""
        indptr = np.zeros(len(self.indptr), np.int64)
        kept = np.count_nonzero(keep)
        indices, data = np.empty(kept, self.indices.dtype), np.empty(kept, self.data.dtype)
        _compress(*self.parts, keep, indptr, indices, data)
        return CsrMatrix(indptr, indices, data, self.width)

    def only(self, rows: NDArray[np.bool_]) -> "CsrMatrix":
        """Empty all the rows that the mask does not mark."""
        return self.where(rows[: len(self)].repeat(self.lengths))

    def between(self, first: int, last: int) -> "CsrMatrix":
        """Give a view of a range of rows."""
        indptr = self.indptr[first : last + 1]
        entries = slice(indptr[0], indptr[-1])
        return CsrMatrix(indptr - indptr[0], self.indices[entries], self.data[entries], self.width)

    def runs(self, size: int = RUN_ROWS) -> Iterator[tuple[slice, "CsrMatrix"]]:
        """Cut it into views of so many rows, for work whose temporaries must stay small."""
        for first in range(0, len(self), size):
            last = min(first + size, len(self))
            yield slice(first, last), self.between(first, last)

    def best_entries(self, other: "CsrMatrix", limit: int) -> "CsrMatrix":
        """Give what `best` finds as a matrix, in memory that grows only with its entries."""
        parts = (run.best(other, limit).tocsr(other.width) for _, run in self.runs())
        return self.collected(parts, len(self) * limit, other.width)

    def beside(self, other: "CsrMatrix") -> "CsrMatrix":
        """Put the entries of each row of `other` after those of the same row."""
        own = self.places_beside(other)
        indices, data = np.empty(len(own), self.indices.dtype), np.empty(len(own), self.data.dtype)
        indices[own], data[own] = self.indices, self.data
        indices[~own], data[~own] = other.indices, other.data
        return CsrMatrix(self.indptr + other.indptr, indices, data, self.width)

    def places_beside(self, other: "CsrMatrix") -> NDArray[np.bool_]:
        """Mark its own entries among those of `beside`."""
        runs = np.column_stack([self.lengths, other.lengths]).ravel()
        return np.tile([True, False], len(self)).repeat(runs)

    def squares(self) -> NDArray[np.float64]:
        """Give each row's sum of squares."""
        sums = np.zeros(len(self))
        _add_squares(self.indptr, self.data, sums)
        return sums

    def normalize(self) -> "CsrMatrix":
        """Scale each row to an L2 norm of 1."""
        return self.with_data(self.data / np.sqrt(self.squares() + EPSILON).repeat(self.lengths))

    def transpose(self) -> "CsrMatrix":
        indptr = np.zeros(self.width + 1, np.int64)
        indices, data = np.empty_like(self.indices), np.empty_like(self.data)
        _transpose(self.indptr, self.indices, self.data, indptr, indices, data)
        return CsrMatrix(indptr, indices, data, len(self))

    def sorted_indices(self) -> "CsrMatrix":
        """Put each row's entries in the order of their columns. Its data must be `float32`."""
        keys = self.indices.astype(np.int64) << 32 | self.data.view(np.uint32)
        for start, end in pairwise(self.indptr.tolist()):
            keys[start:end].sort()
        data = keys.astype(np.uint32).view(np.float32)
        return CsrMatrix(self.indptr, (keys >> 32).astype(np.int32), data, self.width)

    def heaviest(self, limit: int) -> "CsrMatrix":
        """Keep the `limit` largest entries of each row."""
        lengths = self.lengths
        indptr = indptr_of(np.minimum(lengths, limit))
        indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
        scratch = np.empty(lengths.max(initial=0), np.int64)
        _heaviest(self.indptr, self.indices, self.data, indptr, indices, data, scratch)
        return CsrMatrix(indptr, indices, data, self.width)

    def best(self, other: "CsrMatrix", limit: int) -> Ranking:
        """Rank the largest entries in each row of the product with `other`. All are positive."""
        return self.best_within(other, *other.extents(self.indices), limit)

    def extents(self, rows: Array) -> tuple[Longs, Longs]:
        """Tell where the entries of the given rows start and end."""
        return self.indptr.take(rows), self.indptr[1:].take(rows)

    def best_within(self, other: "CsrMatrix", starts: Longs, ends: Longs, limit: int) -> Ranking:
        """Rank as `best` does, but let each entry meet only the given run of `other`."""
        indices = np.empty((len(self), limit), np.int32)
        scores = np.empty(indices.shape, np.float32)
        sums, touched = np.zeros(other.width, np.float32), np.empty(other.width + 1, np.int32)
        scratch = np.empty(other.width + 1, np.int64)
        runs = starts, ends, other.indices, other.data
        _best(self.indptr, self.data, *runs, indices, scores, sums, touched, scratch)
        return Ranking(indices, scores)

    def product_at(self, other: "CsrMatrix", indices: Ints) -> Floats:
        """Multiply by `other` at each row's given columns only. Column -1 gives 0."""
        scores = np.empty(indices.shape, np.float32)
        sums = np.zeros(other.width + 1, np.float32)
        _product_at(*self.parts, *other.parts, np.ascontiguousarray(indices), scores, sums)
        return scores

    def at(self, indices: Ints) -> Floats:
        """Give each row's values at its given columns, and 0 where it has none."""
        return self.product_at(CsrMatrix.identity(self.width), indices)

    @property
    def parts(self) -> tuple[Longs, Array, Array]:
        return self.indptr, self.indices, self.data


@kernel
def _close_gaps(indptr: Longs, indices: Ints, data: Floats) -> int:
    """Move the entries of rows of one length forward, over those of column -1."""
    rows, size = len(indptr) - 1, 0
    for row in range(rows):
        for entry in range(row * len(indices) // rows, (row + 1) * len(indices) // rows):
            indices[size], data[size] = indices[entry], data[entry]
            size += indices[entry] >= 0
        indptr[row + 1] = size
    return size


@kernel
def _compress(
    indptr: Longs,
    indices: Array,
    data: Array,
    keep: Array,
    kept_indptr: Longs,
    kept_indices: Array,
    kept_data: Array,
) -> None:
    size = 0
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            if size < len(kept_data):
                kept_indices[size], kept_data[size] = indices[entry], data[entry]
                size += keep[entry]
        kept_indptr[row + 1] = size


@kernel
def _add_squares(indptr: Longs, data: Array, sums: Array) -> None:
    for row in range(len(sums)):
        for entry in range(indptr[row], indptr[row + 1]):
            sums[row] += data[entry] * data[entry]


@kernel
def _transpose(
    indptr: Longs, indices: Array, data: Array, starts: Longs, rows: Array, moved: Array
) -> None:
    for column in indices:
        starts[column] += 1
    for column in range(1, len(starts)):
        starts[column] += starts[column - 1]
    for row in range(len(indptr) - 2, -1, -1):
        for entry in range(indptr[row], indptr[row + 1]):
            column = indices[entry]
            starts[column] -= 1
            rows[starts[column]] = row
            moved[starts[column]] = data[entry]


@kernel
def _heaviest(
    indptr: Longs,
    indices: Ints,
    data: Floats,
    kept_indptr: Longs,
    kept_indices: Ints,
    kept_data: Floats,
    keys: Longs,
) -> None:
    for row in range(len(indptr) - 1):
        start, count = indptr[row], indptr[row + 1] - indptr[row]
        limit = kept_indptr[row + 1] - kept_indptr[row]
        values, columns = data[start : start + count], indices[start : start + count]
        for place in range(len(values)):
            keys[place] = sort_key(values[place], place)
        partition(keys, count, limit)
        for place in range(limit):
            entry, kept = keys[place] & NUMBER_MASK, np.uint64(kept_indptr[row] + place)
            kept_indices[kept], kept_data[kept] = columns[entry], values[entry]


@kernel
def _best(
    indptr: Longs,
    data: Floats,
    starts: Longs,
    ends: Longs,
    other_indices: Ints,
    other_data: Floats,
    best: Ints,
    scores: Floats,
    sums: Floats,
    touched: Ints,
    keys: Longs,
) -> None:
    limit = best.shape[1]
    for row in range(len(indptr) - 1):
        count = np.uint64(0)
        for entry in range(indptr[row], indptr[row + 1]):
            value, later = data[entry], min(entry + _AHEAD, len(starts) - 1)
            prefetch_run(other_indices, other_data, starts[later], ends[later])
            # Unsigned indices spare the check for negative ones.
            for other in range(np.uint64(starts[entry]), np.uint64(ends[entry])):
                column = np.uint32(other_indices[other])
                touched[count] = column
                count += np.uint64(sums[column] == 0)
                sums[column] += max(value * other_data[other], _LEAST_PRODUCT)
        kept, least = 0, 0
        for place in range(count):
            column = np.uint32(touched[place])
            key, sums[column] = sort_key(sums[column], np.int64(column)), 0
            keys[np.uint64(kept)] = key
            kept += bool(key > least)
            if kept > _KEYS_PER_BEST * limit:
                partition(keys, kept, limit + 1)
                kept, least = limit + 1, keys[0]
                for rival in range(kept):
                    least = min(least, keys[rival])
        rank_keys(keys, kept, best[row], scores[row])


@kernel
def _product_at(
    indptr: Longs,
    indices: Ints,
    data: Floats,
    other_indptr: Longs,
    other_indices: Array,
    other_data: Array,
    wanted: Ints,
    scores: Floats,
    sums: Floats,
) -> None:
    last = len(indices) - 1
    for row in range(len(indptr) - 1):
        for place in range(wanted.shape[1]):
            sums[wanted[row, place]] = 0
        for entry in range(indptr[row], indptr[row + 1]):
            prefetch(other_indptr, indices[min(entry + 3 * _AHEAD, last)])
            later = np.int64(indices[min(entry + _AHEAD, last)])
            prefetch_run(other_indices, other_data, other_indptr[later], other_indptr[later + 1])
            inner, value = indices[entry], data[entry]
            for other in range(np.uint64(other_indptr[inner]), np.uint64(other_indptr[inner + 1])):
                sums[np.uint32(other_indices[other])] += value * np.float32(other_data[other])
        for place in range(wanted.shape[1]):
            scores[row, place] = sums[wanted[row, place]]
