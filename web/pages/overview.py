"""A project's first page."""

from flask import Blueprint, render_template

from shared.roles import Role
from shared.store.tables.projects import Project
from web.access import allow

blueprint = Blueprint("overview", __name__)


@blueprint.get("/projects/<project>")
@allow(Role.UPLOADER)
def index(project: Project) -> str:
    return render_template("base.html")
