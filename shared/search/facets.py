"""Counting the values that a query's matches have."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

from tantivy import Query

from temos.shared.search import queries
from temos.shared.search.index import Snapshot
from temos.shared.search.request import Facet

Counts = dict[Facet, dict[str, int]]

SEGMENT_VALUES = 3_000
_LISTED = dict.fromkeys(Facet, 20) | {Facet.YEAR: 200, Facet.LANGUAGE: 50, Facet.DOMAIN: 50}
_DEEPER = 5
"""How many times as many values as are listed are counted in the whole collection."""
_HALVES = [Facet.DESCRIPTOR], [facet for facet in Facet if facet is not Facet.DESCRIPTOR]
"""Of about the same cost."""

_overall: WeakKeyDictionary[Snapshot, Counts] = WeakKeyDictionary()


class Counting:
    """It starts at once, in threads: tantivy lets go of Python's lock, so ranking goes on.

    Its cost is that of the documents it visits. So where most of them match, it visits the
    others, and takes their counts from those of the whole collection.
    """

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._snapshot = snapshot
        self.total = snapshot.count(query)
        self._whole = self._whole_counts() if self.total > snapshot.searcher.num_docs / 2 else None
        if self._whole:
            query = queries.within(Query.all_query(), [], [query])
        threads = ThreadPoolExecutor(len(_HALVES))
        self._halves = [threads.submit(self._count, query, half) for half in _HALVES]
        threads.shutdown(wait=False)

    def result(self) -> Counts:
        """How many matches have each of the leading values."""
        counts = {facet: it for half in self._halves for facet, it in half.result().items()}
        for facet, whole in (self._whole or {}).items():
            left = ((value, count - counts[facet].get(value, 0)) for value, count in whole.items())
            leading = sorted(left, key=lambda pair: -pair[1])[: _LISTED[facet]]
            counts[facet] = {value: count for value, count in leading if count > 0}
        return {facet: counts[facet] for facet in Facet}

    def _count(self, query: Query, facets: Sequence[Facet]) -> Counts:
        if self._whole:
            terms = {it: _terms(it, _DEEPER) for it in facets}
            for facet, wanted in terms.items():
                # Looking values up in each segment pays only where it rules others out.
                if len(self._whole[facet]) == wanted["size"]:
                    wanted["include"] = list(self._whole[facet])
            return _aggregate(self._snapshot, query, terms)
        return _aggregate(self._snapshot, query, {facet: _terms(facet, 1) for facet in facets})

    def _whole_counts(self) -> Counts:
        if self._snapshot not in _overall:
            terms = {facet: _terms(facet, _DEEPER) for facet in Facet}
            _overall[self._snapshot] = _aggregate(self._snapshot, Query.all_query(), terms)
        return _overall[self._snapshot]


def leading_values(snapshot: Snapshot, query: Query, facet: Facet) -> dict[str, int]:
    return _aggregate(snapshot, query, {facet: _terms(facet, 1)})[facet]


def _aggregate(snapshot: Snapshot, query: Query, terms: Mapping[Facet, dict[str, Any]]) -> Counts:
    """Where a segment had more values than it may report, the leading ones are counted again."""
    wanted = {facet.value: {"terms": it} for facet, it in terms.items()}
    found = snapshot.searcher.aggregate(query, wanted)
    counts = {it: {one["key"]: one["doc_count"] for one in found[it]["buckets"]} for it in terms}
    cut = [it for it in terms if found[it]["doc_count_error_upper_bound"]]
    again = {it: terms[it] | {"include": [*counts[it]]} for it in cut if "include" not in terms[it]}
    return counts | _aggregate(snapshot, query, again) if again else counts


def _terms(facet: Facet, depth: int) -> dict[str, Any]:
    return {"field": facet.value, "size": depth * _LISTED[facet], "segment_size": SEGMENT_VALUES}
