"""People, organisations and places, by gazetteers and by rules over runs of capitalised words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from babel import Locale, localedata

from shared.entities.passages import Entity, Passage
from shared.entities.rule_files import built_in_rules, parse_rules
from shared.language.analyzer import Analyzer, AnalyzerOptions
from shared.language.spelling import normalize
from shared.language.stop_words import general_stop_words
from shared.language.word_forms import WordForm, available_forms

Stems = tuple[str, ...]

NONE = "NONE"
"""The label of what only looks like a name."""

_LINKS = frozenset(
    [
        "of",
        "for",
        "the",
        "de",
        "del",
        "della",
        "di",
        "da",
        "la",
        "le",
        "lo",
        "du",
        "des",
        "van",
        "von",
        "der",
        "den",
        "und",
        "y",
        "-",
        "‑",
        "&",
        "’",
        "'",
    ]
)
_LONGEST_NAME = 16
_HEAD_WITHIN = 5
# In these languages only a name's first word has a capital: Valstybinė mokesčių inspekcija.
_SMALL_HEADS = frozenset({"lt", "lv", "bg", "fr", "pl", "cs", "sk"})


class Names:
    def __init__(self, language: str, own_rules: str = "") -> None:
        self.language = language
        form = WordForm.ENDINGS if WordForm.ENDINGS in available_forms(language) else WordForm.WORD
        terms = Analyzer(language, AnalyzerOptions(form)).terms
        self.stem = lru_cache(maxsize=200_000)(lambda word: terms([normalize(word)])[0])
        self.stop_words = general_stop_words(language)
        self._head_within = _HEAD_WITHIN if language in _SMALL_HEADS else 0
        self.known: dict[Stems, tuple[str, str]] = {}
        """The gazetteer: each name's label and spelling."""
        self.heads: dict[str, str] = {}
        self._cues: dict[str, str] = {}
        for label, entry in [
            *_places(language),
            *built_in_rules(language),
            *parse_rules(own_rules),
        ]:
            if entry.startswith("*"):
                self.heads[self.stem(entry.strip("* "))] = label
            elif entry.endswith("*"):
                self._cues[self.stem(entry.strip("* ."))] = label
            else:
                self.known[self.stems(entry)] = label, entry

    def stems(self, name: str) -> Stems:
        return tuple(map(self.stem, re.findall(r"\w+|[^\w\s]", name)))

    def find(self, passage: Passage) -> list[Entity]:
        words, found, at = passage.words, [], 0
        stems = list(map(self.stem, words))
        while at < len(words):
            span = self._name_at(words, stems, at) if words[at][0].isupper() else None
            if not span:
                at += 1
                continue
            end, label = span
            has_article = label != "PER" and at > 0 and stems[at - 1] == "the"
            found.append(Entity(passage.starts[at - has_article], passage.ends[end - 1], label))
            at = end
            if label == "ORG" and (short := _abbreviation(words, end)):
                found.append(Entity(passage.starts[short], passage.ends[short], label))
                at = short + 1
        return found

    def _name_at(self, words: list[str], stems: list[str], at: int) -> tuple[int, str] | None:
        """The end and label of the name that starts at a capital, if one does."""
        if after_initials := _after_initials(words, at):
            return self._run_end(words, after_initials, links=False), "PER"
        if stems[at] in self.stop_words and not words[at].isupper():
            return None
        if self.known.get((stems[at],), ("",))[0] == NONE:
            return at + 1, NONE
        end = self._run_end(words, at)
        following = at + 1 + (words[at + 1 : at + 2] == ["."])
        if stems[at] in self._cues and "".join(words[following : following + 1])[:1].isupper():
            start = _after_initials(words, following) or following
            return self._run_end(words, start, links=False), self._cues[stems[at]]
        ends = range(min(at + _LONGEST_NAME, len(words)), at, -1)
        listed = next((stop for stop in ends if tuple(stems[at:stop]) in self.known), 0)
        for head in range(end, min(end + self._head_within, len(words))):
            if not words[head].islower() or stems[head] in self.stop_words:
                break
            if stems[head] in self.heads and head >= listed:
                return head + 1, self.heads[stems[head]]
        if listed < end and end - at > 1:
            # The head of a name is its last word, or the one before "of".
            last = next((n - 1 for n in range(at, end) if stems[n] in {"of", "for"}), end - 1)
            if label := self.heads.get(stems[last]) or self.heads.get(stems[end - 1]):
                return end, label
        return (listed, self.known[tuple(stems[at:listed])][0]) if listed else None

    def _run_end(self, words: list[str], at: int, *, links: bool = True) -> int:
        end = at + 1
        for following in range(end, min(at + _LONGEST_NAME, len(words))):
            word = words[following]
            if word[0].isupper() and word.lower() not in {"no", "nr"}:
                end = following + 1
            elif (
                word not in _LINKS
                or following - end > 1
                or (not links and word in {"of", "for", "the"})
            ):
                break
        return end


def _abbreviation(words: list[str], at: int) -> int | None:
    """Where one stands in brackets after a name: `(ECB)`, `(‘the ECB’)`, `(toliau – ECB)`."""
    if words[at : at + 1] == ["("] and ")" in words[at : at + 7]:
        inside = range(at + 1, words.index(")", at))
        names = [place for place in inside if words[place][0].isupper()]
        if len(names) == 1 and len(words[names[0]]) > 1 and words[names[0]].isupper():
            return names[0]
    return None


def _after_initials(words: list[str], at: int) -> int | None:
    """Where the surname starts in `J. K. Name`."""
    end = at
    while (
        end + 2 < len(words)
        and len(words[end]) == 1
        and words[end].isupper()
        and words[end + 1] == "."
    ):
        end += 3 if words[end + 2] in "-‑" else 2
    surname = words[end] if at < end < len(words) else ""
    return end if len(surname) > 1 and surname[0].isupper() else None


def _places(language: str) -> Iterator[tuple[str, str]]:
    """Countries, continents and large cities, from Unicode's locale data."""
    if localedata.exists(language):
        locale = Locale(language)
        cities = (zone.get("city") for zone in locale.time_zones.values())
        names = [*locale.territories.values(), *filter(None, cities)]
        yield from (("LOC", name) for name in names if name[0].isupper())
