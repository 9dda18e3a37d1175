"""Doubts about descriptors that a corpus has met in only one sense of their words.

In a corpus of trade law, every turkey is a country and every budget is the Union's. Nothing there
teaches a model otherwise, so these rules come after it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from temos.shared.arrays.hashing import find_sorted
from temos.shared.arrays.sparse import EPSILON, CsrMatrix, Ranking
from temos.shared.arrays.storage import Hyperparameters
from temos.shared.arrays.types import Array, Floats, Ints, Keys, Longs
from temos.shared.indexing.base.batch import Reader, TokenBatch
from temos.shared.indexing.base.method import LabelledCorpus
from temos.shared.indexing.base.terms import word_terms
from temos.shared.indexing.labels.cues import name_cues, qualifier_cues
from temos.shared.indexing.labels.prior import LabelPrior
from temos.shared.language.analyzer import CAPITAL
from temos.shared.language.phrases import FIRST, IS_ALONE, LAST, MEANING, WORDS

SAMPLE = 1000
FEWEST_DOCUMENTS = 20
UNSUPPORTED_SHARE = 0.03
"""A qualifier needs as much support as all but this share of its corpus documents have."""
SLACK = 0.5
SHORT_SHARE = 0.05
"""A text is short if it has less than this share of the characters of the median document."""


@dataclass(frozen=True)
class SenseHyperparameters(Hyperparameters):
    group = "senses"
    trust: float = 0.25
    """A descriptor in full doubt keeps this share of its score."""
    half_weight_at: float = 50
    """Support after so many tokens counts a quarter as much as at the start."""
    sure_share: float = 1.0
    """Exact terms leave no room for near ones if they make up this share of a text's words."""


@dataclass(frozen=True)
class Senses:
    cues: Annotated[Keys, "cues"]
    """The sorted hashes of the words that the first two rules look for."""
    names: Annotated[CsrMatrix, "cues concepts"]
    one_word: Annotated[Floats, "concepts"]
    """It is 1 for a name of one word, and else 0."""
    support: Annotated[CsrMatrix, "cues concepts"]
    """The words that speak for a descriptor's qualifier."""
    needed: Annotated[Floats, "concepts"]
    """The support that a descriptor needs, or 0 if the corpus often gives it none."""
    short: int
    """Texts with fewer characters are far shorter than the corpus's."""
    hyper: SenseHyperparameters

    @classmethod
    def fit(cls, corpus: LabelledCorpus, reader: Reader) -> Self:
        """Fit them for one of the corpus's languages."""
        thesaurus, analyzer = corpus.thesaurus, reader.analyzer
        names, groups = name_cues(thesaurus, analyzer), qualifier_cues(thesaurus, analyzer)
        pairs = [(word, at) for words, members in groups for word in words for at in members]
        cues = np.unique(np.array([word for word, _ in names + pairs], np.uint64))
        labels = thesaurus.labels(analyzer.language)
        one_word = np.zeros(len(thesaurus), np.float32)
        one_word[[at for _, at in names if labels[at].isalpha() and labels[at].istitle()]] = 1
        senses = cls(
            cues,
            _matrix(cues, names, len(thesaurus)),
            one_word,
            _matrix(cues, pairs, len(thesaurus)),
            np.zeros(len(thesaurus), np.float32),
            int(SHORT_SHARE * np.median(corpus.lengths)),
            SenseHyperparameters(),
        )
        own = corpus.in_language(reader.language)
        uses = corpus.truth.only(own).transpose()
        for _, members in groups:
            numbers = np.unique(uses.take(np.array(members)).indices)
            if len(numbers) >= FEWEST_DOCUMENTS:
                sample = numbers[:: 1 + len(numbers) // SAMPLE]
                senses.needed[members] = senses._usual_support(corpus, sample, members[0])
        return senses

    def _usual_support(self, corpus: LabelledCorpus, numbers: Longs, descriptor: int) -> float:
        def support(batch: TokenBatch) -> Floats:
            wanted = np.full((len(batch), 1), descriptor, np.int32)
            return self._supported(batch, *self._occurrences(batch), wanted)

        found = np.concatenate(corpus.map(support, numbers))
        return SLACK * float(np.quantile(found, UNSUPPORTED_SHARE))

    def checked(self, batch: TokenBatch, ranking: Ranking, prior: LabelPrior) -> Ranking:
        """The batch is in their language, or has translations into it."""
        descriptors, (places, cues) = ranking.indices, self._occurrences(batch)
        needed = self.needed[descriptors]
        support = self._supported(batch, places, cues, descriptors)
        doubts = np.maximum(needed - support, 0) / (needed + EPSILON)
        if batch.translations is None:
            doubts = np.maximum(doubts, self._common_nouns(batch, places, cues, descriptors))
        else:
            # A foreign word may share a name's stem by chance, but is then not translated to it.
            absent = cues.product_at(self.names, descriptors) == 0
            doubts = np.maximum(doubts, absent * self.one_word[descriptors])
        scores = ranking.scores * (1 - (1 - self.hyper.trust) * doubts)
        if batch.translations is None:
            scores = self._exact_first(batch, Ranking(descriptors, scores), prior)
        order = np.where(descriptors < 0, 1, -scores).argsort(kind="stable")
        best = np.arange(len(order))[:, None], order
        return Ranking(descriptors[best], scores[best].astype(np.float32))

    def _occurrences(self, batch: TokenBatch) -> tuple[Longs, CsrMatrix]:
        """Give each occurrence's token, and texts x cues, with an entry for each occurrence."""
        tokens, terms = batch.tokens, word_terms(batch)
        numbers = find_sorted(self.cues, terms.hashes)
        words = CsrMatrix(terms.indptr, numbers, terms.weights, len(self.cues)).where(numbers >= 0)
        places = np.flatnonzero((words.lengths > 0).take(tokens.word_ids))
        found = words.take(tokens.word_ids[places])
        places = places[found.row]
        return places, CsrMatrix(places.searchsorted(tokens.indptr), *found.parts[1:], found.width)

    def _common_nouns(
        self, batch: TokenBatch, places: Longs, cues: CsrMatrix, descriptors: Ints
    ) -> Array:
        """Doubt a name that a text has only in lower case, unless it has no capitals at all."""
        capitals = batch.tokens.flags[places] & CAPITAL > 0
        upper, lower = (
            cues.where(it).product_at(self.names, descriptors) for it in (capitals, ~capitals)
        )
        doubts: Array = np.minimum(lower, 1) * (upper == 0)
        for row in np.flatnonzero(doubts.any(axis=1)).tolist():
            doubts[row] *= not batch.tokens.texts[row].islower()
        return doubts

    def _supported(
        self, batch: TokenBatch, places: Longs, cues: CsrMatrix, descriptors: Ints
    ) -> Floats:
        """A text says early whose budget it is."""
        late = (places - batch.tokens.indptr[cues.row]) / self.hyper.half_weight_at
        weights = (cues.data / (1 + late) ** 2).astype(np.float32)
        return cues.with_data(weights).product_at(self.support, descriptors)

    def _exact_first(self, batch: TokenBatch, ranking: Ranking, prior: LabelPrior) -> Floats:
        """In a short text, an exact term takes the score of those that only share its words."""
        tokens, (descriptors, scores) = batch.tokens, ranking
        short = [len(it.title) + len(it.text) < self.short for it in batch.documents]
        if not any(short):
            return scores
        found = prior.matcher.find(tokens, batch.title_ends, prior.hyper.longest_gap)
        rows, named = found.rows, prior.matcher.ids[found.rows[:, MEANING]]
        alone = CsrMatrix(found.indptr, named, rows[:, IS_ALONE].astype("f4"), len(self.needed))
        exact = (rows[:, IS_ALONE] > 0) & (rows[:, WORDS] > 1)
        inside = np.zeros(len(tokens), np.bool_)
        for first, last in rows[exact][:, [FIRST, LAST]].tolist():
            inside[first : last + 1] = True
        profiles = prior.profiles
        numbers = find_sorted(profiles.words, tokens.hashes)
        ones = np.ones(len(tokens), np.float32)
        words = CsrMatrix(tokens.indptr, numbers, ones, len(profiles.descriptors))
        taken, free = (
            words.where(it & (numbers >= 0)).product_at(profiles.descriptors, descriptors)
            for it in (inside, ~inside)
        )
        covered, size = (words.where(it & tokens.content).lengths for it in (inside, True))
        share = np.minimum(covered / (size * self.hyper.sure_share + EPSILON), 1) ** 2 * short
        near = (taken > free) & (alone.at(descriptors) == 0)
        lost = scores * near * share[:, None] * (1 - self.hyper.trust)
        is_exact = alone.where(exact).at(descriptors) > 0
        gained = lost.max(axis=1, keepdims=True, initial=0) * is_exact
        moved: Floats = scores - lost + (1 - scores) * gained
        return moved


def _matrix(cues: Keys, pairs: Sequence[tuple[int, int]], width: int) -> CsrMatrix:
    rows = find_sorted(cues, np.array([word for word, _ in pairs], np.uint64))
    columns = np.array([position for _, position in pairs], np.int32)
    [matrix] = CsrMatrix.summed(rows, columns, (len(cues), width), np.ones(len(rows)))
    return matrix.with_data(np.ones_like(matrix.data))
