"""A corpus that has been read once, in the form that all the signals learn from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from temos.shared.arrays.sparse import CsrMatrix, lengths_of
from temos.shared.arrays.types import Floats, Ints
from temos.shared.core.batching import map_ahead
from temos.shared.core.disk_list import DiskList
from temos.shared.core.documents import Document
from temos.shared.indexing.base.batch import Reader, TokenBatch, batched
from temos.shared.indexing.base.entries import usual_length
from temos.shared.indexing.base.method import LabelledCorpus, Memo
from temos.shared.indexing.base.terms import Counts
from temos.shared.indexing.base.vocabulary import TermVocabulary, TermWeighting
from temos.shared.indexing.base.words import SpeltWords, VocabularyWords, WordSample
from temos.shared.indexing.default.dates import training_years
from temos.shared.indexing.default.listed_terms import index_terms, preferred_terms
from temos.shared.thesaurus import Thesaurus

SHORT_TEXT = 400
"""A corpus whose median document has fewer characters is one of titles."""
LONG_TEXT = 2000
"""If it has fewer than so many, the corpus is one of catalogue records: titles or abstracts."""
FOR_ABSTRACTS = TermWeighting(field_lengths=(1.0, 0.6, 0.8), gram_words=20)
FOR_CLASSES = TermWeighting(
    idf_power=1.0, field_lengths=(0.7, 0.45, 1.4), half_weight_at=25, gram_length=4
)
"""A class is broad, so common words and their parts tell more of a title's than rare ones."""
AMPLE, AMPLE_RECORDS = 20_000, 200_000
"""So many full texts, or records, give a model that is as good with less effort."""
FOR_AMPLE_TEXTS = TermWeighting(kept_terms=160)
MOST_ENTRIES, FEWEST_KEPT_TERMS = 110_000_000, 80
"""A corpus whose vectors would have more entries keeps fewer of each document's terms."""

Gatherer = Callable[[TokenBatch], CsrMatrix]
TermLister = Callable[[Thesaurus, str], Iterator[tuple[int, str]]]


@dataclass(frozen=True)
class TrainingSet(Memo):
    """Its examples are the documents and, if they are records, any index terms and each label."""

    corpus: LabelledCorpus
    of_titles: bool
    of_records: bool
    of_classes: bool
    """Whether it is a corpus of records, and its thesaurus a classification."""
    is_ample: bool
    vocabulary: TermVocabulary
    words: dict[str, VocabularyWords]
    """Those of each language."""
    vectors: CsrMatrix
    """A matrix of examples x terms."""
    truth: CsrMatrix
    """A matrix of examples x descriptors."""
    sample_weights: Floats
    years: Ints
    label_counts: list[Counts]
    """The term counts of the examples that are preferred terms."""
    gathered: dict[str, CsrMatrix]
    """What each signal took from the documents as they were read, with a row for each."""

    @classmethod
    def read(
        cls,
        corpus: LabelledCorpus,
        weighting: TermWeighting | None,
        gatherers: Mapping[str, Gatherer],
    ) -> Self:
        length = usual_length(corpus.entries)
        of_titles, of_records = length < SHORT_TEXT, length < LONG_TEXT
        of_classes = of_records and corpus.thesaurus.is_classification
        if of_titles:
            weighting = weighting or (FOR_CLASSES if of_classes else TermWeighting())
        is_ample = len(corpus.entries) >= (AMPLE_RECORDS if of_records else AMPLE)
        for_texts = FOR_AMPLE_TEXTS if is_ample else TermWeighting()
        weighting = weighting or (FOR_ABSTRACTS if of_records else for_texts)
        affordable = max(MOST_ENTRIES // len(corpus.entries), FEWEST_KEPT_TERMS)
        weighting = replace(weighting, kept_terms=min(weighting.kept_terms, affordable))
        folder = corpus.entries[0].contents.folder
        counts, samples = (
            DiskList[Counts](folder),
            {it: DiskList[WordSample](folder) for it in corpus.readers},
        )
        spelt = {language: SpeltWords() for language in corpus.readers}
        gathered: dict[str, list[CsrMatrix]] = {name: [] for name in gatherers}
        named: list[list[int]] = []
        room = 0

        def examples(terms: TermLister) -> Iterator[Counts]:
            for language, reader in term_readers(corpus).items():
                listed = [*terms(corpus.thesaurus, language)]
                named.extend([position] for position, _ in listed)
                for run in batched(Document("", "", term) for _, term in listed):
                    yield weighting.count(reader.read(run), of_records, fading=False)

        index_counts = [*examples(index_terms)] if of_classes else []
        label_counts = [*examples(preferred_terms)] if of_records else []

        def read(batch: TokenBatch) -> tuple[Counts, str, WordSample, dict[str, CsrMatrix]]:
            taken = {name: gather(batch) for name, gather in gatherers.items()}
            language = batch.tokens.analyzer.language
            sample = WordSample.of(batch, spelt[language])
            return weighting.count(batch, of_records), language, sample, taken

        def of_documents() -> Iterator[Counts]:
            for part, language, sample, taken in corpus.stream(read):
                samples[language].append(sample)
                spelt[language].add(sample.new_keys)
                for name, rows in taken.items():
                    gathered[name].append(rows)
                yield part

        def kept(part: Counts) -> Counts:
            nonlocal room
            counts.append(part)
            room += np.minimum(lengths_of(part.indptr), weighting.kept_terms).sum()
            return part

        label_truth = CsrMatrix.of_sets(named, corpus.truth.width)
        every = map(kept, chain(of_documents(), index_counts, label_counts))
        vocabulary = TermVocabulary.learn(every, of_records, weighting)
        words = {
            it: corpus.pool.submit(VocabularyWords.gather, samples[it], vocabulary, reader.analyzer)
            for it, reader in corpus.readers.items()
        }

        def weigh(at: int) -> CsrMatrix:
            """The classifiers learn a fifth faster from terms in order."""
            return vocabulary.weigh(counts[at]).sorted_indices()

        weighed = map_ahead(corpus.pool, weigh, range(len(counts)))
        vectors = CsrMatrix.collected(weighed, room, len(vocabulary))
        return cls(
            corpus,
            of_titles,
            of_records,
            of_classes,
            is_ample,
            vocabulary,
            {language: it.result() for language, it in words.items()},
            vectors,
            CsrMatrix.vstack([corpus.truth, label_truth]),
            np.array([it.weight for it in corpus.entries] + [1] * len(named), np.float32),
            training_years(corpus.entries),
            label_counts,
            {name: CsrMatrix.vstack(parts) for name, parts in gathered.items()},
        )


def term_readers(corpus: LabelledCorpus) -> dict[str, Reader]:
    """Give each language of terms once: with its own reader, or with one that borrows them."""
    readers: dict[str, Reader] = {}
    for language, reader in corpus.readers.items():
        nearest = corpus.thesaurus.nearest_language(language)
        if nearest == language or nearest not in readers:
            readers[nearest] = reader
    return readers
