"""No keystroke is lost: in a real browser, on a bad line, and after the sign-in has expired."""

import itertools
import json
import re
import socket
import time

from playwright.sync_api import expect
from sqlalchemy import func, select

from temos.shared.accounts import credentials
from temos.shared.store.tables.reviews import Review
from tests.conftest import on_both_databases
from tests.review.test_desk import press, verdicts
from tests.support.web_fixtures import follow_link

LATENCY = 0.3
ROUNDS = 2
PATIENCE = {"timeout": 60_000}


def spoil_the_line(app):
    """Delay all requests. Of the scripts' calls, one in four is lost: it, or else its answer."""
    serve, calls, lost = app.wsgi_app, {}, []

    def badly(environ, start_response):
        time.sleep(LATENCY)
        if environ.get("HTTP_ACCEPT") != "application/json":
            return serve(environ, start_response)
        kind = environ["REQUEST_METHOD"], environ["PATH_INFO"].rpartition("/")[2]
        number = next(calls.setdefault(kind, itertools.count()))
        if number % 4:
            return serve(environ, start_response)
        if number % 8 == 0:
            list(serve(environ, lambda *_: None))
        lost.append(kind)
        environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        raise ConnectionError

    app.wsgi_app = badly
    return lost


def open_document(page):
    expect(page.locator("#desk:not([inert])")).to_be_visible(**PATIENCE)
    return int(re.search(r"/documents/(\d+)/", page.url)[1])


@on_both_databases
def test_three_indexers_on_a_bad_line(service, demo, send, app, site, new_page, member, link_for):
    text = "The fishing quota for cod is halved. Vessels shall record each catch."
    rows = (json.dumps({"id": str(number), "text": text}) for number in range(3 * ROUNDS))
    send(demo, {"acts.jsonl": "\n".join(rows)})
    pages = {name: new_page(site) for name in ("ona", "jonas", "rasa")}
    for name, page in pages.items():
        follow_link(page, link_for(member("indexer", name=name), site))
    lost, typed = spoil_the_line(app), {}
    for page in pages.values():
        page.evaluate("setTimeout(() => location.assign('/projects/demo/review/next'))")
    for _ in range(ROUNDS):
        desks = {name: open_document(page) for name, page in pages.items()}
        assert len({*desks.values(), *typed}) == len(typed) + 3
        for name, page in pages.items():
            first, *rest = page.locator(".line[data-assigned] strong").all_text_contents()
            press(page, "5", "g", "a")
            page.keyboard.type("tax")
            given = dict.fromkeys(rest, "good") | {first: "bad", "taxation": "unsure"}
            typed[desks[name]] = name, given | {"income tax": "added"}
            press(page, "Enter", "4", "a")
            page.keyboard.type("in")
        for name, page in pages.items():
            offered = page.get_by_role("option").or_(page.locator(".type-ahead small:not(:empty)"))
            expect(offered.first).to_be_visible(**PATIENCE)
            page.keyboard.type("come tax")
            press(page, *(["Control+Enter"] if name == "ona" else ["Enter", "f"]))
        for name, page in pages.items():
            expect(page).not_to_have_url(re.compile(f"/{desks[name]}/review"), **PATIENCE)

    assert {("PUT", "review"), ("POST", "next"), ("GET", "terms"), ("GET", "line")} <= set(lost)
    with service.database.read() as session:
        assert session.scalar(select(func.max(Review.version))) == 1
        authors = dict(session.execute(select(Review.document_id, Review.author)).all())
    for document, (name, given) in typed.items():
        stored = verdicts(pages[name], document)
        assert (authors[document], {k: v for k, (v, _) in stored.items()}) == (name, given)


def test_work_outlasts_the_line_the_page_and_the_sign_in(
    service, acts, page, site, member, link_for
):
    def expire():
        with service.database.write() as session:
            credentials.end_sessions(session, member_id)

    def sign_in_beside():
        tab = page.context.new_page()
        follow_link(tab, link_for(member(), site))
        tab.close()

    member_id = member().id
    page.on("dialog", lambda it: it.accept())
    page.goto(f"/documents/{acts['tax']}/review")
    open_document(page)
    page.locator(".line[aria-current]").get_by_role("button", name="Bad").dblclick()
    expect(page.locator(".line:not([data-verdict=''])")).to_have_count(1)
    page.context.set_offline(True)
    press(page, "1", "s", "4", "a")
    page.keyboard.type("overtime")
    press(page, "Enter")
    expect(page.locator("#status")).to_contain_text("The server cannot be reached. Your work is")
    expire()
    page.context.set_offline(False)
    expect(page.locator("#status a")).to_have_text("Sign in again in a new tab.", **PATIENCE)
    sign_in_beside()
    expect(page.locator("#state")).to_have_text("Draft", **PATIENCE)
    page.reload()
    expect(page.locator("#status")).to_contain_text("Your unsaved work on this document is back")
    press(page, "a")
    # With the first search lost, Enter always comes before the matches.
    page.route(re.compile("q=zzz"), lambda route: route.abort(), times=1)
    page.keyboard.insert_text("zzz")
    press(page, "Control+Enter")
    expect(page.locator("#status")).to_contain_text("A typed term is not added yet", **PATIENCE)
    press(page, "0")
    press(page, "g", "f")
    page.wait_for_url(f"**/documents/{acts['smog']}/review")
    assert {label: it[0] for label, it in verdicts(page, acts["tax"]).items()} == {
        "taxation": "bad",
        "banking": "good",
        "value added tax": "unsure",
        "pension": "good",
        "working time": "added",
    }

    page.goto("/projects/demo/upload")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"The quota for cod."}
    page.locator("[type=file]").first.set_input_files(file)
    expire()
    page.click("#send")
    expect(page.locator("#refusal")).to_contain_text("Your sign-in has expired.")
    sign_in_beside()
    page.click("#send")
    page.wait_for_url("**/batches/*")

    page.goto("/tokens")
    page.get_by_label("What it is for").fill("Nightly export")
    expire()
    page.get_by_role("button", name="Create the token").click()
    page.wait_for_url("**/sign-in?next=/tokens")
    follow_link(page, link_for(member(), site))
    page.goto("/tokens")
    expect(page.get_by_label("What it is for")).to_have_value("Nightly export")
    page.get_by_role("button", name="Create the token").click()
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()").strip() == page.inner_text(".secret")


def test_an_empty_review_is_finished_only_after_a_question(demo, send, page):
    send(demo, {"odd.txt": "Mary had a little lamb, and it was as white as snow."})
    page.goto("/documents/1/review")
    open_document(page)
    asked = []
    page.once("dialog", lambda it: (asked.append(it.message), it.dismiss()))
    press(page, "f", "s")
    expect(page.locator("#state")).to_have_text("Draft")
    assert asked == ["Finish this review with no descriptor at all?"]
