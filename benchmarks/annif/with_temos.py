"""The side of temos: its commands, on the titles and texts that Annif gets."""

import sys
from itertools import islice
from pathlib import Path

from benchmarks.annif import measuring
from benchmarks.annif.measuring import SUGGESTIONS, Result, Task, read_lines, write_lines
from temos.shared.core.documents import Suggestion

WARM_UP = 200
SOME_FAILED = 1
ASKED = {"id", "title", "text"}
"""What a document to index has. With no language stated, temos has to detect it."""
TAUGHT = ASKED | {"descriptors", "language", "sections", "year"}
"""What a corpus document has. A record's other fields are withheld, as Annif does not get them."""


def measure(task: Task) -> Result:
    folder, output = task.folder, task.folder / "output.txt"
    home, (name, language, thesaurus, train, dev) = folder / "home", task.data
    environment = {"TEMOS_HOME": str(home), "DATABASE_URL": "", "REDIS_URL": ""}

    def temos(*arguments: str | Path, allowed: int = 0) -> measuring.Cost:
        command = [sys.executable, "-m", "temos", *arguments]
        return measuring.run(command, environment, output, allowed)

    dev = _with_only(ASKED, folder / "dev.jsonl", dev)
    if any(line.keys() - TAUGHT for line in read_lines(*train)):
        train = [_with_only(TAUGHT, folder / "train.jsonl", *train)]
    few = write_lines(folder / "few.jsonl", islice(read_lines(*train), WARM_UP))
    temos("train", "warm-up", few, "--thesaurus", thesaurus)
    temos("index", "warm-up", few)
    temos("train", name, "--thesaurus", thesaurus, "--language", language)
    training = temos("train", name, *train)
    model = output.read_text().strip()
    # A document that fails, such as one in a third language, counts as having no suggestions.
    options = f"--limit={SUGGESTIONS}", "--format=jsonl"
    indexing = temos("index", name, dev, *options, allowed=SOME_FAILED)
    return Result(
        training=training,
        indexing=indexing,
        model_megabytes=measuring.megabytes(home / "models" / model),
        suggestions=[
            [Suggestion(it["uri"], it["score"], it["assigned"]) for it in found]
            for found in (line.get("descriptors", []) for line in read_lines(output))
        ],
    )


def _with_only(keys: set[str], path: Path, *sources: Path) -> Path:
    lines = ({key: it[key] for key in it if key in keys} for it in read_lines(*sources))
    return write_lines(path, lines)
