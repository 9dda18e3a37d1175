"""Why a document got a descriptor: words, passages and similar labelled documents."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from temos.shared.arrays.types import Array, Floats, Ints, Longs
from temos.shared.core.documents import Document
from temos.shared.indexing.adaptation.scorer import leading_scorer
from temos.shared.indexing.base.batch import TokenBatch
from temos.shared.indexing.base.method import Explainer, FieldExplainer, FieldValue
from temos.shared.indexing.labels.label_phrases import read_terms
from temos.shared.indexing.lexicon.scoring import TranslatedScorer
from temos.shared.indexing.routes import Router
from temos.shared.language.analyzer import STOP, Analyzer
from temos.shared.language.phrases import FIRST, LAST, MEANING, PhraseMatcher
from temos.shared.segmentation.sentences import sentence_starts
from temos.shared.thesaurus import Thesaurus

WORDS, PASSAGES, SIMILAR = 10, 3, 5
SPANS_PER_WORD = 50
LONGEST_PASSAGE = 600
NAMING = 0.15
"""Naming the descriptor has this weight, on the scale of a classifier's margin."""
LEAST_SHARE = 0.08
"""A word or passage is shown if it has this share of the heaviest one's weight."""
LEAST_FIELD_WEIGHT = 0.03


class Span(NamedTuple):
    """Characters of the document's `title` or `text` as it was given, end exclusive."""

    field: Literal["title", "text"]
    start: int
    end: int


class Word(NamedTuple):
    word: str
    weight: float
    spans: list[Span]
    """The places where it occurs, in any form."""


class KeyPassage(NamedTuple):
    text: str
    weight: float
    span: Span


class SimilarExample(NamedTuple):
    """A document of the corpus that has the descriptor."""

    id: str
    language: str
    similarity: float


@dataclass(frozen=True)
class Explanation:
    """Each list has the best first, and is empty if nothing speaks for the descriptor."""

    uri: str
    words: list[Word]
    passages: list[KeyPassage]
    similar: list[SimilarExample]
    fields: list[FieldValue]
    trained_score: float | None = None
    """Where reviews or own terms revise the model, what it scores without them."""


Marker = Callable[[TokenBatch, Sequence[str], Floats], None]
"""It corrects, in place, the weights of descriptors x tokens for one document."""


def explain(
    router: Router,
    document: Document,
    language: str,
    uris: Sequence[str],
    mark: Marker | None = None,
) -> list[Explanation]:
    batch = router.reader(language).read([document])
    read = router.without_letterhead(language, batch)
    scorer, trained = leading_scorer(router.route(language).scorer), language
    if isinstance(scorer, TranslatedScorer):
        trained, scorer = scorer.target, scorer.scorer
    known = [uri for uri in dict.fromkeys(uris) if uri in router.thesaurus]
    descriptors = np.array([router.thesaurus.positions[uri] for uri in known], np.int32)
    support = naming_weights(batch, router.thesaurus, descriptors.tolist())
    nearest: list[dict[int, float]] = [{} for _ in known]
    similar: list[list[SimilarExample]] = [[] for _ in known]
    if isinstance(scorer, Explainer):
        for part, starts, shares in _scored_parts(router, language, read, descriptors):
            tokens = batch.tokens.starts.searchsorted(starts, "right") - 1
            np.add.at(
                support.T, tokens, np.maximum(scorer.support(part, descriptors), 0).T * shares
            )
            for best, more in zip(nearest, scorer.similar(part, descriptors), strict=True):
                best |= {number: max(score, best.get(number, 0)) for number, score in more}
        names = router.corpus(trained).names(router.part_of(trained))
        similar = [
            [SimilarExample(*names[number], round(score, 3)) for number, score in _best(found)]
            for found in nearest
        ]
    support *= np.isin(batch.tokens.starts, read.tokens.starts)
    if mark:
        mark(batch, known, support)
    places = _Places(document, batch)
    values: list[list[FieldValue]] = [[] for _ in known]
    if isinstance(scorer, FieldExplainer):
        values = scorer.fields(document, descriptors)
    found = {}
    for uri, weights, documents, own in zip(known, support, similar, values, strict=True):
        fields = [it for it in own[:WORDS] if it.weight >= LEAST_FIELD_WEIGHT]
        words, passages = places.words(weights), places.passages(weights)
        found[uri] = Explanation(uri, words, passages, documents, fields)
    return [found.get(uri) or Explanation(uri, [], [], [], []) for uri in uris]


def _scored_parts(
    router: Router, language: str, whole: TokenBatch, descriptors: Ints
) -> Iterator[tuple[TokenBatch, Array, Array | float]]:
    """Give the text and any passages that it is scored in, as the corpus's scorer sees them.

    With each come its tokens' places in the text, and how much it counts for each descriptor.
    """
    scorer = leading_scorer(router.route(language).scorer)

    def as_seen(batch: TokenBatch) -> TokenBatch:
        return scorer.translate(batch) if isinstance(scorer, TranslatedScorer) else batch

    yield as_seen(whole), whole.tokens.starts, 1.0
    if passages := router.passages_of(language, whole):
        wanted = np.tile(descriptors, (len(passages.pieces), 1))
        scores = passages.view.ranking.tocsr(len(router.thesaurus)).at(wanted)
        for piece, shares in zip(passages.pieces, scores, strict=True):
            start = whole.tokens.texts[0].find(piece.title)
            if start >= 0 and (shares >= LEAST_SHARE).any():
                part = router.reader(language).read([piece])
                # A passage may be both its title and its text.
                yield as_seen(part), start + part.tokens.starts % (len(piece.title) + 1), shares


def _best(similarities: dict[int, float]) -> list[tuple[int, float]]:
    return sorted(similarities.items(), key=lambda pair: -pair[1])[:SIMILAR]


@lru_cache(maxsize=4)
def _matcher(thesaurus: Thesaurus, analyzer: Analyzer) -> PhraseMatcher:
    return PhraseMatcher.build(read_terms(thesaurus, analyzer))


def naming_weights(batch: TokenBatch, thesaurus: Thesaurus, descriptors: Sequence[int]) -> Floats:
    """Weigh the tokens that name each descriptor. The mentions of one term share `NAMING`."""
    tokens, matcher = batch.tokens, _matcher(thesaurus, batch.tokens.analyzer)
    mentions = matcher.find(tokens, batch.title_ends).rows[:, [FIRST, LAST, MEANING]]
    named, counts = matcher.ids[mentions[:, -1]], np.bincount(mentions[:, -1])
    weights = np.zeros((len(descriptors), len(tokens)), np.float32)
    for row, descriptor in zip(weights, descriptors, strict=True):
        for first, last, meaning in mentions[named == descriptor].tolist():
            row[first : last + 1] = NAMING / counts[meaning]
    return np.where(tokens.flags & STOP, 0, weights)


class _Places:
    """It turns weights per token into words and sentences of the document as it was given."""

    def __init__(self, document: Document, batch: TokenBatch) -> None:
        self._tokens, self._read = batch.tokens, batch.tokens.texts[0]
        self._shift = len(self._read) - len(document.text)
        title = self._read[: self._shift - 1]
        self._title_at = None if title == document.title else document.text.find(title)
        starts = [self._shift + start for start in sentence_starts(self._read[self._shift :])]
        self._sentences = np.array([0, *starts, len(self._read)])

    def _span(self, start: int, end: int) -> Span:
        if start >= self._shift:
            return Span("text", start - self._shift, end - self._shift)
        if self._title_at is None:
            return Span("title", start, end)
        return Span("text", start + self._title_at, end + self._title_at)

    def words(self, weights: Floats) -> list[Word]:
        tokens, by_term = self._tokens, defaultdict(list)
        for token in np.flatnonzero(weights).tolist():
            by_term[tokens.hashes[token]].append(token)
        groups = sorted(by_term.values(), key=lambda group: -weights[group].sum())[:WORDS]
        return [
            Word(
                tokens.words[tokens.word_ids[group[0]]],
                round(float(weights[group].sum()), 4),
                [
                    self._span(int(tokens.starts[token]), int(tokens.ends[token]))
                    for token in group[:SPANS_PER_WORD]
                ],
            )
            for group in groups
            if weights[group].sum() >= LEAST_SHARE * weights[groups[0]].sum()
        ]

    def passages(self, weights: Floats) -> list[KeyPassage]:
        owners = self._sentences.searchsorted(self._tokens.starts, "right") - 1
        sums = np.bincount(owners, weights)
        passages: dict[str, KeyPassage] = {}
        for sentence in np.argsort(-sums, kind="stable")[: 2 * PASSAGES]:
            if sums[sentence] > LEAST_SHARE * sums.max():
                start, end = self._extent(np.flatnonzero(owners == sentence), weights)
                text = " ".join(self._read[start:end].split())
                passage = KeyPassage(text, round(float(sums[sentence]), 4), self._span(start, end))
                passages.setdefault(text.lower(), passage)
        return list(passages.values())[:PASSAGES]

    def _extent(self, sentence: Longs, weights: Floats) -> tuple[int, int]:
        """Span a sentence's words or, in a very long one, those about its best word."""
        starts = self._tokens.starts[sentence]
        if starts[-1] - starts[0] > LONGEST_PASSAGE:
            best = starts[weights[sentence].argmax()]
            sentence = sentence[np.abs(starts - best) < LONGEST_PASSAGE / 2]
        return int(self._tokens.starts[sentence[0]]), int(self._tokens.ends[sentence[-1]])
