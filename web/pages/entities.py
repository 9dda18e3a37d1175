"""A collection's entities, and the project's rules and labelled examples."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from shared.roles import Role
from shared.store import entities, listings
from shared.store.paging import sliced
from shared.store.tables.projects import Project
from web import explore
from web.access import allow
from web.api.entities import accept_examples, of_label
from web.context import back, read, window, write
from web.inputs import storable

blueprint = Blueprint("entities", __name__, url_prefix="/projects/<project>/entities")


@blueprint.get("")
@allow(Role.INDEXER)
def index(project: Project) -> str:
    context = explore.page_context(project, "entities")
    found = context["result"]["entities"] if context["result"] else []
    label = request.args.get("label", "")
    return render_template(
        "entities/index.html",
        page=sliced(of_label(found, label), window()),
        labels=sorted({entity["label"] for entity in found}),
        label=label,
        **context,
    )


@blueprint.post("")
@allow(Role.INDEXER)
def start(project: Project) -> ResponseReturnValue:
    return explore.start(project, "entities", {})


@blueprint.get("/rules")
@allow(Role.INDEXER)
def rules(project: Project) -> str:
    with read() as session:
        return render_template(
            "entities/rules.html",
            rules=entities.rules(session, project.id),
            examples=entities.example_counts(session, project.id),
            job=listings.last_job(session, project.id, "entity_examples"),
        )


@blueprint.post("/rules")
@allow(Role.INDEXER)
def set_rules(project: Project) -> ResponseReturnValue:
    with write() as session:
        entities.set_rules(session, project.id, storable(request.form.get("rules", "")))
    flash(_("The rules were saved. They apply the next time that entities are found."))
    return back()


@blueprint.post("/examples")
@allow(Role.ADMINISTRATOR)
def add_examples(project: Project) -> ResponseReturnValue:
    accept_examples(project)
    return back()


@blueprint.post("/examples/remove")
@allow(Role.ADMINISTRATOR)
def remove_examples(project: Project) -> ResponseReturnValue:
    with write() as session:
        entities.remove_examples(session, project.id)
    return back()
