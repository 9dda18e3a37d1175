"""Where MARC 21 and UNIMARC keep each part of a description."""

from collections.abc import Mapping
from typing import NamedTuple

from pymarc import Record


class MarcDialect(NamedTuple):
    parts: Mapping[str, tuple[str, str]]
    """For a tag, the name of what it holds and the codes of the subfields that hold it."""
    subjects: frozenset[str]
    topic: str
    place: str
    form: str
    """The tag of what a document is, as against what it is about."""
    classes: Mapping[str, str]
    """For each tag of class marks, the code of its scheme, unless `$2` gives that."""
    other_classes: str
    identifier: str
    """The subfield of a concept's URI."""
    provenance: str
    link: str
    """The subfield that ties a field to its provenance."""
    link_form: str


def _parts(**places: str) -> dict[str, tuple[str, str]]:
    return {it[:3]: (name, it[3:]) for name, listed in places.items() for it in listed.split()}


MARC21 = MarcDialect(
    parts=_parts(
        title="245abnp",
        text="520ab 505at",
        language="041a",
        date="260c 264c",
        creators="100a 110ab 111a 700a 710ab 711a",
        series="440a 490a 773t 830a",
        other_titles="130a 240a 242ab 246ab",
        keywords="653a",
        notes="500a 502abc",
        audience="521a",
        kind="336a 380a",
    ),
    subjects=frozenset(map(str, (600, 610, 611, 630, 647, 648, 650, 651, 655, 689, 690))),
    topic="650",
    place="651",
    form="655",
    classes={"050": "lcc", "080": "udc", "082": "ddc", "083": "ddc", "084": ""},
    other_classes="084",
    identifier="0",
    provenance="883",
    link="8",
    link_form="{}\\p",
)
UNIMARC = MarcDialect(
    parts=_parts(
        title="200aehi",
        text="330a 327a",
        language="101a",
        date="210d 214d",
        creators="700ab 701ab 702ab 710ab 711ab 712ab",
        series="225a 410t 461t",
        other_titles="500a 510ae 517ae 541ae",
        keywords="610a",
        notes="300a 328abc",
        audience="333a",
    ),
    subjects=frozenset({"600", "601", "602", "604", "605", "606", "607", "608"}),
    topic="606",
    place="607",
    form="608",
    classes={"675": "udc", "676": "ddc", "680": "lcc", "686": ""},
    other_classes="686",
    identifier="3",
    # UNIMARC defines no field for provenance, so a local one is written as 883 is.
    provenance="983",
    link="6",
    link_form="z{:02}",
)


def dialect_of(record: Record) -> MarcDialect:
    tags = {field.tag for field in record.fields}
    return UNIMARC if "200" in tags and "245" not in tags else MARC21
