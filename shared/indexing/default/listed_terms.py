"""What a thesaurus says of each descriptor, as short texts beside the descriptor's position."""

import re
from collections.abc import Iterator

from temos.shared.indexing.labels.label_phrases import QUALIFIER
from temos.shared.thesaurus import Thesaurus

_CLAUSE_END = re.compile(r"[.,;:]\s")
SHORTEST_CLAUSE = 5


def preferred_terms(thesaurus: Thesaurus, language: str) -> Iterator[tuple[int, str]]:
    return ((at, term) for at, term, preferred in thesaurus.terms(language) if preferred)


def index_terms(thesaurus: Thesaurus, language: str) -> Iterator[tuple[int, str]]:
    """Give the topics that a classification's index lists, less any notation in brackets."""
    for position, term, preferred in thesaurus.terms(language, hidden=True):
        if not preferred:
            mark = thesaurus.notation(thesaurus.uris[position])
            for found in QUALIFIER.finditer(term):
                if mark and mark in found[1]:
                    term = term.replace(found[0], "")
            yield position, term


def note_clauses(thesaurus: Thesaurus, language: str) -> Iterator[tuple[int, str]]:
    """Give each clause of the notes, which in a classification mostly list topics."""
    for uri in thesaurus.descriptors:
        for note in thesaurus.notes(uri, language):
            for clause in _CLAUSE_END.split(note.text) if note.kind != "history" else ():
                if len(clause) >= SHORTEST_CLAUSE:
                    yield thesaurus.positions[uri], clause
