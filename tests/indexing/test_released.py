"""Stored models give the results that they gave, whatever the code's defaults have become.

`released/` has, for each release, models that it trained on the demo corpus and exported, with its
results. `python -m tests.release` makes them. Never make them again once that release is out.
"""

import io
import json
import lzma
from dataclasses import asdict
from pathlib import Path

import pytest
from xxhash import xxh3_64_hexdigest

from temos.shared.arrays.storage import Hyperparameters
from temos.shared.core.documents import Document
from temos.shared.indexing import labels
from temos.shared.indexing.base import format_1
from temos.shared.indexing.base.settings import METHODS
from temos.shared.indexing.default.signals import SIGNALS
from temos.shared.indexing.lexicon.cognates import sound_keys
from temos.shared.indexing.model import Model
from temos.shared.language.analyzer import Analyzer
from temos.shared.language.stop_words import general_stop_words
from temos.shared.projects.model_import import open_export
from tests.release.models import outcomes

RELEASED = Path(__file__).with_name("released")
GROUPS = Hyperparameters.__subclasses__()


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


DOCUMENTS = [Document(**row) for row in rows(RELEASED / "0.1.0" / "documents.jsonl")]


def changed(value):
    if isinstance(value, tuple):
        return tuple(map(changed, value))
    if isinstance(value, bool):
        return not value
    return type(value)(value // 2 + 1) if isinstance(value, int | float) else value


@pytest.fixture
def change_defaults(monkeypatch):
    def change():
        for kind in GROUPS:
            monkeypatch.setattr(kind.__init__, "__defaults__", changed(kind.__init__.__defaults__))
            for name, value in asdict(kind()).items():
                monkeypatch.setattr(kind, name, value, raising=False)
        monkeypatch.setitem(labels.hyperparameters.OWN, "constant", 0.0)

    return change


@pytest.mark.parametrize(
    "export", sorted(RELEASED.glob("*/*.tar.xz")), ids=lambda it: f"{it.parent.name}-{it.name}"
)
def test_a_released_model_keeps_its_id_and_its_results(export, tmp_path, change_defaults):
    change_defaults()
    model = open_export(export.name, io.BytesIO(lzma.decompress(export.read_bytes())), tmp_path)
    documents = [Document(**row) for row in rows(export.with_name("documents.jsonl"))]
    expected = rows(export.with_name(export.name.replace(".tar.xz", ".jsonl")))
    for now, then in zip(outcomes(model, documents), expected, strict=True):
        # Another processor may round the last decimal the other way.
        assert now == then | {
            "suggestions": [
                [uri, pytest.approx(score, abs=1.5e-4), assigned]
                for uri, score, assigned in then["suggestions"]
            ],
            "familiarity": pytest.approx(then.get("familiarity"), abs=0.011),
        }


@pytest.mark.parametrize("method", METHODS)
def test_new_defaults_change_a_new_training_but_no_stored_model(
    method, trained, corpus, change_defaults, monkeypatch
):
    model = trained(corpus, method=method)
    before = model.index(DOCUMENTS)
    change_defaults()
    assert trained(corpus, method=method).index(DOCUMENTS) != before
    # A model of today needs nothing from the table of format 1 either.
    monkeypatch.setitem(format_1.TABLE, "hyperparameters", {})
    monkeypatch.setattr("temos.shared.indexing.default.ensemble.SIGNALS", SIGNALS[::-1])
    assert Model(model.folder).index(DOCUMENTS) == before


def test_every_constant_has_a_value_for_the_models_that_are_older_than_it():
    table = format_1.TABLE["hyperparameters"]
    assert len({kind.group for kind in GROUPS}) == len(GROUPS)
    for kind in GROUPS:
        assert kind.group not in table or table[kind.group].keys() == asdict(kind()).keys()


def test_what_no_model_records_is_as_it_was():
    """A change here gives stored models other results, so they must be able to keep the old way."""
    letters = "".join(map(chr, [*range(0xC0, 0x250), *range(0x386, 0x460)]))
    sample = " ".join(f"{it.title}\n{it.text}" for it in DOCUMENTS) + letters
    [expected] = rows(RELEASED / "0.1.0" / "analysis.jsonl")
    found = {"sounds": sound_keys(sample.lower().split())}
    for name in ("commonplaces", "formulae"):
        lines = Path(labels.__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
        found[name] = [line.split()[0] for line in lines if not line.startswith("#")]
    for language in expected.keys() - found.keys():
        words = sorted(general_stop_words(language))
        tokens = Analyzer(language, stop_words=()).analyze([sample, " ".join(words)])
        found[language] = [words, tokens.hashes.tolist(), tokens.flags.tolist()]
    digests = {name: xxh3_64_hexdigest(json.dumps(it).encode()) for name, it in found.items()}
    assert digests == expected
