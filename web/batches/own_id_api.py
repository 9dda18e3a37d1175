"""A document's life under its sender's own id."""

from typing import Any

import orjson
from apiflask import EmptySchema, Schema
from flask import Response, request
from flask.blueprints import BlueprintSetupState
from marshmallow import fields
from werkzeug.routing import BaseConverter

from temos.shared.accounts import accounts
from temos.shared.batches import intake
from temos.shared.batches.lines import FAILED, QUEUED, standing_line
from temos.shared.batches.versions import OwnId
from temos.shared.core.documents import State
from temos.shared.core.errors import ForbiddenError, InputError
from temos.shared.core.priority import Priority
from temos.shared.core.roles import Role
from temos.shared.formats import stated
from temos.shared.formats.decoding import storable
from temos.shared.operations import removal, singles
from temos.shared.operations.removal import CorpusFate
from temos.shared.store.tables.projects import Project
from temos.web.batches.api import LimitQuery
from temos.web.batches.document_api import StoredDocumentOut
from temos.web.batches.intake import form_record, json_body
from temos.web.core.access import allow
from temos.web.core.api import api_blueprint
from temos.web.core.connections import idling
from temos.web.core.context import caller, labeller, read, service
from temos.web.core.inputs import language_code, reading_options, sent_file
from temos.web.core.schemas import Text
from temos.web.core.specification import READING_OPTIONS, STATED_FIELDS, json_too, multipart
from temos.web.core.validation import Range

MAX_WAIT_SECONDS = 60
COMMAND_LINE = "-"
"""In place of an account's name: the documents that commands stored."""

_PATH = "/projects/<project>/documents/<id:id>"

blueprint = api_blueprint("documents_by_id")


class _AnyId(BaseConverter):
    """Unlike a path, an id may start with a slash."""

    regex, part_isolating = r"[\s\S]+", False


@blueprint.record_once
def _add_converter(state: BlueprintSetupState) -> None:
    state.app.url_map.converters["id"] = _AnyId


class OwnIdQuery(Schema):
    language = Text(load_default="", metadata={"description": "If stated, a part of the key."})
    account = Text(
        load_default="",
        metadata={"description": "For administrators: the sender, or `-` for the command line."},
    )


class WaitQuery(OwnIdQuery, LimitQuery):
    wait = fields.Float(
        load_default=0.0,
        validate=Range(min=0, max=MAX_WAIT_SECONDS),
        metadata={"description": "So many seconds, for the result."},
    )


class PutQuery(WaitQuery):
    priority = fields.Enum(
        Priority,
        by_value=True,
        load_default=Priority.NORMAL,
        metadata={"description": "It goes ahead of all batches, unless this is `low`."},
    )


class ErasureQuery(OwnIdQuery):
    corpus = fields.Enum(
        CorpusFate,
        by_value=True,
        load_default=CorpusFate.DELETE,
        metadata={"description": "What becomes of its copy in the corpus."},
    )


class StandingOut(StoredDocumentOut):
    state = fields.String(
        metadata={
            "enum": [QUEUED, FAILED, *(it.value for it in State if it != State.DRAFT)],
            "description": "Once it is indexed, where its review stands.",
        }
    )


_STANDING = {"application/json": {"schema": StandingOut}}
_QUEUED: Any = {202: {"description": "It is stored, and has no result yet.", "content": _STANDING}}
_TEXT = {
    "type": "object",
    "additionalProperties": True,
    "properties": {
        **{name: {"type": "string"} for name in ("text", "title", "language", "date")},
        "metadata": {"type": "object", "additionalProperties": True},
    },
}
_FILE = {
    name: it
    for name, it in (STATED_FIELDS | READING_OPTIONS).items()
    if name not in {"id", "column"}
}


@blueprint.put(_PATH)
@allow(Role.UPLOADER)
@json_too(_TEXT)
@multipart("file", _FILE)
@blueprint.input(PutQuery, location="query", arg_name="query")
@blueprint.output(StandingOut)
@blueprint.doc(responses=_QUEUED)
def put(project: Project, id: str, query: dict[str, Any]) -> Response:
    """Store a text or a file under your own id, in the place of any earlier version.

    Other fields are kept as metadata. The same content again does no work. The answer is 200 if
    the document has its result, and 202 if it is still `queued`.
    """
    own = _own_id(project, id, query)
    if not request.is_json:
        intake.check_capacity(service(), own.owner_id)
    record = json_body() if request.is_json else form_record()
    if not isinstance(record, dict):
        raise InputError('expected an object with "text"')
    if str(record.setdefault("id", id)) != id:
        raise InputError("the body has another id than the address")
    language = language_code(str(record.pop("language", None) or ""))
    if language and own.language not in {None, language}:
        raise InputError("the body has another language than the address")
    own, record["id"] = own._replace(language=own.language or language), id
    wait, priority = query["wait"], query["priority"]
    if request.is_json:
        document = stated.document_of(record)
        known = singles.put_text(
            service(), project, own, document, at_once=wait > 0, priority=priority, idling=idling
        )
    else:
        record.pop("encoding", None)
        file, encoding = sent_file(), reading_options()["encoding"]
        said = stated.fields_of(record)
        known = singles.put_file(service(), project, own, file, said, encoding, priority)
    if wait and not known.version.has_result:
        known = singles.standing(service(), own, wait, idling)
    return _answer(project, known, query, 200 if known.version.has_result else 202)


@blueprint.get(_PATH)
@allow(Role.UPLOADER)
@blueprint.input(WaitQuery, location="query", arg_name="query")
@blueprint.output(StandingOut)
def show(project: Project, id: str, query: dict[str, Any]) -> Response:
    """Get the result of the newest version under your own id."""
    own = _own_id(project, id, query)
    return _answer(project, singles.standing(service(), own, query["wait"], idling), query)


@blueprint.delete(_PATH)
@allow(Role.UPLOADER)
@blueprint.input(ErasureQuery, location="query", arg_name="query")
@blueprint.output(EmptySchema, 204)
def remove(project: Project, id: str, query: dict[str, Any]) -> str:
    """Erase every version under your own id; unless a language is given, in every language.

    With a review or a copy in the corpus it takes an administrator, and others get 409.
    """
    may = caller().may(Role.ADMINISTRATOR, project.id)
    removal.remove_by_id(service(), _own_id(project, id, query), query["corpus"], with_reviews=may)
    return ""


def _own_id(project: Project, name: str, query: dict[str, Any]) -> OwnId:
    owner_id: int | None = caller().id
    if (account := query["account"]) and accounts.normal_name(account) != caller().name:
        if not caller().may(Role.ADMINISTRATOR, project.id):
            raise ForbiddenError("only an administrator may name another account")
        with read() as session:
            owner_id = None if account == COMMAND_LINE else accounts.get(session, account).id
    return OwnId(project.id, owner_id, storable(name), language_code(query["language"]))


def _answer(
    project: Project, known: singles.Standing, query: dict[str, Any], status: int = 200
) -> Response:
    """Passing it through its schema would change nothing, and take a sixth of the request."""
    line = standing_line(*known, project, labeller(project), query["limit"])
    return Response(orjson.dumps(line), status, mimetype="application/json")
