import gc
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from temos.shared.core.documents import Suggestion
from temos.shared.core.errors import UnavailableError
from temos.shared.operations import demo
from temos.shared.thesaurus import Concept, Kind, Thesaurus, parts, term_index, tree
from temos.shared.thesaurus.reading import read_thesaurus_path
from temos.shared.thesaurus.releases import compare, follow
from temos.shared.thesaurus.rollup import roll_up

D = "http://example.org/demo/"
EV = "http://eurovoc.europa.eu/"


@pytest.fixture(scope="module")
def thesaurus():
    return read_thesaurus_path(demo.thesaurus_path)


def concept(number, label, **others):
    return Concept(f"{EV}{number}", labels={"en": label}, **others)


def retired(number, label, *successors):
    return concept(
        number, label, kind=Kind.DEPRECATED, replaced_by=[f"{EV}{n}" for n in successors]
    )


@pytest.mark.parametrize(
    "spelling",
    [
        "http://eurovoc.europa.eu/5181",
        " <https://eurovoc.europa.eu/5181/> ",
        "5181",
        "5181.0",
        "eurovoc:5181",
        "Data  Protection",
        "data security",
        "secrecy",
        "7",
    ],
)
def test_spellings_of_a_descriptor(spelling):
    thesaurus = Thesaurus.build(
        [
            concept(5181, "data protection", alt_labels={"en": ["data security"]}),
            concept(6, "computer", alt_labels={"en": ["data protection"]}),
            retired(7, "secrecy", 5181),
        ]
    )
    assert thesaurus.resolve(spelling) == EV + "5181"


@pytest.mark.parametrize("spelling", ["", "<>", "http://other.org/vat", D + "10", "10", "zebra"])
def test_what_names_no_descriptor(thesaurus, spelling):
    assert thesaurus.resolve(spelling) is None


def test_commas_separate_labels_unless_they_belong_to_one():
    thesaurus = Thesaurus.build([concept(1, "oil"), concept(2, "gas"), concept(3, "oil, crude")])
    assert thesaurus.resolve_all("oil, gas") == [EV + "1", EV + "2"]
    assert thesaurus.resolve_all("oil, crude") == [EV + "3"]
    assert thesaurus.resolve_all("oil, olive") == []


def test_a_shared_label_is_never_guessed():
    same = Thesaurus.build(concept(number, "other") for number in range(3_000))
    assert same.resolve("other") is None
    assert len(same.complete("oth", "en")) == 10
    assert compare(same, Thesaurus.build([concept(0, "other")])).replaced == {}
    friends = Thesaurus.build([concept(1, "pain"), Concept(EV + "2", labels={"fr": "pain"})])
    assert [friends.resolve("pain", code) for code in (None, "fr")] == [None, EV + "2"]


def test_bytes_of_another_version_are_refused(thesaurus):
    assert Thesaurus.from_bytes(thesaurus.to_bytes()).uris == thesaurus.uris
    with pytest.raises(UnavailableError):
        Thesaurus.from_bytes(thesaurus.to_bytes().replace(b"1", b"9", 1))


def test_what_a_release_changes():
    labels = ["kept", "renamed", "split", "merged", "dropped", "chained", "circular"]
    old = Thesaurus.build(concept(number, label) for number, label in enumerate(labels))
    new = Thesaurus.build(
        [
            concept(0, "kept", alt_labels={"en": ["merged"]}, broader=[EV + "1"]),
            concept(1, "new name"),
            retired(2, "split", 8, 9),
            retired(5, "chained", 2),
            retired(6, "circular", 7),
            retired(7, "back", 6),
            concept(8, "one half"),
            concept(9, "other half"),
        ]
    )
    changes, halves = compare(old, new), [EV + "8", EV + "9"]
    assert changes.added == halves
    assert changes.removed == [EV + "4", EV + "6"]
    assert changes.replaced == {EV + "2": halves, EV + "3": [EV + "0"], EV + "5": halves}
    assert (changes.relabelled, changes.moved) == ([EV + "1"], [EV + "0"])
    assert follow([EV + n for n in "0324"], changes.replaced) == [EV + n for n in "0894"]


def test_scores_roll_up(thesaurus):
    suggestions = [
        Suggestion(D + "waste", 0.6, True),
        Suggestion(D + "vat", 0.5, False),
        Suggestion(D + "energy", 0.5, False),
    ]
    assert roll_up(thesaurus, suggestions, Kind.DOMAIN) == [
        (D + "20", 0.6, True),
        (D + "10", 0.75, False),
    ]
    assert len(roll_up(thesaurus, suggestions, Kind.MICROTHESAURUS)) == 3


@pytest.mark.parametrize(
    ("typed", "language", "first"),
    [
        ("zvejybos kv", "lt", "fishing-quota"),
        ("ŽVEJYBA", "lt", "fisheries"),
        ("peche", "fr", "fisheries"),
        ("aide d’etat", "fr", "state-aid"),
        ("quota fish", "en", "fishing-quota"),
        ("vat", "en", "vat"),
        ("forest", "de", "forest"),
        (D + "waste", "en", "waste"),
    ],
)
def test_type_ahead(thesaurus, typed, language, first):
    assert thesaurus.complete(typed, language)[0].uri == D + first


def test_type_ahead_finds_names_by_their_initials():
    labels = "Ukraine", "United Kingdom", "used kerosene", "United States of America"
    made = Thesaurus.build(concept(number, label) for number, label in enumerate(labels))
    found = {
        typed: [it.label for it in made.complete(typed, "en")]
        for typed in ("UK", "U.K.", "uk", "USA")
    }
    assert found["UK"] == ["United Kingdom", "Ukraine"] == found["uk"][::-1]
    assert (found["U.K."][0], found["USA"]) == ("United Kingdom", [labels[3]])


def test_type_ahead_offers_descriptors_only(thesaurus):
    assert [thesaurus.complete(typed, "en") for typed in ("turnover", "economy", " ")] == [[]] * 3


def test_the_tree_reaches_every_descriptor(thesaurus):
    reached, waiting = set(), tree.children(thesaurus, None)
    assert waiting == [D + "10", D + "20", D + "30"]
    while waiting:
        reached.add(uri := waiting.pop())
        waiting += tree.children(thesaurus, uri)
    assert reached >= set(thesaurus.descriptors)
    assert tree.path(thesaurus, D + "vat") == [D + "10", D + "1010", D + "taxation"]


def test_a_cycle_ends_the_path():
    cyclic = Thesaurus.build(concept(n, "a", broader=[f"{EV}{1 - n}"]) for n in (0, 1))
    assert tree.path(cyclic, EV + "0") == [EV + "1"]


def test_stored_indexes_answer_as_fresh_ones_and_stay_out_of_a_model(thesaurus, monkeypatch):
    plain = thesaurus.to_bytes()
    stored = Thesaurus.from_bytes(thesaurus.to_bytes(indexed=True))
    expected = thesaurus.complete("kvot", "lt"), tree.branch(thesaurus, None, "fr")
    monkeypatch.delattr(term_index, "_terms")
    monkeypatch.delattr(tree, "_roots")
    assert all(expected)
    assert (stored.complete("kvot", "lt"), tree.branch(stored, None, "fr")) == expected
    assert stored.to_bytes() == plain


def test_nothing_keeps_a_thesaurus_that_was_searched():
    searched = Thesaurus.build([concept(1, "oil")])
    assert searched.complete("oi", "en") and tree.branch(searched, None, "en")
    reference = weakref.ref(searched)
    del searched
    gc.collect()
    assert reference() is None


@given(
    st.lists(st.text("aáb -", min_size=1, max_size=6), min_size=1, max_size=20),
    st.text("aáb ", min_size=1, max_size=4),
)
def test_type_ahead_finds_just_the_terms_with_all_the_typed_words(labels, typed):
    made = Thesaurus.build(concept(number, label) for number, label in enumerate(labels))
    keys, [key] = term_index.fold(labels), term_index.fold([typed])
    having = [it for it in keys if key and all(word in it for word in key.split())]
    found = term_index.fold([it.label for it in made.complete(typed, "en", limit=100)])
    assert sorted(found) == sorted(having)
    assert key not in having or found[0] == key


def test_a_corpus_label_needs_its_diacritics_and_signs():
    made = Thesaurus.build([concept(1, "sää"), concept(2, "C++"), concept(3, "C")])
    found = [made.resolve(it) for it in ("SÄÄ", "saa", "c++", "c")]
    assert found == [EV + "1", None, EV + "2", EV + "3"]


def test_initials_pass_over_short_words_of_any_alphabet():
    made = Thesaurus.build([concept(1, "Организация за сигурност")])
    assert [it.uri for it in made.complete("ОС", "en")] == [EV + "1"]


def test_a_long_thesaurus_answers_a_search_from_slices(monkeypatch):
    monkeypatch.setattr(parts, "_LONG_LIST", 2)
    monkeypatch.setattr(parts, "_ITEMS_A_SLICE", 2)
    concepts = [
        Concept(f"urn:{n}", labels={"en": f"fish {n}"}, alt_labels={"en": [f"cod {n}"]})
        for n in range(5)
    ]
    whole = Thesaurus.build(concepts)
    stored = Thesaurus.from_bytes(whole.to_bytes(indexed=True))
    assert stored.complete("cod", "en") == whole.complete("cod", "en")
    assert not {"uris", "labels/en"} & stored.parts._decoded.keys()
