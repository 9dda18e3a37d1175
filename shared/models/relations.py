"""How descriptors bear on each other: in the thesaurus, and by being assigned together."""

from collections.abc import Callable

import numpy as np

from shared.models.sparse import Rows
from shared.thesaurus import Thesaurus

COMPANIONS = 100
MOST_SIBLINGS = 50
LINKS = "broader", "narrower", "related", "siblings"


def thesaurus_links(thesaurus: Thesaurus) -> dict[str, Rows]:
    """Concepts x concepts, for each of `LINKS`."""

    def matrix(linked: Callable[[str], list[str]]) -> Rows:
        positions = thesaurus.positions
        sets = [[positions[o] for o in linked(uri) if o in positions] for uri in thesaurus.uris]
        return Rows.of_sets(sets, len(thesaurus))

    broader, narrower = matrix(thesaurus.broader), matrix(thesaurus.narrower)
    siblings = broader.best(narrower, MOST_SIBLINGS).rows(len(thesaurus))
    matrices = (
        broader,
        narrower,
        matrix(thesaurus.related),
        siblings.where(siblings.columns != siblings.owners),
    )
    return dict(zip(LINKS, matrices, strict=True))


def companions(truth: Rows) -> Rows:
    """For each descriptor, the share of its documents that have each other descriptor."""
    documents = truth.transposed()
    together = documents.best(truth, COMPANIONS).rows(truth.width)
    together = together.where(together.columns != together.owners)
    uses = np.bincount(truth.columns, truth.values, truth.width)
    return together.with_values(together.values / (uses[together.owners] + 2))
