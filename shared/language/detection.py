"""Tells the language of a text, from a sample of it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from shared.language.stop_words import general_stop_words, listed_languages

_PIECES = 3
_PIECE_LENGTH = 200
_WORD = re.compile(r"[^\W\d_]{2,}")
_FEWEST_LETTERS = 12
_FOREIGN_LETTERS = 60
_FOREIGN_MARGIN = 2.0


def detect_languages(texts: Sequence[str], expected: Collection[str] = ()) -> list[str | None]:
    """Each text's ISO 639 code, or None where there is too little to tell.

    A language outside `expected` is named only for running text that is clearly in it.
    """
    return [_detect(text, expected) for text in texts]


def _detect(text: str, expected: Collection[str]) -> str | None:
    return (
        _by_stop_words(_sample(text, _PIECE_LENGTH), expected)
        or _by_stop_words(sample := _sample(text, 5 * _PIECE_LENGTH), expected)
        or _by_ngrams(sample, expected)
    )


def _sample(text: str, length: int) -> str:
    """Pieces from the first three quarters: a cover page or an annex must not decide alone."""
    if len(text) > _PIECES * length:
        step = max(length, len(text) // (_PIECES + 1))
        text = " ".join([text[at * step : at * step + length] for at in range(_PIECES)])
    return unicodedata.normalize("NFC", text)


def _by_stop_words(sample: str, expected: Collection[str]) -> str | None:
    """The quick answer, which most running text gets without the n-gram model being loaded."""
    words = sample.lower().split()
    ranked = _stop_word_counts(words).most_common(2)
    (best, count), (_, second) = [*ranked, ("", 0), ("", 0)][:2]
    if best in expected:
        return best if count >= max(2, len(words) ** 0.5 * 0.4, 1.5 * second) else None
    return best if count >= max(5, len(words) ** 0.5 * 0.8, 1.8 * second) else None


def _stop_word_counts(words: Sequence[str]) -> Counter[str]:
    """How many distinct stop words of each language occur."""
    languages = _languages_by_stop_word()
    return Counter([language for word in {*words} for language in languages.get(word, ())])


def _by_ngrams(sample: str, expected: Collection[str]) -> str | None:
    words = _WORD.findall(sample)
    letters = len("".join(words).encode())
    if letters < (_FOREIGN_LETTERS if len(expected) == 1 else _FEWEST_LETTERS):
        return None
    ranked: list[tuple[str, float]] = _identifier().rank(" ".join(words).lower())
    best, score = ranked[0]
    if best in expected:
        return best
    rival, rival_score = next((pair for pair in ranked if pair[0] in expected), ranked[1])
    clear = (score - rival_score) / letters**0.5 >= (_FOREIGN_MARGIN if expected else 0.5)
    if clear and _is_running_text(words, best) and (letters >= _FOREIGN_LETTERS or not expected):
        return best
    return rival if expected and not clear else None


def _is_running_text(words: Sequence[str], language: str) -> bool:
    """Tables and lists of names, even Latin ones, lack function words or small initials."""
    if language in listed_languages():
        return _stop_word_counts([word.lower() for word in words])[language] >= 2
    small = sum(not word[0].isupper() for word in words)
    short = sum(len(word) <= 3 or not word.isascii() for word in {*words} if not word[0].isupper())
    return language != "zxx" and small > 0.6 * len(words) and short > 0.15 * len({*words})


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language in listed_languages():
        for word in general_stop_words(language):
            if len(word) > 1:
                languages.setdefault(word, []).append(language)
    return languages


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
