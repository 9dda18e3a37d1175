"""What a record's keywords, creators, series, class marks and other fields say of it.

No other signal reads the fields, so a record that lacks them is scored by its text as ever.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from temos.shared.arrays.sparse import CsrMatrix
from temos.shared.arrays.storage import pack_json, unpack_json
from temos.shared.arrays.types import Array, Floats, Ints, Keys
from temos.shared.core.documents import Document
from temos.shared.indexing.base.fields import fields_of
from temos.shared.indexing.base.method import FieldValue
from temos.shared.indexing.default.field_votes import (
    TERM,
    VALUE,
    WAYS,
    FieldHyperparameters,
    chosen_fields,
    chosen_keys,
    keys_of,
    tally_votes,
    voters_of,
)
from temos.shared.indexing.default.signal import (
    Candidates,
    Features,
    Mask,
    Opinion,
    ScoringInput,
    Signal,
    union,
)
from temos.shared.indexing.default.training_set import TrainingSet
from temos.shared.language.analyzer import term_hash


@dataclass(frozen=True)
class FieldSignal(Signal):
    name = "fields"
    uses_one_core = True
    names: Annotated[Array, "*"]
    """The fields' names, as packed JSON."""
    keys: Annotated[Keys, "field_keys"]
    """The sorted hashes of the values and words of each field, and of the thesaurus's terms."""
    counts: Annotated[Floats, "field_keys"]
    votes: Annotated[CsrMatrix, "field_keys concepts"]
    """The share of each key's documents that have each descriptor."""
    worth: Annotated[Floats, "*"]
    """For each channel, the least-squares weight of its votes on documents that cast none."""
    hyper: FieldHyperparameters

    @classmethod
    def fit(cls, training: TrainingSet, used: Mask) -> Self | None:
        names, worth = training.cached(chosen_fields)
        if not names:
            return None
        tally = tally_votes(training, training.cached(chosen_keys), used)
        return cls(pack_json(names), *tally, worth, FieldHyperparameters())

    @cached_property
    def fields(self) -> list[str]:
        names: list[str] = unpack_json(self.names)
        return names

    def is_consistent(self) -> bool:
        return len(self.worth) == len(WAYS) * len(self.fields)

    def _voters(self, documents: Sequence[Document]) -> list[CsrMatrix]:
        return voters_of(keys_of(documents, self.fields), self.keys, self.counts, len(self.worth))

    def _read(self, given: ScoringInput) -> list[CsrMatrix]:
        return self._voters(given.batch.documents)

    def with_fewer(self, given: ScoringInput) -> ScoringInput:
        """Thin the fields, and keep what the other signals have made of the texts."""
        fewer = replace(given.batch, documents=[*map(_thinned, given.batch.documents)])
        return replace(given, batch=fewer).inherit(given, but=self._read)

    def propose(self, given: ScoringInput) -> Ints:
        voters = [it.with_data(it.data * w) for it, w in self._weighted(given.cached(self._read))]
        rows = np.concatenate([it.row for it in voters])
        joined, shape = CsrMatrix.vstack(voters), (len(given.batch), len(self.keys))
        [summed] = CsrMatrix.summed(rows, joined.indices, shape, joined.data)
        return union(summed.with_data(summed.data).best(self.votes, self.hyper.proposals).indices)

    def _weighted(self, voters: list[CsrMatrix]) -> Iterator[tuple[CsrMatrix, float]]:
        return zip(voters, self.worth.tolist(), strict=True)

    def screen(self, given: ScoringInput, pool: Ints) -> Opinion:
        votes = np.stack([it.product_at(self.votes, pool) for it in given.cached(self._read)], -1)
        best = np.minimum((votes * self.worth).max(axis=-1), 1)
        hyper, leading = self.hyper, best.max(axis=1, keepdims=True)
        log_odds = hyper.vote_weight * best - hyper.rival_weight * leading**2
        return Opinion(log_odds, hyper.chance * best, {"fields": votes})

    def judge(self, given: ScoringInput, descriptors: Ints) -> Opinion:
        naming = [*self._weighted(given.cached(self._read))][TERM :: len(WAYS)]
        votes = [worth * voters.product_at(self.votes, descriptors) for voters, worth in naming]
        return Opinion(self.hyper.term_weight * np.minimum(np.max(votes, axis=0), 1))

    def features(self, given: ScoringInput, candidates: Candidates) -> Features:
        found: Features = {}
        for channel, voters in enumerate(given.cached(self._read)):
            number, way = divmod(channel, len(WAYS))
            votes = candidates.values["fields"][..., channel]
            found[f"field {number}: {WAYS[way]}"] = np.sqrt(np.sqrt(votes))
            if way == VALUE:
                known = np.bincount(voters.row, self.counts[voters.indices], len(voters))
                found[f"field {number}: documents"] = np.log1p(known)[:, None]
        return found

    def speaking(self, document: Document, descriptors: Ints) -> list[list[FieldValue]]:
        """Weigh, for each descriptor, what each value of the document's fields alone says."""
        given = fields_of(document)
        values = [(name, value) for name in self.fields for value in given.get(name, ())]
        singly = self._voters([Document("", "", metadata={name: it}) for name, it in values])
        wanted = np.tile(descriptors, (len(values), 1))
        votes = [w * it.product_at(self.votes, wanted) for it, w in self._weighted(singly)]
        weighed = (
            [FieldValue(name, it, round(w, 4)) for (name, it), w in zip(values, row, strict=True)]
            for row in np.max(votes, axis=0).T.tolist()
        )
        return [sorted(found, key=lambda it: -it.weight) for found in weighed]


def _thinned(document: Document) -> Document:
    """Take away all fields, or each with even odds, for the reranker to learn to do without."""
    draw = term_hash(f"{document.id} {document.title}")
    named = fields_of(document).items() if draw & 1 else ()
    kept = {name: it for name, it in named if term_hash(f"{draw} {name}") & 1}
    return replace(document, metadata=kept)
