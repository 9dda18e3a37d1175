"""A project's own synonyms, and the phrases that must not point to a descriptor.

A document that has any is scored again, with the descriptor's label in the place of a synonym and
nothing in that of a blocked phrase. Only their descriptors take the new scores. So a synonym
counts for what the label would, by any method.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from temos.shared.arrays.types import Floats
from temos.shared.core.documents import Document, Indexed, Suggestion
from temos.shared.indexing.base.batch import TokenBatch
from temos.shared.indexing.explanations import NAMING
from temos.shared.indexing.model import Model
from temos.shared.indexing.revision.lessons import scores_of
from temos.shared.language import phrases
from temos.shared.language.phrases import PhraseList, PhraseMatcher

_IN_TITLE = 0.6
"""The least score for a synonym in the title, since a model may not know its descriptor."""


class LocalTerm(NamedTuple):
    uri: str
    language: str
    text: str
    label: str | None
    """The descriptor's preferred term for a synonym; None for a blocked phrase."""


class _Rewritten(NamedTuple):
    text: str
    terms: set[LocalTerm]


class LocalTerms:
    def __init__(self, model: Model, terms: Sequence[LocalTerm]) -> None:
        self._model, self._terms = model, terms
        self._matchers: dict[str, PhraseMatcher] = {}
        for language in {term.language for term in terms}.intersection(model.languages):
            ids = [number for number, term in enumerate(terms) if term.language == language]
            tokens = model.router.reader(language).analyzer.analyze([terms[n].text for n in ids])
            listed = PhraseList.of(tokens, np.array(ids, np.int32), np.zeros(len(ids), np.uint8))
            if len(listed.ids):
                self._matchers[language] = PhraseMatcher.build(listed)

    def correct(
        self,
        documents: Sequence[Document],
        found: Sequence[Indexed],
        scores: Sequence[dict[str, float]],
        score_again: Callable[[Document], Sequence[Suggestion]],
    ) -> None:
        for language in self._matchers.keys() & {it.language for it in found}:
            places = [place for place, it in enumerate(found) if it.language == language]
            titles = self._rewritten([found[place].title for place in places], language)
            texts = self._rewritten([documents[place].text for place in places], language)
            for place, title, text in zip(places, titles, texts, strict=True):
                if not title.terms and not text.terms:
                    continue
                document = documents[place]
                given_title = title.text if document.title.strip() else ""
                again = score_again(
                    replace(
                        document, title=given_title, text=text.text, language=language, sections=()
                    )
                )
                _take(scores[place], scores_of(again), title.terms | text.terms, title.terms)

    def mark(self, batch: TokenBatch, uris: Sequence[str], weights: Floats) -> None:
        """In an explanation, a synonym names its descriptor and a blocked phrase is left out."""
        tokens = batch.tokens
        if matcher := self._matchers.get(tokens.analyzer.language):
            for row in matcher.find(tokens, batch.title_ends).rows:
                term = self._terms[matcher.ids[row[phrases.MEANING]]]
                if row[phrases.IS_ALONE] and term.uri in uris:
                    span = slice(row[phrases.FIRST], row[phrases.LAST] + 1)
                    weight = NAMING * tokens.content[span] if term.label else 0
                    weights[uris.index(term.uri), span] = weight

    def _rewritten(self, texts: Sequence[str], language: str) -> list[_Rewritten]:
        tokens = self._model.router.reader(language).analyzer.analyze(texts)
        matcher = self._matchers[language]
        indptr, rows = matcher.find(tokens, tokens.indptr[:-1])
        rewritten = []
        for number, text in enumerate(texts):
            spans = defaultdict[tuple[int, int], list[LocalTerm]](list)
            for row in rows[indptr[number] : indptr[number + 1]]:
                if row[phrases.IS_ALONE]:
                    span = tokens.starts[row[phrases.FIRST]], tokens.ends[row[phrases.LAST]]
                    spans[span].append(self._terms[matcher.ids[row[phrases.MEANING]]])
            pieces, done = [], 0
            for (start, end), terms in spans.items():
                pieces += [text[done:start], "; ".join(it.label for it in terms if it.label) or ";"]
                done = end
            met = {term for terms in spans.values() for term in terms}
            rewritten.append(_Rewritten("".join([*pieces, text[done:]]), met))
        return rewritten


def _take(
    scores: dict[str, float], again: dict[str, float], met: set[LocalTerm], titled: set[LocalTerm]
) -> None:
    for uri in {term.uri for term in met if not term.label} & scores.keys():
        scores[uri] = min(scores[uri], again.get(uri, 0.0))
    for term in met:
        if term.label:
            least = _IN_TITLE if term in titled else 0.0
            scores[term.uri] = max(scores.get(term.uri, 0.0), again.get(term.uri, 0.0), least)
