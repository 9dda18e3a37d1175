"""A stored document beside its descriptors."""

from flask import Blueprint, render_template

from shared.roles import Role
from shared.store import batches, documents
from shared.store.tables.batches import StoredDocument
from web.access import allow
from web.context import current_project, read

blueprint = Blueprint("documents", __name__)


@blueprint.get("/documents/<int:document>")
@allow(Role.UPLOADER)
def show(document: StoredDocument) -> str:
    with read() as session:
        document, result = documents.get(session, document.id)
        batch, text = batches.get(session, document.batch_id), document.text
    return render_template(
        "batches/document.html",
        project=current_project(),
        batch=batch,
        document=document,
        result=result,
        text=text,
    )
