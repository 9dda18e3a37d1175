"""One language's entity tagger, and its training."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pycrfsuite

from shared.entities.examples import Example
from shared.entities.features import Features
from shared.entities.figures import figures
from shared.entities.names import NONE, Names
from shared.entities.passages import Entity, Passage, added, passages

Lesson = tuple[list[list[bytes]], list[str]]

LABELS = ("PER", "ORG", "LOC", "DATE", "SUM", "ACT")
MOST_TAUGHT_TOKENS = 100_000
ENOUGH_LABELLED = 500
"""With this many labelled entities, the field overrules the rules."""

_SURE = 0.8
_LEGAL_FORM_LETTERS = 4
_LINE = re.compile(r"[^\n\r\v\f]+")
_TRAINING = {"c1": 0.02, "c2": 0.02, "max_iterations": 70, "feature.possible_transitions": True}


class Tagger:
    """Until it is trained, it gives what the rules find."""

    def __init__(self, language: str, own_rules: str = "") -> None:
        self.language = language
        self.names = Names(language, own_rules)
        self._features = Features(language, self.names)
        self._field: Any = None
        self._overruled: set[str] = set()
        # Acts repeat one another's lines a great deal.
        self._in_line = lru_cache(maxsize=20_000)(self._tag_line)

    def tag(self, text: str) -> list[Entity]:
        return [
            Entity(line.start() + start, line.start() + end, label)
            for line in _LINE.finditer(text)
            for start, end, label in self._in_line(line[0])
        ]

    def train(self, texts: Iterable[str], examples: Sequence[Example] = ()) -> None:
        labels = [entity.label for example in examples for entity in example.entities]
        self._overruled = {*labels, NONE} if len(labels) >= ENOUGH_LABELLED else set()
        lessons = list(self._labelled(examples))
        if not self._overruled:
            lessons += self._taught_by_rules(texts)
        if not lessons:
            return
        trainer = pycrfsuite.Trainer(params=_TRAINING, verbose=False)
        for lesson in lessons:
            trainer.append(*lesson)
        with TemporaryDirectory() as folder:
            trainer.train(path := f"{folder}/field")
            # The tagger reads from these bytes, and does not keep them alive itself.
            self._weights = Path(path).read_bytes()
        self._field = pycrfsuite.Tagger()
        self._field.open_inmemory(self._weights)
        self._in_line.cache_clear()

    def _ruled(self, line: str) -> Iterator[tuple[Passage, list[Entity]]]:
        fixed = figures(line, self.language)
        starts = [entity.start for entity in fixed]
        for passage in passages(line):
            own = fixed[
                bisect_left(starts, passage.starts[0]) : bisect_left(starts, passage.ends[-1])
            ]
            yield passage, added(own, self.names.find(passage))

    def _tag_line(self, line: str) -> list[Entity]:
        found = []
        for passage, ruled in self._ruled(line):
            learned = []
            if self._field and (self._overruled or self._unexplained(passage, ruled)):
                learned = self._learned(passage, ruled)
            standing = [it for it in ruled if it.label not in self._overruled]
            found += added(standing, learned)
        return [entity for entity in found if entity.label != NONE]

    def _learned(self, passage: Passage, ruled: list[Entity]) -> list[Entity]:
        tags = self._field.tag(self._seen(passage, ruled))
        if self._overruled:
            return passage.entities(tags)
        return [it for it in passage.entities(tags) if self._is_sure(passage, tags, it)]

    def _is_sure(self, passage: Passage, tags: list[str], entity: Entity) -> bool:
        """What the rules did not teach must be likely, and not a scrap of a longer foreign name."""
        first, end = (bisect_left(passage.starts, place) for place in entity[:2])
        around = passage.words[max(first - 1, 0) : first] + passage.words[end : end + 1]
        return not any(
            word[0].isalpha() and not self._features.is_common(word) for word in around
        ) and all(self._field.marginal(tags[at], at) > _SURE for at in range(first, end))

    def _seen(self, passage: Passage, ruled: list[Entity]) -> list[list[bytes]]:
        """A field that the rules teach does not see their answers, or it would only copy them."""
        return self._features.of(passage.words, passage.tags(ruled) if self._overruled else None)

    def _unexplained(self, passage: Passage, ruled: list[Entity]) -> bool:
        """Whether a word that may be a name is outside all that the rules found."""
        is_common, tags = self._features.is_common, passage.tags(ruled)
        return any(
            tag == "O" and word[0].isupper() and not is_common(word)
            for word, tag in zip(passage.words, tags, strict=True)
        )

    def _labelled(self, examples: Iterable[Example]) -> Iterator[Lesson]:
        for text, entities in examples:
            for line in _LINE.finditer(text):
                shift = line.start()
                own = [Entity(start - shift, end - shift, label) for start, end, label in entities]
                for passage, ruled in self._ruled(line[0]):
                    yield self._seen(passage, ruled), passage.tags(own)

    def _taught_by_rules(self, texts: Iterable[str]) -> Iterator[Lesson]:
        """Only passages that the rules explain whole, so that no name is taught as none.

        Names are also taught in their short form, which the rules cannot find.
        """
        lines, tokens = set(), 0
        for line in (line for text in texts for line in _LINE.findall(text)):
            if tokens > MOST_TAUGHT_TOKENS:
                return
            for passage, ruled in () if line in lines else self._ruled(line):
                if not self._unexplained(passage, ruled):
                    tokens += len(passage.words)
                    yield self._seen(passage, ruled), passage.tags(ruled)
                    if (short := self._shortened(passage, ruled)) != passage:
                        yield self._seen(short, ruled), short.tags(ruled)
            lines.add(line)

    def _shortened(self, passage: Passage, entities: list[Entity]) -> Passage:
        """With people by surname alone, and companies without their legal form."""
        dropped: list[int] = []
        for start, end, label in entities:
            *before, last = range(
                bisect_left(passage.starts, start), bisect_left(passage.starts, end)
            )
            if label == "PER":
                dropped += before
            elif label == "ORG" and before and len(passage.words[last]) <= _LEGAL_FORM_LETTERS:
                dropped.append(last)
        kept = [token for at, token in enumerate(zip(*passage, strict=True)) if at not in dropped]
        return Passage(*map(list, zip(*kept, strict=True)))
