"""A project's general settings, and its deletion."""

from contextlib import suppress

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from marshmallow import fields

from temos.shared.core.errors import InputError, UnavailableError
from temos.shared.core.roles import Role
from temos.shared.operations import losses, project_settings, removal
from temos.shared.projects import exclusions
from temos.shared.review import vouching
from temos.shared.store.tables.projects import Project
from temos.shared.thesaurus.selections import name_of
from temos.web.core.access import allow
from temos.web.core.context import read, service
from temos.web.core.inputs import form_values
from temos.web.projects.schemas import ProjectChangesIn

blueprint = Blueprint("settings", __name__, url_prefix="/projects/<project>/settings")

_METHODS = "default", "jrc"
"""The others are references that do worse. A project that has one may keep it."""


@blueprint.get("")
@allow(Role.ADMINISTRATOR)
def index(project: Project) -> str:
    with read() as session:
        loss = losses.of_project(session, project.id)
    methods = dict.fromkeys([*_METHODS, project.method])
    lists = {name: _one_a_line(project, getattr(project, name)) for name in exclusions.SETTINGS}
    prospects = []
    # The settings must open even if the model does not.
    with suppress(InputError, UnavailableError):
        prospects = vouching.prospects(service(), project)
    return render_template(
        "projects/settings.html",
        project=project,
        methods=methods,
        loss=loss,
        prospects=prospects,
        **lists,
    )


@blueprint.post("")
@allow(Role.ADMINISTRATOR)
def save(project: Project) -> ResponseReturnValue:
    schema, form = ProjectChangesIn(), request.form
    typed: dict[str, object] = {}
    for name, field in schema.fields.items():
        if isinstance(field, fields.Boolean):
            typed[name] = name in form
        elif name in form and isinstance(field, fields.List):
            typed[name] = [line.strip() for line in form[name].splitlines()]
        elif name in form:
            typed[name] = form[name].strip() or None
    typed["precision_target"] = _share(form.get("precision_target", ""))
    project_settings.change(service(), project.id, form_values(schema, typed))
    flash(_("The settings were saved."))
    return redirect(url_for(".index"), 303)


@blueprint.post("/delete")
@allow(Role.ADMINISTRATOR)
def remove(project: Project) -> ResponseReturnValue:
    if request.form.get("name", "").strip() != project.name:
        raise InputError(_("Type the project's name to delete it."))
    is_gone = removal.remove_project(service(), project.id, removal.REQUEST_SECONDS)
    flash(_("The project was deleted.") if is_gone else _("The rest is being deleted."))
    return redirect(url_for("projects.index"), 303)


def _one_a_line(project: Project, uris: list[str]) -> str:
    return "\n".join(name_of(service().thesaurus(project), uri, project.language) for uri in uris)


def _share(percentage: str) -> float | None:
    if not (percentage := percentage.replace(",", ".").strip("% \N{NO-BREAK SPACE}")):
        return None
    with suppress(ValueError):
        if 1 <= float(percentage) < 100:
            return round(float(percentage) / 100, 6)
    raise InputError(_("The precision target is a percentage from 1 to 99."))
