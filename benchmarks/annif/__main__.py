"""Train Annif and temos on the same acts, index the same others, and print one table.

python -m benchmarks.annif FOLDER --annif PROGRAM [--quick] [--only temos]
"""

import argparse
import importlib
import shutil
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.annif.measuring import Task, read_lines, write_lines
from benchmarks.data import DEV, TRAIN

SIDES = ["annif", "temos"]
QUICK_TRAIN, QUICK_DEV = 3000, 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the models and the results")
    parser.add_argument("--annif", default="annif", help="the program, from annif[omikuji]")
    parser.add_argument("--quick", action="store_true", help=f"train on {QUICK_TRAIN} acts")
    parser.add_argument("--only", choices=SIDES, help="reuse the other side's result in FOLDER")
    options = parser.parse_args()
    folder: Path = options.folder.resolve() / ("quick" if options.quick else "full")
    folder.mkdir(parents=True, exist_ok=True)
    train, dev = TRAIN, DEV
    if options.quick:
        train = [write_lines(folder / "train.jsonl", islice(read_lines(*TRAIN), QUICK_TRAIN))]
        dev = write_lines(folder / "dev.jsonl", islice(read_lines(DEV), QUICK_DEV))
    for side in [options.only] if options.only else SIDES:
        shutil.rmtree(folder / side, ignore_errors=True)
        (folder / side).mkdir()
        measure = importlib.import_module(f"benchmarks.annif.with_{side}").measure
        result = measure(Task(folder / side, train, dev, options.annif))
        (folder / f"{side}.json").write_bytes(orjson.dumps(result, default=tuple))
    from benchmarks.annif.table import print_comparison

    print_comparison(folder, dev)


if __name__ == "__main__":
    main()
