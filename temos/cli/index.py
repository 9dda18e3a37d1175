"""`temos index`."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any

import click

from shared.documents import STORED_SUGGESTIONS, Document, Failure
from shared.formats.reading import read_paths
from temos.cli.options import encoding_option, in_language, language_option
from temos.cli.terminal import EXISTING_PATH, counted, print_jsonl, printable
from temos.indexer import Indexer, load


@click.command()
@click.argument("project")
@click.argument("files", nargs=-1, required=True, type=EXISTING_PATH, metavar="FILE...")
@click.option("--limit", type=click.IntRange(1), help="Show the best N, not just the assigned.")
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table")
@click.option("--explain", is_flag=True, help="Add the evidence for each descriptor.")
@language_option
@encoding_option
def command(
    project: str,
    files: tuple[Path, ...],
    limit: int | None,
    form: str,
    explain: bool,
    language: str | None,
    encoding: str | None,
) -> None:
    """Print the descriptors of the documents in files and folders. Nothing is stored."""
    indexer = load(project)
    documents = in_language(read_paths(files, encoding=encoding), language)
    failed = False
    # Documents are kept, until their outcomes come, only if they are to be explained.
    documents, kept = tee(documents) if explain else (documents, iter(()))

    def lines() -> Iterator[dict[str, Any]]:
        nonlocal failed
        for outcome in counted(indexer.index(documents, limit=max(limit or 0, STORED_SUGGESTIONS))):
            failed |= isinstance(outcome, Failure)
            line, document = indexer.line(outcome, limit), next(kept, None)
            if isinstance(document, Document) and "descriptors" in line:
                _add_evidence(indexer, document, line["descriptors"])
            yield line

    (print_jsonl if form == "jsonl" else _print_blocks)(lines())
    if failed:
        raise SystemExit(1)


def _add_evidence(indexer: Indexer, document: Document, descriptors: list[dict[str, Any]]) -> None:
    explanations = indexer.explain(document, [it["uri"] for it in descriptors])
    for descriptor, explanation in zip(descriptors, explanations, strict=True):
        descriptor["words"] = [word.word for word in explanation.words]
        descriptor["passages"] = [passage.text for passage in explanation.passages]
        descriptor["similar"] = [similar.id for similar in explanation.similar]


def _print_blocks(lines: Iterable[dict[str, Any]]) -> None:
    for line in lines:
        rows = [f"{line['id']} ({line['language']})" if line["language"] else line["id"]]
        if "error" in line:
            rows.append(f"  failed: {line['error']}")
        elif not (descriptors := line["descriptors"]):
            rows.append("  no descriptor is likely enough; --limit 5 shows the best")
        else:
            width = max(len(descriptor["label"]) for descriptor in descriptors)
            for it in descriptors:
                mark = "*" if it["assigned"] else " "
                rows.append(f"  {it['score']:.2f} {mark} {it['label']:{width}}  {it['uri']}")
                for kind in ("words", "passages", "similar"):
                    if it.get(kind):
                        rows.append(f"         {kind}: {' | '.join(it[kind])}")
        click.echo("\n".join(printable(row.replace("\n", " ")) for row in rows))
