"""What precision and recall a document's descriptors can expect, and whether that is enough."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol

from temos.shared.core.documents import Suggestion

RECALL_SLACK = 0.05
"""The accepted documents' recall may be so far under the precision target."""

LEAST_FAMILIARITY = 0.5

LEAST_EVIDENCE = 30
"""Fewer labelled documents vouch for nothing."""

_LIKELIEST = 0.995
_USUAL_DESCRIPTORS = 4.0
_MOST_GAIN = 2.0
"""How far a fit may multiply the model's own odds. It may have seen no document like this one."""


class Outlook(NamedTuple):
    """What the model's own probabilities say of a document."""

    assigned: int
    right: float
    """The expected number of right ones among the assigned descriptors."""
    wanted: float
    """The expected number of descriptors that an indexer would give."""

    @classmethod
    def of(cls, suggestions: Sequence[Suggestion]) -> "Outlook":
        assigned = [it.score for it in suggestions if it.assigned]
        return cls(len(assigned), sum(assigned), sum([it.score for it in suggestions]))

    @property
    def f_score(self) -> float:
        return 2 * self.right / (self.assigned + self.wanted) if self.assigned else 0.0

    @property
    def features(self) -> tuple[float, float, float, float]:
        """Those of a document with an assigned descriptor. Few likely ones hint at missed ones."""
        right, wanted = max(self.right, 1 - _LIKELIEST), max(self.wanted, 1 - _LIKELIEST)
        size = math.log(wanted / _USUAL_DESCRIPTORS)
        return 1.0, _logit(right / self.assigned), _logit(right / wanted), size


class Gate(NamedTuple):
    """Two logistic regressions on an outlook's features, and the certainty that passes."""

    precision: Sequence[float] = (0.0, 1.0, 0.0, 0.0)
    recall: Sequence[float] = (0.0, 0.0, 1.0, 0.0)
    bar: float | None = None
    """None if no documents would keep the promise."""
    aim: float = 0.0
    """The estimated precision that documents must reach together: the target, and a margin."""

    def certainty(self, outlook: Outlook) -> float:
        """The F score of the estimated precision and recall."""
        if not outlook.assigned:
            return 0.0
        features, own = outlook.features, outlook.f_score
        odds = _odds_against(self.precision, features) + _odds_against(self.recall, features)
        return min(2 / (2 + odds), own / (own + (1 - own) / _MOST_GAIN))

    def passing(self, outlooks: Sequence[Outlook]) -> list[int]:
        """The places of the most certain documents above the bar that reach the aim together.

        So a run of middling documents cannot live on the credit of better ones that never came.
        """
        if self.bar is None:
            return []
        ranked = sorted((-self.certainty(it), place) for place, it in enumerate(outlooks))
        places = [place for doubt, place in ranked if -doubt >= self.bar]
        credit, count = 0.0, 0
        for number, outlook in enumerate((outlooks[it] for it in places), 1):
            precision = 1 / (1 + _odds_against(self.precision, outlook.features))
            credit += outlook.assigned * (precision - self.aim)
            count = number if credit >= 0 else count
        return places[:count]


class Routed(Protocol):
    """What a result says of how it was reached."""

    @property
    def language(self) -> str | None: ...
    @property
    def route(self) -> str | None: ...
    @property
    def familiarity(self) -> float | None: ...


class DocumentKind(NamedTuple):
    """Labelled documents vouch for those of their own kind."""

    language: str
    familiar: bool

    @property
    def key(self) -> str:
        return f"{self.language}/{'familiar' if self.familiar else 'unfamiliar'}"


def kind_of(result: Routed, drifted: Container[str] = ()) -> DocumentKind:
    """A familiar result rests on a corpus in its language, and its document is like that corpus.

    In a language that has `drifted`, such a document only looks like it.
    """
    language = result.language or ""
    is_like = result.familiarity is None or result.familiarity >= LEAST_FAMILIARITY
    has_corpus = (result.route or "").startswith("corpus")
    return DocumentKind(language, is_like and has_corpus and language not in drifted)


def drifts(uploads: Sequence[Routed]) -> dict[str, int]:
    """The languages whose uploads are mostly unlike the corpus, and how many are."""
    kinds = Counter(map(kind_of, uploads))
    return {
        kind.language: count
        for kind, count in kinds.items()
        if not kind.familiar and count > kinds[kind._replace(familiar=True)]
    }


def _odds_against(weights: Sequence[float], features: Sequence[float]) -> float:
    return math.exp(-sum(w * x for w, x in zip(weights, features, strict=True)))


def _logit(share: float) -> float:
    share = min(share, _LIKELIEST)
    return math.log(share / (1 - share))
