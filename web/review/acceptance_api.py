"""Automatic acceptance: what would pass, what the audit shows, and the administrator's say."""

from typing import Any

from apiflask import Schema
from marshmallow import fields

from temos.shared.core.roles import Role
from temos.shared.review import audit, vouching
from temos.shared.review.audit import AuditFigures
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow
from temos.web.core.api import api_blueprint
from temos.web.core.context import read, service
from temos.web.core.schemas import Text
from temos.web.review.intake import resume_acceptance, withdraw_accepted

blueprint = api_blueprint("acceptance", "/api/v1/projects/<project>/acceptance")


class EstimateOut(Schema):
    value = fields.Float()
    low = fields.Float()
    high = fields.Float()


class AccuracyOut(Schema):
    audited = fields.Integer()
    precision = fields.Nested(EstimateOut, allow_none=True)
    recall = fields.Nested(EstimateOut, allow_none=True)


class AuditOut(Schema):
    state = fields.String(metadata={"enum": ["off", "on", "tightened", "stopped"]})
    reason = fields.String(allow_none=True)
    accepted = fields.Nested(AccuracyOut)
    collection = fields.Nested(AccuracyOut)
    pending = fields.Integer(metadata={"description": "Drawn documents that wait for review."})


class LevelOut(Schema):
    target = fields.Float()
    share = fields.Float()


class ProspectOut(Schema):
    language = fields.String()
    familiar = fields.Boolean(metadata={"description": "Whether they are like the corpus."})
    uploads = fields.Integer(metadata={"description": "Of the latest 1,000."})
    held_out = fields.Integer()
    reviewed = fields.Integer()
    levels = fields.List(fields.Nested(LevelOut))


class ProspectsOut(Schema):
    items = fields.List(fields.Nested(ProspectOut))


class WithdrawalIn(Schema):
    since = Text(load_default="", metadata={"description": "An ISO 8601 time; else all."})


class WithdrawalOut(Schema):
    withdrawn = fields.Integer()


@blueprint.get("")
@allow(Role.INDEXER)
@blueprint.output(AuditOut)
def show(project: Project) -> AuditFigures:
    """Get the state of acceptance, and the audit's precision and recall with 95% intervals."""
    with read() as session:
        return audit.figures(session, project)


@blueprint.get("/shares")
@allow(Role.ADMINISTRATOR)
@blueprint.output(ProspectsOut)
def shares(project: Project) -> dict[str, Any]:
    """Get the share of each kind of document that would pass at each precision target."""
    return {"items": vouching.prospects(service(), project)}


@blueprint.post("/withdraw")
@allow(Role.ADMINISTRATOR)
@blueprint.input(WithdrawalIn, arg_name="body")
@blueprint.output(WithdrawalOut)
def withdraw(project: Project, body: dict[str, Any]) -> dict[str, int]:
    """Send accepted documents back to review, and stop acceptance until it is resumed."""
    return {"withdrawn": withdraw_accepted(project, body["since"])}


@blueprint.post("/resume")
@allow(Role.ADMINISTRATOR)
@blueprint.output(AuditOut)
def resume(project: Project) -> AuditFigures:
    """Resume acceptance after a stop, and judge the waiting documents anew."""
    resume_acceptance(project)
    with read() as session:
        return audit.figures(session, project)
