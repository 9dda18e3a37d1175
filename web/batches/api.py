"""Uploading batches, following them and fetching their results."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson
from apiflask import EmptySchema, FileSchema, Schema
from flask import Response, url_for
from marshmallow import fields

from temos.shared.batches import actions, batches, documents, listings, visibility
from temos.shared.batches.lines import sent_fields
from temos.shared.core.priority import Priority
from temos.shared.core.results import result_line
from temos.shared.core.roles import Role
from temos.shared.operations import removal
from temos.shared.store.paging import Page
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project
from temos.web.batches.intake import accept_batch
from temos.web.core.access import allow, require_control
from temos.web.core.api import STILL_DELETING, api_blueprint
from temos.web.core.context import caller, current_project, labeller, read, service, write
from temos.web.core.inputs import MAX_LABEL
from temos.web.core.schemas import PageQuery, page_of, window_of
from temos.web.core.specification import READING_OPTIONS, STATED_FIELDS, json_too, multipart
from temos.web.core.validation import OneOf, Range

blueprint = api_blueprint("batches")

_PRIORITY = {
    "enum": [it.value for it in Priority],
    "description": "A higher one goes first. By default it is normal.",
}
_RECORDS = {
    "type": "array",
    "minItems": 1,
    "items": {"type": "object", "additionalProperties": True},
    "description": "Each with its `text`, `id` and other fields. The list alone is a body too.",
}
_LINES_A_CHUNK = 200
_REPLACE = "Each document takes the place of your earlier ones of its id."
_ALSO = "Other projects, with commas between them. Each gets a batch of the same files."


def _companions(batch: Batch) -> dict[str, str]:
    if not batch.joint_upload:
        return {}
    with read() as session:
        found = visibility.companions(session, caller(), batch)
    return {project.name: it.id for project, it in found}


class BatchOut(Schema):
    id = fields.String()
    project = fields.Function(lambda _: current_project().name, metadata={"type": "string"})
    name = fields.String()
    state = fields.String(metadata={"enum": ["waiting", "running", "finished"]})
    priority = fields.String(metadata=_PRIORITY)
    cancelled = fields.Boolean(
        metadata={"description": "Its work was stopped, and a retry would resume it."}
    )
    total = fields.Integer(metadata={"description": "May grow while files are read."})
    done = fields.Integer()
    failed = fields.Integer()
    repeated = fields.Integer(
        metadata={"description": "Neither done nor failed: they wait to have a result replaced."}
    )
    unread_files = fields.Integer(
        metadata={"description": "Not read to their end. The rest of each counts as one document."}
    )
    seen_before = fields.Integer(
        metadata={"description": "Documents under an id that their sender had used already."}
    )
    over_quota = fields.Boolean(
        metadata={"description": "Its reading waits for room in its sender's daily quota."}
    )
    replaces = fields.Boolean(metadata={"description": "They take the place of the earlier ones."})
    also = fields.Function(
        _companions,
        metadata={"type": "object", "description": "The same upload's other batches, by project."},
    )
    language = fields.String(allow_none=True)
    created_at = fields.DateTime()
    finished_at = fields.DateTime(allow_none=True)


class DuplicateOut(Schema):
    name = fields.String()
    batch = fields.String(metadata={"description": "A batch that holds the same bytes."})


class LimitQuery(Schema):
    limit = fields.Integer(
        load_default=None,
        validate=Range(min=1),
        metadata={"description": "The best so many descriptors, in place of the assigned ones."},
    )


class ResultsQuery(LimitQuery):
    format = fields.String(load_default="jsonl", validate=OneOf(["jsonl"]))


class UploadQuery(Schema):
    """For a JSON body, which has no form."""

    name = fields.String()
    language = fields.String(metadata={"description": READING_OPTIONS["language"]["description"]})
    priority = fields.String(metadata=_PRIORITY)
    replace = fields.Boolean(metadata={"description": _REPLACE})
    also = fields.String(metadata={"description": _ALSO})


class DeletionQuery(Schema):
    corpus = fields.String(
        validate=OneOf(["keep", "delete"]),
        metadata={"description": "Required if reviews have made any of the documents corpus."},
    )


@blueprint.post("/projects/<project>/batches")
@allow(Role.UPLOADER)
@json_too({"type": "object", "required": ["documents"], "properties": {"documents": _RECORDS}})
@multipart(
    "files",
    {
        "name": {"type": "string", "maxLength": MAX_LABEL},
        "priority": {"type": "string", **_PRIORITY},
        "replace": {"type": "boolean", "description": _REPLACE},
        "also": {"type": "string", "description": _ALSO},
        **READING_OPTIONS,
        **{name: {"type": "array", "items": it} for name, it in STATED_FIELDS.items()},
    },
    headers={"Idempotency-Key": "A repeat with the same key and files gives the first batch."},
)
@blueprint.input(UploadQuery, location="query", arg_name="_query")
@blueprint.output(BatchOut, 202)
def create(project: Project, _query: object) -> tuple[Batch, int, dict[str, str]]:
    """Upload files, or a JSON list of documents, as a batch.

    `id`, `title`, `date` and `metadata` come once for each file, in the files' order. All but `id`
    may also come once, for all of them.
    """
    batch = accept_batch(project)
    return batch, 202, {"Location": url_for(".show", batch=batch.id)}


@blueprint.get("/projects/<project>/batches")
@allow(Role.UPLOADER)
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(page_of(BatchOut))
def index(project: Project, query: dict[str, Any]) -> Page[Batch]:
    """List batches, the newest first."""
    with read() as session:
        return listings.batches(session, caller(), project.id, window_of(query))


@blueprint.get("/batches/<batch>")
@allow(Role.UPLOADER)
@blueprint.output(BatchOut)
def show(batch: Batch) -> Batch:
    """Get a batch's progress."""
    return batch


@blueprint.get("/batches/<batch>/results")
@allow(Role.UPLOADER)
@blueprint.input(ResultsQuery, location="query", arg_name="query")
@blueprint.output(FileSchema(), content_type="application/x-ndjson")
def results(batch: Batch, query: dict[str, Any]) -> Response:
    """Download the results so far, a line for each document, in input order."""
    project = current_project()
    terms = labeller(project), project.policy.excluded
    lines = (
        orjson.dumps(result_line(outcome, row.model, *terms, query["limit"]) | sent_fields(row))
        + b"\n"
        for outcome, row in documents.batch_rows(service().database, batch.id)
    )
    chunks: Iterator[bytes] = iter(lambda: b"".join(islice(lines, _LINES_A_CHUNK)), b"")
    download = {"Content-Disposition": f"attachment; filename={batch.id}.jsonl"}
    return Response(chunks, mimetype="application/x-ndjson", headers=download)


@blueprint.get("/batches/<batch>/duplicates")
@allow(Role.UPLOADER)
@blueprint.input(PageQuery, location="query", arg_name="query")
@blueprint.output(page_of(DuplicateOut))
def duplicates(batch: Batch, query: dict[str, Any]) -> Page[listings.Duplicate]:
    """List the batch's files that the project was sent before."""
    with read() as session:
        return listings.duplicates(session, caller(), batch, window_of(query))


@blueprint.post("/batches/<batch>/cancel")
@allow(Role.UPLOADER)
@blueprint.output(BatchOut)
def cancel(batch: Batch) -> Batch:
    """Stop a batch.

    Results so far stay, and the other documents fail as cancelled. So does, as one document,
    the unread rest of each file. The batch is then `finished` and `cancelled`.
    """
    require_control(batch)
    with write() as session:
        return batches.cancel(session, batch.id)


@blueprint.post("/batches/<batch>/retry")
@allow(Role.UPLOADER)
@blueprint.output(BatchOut, 202)
def retry(batch: Batch) -> Batch:
    """Resume a cancelled batch, and try the failed documents again."""
    require_control(batch)
    return actions.retry(service(), batch.id)


@blueprint.delete("/batches/<batch>")
@allow(Role.UPLOADER)
@blueprint.input(DeletionQuery, location="query", arg_name="query")
@blueprint.output(EmptySchema, 204)
@blueprint.doc(responses=STILL_DELETING)
def remove(batch: Batch, query: dict[str, Any]) -> tuple[str, int]:
    """Delete a batch with its files, texts, results and reviews.

    Only an administrator may delete one that has reviews.
    """
    require_control(batch)
    return "", 204 if removal.remove_as(caller(), service(), batch, query.get("corpus")) else 202
