"""Exporting a project, a search or a batch."""

from collections.abc import Sequence
from typing import Any

from apiflask import FileSchema, Schema
from flask import Response
from marshmallow import fields

from temos.shared.batches import visibility
from temos.shared.batches.descriptors import STATES
from temos.shared.core.roles import Role
from temos.shared.exports.exporting import BATCH_FORMATS, as_moment, export
from temos.shared.exports.records import Level
from temos.shared.exports.rows import Selection
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project
from temos.web.core.access import allow
from temos.web.core.api import api_blueprint
from temos.web.core.context import caller, current_project, read, service
from temos.web.core.inputs import language_code
from temos.web.core.schemas import Text
from temos.web.core.validation import OneOf
from temos.web.search.query import SearchQuery, request_of

blueprint = api_blueprint("export")


class ExportQuery(Schema):
    format = fields.String(load_default="jsonl", validate=OneOf([*BATCH_FORMATS]))
    level = fields.Enum(Level, by_value=True, load_default=Level.DESCRIPTORS)
    labels = Text(
        load_default="", metadata={"description": "Their language; else each document's own."}
    )
    since = Text(
        load_default="",
        metadata={"description": "Only what was indexed or reviewed since this ISO 8601 time."},
    )


class BatchExportQuery(ExportQuery):
    state = fields.List(fields.String(validate=OneOf([*map(str, STATES)])), load_default=list)


class SearchExportQuery(SearchQuery, ExportQuery):
    pass


@blueprint.get("/projects/<project>/export")
@allow(Role.UPLOADER)
@blueprint.input(SearchExportQuery, location="query", arg_name="query")
@blueprint.output(FileSchema(), content_type="application/octet-stream")
def project_export(project: Project, query: dict[str, Any]) -> Response:
    """Export the project's documents or, given a search, those that it finds."""
    request, found = request_of(query, project), None
    if request.text.strip() or request.filters:
        from temos.shared.search.searching import Search

        found = Search(service(), project).document_ids(request)
    return _download(project.name, query, owner_id=request.owner_id, document_ids=found)


@blueprint.get("/batches/<batch>/export")
@allow(Role.UPLOADER)
@blueprint.input(BatchExportQuery, location="query", arg_name="query")
@blueprint.output(FileSchema(), content_type="application/octet-stream")
def batch_export(batch: Batch, query: dict[str, Any]) -> Response:
    """Export a batch's documents, in input order.

    MARC records also get the descriptors from the other projects that the upload went to.
    """
    with read() as session:
        companions = visibility.companions(session, caller(), batch)
    return _download(batch.id, query, companions, batch_id=batch.id, states=query["state"])


def _download(
    name: str,
    query: dict[str, Any],
    companions: Sequence[tuple[Project, Batch]] = (),
    **chosen: Any,
) -> Response:
    project, form = current_project(), BATCH_FORMATS[query["format"]]
    since = as_moment(query["since"]) if query["since"] else None
    chunks = export(
        service(),
        project,
        Selection(project.id, since=since, **chosen),
        query["format"],
        level=query["level"],
        label_language=language_code(query["labels"]),
        companions=companions,
    )
    response = Response(chunks, mimetype=form.media_type)
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.{form.suffix}")
    return response
