"""The words behind a corpus's term hashes, for people and for lexicons. Scoring needs none."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from shared.language.analyzer import Analyzer
from shared.language.spelling import normalize
from shared.models.batch import Batch
from shared.models.folder import pack_json, unpack_json
from shared.models.sparse import Array, Arrays, Ints, Keys
from shared.models.terms import BODY, field_keys
from shared.models.vocabulary import Vocabulary


class Sample(NamedTuple):
    """The distinct words of one batch: their terms' hashes, and their letters end to end."""

    hashes: Keys
    letters: str

    @classmethod
    def of(cls, batch: Batch) -> Self:
        tokens = batch.tokens
        first = tokens.first_tokens[tokens.content[tokens.first_tokens]]
        owners = tokens.bounds.searchsorted(first, "right") - 1
        places = owners.tolist(), tokens.starts[first].tolist(), tokens.ends[first].tolist()
        words = [tokens.texts[owner][start:end] for owner, start, end in zip(*places, strict=True)]
        return cls(tokens.hashes[first], "\n".join(words))


class Words(NamedTuple):
    """A vocabulary's single words, commonest first."""

    numbers: Ints
    """Their term numbers, which index `Vocabulary.idf`."""
    terms: list[str]
    spellings: list[str]
    """The most widespread word that has each term; of equals, the shortest."""

    @classmethod
    def gather(cls, samples: Sequence[Sample], vocabulary: Vocabulary, analyzer: Analyzer) -> Self:
        numbers: dict[str, int] = {}
        batches: Counter[str] = Counter()
        for hashes, letters in samples:
            words = letters.split("\n")
            found = vocabulary.find(field_keys(hashes, BODY)).tolist()
            numbers.update(zip(words, found, strict=False))
            batches.update(words)
        order = sorted(numbers, key=lambda word: (batches[word], -len(word)))
        usual = {numbers[word]: word for word in order}
        known = sorted(usual.keys() - {-1})
        spellings = [normalize(usual[number]) for number in known]
        return cls(np.array(known, np.int32), analyzer.terms(spellings), spellings)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays["word_numbers"], *unpack_json(arrays["words"]))

    def arrays(self) -> dict[str, Array]:
        return {"word_numbers": self.numbers, "words": pack_json([self.terms, self.spellings])}
