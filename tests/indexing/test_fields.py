"""What the default method makes of a record's fields."""

import random
from dataclasses import replace

import pytest

from temos.shared.core.documents import Document
from temos.shared.indexing.base.fields import fields_of
from temos.shared.indexing.evaluation.testing import evaluate


def test_a_field_reads_the_same_from_json_and_from_a_table():
    listed = {"Keywords": ["cod", "herring", "cod"], "class": 639, "note": None, "title": "Fish"}
    written = {"keywords ": "cod; herring", "Class": 639.0, "note": " "}
    joined = {"Keywords": "cod", "keywords": "herring", "class": "639", "CLASS": ""}
    for metadata in (listed, written, joined):
        found = fields_of(Document("", "", metadata=metadata))
        assert found == {"keywords": ["cod", "herring"], "class": ["639"]}


@pytest.fixture(scope="module")
def records(thesaurus):
    """Only the series tells the subject."""
    draw, subjects = random.Random(0), thesaurus.descriptors[:10]
    return [
        Document(
            str(n),
            f"Report xq{draw.randrange(30)} zw{n}",
            language="en",
            descriptors=(subjects[n % 10],),
            metadata={"series": f"S{n % 10}", "shelf": draw.randrange(5), "isbn": n},
        )
        for n in range(300)
    ]


def test_it_learns_which_field_tells_the_subject_and_names_it(trained, records, thesaurus):
    model = trained(records[:250])
    assert model.report["fields"][0] == "series" and "isbn" not in model.report["fields"]
    assert evaluate([model], records[250:], thesaurus)["micro_f1"] > 0.95
    [explanation] = model.explain(records[253], records[253].descriptors)
    assert explanation.fields[0][:2] == ("series", "S3")


def test_a_keyword_names_a_descriptor_that_the_corpus_never_used(trained, records, thesaurus):
    def with_keywords(record, uri):
        return replace(record, metadata={"keywords": ["misc", thesaurus.label(uri, "en").upper()]})

    model = trained([with_keywords(it, it.descriptors[0]) for it in records[:100]])
    unused = thesaurus.descriptors[20]
    [result] = model.index([with_keywords(records[200], unused)])
    assert unused in [it.uri for it in result.suggestions[:3]]


def test_a_field_that_gave_the_answer_away_is_not_missed(trained, corpus, thesaurus):
    taught, asked = corpus[::2], corpus[1::2]
    told = trained([replace(it, metadata={"answer": it.descriptors}) for it in taught])
    assert told.report["fields"] == ["answer"]
    plain, without = (evaluate([it], asked, thesaurus) for it in (trained(taught), told))
    assert without["ndcg@5"] > plain["ndcg@5"] - 0.02
    assert without["micro_f1"] > plain["micro_f1"] - 0.04


@pytest.mark.parametrize("size", [1, 5, 30])
def test_odd_fields_and_few_records_break_nothing(trained, records, size):
    odd = {"": "-", "deep": {"a": [None, {"b": 1.5}]}, "long": "word " * 9000, "flag": True}
    model = trained([replace(it, metadata=it.metadata | odd) for it in records[::3][:size]])
    for metadata in ({}, odd, {"series": "unheard of"}):
        asked = replace(records[0], metadata=metadata)
        assert model.index([asked])[0].suggestions
        assert "series" not in [
            it.field for it in model.explain(asked, asked.descriptors)[0].fields
        ]
