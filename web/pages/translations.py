"""Translations and near-duplicates in a collection, and a document's similar documents."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from shared.crosslingual.likeness import THRESHOLD
from shared.roles import Role
from shared.store import translations
from shared.store.tables.projects import Project
from web import explore
from web.access import allow
from web.api.translations import TranslationsIn, search_parameters, similar_to
from web.context import read, window
from web.inputs import form_values

blueprint = Blueprint("translations", __name__, url_prefix="/projects/<project>/translations")
blueprint.add_app_template_global(similar_to)


@blueprint.get("")
@allow(Role.INDEXER)
def index(project: Project) -> str:
    duplicates = "duplicates" in request.args
    with read() as session:
        languages = translations.languages(session, project.id)
        page = translations.listed(session, project.id, duplicates, window())
    return render_template(
        "translations/index.html",
        languages=languages,
        duplicates=duplicates,
        page=page,
        threshold=THRESHOLD,
        **explore.page_context(project, "translations"),
    )


@blueprint.post("")
@allow(Role.INDEXER)
def start(project: Project) -> ResponseReturnValue:
    schema = TranslationsIn()
    typed = {name: value for name in schema.fields if (value := request.form.get(name))}
    return explore.start(project, "translations", search_parameters(form_values(schema, typed)))
