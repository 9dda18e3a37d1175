"""Words that say nothing of a document's subject."""

from functools import cache
from pathlib import Path

from shared.language.spelling import normalize

_LISTS = Path(__file__).parent / "data" / "stop_words"


@cache
def general_stop_words(language: str) -> frozenset[str]:
    """The function words of a language; none if temos has no list for it."""
    lists = {path.stem: path for path in _LISTS.iterdir()}
    words = lists[language].read_text("utf-8").split() if language in lists else []
    return frozenset(map(normalize, words))
