"""Corpora of any size, to measure time and memory with. Accuracy on them means nothing."""

import random
import re
import string
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import numpy as np
import orjson

from benchmarks.methods import labelled
from temos.shared.arrays.types import Array
from temos.shared.core.documents import Document
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.concepts import Concept
from tests.support.data import TRAIN

LANGUAGES = "en de fr it es pl ro nl el hu pt cs sv bg da fi sk lt hr sl et lv mt"
WORDS, RECORD_WORDS, TITLE_WORDS, TOPIC_WORDS, SUBJECTS = 500_000, 60, 8, 12, 3
_FIRST_LETTERS = {"bg": "а", "el": "α"}
_UNITS = "utf-16-le"
_ACT_NUMBER = re.compile(r"/(?=\d\d)")


def acts(size: int) -> Iterator[Document]:
    """Sample EURLEX57K, or make more acts by joining the halves of two that share a title's end.

    They get act numbers of their own, so that the vocabulary goes on growing.
    """
    real = labelled(*TRAIN)
    if size <= len(real):
        yield from random.Random(0).sample(real, size)
        return
    real.sort(key=lambda act: act.title[::-1])
    for number in range(size):
        copy, place = divmod(number, len(real))
        one, other = real[place], real[place - copy]
        text = one.text[: len(one.text) // 2] + other.text[len(other.text) // 2 :]
        text = _ACT_NUMBER.sub(f"{copy}/", text) if copy else text
        yield replace(one, id=f"{one.id}-{copy}", text=text)


def write_multieurlex(path: Path, size: int) -> None:
    """Write an archive in which each language is the English text in a cipher of its own.

    Each text is followed by another act's, since MultiEURLEX's are twice as long as EURLEX57K's.
    """
    ciphers, previous = {code: _cipher(code) for code in LANGUAGES.split()}, ""
    lines = path.with_name("train.jsonl")
    with lines.open("wb") as file:
        for act in acts(size):
            text, previous = f"{act.title}\n{act.text}\n{previous}", act.text
            units = np.frombuffer(text.encode(_UNITS), "<u2")
            record = {
                "celex_id": act.id,
                "publication_date": act.date,
                "text": {code: str(it[units].data, _UNITS) for code, it in ciphers.items()},
                "eurovoc_concepts": {"all_levels": act.descriptors},
            }
            file.write(orjson.dumps(record) + b"\n")
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(lines, lines.name)
    lines.unlink()


def _cipher(language: str) -> Array:
    """Give what stands for each code unit."""
    table = np.arange(2**16, dtype="<u2")
    if language != "en":
        first = ord(_FIRST_LETTERS.get(language, "a"))
        letters = "".join(chr(first + it) for it in random.Random(language).sample(range(26), 26))
        table[[*map(ord, string.ascii_letters)]] = [*map(ord, letters + letters.upper())]
    return table


class Catalogue:
    """Short records and their subjects, in made-up words. Both follow Zipf's law."""

    def __init__(self, concepts: int) -> None:
        self._random = np.random.default_rng(0)
        syllables = [one + other for one, other in product("bdfgklmnprstvz", "aeiou")]
        spellings = map("".join, product(syllables, repeat=4))
        self._words = self._random.permutation([*islice(spellings, 0, 47 * WORDS, 47)]).tolist()
        self._topics = self._random.integers(WORDS, size=(concepts, TOPIC_WORDS), dtype=np.int32)

    def thesaurus(self) -> Thesaurus:
        return Thesaurus.build(
            Concept(
                f"subject:{number}",
                labels={"en": self._text(topic[: 2 + number % 2].tolist())},
                broader=[f"subject:{number // 10}"] if number else [],
            )
            for number, topic in enumerate(self._topics)
        )

    def records(self, size: int) -> Iterator[Document]:
        for number in range(size):
            subjects = self._zipf(len(self._topics), SUBJECTS)
            words = np.array(self._zipf(WORDS, RECORD_WORDS))
            words[::4] = self._random.choice(self._topics[subjects].ravel(), len(words[::4]))
            title, text = (self._text(it.tolist()) for it in np.split(words, [TITLE_WORDS]))
            uris = tuple(f"subject:{subject}" for subject in subjects)
            yield Document(str(number), text, title, "en", str(1990 + number % 35), uris)

    def _zipf(self, kinds: int, size: int) -> list[int]:
        drawn: list[int] = (kinds ** self._random.random(size) - 1).astype(int).tolist()
        return drawn

    def _text(self, words: list[int]) -> str:
        return " ".join(self._words[word] for word in words)
