"""How likely each descriptor is, from what the thesaurus alone says of it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from shared.labels.matcher import Matcher, Matches
from shared.labels.profiles import Mentions, Profiles
from shared.labels.terms import read_terms
from shared.language.analyzer import Analyzer, Tokens
from shared.models.network import sigmoid
from shared.models.sparse import Array, Arrays, Bounds, Floats, Ints, Ranking, Rows
from shared.thesaurus import Thesaurus

CANDIDATES = 48
SHORTLIST_COSINE = 10.0
"""What a cosine of 1 is worth beside the log-odds of a match, in choosing the candidates."""

# What one unit of each feature adds to the log-odds. They say nothing of any one descriptor.
NAMED = {
    "named": -2.65,
    "named late": -0.1,
    "named often": 0.25,
    "named in many words": 0.85,
    "named outside longer terms": 1.6,
    "named so in the title": 0.05,
    "named literally": 0.65,
    "named unambiguously": 1.05,
}
COVERED = {
    "cosine": 3.3,
    "words in the title": 0.6,
    "words of the preferred term": 0.6,
    "words present": 1.8,
    "words of legal formulae": -2.85,
    "words taken": -0.85,
}
STANDING = {"related terms": 0.15, "synonyms": 0.35, "microthesauri": 2.25, "proper name": -0.4}
OWN = {**NAMED, **COVERED, **STANDING, "constant": -4.15}
CONTEXT = {"broader": 1.05, "narrower": 0.25, "related": 0.45, "rivals": -0.8}
FEATURES = [*OWN, *CONTEXT]
_LINKS = 3


class Observed(NamedTuple):
    matches: Matches
    mentions: Mentions
    named: Floats
    """The `NAMED` features of a descriptor that is not named, then those of each match."""


class Guesses(NamedTuple):
    """Texts x candidates. Descriptor -1 pads a short row."""

    descriptors: Ints
    logits: Floats
    features: Floats
    """Texts x candidates x `FEATURES`."""


@dataclass(frozen=True)
class LabelPrior:
    matcher: Matcher
    profiles: Profiles
    standing: Floats
    """Concepts x `STANDING`: a thesaurus says most about the descriptors that are used most."""
    links: list[Rows]
    """From each concept to those whose broader, narrower and related term it is."""

    @classmethod
    def build(cls, thesaurus: Thesaurus, analyzer: Analyzer) -> Self:
        terms, positions = read_terms(thesaurus, analyzer), thesaurus.positions
        links = [
            Rows.of_sets(
                [[positions[to] for to in linked(uri) if to in positions] for uri in positions],
                len(thesaurus),
            )
            for linked in (thesaurus.narrower, thesaurus.broader, thesaurus.related)
        ]
        profiles = Profiles.build(terms, thesaurus, analyzer)
        return cls(Matcher.build(terms), profiles, _standing(thesaurus, analyzer.language), links)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        links = [Rows.load(arrays, f"label_links_{number}") for number in range(_LINKS)]
        return cls(Matcher.load(arrays), Profiles.load(arrays), arrays["label_standing"], links)

    def arrays(self) -> dict[str, Array]:
        found = self.matcher.arrays() | self.profiles.arrays() | {"label_standing": self.standing}
        for number, links in enumerate(self.links):
            found |= links.arrays(f"label_links_{number}")
        return found

    def guess(self, tokens: Tokens, title_ends: Bounds) -> Guesses:
        """The three steps below, with the best first."""
        seen = self.observe(tokens, title_ends)
        guesses = self.judge(seen, self.shortlist(seen))
        ranks = np.argsort(-guesses.logits, axis=1, kind="stable")
        return Guesses(*(part[np.arange(len(ranks))[:, None], ranks] for part in guesses))

    def observe(self, tokens: Tokens, title_ends: Bounds) -> Observed:
        """`title_ends` has, for each text, the number in the batch of its body's first token."""
        matches = self.matcher.match(tokens, title_ends)
        return Observed(matches, self.profiles.mentions(tokens, title_ends), _named(matches))

    def shortlist(self, seen: Observed, limit: int = CANDIDATES) -> Ints:
        bonuses = np.maximum(_log_odds(seen.named[1:], NAMED), 0) / np.float32(SHORTLIST_COSINE)
        return self.profiles.shortlist(seen.mentions, self._by_match(seen, bonuses), limit)

    def judge(self, seen: Observed, candidates: Ints) -> Guesses:
        """In the order given, which should be roughly best first."""
        candidates = np.ascontiguousarray(candidates)
        rows = self._by_match(seen, np.arange(1, len(seen.named), dtype=np.float32)).at(candidates)
        parts = [
            seen.named[rows.astype(np.int64)],
            self.profiles.coverage(seen.mentions, candidates),
            self.standing[candidates],
            np.ones((*candidates.shape, 1), np.float32),
        ]
        own = np.concatenate(parts, -1)
        logits = _log_odds(own, OWN)
        context = self._context(candidates, sigmoid(logits) * (candidates >= 0))
        logits += _log_odds(context, CONTEXT)
        logits[candidates < 0] = -30
        return Guesses(candidates, logits, np.concatenate([own, context], -1))

    def _by_match(self, seen: Observed, values: Floats) -> Rows:
        return Rows(seen.matches.bounds, seen.matches.descriptors, values, len(self.standing))

    def _context(self, candidates: Ints, chances: Floats) -> Floats:
        likely = Ranking(candidates, chances).rows(len(self.standing))
        support = [3 * likely.product_at(links, candidates) for links in self.links]
        return np.log1p(np.stack([*support, chances.sum(axis=1, keepdims=True) - chances], -1))


def _log_odds(features: Floats, weights: dict[str, float]) -> Floats:
    # Not BLAS, whose rounding depends on the size of the batch.
    sums: Floats = np.einsum("...f,f", features, np.array([*weights.values()], np.float32))
    return sums


def _named(matches: Matches) -> Floats:
    in_title, in_body, first, _, words, alone, literal, share = matches.evidence.T
    count = in_title + in_body
    outside = alone / count
    columns = [np.log1p(first / 20), np.log(count), np.log(words), outside]
    columns = [np.ones_like(count), *columns, outside * (in_title > 0), literal > 0, share]
    return np.pad(np.stack(columns, axis=1, dtype=np.float32), ((1, 0), (0, 0)))


def _standing(thesaurus: Thesaurus, language: str) -> Floats:
    # English has the most synonyms, and keeps its capitals for names.
    language = "en" if "en" in thesaurus.languages else language
    counts = [
        (
            len(thesaurus.related(uri)),
            len(thesaurus.alt_labels(uri, language)),
            len(thesaurus.microthesauri(uri)),
        )
        for uri in thesaurus.uris
    ]
    names = [label[:1].isupper() for label in thesaurus.labels(language)]
    standing = np.column_stack([np.log1p(counts), names])
    # Only differences count, so a thesaurus with no links or synonyms gets scores as high.
    return (standing - standing[thesaurus.suggestible].mean(axis=0)).astype(np.float32)
