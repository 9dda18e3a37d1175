"""Two models on those documents of a corpus that neither had learnt when it indexed them.

A model's final fit has learnt its whole corpus, but it keeps what an earlier fit suggested for
the documents that it held out.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from temos.shared.core.documents import Document, Suggestion
from temos.shared.indexing.base.batch import batched
from temos.shared.indexing.evaluation.testing import suggestions_of
from temos.shared.indexing.model import Model
from temos.shared.metrics.bootstrap import Difference, paired_bootstrap
from temos.shared.metrics.predictions import Predictions, numbering

FEWEST_DOCUMENTS = 10


class Trial(NamedTuple):
    truth: tuple[str, ...]
    first: list[Suggestion]
    second: list[Suggestion]
    both_held_out: bool


def fair_trials(first: Model, second: Model, corpus: Iterable[Document]) -> Iterator[Trial]:
    """One for each document that one model held out, and the other held out or never met."""
    for run in batched(corpus):
        both = zip(run, first.held_out(run), second.held_out(run), strict=True)
        found = [it for it in both if it[1:] != (None, None)]
        if not found:
            continue
        documents, *kept = zip(*found, strict=True)
        fair = _unlearnt(first, documents, kept[0]), _unlearnt(second, documents, kept[1])
        for (document, *own), one, other in zip(found, *fair, strict=True):
            if one is not None and other is not None:
                truth = (
                    u for u in document.descriptors if u in first.thesaurus or u in second.thesaurus
                )
                yield Trial(tuple(truth), one, other, None not in own)


def _unlearnt(
    model: Model, documents: Sequence[Document], held_out: Sequence[list[Suggestion] | None]
) -> list[list[Suggestion] | None]:
    """Give what it suggested while it held a document out, or suggests for one it never met."""
    found, seen = [*held_out], model.has_seen(documents)
    new = [at for at, kept in enumerate(held_out) if kept is None and not seen[at]]
    for at, outcome in zip(new, model.index([documents[at] for at in new]), strict=True):
        found[at] = suggestions_of(outcome)
    return found


def differences(first: Model, second: Model, trials: Sequence[Trial]) -> dict[str, Difference]:
    """By measure; none if the trials are too few to tell anything."""
    if len(trials) < FEWEST_DOCUMENTS:
        return {}
    positions, truth = numbering(first.thesaurus, second.thesaurus), [it.truth for it in trials]
    return paired_bootstrap(
        Predictions.of([trial.first for trial in trials], truth, positions),
        Predictions.of([trial.second for trial in trials], truth, positions),
    )
