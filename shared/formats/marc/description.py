"""What a MARC record says of its document, as the fields of a row."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pymarc import Field, Record

from temos.shared.formats.decoding import tidy
from temos.shared.formats.fields import as_date, sole_language
from temos.shared.formats.marc.dialects import MARC21, MarcDialect, dialect_of
from temos.shared.formats.marc.headings import Heading

LANGUAGES: dict[str, str] = json.loads(Path(__file__).with_name("languages.json").read_text())
"""MARC's code for each ISO 639-1 code."""
_ISO_LANGUAGES = {code: language for language, code in LANGUAGES.items()}
PROCESS = "temos"
BY_MACHINE, BY_PERSON = "0", "2"
"""First indicators of a field of provenance."""
_PUBLISHERS = {"260": "b", "264": "b", "210": "c", "214": "c"}
# By a subject's second indicator. With 4 it has no source, and with 7 that in `$2`.
_SOURCES = {"0": "lcsh", "1": "lcshac", "2": "mesh", "3": "nal", "5": "cash", "6": "rvm"}
_NOT_SORTED = re.compile("[\x88\x89\x98\x9c]|<<|>>")
_PUNCTUATION = " /:;,="
_LINK_NUMBER = re.compile(r"z?(\d{1,9})(\.\d+)?(\\[a-z])?\s*")
GND_NUMBER = "(DE-588)", "http://d-nb.info/gnd/"


def described(record: Record) -> dict[str, Any]:
    dialect = dialect_of(record)
    parts: dict[str, list[str]] = defaultdict(list)
    descriptors, machine = [], machine_links(record, dialect)
    for field in record.fields:
        if machine and links(field, dialect) & machine:
            continue
        if place := dialect.parts.get(field.tag):
            name, codes = place
            values = [it for code, it in field.subfields if code in codes]
            parts[name] += values if name in ("keywords", "language") else [" ".join(values)]
            if name == "date":
                parts["publisher"] += field.get_subfields(_PUBLISHERS[field.tag])
        # Exports of temos 0.1.0 marked UNIMARC's subjects so.
        elif field.get("9") != "machine":
            for heading in headings(field, dialect):
                descriptors.append(heading.spelling)
                parts[heading.field] += heading.terms[:1]
    text = tidy("\n".join(filter(None, map(str.strip, parts.pop("text", ())))))
    found = {name: [*filter(None, map(_plain, values))] for name, values in parts.items()}
    year, language = _coded(record, dialect)
    # A translation's 041 may list several languages in one subfield.
    languages = [language, *(code[:3] for code in found.pop("language", ()))]
    return {
        "id": _control(record, "001").strip() or _koha_number(record),
        "title": " ".join(found.pop("title", ())),
        "text": text,
        "language": next(filter(None, map(_language, languages)), None),
        "date": next(filter(None, map(as_date, [year, *found.pop("date", ())])), None),
        "descriptors": descriptors,
        "metadata": {name: values for name, values in found.items() if values},
    }


def headings(field: Field, dialect: MarcDialect) -> Iterator[Heading]:
    """Nothing for a field that holds no subject or class mark."""
    is_class = field.tag in dialect.classes
    if not (is_class or field.tag in dialect.subjects) or field.control_field:
        return
    names = (it.strip().removeprefix("(uri)") for it in field.get_subfields(dialect.identifier))
    uris = tuple(name.replace(*GND_NUMBER).strip() for name in names)
    source = (field.get("2") or "").partition("/")[0].strip(" .").lower()
    if is_class:
        source = dialect.classes[field.tag] or source
        for mark in field.get_subfields("a") or [""]:
            # Slashes and primes show where a Dewey number may be cut.
            mark = re.sub("[/']", "", mark) if source == "ddc" else mark
            yield Heading(source, (_plain(mark),), uris)
        return
    if dialect is MARC21 and field.tag < "689":
        source = _SOURCES.get(field.indicator2, source)
    terms = tuple(map(_plain, field.get_subfields(*"axyz")))
    if terms or uris:
        yield Heading(source, terms, uris, field.tag == dialect.form)


def links(field: Field, dialect: MarcDialect) -> set[int]:
    """The numbers that tie a field to its provenance."""
    found = (_LINK_NUMBER.fullmatch(text) for code, text in field.subfields if code == dialect.link)
    return {int(number[1]) for number in found if number}


def machine_links(record: Record, dialect: MarcDialect, *, only_own: bool = False) -> set[int]:
    """The links of the fields that a machine made, wholly or partly; or of those temos made."""
    return {
        number
        for field in record.get_fields(dialect.provenance)
        if (field.get("a") == PROCESS and field.indicator1 == BY_MACHINE)
        or (dialect is MARC21 and not only_own and field.indicator1 != BY_PERSON)
        for number in links(field, dialect)
    }


def _language(code: str) -> str | None:
    """The table spares the usual codes from loading the names of all languages."""
    return _ISO_LANGUAGES.get(code) or sole_language(code)


def _coded(record: Record, dialect: MarcDialect) -> tuple[str, str]:
    """The year and the language at their fixed positions."""
    if dialect is MARC21:
        fixed = _control(record, "008")
        return fixed[7:11], fixed[35:38]
    return "".join(it.get("a") or "" for it in record.get_fields("100"))[9:13], ""


def _control(record: Record, tag: str) -> str:
    return next((str(field.data) for field in record.fields if field.tag == tag), "")


def _koha_number(record: Record) -> str:
    """Koha keeps a record's number in 999, and leaves 001 to the cataloguer."""
    numbers = (it.get("c") or "" for it in record.get_fields("999"))
    return next((f"koha:{it}" for it in numbers if it.isdigit()), "")


def _plain(text: str) -> str:
    return tidy(_NOT_SORTED.sub("", text)).strip().rstrip(_PUNCTUATION)
