"""A trained model, and the one pipeline from documents to descriptors."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, islice, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from temos.shared.arrays.sparse import Ranking
from temos.shared.arrays.types import Longs
from temos.shared.core.documents import STORED_SUGGESTIONS, Document, Failure, Indexed, Suggestion
from temos.shared.core.errors import DocumentError, Reason, located
from temos.shared.core.messages import Message
from temos.shared.indexing.base.assignment import assigned
from temos.shared.indexing.base.batch import batched
from temos.shared.indexing.base.corpus_summary import CorpusSummary
from temos.shared.indexing.base.folder import THESAURUS, VECTORS, ModelFolder, read_manifest
from temos.shared.indexing.base.label_vectors import Pretrained
from temos.shared.indexing.base.method import Explainer
from temos.shared.indexing.base.splits import text_hashes
from temos.shared.indexing.explanations import Explanation, Marker, explain
from temos.shared.indexing.routes import Router
from temos.shared.language.detection import detect_languages
from temos.shared.thesaurus import Thesaurus


class Model:
    """Threads may share one, and processes share its memory-mapped arrays."""

    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        self.folder = folder
        self.id: str = manifest["id"]
        self.language: str = manifest["language"]
        self.report: dict[str, Any] = manifest["report"]
        self.thesaurus = Thesaurus.from_bytes((folder / THESAURUS).read_bytes())
        self.trained_languages: dict[str, int] = {
            language: part["documents"] for language, part in self.report["languages"].items()
        }
        """The number of labelled documents in each language that has any."""
        self.router = Router(ModelFolder(folder, manifest), self.thesaurus)

    @cached_property
    def languages(self) -> list[str]:
        """All the languages that it can index."""
        others = *self.trained_languages, *self.thesaurus.languages, *self.report["lexicons"]
        return sorted({self.language, *others})

    def check(self) -> None:
        """Refuse a model from elsewhere if its arrays or constants do not fit together."""
        if (vectors := self.router.folder.part(VECTORS)).arrays:
            vectors.checked().load(VECTORS, Pretrained)
        for language in self.languages:
            self.router.check(language)

    def index(
        self,
        documents: Sequence[Document],
        *,
        limit: int = STORED_SUGGESTIONS,
        precision: float | None = None,
    ) -> list[Indexed | Failure]:
        """Give each document a result, in order. With `precision`, assign as many as keep to it."""
        results: dict[int, Indexed | Failure] = {}
        places = defaultdict(list)
        for place, language in enumerate(self.languages_of(documents)):
            if failure := self._refusal(documents[place], language):
                results[place] = failure
            else:
                places[language].append(place)
        for language, group in places.items():
            indexed = self._index([documents[place] for place in group], language, limit, precision)
            results.update(zip(group, indexed, strict=True))
        return [results[place] for place in range(len(documents))]

    def languages_of(self, documents: Sequence[Document]) -> list[str]:
        """Give each language as stated, else as detected, else the project's."""
        unstated = [f"{one.title}\n{one.text}" for one in documents if not one.language]
        detected = iter(detect_languages(unstated, self.languages, self.language))
        return [one.language or next(detected) or self.language for one in documents]

    def _refusal(self, document: Document, language: str) -> Failure | None:
        if not any(text and not text.isspace() for text in (document.text, document.title)):
            return Failure(
                document.id, Reason.EMPTY, located(Message("the document has no text"), document.id)
            )
        if language in self.languages:
            return None
        cause = Message(
            "the language is '%(language)s', which neither the corpus nor the thesaurus has; "
            "this model serves %(names)s",
            language=language,
            names=", ".join(self.languages),
        )
        reason = Reason.UNSUPPORTED_LANGUAGE
        return Failure(document.id, reason, located(cause, document.id), language)

    def _index(
        self, documents: list[Document], language: str, limit: int, precision: float | None
    ) -> list[Indexed]:
        route, reader = self.router.route(language), self.router.reader(language)
        indexed = []
        for run in batched(documents):
            batch = reader.read(run)
            ranking, familiarity = self.router.score(language, batch)
            found = self._suggestions(ranking, limit, precision)
            indexed += [
                Indexed(it.id, language, title, suggestions, route.name, it.warnings, familiar)
                for it, title, suggestions, familiar in zip(
                    run, batch.titles, found, familiarity, strict=True
                )
            ]
        return indexed

    def _suggestions(
        self, ranking: Ranking, limit: int, precision: float | None = None
    ) -> list[list[Suggestion]]:
        marks = assigned(ranking.scores, precision)
        rounded = ranking.scores[:, :limit].astype(np.float64).round(4)
        columns = ranking.indices[:, :limit]
        made = columns >= 0
        uris = map(self.thesaurus.uris.__getitem__, columns[made].tolist())
        fields = zip(uris, rounded[made].tolist(), marks[:, :limit][made].tolist(), strict=True)
        # Twice as fast as a named tuple's own constructor.
        found = map(tuple.__new__, repeat(Suggestion), fields)
        return [list(islice(found, count)) for count in made.sum(axis=1).tolist()]

    def explain(
        self, document: Document, uris: Sequence[str], mark: Marker | None = None
    ) -> list[Explanation]:
        """Explain each descriptor, whether or not it was suggested."""
        [language] = self.languages_of([document])
        if failure := self._refusal(document, language):
            raise DocumentError(failure.reason, failure.message)
        return explain(self.router, document, language, uris, mark)

    def associates(self, uri: str, language: str, limit: int) -> list[tuple[str, float]]:
        """List the words of a language's corpus that are typical of a descriptor, best first."""
        if language not in self.trained_languages or uri not in self.thesaurus:
            return []
        scorer = self.router.scorer(language)
        position = self.thesaurus.positions[uri]
        return scorer.associates(position)[:limit] if isinstance(scorer, Explainer) else []

    @cached_property
    def _corpora(self) -> list[CorpusSummary]:
        parts = dict.fromkeys(map(self.router.part_of, self.trained_languages))
        return [self.router.corpus(part) for part in parts]

    @cached_property
    def training_counts(self) -> Longs:
        """For each position of the thesaurus, how many labelled documents have it."""
        counts = np.zeros(len(self.thesaurus), np.int64)
        for corpus in self._corpora:
            counts += corpus.counts
        return counts

    def has_seen(self, documents: Sequence[Document]) -> NDArray[np.bool_]:
        """Tell whether each document's text was in the corpus."""
        seen = np.concatenate([np.arange(0), *(corpus.text_hashes for corpus in self._corpora)])
        return np.isin(text_hashes(documents), seen)

    @cached_property
    def held_out_ids(self) -> list[str]:
        """The ids of the documents that the report measured."""
        return [
            name
            for corpus in self._corpora
            for name, _ in compress(
                corpus.names(self.language), np.isin(corpus.text_hashes, corpus.tested_hashes)
            )
        ]

    def held_out(self, documents: Sequence[Document]) -> list[list[Suggestion] | None]:
        """Give the documents that the report measured the suggestions of a fit without them."""
        found: dict[int, list[Suggestion]] = {}
        hashes = text_hashes(documents)
        for corpus in self._corpora:
            rows = np.isin(corpus.tested_hashes, hashes)
            ranking = Ranking(corpus.tested_descriptors[rows], corpus.tested_scores[rows])
            suggestions = self._suggestions(ranking, STORED_SUGGESTIONS)
            found.update(zip(corpus.tested_hashes[rows].tolist(), suggestions, strict=True))
        return [found.get(it) for it in hashes.tolist()]
