from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from temos.shared.core.documents import Document
from temos.shared.indexing.adaptation.hyperparameters import AdaptationHyperparameters
from temos.shared.indexing.adaptation.passages import LONGEST_SENTENCE, passages
from temos.shared.indexing.base.entries import entries_of
from temos.shared.indexing.default.dates import date_all, training_years

DEMO, HYPER = "http://example.org/demo/", AdaptationHyperparameters()
LETTER = Document(
    "letter",
    "Good morning!\n\nI hope that this finds you well, and that you can help me with a question.\n"
    "My uncle has a boat, and says that the fishing quota for cod has been cut again this year. "
    "He wonders who sets the catch limits for each fishing vessel, and where he may read them. "
    "Nobody in our village could tell us, so we thought of writing to you. With our best wishes.",
    language="en",
)


def assigned(model, document):
    [result] = model.index([document])
    return {it.uri.removeprefix(DEMO) for it in result.suggestions if it.assigned}


@pytest.fixture(scope="module")
def titles(corpus):
    return [replace(it, text="") for it in corpus]


def test_a_corpus_of_titles_finds_the_subject_of_a_letter(trained, titles):
    model = trained(titles)
    assert "fishing-quota" in assigned(model, LETTER)
    others = [titles[0], replace(LETTER, text=LETTER.text * 50), titles[1]]
    assert model.index([*others, LETTER])[-1] == model.index([LETTER])[0]


def test_a_late_passage_explains_what_it_suggested(trained, titles):
    late = "The catch of cod by each vessel is cut."
    letter = replace(LETTER, text="I hope that this finds you and all yours well. " * 8 + late)
    model, quota = trained(titles), DEMO + "fishing-quota"
    [why] = model.explain(letter, [quota])
    assert why.passages[0].text == late[:-1] and why.similar[0].similarity > 0.3
    assert all(letter.text[a:b].lower() == it.word for it in why.words for _, a, b in it.spans)


def test_a_corpus_of_full_texts_cuts_no_passages(trained, corpus):
    for times, cuts in ((1, True), (20, False)):
        router = trained([replace(it, text=it.text * times) for it in corpus]).router
        book = router.reader("en").read([replace(LETTER, text=LETTER.text * 500)])
        assert bool(router.passages_of("en", book)) == cuts


def test_a_few_full_texts_beside_titles_teach_what_no_title_says(trained, titles, corpus):
    random, words = Random(0), LETTER.text.split()[:14]
    many = [replace(it, id=f"{it.id}-{number}") for it in titles for number in range(3)]

    def letter(number, topic, *uris):
        text = " ".join(random.choices(words, k=200) + [topic] * 5)
        return Document(str(number), text, language="en", descriptors=uris)

    own = [letter(n, "zorp", DEMO + "banking") for n in range(12)]
    own += [letter(n, "quux", DEMO + "education") for n in range(12, 24)]
    model = trained(many + own)
    assert model.router.adapted("en").longer
    results = model.index([letter(98, "zorp"), letter(99, "quux")])
    assert [it.suggestions[0].uri for it in results] == [DEMO + "banking", DEMO + "education"]


def test_a_one_sided_corpus_leaves_other_matters_to_the_thesaurus(trained, corpus):
    fish = [it for it in corpus if DEMO + "fishing-quota" in it.descriptors]
    copies = [
        replace(it, id=f"{it.id}-{n}", text=f"{it.text} {n}") for it in fish for n in range(12)
    ]
    model, vat = trained(copies), replace(corpus[0], descriptors=())
    familiar, foreign = model.index([fish[0], vat])
    assert familiar.familiarity > 0.8 > 0.3 > foreign.familiarity
    assert "vat" in assigned(model, vat) and "fishing-quota" not in assigned(model, vat)
    assert trained([]).index([vat])[0].familiarity is None


@given(st.text("ab .!\n", max_size=400), st.integers(1, 300), st.integers(1, 3000))
def test_passages_are_few_short_and_from_the_text(words, repeats, usual):
    text = "x" + words * repeats
    found = passages(Document("", text), usual, True, HYPER)
    assert 0 < len(found) <= HYPER.most_passages
    longest = max(usual, HYPER.shortest_passage) + LONGEST_SENTENCE
    assert all(it.title.strip() and it.title in text and len(it.title) <= longest for it in found)


def test_passages_reach_the_end_of_a_book():
    book = " ".join(f"This is the sentence with the number {n} in it." for n in range(50_000))
    assert int(passages(Document("", book), 50, True, HYPER)[-1].title.split()[7]) > 40_000


def test_undated_documents_get_the_years_that_indexing_gives_them():
    dated = [Document("", "text", date=date) for date in ("2001", "2010-05-01")]
    undated = [Document("", text) for text in ("Act of 2005", "Agenda 2050", "No year")]
    date_all(found := [*entries_of(dated + undated, "en")])
    assert [it.date for it in found] == ["2001", "2010-05-01", "2005", "2010", "2010"]
    assert training_years(found[:2]).tolist() == [2001, 2010]
    date_all(hardly_dated := [*entries_of(dated + undated * 10, "en")])
    assert hardly_dated[-1].date is None and not training_years(hardly_dated).any()
