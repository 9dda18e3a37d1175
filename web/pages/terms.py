"""A collection's multi-word terms, and those that its thesaurus lacks."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from shared.roles import Role
from shared.store.paging import sliced
from shared.store.tables.projects import Project
from web import explore
from web.access import allow
from web.context import window

blueprint = Blueprint("terms", __name__, url_prefix="/projects/<project>/terms")


@blueprint.get("")
@allow(Role.INDEXER)
def index(project: Project) -> str:
    context = explore.page_context(project, "terms")
    lacking = "lacking" in request.args
    found = context["result"]["terms"] if context["result"] else []
    page = sliced([term for term in found if not (lacking and term["uri"])], window())
    return render_template("terms/index.html", page=page, lacking=lacking, **context)


@blueprint.post("")
@allow(Role.INDEXER)
def start(project: Project) -> ResponseReturnValue:
    return explore.start(project, "terms", {})
