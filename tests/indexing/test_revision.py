import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from temos.shared.core.documents import Suggestion
from temos.shared.indexing.revision.layer import Experience, ranked
from temos.shared.indexing.revision.lessons import WORD, Lesson, scores_of

URIS = st.sampled_from("abcde")


def words(numbers):
    return np.array([(number, 1) for number in sorted(numbers)], WORD)


@st.composite
def lessons(draw):
    scores = draw(st.dictionaries(URIS, st.floats(0, 1)))
    right = draw(st.sets(URIS))
    rejected, text = draw(st.sets(URIS)) - right, words(draw(st.sets(st.integers(0, 6))))
    return Lesson(text, ranked(scores), right, rejected, is_new=draw(st.booleans()))


def corrected(taught, documents):
    scores = [scores_of(it.suggestions) for it in documents]
    Experience(taught).correct([it.words for it in documents], scores)
    return scores


@settings(max_examples=60)
@given(st.lists(lessons(), min_size=1, max_size=6), st.lists(lessons(), min_size=1, max_size=3))
def test_scores_stay_probabilities_and_do_not_depend_on_other_documents(taught, documents):
    for document, scores in zip(documents, corrected(taught, documents), strict=True):
        assert all(0 <= score <= 1 for score in scores.values())
        [alone] = corrected(taught, [document])
        assert alone == pytest.approx(scores)


def test_a_confirmation_speaks_for_its_own_kind_against_general_rejections():
    sure = [Suggestion("a", 0.95, True)]
    laws = [Lesson(words({0, 1, n, 9 * n}), sure, (), {"a"}, is_new=False) for n in range(10, 31)]
    treaties = [Lesson(words({0, 1, 2, 3, 4}), sure, {"a"}, (), is_new=False)] * 3
    law, treaty = corrected(laws[1:] + treaties, [laws[0], treaties[0]])
    assert law["a"] < 0.3
    assert treaty["a"] > 0.5


@pytest.mark.parametrize(("own_score", "still_counts"), [(0.2, True), (0.7, False)])
def test_a_review_counts_after_a_training_until_the_model_has_learnt_it(own_score, still_counts):
    seen = Lesson(words({0, 1, 2}), ranked({"a": own_score}), {"a"}, (), is_new=False)
    [like] = corrected([seen] * 2, [Lesson(words({0, 1, 2, 3}), ranked({"a": 0.1}), (), ())])
    assert like["a"] > 0.3 if still_counts else like["a"] == 0.1
