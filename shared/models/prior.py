"""Scoring in a language that has no labelled documents: from the thesaurus alone."""

from shared.labels.prior import LabelPrior
from shared.models.batch import Batch, Reader
from shared.models.network import sigmoid
from shared.models.sparse import Arrays, Ranking
from shared.thesaurus import Thesaurus


class Scorer:
    def __init__(self, arrays: Arrays, thesaurus: Thesaurus, reader: Reader) -> None:
        """Without arrays it reads the thesaurus, which takes half a second for EuroVoc."""
        self.prior = (
            LabelPrior.load(arrays) if arrays else LabelPrior.build(thesaurus, reader.analyzer)
        )

    def score(self, batch: Batch) -> Ranking:
        descriptors, logits, _ = self.prior.guess(batch.tokens, batch.title_ends)
        return Ranking(descriptors, sigmoid(logits) * (descriptors >= 0))
