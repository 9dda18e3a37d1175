"""The concepts of a stored thesaurus, with their terms, notes and relations."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from temos.shared.thesaurus.concepts import UNTAGGED, Kind, Note
from temos.shared.thesaurus.parts import Parts
from temos.shared.thesaurus.source_codes import CLASSIFICATIONS, source_code

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

KEPT_NAMINGS = 20_000


class ConceptScheme:
    """Descriptors, deprecated concepts, microthesauri and domains, in the order of their URIs.

    It never changes, so threads may share it. Do not alter what it returns.
    """

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._namings: dict[tuple[str, str], dict[str, str]] = {}

    @cached_property
    def uris(self) -> list[str]:
        uris: list[str] = self.parts.get("uris")
        return uris

    def __len__(self) -> int:
        return len(self.uris)

    def __contains__(self, uri: object) -> bool:
        return uri in self.positions

    @cached_property
    def positions(self) -> dict[str, int]:
        return {uri: position for position, uri in enumerate(self.uris)}

    def kind(self, uri: str) -> Kind | None:
        position = self.positions.get(uri)
        return None if position is None else Kind(self.parts.get("kinds")[position])

    @cached_property
    def sizes(self) -> dict[str, int]:
        """How many concepts there are of each kind."""
        return {kind.value: self.parts.get("kinds").count(kind.value) for kind in Kind}

    def of_kind(self, kind: Kind) -> list[str]:
        kinds = self.parts.get("kinds")
        return [uri for uri, other in zip(self.uris, kinds, strict=True) if other == kind]

    @cached_property
    def descriptors(self) -> list[str]:
        """The URIs that may be given to a document."""
        return self.of_kind(Kind.DESCRIPTOR)

    @cached_property
    def suggestible(self) -> "NDArray[np.bool_]":
        """For each position, whether it holds a descriptor."""
        import numpy as np

        return np.array([kind == Kind.DESCRIPTOR for kind in self.parts.get("kinds")], np.bool_)

    def notation(self, uri: str) -> str | None:
        notations: dict[str, str] = self.parts.get("notations")
        return notations.get(uri)

    def class_mark(self, uri: str) -> str | None:
        """The notation of a class. A thesaurus's notations, such as EuroVoc's ids, are none."""
        notation = self.notation(uri)
        if notation and (code := source_code(uri)):
            return notation if code in CLASSIFICATIONS else None
        return notation if notation and self._has_nested_notations else None

    @cached_property
    def is_classification(self) -> bool:
        return 2 * sum(bool(self.class_mark(it)) for it in self.descriptors) > len(self.descriptors)

    def caption(self, uri: str, language: str) -> str:
        return captioned(self.label(uri, language), self.class_mark(uri))

    def naming(self, uri: str, language: str) -> dict[str, str]:
        """The `label`, and a class's `notation`, as results give them."""
        if (found := self._namings.get((uri, language))) is None:
            label, mark = self.label(uri, language), self.class_mark(uri)
            found = {"label": label, "notation": mark} if mark else {"label": label}
            if len(self._namings) < KEPT_NAMINGS:
                self._namings[uri, language] = found
        return found

    @cached_property
    def _has_nested_notations(self) -> bool:
        """Whether most notations continue that of a broader concept, as a classification's do."""
        notations: dict[str, str] = self.parts.get("notations")
        nested = [
            any(mark.startswith(notations[it].rstrip("0.")) for it in above if it in notations)
            for uri, mark in notations.items()
            if (above := self.broader(uri))
        ]
        return 2 * sum(nested) > len(nested)

    @cached_property
    def languages(self) -> list[str]:
        """The languages that have preferred terms, sorted. Empty if no term states its own."""
        return [code for code in self._languages_of("labels") if code != UNTAGGED]

    def nearest_language(self, language: str) -> str:
        """Return the language whose terms a reader of this one is shown."""
        if language in self.term_languages:
            return language
        return "en" if "en" in self.languages else next(iter(self.languages), UNTAGGED)

    @cached_property
    def term_languages(self) -> set[str]:
        """The languages that have terms of any kind."""
        return {code for part in ("labels", "alt", "hidden") for code in self._languages_of(part)}

    def _languages_of(self, part: str) -> list[str]:
        names = (name.partition("/") for name in self.parts.names)
        return [language for kind, _, language in names if kind == part]

    def labels(self, language: str) -> list[str]:
        """The preferred term at each position, or "" where that language has none."""
        tagged: list[str] = self.parts.get(f"labels/{language}") or [""] * len(self)
        if untagged := self.parts.get(f"labels/{UNTAGGED}"):
            return [label or other for label, other in zip(tagged, untagged, strict=True)]
        return tagged

    def label(self, uri: str, language: str) -> str:
        """A name to show: in that language, else untagged, English, any other, or the URI."""
        position = self.positions.get(uri)
        return uri if position is None else self.label_at(position, language)

    def label_at(self, position: int, language: str) -> str:
        for code in (language, UNTAGGED, "en", *self.languages):
            if label := self.parts.item(f"labels/{code}", position):
                return str(label)
        return self.uris[position]

    def alt_labels(self, uri: str, language: str) -> list[str]:
        """The non-preferred terms in that language."""
        return self._terms("alt", uri, language)

    def hidden_labels(self, uri: str, language: str) -> list[str]:
        """Misspellings and the like, which find a descriptor but are not shown."""
        return self._terms("hidden", uri, language)

    def _terms(self, part: str, uri: str, language: str) -> list[str]:
        return [term for terms in self._term_lists(part, language) for term in terms.get(uri, ())]

    def _term_lists(self, part: str, language: str) -> list[dict[str, list[str]]]:
        return [self.parts.get(f"{part}/{code}") for code in dict.fromkeys([language, UNTAGGED])]

    def terms(self, language: str, *, hidden: bool = False) -> Iterator[tuple[int, str, bool]]:
        """Each term of each descriptor: its position, the term, and whether it is preferred."""
        labels, positions = self.labels(language), self.positions
        parts = ["alt", "hidden"] if hidden else ["alt"]
        others = [terms for part in parts for terms in self._term_lists(part, language) if terms]
        for uri in self.descriptors:
            position = positions[uri]
            if labels[position]:
                yield position, labels[position], True
            for terms in others:
                for term in terms.get(uri, ()):
                    yield position, term, False

    def terms_of(self, uri: str) -> list[tuple[str, str, list[str]]]:
        """Each language that names a concept, with its preferred and non-preferred terms."""
        position = self.positions[uri]
        return [
            (code, label, self._linked(f"alt/{code}", uri))
            for code in self._languages_of("labels")
            if (label := self.parts.get(f"labels/{code}")[position])
        ]

    def notes(self, uri: str, language: str, *, fallback: bool = False) -> list[Note]:
        """The notes in that language; with `fallback`, in another if it has none."""
        others = ["en", *self._languages_of("notes")] if fallback else []
        for code in (language, UNTAGGED, *others):
            if notes := self.parts.get(f"notes/{code}").get(uri):
                return [Note(*note) for note in notes]
        return []

    def _linked(self, part: str, uri: str) -> list[str]:
        links: dict[str, list[str]] = self.parts.get(part)
        return links.get(uri, [])

    def broader(self, uri: str) -> list[str]:
        return self._linked("broader", uri)

    def narrower(self, uri: str) -> list[str]:
        return self._linked("narrower", uri)

    def related(self, uri: str) -> list[str]:
        return self._linked("related", uri)

    def members(self, uri: str) -> list[str]:
        """The microthesauri of a domain, or the concepts of a microthesaurus."""
        return self._linked("members", uri)

    def microthesauri(self, uri: str) -> list[str]:
        """The microthesauri that hold a concept."""
        groups = self._linked("groups", uri)
        return [group for group in groups if self.kind(group) is Kind.MICROTHESAURUS]

    def domains(self, uri: str) -> list[str]:
        """The domains that hold a concept or a microthesaurus."""
        holders = [uri, *self.microthesauri(uri)]
        groups = {group for holder in holders for group in self._linked("groups", holder)}
        return sorted(group for group in groups if self.kind(group) is Kind.DOMAIN)

    def replacements(self, uri: str) -> list[str]:
        """The descriptors that stand for a URI today: itself, its successors, or none."""
        found, seen, waiting = [], {uri}, [uri]
        while waiting:
            current = waiting.pop()
            if self.kind(current) is Kind.DESCRIPTOR:
                found.append(current)
                continue
            successors = set(self._linked("replaced_by", current)) - seen
            seen |= successors
            waiting += successors
        return sorted(found)


def captioned(label: str, notation: str | None) -> str:
    """A class as people name it: its notation, then its label."""
    return f"{notation} {label}" if notation and not label.startswith(notation) else label
