"""A record's fields as models read them, the same from JSON, a table or a form."""

import re
from collections.abc import Iterator
from typing import Any

from temos.shared.core.documents import Document

MOST_VALUES, LONGEST_VALUE = 50, 1000
_SEPARATOR = re.compile(r"[;|\n]")


def fields_of(document: Document) -> dict[str, list[str]]:
    """Give the values of each field that has any, by its name in lower case."""
    found: dict[str, dict[str, None]] = {}
    for name, given in document.metadata.items():
        values = dict.fromkeys(filter(None, _values(given)))
        found.setdefault(str(name).strip().lower(), {}).update(values)
    return {name: [*it][:MOST_VALUES] for name, it in found.items() if it and name != "title"}


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (part.strip()[:LONGEST_VALUE] for part in _SEPARATOR.split(value))
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif value is not None:
        yield str(value).removesuffix(".0")
