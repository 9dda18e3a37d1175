"""Scores a document as the corpus taught, as far as it is like the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from temos.shared.arrays.sparse import Ranking
from temos.shared.arrays.types import Array, Longs
from temos.shared.core.documents import Document
from temos.shared.indexing.adaptation.blending import View, blended, calibrated
from temos.shared.indexing.adaptation.hyperparameters import AdaptationHyperparameters
from temos.shared.indexing.adaptation.letterhead import Letterhead
from temos.shared.indexing.adaptation.passages import passages
from temos.shared.indexing.base.batch import Reader, TokenBatch, batched
from temos.shared.indexing.base.method import Scorer
from temos.shared.indexing.base.profile import CorpusProfile, lengths
from temos.shared.indexing.default.method import DefaultScorer
from temos.shared.indexing.default.training_set import LONG_TEXT, SHORT_TEXT
from temos.shared.indexing.labels.scorer import ThesaurusScorer
from temos.shared.indexing.lexicon.scoring import BlendedScorer, TranslatedScorer, blend


class Scored(NamedTuple):
    ranking: Ranking
    familiarity: Sequence[float | None]


class Appraisal(NamedTuple):
    """A document's familiarity is the product of two measures, each 1 for a usual one."""

    ranking: Ranking
    likeness: Array
    """How near its nearest labelled document is."""
    reach: Array
    """How far the corpus has used the descriptors that it names."""


class Passages(NamedTuple):
    pieces: list[Document]
    view: View


@dataclass(frozen=True)
class AdaptedScorer:
    """It stands over a route's scorer, and changes nothing for a familiar document."""

    scorer: Scorer
    reader: Reader
    concepts: int
    hyper: AdaptationHyperparameters
    letterhead: Letterhead | None
    longer: Scorer | None
    """It has learned only from those few documents of the corpus that are far longer."""

    @property
    def corpus_scorer(self) -> DefaultScorer | None:
        return _behind(self.scorer)

    @property
    def thesaurus_scorer(self) -> ThesaurusScorer:
        if isinstance(self.scorer, ThesaurusScorer):
            return self.scorer
        assert self.corpus_scorer
        return ThesaurusScorer(self.corpus_scorer.label_prior(self.reader.analyzer))

    def score(self, batch: TokenBatch) -> Scored:
        """Senses are checked on the whole text, since its letterhead too says whose it is."""
        ranking, familiarity = self._score(batch)
        if self.corpus_scorer and (senses := self.corpus_scorer.senses):
            if isinstance(leading := leading_scorer(self.scorer), TranslatedScorer):
                batch = leading.translate(batch)
            ranking = senses.checked(batch, ranking, self.thesaurus_scorer.prior)
        return Scored(ranking, familiarity)

    def without_letterhead(self, batch: TokenBatch) -> TokenBatch:
        """The other words stay at their places in the text."""
        if not self.letterhead:
            return batch
        labels = self.thesaurus_scorer.prior.matcher
        return self.letterhead.removed(batch, self.reader, labels, self.hyper)

    def _score(self, batch: TokenBatch) -> Scored:
        titled = np.array([bool(it.title.strip()) for it in batch.documents])
        batch = self.without_letterhead(batch)
        if not (self.corpus_scorer and (profile := self.corpus_scorer.profile)):
            return Scored(self.scorer.score(batch), [None] * len(batch))
        hyper = self.hyper
        ranking, likeness, reach = self._appraise(self.scorer, batch)
        rows = np.flatnonzero(is_long := self._are_long(batch, likeness, profile))
        if not self._cuts(profile):
            odds = ranking.scores[rows] * np.exp(hyper.of_texts.get("uncut", 0))
            ranking.scores[rows] = odds / (odds + 1 - ranking.scores[rows])
        elif len(rows):
            part, rankings = self._part(batch, rows), {"whole": _rows(ranking, rows)}
            if self.longer:
                rankings["longer"], own, _ = self._appraise(self.longer, part)
                likeness[rows] = np.maximum(likeness[rows], own)
            found = self._by_passages(part, rankings, titled[rows], profile)
            ranking = _with_rows(ranking, rows, found)
        narrowness = np.minimum(1 - profile.coverage, hyper.reach_for_unlike)
        enough_reach = hyper.enough_reach + narrowness * (1 - likeness)
        leaning = np.maximum(
            hyper.leaning_by_reach * (enough_reach - reach),
            ~is_long * np.square(np.maximum(1 - likeness / hyper.enough_likeness, 0)),
        )
        if len(rows := np.flatnonzero(leaning > hyper.least_share)):
            shares, numbers = np.minimum(leaning[rows], hyper.most_leaning), np.arange(len(rows))
            alone = self.thesaurus_scorer.score(self._part(batch, rows))
            views = View(_rows(ranking, rows), numbers, 1 - shares), View(alone, numbers, shares)
            ranking = _with_rows(ranking, rows, self._blended(views, len(rows)))
        return Scored(ranking, (likeness * reach).astype(np.float64).round(2).tolist())

    def _are_long(self, batch: TokenBatch, likeness: Array, profile: CorpusProfile) -> Array:
        has_text = [bool(it.text) and not it.text.isspace() for it in batch.documents]
        times = np.clip(likeness / self.hyper.long_likeness, 1, self.hyper.longer_by)
        return np.logical_and(lengths(batch.documents) > profile.longest * times, has_text)

    def _cuts(self, profile: CorpusProfile) -> bool:
        """A corpus of full texts has itself taught what to make of one."""
        return profile.usual < LONG_TEXT or self.longer is not None

    def passages_of(self, batch: TokenBatch) -> Passages | None:
        """Give those in which one document, read without its letterhead, is scored."""
        profile = self.corpus_scorer.profile if self.corpus_scorer else None
        if not profile or not self._cuts(profile) or lengths(batch.documents) <= profile.longest:
            return None
        is_long = self._are_long(batch, self._appraise(self.scorer, batch).likeness, profile)
        return self._passages(batch, profile) if is_long.all() else None

    def _appraise(self, scorer: Scorer, batch: TokenBatch) -> Appraisal:
        if isinstance(scorer, BlendedScorer):
            own, other = (self._appraise(it, batch) for it in (scorer.own, scorer.translated))
            ranking = blend(own.ranking, other.ranking, np.full(len(batch), scorer.own_share))
            return Appraisal(ranking, *np.maximum(own[1:], other[1:]))
        if isinstance(scorer, TranslatedScorer):
            return self._appraise(scorer.scorer, scorer.translate(batch))
        assert isinstance(scorer, DefaultScorer) and scorer.profile
        (ranking, (nearest, named, known)), profile = scorer.appraise(batch), scorer.profile
        hyper = self.hyper
        fullness = np.minimum(lengths(batch.documents) / profile.shortest, 1)
        likeness = np.minimum(nearest / profile.similarity, 1) * fullness**hyper.shortness_power
        usual = np.maximum(profile.coverage, hyper.least_coverage)
        coverage = (known / usual + hyper.coverage_smoothing) / (named + hyper.coverage_smoothing)
        experience = min(profile.documents / hyper.enough_documents, 1)
        return Appraisal(ranking, likeness, np.minimum(coverage, 1) * experience)

    def _by_passages(
        self, batch: TokenBatch, rankings: dict[str, Ranking], titled: Array, profile: CorpusProfile
    ) -> Ranking:
        """Blend the rankings of whole texts with those of their passages and of the thesaurus."""
        hyper, numbers, of_titles = self.hyper, np.arange(len(batch)), profile.usual < SHORT_TEXT
        weights = hyper.of_texts
        if of_titles:
            weights = hyper.with_longer if self.longer else hyper.of_titles
        rankings["passages"] = self._blended([self._passages(batch, profile).view], len(batch))
        rankings["thesaurus"] = self.thesaurus_scorer.score(batch)
        shares = {name: np.full(len(batch), weights[name]) for name in rankings}
        if of_titles and not self.longer:
            # Such a model takes a text's first line for all that matters, whatever that line is.
            shares["whole"] *= titled
        views = [View(rankings[name], numbers, shares[name]) for name in rankings]
        usual_descriptors = profile.assignments / profile.documents
        return calibrated(self._blended(views, len(batch)), weights, usual_descriptors)

    def _passages(self, batch: TokenBatch, profile: CorpusProfile) -> Passages:
        assert self.corpus_scorer
        # A year that a passage mentions is not its date.
        years = self.corpus_scorer.ensemble.years(batch).tolist()
        cut = [
            passages(
                replace(it, date=str(year)), profile.usual, profile.usual < SHORT_TEXT, self.hyper
            )
            for it, year in zip(batch.documents, years, strict=True)
        ]
        pieces: list[Document] = [piece for own in cut for piece in own]
        found = [self.scorer.score(self.reader.read(run)) for run in batched(pieces)]
        ranking = Ranking(*map(np.concatenate, zip(*found, strict=True)))
        owners = np.repeat(np.arange(len(cut)), [*map(len, cut)])
        places = np.arange(len(owners)) - owners.searchsorted(owners)
        weights = 1 / (1 + places / self.hyper.half_weight_at)
        return Passages(pieces, View(ranking, owners, weights))

    def _blended(self, views: Sequence[View], count: int) -> Ranking:
        return blended(views, count, self.concepts, self.hyper.candidates)

    def _part(self, batch: TokenBatch, rows: Longs) -> TokenBatch:
        if len(rows) == len(batch):
            return batch
        return self.reader.read([batch.documents[row] for row in rows])


def leading_scorer(scorer: Scorer) -> Scorer:
    """Give the one of a blend's two scorers that has more weight."""
    if isinstance(scorer, BlendedScorer):
        return scorer.own if scorer.own_share >= 0.5 else scorer.translated
    return scorer


def _behind(scorer: Scorer) -> DefaultScorer | None:
    """Find the default method's scorer that has most say in a route."""
    if isinstance(scorer := leading_scorer(scorer), TranslatedScorer):
        scorer = scorer.scorer
    return scorer if isinstance(scorer, DefaultScorer) else None


def _rows(ranking: Ranking, rows: Longs) -> Ranking:
    return Ranking(ranking.indices[rows], ranking.scores[rows])


def _with_rows(ranking: Ranking, rows: Longs, others: Ranking) -> Ranking:
    """Put other rankings into some rows, which keep their width."""
    width = min(ranking.indices.shape[1], others.indices.shape[1])
    for table, other, padding in zip(ranking, others, (-1, 0), strict=True):
        table[rows] = padding
        table[rows, :width] = other[:, :width]
    return ranking
