import random
from dataclasses import replace

import numpy as np
import pytest

from temos.shared.core.documents import Document
from temos.shared.core.errors import InputError
from temos.shared.formats.reading import read_paths
from temos.shared.indexing.base import batch
from temos.shared.indexing.base.entries import entries_of
from temos.shared.indexing.base.splits import Split
from temos.shared.indexing.base.words import SpeltWords
from temos.shared.indexing.default import svm
from temos.shared.indexing.evaluation.testing import evaluate
from temos.shared.thesaurus.reading import read_thesaurus_path
from tests.support.data import DEV, EUROVOC

DEMO = "http://example.org/demo/"
VAT, BANKING = DEMO + "vat", DEMO + "banking"


def scores(model, text):
    [result] = model.index([Document("a", text, language="en")])
    return {uri: score for uri, score, _ in result.suggestions}


def test_the_same_corpus_gives_the_same_model_in_any_order_on_any_cores(
    trained, corpus, monkeypatch
):
    monkeypatch.setattr(batch, "BATCH_DOCUMENTS", 7)
    monkeypatch.setattr(svm, "EXAMPLES_PER_TASK", 100)
    first = trained(corpus).id
    assert trained(corpus[::-1], cores=3).id == first
    assert trained(corpus[1:]).id != first


def test_the_report_measures_the_newest_documents(model, corpus):
    part = model.report["languages"]["en"]
    held = [one for one, found in zip(corpus, model.held_out(corpus), strict=True) if found]
    assert part["documents"] == len(corpus)
    assert len(held) == part["quality"]["documents"] > 10
    assert min(one.date for one in held) == part["held_out_since"]
    assert max(one.date for one in corpus if one not in held) <= part["held_out_since"]
    assert model.has_seen([replace(corpus[0], id="other"), Document("a", "new")]).tolist() == [1, 0]


def test_the_report_does_not_flatter_a_model_that_can_only_memorise(trained, corpus, thesaurus):
    draw = random.Random(0)
    noise = [replace(one, descriptors=(draw.choice(thesaurus.descriptors),)) for one in corpus]
    copies = [replace(one, id=f"copy-{one.id}", date="1990") for one in noise]
    assert trained(noise + copies).report["quality"]["ndcg@5"] < 0.35


@pytest.mark.parametrize("size", [40, 12_000])
def test_copies_stay_on_one_side_of_every_split(size):
    documents = [Document(str(n), f"text {n // 2}", date=str(1980 + n % 37)) for n in range(size)]
    split = Split.of([*entries_of(documents, "en")])
    assert set(split.tested) <= set(split.newest) <= set(split.folds[0])
    for part in (split.tested, split.newest, *split.folds):
        assert np.array_equal(np.sort(part ^ 1), part)


@pytest.mark.parametrize("size", [0, 1, 2, 5, 12])
def test_a_few_documents_do_not_drown_the_labels(trained, corpus, size):
    others = [one for one in corpus if VAT not in one.descriptors][:size]
    found = scores(trained(others), "Act on value added tax\nValue added tax is due each month.")
    assert max(found, key=found.get) == VAT
    assert found[VAT] > 0.4


def test_an_unsure_descriptor_counts_neither_for_nor_against(trained, corpus):
    text = "Zebra ledgers\nZebra ledgers are kept by a bank for its loans and deposits."
    extra = [Document(f"z{n}", f"{text} Copy {n}.", descriptors=(VAT,)) for n in range(8)]
    against, unsure, sure = (
        scores(trained(corpus + [replace(one, **change) for one in extra]), text).get(BANKING, 0)
        for change in ({}, {"unsure": (BANKING,)}, {"descriptors": (VAT, BANKING)})
    )
    assert against < unsure < sure


def test_short_titles_match_by_parts_of_words(trained):
    titles = {VAT: "arvonlisävero", BANKING: "talletuspankki"}
    corpus = [
        Document(f"{uri}{n}", f"{word} {n}", descriptors=(uri,))
        for uri, word in titles.items()
        for n in range(10)
    ]
    found = scores(trained(corpus), "keskuspankkitalletukset")
    assert max(found, key=found.get) == BANKING


def test_dates_tell_which_of_two_habits_a_document_follows(trained, corpus):
    """The indexers gave acts on zebras one descriptor until 1999, and another from 2010."""
    habits = {
        year: VAT if year < 2000 else BANKING for year in (*range(1990, 2000), *range(2010, 2020))
    }
    acts = [
        Document(
            f"z{year}-{n}",
            f"Zebra ledgers, part {year % 10}{n}.",
            date=str(year),
            descriptors=(uri,),
        )
        for year, uri in habits.items()
        for n in range(30)
    ]
    asked = [
        Document("a", "Zebra ledgers are kept.", language="en", date=str(year)) for year in habits
    ]

    def share_right(documents):
        results = zip(trained(documents).index(asked), habits.values(), strict=True)
        return np.mean([result.suggestions[0].uri == uri for result, uri in results])

    assert share_right(corpus + acts) > 0.8
    assert share_right([replace(it, date=None) for it in corpus + acts]) == 0.5


def test_titles_in_one_language_stay_apart_from_texts_in_another(trained, corpus):
    finnish = [
        Document(f"fi{n}", f"Laki {word} {n}", language="fi", descriptors=(uri,))
        for uri, word in ((VAT, "verosta"), (BANKING, "pankista"))
        for n in range(6)
    ]
    model = trained(corpus + finnish)
    assert model.trained_languages == {"en": len(corpus), "fi": 12}
    assert model.report["languages"]["fi"]["part"] == "fi"
    [result] = model.index([Document("a", "Uusi laki pankista", language="fi")])
    assert (result.route, result.suggestions[0].uri) == ("corpus", BANKING)


def test_documents_with_nothing_to_learn_from(trained, corpus):
    useless = [
        Document("a", "text", descriptors=("unknown",)),
        Document("b", "", descriptors=(VAT,)),
    ]
    assert trained(corpus[:9] + useless).report["skipped"] == 2
    with pytest.raises(InputError, match="none of the 2 documents"):
        trained(useless)
    wordless = [Document(str(n), "the " * 200 + "!" * n, descriptors=(VAT,)) for n in range(9)]
    assert BANKING in scores(trained(wordless), "banking")


def test_real_acts(trained, data):
    acts = list(read_paths([DEV]))
    thesaurus = read_thesaurus_path(EUROVOC)
    quality = evaluate([trained(acts[::4], thesaurus)], acts[1::12], thesaurus)
    assert quality["ndcg@5"] > 0.68
    for row in quality["calibration"]:
        assert row["right"] == pytest.approx(row["score"], abs=0.15)


def test_a_title_spells_a_label_inside_a_compound(trained, thesaurus):
    corpus = [Document(str(n), f"arvonlisävero {n}", descriptors=(VAT,)) for n in range(10)]
    model = trained(corpus)
    scorer, label = model.router.scorer("en"), thesaurus.label(BANKING, "en")
    titles = [Document("a", text) for text in (label, f"net{label}", "vero")]
    given = scorer.input(model.router.reader("en").read(titles))
    wanted = np.full((3, 1), thesaurus.positions[BANKING], np.int32)
    whole, inside, absent = (
        scorer.ensemble.signals["spelling"].screen(given, wanted).values["spelt"].ravel()
    )
    assert (whole, absent) == (pytest.approx(1), 0)
    assert 0.5 < inside < 1


def test_a_word_is_spelt_once_however_many_batches_have_it(trained, corpus, monkeypatch):
    monkeypatch.setattr("temos.shared.indexing.base.method.BATCH_DOCUMENTS", 2)
    monkeypatch.setattr("temos.shared.core.batching.GROUPS_AHEAD", 1)
    sparing = trained(corpus[:10])
    monkeypatch.setattr(SpeltWords, "add", lambda *_: None)
    assert trained(corpus[:10]).id == sparing.id
