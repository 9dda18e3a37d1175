"""What both sides of the comparison share: their input, their clock and their result."""

import gzip
import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import orjson

from temos.shared.core.documents import Suggestion

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS"], "1"
)
SUGGESTIONS = 20


class DataSet(NamedTuple):
    name: str
    language: str
    thesaurus: Path
    train: Sequence[Path]
    dev: Path


class Task(NamedTuple):
    folder: Path
    """The side's own."""
    data: DataSet
    annif: str
    """The `annif` program."""


class Cost(TypedDict):
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


class Result(TypedDict):
    training: Cost
    indexing: Cost
    model_megabytes: float
    suggestions: list[list[Suggestion]]


def run(
    command: Sequence[str | Path], environment: Mapping[str, str], output: Path, allowed: int = 0
) -> Cost:
    """The cost of a whole command, start-up and child processes included.

    `allowed` is an exit status that counts as success too.
    """
    began = time.monotonic()
    with output.open("wb") as stream:
        child = subprocess.Popen(
            command, env={**os.environ, **ONE_THREAD, **environment}, stdout=stream
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in {0, allowed}:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        wall_seconds=time.monotonic() - began,
        peak_megabytes=usage.ru_maxrss / 1024,
    )


def read_lines(*paths: Path) -> Iterator[Any]:
    for path in paths:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            yield from map(orjson.loads, stream)


def write_lines(path: Path, lines: Iterator[Any]) -> Path:
    with path.open("wb") as stream:
        stream.writelines(orjson.dumps(line) + b"\n" for line in lines)
    return path


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
