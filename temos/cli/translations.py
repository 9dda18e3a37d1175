"""`temos translations`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from temos.api.indexer import Indexer, load
from temos.cli.options import column_option, encoding_option
from temos.cli.saving import save, table_format
from temos.cli.terminal import EXISTING_PATH, counted, note, print_jsonl, print_table
from temos.shared.analyses.translations import THRESHOLD
from temos.shared.analyses.translations.profiles import Profile, ScoredText, profiles_of
from temos.shared.analyses.translations.spotting import TranslationMatch, spot
from temos.shared.core.batching import grouped
from temos.shared.core.documents import Document, Failure, Indexed
from temos.shared.core.errors import InputError
from temos.shared.exports.translation_memory import FORMATS
from temos.shared.formats.columns import Columns
from temos.shared.formats.reading import read_paths


class _Read(NamedTuple):
    document: Document
    profile: Profile


@click.command()
@click.argument("project")
@click.argument("source", type=EXISTING_PATH)
@click.argument("target", type=EXISTING_PATH)
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=THRESHOLD,
    show_default=True,
    help="The score below which there is no match.",
)
@click.option(
    "--export",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the pairs, sentence by sentence, to a .tmx or .jsonl file.",
)
@encoding_option
@column_option
def command(
    project: str,
    source: Path,
    target: Path,
    form: str,
    threshold: float,
    export: Path | None,
    encoding: str | None,
    columns: Columns,
) -> None:
    """For each document in SOURCE, find its translation in TARGET. Each is a file or a folder."""
    if export:
        _check_export(export, source, target)
    indexer = load(project)
    asked = list(counted(_read(indexer, source, encoding, columns, keep_text=bool(export))))
    same = source.samefile(target)
    offered = (
        asked if same else list(counted(_read(indexer, target, encoding, columns, bool(export))))
    )
    sources, targets = ([it for it in side if isinstance(it, _Read)] for side in (asked, offered))
    profiles = [it.profile for it in sources], [it.profile for it in targets]
    matches = spot(*profiles, indexer.model.thesaurus, threshold)

    if export:
        pairs = zip(sources, matches, strict=True)
        found = [(it.document, targets[n].document) for it, (n, _, _) in pairs if n is not None]
        save(FORMATS[table_format(export)].write(found), export)
    in_turn = iter(matches)
    lines = [
        _line(it, next(in_turn), targets) if isinstance(it, _Read) else _failed(it) for it in asked
    ]
    if form == "jsonl":
        print_jsonl(lines)
    else:
        headings = "id", "match", "score", "duplicate"
        print_table(headings, ([line[name] or "-" for name in headings] for line in lines))
    failures = [it for it in asked + ([] if same else offered) if isinstance(it, Failure)]
    for failure in failures:
        note(f"Left out: {failure.message}")
    if failures:
        raise SystemExit(1)


def _check_export(export: Path, *inputs: Path) -> None:
    if table_format(export) not in FORMATS:
        raise InputError("the name must end in .tmx or .jsonl", file=str(export))
    if not export.parent.is_dir():
        raise InputError("there is no such folder", file=str(export.parent))
    if export.exists() and any(map(export.samefile, inputs)):
        raise InputError("the export would overwrite the documents", file=str(export))


def _read(
    indexer: Indexer, path: Path, encoding: str | None, columns: Columns, keep_text: bool
) -> Iterator[_Read | Failure]:
    read = read_paths([path], encoding=encoding, columns=columns)
    for group in grouped((item, len(getattr(item, "text", ""))) for item in read):
        pairs = list(zip(group, indexer.index(group), strict=True))
        described = [
            ScoredText.of(item, outcome)
            for item, outcome in pairs
            if isinstance(item, Document) and isinstance(outcome, Indexed)
        ]
        profiled = zip(described, profiles_of(described), strict=True)
        for _, outcome in pairs:
            if isinstance(outcome, Failure):
                yield outcome
            else:
                found, profile = next(profiled)
                text = found.text if keep_text else ""
                yield _Read(Document(outcome.id, text, language=found.language), profile)


def _line(source: _Read, match: TranslationMatch, targets: list[_Read]) -> dict[str, Any]:
    target, duplicate = (
        None if place is None else targets[place].document.id
        for place in (match.target, match.duplicate)
    )
    return {"id": source.document.id, "match": target, "score": match.score, "duplicate": duplicate}


def _failed(failure: Failure) -> dict[str, Any]:
    empty = dict.fromkeys(["match", "score", "duplicate"])
    return {"id": failure.id, **empty, "reason": failure.reason, "error": failure.message}
