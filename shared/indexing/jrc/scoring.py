"""Indexing: a document's frequency list against each descriptor's associates."""

from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from temos.shared.arrays.compiled import kernel
from temos.shared.arrays.sparse import CsrMatrix, Ranking
from temos.shared.arrays.topk import rank_keys, sort_key
from temos.shared.arrays.types import Array, Floats, Ints, Longs
from temos.shared.core.documents import STORED_SUGGESTIONS
from temos.shared.indexing.jrc.parameters import Formula, MixWeights, Parameters

# The columns of the sums that ranking keeps for each descriptor.
_COSINE, _OKAPI, _SCALAR, _IN_COMMON = range(4)
_FORMULAS, _TINY = 3, 1e-30
_UNMIXED = {
    Formula.COSINE: (1.0, 0.0, 0.0),
    Formula.OKAPI: (0.0, 1.0, 0.0),
    Formula.SCALAR: (0.0, 0.0, 1.0),
}


class _Postings(NamedTuple):
    """For each term, the descriptors whose associate it is."""

    indptr: Longs
    descriptors: Ints
    weights: Floats
    okapi: Floats


class Comparer:
    def __init__(
        self, associates: CsrMatrix, parameters: Parameters, mix: MixWeights | None = None
    ) -> None:
        """`associates` is descriptors x terms."""
        self._parameters, self._is_mixed = parameters, parameters.formula == Formula.MIX
        shares = astuple(mix or MixWeights()) if self._is_mixed else _UNMIXED[parameters.formula]
        self._mix = np.array(shares, np.float64)
        sizes, by_term = associates.lengths, associates.transpose()
        trained, having = np.count_nonzero(sizes), by_term.lengths
        odds = trained / np.maximum(having, 1)
        idf = np.log2(np.maximum(odds, 1)) + 1 if parameters.idf else 1
        self._idf = (idf * (having > 0)).astype(np.float32)
        terms, descriptors = by_term.row, by_term.indices
        weights = by_term.data * self._idf[terms]
        self._norms = np.sqrt(np.bincount(descriptors, weights**2, len(sizes))).astype(np.float32)
        # An associate of every descriptor would have the logarithm of 0.
        rarity = np.log(odds - 1, where=odds > 1, out=np.zeros_like(odds))
        size_shares = sizes[descriptors] * trained / max(sizes.sum(), 1)
        okapi = rarity[terms] * by_term.data / (by_term.data + size_shares)
        self._postings = _Postings(by_term.indptr, descriptors, weights, okapi.astype(np.float32))

    def rank(self, counts: CsrMatrix) -> Ranking:
        """Rank the descriptors that score above 0 for each row of documents x terms."""
        vectors = counts.with_data(counts.data * self._idf[counts.indices])
        shape = len(counts), STORED_SUGGESTIONS
        ranking = Ranking(np.empty(shape, np.int32), np.empty(shape, np.float32))
        count = len(self._norms)
        _rank(
            vectors.parts,
            (*self._postings, self._norms),
            (self._mix, self._is_mixed, self._parameters.least_in_common),
            (*ranking, np.empty((count, _FORMULAS + 1), np.float32), np.empty(count, np.int64)),
        )
        return ranking


@kernel
def _rank(
    documents: tuple[Longs, Ints, Floats],
    associates: tuple[Longs, Ints, Floats, Floats, Floats],
    rule: tuple[Array, bool, int],
    output: tuple[Ints, Floats, Floats, Longs],
) -> None:
    indptr, terms, frequencies = documents
    postings, descriptors, weights, okapi, norms = associates
    mix, relative, least_in_common = rule
    best, scores, sums, keys = output
    for document in range(len(indptr) - 1):
        sums[:] = 0
        squares = 0.0
        for entry in range(indptr[document], indptr[document + 1]):
            term, frequency = terms[entry], frequencies[entry]
            squares += frequency * frequency
            for posting in range(np.uint64(postings[term]), np.uint64(postings[term + 1])):
                descriptor = np.uint32(descriptors[posting])
                sums[descriptor, _OKAPI] += okapi[posting]
                sums[descriptor, _SCALAR] += frequency * weights[posting]
                sums[descriptor, _IN_COMMON] += 1
        count, largest = np.int64(0), np.full(_FORMULAS, _TINY if relative else 1.0)
        for number in range(len(norms)):
            if sums[number, _IN_COMMON] >= least_in_common:
                sums[number, _COSINE] = sums[number, _SCALAR] / (norms[number] * np.sqrt(squares))
                for part in range(_FORMULAS if relative else 0):
                    largest[part] = max(largest[part], sums[number, part])
        for number in range(len(norms)):
            score = 0.0
            for part in range(_FORMULAS if sums[number, _IN_COMMON] >= least_in_common else 0):
                score += mix[part] * sums[number, part] / largest[part]
            if score > 0:
                keys[count] = sort_key(score, number)
                count += 1
        rank_keys(keys, count, best[document], scores[document])
