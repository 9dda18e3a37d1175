"""The signals of the default method. A new training fits all that are listed here."""

from temos.shared.indexing.default.signal import Signal
from temos.shared.indexing.default.signals.classifiers import ClassifierSignal
from temos.shared.indexing.default.signals.embeddings import EmbeddingSignal
from temos.shared.indexing.default.signals.fields import FieldSignal
from temos.shared.indexing.default.signals.index_terms import IndexTermSignal
from temos.shared.indexing.default.signals.labels import LabelSignal
from temos.shared.indexing.default.signals.languages import LanguageSignal
from temos.shared.indexing.default.signals.neighbours import NeighbourSignal
from temos.shared.indexing.default.signals.relations import RelationSignal
from temos.shared.indexing.default.signals.spelling import SpellingSignal
from temos.shared.indexing.default.signals.usage import UsageSignal
from temos.shared.indexing.default.signals.vectors import VectorSignal

SIGNALS: list[type[Signal]] = [
    NeighbourSignal,
    ClassifierSignal,
    LabelSignal,
    UsageSignal,
    RelationSignal,
    SpellingSignal,
    VectorSignal,
    LanguageSignal,
    FieldSignal,
    EmbeddingSignal,
    IndexTermSignal,
]
