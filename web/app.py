"""The app factory."""

import importlib
import pkgutil
from importlib.metadata import version

from apiflask import APIFlask

from shared.service import Service
from shared.store.credentials import SESSION_LIFETIME
from shared.store.secrets import shared_secret
from web import access, api, errors, languages, pages, serving, templating
from web.api import specification
from web.forms import SpoolingRequest

MAX_BODY_BYTES = 32 * 2**20
"""For all but uploads, whose limit is a setting."""


def create_app(service: Service | None = None) -> APIFlask:
    service = service or Service()
    settings = service.settings
    app = specification.DescribedFlask(
        "web", "temos", version("temos"), spec_path=None, docs_path=None, json_errors=False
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
    _register_blueprints(app)
    return app


def _register_blueprints(app: APIFlask) -> None:
    for package in (pages, api):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if blueprint := getattr(importlib.import_module(found.name), "blueprint", None):
                app.register_blueprint(blueprint)
