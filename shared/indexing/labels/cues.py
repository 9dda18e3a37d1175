"""The words by which a thesaurus marks a term's sense: capitals and qualifiers."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from temos.shared.indexing.labels.label_phrases import QUALIFIER, keeps_capitals_for_names
from temos.shared.language.analyzer import CAPITAL, NUMBER, STOP, Analyzer
from temos.shared.thesaurus import Thesaurus

MOST_BEARERS = 3
"""A word that more names have, such as Republic, stands only for a name of one word."""
SYNONYM_SHARE = 0.1
"""A word stands for a qualifier if this share of the descriptors with it have that word instead."""
FEWEST_WITH_SYNONYM = 3


class Qualified(NamedTuple):
    words: set[int]
    """The hashes of a qualifier's words and of those that stand for it: EU, EC, Community."""
    members: list[int]
    """The descriptors whose preferred terms have such a word."""


def name_cues(thesaurus: Thesaurus, analyzer: Analyzer) -> list[tuple[int, int]]:
    """Pair the hash of each telling word of a proper name with its descriptor."""
    labels = thesaurus.labels(analyzer.language)
    if not keeps_capitals_for_names(labels):
        return []
    pairs = [
        (word, position)
        for position, words in _capitalised(thesaurus, analyzer, preferred=False).items()
        if all(word[0].isupper() for word in labels[position].split()[-1:])
        for word in words
    ]
    bearers = Counter(word for word, _ in pairs)
    return [it for it in pairs if bearers[it[0]] <= MOST_BEARERS or labels[it[1]].isalpha()]


def qualifier_cues(thesaurus: Thesaurus, analyzer: Analyzer) -> list[Qualified]:
    """Group the descriptors by their qualifiers, of which only names say whose a thing is."""
    labels, groups = thesaurus.labels(analyzer.language), defaultdict(list)
    for position, term, preferred in thesaurus.terms(analyzer.language):
        if preferred and (found := QUALIFIER.search(term)) and found[1][:1].isupper():
            groups[found[1]].append(position)
    if not groups:
        return []
    own, every = (_capitalised(thesaurus, analyzer, preferred=it) for it in (True, False))
    qualified, has_names = [], keeps_capitals_for_names(labels)
    for qualifier, members in sorted(groups.items(), key=lambda group: len(group[1])):
        tokens = analyzer.analyze([qualifier])
        words = set(tokens.hashes[tokens.content].tolist())
        if has_names:
            others = Counter(word for at in members for word in every[at] - own[at])
            least = max(FEWEST_WITH_SYNONYM, SYNONYM_SHARE * len(members))
            words |= {word for word, count in others.items() if count >= least}
            members = members + [at for at, it in own.items() if it and it <= words]
        qualified.append(Qualified(words, sorted(set(members))))
    return qualified


def _capitalised(
    thesaurus: Thesaurus, analyzer: Analyzer, *, preferred: bool
) -> dict[int, set[int]]:
    """Give the hashes of the capitalised words in each descriptor's preferred term, or in all."""
    terms = [it for it in thesaurus.terms(analyzer.language) if it[2] or not preferred]
    terms = [it for it in terms if not it[1].islower()]
    tokens, words = analyzer.analyze([term for _, term, _ in terms]), defaultdict(set)
    kept = np.flatnonzero(tokens.flags & (CAPITAL | STOP | NUMBER) == CAPITAL)
    for term, word in zip(
        tokens.text_ids[kept].tolist(), tokens.hashes[kept].tolist(), strict=True
    ):
        words[terms[term][0]].add(word)
    return words
