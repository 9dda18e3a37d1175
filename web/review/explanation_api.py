"""What spoke for a descriptor."""

from typing import Any

from apiflask import Schema
from marshmallow import fields

from temos.shared.core.roles import Role
from temos.shared.review.evidence import ReviewEvidence, explain_stored
from temos.shared.store.tables.batches import StoredDocument
from temos.web.core.access import allow
from temos.web.core.api import api_blueprint
from temos.web.core.context import caller, current_project, service
from temos.web.thesaurus.api import ConceptQuery

blueprint = api_blueprint("explanations")


class EvidenceSpanOut(Schema):
    field = fields.String(metadata={"enum": ["title", "text"]})
    start = fields.Integer(metadata={"description": "In Unicode code points."})
    end = fields.Integer()


class EvidenceWordOut(Schema):
    word = fields.String()
    weight = fields.Float()
    spans = fields.List(fields.Nested(EvidenceSpanOut))


class EvidencePassageOut(Schema):
    text = fields.String()
    weight = fields.Float()
    span = fields.Nested(EvidenceSpanOut)


class SimilarLabelledOut(Schema):
    entry = fields.Integer(attribute="id", metadata={"description": "Its number in the corpus."})
    id = fields.String(attribute="name")
    title = fields.String()


class EvidenceFieldOut(Schema):
    field = fields.String()
    value = fields.String()
    weight = fields.Float()


class ExplanationOut(Schema):
    uri = fields.String()
    words = fields.List(fields.Nested(EvidenceWordOut))
    passages = fields.List(fields.Nested(EvidencePassageOut))
    similar = fields.List(fields.Nested(SimilarLabelledOut))
    trained_score = fields.Float(
        allow_none=True,
        metadata={"description": "Where reviews or own terms revise the model, its own score."},
    )
    # A schema has an attribute `fields` of its own.
    field_values = fields.List(
        fields.Nested(EvidenceFieldOut), attribute="fields", data_key="fields"
    )


@blueprint.get("/documents/<int:document>/explanation")
@allow(Role.UPLOADER)
@blueprint.input(ConceptQuery, location="query", arg_name="query")
@blueprint.output(ExplanationOut)
def show(document: StoredDocument, query: dict[str, Any]) -> ReviewEvidence:
    """Get the words, passages and fields that speak for a descriptor, by the active model.

    Indexers also get similar labelled documents that have it.
    """
    project = current_project()
    uri = service().thesaurus(project).require(query["uri"])
    return explain_stored(service(), project, caller(), document.id, uri)
