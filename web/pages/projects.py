"""The list of projects."""

from flask import Blueprint, render_template

from web.access import Site, allow

blueprint = Blueprint("projects", __name__)


@blueprint.get("/")
@allow(Site.SIGNED_IN)
def index() -> str:
    return render_template("base.html")
