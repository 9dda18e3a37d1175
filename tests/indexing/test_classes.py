"""The default method with a classification."""

import pytest

from temos.shared.core.documents import Document
from temos.shared.indexing.default.listed_terms import index_terms, note_clauses
from temos.shared.thesaurus.reading import read_thesaurus_path

CLASSES = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:c7 a skos:Concept; skos:notation "7"; skos:prefLabel "Leisure"@en .
:c71 a skos:Concept; skos:notation "71"; skos:prefLabel "Games"@en; skos:broader :c7;
    skos:altLabel "Crosswords (71+)"@en, "Bridge (cards)"@en .
:c72 a skos:Concept; skos:notation "72"; skos:prefLabel "Sports"@en; skos:broader :c7;
    skos:scopeNote "Also orienteering, ski jumping"@en; skos:historyNote "Was in 79"@en .
:c73 a skos:Concept; skos:notation "73"; skos:prefLabel "Music"@en; skos:broader :c7 .
"""
TITLES = {"c71": "Chess openings", "c72": "Football tactics", "c73": "Violin sonatas"}


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    path = tmp_path_factory.mktemp("classes") / "classes.ttl"
    path.write_text(CLASSES)
    return read_thesaurus_path(path)


def test_index_terms_lose_only_their_notation_and_notes_give_their_clauses(classes, thesaurus):
    assert classes.is_classification and not thesaurus.is_classification
    assert {term for _, term in index_terms(classes, "en")} == {"Crosswords", "Bridge (cards)"}
    assert [term for _, term in note_clauses(classes, "en")] == ["Also orienteering", "ski jumping"]


def test_a_class_is_found_by_a_part_of_an_index_term_or_of_a_note(trained, classes):
    corpus = [
        Document(f"{name}-{n}", "", f"{title} {n}", descriptors=(f"http://example.org/{name}",))
        for name, title in TITLES.items()
        for n in range(4)
    ]
    asked = [Document("", "", it, "en") for it in ("Megacrosswordbook", "Skiorienteers")]
    results = trained(corpus, classes).index(asked)
    assert [it.suggestions[0].uri[-3:] for it in results] == ["c71", "c72"]
