"""Compares word forms in each language by how well BM25 retrieves with them.

python -m benchmarks.word_forms [LANGUAGE...]
"""

import gzip
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from scipy import sparse

from benchmarks.data import DATA, EUROVOC
from shared.errors import InputError
from shared.language.analyzer import Analyzer, AnalyzerOptions, Tokens, term_hash
from shared.language.compounds import LINKING_LETTERS, CompoundSplitter
from shared.language.ngrams import character_ngrams
from shared.language.word_forms import WordForm, default_form
from shared.thesaurus import Thesaurus
from shared.thesaurus.reading import read_thesaurus_path

NEWS = DATA / "other" / "parallel"
Features = Callable[[Tokens], tuple[NDArray[np.int64], NDArray[np.uint64]]]


class Task(NamedTuple):
    documents: list[str]
    queries: list[str]
    answers: list[set[int]]


def rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) as lines:
        return [orjson.loads(line) for line in lines]


def halves(groups: Sequence[Sequence[str]]) -> Iterator[Task]:
    """Every second item of a group is a query, and the others are the document it should find."""
    for half in (0, 1):
        queries = [(item, at) for at, group in enumerate(groups) for item in group[1 - half :: 2]]
        documents = ["\n".join(group[half::2]) for group in groups]
        yield Task(documents, [item for item, _ in queries], [{at} for _, at in queries])


def tasks(language: str, thesaurus: Thesaurus) -> list[list[Task]]:
    """Sentences find their news story, labels their microthesaurus, and labels their acts."""
    stories = [row["text"].splitlines() for row in rows(NEWS / f"ntrex-{language}.jsonl.gz")]
    fields: dict[str, list[str]] = {}
    for uri in thesaurus.descriptors:
        for field in thesaurus.microthesauri(uri)[:1]:
            fields.setdefault(field, []).append(thesaurus.label(uri, language))
    found = [list(halves(stories)), list(halves(list(fields.values())))]
    path = DATA / "eurovoc" / "acquis22" / f"{language}.jsonl.gz"
    if path.exists():
        acts = [row for row in rows(path) if row.get("descriptors")]
        uris = sorted({uri for act in acts for uri in act["descriptors"]} & {*thesaurus.uris})
        answers = [{at for at, act in enumerate(acts) if uri in act["descriptors"]} for uri in uris]
        labels = [thesaurus.label(uri, language) for uri in uris]
        found.append([Task([act["text"] for act in acts], labels, answers)])
    return found


def terms(tokens: Tokens) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
    return np.arange(len(tokens.first_tokens) + 1), tokens.hashes[tokens.first_tokens]


def terms_and_parts(tokens: Tokens) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
    counts = Counter(dict(zip(tokens.words, np.bincount(tokens.word_ids).tolist(), strict=True)))
    splitter = CompoundSplitter(tokens.analyzer.language, counts)
    parts = [sorted({word, *splitter.split(word)}) for word in tokens.words]
    stems = tokens.analyzer.terms([part for word in parts for part in word])
    return np.cumsum([0, *map(len, parts)]), np.fromiter(map(term_hash, stems), np.uint64)


def reciprocal_rank(task: Task, analyzer: Analyzer, features: Features) -> float:
    tokens = analyzer.analyze(task.documents + task.queries)
    bounds, hashes = features(tokens)
    columns = np.unique(hashes, return_inverse=True)[1]
    by_word = sparse.csr_array((np.ones(len(columns)), columns, bounds))
    words = sparse.csr_array((tokens.content.astype(float), tokens.word_ids, tokens.bounds))
    counts = words @ by_word
    documents, queries = counts[: len(task.documents)].tocoo(), counts[len(task.documents) :]
    lengths = documents.sum(axis=1)
    idf = np.log((len(lengths) + 1) / (np.bincount(documents.col) + 0.5))
    damping = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())
    documents.data *= idf[documents.col] / (documents.data + damping[documents.row])
    scores = (queries @ documents.T).toarray()
    best = np.array([row[[*right]].max() for row, right in zip(scores, task.answers, strict=True)])
    return float(np.mean(1 / (scores >= best[:, None]).sum(axis=1)))


def score(found: list[list[Task]], language: str, form: WordForm, features: Features) -> str:
    try:
        analyzer = Analyzer(language, AnalyzerOptions(form))
    except InputError:
        return ""
    means = [np.mean([reciprocal_rank(t, analyzer, features) for t in kind]) for kind in found]
    return f"{100 * np.mean(means):.1f}"


def main() -> None:
    thesaurus = read_thesaurus_path(EUROVOC)
    print("| language | default |", " | ".join(WordForm), "| 5-grams | default, compounds split |")
    print("|---" * (len(WordForm) + 4) + "|")
    for language in sys.argv[1:] or sorted(path.name[6:8] for path in NEWS.iterdir()):
        found, default = tasks(language, thesaurus), default_form(language)
        cells = [score(found, language, form, terms) for form in WordForm]
        cells.append(score(found, language, WordForm.WORD, lambda t: character_ngrams(t, 5)))
        splits = language in LINKING_LETTERS
        cells.append(score(found, language, default, terms_and_parts) if splits else "")
        print(f"| {language} | {default} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
