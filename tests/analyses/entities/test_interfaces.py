import json
from io import BytesIO

import pytest

from temos.shared.analyses.entities.examples import read_examples
from temos.shared.analyses.entities.rule_files import parse_rules
from temos.shared.analyses.entities.saved_rules import plain_rules
from temos.shared.core.documents import Document
from temos.shared.core.errors import InputError
from tests.conftest import on_both_databases
from tests.support.work import work_off

API = "/api/v1/projects/demo/entities"
PAGE = "/projects/demo/entities"
TEXT = "😀 On 3 May 2021\r\nMr Ortega paid EUR 1 500 to the Harbour Authority."


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def ships():
    rows = []
    for name in ["Zorvex", "Quillan", "Baltrum", "Okeanis", "Veltra", "Dromund"] * 90:
        text = f"The crew of the vessel {name} was paid on day {len(rows)}."
        entity = {"start": 23, "end": 23 + len(name), "label": "ship"}
        rows.append({"text": text, "language": "en", "entities": [entity]})
    return jsonl(*rows)


@pytest.fixture
def run(cli, tmp_path):
    def run(*rows, **options):
        (tmp_path / "in.jsonl").write_text(jsonl(*rows))
        arguments = ["--format", "jsonl", "--language", "en"]
        for name, content in options.items():
            path = tmp_path / {"rules": "rules.txt", "labelled": "labelled.jsonl"}[name]
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            arguments += [f"--{name}", path]
        return cli("entities", tmp_path / "in.jsonl", *arguments)

    return run


def spans(result, text):
    entities = json.loads(result.stdout.splitlines()[0])["entities"]
    return [(text[it["start"] : it["end"]], it["label"]) for it in entities]


def test_offsets_are_in_the_text_as_given_and_its_own_entities_are_not_read(run):
    result = run({"id": "a", "text": TEXT, "entities": [{"start": 0, "end": 1, "label": "PER"}]})
    assert spans(result, TEXT) == [
        ("3 May 2021", "DATE"),
        ("Mr Ortega", "PER"),
        ("EUR 1 500", "SUM"),
        ("the Harbour Authority", "ORG"),
    ]


def test_names_fold_across_documents(run):
    texts = ["Tai perduota Aplinkos ministerijai.", "Tai sprendė Aplinkos ministerija."]
    lines = run(*({"text": it, "language": "lt"} for it in texts)).stdout.splitlines()
    assert [json.loads(it)["entities"][0]["name"] for it in lines] == ["Aplinkos ministerija"] * 2


def test_a_failed_document_keeps_its_line(run):
    result = run({"id": "a", "text": 5}, {"id": "b", "text": "nothing here"})
    first, second = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, first["id"], second["entities"]) == (1, "a", [])
    assert "line 1" in first["error"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_rules_as_editors_save_them(run, encoding):
    text = "They boarded Žalgiris at night."
    rules = "# ships\r\n\r\nship : Žalgiris ;\r\n".encode(encoding)
    assert spans(run({"text": text}, rules=rules), text) == [("Žalgiris", "SHIP")]


def test_examples_teach_a_new_label_and_own_rules_still_hold(run):
    text = "The crew of the vessel Mirabex was paid, and they liked Tuna Bay."
    result = run({"text": text}, labelled=ships(), rules="SHIP: Tuna Bay")
    assert spans(result, text) == [("Mirabex", "SHIP"), ("Tuna Bay", "SHIP")]


@pytest.mark.parametrize(
    ("entities", "cause"),
    [
        (None, "must be a list"),
        ([[0, 2, "PER"]], "whole numbers"),
        ([{"start": 0, "end": 99, "label": "PER"}], "0 to 99 is no span"),
        ([{"start": 0, "end": 2, "label": "a:b"}], "the label 'a:b'"),
        ([{"start": n, "end": 4, "label": "PER"} for n in (0, 1)], "overlap"),
    ],
)
def test_a_bad_example_is_named(run, entities, cause):
    result = run({"text": TEXT}, labelled=jsonl({"id": "r7", "text": "Anna", "entities": entities}))
    assert result.exit_code
    assert "labelled.jsonl, document r7" in result.stderr
    assert cause in result.stderr


def test_offsets_may_have_passed_through_a_table():
    entities = [{"start": "4", "end": 8.0, "label": "per"}]
    document = Document("1", "Ask Anna", language="en", metadata={"entities": entities})
    assert read_examples([("a.jsonl", [document])])["en"][0].entities == [(4, 8, "PER")]


def read_rules(text):
    plain = plain_rules(text)
    assert plain_rules(plain) == plain
    return parse_rules(plain)


def test_rules_that_were_stored_keep_their_meaning():
    stored = "ORG: Oak, Inc.\nLOC: A,B; Riga\tAda"
    assert [entry for _, entry in parse_rules(stored)] == ["Oak, Inc.", "A,B", "Riga", "Ada"]


def test_rules_may_be_pasted_from_a_spreadsheet():
    assert read_rules("LOC: Lie\u0300ge\0\tRiga") == [("LOC", "Liège"), ("LOC", "Riga")]


@pytest.mark.parametrize(
    "text",
    [
        "# Ours, all\nORG:\xa0Seimas; *\xa0agency,,",
        "ORG: Seimas, * agency",
        "ORG:,Seimas,* agency\n,,",
        "sep=;\n* agency;ORG: Seimas",
        '"ORG: Seimas; * agency";;',
        "Our names;\n;\nORG: Seimas; * agency",
        'Rule,Notes\nORG: Seimas,"Seen, by Ada"\nORG: * agency,New',
        "Label;Source;Name\nORG:;Ada;Seimas\nORG:;;* agency",
    ],
)
def test_rules_as_spreadsheets_save_them(text):
    assert read_rules(text) == [("ORG", "Seimas"), ("ORG", "* agency")]


@pytest.mark.parametrize("text", ["ORG: Oak, Inc.;", '"ORG: Oak, Inc.",', '"ORG: Oak, Inc."'])
def test_a_name_may_have_a_comma(text):
    assert read_rules(text) == [("ORG", "Oak, Inc.")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ORG: Seimas, Europol", "line 1: put semicolons"),
        ("ORG: Seimas; Europol\tseen", "line 1: 'seen' may be a note"),
        ('"ORG: Seimas; Europol",seen', "line 1: 'seen' may be a note"),
        ("ORG: Seimas;Seen\nLOC: Riga;Seen", "line 2: 'Seen' may be a note"),
        ("ORG: Seimas,seen in May", "line 1: 'seen in May' may be a note"),
        ("ORG Seimas\nLOC: Riga", "line 1: write a label"),
    ],
)
def test_rules_that_read_two_ways_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_rules(text)


def test_the_job_folds_names_and_feeds_the_page_and_the_facet(service, demo, send, client):
    texts = ["Tai sprendė Aplinkos ministerija.", "Tai perduota Aplinkos ministerijai.", "Nieko."]
    send(demo, {"a.jsonl": jsonl(*({"text": it, "language": "lt"} for it in texts))})
    assert client.post(PAGE).status_code == 303
    work_off(service)
    [found] = client.get(f"{API}?label=org").json["items"]
    assert (found["name"], found["documents"]) == ("Aplinkos ministerija", 2)
    assert "Aplinkos ministerijai" in client.get(PAGE).text
    hits = client.get("/api/v1/projects/demo/search?entity=ORG:Aplinkos ministerija").json
    assert hits["total"] == 2
    assert "has changed since" not in client.get(PAGE).text
    send(demo, {"b.txt": TEXT})
    assert "has changed since" in client.get(PAGE).text


@on_both_databases
def test_a_project_keeps_its_rules_and_examples(service, demo, send, client):
    send(demo, {"a.txt": "The crew of the vessel Mirabex was paid, and they liked Tuna Bay."})
    client.post(f"{PAGE}/rules", data={"rules": "LOC: Nowhere"})
    assert client.put(f"{API}/rules", json={"rules": "PORT: Tuna Bay"}).status_code == 200
    assert "line 2" in client.put(f"{API}/rules", json={"rules": "\nTuna"}).json["detail"]
    assert client.get(f"{API}/rules").json == {"rules": "PORT: Tuna Bay"}
    for url in (API, PAGE):
        client.post(f"{url}/examples", data={"files": (BytesIO(ships().encode()), "ships.jsonl")})
    client.post(API)
    work_off(service)
    assert client.get(f"{API}/examples").json == {"examples": {"en": 540}}
    found = {(it["label"], it["name"]) for it in client.get(API).json["items"]}
    assert found == {("SHIP", "Mirabex"), ("PORT", "Tuna Bay")}
    assert "PORT: Tuna Bay" in client.get(f"{PAGE}/rules").text
    assert client.delete(f"{API}/examples").status_code == 204
    assert client.get(f"{API}/examples").json == {"examples": {}}


def test_in_a_browser(service, demo, send, page, accessible):
    send(demo, {"a.txt": f"{TEXT} They liked Tuna Bay."})
    page.goto(f"{PAGE}/rules")
    page.get_by_label("Rules", exact=True).fill("<b>")
    page.get_by_role("button", name="Save").click()
    assert "line 1" in page.inner_text("main")
    page.get_by_label("Rules", exact=True).fill("PORT: Tuna Bay")
    page.get_by_role("button", name="Save").click()
    accessible(page)
    page.goto(PAGE)
    page.get_by_role("button", name="Find entities").click()
    work_off(service)
    page.goto(PAGE)
    accessible(page)
    page.get_by_role("link", name="PORT", exact=True).click()
    assert page.locator("tbody a").all_inner_texts() == ["Tuna Bay"]
