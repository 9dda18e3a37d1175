"""Options that several commands take."""

from collections.abc import Callable, Iterable, Iterator

import click

from temos.shared.core.documents import Document, Failure
from temos.shared.core.priority import Priority
from temos.shared.formats.columns import FIELDS, Columns, parse_columns
from temos.shared.formats.decoding import check_encoding
from temos.shared.formats.fields import as_language


def _language(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    return as_language(value or "")


def _encoding(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    return value and check_encoding(value)


def _columns(_context: click.Context, _option: click.Parameter, value: tuple[str, ...]) -> Columns:
    return parse_columns(value)


def _projects(_context: click.Context, _option: click.Parameter, value: str) -> list[str]:
    return [*{name.strip().lower(): name.strip() for name in value.split(",")}.values()]


projects_argument = click.argument("names", metavar="PROJECT[,PROJECT...]", callback=_projects)
column_option = click.option(
    "--column",
    "columns",
    metavar="FIELD=HEADING",
    multiple=True,
    callback=_columns,
    help=f"A table's own heading for one of: {', '.join(FIELDS)}. May be repeated.",
)
priority_option = click.option(
    "--priority",
    type=click.Choice([it.value for it in Priority], case_sensitive=False),
    help="A higher one goes first; by default normal.",
)
language_option = click.option(
    "--language", metavar="L", callback=_language, help="Of documents that state none."
)
encoding_option = click.option(
    "--encoding", metavar="NAME", callback=_encoding, help="Of text files; by default detected."
)


def exclusion_options(command: Callable[..., None]) -> Callable[..., None]:
    concepts = "Leave out a descriptor, microthesaurus or domain, by its term or URI."
    branches = "Leave out a descriptor with all its narrower terms."
    for name, text in (("--exclude-branch", branches), ("--exclude", concepts)):
        command = click.option(name, multiple=True, metavar="TERM", help=text)(command)
    return command


def in_language(
    read: Iterable[Document | Failure], language: str | None
) -> Iterator[Document | Failure]:
    for item in read:
        if isinstance(item, Document):
            item.language = item.language or language
        yield item
