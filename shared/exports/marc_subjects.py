"""Descriptors as MARC fields with their provenance, and a catalogue's record with them added."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import date
from itertools import accumulate, count, groupby
from operator import attrgetter
from typing import NamedTuple

from pymarc import Field, Indicators, Subfield

from temos.shared.exports.subjects import Subject
from temos.shared.formats.marc.description import (
    BY_MACHINE,
    BY_PERSON,
    GND_NUMBER,
    LANGUAGES,
    PROCESS,
    headings,
    links,
    machine_links,
)
from temos.shared.formats.marc.dialects import MARC21, MarcDialect, dialect_of
from temos.shared.formats.marc.headings import Heading
from temos.shared.formats.marc.marcxml import CONTROL
from temos.shared.formats.marc.originals import Original
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.source_codes import GENRES, source_code
from temos.shared.thesaurus.sources import named_by

ACCEPTED = "urn:temos:accepted"
_NUMBER = re.compile("[0-9]{1,9}")
_PAIR = 2
_TAG = attrgetter("tag")
_SUBDIVIDED = "lcsh", "fast"
_BY_LANGUAGE = "yso", "slm"
FIELD_CHARACTERS = 2_400
"""ISO 2709 lets a field have 9,999 bytes."""


class Indexing(NamedTuple):
    """What one project gave a document."""

    thesaurus: Thesaurus
    language: str
    """That of the labels."""
    subjects: Sequence[Subject]
    is_accepted: bool = False


def enriched(source: Original, indexings: Sequence[Indexing], day: date) -> bytes:
    """Only what temos's models gave earlier from these thesauri is taken out."""
    fields, dialect = source.record.fields, dialect_of(source.record)
    tied = [links(field, dialect) for field in fields]
    found = [[*headings(field, dialect)] for field in fields]
    # A link that a cataloguer copied to another field no longer tells which of them is temos's.
    uses = Counter(number for numbers in tied for number in numbers)
    own = {it for it in machine_links(source.record, dialect, only_own=True) if uses[it] == _PAIR}
    outdated = {
        number
        for numbers, listed in zip(tied, found, strict=True)
        for number in numbers & own
        if any(uri in it.thesaurus for it in indexings for one in listed for uri in one.uris)
    }
    kept = [at for at, numbers in enumerate(tied) if not (numbers and numbers <= outdated)]
    others = [heading for at in kept for heading in found[at]]
    wanted = [_without_present(it, others) for it in indexings]
    texts = (text for at in kept for code, text in fields[at].subfields if code == dialect.link)
    taken = {int(digits[0]) for digits in map(_NUMBER.search, texts) if digits}
    added = subject_fields(wanted, dialect, day, taken)
    return source.rewritten(_merged(fields, kept, added))


def _without_present(indexing: Indexing, others: list[Heading]) -> Indexing:
    """What the record has from anyone else is not added again, and no model classes it anew."""
    thesaurus, language, subjects, _ = indexing
    present = {uri for heading in others for uri in named_by(thesaurus, heading, language)}
    is_classed = any(map(thesaurus.class_mark, present))
    new = [it for it in subjects if it.uri not in present and (it.score is None or not is_classed)]
    return indexing._replace(subjects=new)


def subject_fields(
    indexings: Iterable[Indexing],
    dialect: MarcDialect,
    day: date,
    taken: Container[int] = (),
) -> Iterator[Field]:
    """The field of each subject and its provenance, tied by a free number."""
    made = "d", f"{day.year}{day.month:02}{day.day:02}"
    given: set[str] = set()
    free = (number for number in count(1) if number not in taken)
    for _, language, subjects, is_accepted in indexings:
        state = "u", ACCEPTED if is_accepted else None
        for subject in subjects:
            if subject.uri in given:
                continue
            given.add(subject.uri)
            link = dialect.link, dialect.link_form.format(next(free))
            yield _subject_field(subject, dialect, language, link)
            maker = BY_PERSON if subject.score is None else BY_MACHINE
            score = "c", None if subject.score is None else f"{subject.score:.2f}"
            yield data_field(
                dialect.provenance, f"{maker} ", link, ("a", PROCESS), score, made, state
            )


def data_field(tag: str, indicators: str, *subfields: tuple[str, str | None]) -> Field:
    filled = [Subfield(code, fitted(text)) for code, text in subfields if text]
    return Field(tag, Indicators(*indicators), filled)


def fitted(text: str) -> str:
    return (text if text.isprintable() else CONTROL.sub(" ", text))[:FIELD_CHARACTERS]


def language_code(language: str | None) -> str:
    return LANGUAGES.get(language or "", "und")


def _subject_field(
    subject: Subject, dialect: MarcDialect, language: str | None, link: tuple[str, str]
) -> Field:
    code, uri = source_code(subject.uri), (dialect.identifier, subject.uri)
    if subject.notation:
        if tag := next((tag for tag, scheme in dialect.classes.items() if scheme == code), None):
            # Dewey: the full edition, assigned by an agency other than the Library of Congress.
            return data_field(
                tag, "04" if tag == "082" else "  ", link, ("a", subject.notation), uri
            )
        scheme = "2", code or "local"
        return data_field(dialect.other_classes, "  ", link, ("a", subject.notation), scheme, uri)
    tag = dialect.form if code in GENRES else dialect.place if subject.is_place else dialect.topic
    term, *subdivisions = subject.label.split("--") if code in _SUBDIVIDED else [subject.label]
    terms = ("a", term), *(("x", it) for it in subdivisions)
    number = None
    if code == "gnd" and dialect is MARC21:
        number = GND_NUMBER[0] + subject.uri.rpartition("/")[2]
    if code in _BY_LANGUAGE and language in LANGUAGES:
        code = f"{code}/{language_code(language)}"
    indicators = (" 7" if code else " 4") if dialect is MARC21 else "  "
    if dialect is MARC21 and code in ("lcsh", "mesh"):
        indicators, code = " 0" if code == "lcsh" else " 2", None
    return data_field(tag, indicators, link, *terms, ("2", code), ("0", number), uri)


def _merged(fields: list[Field], kept: list[int], added: Iterable[Field]) -> list[int | Field]:
    """A new field goes where the fewest are out of order with it.

    Systems put fields of their own anywhere: Koha's 999 may come first, and Alma's 035 last.
    """
    tags = [fields[position].tag for position in kept]
    order: list[int | Field] = [*kept]
    for tag, new in groupby(sorted(added, key=_TAG, reverse=True), _TAG):
        in_order = [*accumulate((1 if it <= tag else -1 for it in tags), initial=0)]
        at = in_order.index(max(in_order))
        order[at:at] = new
    return order
