"""`temos terms`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from shared.batching import grouped
from shared.documents import Document, Failure
from shared.formats.reading import read_paths
from shared.language.analyzer import Analyzer, Tokens
from shared.language.majority import main_language, settle_languages
from shared.terms.candidates import described
from shared.terms.extraction import extract_terms, unread
from shared.terms.grammar import LANGUAGES
from shared.thesaurus.reading import read_thesaurus_path
from temos.cli.options import encoding_option, in_language, language_option
from temos.cli.terminal import EXISTING_PATH, counted, note, print_jsonl, print_table


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_PATH, metavar="FILE...")
@click.option("--limit", type=click.IntRange(1), help="Print only the best N.")
@click.option("--thesaurus", type=EXISTING_PATH, metavar="FILE", help="Leave out the terms it has.")
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table")
@language_option
@encoding_option
def command(
    files: tuple[Path, ...],
    limit: int | None,
    thesaurus: Path | None,
    form: str,
    language: str | None,
    encoding: str | None,
) -> None:
    """Print the multi-word terms of Bulgarian, English or Lithuanian documents, best first."""
    known = read_thesaurus_path(thesaurus, language=language) if thesaurus else None
    failures: list[Failure] = []
    documents = in_language(read_paths(files, encoding=encoding), language)
    terms, read = extract_terms(_tokens(counted(documents), failures))
    for failure in failures:
        note(f"Failed: {failure.message}")
    if others := unread(read):
        counts = ", ".join(f"{count:,} in {code}" for code, count in others.items())
        note(f"Left out: {counts}. Terms are found in {', '.join(LANGUAGES)}.")
    lines = [line for line in described(terms, known) if not line.pop("uri")][:limit]
    if form == "jsonl":
        print_jsonl(lines)
    else:
        columns = ["score", "frequency", "term"]
        print_table(columns, ([line[column] for column in columns] for line in lines))
    if failures or others:
        raise SystemExit(1)


def _tokens(read: Iterable[Document | Failure], failures: list[Failure]) -> Iterator[Tokens]:
    for group in grouped((item, len(getattr(item, "text", ""))) for item in read):
        failures += [item for item in group if isinstance(item, Failure)]
        documents = [item for item in group if isinstance(item, Document)]
        settle_languages(documents, main_language(documents) or "en")
        for language in sorted({document.language or "" for document in documents}):
            texts = [f"{it.title}\n{it.text}" for it in documents if it.language == language]
            yield Analyzer(language).analyze(texts)
