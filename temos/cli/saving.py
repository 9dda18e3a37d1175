"""Writing a command's output to a file."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from temos.shared.core.errors import InputError
from temos.shared.exports.tables import TABLE_FORMATS


def _table_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and table_format(path) not in TABLE_FORMATS:
        raise click.BadParameter("the name must end in .xlsx, .csv or .jsonl")
    return path


def table_format(path: Path) -> str:
    return path.suffix[1:].lower()


table_option = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_table_path,
    help="Also save the result as .xlsx, .csv or .jsonl.",
)


def _shown(chunks: Iterable[bytes]) -> Iterator[bytes]:
    from tqdm import tqdm

    with tqdm(unit="B", unit_scale=True, leave=False) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))


def save(chunks: Iterable[bytes], path: Path) -> None:
    """A break leaves an earlier export as it was, and never half of a new one."""
    is_device = path.exists() and (path.is_symlink() or not path.is_file())
    unfinished = path if is_device else path.with_name(f"{path.name}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(_shown(chunks) if sys.stderr.isatty() else chunks)
        if not is_device:
            unfinished.replace(path)
    except OSError as error:
        raise InputError(
            "cannot be written: %(cause)s", file=str(path), cause=error.strerror
        ) from error
    finally:
        if not is_device:
            unfinished.unlink(missing_ok=True)
