"""How each language is reached, and adding parallel text."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from temos.shared.batches import listings
from temos.shared.core.roles import Role
from temos.shared.formats.decoding import storable
from temos.shared.projects import lexicons, parallel
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow
from temos.web.core.context import back, read, write
from temos.web.core.templating import language_name
from temos.web.lexicons.intake import accept_parallel_text

blueprint = Blueprint("lexicons", __name__, url_prefix="/projects/<project>/lexicons")


@blueprint.get("")
@allow(Role.INDEXER)
def index(project: Project) -> str:
    with read() as session:
        rows = lexicons.languages(session, project)
        return render_template(
            "lexicons/index.html",
            rows=sorted(rows, key=lambda it: (not it.documents, language_name(it.language))),
            job=listings.last_job(session, project.id, "parallel"),
        )


@blueprint.post("")
@allow(Role.ADMINISTRATOR)
def add(project: Project) -> ResponseReturnValue:
    accept_parallel_text(project)
    return back()


@blueprint.post("/remove")
@allow(Role.ADMINISTRATOR)
def remove(project: Project) -> ResponseReturnValue:
    with write() as session:
        parallel.remove(session, project.id, storable(request.form.get("language", "")))
    flash(_("The parallel text was removed. The model changes at the next training."))
    return back()
