import textwrap
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from temos.shared.analyses.entities import sample
from temos.shared.analyses.entities.folding import Folder
from temos.shared.analyses.entities.passages import Entity
from temos.shared.analyses.entities.rule_files import parse_rules
from temos.shared.analyses.entities.tagger import Tagger
from temos.shared.core.errors import InputError

rules_only = cache(Tagger)


def found(tagger, text):
    return [f"{label}:{text[start:end]}" for start, end, label in tagger.tag(text)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "by J. van Dijk, of Acme Tools GmbH", ["PER:J. van Dijk", "ORG:Acme Tools GmbH"]),
        ("en", "see Regulation (EC) No 1/2003", ["ACT:Regulation (EC) No 1/2003"]),
        ("en", "on 3 and 19 May 2017", ["DATE:3 and 19 May 2017"]),
        ("en", "the President of the Council", ["ORG:the Council"]),
        ("en", "the Ministry of Trade and Tourism", ["ORG:the Ministry of Trade and Tourism"]),
        ("en", "the EU legislature and Frigo Sur, S.A.", ["LOC:EU", "ORG:Frigo Sur, S.A."]),
        ("en", "A. Identification\n2. B. Packaging\nF. ITALY", ["LOC:ITALY"]),
        ("en", "B. LENIHAN\nsigned by A. Young", ["PER:B. LENIHAN", "PER:A. Young"]),
        ("en", "for P. Sciarra SpA", ["ORG:P. Sciarra SpA"]),
        ("en", "law of the European Union", ["ORG:the European Union"]),
        ("lt", "Per metus Europos Sąjunga", ["ORG:Europos Sąjunga"]),
        ("en", "THESE GRAINS ALSO BELONG TO THIS GROUP", []),
        ("en", "I. Introduction", []),
        ("lt", "nuo 2004 m. gegužės 1 d. Kaune", ["DATE:2004 m. gegužės 1 d.", "LOC:Kaune"]),
        ("lt", "Valstybinei mokesčių inspekcijai", ["ORG:Valstybinei mokesčių inspekcijai"]),
        ("lt", "UAB „Tomo baldai“ gavo 5 mln. eurų", ["ORG:UAB „Tomo baldai“", "SUM:5 mln. eurų"]),
        ("lt", "Patvirtinti Lietuvos banko taisykles", ["ORG:Lietuvos banko"]),
        ("en", "under A. For cereals", []),
        ("lt", "pagal įstatymo Nr. IX-2135", ["ACT:įstatymo Nr. IX-2135"]),
    ],
)
def test_rules(language, text, expected):
    assert found(rules_only(language), text) == expected


def test_own_rules_add_names_heads_and_cues_and_take_names_away():
    tagger = Tagger("en", "ORG: eBay; * Guild\nPER: Judge *\nNONE: Jordan\nDRUG: aspirin")
    text = "so eBay told Judge Amato, Jordan and a Weavers Guild"
    assert found(tagger, text) == ["ORG:eBay", "PER:Judge Amato", "ORG:Weavers Guild"]
    assert found(tagger, "they sold aspirin") == ["DRUG:aspirin"]


def test_the_collection_explains_abbreviations_and_surnames():
    tagger = Tagger("en")
    tagger.learn_short_names(["Mr Quintanar heads the Harbour Agency (HBA)."])
    assert found(tagger, "so HBA told Quintanar") == ["ORG:HBA", "PER:Quintanar"]


def test_the_field_finds_a_name_that_its_rules_do_not():
    surnames = [start + end for start in ("Kov", "Petr", "Nov", "Bel") for end in ("ski", "enko")]
    texts = [f"it was represented by A. {name}, acting as agent" for name in surnames]
    text, tagger = "it was represented by Zubenko, acting as agent", Tagger("en")
    assert found(tagger, text) == []
    tagger.train(texts)
    assert found(tagger, text) == ["PER:Zubenko"]


@pytest.mark.parametrize(
    ("language", "forms", "name"),
    [
        ("lt", ["Europos Sąjungos", "EUROPOS SĄJUNGAI"], "Europos Sąjunga"),
        ("lt", ["Lietuvos banko", "Lietuvos banko", "Lietuvos bankas"], "Lietuvos bankas"),
        ("lt", ["J. Žvirgždausko", "J. Žvirgždausko", "J. Žvirgždauskas"], "J. Žvirgždauskas"),
        ("en", ["The HARBOUR AGENCY", "the Harbour\xa0Agency’s"], "Harbour Agency"),
    ],
)
def test_forms_fold_into_one(language, forms, name):
    folder = Folder(rules_only(language).names)
    [key] = {folder.add(form, Entity(0, len(form), "ORG")) for form in forms}
    assert folder.names()[key].name == name


def test_a_wife_is_not_her_husband():
    stems = rules_only("lt").names.stems
    assert stems("Kazlauskui") == stems("Kazlauskas") != stems("Kazlauskienė")


def test_the_sample_is_bounded_and_ignores_order(monkeypatch):
    monkeypatch.setattr(sample, "_CHARACTERS", 600)
    texts = [f"by Mr Zq{first}{second}" for first in "abcdefghij" for second in "abcdefghij"]

    def learned(order):
        drawn = sample.TextSample()
        for text in order:
            drawn.add("en", text)
        return drawn.tagger("en", "", {}).names.short

    assert learned(texts) == learned(reversed(texts))
    assert len(learned(texts)) == 60


_WORDS = ["Mr", "A", ".", "(", ")", "ECB", "of", "the", "Bank", "1 May", "2001", "„", "“", "\n"]
_WORDS += ["UAB", ",", "S.A.", "van", "-", "ir", "and", "taryba", "x " * 9, "EUR", "Paris"]


@given(
    st.sampled_from(["en", "lt", "und"]), st.lists(st.sampled_from(_WORDS) | st.text(max_size=4))
)
def test_entities_are_ordered_spans_of_any_text(language, words):
    text = " ".join(words)
    entities = rules_only(language).tag(text)
    assert all(0 <= start < end <= len(text) for start, end, _ in entities)
    assert all(first.end <= second.start for first, second in pairwise(entities))


@given(st.text("AB:;* .#\n\x85é", max_size=20))
def test_any_rules_are_refused_by_line_or_can_be_used(text):
    try:
        rules = parse_rules(text)
    except InputError as error:
        assert "line" in str(error)
    else:
        assert all(rules_only("en").names.stems(entry.strip("* ")) for _, entry in rules)


def test_a_persons_names_fold_unless_two_people_share_them():
    def people(*forms):
        folder = Folder(rules_only("en").names)
        keys = [folder.add(form, Entity(0, len(form), "PER")) for form in forms]
        return [folder.names()[key].name for key in keys]

    assert people("J. L. DEMARTY", "DEMARTY", "Mr Jean-Luc Demarty") == ["DEMARTY"] * 3
    assert people("H.-D. Berg", "H.D. Berg", "H. Berg") == ["H. Berg"] * 3
    for apart in (["John Berg", "Jane Berg", "J. Berg", "Berg"], ["Mr Berg", "Mrs Berg"]):
        assert people(*apart) == apart


def test_hard_wrapping_splits_no_name_and_a_list_is_not_joined():
    tagger = Tagger("en")

    def names(text):
        return [" ".join(text[start:end].split()) for start, end, _ in tagger.tag(text)]

    said = "On 3 May 2021 the European Central Bank wrote to Mr Ortega, who lives in Portugal"
    prose = " ".join(f"{said}{' and has done so for long' * n}." for n in range(1, 6))
    assert len(names(prose)) == 20
    for width in range(48, 100, 3):
        assert names(textwrap.fill(prose, width)) == names(prose)
    listed = [f"Ministry of Agriculture and Rural {it}" for it in ("Development", "Improvement")]
    assert names("\n".join(listed * 3)) == listed * 3
