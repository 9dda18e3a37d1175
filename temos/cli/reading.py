"""Reading files as one collection, for the commands that analyse it without a project."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from shared.batching import grouped
from shared.documents import Document, Failure
from shared.formats.reading import read_paths
from shared.language.majority import main_language, settle_languages
from temos.cli.options import in_language
from temos.cli.terminal import counted, note


def read_in_groups(
    files: Sequence[Path], language: str | None, encoding: str | None
) -> Iterator[list[Document | Failure]]:
    """Every document has a language. Failures are also told on standard error."""
    read = counted(in_language(read_paths(files, encoding=encoding), language))
    for group in grouped((item, len(getattr(item, "text", ""))) for item in read):
        documents = [item for item in group if isinstance(item, Document)]
        settle_languages(documents, main_language(documents) or "en")
        for item in group:
            if isinstance(item, Failure):
                note(f"Failed: {item.message}")
        yield group
