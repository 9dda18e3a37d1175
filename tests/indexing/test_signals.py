"""What every signal must do. A new one is tested here as soon as it is listed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pytest

from temos.shared.arrays.sparse import CsrMatrix
from temos.shared.arrays.storage import Bundle
from temos.shared.arrays.types import Floats
from temos.shared.core.documents import Document
from temos.shared.core.errors import InputError
from temos.shared.indexing.base.batch import Reader
from temos.shared.indexing.base.entries import entries_of
from temos.shared.indexing.base.method import LabelledCorpus
from temos.shared.indexing.base.splits import Split
from temos.shared.indexing.default.ensemble import Ensemble
from temos.shared.indexing.default.signal import Signal
from temos.shared.indexing.default.signals import SIGNALS
from temos.shared.indexing.default.training_set import TrainingSet
from temos.shared.indexing.model import Model

READER, HELD_OUT = Reader("en"), np.arange(76, 89)
FRENCH = {"fr": Reader("fr")}
ODD = [Document("", "the"), Document("", "Xyzzy 1/2", date="1900"), Document("", "cod " * 900)]
# The vector signal learns nothing, and has tests of its own.
LEARNERS = [kind for kind in SIGNALS if kind.name != "vectors"]
every_signal = pytest.mark.parametrize("kind", LEARNERS, ids=lambda kind: kind.name)


@pytest.fixture(scope="module", autouse=True)
def embedded_however_few_and_classified():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("temos.shared.indexing.default.signals.embeddings.FEWEST_DOCUMENTS", 0)
        patch.setattr("temos.shared.thesaurus.Thesaurus.is_classification", property(bool))
        yield


@pytest.fixture(scope="module")
def corpus(corpus):
    """Two languages and a field, so that every signal takes part."""
    return [
        replace(it, language="en" if n % 9 else "fr", metadata={"series": it.descriptors[0]})
        for n, it in enumerate(corpus)
    ]


@pytest.fixture(scope="module")
def model(trained, corpus):
    return trained(corpus)


def fitted(documents, thesaurus):
    sets = [[thesaurus.positions[uri] for uri in it.descriptors] for it in documents]
    truth, unsure = (CsrMatrix.of_sets(it, len(thesaurus)) for it in (sets, [[]] * len(sets)))
    with ThreadPoolExecutor(1) as pool:
        split = Split(HELD_OUT, HELD_OUT, [HELD_OUT])
        entries = [*entries_of(documents, "en")]
        corpus = LabelledCorpus(entries, truth, unsure, split, thesaurus, READER, pool, FRENCH)
        gatherers = {kind.name: step for kind in SIGNALS if (step := kind.gatherer(corpus))}
        training = TrainingSet.read(corpus, None, gatherers)
        return training, Ensemble.fit(training, HELD_OUT)


@pytest.fixture(scope="module")
def fit(corpus, thesaurus):
    return fitted(sorted(corpus, key=lambda it: it.date), thesaurus)


def given_for(fit, documents):
    (training, ensemble), batch = fit, READER.read(documents)
    years = ensemble.years(batch)
    return ensemble.input(batch, training.vocabulary, years, training.corpus.thesaurus)


def features(fit, signal, documents):
    ensemble = replace(fit[1], signals=fit[1].signals | {signal.name: signal})
    given = given_for(fit, documents)
    candidates = ensemble.candidates(given)
    found, shape = signal.features(given, candidates), candidates.descriptors.shape
    return {name: np.broadcast_to(values, shape).tolist() for name, values in found.items()}


def stored(fit, signal):
    return Bundle().save("vocabulary", fit[0].vocabulary).save(signal.name, signal)


def checked(fit, part):
    training = fit[0]
    sizes = {"terms": len(training.vocabulary), "documents": len(training.years)}
    return part.checked(concepts=training.truth.width, **sizes)


@every_signal
def test_it_proposes_descriptors_of_the_thesaurus(fit, corpus, thesaurus, kind):
    proposals = fit[1].signals[kind.name].propose(given_for(fit, corpus + ODD))
    if proposals is not None:
        assert (proposals.dtype, len(proposals)) == (np.int32, len(corpus + ODD))
        assert thesaurus.suggestible[proposals[proposals != -1]].all()


@every_signal
def test_its_features_are_finite_its_own_and_recorded(fit, corpus, model, kind):
    others = {name: features(fit, signal, corpus + ODD) for name, signal in fit[1].signals.items()}
    own = others.pop(kind.name)
    assert own and np.isfinite([*own.values()]).all()
    assert not any(own.keys() & other.keys() for other in others.values())
    recorded = model.router.folder.manifest["parts"]["en"]
    assert kind.name in recorded["signals"] and own.keys() <= set(recorded["features"])


@every_signal
def test_no_document_affects_the_features_of_another(fit, corpus, kind):
    signal, documents = fit[1].signals[kind.name], corpus[:3] + ODD
    together = features(fit, signal, documents)
    for row, document in enumerate(documents):
        assert features(fit, signal, [document]) == {n: [it[row]] for n, it in together.items()}


@every_signal
def test_it_learns_nothing_from_the_descriptors_of_held_out_documents(fit, corpus, thesaurus, kind):
    documents = [entry.document() for entry in fit[0].corpus.entries]
    for number in HELD_OUT:
        documents[number] = replace(documents[number], descriptors=corpus[0].descriptors)
    misled, asked = fitted(documents, thesaurus), documents[HELD_OUT[0] :]
    changed, same = (features(fit, it[1].signals[kind.name], asked) for it in (misled, fit))
    assert changed == same


@every_signal
def test_it_is_the_same_after_saving_and_loading(fit, corpus, kind):
    signal = fit[1].signals[kind.name]
    loaded = checked(fit, stored(fit, signal)).load(kind.name, kind)
    assert features(fit, loaded, corpus) == features(fit, signal, corpus)


@every_signal
def test_each_of_its_arrays_is_checked(fit, kind):
    part = stored(fit, fit[1].signals[kind.name])
    for name, array in part.arrays.items():
        if name.startswith(kind.name) and array.size > 1:
            damaged = replace(part, arrays=part.arrays | {name: array[..., None]})
            with pytest.raises(InputError, match="does not fit"):
                checked(fit, damaged).load(kind.name, kind)


@dataclass(frozen=True)
class Rarity(Signal):
    name = "rarity"
    uses: Annotated[Floats, "concepts"]

    @classmethod
    def fit(cls, training, used):
        return cls(training.truth.only(used).transpose().lengths.astype(np.float32))

    def features(self, given, candidates):
        return {"rarity": 1 / (1 + self.uses[candidates.descriptors])}


def test_listing_a_signal_is_enough_and_leaves_stored_models_alone(trained, corpus, model):
    before = model.index(corpus[:9])
    SIGNALS.append(Rarity)
    try:
        new = trained(corpus)
        assert new.router.folder.manifest["parts"]["en"]["features"][-1] == "rarity"
        assert new.index(corpus[:9]) != before == Model(model.folder).index(corpus[:9])
    finally:
        SIGNALS.remove(Rarity)
