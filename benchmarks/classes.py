"""A classification: the exact first class, and the broader one where that is unsure.

python -m benchmarks.classes [--train N] [--later N]
"""

import argparse

from benchmarks.methods import labelled, trained
from temos.cli.figures import percent
from temos.shared.core.documents import Document, Indexed
from temos.shared.indexing.model import Model
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.reading import read_thesaurus_path
from temos.shared.thesaurus.thesaurus import SURE_CLASS
from tests.support.data import DATA

LINKS = DATA / "finnish"
YKL = DATA / "other" / "annif" / "vocab" / "ykl.ttl.gz"


def report(model: Model, thesaurus: Thesaurus, documents: list[Document]) -> None:
    right: dict[str, list[bool]] = {"first": [], "sure": [], "broader": [], "exact instead": []}
    for document, result in zip(documents, model.index(documents), strict=True):
        suggestions = result.suggestions if isinstance(result, Indexed) else []
        is_right = bool(suggestions) and suggestions[0].uri in document.descriptors
        right["first"].append(is_right)
        if suggestions and suggestions[0].score >= SURE_CLASS:
            right["sure"].append(is_right)
        if broader := thesaurus.sure_broader(suggestions):
            lines = map(thesaurus.line_upwards, document.descriptors)
            right["broader"].append(any(broader[0] in line for line in lines))
            right["exact instead"].append(is_right)
    print("class", "links", "right", sep="\t")
    for name, found in right.items():
        print(name, len(found), percent(sum(found) / (len(found) or 1)), sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, help="So many training links; else all.")
    parser.add_argument("--later", type=int, help="Test on the last so many of them, not on dev.")
    options, thesaurus = parser.parse_args(), read_thesaurus_path(YKL)
    corpus, tests = (labelled(LINKS / f"makupalat-{it}.jsonl.gz") for it in ("train", "dev"))
    if options.later:
        corpus, tests = corpus[: -options.later], corpus[-options.later :]
    with trained(corpus[: options.train], thesaurus, "default", "fi") as model:
        report(model, thesaurus, tests)


if __name__ == "__main__":
    main()
