"""Tells an act's own headings from those that it quotes or mentions."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from shared.documents import SectionKind
from shared.segmentation.phrases import Match

_DIGITS = re.compile(r"\d+")
_QUOTE_OPENS = re.compile(r""":\s*\n\s*["'‘“„«»‚](?![^\n]{0,80}[’”“»"] \w)""")
_QUOTE_CLOSES = re.compile(r"""["'’”“»«‘][^\S\n]?[.;,]{0,2}[^\S\n]*\n""")
_LONGEST_GAP = 3


def own_headings(text: str, matches: Sequence[Match]) -> list[Match]:
    """The articles and chapters among the phrases of an operative part."""
    headings = [m for m in matches if m.kind in (SectionKind.ARTICLE, SectionKind.CHAPTER)]
    if not headings:
        return []
    quoted = _quoted(text, headings)
    numbers = [_number(text, heading) for heading in headings]
    last_unquoted = {
        numbers[at]: at
        for at, heading in enumerate(headings)
        if heading.kind is SectionKind.ARTICLE and not quoted[at]
    }
    own: list[Match] = []
    last = 0
    for at, (heading, number) in enumerate(zip(headings, numbers, strict=True)):
        if heading.kind is SectionKind.CHAPTER:
            if not quoted[at]:
                own.append(heading)
            continue
        if quoted[at]:
            # A quotation that is never closed must not swallow the rest of the act.
            follows = number == last + 1 and last_unquoted.get(number, -1) < at
        else:
            skips_nothing = last_unquoted.get(last + 1, -1) <= at
            restarts = number == 1 and bool(own) and own[-1].kind is SectionKind.CHAPTER
            follows = number in (last, last + 1) or restarts or (number > last and skips_nothing)
        if follows:
            own.append(heading)
            last = number
    return own


def _number(text: str, heading: Match) -> int:
    """`Article premier` and `Sole Article` count as 1."""
    digits = _DIGITS.search(text, heading.start, heading.end)
    return int(digits[0]) if digits else 1


def _quoted(text: str, headings: Sequence[Match]) -> list[bool]:
    """Whether each heading lies in a block quotation: one that a colon and a new line lead to."""
    starts, ends = [-1], [-1]
    for opening in _QUOTE_OPENS.finditer(text, headings[0].start, headings[-1].start):
        if opening.end() > ends[-1]:
            closing = _QUOTE_CLOSES.search(text, opening.end())
            starts.append(opening.end())
            ends.append(closing.start() if closing else len(text))
    return [h.start < ends[bisect_right(starts, h.start) - 1] for h in headings]
