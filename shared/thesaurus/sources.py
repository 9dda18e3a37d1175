"""How catalogue records name a thesaurus and its concepts."""

import re

from temos.shared.formats.marc.headings import Heading
from temos.shared.thesaurus.concepts import EUROVOC
from temos.shared.thesaurus.source_codes import DECIMAL, GAZETTEERS, GENRES, source_code
from temos.shared.thesaurus.thesaurus import Thesaurus

_EUROVOC_GEOGRAPHY = "72"
_LONGEST_MARK = 40


def is_place(thesaurus: Thesaurus, uri: str) -> bool:
    if uri.startswith(EUROVOC):
        return _EUROVOC_GEOGRAPHY in map(thesaurus.notation, thesaurus.domains(uri))
    return source_code(uri) in GAZETTEERS or uri in thesaurus.parts.get("places")


def is_from(thesaurus: Thesaurus, heading: Heading) -> bool:
    """A vocabulary with no known code goes by a word of its URIs, by `local`, or by no code."""
    if not thesaurus.descriptors:
        return False
    uri = thesaurus.descriptors[0]
    if code := source_code(uri):
        return heading.source == code
    return heading.source in ("", "local", *re.split("[/#:.]", uri.lower())[:-1])


def named_by(thesaurus: Thesaurus, heading: Heading, language: str | None) -> list[str]:
    """The descriptors that a heading names: by a URI, or else by its source and term."""
    code = source_code(thesaurus.descriptors[0]) if thesaurus.descriptors else None
    if heading.is_form and code and code not in GENRES:
        return []
    # A bare number of a local authority record may equal a descriptor's id by chance.
    if found := [it for uri in heading.uris if ":" in uri for it in thesaurus.resolve_all(uri)]:
        return found
    if heading.terms and is_from(thesaurus, heading):
        if code in DECIMAL:
            return _listed_class(thesaurus, heading.terms[0])
        for term in dict.fromkeys(["--".join(heading.terms), heading.terms[0]]):
            for spelling in dict.fromkeys([term, term.removesuffix(".")]):
                if uri := thesaurus.resolve(spelling, language):
                    return [uri]
    return []


def _listed_class(thesaurus: Thesaurus, mark: str) -> list[str]:
    """Cataloguers build longer numbers than a scheme lists. Such a one names the nearest class."""
    for end in range(min(len(mark), _LONGEST_MARK), 0, -1):
        uri = thesaurus.resolve(mark[:end])
        if uri and (end == len(mark) or thesaurus.notation(uri) == mark[:end]):
            return [uri]
    return []
