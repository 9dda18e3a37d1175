"""The two sides' results as one table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson

from benchmarks.annif.measuring import Result, read_lines
from temos.cli.figures import NAMES, percent
from temos.cli.terminal import print_table
from temos.shared.core.documents import Suggestion
from temos.shared.metrics import measures
from temos.shared.metrics.bootstrap import MEASURES, paired_bootstrap
from temos.shared.metrics.predictions import Predictions
from temos.shared.metrics.quality import THRESHOLDS


def print_comparison(folder: Path, dev: Path) -> None:
    annif, temos = (
        orjson.loads((folder / f"{side}.json").read_bytes()) for side in ("annif", "temos")
    )
    truth = [act["descriptors"] for act in read_lines(dev)]
    sides = _predictions(temos, truth), _at_best(_predictions(annif, truth))
    deep = {"ndcg@20": lambda it: (measures.ndcg_at(it, 20), np.ones(len(it)))}
    differences = paired_bootstrap(*sides, deep | MEASURES)
    rows = [
        [
            NAMES.get(name, "nDCG@20"),
            percent(it.second),
            percent(it.first),
            f"{100 * it.low:+.1f} to {100 * it.high:+.1f}",
        ]
        for name, it in differences.items()
    ]
    for name, theirs in _costs(annif).items():
        ours = _costs(temos)[name]
        rows.append([name, f"{theirs:,.1f}", f"{ours:,.1f}", f"{theirs / ours:.1f} : 1"])
    speeds = [f"{len(truth) / side['indexing']['cpu_seconds']:,.0f}" for side in (annif, temos)]
    print_table(
        ["", "Annif", "temos", "95% interval or ratio"],
        [*rows, ["documents a CPU second", *speeds, ""]],
    )


def _costs(result: Result) -> dict[str, float]:
    return {
        "training, CPU seconds": result["training"]["cpu_seconds"],
        "training, wall seconds": result["training"]["wall_seconds"],
        "indexing, CPU seconds": result["indexing"]["cpu_seconds"],
        "training, peak MB": result["training"]["peak_megabytes"],
        "model, MB": result["model_megabytes"],
    }


def _predictions(result: Result, truth: list[list[str]]) -> Predictions:
    suggestions = [[Suggestion(*it) for it in row] for row in result["suggestions"]]
    uris = {it.uri for row in suggestions for it in row}.union(*truth)
    return Predictions.of(suggestions, truth, {uri: number for number, uri in enumerate(uris)})


def _at_best(predictions: Predictions) -> Predictions:
    """Annif leaves the threshold to its user, so it gets the best one for these acts."""
    threshold = max(THRESHOLDS, key=lambda at: float(measures.tally_from(predictions, at).f1))
    return replace(predictions, assigned=predictions.ranking.scores >= threshold)
