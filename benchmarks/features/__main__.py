"""Prints a Markdown table: python -m benchmarks.features [FEATURE]..."""

import math
import tempfile
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from benchmarks.features.bench import Bench, Timing
from benchmarks.features.cases import Case
from benchmarks.features.features import FEATURES
from benchmarks.features.inputs import SIZES, Inputs
from temos.cli.terminal import note
from tests.support.data import EUROVOC
from tests.support.installation import Installation

INTERFACES = "command", "python", "http", "page"

Timings = dict[str, dict[str, list[Timing]]]
"""By feature and interface, one for each size."""


@click.command(help=__doc__)
@click.argument("features", nargs=-1, type=click.Choice([*FEATURES]), metavar="[FEATURE]...")
@click.option("--size", "sizes", multiple=True, type=click.Choice([*SIZES]), default=[*SIZES])
@click.option(
    "--interface", "ways", multiple=True, type=click.Choice(INTERFACES), default=INTERFACES
)
@click.option("--model", type=click.Path(path_type=Path), help="Keep the model here, and reuse it.")
@click.option("--cpu", is_flag=True, help="The CPU time of all processes, for a busy machine.")
def main(
    features: tuple[str, ...],
    sizes: tuple[str, ...],
    ways: tuple[str, ...],
    model: Path | None,
    cpu: bool,
) -> None:
    started = time.monotonic()
    timings: Timings = {name: defaultdict(list) for name in features or FEATURES}
    with tempfile.TemporaryDirectory() as scratch:
        model = (model or Path(scratch, "model.tar")).absolute()
        if not model.exists():
            _train(Path(scratch), model)
        for size in sizes:
            with tempfile.TemporaryDirectory() as home, Installation(Path(home)) as site:
                bench = Bench(site, Inputs(Path(home, "inputs"), SIZES[size]), model, cpu=cpu)
                for feature, interface, timing in _measured(bench, [*timings], ways):
                    note(f"{size} {feature}, {interface}: {timing.seconds:.3f} s")
                    timings[feature][interface].append(timing)
    click.echo("\n".join(f"| {' | '.join(row)} |" for row in _table(timings)))
    note(f"The run took {time.monotonic() - started:.0f} s.")


def _train(scratch: Path, model: Path) -> None:
    site, inputs = Installation(scratch / "trainer"), Inputs(scratch / "inputs", SIZES["tenfold"])
    site.run("train", "acts", inputs.corpus, "--thesaurus", EUROVOC)
    site.run("model", "export", "acts", model)


def _measured(
    bench: Bench, features: Sequence[str], ways: Sequence[str]
) -> Iterator[tuple[str, str, Timing]]:
    alone: list[tuple[str, str, Case]] = []
    served: list[tuple[str, str, Case]] = []
    for name in features:
        for interface in ways:
            if case := getattr(FEATURES[name], interface):
                is_served = interface in ["http", "page", *FEATURES[name].served.split()]
                (served if is_served else alone).append((name, interface, case))
    yield from ((name, interface, _attempt(case, bench)) for name, interface, case in alone)
    if served:
        bench.serve()
        yield from ((name, interface, _attempt(case, bench)) for name, interface, case in served)


def _attempt(case: Case, bench: Bench) -> Timing:
    """A case that fails shows as nan, and the others go on."""
    try:
        return case(bench)
    except Exception:
        traceback.print_exc()
        return Timing(math.nan)


def _table(timings: Timings) -> Iterator[list[str]]:
    header = ["Feature", "Command, s", "Peak MB", "Python, s", "HTTP, s", "Page, s", "Cold, s"]
    yield from (header, ["---"] * len(header))
    for feature, found in timings.items():
        command, *others = (" / ".join(_seconds(it.seconds) for it in found[i]) for i in INTERFACES)
        memory = " / ".join(f"{it.megabytes:.0f}" for it in found["command"] if it.megabytes)
        cold = max(it.first for each in found.values() for it in each)
        yield [feature, command, memory, *others, _seconds(cold) if cold else ""]


def _seconds(seconds: float) -> str:
    return (
        f"{seconds:.{0 if seconds >= 10 else 1 if seconds >= 1 else 2 if seconds >= 0.1 else 3}f}"
    )


if __name__ == "__main__":
    main()
