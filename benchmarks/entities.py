"""Entity F1 by exact span on MultiLeg, and the time for 51,000 acts."""

import time
from itertools import islice

import click

import temos
from benchmarks.data import DATA, DEV, TRAIN
from shared.entities.examples import Example
from shared.entities.passages import Entity
from shared.entities.tagger import Tagger

SCORED = {"PER", "ORG", "LOC", "DATE"}


def split(language: str, fifth: int) -> tuple[list[Example], list[Example]]:
    """Every fifth court document is held out. Fifth 0 is the test, which tuning never sees."""
    file = DATA / "other" / "ner" / f"multileg-{language}-train.jsonl.gz"
    rows = [row for row in temos.read(file) if isinstance(row, temos.Document)]
    names = sorted({row.id.split("-")[0] for row in rows})

    def examples(chosen: set[str]) -> list[Example]:
        return [
            Example(row.text, [Entity(**entity) for entity in row.metadata["entities"]])
            for row in rows
            if row.id.split("-")[0] in chosen
        ]

    return examples(set(names) - {*names[::5], *names[fifth::5]}), examples(set(names[fifth::5]))


def scores(tagger: Tagger, examples: list[Example]) -> str:
    true = {(n, *it) for n, example in enumerate(examples) for it in example.entities}
    found = {(n, *it) for n, example in enumerate(examples) for it in tagger.tag(example.text)}

    def f1(labels: set[str]) -> float:
        ours, theirs = ({it for it in side if it[-1] in labels} for side in (found, true))
        return 2 * len(ours & theirs) / (len(ours) + len(theirs))

    return f"{f1(SCORED):.3f}  " + " ".join(
        f"{label} {f1({label}):.2f}" for label in sorted(SCORED)
    )


@click.command()
@click.option("--fifth", default=0, help="1 to 4 to tune on.")
@click.option("--speed", is_flag=True)
def main(fifth: int, speed: bool) -> None:
    if speed:
        started, tagger = time.process_time(), Tagger("en")
        texts = [it.text for it in temos.read(*TRAIN, DEV) if isinstance(it, temos.Document)]
        tagger.train(islice(texts, 2_000))
        count = sum(len(tagger.tag(text)) for text in texts)
        print(f"{len(texts):,} acts, {count:,} entities: {time.process_time() - started:.0f} s CPU")
        return
    for language in ("en", "lt"):
        taught, held_out = split(language, fifth)
        tagger = Tagger(language)
        print(language, "rules        ", scores(tagger, held_out))
        tagger.train(example.text for example in taught)
        print(language, "rules and CRF", scores(tagger, held_out))
        tagger.train([], taught)
        print(language, "labelled data", scores(tagger, held_out), flush=True)


if __name__ == "__main__":
    main()
