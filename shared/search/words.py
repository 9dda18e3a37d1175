"""The analyzer's tokens in the form that the index stores."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shared.language.analyzer import STOP, Analyzer
from shared.language.spelling import without_accents


class Words(NamedTuple):
    """`words`, `stems` and `stop` have a value for each distinct word; `ids` points into them."""

    words: list[str]
    stems: list[str]
    """With the language and without diacritics: `lt:zvejyb`."""
    stop: NDArray[np.bool_]
    ids: NDArray[np.int32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    bounds: NDArray[np.int64]


def analyze(texts: Sequence[str], language: str) -> Words:
    tokens = Analyzer(language).analyze(texts)
    # A few ligatures are spelt out with spaces, which would cut a term in two.
    words = ["_".join(word.split()) or "_" for word in tokens.words]
    stems = [f"{language}:{stem}".replace(" ", "_") for stem in fold(tokens.terms)]
    stop = tokens.flags[tokens.first_tokens] & STOP != 0
    return Words(words, stems, stop, tokens.word_ids, tokens.starts, tokens.ends, tokens.bounds)


def fold(words: Sequence[str]) -> list[str]:
    return [without_accents(word) or word for word in words]


def stem_keys(stems: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter((zlib.crc32(stem.encode()) for stem in stems), np.uint32, len(stems))


def has_compounds(language: str) -> bool:
    return language in {"da", "de", "et", "fi", "hu", "nl", "no", "sv"}


def compound_parts(word: str, language: str, frequency: Callable[[str], int]) -> list[str]:
    best, parts = frequency(word) ** 2, [word]
    for cut in range(4, min(len(word), 40) - 3):
        head, tail = word[:cut], word[cut:]
        if (score := frequency(head) * frequency(tail)) > best:
            best, parts = score, [head, tail]
    return parts
