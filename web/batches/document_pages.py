"""A stored document beside its descriptors: finding, replacing and deleting it."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from temos.shared.batches import actions, batches, documents, intake, versions
from temos.shared.batches.versions import OwnId
from temos.shared.core.roles import Role
from temos.shared.formats import stated
from temos.shared.formats.decoding import storable
from temos.shared.operations import removal, singles
from temos.shared.store.tables.batches import StoredDocument
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow, require_control
from temos.web.core.context import caller, current_project, read, service
from temos.web.core.inputs import sent_file

blueprint = Blueprint("documents", __name__)


@blueprint.get("/documents/<int:document>")
@allow(Role.UPLOADER)
def show(document: StoredDocument) -> str:
    with read() as session:
        document, result, in_force = documents.describe(session, document.id)
        batch, text = batches.get(session, document.batch_id), document.text
    project = current_project()
    thesaurus = service().labeller(project)
    return render_template(
        "batches/document.html",
        project=project,
        batch=batch,
        document=document,
        result=result,
        in_force=in_force,
        broader=in_force and thesaurus.sure_broader(in_force.suggestions, in_force.barred),
        text=text,
        in_control=actions.may_change(caller(), batch),
    )


@blueprint.get("/projects/<project>/documents")
@allow(Role.UPLOADER)
def find(project: Project) -> ResponseReturnValue:
    name = storable(request.args.get("id", "")).strip()
    with read() as session:
        number = versions.newest_visible(session, caller(), project.id, name)
    if not number:
        flash(_("No document has this id."))
        return redirect(url_for("batches.index"), 303)
    return redirect(url_for(".show", document=number), 303)


@blueprint.post("/documents/<int:document>/version")
@allow(Role.UPLOADER)
def replace(document: StoredDocument) -> ResponseReturnValue:
    own = _own_id(document)
    intake.check_capacity(service(), own.owner_id)
    fields = {
        "title": request.form.get("title"),
        "date": document.date,
        "metadata": document.fields,
    }
    sent = singles.put_file(
        service(), current_project(), own, sent_file(), stated.fields_of(fields)
    )
    return redirect(url_for("batches.show", batch=sent.version.batch_id), 303)


@blueprint.post("/documents/<int:document>/delete")
@allow(Role.UPLOADER)
def remove(document: StoredDocument) -> ResponseReturnValue:
    own, may = _own_id(document), caller().may(Role.ADMINISTRATOR, document.project_id)
    fate = removal.CorpusFate.KEEP if "keep" in request.form else removal.CorpusFate.DELETE
    removal.remove_by_id(service(), own, fate, with_reviews=may, any_language=False)
    flash(_("The document was deleted."))
    return redirect(url_for("batches.index"), 303)


def _own_id(document: StoredDocument) -> OwnId:
    with read() as session:
        batch = batches.get(session, document.batch_id)
    require_control(batch)
    return OwnId(batch.project_id, batch.owner_id, document.name, document.language)
