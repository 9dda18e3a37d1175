"""A project's indexing policy: which of a model's suggestions are shown, and which are assigned."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from temos.shared.core.documents import STORED_SUGGESTIONS, Suggestion

LEAST_SCORE = 0.15
"""Nothing less likely is assigned, so a document on no known subject gets no descriptor."""

_EVEN_TARGET = 0.8
"""Where documents are accepted, recall counts for less than precision above this target."""

_ROUNDING = 2e-4
"""How far the four decimals of stored scores can move a margin."""


@dataclass(frozen=True, slots=True)
class Policy:
    precision: float | None = None
    """The share of assigned descriptors that should be right; None for the best F score."""
    least: int | None = None
    """So many are assigned however unlikely they are, if there are that many suggestions."""
    most: int | None = None
    excluded: frozenset[str] = frozenset()
    replaced: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The successors, if any, of each descriptor that the thesaurus no longer has."""
    accepts: bool = False
    """Then `precision` is asked of the documents that are accepted, and not of every list."""
    keeps_marks: bool = False

    def of_result(self, accepted_at: datetime | None) -> Self:
        """An accepted document keeps its descriptors, less any that are excluded since."""
        return replace(self, keeps_marks=True) if accepted_at else self

    def excluding(self, uris: Iterable[str]) -> Self:
        return replace(self, excluded=self.excluded.union(uris))

    def applied(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """The suggestions in today's terms, without the excluded ones, and marked anew.

        One that is on the very edge keeps its mark, which it was given before rounding.
        """
        suggestions = self.followed(suggestions)
        if self.excluded:
            suggestions = [it for it in suggestions if it.uri not in self.excluded]
        if self.keeps_marks:
            return list(suggestions)
        marks = [it.assigned for it in suggestions]
        count = self.count([it.score for it in suggestions], marks)
        if all(marks[:count]) and not any(marks[count:]):
            return list(suggestions)
        return [
            it if it.assigned == (place < count) else it._replace(assigned=place < count)
            for place, it in enumerate(suggestions)
        ]

    def kept(self, suggestions: list[Suggestion]) -> list[Suggestion]:
        """What a result stores. Excluded suggestions stay, for the day that they are let in."""
        if len(suggestions) <= STORED_SUGGESTIONS:
            return suggestions
        allowed = [place for place, it in enumerate(suggestions) if it.uri not in self.excluded]
        return suggestions[: allowed[STORED_SUGGESTIONS] if allowed[STORED_SUGGESTIONS:] else None]

    def count(self, scores: Sequence[float], marks: Sequence[bool] = ()) -> int:
        """How many of these falling probabilities are assigned.

        It is the head with the best expected F score, or the longest with the expected precision.
        """
        scores = scores[:STORED_SUGGESTIONS]
        right, expected, least = 0.0, sum(scores), self.least or 0
        if self.accepts and self.precision:
            # This makes it an F-beta score, in which the weight is the square of beta.
            expected *= min((1 - self.precision) / (1 - _EVEN_TARGET), 1)
        for place, score in enumerate(scores):
            if self.precision is None or self.accepts:
                # A descriptor raises the expected F score if its score is over half of that.
                margin = score - right / ((place + expected) or 1)
            else:
                margin = (right + score) / (place + 1) - self.precision
            edge = (-_ROUNDING if marks[place] else _ROUNDING) if marks else 0
            if place == self.most or (place >= least and min(margin, score - LEAST_SCORE) < edge):
                return place
            right += score
        return len(scores)

    def followed(self, suggestions: Sequence[Suggestion]) -> Sequence[Suggestion]:
        """A successor takes the place of the best suggestion that it stands for."""
        if not self.replaced or self.replaced.keys().isdisjoint([it.uri for it in suggestions]):
            return suggestions
        found: dict[str, Suggestion] = {}
        for suggestion in suggestions:
            for uri in self.replaced.get(suggestion.uri, [suggestion.uri]):
                found.setdefault(uri, suggestion._replace(uri=uri))
        return list(found.values())
