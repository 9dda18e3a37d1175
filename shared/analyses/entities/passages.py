"""The stretches of a text where an entity may be, as words and punctuation marks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, compress, count, pairwise
from typing import NamedTuple

LABEL = re.compile(r"[^\W\d][\w-]{0,29}")

TOKEN = re.compile(r"\w[\w\u0300-\u036f]*|[^\w\s]")
_TOKENS_AND_GAPS = re.compile(f"({TOKEN.pattern})")
_CONTEXT = 3
_LONGEST_GAP = 7
_LONGEST_PASSAGE = 2_000
_WRAPPING_WIDTHS = range(40, 133)
_FULL = 0.85
"""Of the width. Lines of proportional type differ in their number of letters."""
_LEAST_RUNNING_ON = 1 / 3


class Entity(NamedTuple):
    """In characters, end exclusive."""

    start: int
    end: int
    label: str


class Stretch(NamedTuple):
    """Part of a line."""

    words: list[str]
    starts: list[int]
    ends: list[int]

    def places(self, entity: Entity) -> range:
        return range(bisect_left(self.starts, entity.start), bisect_left(self.starts, entity.end))

    def within(self, entities: list[Entity]) -> list[Entity]:
        """Those of some sorted entities that start here."""
        first, end = (bisect_left(entities, (at,)) for at in (self.starts[0], self.ends[-1]))
        return entities[first:end]

    def tags(self, entities: list[Entity]) -> list[str]:
        """`B-` on an entity's first token, `I-` on its others, and `O` outside."""
        tags = ["O"] * len(self.words)
        for entity in entities:
            inside = self.places(entity)
            for at in inside:
                tags[at] = f"{'B' if at == inside.start else 'I'}-{entity.label}"
        return tags

    def entities(self, tags: list[str]) -> list[Entity]:
        found: list[Entity] = []
        for at, tag in enumerate(tags):
            if tag[0] == "I" and at and tags[at - 1][2:] == tag[2:]:
                found[-1] = found[-1]._replace(end=self.ends[at])
            elif tag != "O":
                found.append(Entity(self.starts[at], self.ends[at], tag[2:]))
        return found


def unwrapped(text: str) -> str:
    """The text with a space for each line break that hard wrapping made, so offsets hold.

    Such a line had no room for the next word. In prose, unlike a list, many go on in lower case.
    """
    lines = text.split("\n")
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    if width not in _WRAPPING_WIDTHS:
        return text
    running_on = {
        at: words[0][0].islower()
        for at, (line, following) in enumerate(pairwise(lines))
        if (words := following.split(maxsplit=1)) and line.strip()
        if len(line) + len(words[0]) >= _FULL * width
    }
    if sum(running_on.values()) < _LEAST_RUNNING_ON * len(running_on):
        return text
    ended = (
        f"{line} ".replace("\r", " ") if at in running_on else f"{line}\n"
        for at, line in enumerate(lines)
    )
    return "".join(ended)[:-1]


def passages(line: str, may_start: Callable[[str], bool]) -> Iterator[Stretch]:
    """Words that may start an entity, with those around them. Long runs of others are skipped."""
    pieces = _TOKENS_AND_GAPS.split(line)
    words, edges = pieces[1::2], list(accumulate(map(len, pieces)))
    starts, ends = edges[:-1:2], edges[1::2]
    marked = list(compress(count(), map(may_start, words)))
    first = end = 0
    for place, at in enumerate(marked):
        following = marked[place + 1] if place + 1 < len(marked) else len(words) + _LONGEST_PASSAGE
        if following - at > _LONGEST_GAP + _CONTEXT or at - marked[first] > _LONGEST_PASSAGE:
            span = slice(max(marked[first] - _CONTEXT, end), min(at + _LONGEST_GAP + 1, following))
            yield Stretch(words[span], starts[span], ends[span])
            first, end = place + 1, span.stop


def added(kept: list[Entity], others: list[Entity]) -> list[Entity]:
    """`kept`, and those of `others` that overlap none of them, in order. Neither nests."""
    if not kept or not others:
        return kept or others
    ends = [entity.end for entity in kept]

    def is_free(entity: Entity) -> bool:
        following = bisect_right(ends, entity.start)
        return following == len(kept) or kept[following].start >= entity.end

    return sorted(kept + list(filter(is_free, others)))
