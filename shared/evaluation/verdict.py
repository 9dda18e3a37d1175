"""Whether a new model is clearly worse than the active one, so that it waits to be asked for.

Their reports cannot simply be compared: they measured other documents, and the active model may
have been trained on those that the new one held out.
"""

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from shared.documents import Document, Indexed, Suggestion
from shared.evaluation.bootstrap import Difference, paired_bootstrap
from shared.evaluation.rankings import Rankings
from shared.models.batch import batched

if TYPE_CHECKING:
    from shared.models.model import Model

FEWEST_DOCUMENTS = 10
LEVEL_SHARE = 0.95
"""Of the active model's nDCG@5, to be reached on documents that both held out."""
HANDICAPPED_SHARE = 0.8
"""The same on documents that the active model never met. The new one's suggestions for these are
from a fit without any of its newest documents, most of which the active model has learnt."""
COLLAPSED_SHARE = 0.6
CLEAR_GAIN = 0.1
DEVIATION = 0.3
"""Of one document's nDCG@5, roughly."""


class Trial(NamedTuple):
    """A document, and what each model suggested without having learnt it."""

    truth: tuple[str, ...]
    new: list[Suggestion]
    active: list[Suggestion]
    both_held_out: bool


def held_back(new: "Model", active: "Model", corpus: Iterable[Document]) -> str | None:
    """Why the new model should not become active unasked, or None. The corpus is the new one's."""
    before, after = active.report["quality"], new.report["quality"]
    if new.id == active.id or not _same_subjects(new, active):
        return None
    if after is None:
        return before and (
            f"it has too few documents to be measured ({new.report['documents']}), "
            f"and the active model learnt from {active.report['documents']}"
        )
    trials = list(_trials(new, active, corpus))
    level = _difference([trial for trial in trials if trial.both_held_out], new, active)
    overall = _difference(trials, new, active)
    for found, share in ((level, LEVEL_SHARE), (overall, HANDICAPPED_SHARE)):
        if found and found.high < 0 and found.first < share * found.second:
            return (
                f"on documents that neither had learnt, its nDCG@5 is {found.first:.1%} "
                f"and the active model's {found.second:.1%}"
            )
    # Where the corpus's descriptors are wrong, both models fail the same documents.
    if before and not (overall and overall.low > CLEAR_GAIN):
        noise = 2 * DEVIATION * math.sqrt(1 / before["documents"] + 1 / after["documents"])
        if after["ndcg@5"] < min(COLLAPSED_SHARE * before["ndcg@5"], before["ndcg@5"] - noise):
            return (
                f"its nDCG@5 on held-out documents is {after['ndcg@5']:.1%}, where the active "
                f"model had {before['ndcg@5']:.1%}; check the corpus's descriptors"
            )
    return None


def _same_subjects(new: "Model", active: "Model") -> bool:
    """After a change of thesaurus the active model is of no use, however good it was."""
    descriptors = active.thesaurus.descriptors
    return 2 * sum(uri in new.thesaurus for uri in descriptors) > len(descriptors)


def _trials(new: "Model", active: "Model", corpus: Iterable[Document]) -> Iterator[Trial]:
    for run in batched(corpus):
        tested = [pair for pair in zip(run, new.held_out(run), strict=True) if pair[1] is not None]
        documents = [document for document, _ in tested]
        known = zip(tested, active.held_out(documents), active.has_seen(documents), strict=True)
        for (document, suggestions), held_out, seen in known:
            truth = tuple(uri for uri in document.descriptors if uri in new.thesaurus)
            if held_out is not None:
                yield Trial(truth, suggestions or [], held_out, both_held_out=True)
            elif not seen:
                [result] = active.index([document])
                theirs = result.suggestions if isinstance(result, Indexed) else []
                yield Trial(truth, suggestions or [], theirs, both_held_out=False)


def _difference(trials: list[Trial], new: "Model", active: "Model") -> Difference | None:
    if len(trials) < FEWEST_DOCUMENTS:
        return None
    uris = dict.fromkeys([*new.thesaurus.uris, *active.thesaurus.uris])
    positions, truth = {uri: n for n, uri in enumerate(uris)}, [trial.truth for trial in trials]
    return paired_bootstrap(
        Rankings.of([trial.new for trial in trials], truth, positions),
        Rankings.of([trial.active for trial in trials], truth, positions),
    )["ndcg@5"]
