"""The list of batches, and each batch's live page."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _

from temos.shared.accounts import accounts
from temos.shared.batches import actions, batches, listings, rereading, visibility
from temos.shared.core.roles import Role
from temos.shared.operations import losses, removal
from temos.shared.store.paging import Window
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow, require_control
from temos.web.core.context import caller, current_project, read, service, window, write

blueprint = Blueprint("batches", __name__)

# The live page is drawn every second, so it looks for repeats only among so many files.
_FILES_GLANCED_AT = 5_000
_FILES_NAMED = 3


@blueprint.get("/projects/<project>/batches")
@allow(Role.UPLOADER)
def index(project: Project) -> str:
    with read() as session:
        page = listings.batches(session, caller(), project.id, window())
        senders = accounts.names(session, (batch.owner_id for batch in page))
    return render_template("batches/index.html", project=project, batches=page, senders=senders)


@blueprint.get("/batches/<batch>")
@allow(Role.UPLOADER)
def show(batch: Batch) -> str:
    view = request.args.get("show")
    with read() as session:
        batch = batches.get(session, batch.id)
        if view == "duplicates":
            rows: object = listings.duplicates(session, caller(), batch, window())
        else:
            rows = listings.documents(session, batch, window(), failed=view == "failed")
        return render_template(
            "batches/show.html",
            project=current_project(),
            batch=batch,
            view=view if view in {"failed", "duplicates"} else None,
            rows=rows,
            repeats=listings.duplicates(
                session, caller(), batch, Window(size=_FILES_NAMED), among=_FILES_GLANCED_AT
            ),
            senders=accounts.names(session, [batch.owner_id]),
            companions=visibility.companions(session, caller(), batch),
            unread=batches.unread(session, batch.id, _FILES_NAMED) if batch.cancelled else (),
            has_unread_pages=bool(batch.finished_at and rereading.uploads(session, batch.id)),
            in_control=actions.may_change(caller(), batch),
        )


@blueprint.post("/batches/<batch>/cancel")
@allow(Role.UPLOADER)
def cancel(batch: Batch) -> ResponseReturnValue:
    require_control(batch)
    with write() as session:
        batches.cancel(session, batch.id)
    return redirect(url_for(".show", batch=batch.id), 303)


@blueprint.post("/batches/<batch>/retry")
@allow(Role.UPLOADER)
def retry(batch: Batch) -> ResponseReturnValue:
    require_control(batch)
    actions.retry(service(), batch.id)
    return redirect(url_for(".show", batch=batch.id), 303)


@blueprint.get("/batches/<batch>/delete")
@allow(Role.UPLOADER)
def confirm_removal(batch: Batch) -> str:
    require_control(batch)
    with read() as session:
        loss = losses.of_batch(session, batch)
    return render_template("batches/delete.html", batch=batch, loss=loss)


@blueprint.post("/batches/<batch>/delete")
@allow(Role.UPLOADER)
def remove(batch: Batch) -> ResponseReturnValue:
    require_control(batch)
    is_gone = removal.remove_as(caller(), service(), batch, request.form.get("corpus"))
    flash(_("The batch was deleted.") if is_gone else _("The rest is being deleted."))
    return redirect(url_for(".index"), 303)
