"""The one index from a typed term to its concept, for type-ahead, corpus files and queries."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from temos.shared.language.spelling import normalize, without_accents
from temos.shared.thesaurus.concepts import UNTAGGED, Kind
from temos.shared.thesaurus.parts import RAW
from temos.shared.thesaurus.scheme import ConceptScheme

_SEPARATORS = re.compile(r"[\W_]+")
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe"})
_TERMS_A_PART = 2_000
_INITIALS = re.compile(r"[^\W\d]{2,6}")
_UTF8_LETTER = r"[^\s\x80-\xbf][\x80-\xbf]*"
_LINKING_WORDS = rf" (?:(?:{_UTF8_LETTER}){{1,3}} )*?"
"""Short words, such as the `of` in `United States of America`, may go without an initial."""


class TermKind(IntEnum):
    PREFERRED = 0
    BORROWED = 1
    """The preferred term of another language, for a descriptor that has none in this one."""
    ALTERNATIVE = 2
    HIDDEN = 3
    NOTATION = 4
    DEPRECATED = 5


class IndexedTerm(NamedTuple):
    position: int
    text: str
    kind: TermKind


def fold(terms: Sequence[str]) -> list[str]:
    """Put terms into lower case, without diacritics or punctuation."""
    text = normalize("\n".join(term.replace("\n", " ") for term in terms))
    plain = {
        ord(letter): _SEPARATORS.sub(" ", without_accents(letter).translate(_LIGATURES))
        for letter in set(text) - {"\n"}
    }
    return [" ".join(line.split()) for line in text.translate(plain).split("\n")[: len(terms)]]


class TermIndex:
    """The folded terms of one language as lines of one text: preferred ones first, then by length.

    That order is also the order of merit, so a search may stop at its first few finds. Each line
    has a space at both ends. The methods take keys that `fold` made.
    """

    def __init__(self, scheme: ConceptScheme, language: str) -> None:
        self._scheme, self._language = scheme, language
        self._text: bytes = scheme.parts.derived(f"terms/{language}{RAW}", self._derive)
        self._preferred: int = scheme.parts.derived(f"terms/{language}", self._derive)

    def equal(self, key: str) -> list[IndexedTerm]:
        return [self._term(row) for row in self._rows_between(f" {key} ", f" {key}!")]

    def has_word(self, word: str) -> bool:
        return f" {word} ".encode() in self._text

    def near(self, key: str) -> Iterator[tuple[str, IndexedTerm]]:
        """Yield the terms that are at most one typing error away, each with its key."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        line = f" {key} "
        rows = self._rows_between(" " * (len(line) - 1), " " * (len(line) + 2))
        lines = [self._lines[row] for row in rows]
        close = process.extract(line, lines, scorer=OSA.distance, score_cutoff=1, limit=None)
        return ((found.strip(), self._term(rows[at])) for found, _, at in close)

    def containing(self, key: str, *, in_capitals: bool = False) -> Iterator[IndexedTerm]:
        """Yield the terms with all the key's words: whole terms, their starts, words' starts, any.

        Names that have the key for initials follow the terms' starts, or precede them if it was
        typed in capitals. A term may come more than once.
        """
        words = key.split()
        whole, starts, *others = (
            map(self._term, self._rows_with([it.encode() for it in pieces]))
            for pieces in ([f"\n {key} \n"], [f"\n {key}"], [f" {it}" for it in words], words)
        )
        initials = self._with_initials("".join(words) if max(map(len, words)) == 1 else key)
        return chain(whole, *((initials, starts) if in_capitals else (starts, initials)), *others)

    def _with_initials(self, letters: str) -> Iterator[IndexedTerm]:
        if not _INITIALS.fullmatch(letters):
            return
        pattern = _LINKING_WORDS.join(rf"{letter}\S*" for letter in letters)
        row, start = -1, 0
        for match in re.finditer(rf"\n {pattern} (?=\n)".encode(), self._text):
            row += self._text.count(b"\n", start, match.start() + 1)
            start = match.start() + 1
            if (term := self._term(row)).text[:2].istitle():
                yield term

    def _rows_with(self, pieces: list[bytes]) -> Iterator[int]:
        text, row, start, end = self._text, -1, 0, 0
        rarest = min(pieces, key=text.count) if len(pieces) > 1 else pieces[0]
        while (found := text.find(rarest, end)) >= 0:
            before, start = start, text.rfind(b"\n", 0, found + 1) + 1
            row += text.count(b"\n", before, start)
            end = text.index(b"\n", start)
            if all(piece in text[start - 1 : end + 1] for piece in pieces):
                yield row

    def _rows_between(self, first: str, end: str) -> list[int]:
        return [
            row
            for group in ((0, self._preferred), (self._preferred, len(self._lines)))
            for row in range(
                bisect_left(self._lines, _order(first), *group, key=_order),
                bisect_left(self._lines, _order(end), *group, key=_order),
            )
        ]

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.decode().split("\n")[1:-1]

    def _term(self, row: int) -> IndexedTerm:
        part, at = divmod(row, _TERMS_A_PART)
        columns = self._scheme.parts.derived(f"terms/{self._language}/{part}", self._derive)
        position, text, kind = (column[at] for column in columns)
        return IndexedTerm(position, text, TermKind(kind))

    def _derive(self) -> dict[str, object]:
        terms = list(_terms(self._scheme, self._language))
        lines = [f" {key} " for key in fold([text for _, text, _ in terms])]
        later = [kind > TermKind.BORROWED for _, _, kind in terms]
        rows = list(range(len(terms)))
        for column in (lines, list(map(len, lines)), later):
            rows.sort(key=column.__getitem__)
        name = f"terms/{self._language}"
        text = "\n".join(["", *(lines[row] for row in rows), ""])
        parts: dict[str, object] = {name + RAW: text.encode(), name: later.count(False)}
        for part, start in enumerate(range(0, len(rows), _TERMS_A_PART)):
            some = (terms[row] for row in rows[start : start + _TERMS_A_PART])
            parts[f"{name}/{part}"] = list(zip(*some, strict=True))
        return parts


def _order(line: str) -> tuple[int, str]:
    return len(line), line


def _terms(scheme: ConceptScheme, language: str) -> Iterator[tuple[int, str, TermKind]]:
    labels, positions = scheme.labels(language), scheme.positions
    for position, text, preferred in scheme.terms(language):
        yield position, text, TermKind.PREFERRED if preferred else TermKind.ALTERNATIVE
    hidden = {uri for code in (language, UNTAGGED) for uri in scheme.parts.get(f"hidden/{code}")}
    for uri in scheme.descriptors:
        position = positions[uri]
        if not labels[position]:
            yield position, scheme.label(uri, language), TermKind.BORROWED
        if notation := scheme.notation(uri):
            yield position, notation, TermKind.NOTATION
        for text in scheme.hidden_labels(uri, language) if uri in hidden else ():
            yield position, text, TermKind.HIDDEN
    for uri in scheme.of_kind(Kind.DEPRECATED):
        if label := labels[positions[uri]]:
            yield positions[uri], label, TermKind.DEPRECATED
