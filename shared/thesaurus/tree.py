"""A thesaurus as one tree: domains, microthesauri, top terms, narrower terms."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from temos.shared.thesaurus.concepts import Kind
from temos.shared.thesaurus.scheme import ConceptScheme
from temos.shared.thesaurus.term_index import fold

_CHOICES = 50


class Node(NamedTuple):
    uri: str
    label: str
    has_children: bool


def parents(thesaurus: ConceptScheme, uri: str) -> list[str]:
    return broader(thesaurus, uri) or thesaurus.microthesauri(uri) or thesaurus.domains(uri)


def broader(thesaurus: ConceptScheme, uri: str) -> list[str]:
    return _current(thesaurus, thesaurus.broader(uri))


def children(thesaurus: ConceptScheme, uri: str | None) -> list[str]:
    """What hangs under a concept, or under None the roots."""
    if uri is None:
        return _roots(thesaurus)
    members = set(_current(thesaurus, thesaurus.members(uri)))
    tops = [each for each in members if members.isdisjoint(thesaurus.broader(each))]
    return sorted({*tops, *_current(thesaurus, thesaurus.narrower(uri))})


def path(thesaurus: ConceptScheme, uri: str) -> list[str]:
    """The way down to a concept, by the first parent at each step. A cycle ends it."""
    steps = {uri: None}
    while above := [each for each in parents(thesaurus, uri) if each not in steps]:
        uri = above[0]
        steps[uri] = None
    return list(steps)[:0:-1]


def ancestors(thesaurus: ConceptScheme, uri: str) -> list[str]:
    return _reached(thesaurus, uri, thesaurus.broader)


def descendants(thesaurus: ConceptScheme, uri: str) -> list[str]:
    return _reached(thesaurus, uri, thesaurus.narrower)


def _reached(thesaurus: ConceptScheme, uri: str, step: Callable[[str], list[str]]) -> list[str]:
    """Descriptors level by level, while there are few enough to choose from."""
    found, level = {uri: None}, [uri]
    while level and len(found) < _CHOICES:
        level = [other for each in level for other in step(each) if other not in found]
        found |= dict.fromkeys(level)
    return [each for each in list(found)[1:] if thesaurus.kind(each) is Kind.DESCRIPTOR]


def nodes(thesaurus: ConceptScheme, uris: Iterable[str], language: str) -> list[Node]:
    """Describe concepts in alphabetical order."""
    return [
        Node(uri, thesaurus.label(uri, language), _has_children(thesaurus, uri))
        for uri in _alphabetical(thesaurus, list(uris), language)
    ]


def branch(thesaurus: ConceptScheme, uri: str | None, language: str) -> list[str]:
    """Return the children in alphabetical order. A flat vocabulary has all its terms as roots."""
    if uri is not None:
        return _alphabetical(thesaurus, children(thesaurus, uri), language)
    language = thesaurus.nearest_language(language)
    name = f"roots/{language}"

    def derive() -> dict[str, object]:
        roots = _alphabetical(thesaurus, _roots(thesaurus), language)
        return {name: [thesaurus.positions[root] for root in roots]}

    return list(map(thesaurus.uris.__getitem__, thesaurus.parts.derived(name, derive)))


def _alphabetical(thesaurus: ConceptScheme, uris: list[str], language: str) -> list[str]:
    keys = fold([thesaurus.label(uri, language) for uri in uris])
    return [uri for _, uri in sorted(zip(keys, uris, strict=True))]


def _has_children(thesaurus: ConceptScheme, uri: str) -> bool:
    return bool(thesaurus.members(uri) or _current(thesaurus, thesaurus.narrower(uri)))


def _roots(thesaurus: ConceptScheme) -> list[str]:
    def derive() -> dict[str, object]:
        current = _current(thesaurus, thesaurus.uris)
        return {"roots": [thesaurus.positions[it] for it in current if not parents(thesaurus, it)]}

    return list(map(thesaurus.uris.__getitem__, thesaurus.parts.derived("roots", derive)))


def _current(thesaurus: ConceptScheme, uris: Iterable[str]) -> list[str]:
    return [uri for uri in uris if thesaurus.kind(uri) is not Kind.DEPRECATED]
