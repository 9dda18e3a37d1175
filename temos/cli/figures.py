"""A model's quality as tables, in per cent."""

from collections.abc import Iterable, Mapping
from typing import Any

import click

from temos.cli.terminal import print_table

Json = Mapping[str, Any]

NAMES = {
    "ndcg@5": "nDCG@5",
    "rp@5": "RP@5",
    "f@5": "F@5",
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "ndcg": "nDCG",
    "rp": "RP",
    "f": "F",
    "f1": "F1",
    "k": "rank",
    "training_documents": "in training",
    "label": "worst descriptors",
}


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def print_quality(quality: Json) -> None:
    headline = ["documents", "ndcg@5", "rp@5", "f@5", "precision", "recall", "micro_f1", "macro_f1"]
    groups = [{"group": name, **row} for name, row in quality["by_frequency"].items()]
    _table([quality], headline)
    for rows, keys in (
        (quality["by_rank"], ["k", "precision", "recall", "f", "rp", "ndcg"]),
        (groups, ["group", "descriptors", "ndcg@5", "rp@5", "precision", "recall", "micro_f1"]),
        (quality["worst"], ["label", "training_documents", "right", "missed", "wrong", "f1"]),
    ):
        if rows:
            click.echo()
            _table(rows, keys)


def print_differences(result: Json) -> None:
    print_table(
        ["measure", result["model"], result["against"], "difference", "95% interval", "p"],
        [
            [
                NAMES[it["measure"]],
                percent(it["first"]),
                percent(it["second"]),
                f"{100 * (it['first'] - it['second']):+.1f}",
                f"{100 * it['low']:+.1f} to {100 * it['high']:+.1f}",
                f"{it['p']:.3f}",
            ]
            for it in result["differences"]
        ],
    )


def _table(rows: Iterable[Json], keys: list[str]) -> None:
    cells = [[row[key] for key in keys] for row in rows]
    print_table(
        [NAMES.get(key, key) for key in keys],
        [[percent(cell) if isinstance(cell, float) else cell for cell in row] for row in cells],
    )
