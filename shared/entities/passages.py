"""The stretches of a text where an entity may be, as words and punctuation marks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

LABEL = re.compile(r"[^\W\d][\w-]{0,29}")

_TOKEN = re.compile(r"\w+|[^\w\s]")
_CONTEXT = 3
_LONGEST_GAP = 7


class Entity(NamedTuple):
    """In characters, end exclusive."""

    start: int
    end: int
    label: str


class Passage(NamedTuple):
    """Part of a line."""

    words: list[str]
    starts: list[int]
    ends: list[int]

    def tags(self, entities: list[Entity]) -> list[str]:
        """`B-` on an entity's first token, `I-` on its others, and `O` outside."""
        tags = ["O"] * len(self.words)
        for start, end, label in entities:
            inside = range(bisect_left(self.starts, start), bisect_left(self.starts, end))
            for at in inside:
                tags[at] = f"{'B' if at == inside.start else 'I'}-{label}"
        return tags

    def entities(self, tags: list[str]) -> list[Entity]:
        found: list[Entity] = []
        for at, tag in enumerate(tags):
            if tag[0] == "I" and at and tags[at - 1][2:] == tag[2:]:
                found[-1] = found[-1]._replace(end=self.ends[at])
            elif tag != "O":
                found.append(Entity(self.starts[at], self.ends[at], tag[2:]))
        return found


def passages(line: str) -> Iterator[Passage]:
    """Capitals and digits with the words around them. Long runs of small letters are skipped."""
    tokens = list(_TOKEN.finditer(line))
    words = [token[0] for token in tokens]
    marked = [at for at, word in enumerate(words) if word[0].isalnum() and not word.islower()]
    first = 0
    for place, at in enumerate(marked):
        if place + 1 == len(marked) or marked[place + 1] - at > _LONGEST_GAP + _CONTEXT:
            span = slice(max(marked[first] - _CONTEXT, 0), at + _LONGEST_GAP + 1)
            part = tokens[span]
            yield Passage(words[span], [it.start() for it in part], [it.end() for it in part])
            first = place + 1


def added(kept: list[Entity], others: list[Entity]) -> list[Entity]:
    """`kept`, and those of `others` that overlap none of them, in order. Neither overlaps itself."""
    ends = [entity.end for entity in kept]

    def is_free(entity: Entity) -> bool:
        following = bisect_right(ends, entity.start)
        return following == len(kept) or kept[following].start >= entity.end

    return sorted(kept + list(filter(is_free, others)))
