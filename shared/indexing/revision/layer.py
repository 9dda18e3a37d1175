"""One revision of a model: its scores, corrected by local terms, mistakes and rejections."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from temos.shared.core.documents import STORED_SUGGESTIONS, Document, Failure, Indexed, Suggestion
from temos.shared.core.policy import Policy
from temos.shared.indexing.explanations import Explanation
from temos.shared.indexing.model import Model
from temos.shared.indexing.revision.lessons import Lesson, Words, scores_of, words_of
from temos.shared.indexing.revision.local_terms import LocalTerm, LocalTerms
from temos.shared.indexing.revision.mistakes import Mistakes
from temos.shared.indexing.revision.rejections import Rejections

_DEPTH = 3 * STORED_SUGGESTIONS
"""So many of the model's suggestions are revised, however few are asked for."""

_NEWEST_MISTAKES = 1_000
"""The regression's time grows with the cube of this."""


class Experience:
    """What some lessons, oldest first, say of other documents."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        new = [lesson for lesson in lessons if lesson.is_unlearnt][-_NEWEST_MISTAKES:]
        self._mistakes = Mistakes(new) if new else None
        self._rejections = Rejections(lessons) if any(it.rejected for it in lessons) else None

    def correct(self, words: Sequence[Words], scores: Sequence[dict[str, float]]) -> None:
        bounds = self._rejections.bounds(words, scores) if self._rejections else []
        if self._mistakes:
            self._mistakes.correct(words, scores)
        for found, limits in zip(scores, bounds, strict=False):
            for uri, (least, most) in limits.items():
                found[uri] = min(max(found[uri], least), most)


class Layer:
    """Threads may share one. A document's result never depends on the others."""

    def __init__(
        self, model: Model, number: int, lessons: Sequence[Lesson], terms: Sequence[LocalTerm] = ()
    ) -> None:
        self.number, self._model = number, model
        self._experience = Experience(lessons) if lessons else None
        self._terms = LocalTerms(model, terms)

    def index(self, documents: Sequence[Document], policy: Policy) -> list[Indexed | Failure]:
        """The policy says what has been replaced. It has yet to mark the suggestions."""
        outcomes = self._model.index(documents, limit=_DEPTH)
        indexed = [isinstance(it, Indexed) for it in outcomes]
        found = [it for it in outcomes if isinstance(it, Indexed)]
        self._revise(list(compress(documents, indexed)), found, policy)
        return outcomes

    def explain(self, document: Document, uris: Sequence[str], policy: Policy) -> list[Explanation]:
        """Own terms are marked or left out, and each explanation has the unrevised score."""
        found = self._model.explain(document, uris, self._terms.mark)
        scores = scores_of(self._unrevised(policy, document))
        return [replace(it, trained_score=scores.get(it.uri, 0.0)) for it in found]

    def _unrevised(self, policy: Policy, document: Document) -> Sequence[Suggestion]:
        [outcome] = self._model.index([document], limit=_DEPTH)
        return policy.followed(outcome.suggestions) if isinstance(outcome, Indexed) else []

    def _revise(self, documents: list[Document], found: list[Indexed], policy: Policy) -> None:
        scores = [scores_of(policy.followed(it.suggestions)) for it in found]
        self._terms.correct(documents, found, scores, partial(self._unrevised, policy))
        if self._experience and found:
            self._experience.correct(words_of(self._model, documents, found), scores)
        for indexed, revised in zip(found, scores, strict=True):
            indexed.suggestions, indexed.revision = ranked(revised), self.number


def ranked(scores: dict[str, float]) -> list[Suggestion]:
    falling = sorted([(-round(score, 4), uri) for uri, score in scores.items()])
    return [Suggestion(uri, -score, False) for score, uri in falling if score]
