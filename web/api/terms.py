"""Multi-word terms of a project's stored documents."""

from typing import Any

from marshmallow import Schema, fields

from shared.analysis.showing import latest
from shared.roles import Role
from shared.store.paging import Page, sliced
from shared.store.tables.projects import Project
from shared.store.tables.work import Job
from web.access import allow
from web.api import api_blueprint
from web.api.jobs import accepted
from web.api.schemas import JobOut, PageQuery, page_of, window_of
from web.context import service

blueprint = api_blueprint("terms")


class TermsQuery(PageQuery):
    lacking = fields.Boolean(
        load_default=False, metadata={"description": "Only terms that the thesaurus lacks."}
    )


class ExtractedTermOut(Schema):
    term = fields.String()
    language = fields.String()
    score = fields.Float()
    frequency = fields.Integer()
    forms = fields.List(fields.String())
    uri = fields.String(allow_none=True, metadata={"description": "The descriptor that has it."})


@blueprint.post("/projects/<project>/terms")
@allow(Role.INDEXER)
@blueprint.output(JobOut, 202)
def start(project: Project) -> tuple[Job, int, dict[str, str]]:
    """Extract multi-word terms, in a job."""
    return accepted(service().submit_job(project, "terms"))


@blueprint.get("/projects/<project>/terms")
@allow(Role.INDEXER)
@blueprint.input(TermsQuery, location="query", arg_name="query")
@blueprint.output(page_of(ExtractedTermOut))
def index(project: Project, query: dict[str, Any]) -> Page[dict[str, Any]]:
    """List the latest extracted terms, the best first."""
    found = latest(service(), project, "terms")["terms"]
    return sliced([it for it in found if not (query["lacking"] and it["uri"])], window_of(query))
