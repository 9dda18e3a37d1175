"""One linear support vector machine per descriptor.

Each learns only from the descriptor's own documents and from those whose neighbours propose it
wrongly, so the work grows with the corpus and not with corpus x descriptors. The loss is the
squared hinge, solved by dual coordinate descent (Hsieh et al. 2008).
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, NamedTuple, Self

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.prefetch import prefetch_run
from temos.shared.arrays.sparse import CsrMatrix, indptr_of
from temos.shared.arrays.storage import Below, Hyperparameters
from temos.shared.arrays.types import Array, Floats, Ints, Longs
from temos.shared.core.machine import release_memory

FIRST_BIAS = -1.0
"""Regularisation pulls towards "no", which is the answer for all that a classifier has not seen."""
BIAS_FEATURE = 0.5
EXAMPLES_PER_TASK = 50_000
TABLE_DENSITY = 0.08
SHRINKING_GRADIENT = 0.15
"""An example that lies this far on the right side will hardly come back, and is set aside."""
_FORGOTTEN = -1
_AHEAD = 2
_SHUFFLE_FACTOR, _SHUFFLE_MODULUS = 48271, 2**31 - 1


class Effort(NamedTuple):
    """How closely a fit approaches the best weights."""

    passes: int
    smallest_step: float = 1e-3
    smallest_weight: float = 0.02
    forgets: bool = False
    """Whether the examples that it sets aside stay out of later fits too."""


@dataclass(frozen=True)
class Quantisation(Hyperparameters):
    group = "quantisation"
    step: float = 1 / 32
    """Weights are stored as one byte, in steps of this size."""


@dataclass(frozen=True)
class Classifiers:
    """A common term has weights for most descriptors, and a document needs only its candidates'.

    So those terms lie in a table, where a weight is looked up, and the others in sparse rows.
    """

    weights: Annotated[CsrMatrix, "terms concepts"]
    """The weights of the terms that are not in the table."""
    table: Annotated[Array, "table_rows table_columns"]
    """Its row 0 and column 0 are all 0, and stand for the terms and descriptors that it lacks."""
    table_rows: Annotated[Ints, "terms", Below("table_rows")]
    table_columns: Annotated[Ints, "concepts", Below("table_columns")]
    biases: Annotated[Floats, "concepts"]
    quantisation: Quantisation

    @classmethod
    def of(cls, parts: list[CsrMatrix], biases: Floats) -> Self:
        """The parts are runs of descriptors x terms. They are used up, to free their memory."""
        sizes = np.concatenate([part.lengths for part in parts])
        lengths = np.zeros(parts[0].width, np.int32)
        for part in parts:
            _count(part.indices, lengths)
        # The busiest descriptors share cache lines.
        used = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        is_common = lengths > len(used) * TABLE_DENSITY
        common = np.flatnonzero(is_common)
        rows, columns = _numbering(common, len(lengths)), _numbering(used, len(sizes))
        table = np.zeros((len(common) + 1, len(used) + 1), np.int8)
        indptr = indptr_of(lengths * ~is_common)
        narrow = np.uint16 if len(sizes) <= 1 << 16 else np.int32
        descriptors, steps = np.empty(indptr[-1], narrow), np.empty(indptr[-1], np.int8)
        places, first = np.where(is_common, -rows, indptr[:-1]), 0
        while parts:
            part = parts.pop(0)
            _deal(part.parts, first, places, columns, (table, descriptors, steps))
            first += len(part)
        weights = CsrMatrix(indptr, descriptors, steps, len(sizes))
        return cls(weights, table, rows, columns, biases, Quantisation())

    def margins(self, vectors: CsrMatrix, descriptors: Ints) -> Floats:
        sums = vectors.product_at(self.weights, descriptors)
        rows, columns = self.table_rows[vectors.indices], self.table_columns[descriptors]
        _look_up(vectors.indptr, rows, vectors.data, self.table, columns, sums)
        return sums * np.float32(self.quantisation.step) + self.biases[descriptors]


def _numbering(chosen: Longs, size: int) -> Ints:
    numbers = np.zeros(size, np.int32)
    numbers[chosen] = np.arange(1, len(chosen) + 1)
    return numbers


@kernel
def _count(terms: Ints, counts: Ints) -> None:
    for term in terms:
        counts[np.uint32(term)] += 1


@kernel
def _deal(
    part: tuple[Longs, Array, Array],
    first: int,
    places: Longs,
    columns: Ints,
    output: tuple[Array, Array, Array],
) -> None:
    """A term's place is the next one in its sparse row, or minus its row in the table."""
    (indptr, terms, weights), (table, descriptors, steps) = part, output
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            place = places[terms[entry]]
            if place < 0:
                table[-place, columns[first + row]] = weights[entry]
            else:
                descriptors[place], steps[place] = first + row, weights[entry]
                places[terms[entry]] += 1


@kernel
def _look_up(
    indptr: Longs, rows: Ints, values: Floats, table: Array, columns: Ints, sums: Floats
) -> None:
    """Four rows are read at a time, so that the processor waits for their lines together."""
    found, weights = np.empty(len(rows) + 4, np.uint32), np.empty(len(rows) + 4, np.float32)
    places = np.empty(columns.shape[1] + 1, np.uint32)
    for document in range(len(indptr) - 1):
        count = width = 0
        for entry in range(indptr[document], indptr[document + 1]):
            found[count], weights[count] = rows[entry], values[entry]
            count += rows[entry] > 0
        for spare in range(count, count + 4):
            found[spare] = weights[spare] = 0
        for place in range(columns.shape[1]):
            places[width] = place
            width += columns[document, place] > 0
        for first in range(0, count, 4):
            a, b, c, d = found[first], found[first + 1], found[first + 2], found[first + 3]
            w, x, y, z = weights[first], weights[first + 1], weights[first + 2], weights[first + 3]
            for at in range(width):
                column = np.uint32(columns[document, places[at]])
                total = sums[document, places[at]] + w * np.float32(table[a, column])
                total = total + x * np.float32(table[b, column]) + y * np.float32(table[c, column])
                sums[document, places[at]] = total + z * np.float32(table[d, column])


class Solver:
    """It keeps its dual variables, so that a fit on more documents goes on from the last one."""

    def __init__(self, vectors: CsrMatrix, examples: CsrMatrix) -> None:
        """`examples` is descriptors x documents: 1 for, -1 against."""
        self._vectors, self._examples = vectors, examples
        self._lengths = vectors.lengths
        self._duals = np.zeros(len(examples.indices), np.float32)
        self._squares = (vectors.squares() + BIAS_FEATURE**2).astype(np.float32)

    def add(self, more: CsrMatrix) -> None:
        """Take further examples."""
        own = self._examples.places_beside(more)
        duals = np.zeros(len(own), np.float32)
        duals[own] = self._duals
        self._examples, self._duals = self._examples.beside(more), duals

    def fit(self, costs: Floats, effort: Effort, pool: Executor) -> Classifiers:
        """`costs` is each document's C; 0 leaves it out."""
        self._duals[(costs == 0)[self._examples.indices]] = 0
        tasks = self._examples.indptr[:-1] // EXAMPLES_PER_TASK
        cuts = [0, *(np.flatnonzero(np.diff(tasks)) + 1), len(self._examples)]
        found = pool.map(lambda cut: self._fit(cut, costs, effort), pairwise(cuts))
        weights, biases = map(list, zip(*found, strict=True))
        classifiers = Classifiers.of(weights, np.concatenate(biases))
        release_memory()
        return classifiers

    def _fit(self, cut: tuple[int, int], costs: Floats, effort: Effort) -> tuple[CsrMatrix, Floats]:
        first, last = cut
        vectors, examples = self._vectors, self._examples
        indptr = examples.indptr[first : last + 1]
        entries = indptr_of(self._lengths[examples.indices[indptr[0] : indptr[-1]]])
        room = np.minimum(np.diff(entries[indptr - indptr[0]]), vectors.width).sum()
        terms, steps = np.empty(room + 1, np.int32), np.empty(room + 1, np.int8)
        ends, biases = np.zeros(len(indptr), np.int64), np.empty(last - first, np.float32)
        weights = np.zeros(vectors.width, np.float32)
        active = np.empty(np.diff(indptr).max(initial=0), np.int64)
        _solve(
            (vectors.indptr, vectors.indices.view(np.uint32), vectors.data),
            (indptr, examples.indices, examples.data),
            (self._squares, costs, self._duals, weights, active),
            (ends, terms, steps, biases),
            (effort.passes, effort.smallest_step, effort.smallest_weight, effort.forgets),
            Quantisation().step,
        )
        size = ends[-1]
        return CsrMatrix(ends, terms[:size].copy(), steps[:size].copy(), vectors.width), biases


@kernel
def _add(weights: Floats, terms: Array, values: Floats, start: int, end: int, by: float) -> None:
    for entry in range(np.uint64(start), np.uint64(end)):
        weights[terms[entry]] += np.float32(by) * values[entry]


@kernel
def _dot(weights: Floats, terms: Array, values: Floats, start: int, end: int) -> float:
    # Two sums, so that an addition need not wait for the one before.
    even = odd = np.float32(0)
    for pair in range((end - start) >> 1):
        one, other = np.uint64(start + 2 * pair), np.uint64(start + 2 * pair + 1)
        even += weights[terms[one]] * values[one]
        odd += weights[terms[other]] * values[other]
    if (end - start) & 1:
        even += weights[terms[end - 1]] * values[end - 1]
    return float(even + odd)


@kernel
def _visit(
    vectors: tuple[Longs, Array, Floats], documents: Ints, listed: Longs, place: int, count: int
) -> tuple[int, int, int]:
    """Give a listed example and the extent of its vector, and start loading a later one's."""
    starts, terms, values = vectors
    later, document = documents[listed[min(place + _AHEAD, count - 1)]], documents[listed[place]]
    prefetch_run(terms, values, starts[later], starts[later + 1])
    return listed[place], starts[document], starts[document + 1]


@kernel
def _supporting(duals: Floats, first: int, last: int, listed: Longs) -> int:
    """List and count the support vectors among some examples."""
    count = 0
    for example in range(first, last):
        listed[count] = example
        count += duals[example] > 0
    return count


@kernel
def _solve(
    vectors: tuple[Longs, Array, Floats],
    examples: tuple[Longs, Ints, Array],
    state: tuple[Floats, Floats, Floats, Floats, Longs],
    solution: tuple[Longs, Ints, Array, Floats],
    effort: tuple[int, float, float, bool],
    weight_step: float,
) -> None:
    _, terms, values = vectors
    indptr, documents, signs = examples
    squares, costs, duals, weights, active = state
    ends, kept_terms, kept_steps, biases = solution
    passes, smallest_step, smallest_weight, forgets = effort
    kept, taken = 0, np.empty(len(weights) + 1, np.float32)
    for descriptor in range(len(indptr) - 1):
        own, bias, seed = (indptr[descriptor], indptr[descriptor + 1]), 0.0, 1
        count = _supporting(duals, own[0], own[1], active)
        for place in range(count):
            example, start, end = _visit(vectors, documents, active, place, count)
            change = float(duals[example] * signs[example])
            _add(weights, terms, values, start, end, change)
            bias += change * BIAS_FEATURE**2

        count = 0
        for example in range(own[0], own[1]):
            active[count] = example
            count += (costs[documents[example]] > 0) & (duals[example] != _FORGOTTEN)
        for _pass in range(passes):
            left = 0
            for place in range(count):
                seed = seed * _SHUFFLE_FACTOR % _SHUFFLE_MODULUS
                drawn = place + seed % (count - place)
                active[place], active[drawn] = active[drawn], active[place]
            for place in range(count):
                example, start, end = _visit(vectors, documents, active, place, count)
                document = documents[example]
                diagonal = 0.5 / costs[document]
                margin = signs[example] * (
                    FIRST_BIAS + bias + _dot(weights, terms, values, start, end)
                )
                gradient = margin - 1 + diagonal * duals[example]
                step = max(-gradient / (squares[document] + diagonal), -duals[example])
                if abs(step) > smallest_step:
                    duals[example] = max(duals[example] + step, 0)
                    _add(weights, terms, values, start, end, step * signs[example])
                    bias += step * signs[example] * BIAS_FEATURE**2
                if duals[example] > 0 or gradient < SHRINKING_GRADIENT:
                    active[left] = example
                    left += 1
                elif forgets:
                    duals[example] = _FORGOTTEN
            count = left

        biases[descriptor] = bias + FIRST_BIAS
        first, count = kept, _supporting(duals, own[0], own[1], active)
        for place in range(count):
            example, start, end = _visit(vectors, documents, active, place, count)
            for entry in range(np.uint64(start), np.uint64(end)):
                term = terms[entry]
                weight, weights[term] = weights[term], 0
                kept_terms[np.uint64(kept)], taken[np.uint64(kept - first)] = term, weight
                kept += abs(weight) >= smallest_weight
        for place in range(kept - first):
            kept_steps[first + place] = max(-127.0, min(127.0, np.rint(taken[place] / weight_step)))
        ends[descriptor + 1] = kept
