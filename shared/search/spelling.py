"""The canonical form of a word that was typed without diacritics or with errors."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, groupby

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from temos.shared.search.vocabulary import GramIndex
from temos.shared.search.words import fold

SHORTEST_CORRECTED = 4
TRIGRAM_LIKENESS = 0.5

# Soundex's groups of like-sounding consonants, with their Cyrillic and Greek kin.
_SOUNDS = ("bfpvwбфпвβφπ", "cgjkqsxzцгксзжчшщхγκσςξζχψ", "dtдтδθτ", "lлλ", "mnмнμν", "rрρ")
_SOUND_OF = {letter: sound for sound in _SOUNDS for letter in sound}
_UNSOUNDED = f"[^{''.join(_SOUNDS)}\n]*+"


def with_diacritics(word: str, vocabulary: GramIndex, seen: Callable[[str], bool]) -> str | None:
    """The most frequent word that differs only in its diacritics and that passes `seen`."""
    [folded] = fold([word])
    numbers, shares = vocabulary.sharing_trigrams(folded)
    same = [n for n in numbers[shares > 0.999].tolist() if vocabulary.folded(n) == folded]
    same.sort(key=lambda number: -vocabulary.frequencies[number])
    return next(filter(seen, map(vocabulary.word, same)), None)


def corrected(
    word: str, vocabulary: GramIndex, is_right: Callable[[str], bool], seen: Callable[[str], bool]
) -> str | None:
    """The nearest candidate that passes `seen`; among equals, one spelt right or frequent."""
    [folded] = fold([word])
    if len(folded) < SHORTEST_CORRECTED or not word.isalpha():
        return None

    def distance(number: int) -> int:
        return OSA.distance(folded, vocabulary.folded(number))

    edits = 1 if len(folded) < 8 else 2
    candidates = {
        *_by_edits(folded, vocabulary, edits),
        *_by_sound(folded, vocabulary, edits + 1),
        *_by_trigrams(folded, vocabulary),
    }
    if not candidates or is_right(word):
        return None
    ranked = sorted(candidates, key=lambda it: (distance(it), -vocabulary.frequencies[it]))
    # Both questions are slow, so each is asked only until it is settled.
    for _, equals in groupby(ranked, distance):
        visible = filter(seen, map(vocabulary.word, equals))
        if commonest := next(visible, None):
            return next(filter(is_right, chain([commonest], visible)), commonest)
    return None


def _by_edits(word: str, vocabulary: GramIndex, edits: int) -> list[int]:
    """Levenshtein's distance, with two swapped letters as one edit."""
    first, lines = vocabulary.of_lengths(len(word) - edits, len(word) + edits)
    distances = process.cdist([word], lines.split("\n"), scorer=OSA.distance, score_cutoff=edits)[0]
    return (first + np.flatnonzero(distances <= edits)).tolist()


def _by_sound(word: str, vocabulary: GramIndex, edits: int) -> Iterator[int]:
    """Words with its Soundex code, taken to its full length, as four places match too much."""
    sounds = [sound for sound, _ in groupby(filter(None, map(_SOUND_OF.get, word[1:])))]
    rest = "".join(f"(?:[{sound}]{_UNSOUNDED})++" for sound in sounds)
    line, lines = vocabulary.of_lengths(len(word) - edits, len(word) + edits)
    lines, counted = f"\n{lines}", 0
    for match in re.finditer(f"\n{re.escape(word[0])}{_UNSOUNDED}{rest}(?=\n)", lines):
        line += lines.count("\n", counted, match.start())
        counted = match.start()
        if len(sounds) > 1 and OSA.distance(word, match[0][1:]) <= edits:
            yield line


def _by_trigrams(word: str, vocabulary: GramIndex) -> Iterator[int]:
    """Pfeifer's measure: the trigrams that both words have, of those that either has."""
    numbers, shares = vocabulary.sharing_trigrams(word)
    close = shares >= TRIGRAM_LIKENESS
    for number, share in zip(numbers[close].tolist(), shares[close].tolist(), strict=True):
        shared = share * len(word)
        if shared / (len(word) + len(vocabulary.folded(number)) - shared) > TRIGRAM_LIKENESS:
            yield number
