"""A catalogue record's subject or class mark, and its spelling as a descriptor."""

from typing import NamedTuple, Self

_MARK = "‡"


class Heading(NamedTuple):
    source: str
    """The code of its vocabulary, such as `eurovoc`; empty if the record names none."""
    terms: tuple[str, ...]
    """The term or class mark, then its subdivisions."""
    uris: tuple[str, ...]
    """Some may be the numbers of a catalogue's own authority records."""
    is_form: bool = False
    """It says what the document is, such as a textbook, and not what it is about."""

    @property
    def field(self) -> str:
        """The name under which a document's metadata lists it."""
        return f"{self.source or 'local'} {'forms' if self.is_form else 'headings'}"

    @property
    def spelling(self) -> str:
        terms = "".join(f"{_MARK}a{term}" for term in self.terms)
        uris = "".join(f"{_MARK}0{uri}" for uri in self.uris)
        return f"{_MARK}2{self.source}{terms}{uris}" + f"{_MARK}v" * self.is_form

    @classmethod
    def spelled(cls, spelling: str) -> Self | None:
        """None for a spelling that is not from a catalogue record."""
        if not spelling.startswith(f"{_MARK}2"):
            return None
        source, *parts = spelling.split(_MARK)[1:]
        terms, uris = (tuple(it[1:] for it in parts if it[:1] == code) for code in "a0")
        return cls(source[1:], terms, uris, "v" in parts)
