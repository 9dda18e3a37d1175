"""The ways to bring a word's inflected forms to one term."""

from collections.abc import Callable
from enum import StrEnum

import Stemmer

from shared.errors import InputError

Reducer = Callable[[str], str]


class WordForm(StrEnum):
    WORD = "word"
    SNOWBALL = "snowball"
    PREFIX = "prefix"


def default_form(language: str) -> WordForm:
    try:
        Stemmer.Stemmer(language)
    except KeyError:
        return WordForm.PREFIX
    return WordForm.SNOWBALL


def reducer(language: str, form: WordForm) -> Reducer:
    """A function from normalized word to term, for one thread at a time."""
    if form is WordForm.WORD:
        return str
    if form is WordForm.PREFIX:
        return lambda word: word[:6]
    try:
        stem: Reducer = Stemmer.Stemmer(language, 0).stemWord
    except KeyError:
        raise InputError(f"there is no Snowball stemmer for '{language}'") from None
    return stem
