"""The thesaurus that the rest of temos reads: its concepts, and how people name them."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from temos.shared.core.documents import STORED_SUGGESTIONS, Suggestion
from temos.shared.core.errors import NotFoundError
from temos.shared.thesaurus import tree
from temos.shared.thesaurus.building import lay_out
from temos.shared.thesaurus.concepts import UNTAGGED, Concept, Kind, tidy
from temos.shared.thesaurus.parts import Parts, pack
from temos.shared.thesaurus.scheme import ConceptScheme
from temos.shared.thesaurus.term_index import IndexedTerm, TermIndex, TermKind, fold

SURE_CLASS = 0.7

_SCHEME = re.compile(r"^https?://(www\.)?", re.IGNORECASE)
_PREFIXED_ID = re.compile(r"(?:eurovoc|ev)[:_ ] ?(\w+)|(\d+)\.0", re.IGNORECASE)
_NAMING_KINDS = (TermKind.PREFERRED, TermKind.ALTERNATIVE, TermKind.DEPRECATED)


class Completion(NamedTuple):
    uri: str
    label: str
    term: str
    """What matched: the label, a non-preferred term or the notation."""


class Thesaurus(ConceptScheme):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self._term_indexes: dict[str, TermIndex] = {}

    @classmethod
    def build(cls, concepts: Iterable[Concept]) -> Self:
        return cls.from_bytes(pack(lay_out(concepts)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(Parts(data))

    def to_bytes(self, *, indexed: bool = False) -> bytes:
        """With `indexed`, the term indexes and the tree's roots go too, so no reader makes them."""
        for language in self.languages or [UNTAGGED] if indexed else []:
            self.term_index(language)
            tree.branch(self, None, language)
            for name in ("uris", f"labels/{language}"):
                self.parts.add_slices(name)
        return self.parts.to_bytes(derived=indexed)

    def term_index(self, language: str) -> TermIndex:
        language = self.nearest_language(language)
        if language not in self._term_indexes:
            self._term_indexes[language] = TermIndex(self, language)
        return self._term_indexes[language]

    def term_indexes(self) -> list[TermIndex]:
        return [self.term_index(language) for language in self.languages or [UNTAGGED]]

    def complete(self, typed: str, language: str, limit: int = 10) -> list[Completion]:
        """Find descriptors with a term that has all the typed words, the closest first.

        Other languages' terms come last: whole ones always, and parts if nothing else matches.
        """
        [key] = fold([typed])
        found: dict[int, Completion] = {}

        def take(terms: Iterable[IndexedTerm], *, foreign: bool) -> None:
            for position, text, kind in terms:
                if len(found) == limit:
                    return
                if kind is not TermKind.DEPRECATED and position not in found:
                    is_label = kind <= TermKind.BORROWED and not foreign
                    label = text if is_label else self.label_at(position, language)
                    shown = label if kind is TermKind.HIDDEN else text
                    found[position] = Completion(self.parts.item("uris", position), label, shown)

        if key:
            own = self.term_index(language)
            take(own.containing(key, in_capitals=typed.isupper()), foreign=False)
            others = (
                [it for it in self.term_indexes() if it is not own] if len(found) < limit else []
            )
            take((term for index in others for term in index.equal(key)), foreign=True)
            if not found:
                take((term for index in others for term in index.containing(key)), foreign=True)
        is_code = typed.strip().isdigit() or "://" in typed
        if not found and is_code and (uri := self.resolve(typed)):
            return [Completion(uri, self.label(uri, language), self.label(uri, language))]
        return list(found.values())

    def sure_broader(
        self, suggestions: Sequence[Suggestion], excluded: Container[str] = ()
    ) -> tuple[str, float] | None:
        """Where the best class is unsure, the narrowest class above it that is sure, and its score.

        A class is as likely as all the suggestions within it together.
        """
        if not suggestions or suggestions[0].score >= SURE_CLASS:
            return None
        if not self.class_mark(suggestions[0].uri):
            return None
        scored = suggestions[:STORED_SUGGESTIONS]
        lines = [self.line_upwards(it.uri) for it in scored]
        total = max(sum(it.score for it in scored), 1)
        for uri in lines[0][1:]:
            if uri in excluded or self.kind(uri) is not Kind.DESCRIPTOR:
                continue
            within = (it.score for it, line in zip(scored, lines, strict=True) if uri in line)
            if (share := sum(within) / total) >= SURE_CLASS:
                return uri, round(share, 4)
        return None

    def line_upwards(self, uri: str) -> list[str]:
        """The concept, its first broader one, and so on to the top."""
        line = [uri]
        while (above := self.broader(line[-1])) and above[0] not in line:
            line.append(above[0])
        return line

    def require(self, spelling: str) -> str:
        """Return the URI of any concept, or of the descriptor that `resolve` finds."""
        if uri := spelling if spelling in self else self.resolve(spelling):
            return uri
        raise NotFoundError(
            "the thesaurus has no concept %(spelling)s", spelling=repr(spelling[:100])
        )

    def resolve(self, spelling: str, language: str | None = None) -> str | None:
        """Return the descriptor that a URI, id, notation or term names, if it names exactly one.

        Terms in `language` are tried first. A deprecated concept gives its sole replacement.
        """
        found = self.resolve_all(spelling, language)
        return found[0] if len(found) == 1 else None

    def resolve_all(self, spelling: str, language: str | None = None) -> list[str]:
        """As `resolve`, but a split concept gives all its replacements, and a list its members."""
        if uri := spelling if spelling in self else self._find(tidy(spelling), language):
            return self.replacements(uri)
        # Labels may hold commas, so only the thesaurus can tell a list from a label.
        parts = [part for part in spelling.split(",") if part.strip()] if "," in spelling else []
        found = [self.resolve_all(part, language) for part in parts]
        return list(dict.fromkeys(uri for uris in found for uri in uris)) if all(found) else []

    def _find(self, spelling: str, language: str | None) -> str | None:
        """The first kind of name that knows the spelling decides, even if it is ambiguous."""
        bare = spelling.removeprefix("<").removesuffix(">").strip()
        if uri := bare if bare in self else self._addresses.get(_address(bare)):
            return uri
        if _SCHEME.match(bare):
            return None
        if bare in self._codes:
            return self._codes[bare]
        own = [self.term_index(language)] if language in self.term_languages else []
        if positions := _named(spelling, own) or _named(spelling, self.term_indexes()):
            return self.uris[positions.pop()] if len(positions) == 1 else None
        # Spreadsheets turn the id 5181 into 5181.0.
        prefixed = _PREFIXED_ID.fullmatch(bare)
        return self._codes.get(prefixed[1] or prefixed[2]) if prefixed else None

    @cached_property
    def _addresses(self) -> dict[str, str | None]:
        return _unambiguous((_address(uri), uri) for uri in self.uris)

    @cached_property
    def _codes(self) -> dict[str, str | None]:
        """Notations, and the last part of each URI, which in EuroVoc is the id."""
        uris = self.descriptors + self.of_kind(Kind.DEPRECATED)
        ids = _unambiguous((re.split("[/#:]", uri.rstrip("/"))[-1], uri) for uri in uris)
        return ids | _unambiguous((self.notation(uri) or "", uri) for uri in uris)


def _named(spelling: str, indexes: list[TermIndex]) -> set[int]:
    """Preferred terms come before non-preferred ones, and exact letter case before any."""
    [key] = fold([spelling])
    ranked = [
        ((kind, kind is TermKind.PREFERRED and text != spelling), position)
        for index in indexes
        for position, text, kind in index.equal(key)
        if kind in _NAMING_KINDS and text.casefold() == spelling.casefold()
    ]
    best = min((rank for rank, _ in ranked), default=None)
    return {position for rank, position in ranked if rank == best}


def _address(uri: str) -> str:
    """Return what stays the same when a URI is copied from a browser."""
    return _SCHEME.sub("", uri).rstrip("/")


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """Map each spelling to its URI, or to None where several concepts share it."""
    index: dict[str, str | None] = {}
    for key, uri in pairs:
        if key:
            index[key] = uri if index.get(key, uri) == uri else None
    return index
