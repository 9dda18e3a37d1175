"""The export form. It sends the browser to the API's download."""

from flask import Blueprint, render_template, request

from temos.shared.batches.descriptors import STATES
from temos.shared.core.roles import Role
from temos.shared.exports.exporting import BATCH_FORMATS, FORMATS, levels
from temos.shared.exports.records import Level
from temos.shared.exports.rows import first_marc
from temos.shared.formats.marc.originals import is_xml
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow
from temos.web.core.context import current_project, service
from temos.web.core.messages import translated
from temos.web.search.query import SearchQuery

blueprint = Blueprint("export", __name__)


@blueprint.get("/projects/<project>/export")
@allow(Role.UPLOADER)
def index(project: Project) -> str:
    names = SearchQuery().fields.keys() - {"state"}
    search = [(name, it) for name, it in request.args.items(multi=True) if name in names and it]
    return _form(search=search)


@blueprint.get("/batches/<batch>/export")
@allow(Role.UPLOADER)
def of_batch(batch: Batch) -> str:
    original = first_marc(service().database, batch.id)
    usual = ("marcxml" if is_xml(original) else "marc") if original else "xlsx"
    return _form(usual, batch=batch)


def _form(usual: str = "xlsx", **chosen: object) -> str:
    project = current_project()
    thesaurus = service().thesaurus(project) if project.thesaurus_blob else None
    formats = BATCH_FORMATS if "batch" in chosen else FORMATS
    return render_template(
        "export/index.html",
        formats=[(name, translated(form.title)) for name, form in formats.items()],
        label_languages=thesaurus.languages if thesaurus else [],
        levels=levels(thesaurus) if thesaurus else [Level.DESCRIPTORS],
        states=STATES,
        usual=usual,
        **chosen,
    )
