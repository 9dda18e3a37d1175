"""`temos.Client`."""

import datetime
import math
import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from http import HTTPStatus
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Literal, Self, Unpack, cast
from urllib.parse import quote

import orjson

from temos.client.form import MultipartForm, multipart_form
from temos.client.remote import OUTAGE_SECONDS, Remote
from temos.client.shapes import BatchOptions, BatchStatus, ChangesPage, FileFields, ResultLine
from temos.shared.core.errors import InputError
from temos.shared.formats.decoding import readable_name

File = str | os.PathLike[str] | tuple[str, bytes | IO[bytes]]
"""A path, or a name with its content."""

_JSON = {"Content-Type": "application/json"}
_FIRST_POLL_SECONDS = 0.05
_POLL_SECONDS = 0.5


class Client:
    """Calls a running service. Every call is repeated after a passing fault, and acts only once.

    `url` and `token` are by default TEMOS_URL and TEMOS_TOKEN. A call waits so many seconds for a
    service that is away, and for one that answers 429. `on_pause` is told the cause of each wait.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        outage_seconds: float = OUTAGE_SECONDS,
        overload_seconds: float = OUTAGE_SECONDS,
        on_pause: Callable[[str], None] = lambda _: None,
    ) -> None:
        url, token = url or os.getenv("TEMOS_URL"), token or os.getenv("TEMOS_TOKEN")
        if not (url and token):
            raise InputError("give the service's address and a token, or TEMOS_URL and TEMOS_TOKEN")
        self._remote = Remote(url, token.strip(), outage_seconds, overload_seconds, on_pause)
        self.url = self._remote.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._remote.close()

    def upload(
        self,
        project: str,
        files: Iterable[File],
        *,
        fields: Sequence[FileFields] = (),
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
        **options: Unpack[BatchOptions],
    ) -> BatchStatus:
        """Send files as one batch. `fields` has one entry for each file, if it has any."""
        headings = "\n".join(map("=".join, (columns or {}).items()))
        reading = _texts({"encoding": encoding, "column": headings})
        with multipart_form(_options(options) | reading) as form:
            for file in [files] if isinstance(files, str | os.PathLike) else files:
                _attach(form, "files", file)
            blanks = dict.fromkeys((name for stated in fields for name in stated), "")
            for stated in fields:
                form.add_fields(blanks | _texts(stated))
            return self.upload_form(project, form, idempotency_key)

    def upload_form(self, project: str, form: MultipartForm, key: str | None) -> BatchStatus:
        return self._create(project, form.finish(), {"Content-Type": form.content_type}, key)

    def send(
        self,
        project: str,
        documents: Iterable[Mapping[str, Any]],
        *,
        idempotency_key: str | None = None,
        **options: Unpack[BatchOptions],
    ) -> BatchStatus:
        """Send texts as one batch: each with its `text`, and its `id` and other fields."""
        body = BytesIO(_json([dict(document) for document in documents]))
        return self._create(project, body, _JSON, idempotency_key, _options(options))

    def batches(self, project: str, limit: int = 50) -> list[BatchStatus]:
        """The newest, up to 1,000."""
        page = self._remote.call("GET", _path("projects", project, "batches"), {"per_page": limit})
        return cast(list[BatchStatus], page["items"])

    def batch(self, batch_id: str) -> BatchStatus:
        return cast(BatchStatus, self._remote.call("GET", _path("batches", batch_id)))

    def wait(
        self,
        batch_id: str,
        timeout: float = math.inf,
        on_progress: Callable[[BatchStatus], None] = lambda _: None,
    ) -> BatchStatus:
        """Return the batch once it has finished or is cancelled, or raise `TimeoutError`."""
        waited, pause = 0.0, _FIRST_POLL_SECONDS
        while (batch := self.batch(batch_id))["state"] != "finished":
            if waited >= timeout:
                raise TimeoutError(f"batch {batch_id} has not finished in {timeout} s")
            on_progress(batch)
            time.sleep(pause)
            waited, pause = waited + pause, min(2 * pause, _POLL_SECONDS)
        return batch

    def results(self, batch_id: str, limit: int | None = None) -> Iterator[ResultLine]:
        """The results so far, in input order. `limit` gives the best so many descriptors."""
        # By way of a file, so that a download that breaks and starts again gives no line twice.
        with tempfile.TemporaryFile() as lines:
            path = _path("batches", batch_id, "results")
            self._remote.call("GET", path, {"limit": limit}, into=lines)
            yield from map(orjson.loads, lines)

    def cancel(self, batch_id: str) -> BatchStatus:
        return cast(BatchStatus, self._remote.call("POST", _path("batches", batch_id, "cancel")))

    def retry(self, batch_id: str) -> BatchStatus:
        """Resume a cancelled batch, and try its failed documents again."""
        path = _path("batches", batch_id, "retry")
        batch = self._remote.call("POST", path, done_already=HTTPStatus.CONFLICT)
        return batch or self.batch(batch_id)

    def put(
        self,
        project: str,
        id: str,
        text: str | None = None,
        *,
        file: File | None = None,
        title: str | None = None,
        language: str | None = None,
        date: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        account: str | None = None,
        wait: float = 0,
        limit: int | None = None,
        priority: Literal["high", "normal", "low"] | None = None,
    ) -> ResultLine:
        """Store a text or a file in the place of any earlier version, and wait so many seconds."""
        path = _path("projects", project, "documents", id)
        query = {"language": language, "account": account, "wait": wait, "limit": limit}
        query["priority"] = priority
        stated = {"text": text, "title": title, "date": date, "metadata": metadata}
        if file is None:
            body = BytesIO(_json({name: it for name, it in stated.items() if it is not None}))
            return cast(ResultLine, self._remote.call("PUT", path, query, body=body, headers=_JSON))
        if text is not None:
            raise InputError("give a text or a file, not both")
        with multipart_form(_texts(stated)) as form:
            _attach(form, "file", file)
            headers = {"Content-Type": form.content_type}
            line = self._remote.call("PUT", path, query, body=form.finish(), headers=headers)
        return cast(ResultLine, line)

    def get(
        self,
        project: str,
        id: str,
        *,
        language: str | None = None,
        account: str | None = None,
        wait: float = 0,
        limit: int | None = None,
    ) -> ResultLine:
        query = {"language": language, "account": account, "wait": wait, "limit": limit}
        path = _path("projects", project, "documents", id)
        return cast(ResultLine, self._remote.call("GET", path, query))

    def delete(
        self,
        project: str,
        id: str,
        *,
        language: str | None = None,
        account: str | None = None,
        corpus: Literal["keep", "delete"] | None = None,
    ) -> None:
        query = {"language": language, "account": account, "corpus": corpus}
        path = _path("projects", project, "documents", id)
        self._remote.call("DELETE", path, query, done_already=HTTPStatus.NOT_FOUND)

    def changes(
        self, project: str, cursor: str | None = None, *, labels: str | None = None
    ) -> Iterator[ChangesPage]:
        """The feed's pages up to the present. Store each one's cursor with its changes."""
        path, more = _path("projects", project, "changes"), True
        while more:
            page: ChangesPage = self._remote.call("GET", path, {"cursor": cursor, "labels": labels})
            cursor, more = page["cursor"], page["more"]
            yield page

    def _create(
        self,
        project: str,
        body: IO[bytes],
        headers: Mapping[str, str],
        key: str | None,
        query: Mapping[str, str] | None = None,
    ) -> BatchStatus:
        headers = {**headers, "Idempotency-Key": quote(key or secrets.token_hex(16), safe="/:=+@")}
        path = _path("projects", project, "batches")
        return cast(BatchStatus, self._remote.call("POST", path, query, body=body, headers=headers))


def _options(options: BatchOptions) -> dict[str, str]:
    also = options.get("also") or ""
    return _texts({**options, "also": also if isinstance(also, str) else ",".join(also)})


def _path(*parts: str) -> str:
    for part in parts:
        if part in {"", ".", ".."}:
            raise InputError("%(name)s cannot be a part of an address", name=repr(part))
    return "/".join(quote(part, safe="") for part in parts)


def _json(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError as error:
        raise InputError("a field cannot be sent as JSON: %(cause)s", cause=error) from error


def _texts(fields: Mapping[str, object]) -> dict[str, str]:
    """Those that are set, as a form spells them."""
    return {
        name: str(value) if isinstance(value, str | datetime.date) else _json(value).decode()
        for name, value in fields.items()
        if value
    }


def _attach(form: MultipartForm, field: str, file: File) -> None:
    if isinstance(file, tuple):
        name, content = file
        form.add_file(field, name, BytesIO(content) if isinstance(content, bytes) else content)
    else:
        with Path(file).open("rb") as stream:
            form.add_file(field, readable_name(Path(file).as_posix()), stream)
