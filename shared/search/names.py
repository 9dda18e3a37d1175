"""The descriptors that a query names, and the thesaurus's words as a spelling dictionary."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from shared.search.words import fold
from shared.thesaurus import Kind, Thesaurus

_PUNCTUATION = re.compile(r"[^\w\n]+")
_SHORTEST_INEXACT = 6


class Names:
    """Every term in every language, without case, diacritics or punctuation."""

    def __init__(self, thesaurus: Thesaurus | None) -> None:
        self._thesaurus = thesaurus
        self._uris: dict[str, tuple[str, ...]] = {}
        for language in (thesaurus.languages or ["en"]) if thesaurus else []:
            assert thesaurus
            terms = list(thesaurus.terms(language))
            for (position, _, _), key in zip(terms, _keys([it[1] for it in terms]), strict=True):
                known, uri = self._uris.get(key, ()), thesaurus.uris[position]
                self._uris[key] = known if uri in known else (*known, uri)
        self._uris.pop("", None)
        # One edit leaves the first letter or the last as it is.
        self._by_end: dict[tuple[int, int, str], list[str]] = defaultdict(list)
        for key in self._uris:
            self._by_end[len(key), 0, key[0]].append(key)
            self._by_end[len(key), -1, key[-1]].append(key)
        self.words = frozenset(" ".join(self._uris).split())

    def domain(self, typed: str) -> str | None:
        """The domain with that notation or label, with or without its number."""
        [key], thesaurus = _keys([typed]), self._thesaurus
        if thesaurus is None:
            return None
        for uri in thesaurus.of_kind(Kind.DOMAIN):
            labels = _keys([thesaurus.label(uri, it) for it in thesaurus.languages or ["en"]])
            if key in {
                thesaurus.notation(uri),
                *labels,
                *(it.lstrip("0123456789 ") for it in labels),
            }:
                return uri
        return None

    def named_by(self, text: str, *, all_words_known: bool) -> list[str]:
        """A query may differ from the term in its last letters, or by one typing error.

        A word that the collection has is no typing error: `election` does not name `electron`.
        """
        [key] = _keys([text])
        if key in self._uris or len(key) < _SHORTEST_INEXACT or any(map(str.isdigit, key)):
            return list(self._uris.get(key, ()))
        ends = [(len(key) + more, end, key[end]) for more in (-1, 0, 1) for end in (0, -1)]
        nearby = [name for end in ends for name in self._by_end.get(end, ())]
        close = process.extract(key, nearby, scorer=OSA.distance, score_cutoff=1, limit=None)
        names = [
            name
            for name, _, _ in close
            if not all_words_known or name.startswith(key) or key.startswith(name)
        ]
        uris = {uri for name in names for uri in self._uris[name]}
        return list(uris) if len(uris) == 1 else []


def _keys(terms: Sequence[str]) -> list[str]:
    folded = fold([" ".join(term.casefold().split()) for term in terms])
    return [_PUNCTUATION.sub(" ", term).strip() for term in folded]


names_of = lru_cache(maxsize=8)(Names)
