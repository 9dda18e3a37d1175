"""Which languages a model serves, and by which route."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from temos.shared.indexing.adaptation.hyperparameters import AdaptationHyperparameters
from temos.shared.indexing.adaptation.letterhead import Letterhead
from temos.shared.indexing.adaptation.scorer import AdaptedScorer, Passages, Scored
from temos.shared.indexing.base.batch import Reader, ReaderOptions, TitleSearch, TokenBatch
from temos.shared.indexing.base.corpus_summary import CorpusSummary
from temos.shared.indexing.base.folder import VECTORS, ModelFolder
from temos.shared.indexing.base.label_vectors import LabelVectors, Pretrained
from temos.shared.indexing.base.method import Scorer
from temos.shared.indexing.labels.hyperparameters import LabelHyperparameters
from temos.shared.indexing.labels.scorer import ThesaurusScorer
from temos.shared.indexing.lexicon.hyperparameters import LexiconHyperparameters
from temos.shared.indexing.lexicon.learning import WordList
from temos.shared.indexing.lexicon.lexicon import KnownTerms, Lexicon
from temos.shared.indexing.lexicon.scoring import BlendedScorer, TranslatedScorer
from temos.shared.indexing.methods import method_named
from temos.shared.thesaurus import Thesaurus

SHARED_HYPERPARAMETERS = TitleSearch, LabelHyperparameters, LexiconHyperparameters
"""Every model records these, since any language may come to need them."""


class Route(NamedTuple):
    name: str
    """The value of `Indexed.route`."""
    scorer: Scorer


def route_name(report: Mapping[str, Any], language: str) -> str:
    lexicon = report["lexicons"].get(language)
    if lexicon and lexicon["own_share"] < 1:
        return f"{'corpus+' if lexicon['own_share'] else ''}lexicon:{lexicon['into']}"
    return "corpus" if language in report["languages"] else "thesaurus"


class Router:
    """Loads the reader and the scorer of each language when its first document comes."""

    def __init__(self, folder: ModelFolder, thesaurus: Thesaurus) -> None:
        self.folder, self.thesaurus = folder, thesaurus
        self._report = folder.manifest["report"]
        self._readers: dict[str, Reader] = {}
        self._routes: dict[str, Route] = {}
        self._targets: dict[str, tuple[KnownTerms, Scorer]] = {}
        self._adapted: dict[str, AdaptedScorer] = {}
        self._lock = threading.Lock()
        self.adapts = AdaptationHyperparameters.group in folder.manifest["hyperparameters"]
        """The papers' methods do not, nor do models of format 1."""
        part = folder.part(VECTORS)
        self._pretrained = part.load(VECTORS, Pretrained) if part.arrays else None

    def reader(self, language: str) -> Reader:
        if language not in self._readers:
            options = ReaderOptions(**self.folder.manifest["readings"].get(language, {}))
            search = self.folder.part().hyperparameters(TitleSearch)
            reader = Reader(language, options, search)
            if self._pretrained:
                vectors = LabelVectors(self._pretrained, self.thesaurus, reader.analyzer)
                reader.label_vectors = vectors
            self._readers[language] = reader
        return self._readers[language]

    def route(self, language: str) -> Route:
        with self._lock:
            if language not in self._routes:
                name = route_name(self._report, language)
                self._routes[language] = Route(name, self._scorer_of_route(name, language))
            return self._routes[language]

    def score(self, language: str, batch: TokenBatch) -> Scored:
        if not self.adapts:
            return Scored(self.route(language).scorer.score(batch), [None] * len(batch))
        return self._kept_adapted(language).score(batch)

    def without_letterhead(self, language: str, batch: TokenBatch) -> TokenBatch:
        if not (self.adapts and self.folder.part(f"letterhead-{language}").arrays):
            return batch
        return self._kept_adapted(language).without_letterhead(batch)

    def passages_of(self, language: str, batch: TokenBatch) -> Passages | None:
        return self._kept_adapted(language).passages_of(batch) if self.adapts else None

    def _kept_adapted(self, language: str) -> AdaptedScorer:
        if language not in self._adapted:
            self._adapted[language] = self.adapted(language)
        return self._adapted[language]

    def adapted(self, language: str) -> AdaptedScorer:
        scorer, part = self.route(language).scorer, self.folder.part(f"letterhead-{language}")
        letterhead = part.load("letterhead", Letterhead) if part.arrays else None
        if isinstance(scorer, TranslatedScorer):
            found = self._longer(scorer.target)
            longer: Scorer | None = found and replace(scorer, scorer=found)
        else:
            longer = self._longer(language)
        hyper = self.folder.part().hyperparameters(AdaptationHyperparameters)
        reader = self.reader(language)
        return AdaptedScorer(scorer, reader, len(self.thesaurus), hyper, letterhead, longer)

    def _longer(self, language: str, checked: bool = False) -> Scorer | None:
        if not (part := self.folder.part(f"longer-{language}")).arrays:
            return None
        part = part.checked(concepts=len(self.thesaurus)) if checked else part
        load = method_named(self._report["method"]).load
        return load(part, self.thesaurus, self.reader(language))

    def part_of(self, language: str) -> str:
        """Name the part that has learned a language's documents, which others may share."""
        name: str = self._report["languages"].get(language, {}).get("part", language)
        return name

    def corpus(self, language: str) -> CorpusSummary:
        return self.folder.part(f"corpus-{self.part_of(language)}").load("corpus", CorpusSummary)

    def scorer(self, language: str) -> Scorer:
        """Load the method as it was trained on that language's documents."""
        load = method_named(self._report["method"]).load
        return load(self.folder.part(self.part_of(language)), self.thesaurus, self.reader(language))

    def translated(self, language: str, target: str) -> TranslatedScorer:
        """Reach a trained language by lexicon. All that reach it share its terms and scorer."""
        part = self.folder.part(f"lexicon-{language}")
        if target not in self._targets:
            hyper = part.hyperparameters(LexiconHyperparameters)
            trained = self._report["languages"].items()
            documents = sum(it["documents"] for code, it in trained if self.part_of(code) == target)
            known = KnownTerms.load(self.folder.part(target), documents, hyper)
            self._targets[target] = known, self.scorer(target)
        known, scorer = self._targets[target]
        analyzers = self.reader(language).analyzer, self.reader(target).analyzer
        words = WordList.of(part, self.thesaurus, *analyzers)
        return TranslatedScorer(Lexicon(words, known), scorer, target)

    def check(self, language: str) -> None:
        """Load, with checks, all that is stored for a language."""
        name = self.part_of(language)
        own, corpus, lexicon = (
            self.folder.part(it).checked(concepts=len(self.thesaurus))
            for it in (name, f"corpus-{name}", f"lexicon-{language}")
        )
        for part, kind in product((self.folder.part(), own, lexicon), SHARED_HYPERPARAMETERS):
            part.checked().hyperparameters(kind)
        if language in self._report["languages"] or "+" in route_name(self._report, language):
            method_named(self._report["method"]).load(own, self.thesaurus, self.reader(language))
            corpus.load("corpus", CorpusSummary)
        elif own.arrays:
            own.load("labels", ThesaurusScorer)
        if lexicon.arrays:
            lexicon.load("lexicon", WordList)
        if self.adapts:
            self.folder.part().checked().hyperparameters(AdaptationHyperparameters)
            self._longer(language, checked=True)
        if (letterhead := self.folder.part(f"letterhead-{language}")).arrays:
            letterhead.checked().load("letterhead", Letterhead)

    def _scorer_of_route(self, name: str, language: str) -> Scorer:
        if name == "corpus":
            return self.scorer(language)
        if name == "thesaurus":
            part = self.folder.part(language)
            return ThesaurusScorer.of(part, self.thesaurus, self.reader(language).analyzer)
        lexicon = self._report["lexicons"][language]
        translated = self.translated(language, lexicon["into"])
        if not lexicon["own_share"]:
            return translated
        return BlendedScorer(self.scorer(language), translated, lexicon["own_share"])
