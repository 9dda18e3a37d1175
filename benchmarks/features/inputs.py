"""The three sizes, and the real documents of each."""

import csv
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.annif.measuring import read_lines, write_lines
from benchmarks.catalogue import as_marc
from tests.support import typesetting
from tests.support.data import DATA, EUROVOC, TRAIN

_VOCABULARIES = DATA / "other" / "annif" / "vocab"
_PARALLEL = "bg", "de", "en", "fr", "lt"
_LAWS = DATA / "eurovoc"


class Size(NamedTuple):
    documents: int
    words: int
    """Of a single text."""
    thesaurus: Path


SIZES = {
    "tiny": Size(10, 50, _VOCABULARIES / "yso-archaeology.ttl"),
    "usual": Size(200, 2_000, _VOCABULARIES / "stw.ttl.gz"),
    "tenfold": Size(2_000, 20_000, EUROVOC),
}


class Inputs:
    """Each file is written when it is first asked for."""

    def __init__(self, folder: Path, size: Size) -> None:
        folder.mkdir(exist_ok=True)
        self.folder, self.size = folder, size

    @cached_property
    def text(self) -> str:
        """The opening of a recent act, which is the same at each size."""
        acts = read_lines(_LAWS / "lexcorpus-en.jsonl.gz")
        texts = (act["text"].split(" ") for act in acts if act["year"] > 2015)
        words = next(it for it in texts if len(it) > SIZES["tenfold"].words)
        return " ".join(words[: self.size.words])

    @cached_property
    def text_file(self) -> Path:
        path = self.folder / "act.txt"
        path.write_text(self.text)
        return path

    @cached_property
    def pdf(self) -> Path:
        path = self.folder / "act.pdf"
        path.write_bytes(typesetting.pdf("Regulation", self.text.splitlines()))
        return path

    @cached_property
    def scan(self) -> Path:
        """A tenth of `text`: up to four pages."""
        path, words = self.folder / "scan.pdf", self.text.split()[: max(self.size.words // 10, 50)]
        path.write_bytes(typesetting.scan("Regulation", [" ".join(words)]))
        return path

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """Acts as a catalogue has them, with a title and a summary."""
        acts = islice(read_lines(TRAIN[2]), self.size.documents)
        return [
            {"id": it["id"], "language": "en", "title": it["title"], "text": it["text"][:600]}
            for it in acts
        ]

    @cached_property
    def marc(self) -> Path:
        path = self.folder / "records.mrc"
        path.write_bytes(b"".join(map(as_marc, self.records)))
        return path

    @cached_property
    def table(self) -> Path:
        with (path := self.folder / "records.csv").open("w", newline="") as file:
            csv.writer(file).writerows([[*self.records[0]], *map(dict.values, self.records)])
        return path

    @cached_property
    def documents(self) -> Path:
        """`text` and then, of every ten, seven English acts, two statutes and a translation."""
        acts, statutes = read_lines(TRAIN[2]), read_lines(_LAWS / "laws-lt.jsonl.gz")
        parallel = read_lines(*(_LAWS / "acquis22" / f"{it}.jsonl.gz" for it in _PARALLEL))
        translations = iter(sorted(parallel, key=itemgetter("id")))
        mixed = chain.from_iterable(zip(*[acts] * 7, *[statutes] * 2, translations, strict=False))
        return self._written("documents", chain([{"id": "text", "text": self.text}], mixed))

    @cached_property
    def corpus(self) -> Path:
        return self._written("corpus", read_lines(TRAIN[0]), "descriptors")

    @cached_property
    def test_set(self) -> Path:
        return self._written("test", read_lines(TRAIN[1]), "descriptors")

    @cached_property
    def readable(self) -> Path:
        """`documents`, but for the languages in which no terms are extracted."""
        lines = read_lines(self.documents)
        kept = (line for line in lines if line.get("language") in {"bg", "en", "lt", None})
        return self._written("readable", kept)

    def in_groups_of_32(self) -> Iterator[list[dict[str, str]]]:
        texts = ({"text": line["text"]} for line in read_lines(self.documents))
        while group := list(islice(texts, 32)):
            yield group

    def _written(self, name: str, lines: Iterable[dict[str, Any]], *more: str) -> Path:
        fields = "id", "title", "text", "language", "year", *more
        kept = ({field: line[field] for field in fields if field in line} for line in lines)
        return write_lines(self.folder / f"{name}.jsonl", islice(kept, self.size.documents))
