"""TIB-SID as MARC against the same records as JSON: reading, training, enriching and its speed.

python -m benchmarks.catalogue [--read N] [--train N] [--dev N] [--enrich N]
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import wrap
from typing import Any

from pymarc import Field, Subfield

from benchmarks.records import GND, TIBSID_DEV, TIBSID_TRAIN
from temos.shared.core.batching import grouped
from temos.shared.core.documents import Document, Failure
from temos.shared.exports.marc_subjects import FIELD_CHARACTERS, data_field, language_code
from temos.shared.formats.marc.binary import BinaryRecord, as_binary, split_records
from temos.shared.formats.marc.headings import Heading
from temos.shared.formats.reading import read_file
from temos.shared.indexing.base.fields import fields_of

Row = dict[str, Any]
LEADER = "00000nam a2200000 c 4500"
MOST_CREATORS = 200
FIELD_BYTES = 9_990


def rows(*paths: Path) -> Iterator[Row]:
    for path in paths:
        with gzip.open(path) as lines:
            yield from map(json.loads, lines)


def as_marc(row: Row) -> bytes:
    def each(tag: str, values: Any, code: str = "a") -> list[Field]:
        listed = values if isinstance(values, list) else [values]
        return [data_field(tag, "  ", (code, value)) for value in listed if value]

    year, language = str(row.get("year") or "uuuu"), language_code(row["language"])
    paragraphs = (row.get("text") or "").splitlines()
    parts = [
        part
        for it in paragraphs
        for part in ([it] if len(it.encode()) <= FIELD_BYTES else wrap(it, FIELD_CHARACTERS))
    ]
    fields = [
        Field("001", data=row["id"]),
        Field("008", data=f"270101s{year:4}{' ' * 24}{language} d"),
        data_field("245", "00", ("a", row["title"])),
        *each("264", row.get("publisher"), "b"),
        *each("380", row.get("kind")),
        *each("490", row.get("series")),
        *(Field("520", subfields=[Subfield("a", it)]) for it in parts if it),
        *(data_field("650", " 7", ("2", "gnd"), ("0", uri)) for uri in row.get("descriptors", ())),
        *each("700", (row.get("creators") or [])[:MOST_CREATORS]),
    ]
    return as_binary(LEADER, fields)


def write(stem: Path, given: Iterable[Row]) -> None:
    with stem.with_suffix(".jsonl").open("w") as lines, stem.with_suffix(".mrc").open("wb") as marc:
        for row in given:
            print(json.dumps(row), file=lines)
            marc.write(as_marc(row))


def as_learned(document: Document | Failure) -> dict[str, Any]:
    """All that training takes from a document."""
    if isinstance(document, Failure):
        raise SystemExit(document.message)
    headings = [(Heading.spelled(it), it) for it in document.descriptors]
    parts = {name: getattr(document, name) for name in ("id", "title", "text", "language", "date")}
    fields = {name: it for name, it in fields_of(document).items() if name != "gnd headings"}
    return parts | fields | {"descriptors": [it.uris[0] if it else uri for it, uri in headings]}


def compare_reading(given: Iterable[Row]) -> None:
    counts: Counter[str] = Counter()
    for group in grouped((row, len(row.get("text") or "")) for row in given):
        lines = read_file("a.jsonl", BytesIO("\n".join(map(json.dumps, group)).encode()))
        records = read_file("a.mrc", BytesIO(b"".join(map(as_marc, group))))
        for line, record in zip(map(as_learned, lines), map(as_learned, records), strict=True):
            unequal = [name for name in line | record if line.get(name) != record.get(name)]
            worded = [name for name in unequal if words(line.get(name)) != words(record.get(name))]
            counts["other words" if worded else "the same words" if unequal else "identical"] += 1
            counts.update(f"other words in {name}" for name in worded)
    print("Read as MARC and as JSON:", *(f"{n:,} {name}" for name, n in counts.items()), sep="\n  ")


def words(value: str | list[str] | None) -> list[str]:
    text = " ".join(value) if isinstance(value, list) else value or ""
    return re.findall(r"\w+", unicodedata.normalize("NFC", text))


def temos(folder: Path, *arguments: object) -> tuple[str, float, float]:
    """The command's output, its CPU seconds and its peak memory in MB."""
    command = [sys.executable, "-m", "temos", *map(str, arguments)]
    environment = os.environ | {"TEMOS_HOME": str(folder / "home")}
    with (output := folder / "output").open("wb") as stream:
        process = subprocess.Popen(command, env=environment, stdout=stream)
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"{command} failed")
    with output.open() as text:
        return text.read(2**20), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def restored(data: bytes) -> bytes:
    """The record without the fields that enriching links."""
    source = BinaryRecord(data)
    return source.rewritten(at for at, it in enumerate(source.record.fields) if not it.get("8"))


def round_trip(folder: Path) -> None:
    dump, once, twice = (folder / f"{name}.mrc" for name in ("new", "once", "twice"))
    temos(folder, "enrich", "mrc", dump, "-o", once)
    temos(folder, "enrich", "mrc", once, "-o", twice)
    with once.open("rb") as stream:
        is_kept = b"".join(map(restored, split_records(stream))) == dump.read_bytes()
    checked = subprocess.run(["yaz-marcdump", "-n", once], capture_output=True, check=False)
    print("bytes added:", once.stat().st_size - dump.stat().st_size)
    print("original fields unchanged:", is_kept)
    print("second pass changes nothing:", once.read_bytes() == twice.read_bytes())
    print("yaz-marcdump passes:", not (checked.returncode or checked.stdout or checked.stderr))


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--read", type=int, help="So many are read both ways; else all.")
    parser.add_argument("--train", type=int, help="So many training records; else all.")
    parser.add_argument("--dev", type=int, help="So many test records; else all.")
    parser.add_argument("--enrich", type=int, default=100_000, help="So many are timed.")
    sizes = parser.parse_args(arguments)
    compare_reading(islice(rows(*TIBSID_TRAIN, TIBSID_DEV), sizes.read))
    dev = list(islice(rows(TIBSID_DEV), sizes.dev))
    new: list[Row] = [row | {"descriptors": []} for row in dev]
    with TemporaryDirectory() as name:
        folder = Path(name)
        write(folder / "train", islice(rows(*TIBSID_TRAIN), sizes.train))
        write(folder / "dev", dev)
        write(folder / "new", new)
        for form in ("jsonl", "mrc"):
            options = "--thesaurus", GND, "--language", "de"
            temos(folder, "train", form, folder / f"train.{form}", *options)
            report = temos(folder, "eval", form, folder / f"dev.{form}")[0]
            print(f"As {form}:", *report.splitlines()[:12], sep="\n  ", flush=True)
        round_trip(folder)
        spelled = {
            "jsonl": [f"{json.dumps(it)}\n".encode() for it in new],
            "mrc": [*map(as_marc, new)],
        }
        for count in (sizes.enrich // 10, sizes.enrich):
            for suffix, forms in spelled.items():
                with (folder / f"many.{suffix}").open("wb") as file:
                    file.writelines(islice(cycle(forms), count))
            for command in (
                ("index", "jsonl", folder / "many.jsonl", "--format", "jsonl"),
                ("enrich", "mrc", folder / "many.mrc", "-o", folder / "enriched.mrc"),
            ):
                _, seconds, memory = temos(folder, *command)
                print(f"{command[0]} {count:,}: {seconds:.1f} CPU seconds, {memory:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
