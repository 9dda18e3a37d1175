"""Counts the descriptors that go with the values of fields, and chooses the fields that tell."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from temos.shared.arrays.hashing import find_sorted
from temos.shared.arrays.sparse import CsrMatrix, indptr_of
from temos.shared.arrays.storage import Hyperparameters
from temos.shared.arrays.types import Array, Floats, Ints, Keys
from temos.shared.core.documents import Document
from temos.shared.indexing.base.entries import CorpusEntry
from temos.shared.indexing.base.fields import fields_of
from temos.shared.indexing.default.signal import Mask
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


@lru_cache(maxsize=1 << 14)
def _keys_of_value(name: str, value: str) -> tuple[int, ...]:
    """Hash a value as a term, as the field's value, and word by word."""
    words = _WORD.findall(normalize(value))
    whole, singly = " ".join(words), words[:WORDS_PER_FIELD] * (len(words) > 1)
    return tuple(map(term_hash, [whole, f"{name}={whole}", *(f"{name}:{it}" for it in singly)]))


def keys_of(documents: Iterable[Document], names: Sequence[str]) -> _Keys:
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


def voters_of(found: _Keys, keys: Keys, counts: Floats, channels: int) -> list[CsrMatrix]:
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


def tally_votes(training: TrainingSet, found: _Keys, used: Mask) -> tuple[Keys, Floats, CsrMatrix]:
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


def chosen_keys(training: TrainingSet) -> _Keys:
    return keys_of(map(_with_fields, training.corpus.entries), training.cached(chosen_fields)[0])


def _with_fields(entry: CorpusEntry) -> Document:
    return entry.document() if entry.has_fields else _BLANK


def chosen_fields(training: TrainingSet) -> tuple[list[str], Floats]:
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
    found = keys_of(
        (_with_fields(it) if ok else _BLANK for it, ok in zip(corpus.entries, used, strict=True)),
        names,
    )
    asked = sample[np.random.default_rng(1).permutation(len(sample))[::5]]
    used[asked] = False
    keys, counts, votes = tally_votes(training, found, used)
    truth, taught = corpus.truth.take(asked), corpus.truth.only(used)
    usual = np.bincount(taught.indices, minlength=truth.width) / max(used.sum(), 1)
    worth, gains = [], []
    for voters in voters_of(found, keys, counts, len(names) * len(WAYS)):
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
