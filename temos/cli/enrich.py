"""`temos enrich`."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from temos.api.enricher import enrich
from temos.cli.options import column_option, encoding_option, language_option, projects_argument
from temos.cli.saving import save
from temos.cli.terminal import note
from temos.shared.core.documents import Failure
from temos.shared.formats.kinds import suffix


@click.command()
@projects_argument
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--output", "-o", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--labels", metavar="L", help="Their language; else each project's own.")
@language_option
@encoding_option
@column_option
def command(names: list[str], file: Path, output: Path, **stated: Any) -> None:
    """Write FILE's MARC records or rows again, with the projects' descriptors. Nothing is stored.

    Enriching again replaces what temos added, and never a person's fields.
    """
    if output.exists() and output.samefile(file):
        raise click.UsageError("the output must be another file than the input")
    failed = 0

    def report(failure: Failure) -> None:
        nonlocal failed
        failed += 1
        note(f"Not enriched: {failure.message}")

    def warn(message: str) -> None:
        note(f"Warning, of this record and perhaps of later ones: {message}")

    form = suffix(output.name)
    pieces = enrich(names, file, on_failure=report, on_warning=warn, form=form, **stated)
    save(_gzipped(pieces) if output.suffix.lower() == ".gz" else pieces, output)
    if failed:
        note(f"Records that went through without a project's descriptors: {failed:,}")
        raise SystemExit(1)


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(level=3, wbits=31)
    yield from map(packer.compress, pieces)
    yield packer.flush()
