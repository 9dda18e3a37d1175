"""One language's entity tagger, and its training."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pycrfsuite

from temos.shared.analyses.entities.examples import Example
from temos.shared.analyses.entities.features import TokenFeatures
from temos.shared.analyses.entities.figures import figures
from temos.shared.analyses.entities.names import NONE, Names, defined_abbreviation
from temos.shared.analyses.entities.passages import Entity, Stretch, added, passages, unwrapped

Lesson = tuple[list[list[bytes]], list[str]]
Ruled = tuple[Stretch, list[Entity]]

MOST_TAUGHT_TOKENS = 8_000
ENOUGH_LABELLED = 500
"""With this many labelled entities, the field overrules the rules."""

_SURE = 0.8
_LEGAL_FORM_LETTERS = 4
_LINE = re.compile(r"[^\n\r\v\f]+")
_TRAINING = {"c1": 0.02, "c2": 0.02, "max_iterations": 70, "feature.possible_transitions": True}
_TRAINING_BY_RULES = _TRAINING | {"max_iterations": 25}
_FIXED = frozenset({"ACT", "DATE", "SUM", NONE})
"""The rules find all there is of these, and each label slows the training."""


class Tagger:
    """Until it is trained, it gives what the rules find."""

    def __init__(self, language: str, own_rules: str = "") -> None:
        self.language = language
        self.names = Names(language, own_rules)
        self._features = TokenFeatures(language, self.names)
        self._field: Any = None
        self._overruled: set[str] = set()
        self._studied: dict[str, list[Ruled]] = {}
        """What the rules found in the lines that short names were learned from."""
        # Acts repeat one another's lines a great deal.
        self._in_line = lru_cache(maxsize=20_000)(self._tag_line)

    def tag(self, text: str) -> list[Entity]:
        return [
            Entity(line.start() + start, line.start() + end, label)
            for line in _lines(text)
            for start, end, label in self._in_line(line[0])
        ]

    def train(self, texts: Iterable[str], examples: Sequence[Example] = ()) -> None:
        lines = _distinct_lines(texts)
        self.learn_short_names([*lines, *(example.text for example in examples)])
        labels = [entity.label for example in examples for entity in example.entities]
        self._overruled = {*labels, NONE} if len(labels) >= ENOUGH_LABELLED else set()
        lessons = list(self._labelled(examples))
        if not self._overruled:
            lessons += self._taught_by_rules(lines, _FIXED.difference(labels))
        if not lessons:
            return
        trainer = pycrfsuite.Trainer(
            params=_TRAINING if labels else _TRAINING_BY_RULES, verbose=False
        )
        for lesson in lessons:
            trainer.append(*lesson)
        with TemporaryDirectory() as folder:
            trainer.train(path := f"{folder}/field")
            # The tagger reads from these bytes, and does not keep them alive itself.
            self._weights = Path(path).read_bytes()
        self._field = pycrfsuite.Tagger()
        self._field.open_inmemory(self._weights)
        self._in_line.cache_clear()

    def learn_short_names(self, texts: Iterable[str]) -> None:
        """Let the rules know `ECB` from `Central Bank (ECB)`, and `Ortega` from `Mr Ortega`."""
        self.names.short, self._studied = {}, {}
        studied = {line: self._ruled(line) for line in _distinct_lines(texts)}
        short = dict(
            it for pairs in studied.values() for pair in pairs for it in self._short(*pair)
        )
        self.names.short = short
        for line, pairs in studied.items():
            if not all(short.keys().isdisjoint(passage.words) for passage, _ in pairs):
                studied[line] = self._ruled(line)
        self._studied = studied
        self._in_line.cache_clear()

    def _short(self, passage: Stretch, ruled: list[Entity]) -> Iterator[tuple[str, str]]:
        for entity in ruled:
            end = bisect_left(passage.starts, entity.end)
            if entity.label == "ORG" and (at := defined_abbreviation(passage.words, end)):
                yield passage.words[at], "ORG"
            elif entity.label == "PER" and not self._features.is_common(passage.words[end - 1]):
                yield passage.words[end - 1], "PER"

    def _ruled(self, line: str) -> list[Ruled]:
        if line in self._studied:
            return self._studied[line]
        fixed = figures(line, self.language)
        return [
            (passage, added(fixed and passage.within(fixed), self.names.find(passage)))
            for passage in passages(line, self.names.may_start)
        ]

    def _tag_line(self, line: str) -> list[Entity]:
        found = []
        for passage, ruled in self._ruled(line):
            learned = []
            if self._field and (self._overruled or self._unexplained(passage, ruled)):
                learned = self._learned(passage, ruled)
            standing = [
                it
                for it in ruled
                if it.label not in self._overruled
                or self.names.stems(line[it.start : it.end]) in self.names.own
            ]
            found += added(standing, learned)
        return [entity for entity in found if entity.label != NONE]

    def _learned(self, passage: Stretch, ruled: list[Entity]) -> list[Entity]:
        tags = self._field.tag(self._seen(passage, ruled))
        if self._overruled:
            return passage.entities(tags)
        return [it for it in passage.entities(tags) if self._is_sure(passage, tags, it)]

    def _is_sure(self, passage: Stretch, tags: list[str], entity: Entity) -> bool:
        """What the rules did not teach must be likely, and not a scrap of a longer foreign name."""
        places, words = passage.places(entity), passage.words
        before, after = words[: places.start][-1:], words[places.stop : places.stop + 1]
        # A capital that only opens a sentence says nothing.
        opens = not before or before == ["."] or before[0].isdigit()
        if not words[places.start][0].isalnum() or (opens and len(places) == 1):
            return False
        if any(word[0].isalpha() and not self._features.is_common(word) for word in before + after):
            return False
        return all(self._field.marginal(tags[at], at) > _SURE for at in places)

    def _seen(self, passage: Stretch, ruled: list[Entity]) -> list[list[bytes]]:
        """A field that the rules teach does not see their answers, or it would only copy them."""
        return self._features.of(passage.words, passage.tags(ruled) if self._overruled else None)

    def _unexplained(self, passage: Stretch, ruled: list[Entity]) -> bool:
        """Whether a word that may be a name is outside all that the rules found."""
        strange = compress(passage.starts, map(self._features.is_strange, passage.words))
        return any(all(not start <= at < end for start, end, _ in ruled) for at in strange)

    def _labelled(self, examples: Iterable[Example]) -> Iterator[Lesson]:
        for text, entities in examples:
            for line in _lines(text):
                shift = line.start()
                first, last = (bisect_left(entities, (at,)) for at in line.span())
                own = [Entity(a - shift, b - shift, label) for a, b, label in entities[first:last]]
                for passage, ruled in self._ruled(line[0]):
                    yield self._seen(passage, ruled), passage.tags(passage.within(own))

    def _taught_by_rules(self, lines: Iterable[str], untaught: Container[str]) -> Iterator[Lesson]:
        """Only passages that the rules explain whole, so that no name is taught as none.

        The field is asked only about strange words, so it learns from the passages that have one.
        Names are also taught in their short form, which the rules cannot find.
        """
        tokens, taught = 0, set()
        for passage, ruled in (pair for line in lines for pair in self._ruled(line)):
            if tokens > MOST_TAUGHT_TOKENS:
                return
            names = [entity for entity in ruled if entity.label not in untaught]
            strange = tuple(filter(self._features.is_strange, passage.words)) if names else ()
            if strange and strange not in taught and not self._unexplained(passage, ruled):
                taught.add(strange)
                tokens += len(passage.words)
                yield self._seen(passage, names), passage.tags(names)
                if (short := _shortened(passage, names)) != passage:
                    yield self._seen(short, names), short.tags(names)


def _lines(text: str) -> Iterator[re.Match[str]]:
    return _LINE.finditer(unwrapped(text))


def _distinct_lines(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(line[0] for text in texts for line in _lines(text)))


def _shortened(passage: Stretch, entities: list[Entity]) -> Stretch:
    """With people by surname alone, and companies without their legal form."""
    dropped: set[int] = set()
    for entity in entities:
        places = passage.places(entity)
        if entity.label == "PER":
            dropped.update(places[:-1])
        elif entity.label == "ORG" and len(places) > 1:
            form = passage.words[places[-1]]
            if 1 < len(form) <= _LEGAL_FORM_LETTERS and passage.words[places[0]].lower() != "the":
                dropped.add(places[-1])
    kept = [token for at, token in enumerate(zip(*passage, strict=True)) if at not in dropped]
    return Stretch(*map(list, zip(*kept, strict=True)))
