import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from temos.shared.batches import collection
from temos.shared.core.documents import Document
from temos.shared.core.errors import InputError
from temos.shared.search import facets
from temos.shared.search.request import Facet, Request, SearchMethod, Weighting
from temos.shared.store.paging import Window
from temos.shared.thesaurus import Concept, Thesaurus
from tests.conftest import on_both_databases
from tests.search.conftest import Library


def counts(results, facet):
    return {count.label: count.documents for count in results.facets[facet]}


@on_both_databases
def test_a_word_finds_its_inflections_and_marks_them(library):
    results = library.results("vessel")
    assert {hit.id for hit in results.hits} == {"cod", "ports"}
    assert [it.text for hit in results.hits for it in hit.snippet if it.marked] in (
        ["Vessels", "vessels"],
        ["vessels", "Vessels"],
    )
    assert results.total == 2
    assert counts(results, Facet.DESCRIPTOR) == {"fisheries": 2, "catch quota": 1}
    assert counts(results, Facet.DOMAIN) == {"56 AGRICULTURE": 2}
    assert counts(results, Facet.YEAR) == {"2020": 2}
    assert counts(results, Facet.BATCH) == {"documents": 2}


def test_counts_are_the_same_whether_few_or_most_documents_match(library):
    most = library.results("vessels banks laivai")
    library.add(*(Document(str(number), "other") for number in range(9)))
    few = library.results("vessels banks laivai")
    assert most.facets == few.facets
    assert counts(most, Facet.DESCRIPTOR) == {"fisheries": 3, "catch quota": 2, "bank": 1}


def test_a_count_is_whole_where_a_segment_reports_only_its_leading_values(empty, monkeypatch):
    monkeypatch.setattr(facets, "SEGMENT_VALUES", 1)
    monkeypatch.setitem(facets._LISTED, Facet.YEAR, 1)
    for years in ([2020, 2020, 2020, 2021], [2021, 2021, 2020]):
        empty.add(*(Document("a", "cod", date=str(year)) for year in years))
        empty.add(*[Document("b", "other")] * 4)
        results = empty.results("cod")
    assert counts(results, Facet.YEAR) == {"2020": 4}


def test_query_syntax(library):
    assert library.ids('"personal data"') == ["who"]
    assert library.ids("„personal data“") == ["who"]
    assert library.ids('"data personal"') == []
    assert library.ids("vessels -cod") == ["ports"]
    assert library.ids('vessels -"Baltic Sea"') == ["ports"]
    assert library.ids("WHO cod") in (["who", "cod"], ["cod", "who"])
    assert library.ids("who cod") == ["cod"]
    assert library.ids("who") == ["who"]
    assert library.ids("fishing") == ["ports"], "publishing only ends as it does"
    assert library.ids("haus") == ["haus"], "an id finds its document"
    assert library.ids("???") == []


def test_operators(library):
    for query, found in {
        "vessels AND cod": "cod",
        "vessels AND lonas": "",
        "cod OR lonas": "cod loans",
        '"Baltic Sea" OR "personal data"': "cod who",
        "fishing vessels OR personal data": "ports who",
        "(cod OR loans) AND vessels": "cod",
        "cod AND ports OR loans": "loans",
        "vessels NOT cod": "ports",
        "vessels AND NOT (cod OR loans)": "ports",
        "vessels -(baltic cod)": "ports",
        "cod OR ports -baltic": "ports",
        "cod OR NOT (vessels OR Miete OR Wohnungsmiete OR laivai)": "cod loans who",
        "vessels -2020": "ports",
        "vessels 2019 - 2020": "cod ports",
        "vessels (cod)": "cod ports",
        "AND cod) OR (": "cod",
        "laivai -maziau": "",
        "vessels -baltik": "cod ports",
    }.items():
        assert sorted(library.ids(query)) == found.split(), query
    with pytest.raises(InputError, match="nested"):
        library.ids("(" * 999 + "cod OR ports")


def test_a_phrase_is_corrected_and_needs_no_diacritics(empty):
    empty.add(
        Document("en", "Imports of sodium cyclamate"),
        Document("apart", "Cyclamate without sodium"),
        Document("lt", "Prieš ribinių verčių nustatymą", language="lt"),
    )
    results = empty.results('"sodium cyclamte"')
    assert (results.corrections, results.total) == ({"cyclamte": "cyclamate"}, 1)
    assert empty.ids('"ribiniu verciu"') == empty.ids('"pries ribiniu verciu"') == ["lt"]


def test_a_word_of_the_collections_language_names_no_foreign_term(service):
    labels = {"plate": {"fi": "levy"}, "bridge": {"cs": "most", "lt": "tiltas"}}
    concepts = [Concept(f"x:{it}", labels={"en": it, **own}) for it, own in labels.items()]
    library = Library(service, Thesaurus.build(concepts))
    library.add(Document("levy", "The levy is the most that is due."))
    named = {it: library.results(it).descriptors for it in ("levy", "most", "tiltas", "bridge")}
    assert [word for word, descriptors in named.items() if descriptors] == ["tiltas", "bridge"]


def test_a_second_year_can_be_chosen_beside_the_first(library):
    results = library.results(filters={Facet.YEAR: ["2019"], Facet.LANGUAGE: ["en"]})
    assert (results.total, counts(results, Facet.YEAR)) == (1, {"2019": 1, "2020": 2})


def test_filters(library):
    def ids(**filters):
        return sorted(library.ids(filters={Facet(name): it for name, it in filters.items()}))

    assert ids(descriptor=["x:fisheries"]) == ["cod", "menkė", "ports"]
    assert ids(descriptor=["Fisheries", "žvejybos kvota"]) == ["cod", "menkė"]
    assert ids(domain=["56"]) == ids(domain=["agriculture"]) == ["cod", "menkė", "ports"]
    assert ids(year=["2019", "2021"]) == ["loans", "menkė"]
    assert ids(language=["LT"], batch=[library.batch]) == ["menkė"]
    with pytest.raises(InputError, match="no descriptor 'whales'"):
        ids(descriptor=["whales"])
    results = library.results("cod", filters={Facet.YEAR: ["1999"]})
    assert [(it.value, it.documents, it.chosen) for it in results.facets[Facet.YEAR]] == [
        ("1999", 0, True),
        ("2020", 1, False),
    ]


@on_both_databases
def test_entities_become_a_facet(library):
    [hit] = library.results("cod").hits
    with library.service.database.write() as session:
        found = {hit.document_id: ["LOC:Baltic Sea"], 999: ["LOC:Gone"]}
        collection.set_entities(session, library.project.id, found)
    assert counts(library.results(), Facet.ENTITY) == {"Baltic Sea": 1}
    assert library.ids(filters={Facet.ENTITY: ["LOC:Baltic Sea"]}) == ["cod"]


def test_a_descriptors_name_finds_its_documents_in_every_language(library):
    for name in (
        "catch quota",
        "Total allowable catch",
        "zvejybos kvota",
        "catch quotas",
        "cacth quota",
    ):
        results = library.results(name)
        assert {hit.id for hit in results.hits} == {"cod", "menkė"}, name
        assert [named.uri for named in results.descriptors] == ["x:quota"]
    assert set(library.ids("žuvininkystė")) == {"cod", "menkė", "ports"}
    assert library.ids("election") == ["loans"], "a word of the collection is no slip for electron"


def test_missing_diacritics_and_typing_errors(library):
    assert library.ids("sautuvas") == library.ids("sautuvai") == library.ids("maziau") == ["menkė"]
    for typed, meant, found in [
        ("lonas", "loans", "loans"),
        ("Baltik", "baltic", "cod"),
        ("brotection", "protection", "who"),
        ("prsonl", "personal", "who"),
    ]:
        results = library.results(typed)
        assert results.corrections == {typed.lower(): meant}
        assert [hit.id for hit in results.hits] == [found]
    assert library.ids("sand") == [], "a dictionary word is no slip for land"


def test_the_more_frequent_of_equally_near_words_is_chosen(empty):
    texts = ["zorbat", "zorbit", "zorbit"]
    empty.add(*(Document(str(number), text) for number, text in enumerate(texts)))
    assert empty.results("zorbut").corrections == {"zorbut": "zorbit"}


def test_compounds_and_their_parts_find_each_other(library):
    assert library.ids("Miete") == ["haus", "rent"]
    assert library.ids("Hafenwohnung", method=SearchMethod.SPLIT)[0] == "haus"
    assert set(library.ids("Wohnung", method=SearchMethod.SPLIT)) == {"haus", "rent"}
    assert library.ids("Wohnung", method=SearchMethod.STEMS) == ["haus"]


def test_an_uploader_learns_nothing_of_other_batches(library):
    library.add(Document("mine", "Herring vessels", date="2005"), owner_id=7)
    results = library.results("vessels", owner_id=7)
    assert [hit.id for hit in results.hits] == ["mine"]
    assert (results.total, counts(results, Facet.YEAR)) == (1, {"2005": 1})
    assert not results.facets[Facet.DESCRIPTOR]
    assert library.results("Baltik", owner_id=7).corrections == {}
    assert library.results("hering", owner_id=7).corrections == {"hering": "herring"}
    assert library.ids("catch quota", owner_id=7) == library.ids("cod", owner_id=7) == []
    hidden = library.results(filters={Facet.BATCH: [library.batch]}, owner_id=7)
    assert counts(hidden, Facet.BATCH) == {library.batch: 0, "documents": 1}
    assert library.search.with_descriptor("x:quota", Window(), owner_id=7) == (0, [])
    assert library.search.like_descriptors({"x:quota": 1}, 9, Request(owner_id=7)) == []


@pytest.mark.parametrize("weighting", Weighting)
def test_every_method_ranks_the_fuller_match_first(library, weighting):
    for method in SearchMethod:
        assert library.ids("baltic vessels", method=method, weighting=weighting) == ["cod", "ports"]


def test_neighbouring_words_and_titles_count(empty):
    empty.add(
        Document("apart", "data on ships, cars, roads and protection"),
        Document("together", "data protection on ships, cars and roads"),
        Document("titled", "on ships, cars and roads", "Data protection"),
    )
    assert empty.ids("data protection") == ["titled", "together", "apart"]


def test_feedback_finds_documents_without_the_query_word(library):
    assert library.ids("cod") == ["cod"]
    assert library.ids("cod", feedback=True) == ["cod", "ports"]


def test_pages_past_the_reranked_pool_neither_repeat_nor_skip(empty):
    empty.add(*(Document(str(number), "tax " + "rate " * (number % 9)) for number in range(260)))
    pages = [empty.ids("tax", window=Window(number, 100)) for number in (1, 2, 3)]
    assert sorted(int(id_) for page in pages for id_ in page) == list(range(260))
    scores = [score for _, score in empty.search.ranked(Request("tax"), 1000)]
    assert scores == sorted(scores, reverse=True)
    assert len(empty.search.document_ids(Request("tax"))) == 260


def test_a_snippet_comes_from_deep_in_a_long_text(empty):
    empty.add(Document("long", "Filler words. " * 9000 + "A narwhal surfaced. " + "More. " * 99))
    snippet = empty.results("narwhals").hits[0].snippet
    assert [it.text for it in snippet if it.marked] == ["narwhal"]
    assert len("".join(it.text for it in snippet)) < 250


def test_an_empty_project_and_limits(empty):
    assert empty.results("anything").total == empty.results().total == 0
    with pytest.raises(InputError, match="at most 2000 characters"):
        empty.results("a" * 2001)
    with pytest.raises(InputError, match="first 10000 hits"):
        empty.results("a", Window(1001, 10))


PIECES = ['"', "-", " ", "cod", "the", "Wohnungsmiete", "ﷺ", "𝔞𐐷", "3094/86", "(", "\\", "\u0301"]
PIECES += [")", " AND ", " OR ", " NOT "]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=8).map("".join),
    st.sampled_from(SearchMethod),
    st.booleans(),
)
def test_any_query_gets_an_answer(library, text, method, feedback):
    results = library.results(text, method=method, feedback=feedback)
    assert results.total == len(results.hits)
    assert all(hit.score >= 0 for hit in results.hits)


def test_a_chosen_value_that_no_match_has_is_listed_with_none(library):
    years = library.results("vessels", filters={Facet.YEAR: ["2020", "2019"]}).facets[Facet.YEAR]
    assert [(it.value, it.documents) for it in years] == [("2020", 2), ("2019", 0)]


def test_bytes_that_are_not_utf_8_are_refused(library):
    typed = "menkė".encode("cp1257").decode(errors="surrogateescape")
    for options in ({"text": typed}, {"filters": {Facet.ENTITY: [typed]}}):
        with pytest.raises(InputError, match="UTF-8"):
            library.results(**options)
