"""`temos entities`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import click
import orjson

from temos.cli.options import column_option, encoding_option, language_option
from temos.cli.reading import read_in_groups
from temos.cli.terminal import EXISTING_PATH, counted, note, print_jsonl, print_table
from temos.shared.analyses.entities.examples import read_examples
from temos.shared.analyses.entities.folding import Folder
from temos.shared.analyses.entities.sample import TextSample
from temos.shared.analyses.entities.saved_rules import plain_rules
from temos.shared.analyses.entities.tagger import Tagger
from temos.shared.core.documents import Document, Failure
from temos.shared.core.errors import DocumentError, InputError
from temos.shared.formats.columns import Columns
from temos.shared.formats.decoding import decode
from temos.shared.formats.reading import read_paths


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_PATH, metavar="FILE...")
@click.option(
    "--rules",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own names, in lines such as 'ORG: Seimas; * agency'.",
)
@click.option(
    "--labelled",
    multiple=True,
    type=EXISTING_PATH,
    metavar="FILE",
    help="Examples to learn from: JSON Lines with text and entities.",
)
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table")
@language_option
@encoding_option
@column_option
def command(
    files: tuple[Path, ...],
    rules: Path | None,
    labelled: tuple[Path, ...],
    form: str,
    language: str | None,
    encoding: str | None,
    columns: Columns,
) -> None:
    """Print each document's people, organisations, places, dates, sums and references to acts."""
    own_rules = _read_rules(rules) if rules else ""
    sources = (
        (str(path), read_paths([path], encoding=encoding, columns=columns)) for path in labelled
    )
    examples = read_examples(sources, language)
    # The texts are needed twice, to learn and to tag, and reading a scan is dear.
    with TemporaryFile() as spool:
        read = chain.from_iterable(read_in_groups(files, language, encoding, columns))
        sample, failures = _spool(read, spool)
        for code in sorted(examples.keys() - set(sample.languages)):
            note(f"The examples in {code} were not used: no document is in that language.")
        taggers = {code: sample.tagger(code, own_rules, examples) for code in sample.languages}
        spool.seek(0)
        lines = _tagged(counted(spool), taggers)
        if form == "jsonl":
            print_jsonl(lines)
        else:
            headings = ["start", "end", "label", "name"]
            rows = (
                [line["id"], *map(it.get, headings)] for line in lines for it in line["entities"]
            )
            print_table(["id", *headings], rows)
    if failures:
        raise SystemExit(1)


def _read_rules(path: Path) -> str:
    try:
        text = decode(path.read_bytes())
    except DocumentError as error:
        raise InputError(str(error), file=str(path)) from None
    return plain_rules(text, str(path))


def _spool(read: Iterable[Document | Failure], spool: IO[bytes]) -> tuple[TextSample, int]:
    """Write each document's line and text. Gives the sample and the number of failures."""
    sample, failures = TextSample(), 0
    for item in read:
        line: dict[str, Any] = {"id": item.id, "language": item.language, "entities": []}
        if isinstance(item, Document):
            sample.add(item.language or "", item.text)
            line["text"] = item.text
        else:
            line |= {"error": item.message, "reason": item.reason}
            failures += 1
        spool.write(orjson.dumps(line) + b"\n")
    return sample, failures


def _tagged(spooled: Iterable[bytes], taggers: dict[str, Tagger]) -> Iterator[dict[str, Any]]:
    """A name's spelling is settled only when all its forms are known, so the lines wait."""
    folders = {language: Folder(tagger.names) for language, tagger in taggers.items()}
    with TemporaryFile() as waiting:
        for line in map(orjson.loads, spooled):
            if text := line.pop("text", ""):
                folder, found = folders[line["language"]], taggers[line["language"]].tag(text)
                line["entities"] = [it._asdict() | {"name": folder.add(text, it)} for it in found]
            waiting.write(orjson.dumps(line) + b"\n")
        names = {language: folder.names() for language, folder in folders.items()}
        waiting.seek(0)
        for line in map(orjson.loads, waiting):
            for entity in line["entities"]:
                entity["name"] = names[line["language"]][entity["name"]].name
            yield line
