from dataclasses import replace
from random import Random

import pytest

from temos.shared.core.documents import Document

DEMO = "http://example.org/demo/"


def under(letterhead, documents):
    return [
        Document(it.id, f"{it.text} {letterhead}", f"{letterhead}: {it.title}", "en")
        for it in documents
    ]


def share_with(model, documents, name):
    found = [[it.uri for it in one.suggestions if it.assigned] for one in model.index(documents)]
    return sum(DEMO + name in uris for uris in found) / len(found)


@pytest.fixture(scope="module")
def others(corpus):
    return [it for it in corpus if it.language == "en" and DEMO + "banking" not in it.descriptors]


def test_the_issuer_is_no_subject_and_no_other_word_of_it_is_kept(trained, others):
    papers = under("Zorp Banking Fund", others)
    assert share_with(trained([]), papers, "banking") > 0.5
    model = trained([], collection=papers)
    assert share_with(model, papers, "banking") < 0.1
    words = [it["word"] for it in model.report["letterheads"]["en"]]
    assert "banking" in words and "zorp" not in words
    [why] = model.explain(papers[0], [DEMO + "banking"])
    assert "banking" not in [it.word.lower() for it in why.words]
    [why] = model.explain(papers[0], others[0].descriptors[:1])
    assert why.words
    assert [it.title for it in model.index(papers)] == [it.title for it in papers]
    assert trained([], collection=papers[::-1]).id == model.id


def test_a_collection_with_one_topic_keeps_it(trained, others):
    random = Random(0)
    papers = [
        replace(it, title=f"banking {random.choice(it.text.split())}", text=f"banking. {it.text}")
        for it in others
    ]
    assert share_with(trained([], collection=papers), papers, "banking") > 0.9


def test_near_copies_make_no_letterhead(trained, others):
    [act] = under("Zorp Banking Fund", others[:1])
    copies = [replace(act, id=str(n), text=f"{act.text} copy{n}") for n in range(200)]
    assert trained([], collection=copies + others).report["letterheads"] == {}


def test_what_the_corpus_has_learned_is_no_letterhead(trained, corpus):
    headed = [replace(it, title=f"Banking Fund: {it.title}") for it in corpus]
    assert trained(headed, collection=headed).report["letterheads"] == {}
