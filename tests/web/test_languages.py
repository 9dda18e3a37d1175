import ast
import json
import re
from io import BytesIO

import pytest
from babel.messages.pofile import read_po

from benchmarks.routes import routes
from temos.shared.core.errors import located
from temos.shared.core.messages import Message, joined, packed, unpacked
from temos.web.core.languages import CATALOGUES, LANGUAGES
from temos.web.core.messages import sentence_class
from temos.web.locales.extraction import SOURCES, extracted, message_arguments
from tests.conftest import on_both_databases
from tests.support.work import work_off
from tests.web.conftest import QUERY

TRANSLATED = sorted(LANGUAGES.keys() - {"en"})


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return set(re.findall(r"%\(\w+\)\w", text))


def test_every_message_is_translated_with_its_placeholders():
    """After a failure, run `python -m temos.web.locales` and fill in the empty entries."""
    messages = [message for message in extracted() if message.id]
    for language in TRANSLATED:
        with (CATALOGUES / f"{language}.po").open("rb") as file:
            catalogue = read_po(file)
        for message in messages:
            found = catalogue.get(message.id, message.context)
            assert found and all(forms(found.string)), (language, message.id)
            for form in forms(found.string):
                assert placeholders(form) == placeholders(forms(message.id)[-1]), form


@pytest.mark.parametrize(
    ("accepted", "words"),
    [("fr-CH, de;q=0.8", "Se connecter"), ("de, lt;q=0.5", "Prisijungti"), ("de", "Sign in")],
)
def test_pages_follow_the_browsers_language(app, accepted, words):
    assert words in app.test_client().get("/sign-in", headers={"Accept-Language": accepted}).text


def test_a_chosen_language_holds_on_every_page_and_names_the_descriptors(app, stocked, client):
    client.post("/language", data={"language": "lt"})
    page = client.get("/documents/1").text
    assert "žvejybos kvota" in page
    assert "išvertė kalbos modelis" in page
    for route in routes(app, stocked, QUERY):
        if route.is_page and "<footer" in (shown := client.get(route.address).text):
            assert "Atsijungti" in shown, route


def test_refusals_and_failures_from_shared_are_translated(stocked, client):
    client.post("/language", data={"language": "fr"})
    refused = client.post("/api/v1/projects", json={"name": "demo"}).json["detail"]
    assert refused == "un projet nommé 'demo' existe déjà"
    assert "empty.txt: le fichier est vide" in client.get(f"/batches/{stocked['batch']}").text


@on_both_databases
def test_a_stored_failure_is_english_in_results_and_translated_on_a_page(demo, client, upload):
    batch = upload(client, {"rows.jsonl": '{"text": {"elvish": "cod"}}\n'}).json["id"]
    client.post("/language", data={"language": "lt"})
    assert "rows.jsonl, eilutė 1: „elvish“ nėra kalba" in client.get(f"/batches/{batch}").text
    english = 'rows.jsonl, line 1: "elvish" is not a language; write a code such as en or lt'
    assert json.loads(client.get(f"/api/v1/batches/{batch}/results").text)["error"] == english


@on_both_databases
def test_a_jobs_warnings_are_translated_but_not_the_names_in_them(demo, service, client):
    rows = b'{"text": "cod", "descriptors": ["fishing quota", "the disk is full"]}'
    sent = client.post("/api/v1/projects/demo/corpus", data={"files": (BytesIO(rows), "a.jsonl")})
    work_off(service)
    client.post("/language", data={"language": "lt"})
    page = client.get("/projects/demo/corpus").text
    assert "deskriptoriai, kurių nėra tezaure: 1 (the disk is full)" in page
    warnings = client.get(sent.location).json["result"]["warnings"]
    assert warnings == ["descriptors that the thesaurus lacks: 1 (the disk is full)"]


def test_a_corpus_can_take_some_of_a_files_languages(demo, service, client):
    texts = {"de": "Fangquote", "fr": "Quota de pêche", "lt": "Žvejybos kvota"}
    row = json.dumps({"text": texts, "descriptors": ["fishing quota"]}).encode()

    def send(wanted):
        form = {"files": (BytesIO(row), "a.jsonl"), "only_languages": wanted}
        return client.post("/api/v1/projects/demo/corpus", data=form)

    assert '"elvish" is not a language' in send("lt elvish").json["detail"]
    sent = send(["LT; French", ""])
    work_off(service)
    result = client.get(sent.location).json["result"]
    assert (result["added"], result["warnings"]) == (2, ["documents in other languages: 1 (de)"])
    assert 'name="only_languages"' in client.get("/projects/demo/corpus").text


def test_a_validators_complaint_is_translated_with_its_number(demo, client):
    client.post("/language", data={"language": "lt"})
    refused = client.get("/api/v1/projects/demo/batches?per_page=0").json["detail"]
    assert refused == "per_page: Turi būti ne mažiau kaip 1 ir ne daugiau kaip 1\xa0000."


@pytest.mark.parametrize("text", ["100% %(plain)s", "\x1e.txt: empty", '\x1e["id", {}]', ""])
def test_any_text_is_stored_as_it_is(text):
    assert unpacked(packed(text)) == text
    assert unpacked(packed(located("no text", text, 3))) == located("no text", text, 3)


def test_only_a_message_that_opens_with_a_word_gets_a_capital(app):
    with app.test_request_context():
        assert sentence_class(located("no text", line=3))
        assert sentence_class(joined([Message("no text"), "acts.csv"]))
        assert not sentence_class(located("no text", "acts.csv"))
        assert not sentence_class(Message("%(account)s has no role", account="ona"))


def test_no_message_is_made_with_an_f_string():
    """Its wording would have no id, whether it is passed at once or through a variable."""

    def is_composed(node):
        if isinstance(node, ast.IfExp):
            return is_composed(node.body) or is_composed(node.orelse)
        parts = node.values if isinstance(node, ast.JoinedStr) else []
        return any(isinstance(it, ast.Constant) and re.search("[a-z]{2}", it.value) for it in parts)

    found = set()
    for path in (path for folder in SOURCES for path in folder.rglob("*.py")):
        for statement in ast.parse(path.read_bytes()).body:
            variables = {
                ast.unparse(node.targets[0])
                for node in ast.walk(statement)
                if isinstance(node, ast.Assign) and is_composed(node.value)
            }
            found |= {
                f"{path}:{argument.lineno}"
                for argument in message_arguments(statement)
                if is_composed(argument) or getattr(argument, "id", None) in variables
            }
    assert not found
