"""Small exported models that have every signal and layer between them, and their results."""

import json
import lzma
import shutil
from contextlib import nullcontext
from dataclasses import replace
from io import BytesIO
from unittest.mock import patch

from temos.shared.arrays.storage import Hyperparameters
from temos.shared.core.documents import Document
from temos.shared.formats.reading import read_paths
from temos.shared.indexing.base.archive import pack
from temos.shared.indexing.base.settings import METHODS, TrainingSettings
from temos.shared.indexing.default.signals import SIGNALS
from temos.shared.indexing.model import Model
from temos.shared.indexing.training import train
from temos.shared.operations import demo
from tests.release import samples
from tests.release.samples import CORPUS, DEMO, THESAURUS

LIMIT = 8
LAYERS = {"vectors", "corpus", "lexicon", "longer", "letterhead"}
"""The kinds of part that a model has besides its trained languages."""
ROUTES = {"corpus", "lexicon:en", "corpus+lexicon:en", "thesaurus"}
AS_IF_LARGE = {
    "texts": ("temos.shared.indexing.default.reranker.FEWEST_FOR_PAST", 20),
    "records": ("temos.shared.indexing.default.signals.embeddings.FEWEST_DOCUMENTS", 0),
}
DOCUMENT_FIELDS = "id", "text", "title", "language", "date", "metadata"


def outcomes(model, documents):
    """What must never change of a stored model's work."""
    rows = []
    for document, result in zip(documents, model.index(documents, limit=LIMIT), strict=True):
        explained = model.explain(document, [it.uri for it in result.suggestions[:1]])
        found = [[uri.removeprefix(DEMO), *rest] for uri, *rest in result.suggestions]
        similar = [similar.id for it in explained for similar in it.similar]
        rows.append(
            {"model": model.id, "id": document.id, "route": result.route, "suggestions": found}
            | {"familiarity": result.familiarity, "similar": similar}
        )
    return rows


def write(folder, scratch):
    """Return what the models leave out."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    documents, covered = _documents(), set()
    asked = ({name: getattr(it, name) for name in DOCUMENT_FIELDS} for it in documents)
    _write_lines(folder / "documents.jsonl", asked)
    for name, (corpus, thesaurus, settings) in _trainings(scratch).items():
        with patch(*AS_IF_LARGE[name]) if name in AS_IF_LARGE else nullcontext():
            train(corpus, thesaurus, scratch / name, TrainingSettings("en", **settings))
        pack(scratch / name, archive := BytesIO())
        (folder / f"{name}.tar.xz").write_bytes(lzma.compress(archive.getvalue()))
        model = Model(scratch / name)
        _write_lines(folder / f"{name}.jsonl", rows := outcomes(model, documents))
        covered |= {row["route"] for row in rows} | _contents(model.router.folder.manifest)
    groups = {kind.group for kind in Hyperparameters.__subclasses__()}
    return sorted({*(it.name for it in SIGNALS), *groups, *LAYERS, *ROUTES, *METHODS} - covered)


def _contents(manifest):
    found = {manifest["report"]["method"], *manifest["hyperparameters"]}
    for name, constants in manifest["parts"].items():
        found |= {name.partition("-")[0], *constants, *constants.get("signals", ())}
    return found


def _trainings(scratch):
    few = CORPUS[:45]
    vectors = {"word_vectors": samples.word_vectors(scratch)}
    headed = [
        samples.under_letterhead(it) for it in CORPUS if DEMO + "banking" not in it.descriptors
    ]
    texts = [samples.lengthened(it, 2_500) for it in CORPUS]
    french = [replace(samples.translated(it, "fr"), id=f"fr-{it.id}") for it in CORPUS[::3]]
    abstracts = [samples.with_fields(samples.lengthened(it, 400)) for it in few]
    abstracts += [replace(it, text=f"{it.text} " * 3) for it in french[:15]]
    titles = [replace(it, id=f"{it.id}-{n}", text=f"{n}") for it in few for n in range(12)]
    wording = {
        "parallel_texts": samples.parallel_texts("lt"),
        "stop_words": {"en": ["the", "of", "and", "shall"]},
        "word_forms": {"fr": "prefix"},
        "section_phrases": {"en": {"article": ["rule #"]}},
    }
    return {
        "texts": (texts + french, THESAURUS, wording),
        "records": (abstracts, THESAURUS, vectors),
        "titles": (titles + texts[:20], THESAURUS, {}),
        "classes": ([replace(it, text="") for it in few], samples.classification(), {}),
        "thesaurus": ([], THESAURUS, vectors | {"collection": headed}),
        **{it: (CORPUS, THESAURUS, {"method": it}) for it in METHODS if it != "default"},
    }


def _documents():
    return [
        *(replace(it, id=it.id.rpartition("/")[2]) for it in read_paths([demo.samples_path])),
        *(samples.translated(CORPUS[7], language) for language in ("lt", "fr")),
        samples.with_fields(CORPUS[20]),
        samples.under_letterhead(CORPUS[30]),
        samples.lengthened(CORPUS[40], 8_000),
        Document("title", "", "Pensions and working time", "en", "2010"),
        Document("vectors", "Zorbing plimsoll", language="en"),
        Document(
            "unlike", "My cat sleeps on the piano.\nRule 1\nNo milk after dark.", language="en"
        ),
    ]


def _write_lines(path, rows):
    path.write_text("".join(f"{json.dumps(it, ensure_ascii=False)}\n" for it in rows), "utf-8")
