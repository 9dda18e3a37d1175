"""The JRC method with the constants of the thesis, which suit only a corpus like its own."""

from shared.documents import Progress
from shared.jrc.parameters import THESIS
from shared.models import jrc
from shared.models.jrc import Scorer
from shared.models.method import Corpus, Trained

__all__ = ["Scorer", "train"]


def train(corpus: Corpus, progress: Progress) -> Trained:
    return jrc.train(corpus, progress, THESIS, {})
