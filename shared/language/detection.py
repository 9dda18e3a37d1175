"""Tells the language of a text, from a sample of it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from math import exp, sqrt
from struct import unpack
from typing import Any

from temos.shared.core.errors import InputError
from temos.shared.language.stop_words import general_stop_words, listed_languages

_PIECES = 3
_PIECE_LENGTH = 200
_LONG_PIECE_LENGTH = 1000
_LONG_TEXT = 4000
_VOTERS, _VOTER_LENGTH = 16, 400
_NOT_LATIN = re.compile("[\u0370-\u1dff\u1f00-\U0002ffff]")
# Spelling tells the languages in Cyrillic apart where a short text's n-grams do not.
# Roman numerals are often typed with the Cyrillic І and Х. A pattern that opens with one set of
# letters is searched several times as fast as a choice of patterns.
_NEVER_SPELT = {
    "bg": re.compile("[ыэёїєјљњьі](?!(?<=ь)о|(?<=і)(?![а-фц-я]))"),
    "ru": re.compile("[їєјљњъі](?!(?<=ъ)[еёюя]|(?<=і)(?![а-фц-я]))"),
    "uk": re.compile("[ыэёъјљњ]"),
}
_MISSPELT_SHARE = 0.03
_WORD = re.compile(r"[^\W\d_]{2,}")
_FEWEST_BYTES = 12
_FEWEST_FOREIGN_BYTES = 80
_LONGEST_ACRONYM, _LONGEST_FUNCTION_WORD = 4, 3
_TITLE_WORDS, _SHORT_TITLE_WORDS = 20, 12
# The stop words that settle a language: per root of a word, and as a multiple of the runner-up's.
_USUAL_DENSITY, _USUAL_RATIO = 0.4, 1.5
_OTHER_DENSITY, _OTHER_RATIO = 0.7, 1.7
_FEWEST_IF_EXPECTED, _FEWEST_IF_UNEXPECTED = 4, 6
# The least shares of the words of running text.
_STOP_SHARE, _SHORT_SHARE, _LOWER_CASE_SHARE = 0.05, 0.1, 0.6
# Leads in log probability, per root of a byte.
_CLEAR_LEAD = 2.0
_FAIR_LEAD = 0.5
# Near kin of the EU's languages, which the identifier takes their short texts and names for.
# So are the languages that have no two-letter code.
_LOOKALIKES = frozenset(("an", "bs", "fy", "wa"))
_LOOKALIKES_IN_CYRILLIC = frozenset(("mk", "sr"))
_THEIR_OWN_LETTERS = re.compile("[јљњќѓџѕђћ]")


def detect_languages(
    texts: Sequence[str], expected: Collection[str] = (), usual: str | None = None
) -> list[str | None]:
    """Give each text's ISO 639 code, or None where there is too little to tell.

    A language outside `expected` is named only for running text that is clearly in it, and
    short texts and tables need a clear lead to be taken from the `usual` language.
    """
    if usual is None and len(expected) == 1:
        [usual] = expected
    return [_detect(text, expected, usual) for text in texts]


def language_shares(text: str, candidates: Sequence[str]) -> dict[str | None, float]:
    """Tell how likely each candidate is and, under None, that it is none of them."""
    if unknown := sorted(set(candidates) - set(_identifier().labels)):
        raise InputError("these languages cannot be detected: %(names)s", names=", ".join(unknown))
    scores = _ngram_scores(_words(_sample(text, _LONG_PIECE_LENGTH)), candidates)
    odds = {language: exp(score - max(scores.values())) for language, score in scores.items()}
    total = sum(odds.values()) or 1
    shares: dict[str | None, float] = {it: odds.get(it, 0) / total for it in candidates}
    return shares | {None: max(0.0, 1 - sum(shares.values()))}


def _detect(text: str, expected: Collection[str], usual: str | None) -> str | None:
    found = _by_stop_words(_sample(text, _PIECE_LENGTH), expected, usual)
    is_long = len(text) > _LONG_TEXT
    if found and (found in expected or not expected or not is_long):
        return found
    sample = _sample(text, _LONG_PIECE_LENGTH)
    found = _by_stop_words(sample, expected, usual)
    if not is_long:
        return found or _by_ngrams(_words(sample), expected, usual)
    # Long annexes in many languages are common, and the n-gram model takes a second to load.
    found = found or _by_stop_words(_sample(text[: len(text) // 2], _PIECE_LENGTH), expected, usual)
    return found if found and found == usual else _by_votes(text, expected, usual, found)


def _by_votes(
    text: str, expected: Collection[str], usual: str | None, likely: str | None
) -> str | None:
    """Let pieces from all over a long text vote.

    They lie closer together near the start, since the body of an act may be short beside its
    annexes. A language that is not expected needs most of the votes.
    """
    starts = (len(text) * at**2 // _VOTERS**2 for at in range(_VOTERS))
    pieces = [unicodedata.normalize("NFC", text[at : at + _VOTER_LENGTH]) for at in starts]
    found = [_by_stop_words(piece, expected, usual) for piece in pieces]
    if found.count(None) > _VOTERS // 2:
        if likely and likely in expected:
            return likely
        found = [
            language or _of_running_text(_words(piece), expected, usual)
            for language, piece in zip(found, pieces, strict=True)
        ]
    votes = Counter(filter(None, found))
    for language, count in votes.most_common():
        if language in expected or not expected or 2 * count > votes.total():
            return language
    return likely


def _of_running_text(words: list[str], expected: Collection[str], usual: str | None) -> str | None:
    language = _by_ngrams(words, expected, usual)
    return language if language and _is_running_text(words, language) else None


def _sample(text: str, length: int) -> str:
    """Take pieces from the first three quarters: a cover page or an annex must not decide alone."""
    if len(text) > _PIECES * length:
        step = max(length, len(text) // (_PIECES + 1))
        text = " ".join([text[at * step : at * step + length] for at in range(_PIECES)])
    return unicodedata.normalize("NFC", text)


def _words(sample: str) -> list[str]:
    """List each word once, so that a table's repeats prove nothing, and no abbreviations."""
    words = dict.fromkeys(_WORD.findall(sample))
    shouted = sample.isupper()
    return [word for word in words if shouted or len(word) > _LONGEST_ACRONYM or not word.isupper()]


def _by_stop_words(sample: str, expected: Collection[str], usual: str | None) -> str | None:
    """Count stop words, which settles most running text without loading the n-gram model."""
    words = sample.lower().split()
    votes, languages = _votes(), listed_languages()
    total = sum(map(votes.__getitem__, votes.keys() & words))
    counts = unpack(f"<{len(languages)}H", total.to_bytes(2 * len(languages), "little"))
    *_, second, count = sorted(counts)
    best = languages[counts.index(count)]
    if best == usual:
        enough = max(_USUAL_DENSITY * sqrt(len(words)), _USUAL_RATIO * second)
    else:
        fewest = _FEWEST_IF_EXPECTED if best in expected else _FEWEST_IF_UNEXPECTED
        enough = max(fewest, _OTHER_DENSITY * sqrt(len(words)), _OTHER_RATIO * second)
    return best if count and count >= enough and _can_spell(best, words) else None


def _can_spell(language: str, words: Sequence[str]) -> bool:
    if language not in _NEVER_SPELT:
        return True
    return len(_NEVER_SPELT[language].findall(" ".join(words))) <= _MISSPELT_SHARE * len(words)


def _by_ngrams(words: Sequence[str], expected: Collection[str], usual: str | None) -> str | None:
    size = len((letters := "".join(words)).encode())
    # Tables and names in another script than Latin are foreign too.
    in_other_script = 2 * len(_NOT_LATIN.findall(letters)) > len(letters)
    alone = usual is not None and len(expected) <= 1 and not in_other_script
    if size < (_FEWEST_FOREIGN_BYTES if alone else _FEWEST_BYTES):
        return None
    scores = _ngram_scores(words, expected)
    best, second, *_ = scores
    if not expected:
        fair = scores[best] - scores[second] >= _FAIR_LEAD
        return best if fair and _is_running_text(words, best) else None
    rival = next((language for language in scores if language in expected), None)
    if rival is None:
        return best
    if scores[best] - scores[rival] >= _CLEAR_LEAD:
        if in_other_script and (rival not in _NEVER_SPELT or _is_lower_case(words[1:])):
            return best
        return best if size >= _FEWEST_FOREIGN_BYTES and _is_running_text(words, best) else None
    if usual is None or rival == usual or usual not in scores:
        return rival
    lead = scores[rival] - scores[usual]
    if _is_running_text(words, rival):
        return rival if lead >= _FAIR_LEAD else None
    # A title has few words; a table or a list of names has many, and no language.
    has_language = len(words) < _TITLE_WORDS or _is_lower_case(words)
    return rival if lead >= _CLEAR_LEAD and has_language else None


def _ngram_scores(words: Sequence[str], wanted: Collection[str]) -> dict[str, float]:
    """Score the languages by the n-gram model, best first."""
    text = " ".join(words).lower()
    scale = sqrt(len(text.encode()))
    unlikely = _LOOKALIKES | (set() if _THEIR_OWN_LETTERS.search(text) else _LOOKALIKES_IN_CYRILLIC)
    return {
        language: score / scale
        for language, score in (_identifier().rank(text) if text else ())
        if (language in wanted or (language not in unlikely and len(language) == 2))
        and _can_spell(language, text.split() if language in _NEVER_SPELT else ())
    }


def _is_running_text(words: Sequence[str], language: str) -> bool:
    """Tables and lists of names, even Latin ones, have few function words."""
    if stop_words := general_stop_words(language):
        found = [word for word in map(str.lower, words) if word in stop_words]
        return len({*found}) >= max(
            2 if len(words) < _SHORT_TITLE_WORDS else 3, _STOP_SHARE * len(words)
        )
    short = [word for word in words if len(word) <= _LONGEST_FUNCTION_WORD or not word.isascii()]
    return _is_lower_case(words) and len(short) > _SHORT_SHARE * len(words)


def _is_lower_case(words: Sequence[str]) -> bool:
    return sum(not word[0].isupper() for word in words) > _LOWER_CASE_SHARE * len(words)


@cache
def _votes() -> dict[str, int]:
    """Give each stop word a 16-bit counter a language, so that one sum counts for them all."""
    votes: Counter[str] = Counter()
    for number, language in enumerate(listed_languages()):
        words = (word for word in general_stop_words(language) if len(word) > 1)
        votes.update(dict.fromkeys(words, 1 << 16 * number))
    return votes


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
