"""Scorers for a language that leans on the labelled documents of another."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from shared.crosslingual.learning import WordList
from shared.crosslingual.lexicon import KnownTerms, Lexicon
from shared.models.batch import Batch
from shared.models.method import Scorer
from shared.models.sparse import Array, Ranking, Rows

if TYPE_CHECKING:
    from shared.models.model import Model

# All the lexicons that lead into one language of a model share its terms.
_known_terms: "WeakKeyDictionary[Model, dict[str, KnownTerms]]" = WeakKeyDictionary()


def lexicon_of(model: "Model", language: str, target: str) -> Lexicon:
    known = _known_terms.setdefault(model, {})
    if target not in known:
        known[target] = KnownTerms.load(model.part(target), model.trained_languages[target])
    analyzers = model.reader(language).analyzer, model.reader(target).analyzer
    words = WordList.of(model.part(f"lexicon-{language}"), model.thesaurus, *analyzers)
    return Lexicon(words, known[target])


@dataclass(frozen=True)
class Carried:
    """Scores a batch as if it were in the language that `scorer` was trained on."""

    lexicon: Lexicon
    scorer: Scorer

    def carry(self, batch: Batch) -> Batch:
        return replace(batch, translations=self.lexicon.translate(batch.tokens))

    def score(self, batch: Batch) -> Ranking:
        return self.scorer.score(self.carry(batch))


@dataclass(frozen=True)
class Blended:
    own: Scorer
    carried: Carried
    own_share: float

    def score(self, batch: Batch) -> Ranking:
        shares = np.full(len(batch), self.own_share)
        return blend(self.own.score(batch), self.carried.score(batch), shares)


def blend(own: Ranking, carried: Ranking, own_shares: Array) -> Ranking:
    """A weighted mean of two sets of probabilities, with a weight for each row."""
    shares = own_shares[:, None].astype(np.float32)
    both = Ranking(
        np.hstack([own.columns, carried.columns]),
        np.hstack([own.scores * shares, carried.scores * (1 - shares)]),
    )
    width = int(both.columns.max(initial=0)) + 1
    every = np.arange(width + 1)
    same = Rows(every, every[:-1].astype(np.int32), np.ones(width, np.float32), width)
    return both.rows(width).best(same, max(own.columns.shape[1], carried.columns.shape[1]))
