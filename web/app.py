"""The app factory."""

import importlib
import pkgutil
from importlib.metadata import version
from pathlib import Path

from apiflask import APIFlask
from flask import Blueprint
from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader

from temos.shared.accounts.credentials import SESSION_LIFETIME
from temos.shared.service.service import Service
from temos.shared.store.schema import Upgrade
from temos.shared.store.secrets import shared_secret
from temos.web.core import access, errors, languages, serving, specification, templating
from temos.web.core.forms import SpoolingRequest

MAX_BODY_BYTES = 32 * 2**20
"""For all but uploads, whose limit is a setting."""


def create_app(service: Service | None = None) -> APIFlask:
    service = service or Service(upgrade=Upgrade.ALWAYS)
    settings = service.settings
    app = APIFlask(
        "temos.web", "temos", version("temos"), spec_path=None, docs_path=None, json_errors=False
    )
    app.request_class = SpoolingRequest
    app.extensions["temos"] = service
    app.config.update(
        SECRET_KEY=settings.secret_key or shared_secret(service.database, "cookies"),
        SESSION_COOKIE_NAME="temos",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=SESSION_LIFETIME,
        MAX_CONTENT_LENGTH=MAX_BODY_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES,
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_SSL_STRICT=False,
        WTF_CSRF_TIME_LIMIT=None,
    )
    vars(app.json).update(sort_keys=False, ensure_ascii=False)
    access.csrf.init_app(app)
    app.before_request(access.guard)
    serving.register(app, settings)
    for part in (languages, errors, templating, specification):
        part.register(app)
    _register_topics(app)
    return app


def _register_topics(app: APIFlask) -> None:
    """Every module's blueprints are served, and `TOPIC/templates/NAME` is `TOPIC/NAME`."""
    for found in pkgutil.walk_packages([app.root_path], "temos.web."):
        for value in vars(importlib.import_module(found.name)).values():
            if issubclass(type(value), Blueprint):  # isinstance would wake Flask's proxies.
                app.register_blueprint(value)
    folders = {
        folder.parent.name: FileSystemLoader(folder)
        for folder in Path(app.root_path).glob("*/templates")
    }
    app.jinja_loader = ChoiceLoader([folders.pop("core"), PrefixLoader(folders)])
