"""Words that say nothing of a document's subject."""

from functools import cache
from pathlib import Path

from shared.language.spelling import normalize

_LISTS = Path(__file__).parent / "data" / "stop_words"


@cache
def listed_languages() -> tuple[str, ...]:
    """The languages that have a general stop list."""
    return tuple(sorted(path.stem for path in _LISTS.glob("*.txt")))


@cache
def general_stop_words(language: str) -> frozenset[str]:
    """The function words of a language; none if temos has no list for it."""
    if language not in listed_languages():
        return frozenset()
    return frozenset(map(normalize, (_LISTS / f"{language}.txt").read_text("utf-8").split()))
