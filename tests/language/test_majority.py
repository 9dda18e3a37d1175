from temos.shared.core.documents import Document
from temos.shared.language.majority import main_language, settle_languages


def test_a_title_alone_tells_the_language():
    title = "Règlement sur la protection de la morue et du hareng dans les eaux de la mer Baltique"
    documents = [Document("1", "", title)]
    assert main_language(documents) == "fr"
    settle_languages(documents, "en")
    assert documents[0].language == "fr"
