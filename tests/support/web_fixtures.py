"""Fixtures for pages and the API: signed-in clients, a served site, and a browser with axe."""

import shutil
from functools import cache, partial

import pytest
from flask import Flask
from flask.testing import FlaskClient
from jinja2 import FileSystemBytecodeCache
from werkzeug.routing import Rule

from temos.shared.accounts import accounts, credentials
from temos.shared.core.roles import Role
from temos.shared.projects import projects
from tests.support.servers import serving


class Client(FlaskClient):
    """Sends the CSRF token with every request, as the pages do."""

    account = None

    def sign_in(self, link):
        self.open_form()
        answer = self.post(link)
        self.open_form()
        return answer

    def open_form(self):
        page = self.get("/sign-in").text
        self.environ_base["HTTP_X_CSRFTOKEN"] = page.split('"csrf-token" content="')[1].split('"')[
            0
        ]


class LazyRule(Rule):
    """Compiles its address builder on first use. A test needs few of them."""

    def _compile_builder(self, append_unknown=True):
        builder = cache(partial(super()._compile_builder, append_unknown))
        return lambda *arguments, **values: builder()(*arguments, **values)


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def app(service, compiled_templates, monkeypatch):
    from temos.web.app import create_app

    monkeypatch.setattr(Flask, "url_rule_class", LazyRule)
    app = create_app(service)
    app.testing = True
    app.jinja_env.bytecode_cache = compiled_templates
    app.test_client_class = Client
    return app


@pytest.fixture
def member(service):
    """`member(role, project, name)` makes an account. With no role it is a site administrator."""

    def make(role=None, project="demo", name=None):
        name = name or role or "admin"
        with service.database.write() as session:
            account = accounts.find(session, name) or accounts.create(
                session, name, site_administrator=role is None
            )
            if role:
                project_id = projects.get(session, project).id
                accounts.set_role(session, account.id, project_id, Role(role))
        return account

    return make


@pytest.fixture
def link_for(service):
    def make(account, site=""):
        with service.database.write() as session:
            return credentials.create_link(session, account, site, at_start=True)

    return make


@pytest.fixture
def client_as(app, member, link_for):
    """`client_as("uploader", "demo", name="ona")` is a signed-in test client with `.account`."""

    def make(*arguments, **options):
        client = app.test_client()
        client.account = member(*arguments, **options)
        client.sign_in(link_for(client.account))
        return client

    return make


@pytest.fixture
def client(client_as):
    """A site administrator, for pages and the API alike."""
    return client_as()


@pytest.fixture
def token(service, member):
    """A site administrator's API token."""
    account = member()
    with service.database.write() as session:
        return credentials.create_token(session, account, "tests")


@pytest.fixture
def site(app):
    """The address of the app, served from a thread."""
    with serving(app) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def new_page(browser):
    """`new_page(site)` opens a tab. A script error or a breach of the CSP in it fails the test."""
    contexts, faults = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def make(site, **options):
        contexts.append(browser.new_context(base_url=site, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", note)
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults


def follow_link(page, link):
    """Sign a tab in by a one-time link."""
    page.goto(link)
    with page.expect_navigation():
        page.click("main button")


@pytest.fixture
def page(new_page, site, member, link_for):
    """A site administrator's tab. `page.goto` takes a path."""
    page = new_page(site)
    follow_link(page, link_for(member(), site))
    return page


@pytest.fixture(scope="session")
def accessible():
    """`accessible(page)` asserts that axe finds no serious or critical fault."""
    from axe_playwright_python.sync_playwright import Axe

    axe = Axe()

    def check(page):
        faults = [
            (fault["id"], [node["html"] for node in fault["nodes"][:3]])
            for fault in axe.run(page).response["violations"]
            if fault["impact"] in {"serious", "critical"}
        ]
        assert not faults, page.url

    return check
