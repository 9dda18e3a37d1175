"""How pages and the API alike turn an upload into a batch."""

from codecs import BOM_UTF8
from io import SEEK_END, BytesIO
from typing import IO, Any

import orjson
from flask import request

from temos.shared.batches import intake
from temos.shared.core.errors import InputError, NotFoundError
from temos.shared.core.priority import Priority
from temos.shared.core.roles import Role
from temos.shared.formats import stated
from temos.shared.formats.archives import Entry
from temos.shared.formats.decoding import storable
from temos.shared.projects import projects
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project
from temos.web.core.context import caller, read, service
from temos.web.core.inputs import (
    MAX_LABEL,
    is_set,
    reading_options,
    sent_files,
    short_text,
    unknown_fields,
)
from temos.web.core.specification import READING_OPTIONS, STATED_FIELDS


def accept_batch(project: Project) -> Batch:
    key = short_text("Idempotency-Key", request.headers.get("Idempotency-Key"))
    intake.check_capacity(service(), caller().id, project.id, key)
    files = [_records_file()] if request.is_json else sent_files("files")
    known = ["files", "name", "priority", "replace", "also", *READING_OPTIONS, *STATED_FIELDS]
    if unknown := unknown_fields(*known):
        raise InputError(
            "an upload has no field %(field)s: it takes %(known)s",
            field=repr(unknown[0][:MAX_LABEL]),
            known=", ".join(known),
        )
    if request.form.get("files"):
        raise InputError('each part in the field "files" needs a file name')
    options = reading_options()
    fields = stated.with_sidecars(
        [_entry(*file) for file in files],
        _stated_of_each(len(files)),
        options.get("encoding"),
        options.get("columns"),
    )
    return intake.accept(
        service(),
        project,
        [files[place] for place in fields],
        owner_id=caller().id,
        name=short_text("name", request.values.get("name")),
        idempotency_key=key,
        stated=list(fields.values()),
        replace=is_set("replace"),
        priority=_priority(),
        also=_other_projects(),
        **options,
    )


def json_body() -> Any:
    return _parsed(request.get_data().removeprefix(BOM_UTF8))


def form_record() -> dict[str, Any]:
    """The fields that come with one file. A repeated one is a list."""
    if request.mimetype != "multipart/form-data":
        raise InputError("send the document as application/json or as multipart/form-data")
    record: dict[str, Any] = {
        storable(name): [*map(storable, values)] if values[1:] else storable(values[0])
        for name, values in request.form.lists()
        if name != "csrf_token"
    }
    return _with_metadata(record)


def _entry(name: str, stream: IO[bytes]) -> Entry:
    def copy() -> BytesIO:
        data = stream.read()
        stream.seek(0)
        return BytesIO(data)

    size = stream.seek(0, SEEK_END)
    stream.seek(0)
    return Entry(name, size, copy)


def _other_projects() -> list[Project]:
    """A project to which the caller may not upload seems not to exist."""
    names = ",".join(request.values.getlist("also")).replace(",", " ").split()
    found = []
    for name in dict.fromkeys(names):
        with read() as session:
            project = projects.find(session, name)
        if not (project and caller().may(Role.UPLOADER, project.id)):
            raise NotFoundError("there is no project named %(name)s", name=repr(name[:MAX_LABEL]))
        found.append(project)
    return found


def _priority() -> Priority:
    try:
        return Priority(request.values.get("priority", "").strip().lower() or Priority.NORMAL)
    except ValueError:
        raise InputError("the priority is one of %(known)s", known=", ".join(Priority)) from None


def _records_file() -> tuple[str, IO[bytes]]:
    records = json_body()
    if isinstance(records, dict) and records.keys() == {"documents"}:
        records = records["documents"]
    if not (isinstance(records, list) and records):
        raise InputError(
            "the body must be a list of documents, such as %(example)s",
            example='[{"id": "a", "text": "…"}]',
        )
    return "documents.jsonl", BytesIO(b"\n".join(map(orjson.dumps, records)))


def _stated_of_each(files: int) -> list[dict[str, Any]]:
    """A field is sent once for each file, in their order; any but the id also once for all."""
    sent = {name: it for name in STATED_FIELDS if (it := request.values.getlist(name))}
    if not sent:
        return []
    for name, values in sent.items():
        if len(values) != files and (len(values) > 1 or name == "id"):
            raise InputError(
                'there are %(files)s files, and %(count)s values of "%(field)s": send one for each',
                files=files,
                count=len(values),
                field=name,
            )
    each = [
        stated.fields_of(
            _with_metadata({name: storable(it[n % len(it)]) for name, it in sent.items()})
        )
        for n in range(max(map(len, sent.values())))
    ]
    return each * (files // len(each))


def _with_metadata(record: dict[str, Any]) -> dict[str, Any]:
    if (written := record.get("metadata")) and isinstance(written, str):
        record["metadata"] = _parsed(written)
    return record


def _parsed(written: str | bytes) -> Any:
    try:
        return orjson.loads(written)
    except ValueError as error:
        raise InputError("the JSON cannot be read: %(cause)s", cause=error) from None
