"""What a record's keywords, creators, series, class marks and other fields say of it.

No other signal reads the fields, so a record that lacks them is scored by its text as ever.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple, Self

import numpy as np

from temos.shared.arrays.hashing import find_sorted
from temos.shared.arrays.sparse import CsrMatrix, indptr_of
from temos.shared.arrays.storage import Hyperparameters, pack_json, unpack_json
from temos.shared.arrays.types import Array, Floats, Ints, Keys
from temos.shared.core.documents import Document
from temos.shared.indexing.base.entries import CorpusEntry
from temos.shared.indexing.base.fields import fields_of
from temos.shared.indexing.base.method import FieldValue
from temos.shared.indexing.default.signal import (
    Candidates,
    Features,
    Mask,
    Opinion,
    ScoringInput,
    Signal,
    union,
)
from temos.shared.indexing.default.training_set import TrainingSet
from temos.shared.language.analyzer import term_hash
from temos.shared.language.spelling import normalize

FIELDS_TRIED, FIELDS_KEPT = 40, 8
WORTH_SAMPLE = 10_000
LEAST_GAIN = 0.001
"""A field is kept if it alone saves this share of the squared error of knowing nothing."""
DESCRIPTORS_PER_KEY = 200
WORDS_PER_FIELD = 40
WAYS = "value", "words", "term"
"""A value speaks by the documents that share it or its words, or by being a descriptor's term."""
VALUE, WORDS, TERM = range(len(WAYS))
_BLANK = Document("", "")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class FieldHyperparameters(Hyperparameters):
    group = "fields"
    proposals: int = 20
    smoothing: float = 1
    """So many documents without the descriptor are added to those that have a key."""
    vote_weight: float = 4.5
    """A unanimous vote of a field that is always right adds so much to the log-odds."""
    rival_weight: float = 2
    """It then takes so much from those of every descriptor."""
    term_weight: float = 8
    """A value that is a term adds up to so much to the log-odds of its label."""
    chance: float = 0.5


class _Keys(NamedTuple):
    """Documents x keys, with the channel of each: its field's number x `len(WAYS)`, plus a way."""

    indptr: Array
    keys: Keys
    channels: Array


@dataclass(frozen=True)
class FieldSignal(Signal):
    name = "fields"
    uses_one_core = True
    names: Annotated[Array, "*"]
    """The fields' names, as packed JSON."""
    keys: Annotated[Keys, "field_keys"]
    """The sorted hashes of the values and words of each field, and of the thesaurus's terms."""
    counts: Annotated[Floats, "field_keys"]
    votes: Annotated[CsrMatrix, "field_keys concepts"]
    """The share of each key's documents that have each descriptor."""
    worth: Annotated[Floats, "*"]
    """For each channel, the least-squares weight of its votes on documents that cast none."""
    hyper: FieldHyperparameters

    @classmethod
    def fit(cls, training: TrainingSet, used: Mask) -> Self | None:
        names, worth = training.cached(_chosen_fields)
        if not names:
            return None
        tally = _tally(training, training.cached(_chosen_keys), used)
        return cls(pack_json(names), *tally, worth, FieldHyperparameters())

    @cached_property
    def fields(self) -> list[str]:
        names: list[str] = unpack_json(self.names)
        return names

    def is_consistent(self) -> bool:
        return len(self.worth) == len(WAYS) * len(self.fields)

    def _voters(self, documents: Sequence[Document]) -> list[CsrMatrix]:
        return _voters(_keys(documents, self.fields), self.keys, self.counts, len(self.worth))

    def _read(self, given: ScoringInput) -> list[CsrMatrix]:
        return self._voters(given.batch.documents)

    def with_fewer(self, given: ScoringInput) -> ScoringInput:
        """Thin the fields, and keep what the other signals have made of the texts."""
        fewer = replace(given.batch, documents=[*map(_thinned, given.batch.documents)])
        return replace(given, batch=fewer).inherit(given, but=self._read)

    def propose(self, given: ScoringInput) -> Ints:
        voters = [it.with_data(it.data * w) for it, w in self._weighted(given.cached(self._read))]
        rows = np.concatenate([it.row for it in voters])
        joined, shape = CsrMatrix.vstack(voters), (len(given.batch), len(self.keys))
        [summed] = CsrMatrix.summed(rows, joined.indices, shape, joined.data)
        return union(summed.with_data(summed.data).best(self.votes, self.hyper.proposals).indices)

    def _weighted(self, voters: list[CsrMatrix]) -> Iterator[tuple[CsrMatrix, float]]:
        return zip(voters, self.worth.tolist(), strict=True)

    def screen(self, given: ScoringInput, pool: Ints) -> Opinion:
        votes = np.stack([it.product_at(self.votes, pool) for it in given.cached(self._read)], -1)
        best = np.minimum((votes * self.worth).max(axis=-1), 1)
        hyper, leading = self.hyper, best.max(axis=1, keepdims=True)
        log_odds = hyper.vote_weight * best - hyper.rival_weight * leading**2
        return Opinion(log_odds, hyper.chance * best, {"fields": votes})

    def judge(self, given: ScoringInput, descriptors: Ints) -> Opinion:
        naming = [*self._weighted(given.cached(self._read))][TERM :: len(WAYS)]
        votes = [worth * voters.product_at(self.votes, descriptors) for voters, worth in naming]
        return Opinion(self.hyper.term_weight * np.minimum(np.max(votes, axis=0), 1))

    def features(self, given: ScoringInput, candidates: Candidates) -> Features:
        found: Features = {}
        for channel, voters in enumerate(given.cached(self._read)):
            number, way = divmod(channel, len(WAYS))
            votes = candidates.values["fields"][..., channel]
            found[f"field {number}: {WAYS[way]}"] = np.sqrt(np.sqrt(votes))
            if way == VALUE:
                known = np.bincount(voters.row, self.counts[voters.indices], len(voters))
                found[f"field {number}: documents"] = np.log1p(known)[:, None]
        return found

    def speaking(self, document: Document, descriptors: Ints) -> list[list[FieldValue]]:
        """Weigh, for each descriptor, what each value of the document's fields alone says."""
        given = fields_of(document)
        values = [(name, value) for name in self.fields for value in given.get(name, ())]
        singly = self._voters([Document("", "", metadata={name: it}) for name, it in values])
        wanted = np.tile(descriptors, (len(values), 1))
        votes = [w * it.product_at(self.votes, wanted) for it, w in self._weighted(singly)]
        weighed = (
            [FieldValue(name, it, round(w, 4)) for (name, it), w in zip(values, row, strict=True)]
            for row in np.max(votes, axis=0).T.tolist()
        )
        return [sorted(found, key=lambda it: -it.weight) for found in weighed]


@lru_cache(maxsize=1 << 14)
def _keys_of_value(name: str, value: str) -> tuple[int, ...]:
    """Hash a value as a term, as the field's value, and word by word."""
    words = _WORD.findall(normalize(value))
    whole, singly = " ".join(words), words[:WORDS_PER_FIELD] * (len(words) > 1)
    return tuple(map(term_hash, [whole, f"{name}={whole}", *(f"{name}:{it}" for it in singly)]))


def _keys(documents: Iterable[Document], names: Sequence[str]) -> _Keys:
    lengths, keys, channels = [], array("Q"), array("h")
    for document in documents:
        given, own = fields_of(document), dict[tuple[int, int], None]()
        for number, name in enumerate(names):
            first, room = number * len(WAYS), WORDS_PER_FIELD
            for value in given.get(name, ()):
                term, whole, *words = _keys_of_value(name, value)
                own[term, first + TERM] = own[whole, first + VALUE] = None
                own.update({(word, first + WORDS): None for word in words[:room]})
                room = max(room - len(words), 0)
        lengths.append(len(own))
        keys.extend([key for key, _ in own])
        channels.extend([channel for _, channel in own])
    return _Keys(indptr_of(lengths), np.array(keys, np.uint64), np.array(channels, np.int16))


def _voters(found: _Keys, keys: Keys, counts: Floats, channels: int) -> list[CsrMatrix]:
    """Give each channel's documents x known keys. Words share one vote, and rare ones get most."""
    places = find_sorted(keys, found.keys)
    known = CsrMatrix(found.indptr, places, found.channels, len(keys)).where(places >= 0)
    voters = []
    for channel in range(channels):
        own = known.where(known.data == channel)
        weights: Array = np.ones(len(own.data))
        if channel % len(WAYS) == WORDS:
            weights = counts[own.indices] ** -0.25
        if channel % len(WAYS) != TERM:
            weights = weights / np.bincount(own.row, weights)[own.row]
        voters.append(own.with_data(weights))
    return voters


def _term_keys(training: TrainingSet) -> tuple[Keys, Ints]:
    thesaurus = training.corpus.thesaurus
    languages = sorted({thesaurus.nearest_language(it) for it in training.corpus.readers})
    terms = [(at, term) for code in languages for at, term, _ in thesaurus.terms(code)]
    pairs = sorted({(term_hash(" ".join(_WORD.findall(normalize(it)))), at) for at, it in terms})
    return np.array([it for it, _ in pairs], np.uint64), np.array([at for _, at in pairs], np.int32)


def _tally(training: TrainingSet, found: _Keys, used: Mask) -> tuple[Keys, Floats, CsrMatrix]:
    """Count each key's descriptors. A term counts as one document of its descriptor."""
    truth, (terms, named) = training.corpus.truth, training.cached(_term_keys)
    own = CsrMatrix(*found, width=0)
    own = own.where(used[own.row] & (own.data % len(WAYS) != TERM))
    keys, places = np.unique(np.concatenate([own.indices, terms]), return_inverse=True)
    given = truth.take(own.row)
    [sums] = CsrMatrix.summed(
        np.concatenate([places[given.row], places[len(own.data) :]]),
        np.concatenate([given.indices, named]),
        (len(keys), truth.width),
        np.ones(len(given.data) + len(named)),
    )
    counts = np.bincount(places, minlength=len(keys)).astype(np.float32)
    shares = sums.data / (counts[sums.row] + FieldHyperparameters().smoothing)
    return keys, counts, sums.with_data(shares).heaviest(DESCRIPTORS_PER_KEY)


def _chosen_keys(training: TrainingSet) -> _Keys:
    return _keys(map(_with_fields, training.corpus.entries), training.cached(_chosen_fields)[0])


def _with_fields(entry: CorpusEntry) -> Document:
    return entry.document() if entry.has_fields else _BLANK


def _chosen_fields(training: TrainingSet) -> tuple[list[str], Floats]:
    """Let four fifths of a sample vote on the rest, and keep the fields that beat the base rate."""
    corpus = training.corpus
    older = np.setdiff1d(np.arange(len(corpus.entries)), corpus.split.newest)
    sample = np.sort(np.random.default_rng(0).permutation(older)[: 5 * WORTH_SAMPLE])
    present = Counter(name for at in sample for name in fields_of(_with_fields(corpus.entries[at])))
    names = sorted(present, key=lambda name: (-present[name], name))[:FIELDS_TRIED]
    if not names:
        return [], np.zeros(0, np.float32)
    used = np.zeros(len(corpus.entries), np.bool_)
    used[sample] = True
    found = _keys(
        (_with_fields(it) if ok else _BLANK for it, ok in zip(corpus.entries, used, strict=True)),
        names,
    )
    asked = sample[np.random.default_rng(1).permutation(len(sample))[::5]]
    used[asked] = False
    keys, counts, votes = _tally(training, found, used)
    truth, taught = corpus.truth.take(asked), corpus.truth.only(used)
    usual = np.bincount(taught.indices, minlength=truth.width) / max(used.sum(), 1)
    worth, gains = [], []
    for voters in _voters(found, keys, counts, len(names) * len(WAYS)):
        best = voters.take(asked).best(votes, FieldHyperparameters().proposals)
        expected = usual[best.indices] * (best.indices >= 0)
        news, surprise = best.scores - expected, truth.at(best.indices) - expected
        agreement = max(float((news * surprise).sum()), 0)
        worth.append(agreement / (float((news**2).sum()) + 1))
        gains.append(worth[-1] * agreement / len(truth.data))
    by_field = np.reshape(gains, (-1, len(WAYS))).max(axis=1)
    kept = [at for at in np.argsort(-by_field, kind="stable") if by_field[at] >= LEAST_GAIN]
    del kept[FIELDS_KEPT:]
    by_way = np.array(worth, np.float32).reshape(-1, len(WAYS))
    return [names[at] for at in kept], by_way[kept].ravel()


def _thinned(document: Document) -> Document:
    """Take away all fields, or each with even odds, for the reranker to learn to do without."""
    draw = term_hash(f"{document.id} {document.title}")
    named = fields_of(document).items() if draw & 1 else ()
    kept = {name: it for name, it in named if term_hash(f"{draw} {name}") & 1}
    return replace(document, metadata=kept)
