"""The shares that automatic acceptance passes, and its audit when the uploads change.

python -m benchmarks.acceptance [CACHE]

The suggestions are made once, and kept in the file CACHE if one is named.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import orjson

from benchmarks.methods import LEXCORPUS, labelled, trained
from benchmarks.stored import eurovoc
from temos.cli.figures import percent
from temos.shared.core import lottery
from temos.shared.core.certainty import Gate, drifts, kind_of
from temos.shared.core.documents import Document, Indexed, Suggestion
from temos.shared.core.policy import Policy
from temos.shared.indexing.model import Model
from temos.shared.metrics import audits
from temos.shared.metrics.audits import Marks
from temos.shared.metrics.gates import Case, forecast
from temos.shared.thesaurus.reading import read_thesaurus_path
from tests.support.data import DATA, DEV, TRAIN

REVIEWS, ORDERS = 100, 20
RUNS, UPLOADS, AUDITED = 100, 1_500, 50

GROUP = 250
"""So many documents of a batch are judged together."""

Scored = tuple[float | None, list[Suggestion], list[str]]
"""A document's familiarity, its suggestions and its true descriptors."""


class Upload(NamedTuple):
    familiarity: float | None
    case: Case
    language: str = ""
    route: str = "corpus"


def _scored(model: Model, documents: Sequence[Document]) -> list[Scored]:
    return [
        (
            result.familiarity,
            result.suggestions,
            [uri for uri in document.descriptors if uri in model.thesaurus],
        )
        for document, result in zip(documents, model.index(documents), strict=True)
        if isinstance(result, Indexed)
    ]


def _held_out(model: Model, corpus: Sequence[Document]) -> list[Scored]:
    return [
        (None, found, [uri for uri in document.descriptors if uri in model.thesaurus])
        for document, found in zip(corpus, model.held_out(corpus), strict=True)
        if found is not None
    ]


def _score_all() -> dict[str, list[Scored]]:
    acts, dev, lexcorpus = labelled(*TRAIN), labelled(DEV), labelled(LEXCORPUS)
    with trained(acts, eurovoc(), "default") as model:
        sets = {"acts": _held_out(model, acts), "dev": _scored(model, dev)}
        sets["lexcorpus-en"] = _scored(model, lexcorpus)
        is_new = (not it.metadata.get("in_eurlex57k") for it in lexcorpus)
        sets["recent"] = [it for it, new in zip(sets["lexcorpus-en"], is_new, strict=True) if new]
        titles = [replace(it, text=it.title, sections=()) for it in dev[:UPLOADS]]
        sets["titles"] = _scored(model, titles)
    yso = read_thesaurus_path(DATA / "other/annif/vocab/yso-fi.tsv.gz", language="fi")
    train, dev = (labelled(DATA / f"finnish/asklib-{it}.jsonl.gz") for it in ("train", "dev"))
    with trained(train, yso, "default", "fi") as model:
        return sets | {"asklib": _held_out(model, train), "asklib-dev": _scored(model, dev)}


def _cached(path: Path) -> dict[str, list[Scored]]:
    if not path.exists():
        path.write_bytes(orjson.dumps(_score_all(), default=list))
    return {
        name: [(like, [Suggestion(*it) for it in found], given) for like, found, given in rows]
        for name, rows in orjson.loads(path.read_bytes()).items()
    }


def _uploads(scored: Sequence[Scored], target: float) -> list[Upload]:
    policy = Policy(target, accepts=True)
    return [Upload(like, Case.of(policy.applied(found), given)) for like, found, given in scored]


def _accepted(
    held_out: Sequence[Upload], uploads: Sequence[Upload], reviews: int, target: float
) -> list[Case]:
    """Of the uploads, once the first so many are reviewed."""
    drifted, accepted = drifts(uploads), []
    for familiar in (True, False):
        known = [it.case for it in held_out if familiar]
        reviewed, waiting = (
            [it.case for it in part if kind_of(it, drifted).familiar == familiar]
            for part in (uploads[:reviews], uploads[reviews:])
        )
        gate, _ = forecast(known, reviewed, [it.outlook for it in reviewed + waiting], target)
        accepted += _passing(gate, waiting)
    return accepted


def _passing(gate: Gate, cases: Sequence[Case]) -> list[Case]:
    groups = (cases[start : start + GROUP] for start in range(0, len(cases), GROUP))
    return [group[it] for group in groups for it in gate.passing([it.outlook for it in group])]


def _marks(case: Case) -> Marks:
    return Marks(case.right, case.right + case.wrong, case.right + case.missed)


def _accuracy(cases: Sequence[Case]) -> tuple[float, float]:
    right, judged, given = (sum(it) for it in zip(*map(_marks, cases), (0, 0, 0), strict=True))
    return right / (judged or 1), right / (given or 1)


def _orders(uploads: list[Upload], *, by_queue: bool) -> Iterator[list[Upload]]:
    """At random, or as the queue hands them out: a few drawn ones, and the least certain."""
    for seed in range(ORDERS):
        order = random.Random(seed).sample(uploads, len(uploads))
        if by_queue:
            drawn = len(list(lottery.drawn(range(len(order)), 0, str(seed))))
            queue = sorted(order[drawn:], key=lambda it: it.case.outlook.f_score)
            first = order[:drawn] + queue[: REVIEWS - drawn]
            order = first + [it for it in order if not any(it is other for other in first)]
        yield order


def shares(sets: dict[str, list[Scored]]) -> None:
    def report(name: str, target: float, runs: Sequence[Sequence[Case]], waiting: int) -> None:
        pooled = [it for run in runs for it in run]
        found = [_accuracy(run) for run in runs if run]
        kept = sum(p >= target and r >= target - 0.05 for p, r in found)
        figures = map(percent, (len(pooled) / len(runs) / waiting, *_accuracy(pooled)))
        print(name, target, *figures, len(runs), len(found), kept, sep="\t")

    print("uploads\ttarget\taccepted\tprecision\trecall\truns\twith some accepted\tpromise kept")
    for corpus, name, target in ("acts", "dev", 0.9), ("asklib", "asklib-dev", 0.65):
        known, uploads = _uploads(sets[corpus], target), _uploads(sets[name], target)
        report(name, target, [_accepted(known, uploads, 0, target)], len(uploads))
    known = _uploads(sets["acts"], 0.65)
    for name in ("lexcorpus-en", "recent"):
        uploads = _uploads(sets[name], 0.65)
        report(f"{name}, no reviews", 0.65, [_accepted(known, uploads, 0, 0.65)], len(uploads))
        for how in ("by the queue", "at random"):
            orders = _orders(uploads, by_queue=how == "by the queue")
            runs = [_accepted(known, it, REVIEWS, 0.65) for it in orders]
            report(f"{name}, {REVIEWS} reviews {how}", 0.65, runs, len(uploads) - REVIEWS)


def _audit(before: Sequence[Case], after: Sequence[Case], run: int) -> tuple[bool, int | None]:
    """Whether the interval covers the precision, and the audit after the switch that stops it."""
    rng = random.Random(run)
    published = rng.choices(before, k=UPLOADS) + rng.choices(after, k=3 * UPLOADS)
    draws: list[tuple[float, Marks | None]] = []
    audited: list[tuple[float, Marks]] = []
    since, stopped, end = 0, None, len(published)
    for number, weight, _ in lottery.drawn(range(len(published)), 0, str(run)):
        draws.append((weight, marks := _marks(published[number])))
        audited.insert(0, (0.9, marks))
        since += number >= UPLOADS
        if (found := audits.shortfall(audited)) and found.is_broken:
            stopped = since
        if stopped is not None or since == AUDITED:
            end = number + 1
            break
    estimate = audits.accuracy(draws).precision
    truth = _accuracy(published[:end])[0]
    return bool(estimate and estimate.low <= truth <= estimate.high), stopped


def simulation(sets: dict[str, list[Scored]]) -> None:
    """The unlike documents are let through as if they were acts, so that only the audit is left."""
    gate, _ = forecast([it.case for it in _uploads(sets["acts"], 0.9)], [], [], 0.9)
    cases = {name: [it.case for it in _uploads(sets[name], 0.9)] for name in sets}
    acts = _passing(gate, cases["dev"])
    surest = sorted(cases["recent"], key=lambda it: -gate.certainty(it.outlook))
    switches = {
        "more acts": acts,
        "titles above the bar": _passing(gate, cases["titles"]),
        "the surest tenth of the recent acts": surest[: len(surest) // 10],
        "all recent acts": surest,
    }
    print(f"\nthen\tprecision\trecall\tcovered\tstopped within {AUDITED}\tmedian audits\tmost")
    for name, after in switches.items():
        if after:
            runs = [_audit(acts, after, run) for run in range(RUNS)]
            stops = [it for _, it in runs if it is not None]
            figures = *_accuracy(after), mean(it for it, _ in runs), len(stops) / RUNS
            counts = (median(stops), max(stops)) if stops else ()
            print(name, *map(percent, figures), *counts, sep="\t")


def main(cache: str | None = None) -> None:
    sets = _cached(Path(cache)) if cache else _score_all()
    shares(sets)
    simulation(sets)


if __name__ == "__main__":
    main(*sys.argv[1:])
