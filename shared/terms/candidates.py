"""Which extracted terms a thesaurus has, and so which are candidates for it."""

from collections.abc import Iterable
from typing import Any

from shared.terms.extraction import Key, Term, keys_of
from shared.thesaurus import Thesaurus


def described(terms: Iterable[Term], thesaurus: Thesaurus | None) -> list[dict[str, Any]]:
    """As users get them. `uri` is the descriptor that has the term, in any inflection."""
    terms = list(terms)
    known = {
        language: label_keys(thesaurus, language) if thesaurus else {}
        for language in {term.language for term in terms}
    }
    return [
        {
            "term": term.term,
            "language": term.language,
            "score": term.score,
            "frequency": term.frequency,
            "forms": term.forms,
            "uri": known[term.language].get(term.key),
        }
        for term in terms
    ]


def label_keys(thesaurus: Thesaurus, language: str) -> dict[Key, str]:
    labels = list(thesaurus.terms(language))
    keys = keys_of([label for _, label, _ in labels], language) if labels else []
    return {key: thesaurus.uris[at] for key, (at, _, _) in zip(keys, labels, strict=True)}
