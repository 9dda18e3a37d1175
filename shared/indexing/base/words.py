"""The words behind a corpus's term hashes, for people and for lexicons. Scoring needs none."""

from typing import Annotated, NamedTuple, Self

import numpy as np

from temos.shared.arrays.storage import Below, pack_json, unpack_json
from temos.shared.arrays.tally import tally
from temos.shared.arrays.types import Array, Ints, Keys
from temos.shared.core.disk_list import DiskList
from temos.shared.indexing.base.batch import TokenBatch
from temos.shared.indexing.base.terms import BODY, field_keys
from temos.shared.indexing.base.vocabulary import TermVocabulary
from temos.shared.language.analyzer import Analyzer
from temos.shared.language.spelling import normalize

_SLOT_BITS = 19


class SpeltWords:
    """Most of the words that earlier batches have spelt out, which later ones need not."""

    def __init__(self) -> None:
        self._keys = np.zeros(1 << _SLOT_BITS, np.uint64)

    def add(self, keys: Keys) -> None:
        self._keys[keys >> np.uint64(64 - _SLOT_BITS)] = keys

    def lacks(self, keys: Keys) -> Array:
        lacking: Array = self._keys[keys >> np.uint64(64 - _SLOT_BITS)] != keys
        return lacking


class WordSample(NamedTuple):
    """The distinct words of one batch, with the terms' hashes and the letters of the new ones."""

    hashes: Keys
    letters: str
    keys: Keys
    """A hash of each word, in any letter case."""
    new_keys: Keys

    @classmethod
    def of(cls, batch: TokenBatch, spelt: SpeltWords | None = None) -> Self:
        tokens = batch.tokens
        kept = tokens.content[tokens.first_tokens]
        new = kept & spelt.lacks(tokens.word_keys) if spelt else kept
        first = tokens.first_tokens[new]
        owners = tokens.indptr.searchsorted(first, "right") - 1
        places = owners.tolist(), tokens.starts[first].tolist(), tokens.ends[first].tolist()
        words = [tokens.texts[owner][start:end] for owner, start, end in zip(*places, strict=True)]
        keys = tokens.word_keys
        return cls(tokens.hashes[first], "\n".join(words), keys[kept], keys[new])


class VocabularyWords(NamedTuple):
    """A vocabulary's single words, commonest first."""

    numbers: Annotated[Ints, "*", Below("terms")]
    """Each word's number in the vocabulary."""
    strings: Annotated[Array, "*"]
    """The terms and their spellings, packed, since few processes need them."""

    @classmethod
    def gather(
        cls,
        samples: list[WordSample] | DiskList[WordSample],
        vocabulary: TermVocabulary,
        analyzer: Analyzer,
    ) -> Self:
        keys, batches = tally(sample.keys for sample in samples)
        numbers, seen = np.full(len(keys), -1, np.int32), np.zeros(len(keys), np.bool_)
        words = [""] * len(keys)
        for sample in samples:
            places = keys.searchsorted(sample.new_keys)
            new = np.flatnonzero(~seen[places])
            seen[places] = True
            numbers[places[new]] = vocabulary.find(field_keys(sample.hashes[new], BODY))
            lines = sample.letters.split("\n")
            for at in new[numbers[places[new]] >= 0].tolist():
                words[places[at]] = lines[at]
        order = np.lexsort((np.fromiter(map(len, words), np.int64), -batches))
        order = order[numbers[order] >= 0]
        known, usual = np.unique(numbers[order], return_index=True)
        spellings = [normalize(words[place]) for place in order[usual].tolist()]
        return cls(known, pack_json([analyzer.terms(spellings), spellings]))

    def unpack(self) -> list[list[str]]:
        """List the terms, and then the most widespread word of each; of equals, the shortest."""
        lists: list[list[str]] = unpack_json(self.strings)
        return lists

    def is_consistent(self) -> bool:
        return [*map(len, self.unpack())] == [len(self.numbers)] * 2
