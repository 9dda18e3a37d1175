"""Indexing one text at once."""

from typing import Any

from apiflask import Schema
from marshmallow import fields

from temos.shared.core.results import result_line
from temos.shared.core.roles import Role
from temos.shared.review.trial import explain_text, pasted, try_text
from temos.shared.store.tables.projects import Project
from temos.shared.thesaurus.selections import selected
from temos.web.batches.api import LimitQuery
from temos.web.batches.document_api import AssignmentOut, BroaderOut
from temos.web.core.access import allow
from temos.web.core.api import api_blueprint
from temos.web.core.context import caller, labeller, service
from temos.web.core.inputs import language_code
from temos.web.core.schemas import Exclusions, Text
from temos.web.review.explanation_api import ExplanationOut

blueprint = api_blueprint("try_it")


class TrialIn(Exclusions):
    text = Text(required=True)
    language = Text(load_default=None, metadata={"description": "Detected if left out."})
    metadata = fields.Dict(
        load_default=dict, metadata={"description": "`title`, `keywords` or any other fields."}
    )
    explain = fields.Boolean(load_default=False)


class TrialOut(Schema):
    language = fields.String()
    model = fields.String()
    revision = fields.Integer(allow_none=True)
    route = fields.String()
    familiarity = fields.Float(allow_none=True)
    broader = fields.Nested(BroaderOut)
    descriptors = fields.List(fields.Nested(AssignmentOut))
    explanations = fields.List(fields.Nested(ExplanationOut))


@blueprint.post("/projects/<project>/suggestions")
@allow(Role.UPLOADER)
@blueprint.input(LimitQuery, location="query", arg_name="query")
@blueprint.input(TrialIn, arg_name="body")
@blueprint.output(TrialOut)
def suggest(project: Project, query: dict[str, Any], body: dict[str, Any]) -> dict[str, Any]:
    """Index a text at once, and store nothing."""
    document = pasted(body["text"], language_code(body["language"] or ""), body["metadata"])
    names = body["exclude"], body["exclude_branch"]
    excluded = selected(service().thesaurus(project), *names, project.language)
    indexed = try_text(service(), project, document, excluded)
    barred = project.policy.excluded.union(excluded)
    line = result_line(indexed, project.active_model, labeller(project), barred, query["limit"])
    if body["explain"]:
        line["explanations"] = explain_text(service(), project, caller(), document, indexed)
    return line
