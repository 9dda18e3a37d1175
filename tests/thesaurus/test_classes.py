from temos.shared.core.documents import Indexed, Suggestion
from temos.shared.core.results import result_line
from temos.shared.thesaurus import Thesaurus
from temos.shared.thesaurus.concepts import Concept

MARKS = "5", "58", "581", "582", "59"


def scheme(notation=str):
    return Thesaurus.build(
        Concept(
            f"urn:x:{mark}",
            notation=notation(mark),
            labels={"en": f"class {mark}"},
            broader=[f"urn:x:{mark[:-1]}"] if mark[1:] else [],
        )
        for mark in MARKS
    )


def line(thesaurus, scores, excluded=()):
    suggestions = [Suggestion(f"urn:x:{mark}", score, True) for mark, score in scores.items()]
    return result_line(Indexed("a", "en", "", suggestions), None, thesaurus, excluded)


def test_an_unsure_class_comes_with_the_narrowest_sure_one_above_it():
    found = line(scheme(), {"581": 0.4, "582": 0.35, "59": 0.2})
    assert [it["notation"] for it in found["descriptors"]] == ["581", "582", "59"]
    assert (found["broader"]["notation"], found["broader"]["score"]) == ("58", 0.75)
    assert line(scheme(), {"581": 0.4, "59": 0.35})["broader"]["notation"] == "5"
    assert line(scheme(), {"581": 0.4, "582": 0.35}, {"urn:x:58"})["broader"]["notation"] == "5"
    assert "broader" not in line(scheme(), {"581": 0.9, "582": 0.05})
    assert "broader" not in line(scheme(), {"581": 0.3, "582": 0.1})


def test_the_ids_of_a_thesaurus_are_no_class_marks():
    found = line(scheme(lambda mark: str(MARKS.index(mark) + 1)), {"581": 0.4, "582": 0.35})
    assert "broader" not in found
    assert "notation" not in found["descriptors"][0]
