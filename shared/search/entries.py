"""What the index holds of each document."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

import numpy as np
import tantivy

from shared.search.grams import lay_out
from shared.search.request import Facet
from shared.search.words import Words, analyze, stem_keys
from shared.store.collection import Item
from shared.thesaurus import Thesaurus

BAG_ROW = np.dtype([("stem", "<u4"), ("count", "<u2"), ("in_title", "?")])
"""A document's bag has one for each of its distinct words, stop words aside."""

_LONGEST_VALUE = 1_000


def entries(items: Sequence[Item], thesaurus: Thesaurus | None) -> Iterator[tantivy.Document]:
    by_language = attrgetter("language")
    for language, group in groupby(sorted(items, key=by_language), by_language):
        members = list(group)
        words = analyze([item.full_text for item in members], language)
        fields = _TextFields(words)
        for number, item in enumerate(members):
            entry = tantivy.Document()
            entry.add_unsigned("id", item.document_id)
            if item.owner_id is not None:
                entry.add_unsigned("owner", item.owner_id)
            fields.add(entry, number, len(item.title))
            for field, values in _values(item, thesaurus).items():
                for value in values:
                    entry.add_text(field, value[:_LONGEST_VALUE])
            yield entry


class _TextFields:
    def __init__(self, words: Words) -> None:
        self._analyzed = words
        self._words = np.array(words.words, object)
        self._stems = np.array(words.stems, object)
        self._keys = stem_keys(words.stems)

    def add(self, entry: tantivy.Document, number: int, title_end: int) -> None:
        analyzed = self._analyzed
        tokens = slice(*analyzed.bounds[number : number + 2])
        ids = analyzed.ids[tokens]
        title = ids[: np.searchsorted(analyzed.starts[tokens], title_end)]
        content = ids[~analyzed.stop[ids]]
        distinct, first, counts = np.unique(content, return_index=True, return_counts=True)
        rows = np.empty(len(distinct), BAG_ROW)
        rows["stem"], rows["count"] = self._keys[distinct], np.minimum(counts, 2**16 - 1)
        rows["in_title"] = first < np.count_nonzero(~analyzed.stop[title])
        entry.add_text("stems", " ".join(self._stems[ids].tolist()))
        entry.add_text("title", " ".join(self._stems[title].tolist()))
        entry.add_text("words", " ".join(self._words[content].tolist()))
        entry.add_unsigned("length", len(content))
        entry.add_unsigned("distinct", len(distinct))
        entry.add_bytes("bag_words", lay_out(self._words[distinct].tolist()))
        entry.add_bytes("bag_rows", rows.tobytes())


def _values(item: Item, thesaurus: Thesaurus | None) -> dict[str, Sequence[str] | set[str]]:
    places = [_place(thesaurus, uri) for uri in item.descriptors] if thesaurus else []
    return {
        "name": [item.id.casefold()],
        "given": {uri for given, _, _ in places for uri in given},
        Facet.DESCRIPTOR: {uri for _, upwards, _ in places for uri in upwards},
        Facet.DOMAIN: {uri for _, _, domains in places for uri in domains},
        Facet.LANGUAGE: [item.language],
        Facet.YEAR: [item.date[:4]] if item.date else [],
        Facet.BATCH: [item.batch_id],
        Facet.ENTITY: item.entities,
    }


@lru_cache(maxsize=2**15)
def _place(thesaurus: Thesaurus, uri: str) -> tuple[list[str], set[str], set[str]]:
    """What stands for a descriptor today, that with all its broader terms, and its domains."""
    given = thesaurus.replacements(uri)
    upwards, level = set(given), set(given)
    while level := {broader for it in level for broader in thesaurus.broader(it)} - upwards:
        upwards |= level
    return given, upwards, {domain for it in given for domain in thesaurus.domains(it)}
