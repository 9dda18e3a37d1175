"""What pages and the API read alike from a request: files, languages and a new batch."""

from collections.abc import Mapping
from typing import IO, Any

from flask import request
from marshmallow import Schema, ValidationError

from shared.errors import DocumentError, InputError
from shared.formats.decoding import check_encoding
from shared.formats.fields import as_language
from shared.store import intake
from shared.store.tables.batches import Batch
from shared.store.tables.projects import Project
from shared.store.tables.work import Job
from web.context import caller, service
from web.errors import faults

MAX_FILES = 100_000
MAX_LABEL = 200


def storable(text: str) -> str:
    """Without the NULs and lone surrogates that a database refuses."""
    return text.replace("\0", " ").encode(errors="replace").decode()


def sent_files(field: str) -> list[tuple[str, IO[bytes]]]:
    # A file field that was left empty arrives as a file with no name.
    sent = request.files.getlist(field)
    if files := [(storable(file.filename), file.stream) for file in sent if file.filename]:
        return files
    raise InputError(f'no file was sent: put each in the multipart field "{field}"')


def language_code(written: str) -> str | None:
    try:
        return as_language(storable(written))
    except DocumentError as error:
        raise InputError(str(error)) from None


def reading_options() -> dict[str, str | None]:
    """The language and encoding that the sender states for all the files."""
    if encoding := _label("encoding", request.values.get("encoding")):
        check_encoding(encoding)
    return {"language": language_code(request.values.get("language", "")), "encoding": encoding}


def form_values(schema: Schema, values: Mapping[str, object]) -> dict[str, Any]:
    """Check a page's form by the schema of the API call that does the same."""
    try:
        checked: dict[str, Any] = schema.load(values)
    except ValidationError as error:
        raise InputError("; ".join(faults(error.messages))) from None
    return checked


def accept_batch(project: Project) -> Batch:
    intake.check_capacity(service(), caller().id)
    return intake.accept(
        service(),
        project,
        sent_files("files"),
        owner_id=caller().id,
        name=_label("name", request.values.get("name")),
        idempotency_key=_label("Idempotency-Key", request.headers.get("Idempotency-Key")),
        **reading_options(),
    )


def accept_thesaurus(project: Project) -> Job:
    files = sent_files("file")
    if len(files) > 1:
        raise InputError("send the thesaurus as one file")
    return service().submit_job(project, "thesaurus", files=files)


def accept_corpus(project: Project) -> Job:
    return service().submit_job(project, "corpus", reading_options(), sent_files("files"))


def _label(what: str, text: str | None) -> str | None:
    if text and len(text) > MAX_LABEL:
        raise InputError(f"{what} may have at most {MAX_LABEL} characters")
    return storable(text or "").strip() or None
