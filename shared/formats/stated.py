"""What a sender states of a document beside its text or its file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from temos.shared.core.documents import Document, Failure
from temos.shared.core.errors import DocumentError, InputError, Reason, located
from temos.shared.core.messages import Message
from temos.shared.formats.archives import Entry
from temos.shared.formats.columns import Columns, choices_of, layout_of
from temos.shared.formats.corpora import sidecars
from temos.shared.formats.decoding import check_encoding, readable_name
from temos.shared.formats.faults import as_damage
from temos.shared.formats.jsonlines import read_sidecar
from temos.shared.formats.kinds import suffix
from temos.shared.formats.reading import SIDECAR_FIELDS
from temos.shared.formats.records import read_record

MAX_ID = 500

Fields = Mapping[str, Any]
"""Those of `id`, `title`, `date` and `metadata` that are stated, and what a `sidecar` says."""

_OWN = ("id", "text", "title", "date")


def document_of(record: Mapping[str, Any]) -> Document:
    """Every field but the id, text, title and date is metadata, whatever its name."""
    nested = record.get("metadata") or {}
    if not isinstance(nested, dict):
        raise InputError('"metadata" must be a JSON object')
    for name in _OWN:
        value = record.get(name)
        if not isinstance(value, str | None) and not (name == "date" and type(value) is int):
            raise InputError('"%(field)s" must be a string', field=name)
    others = {name: it for name, it in record.items() if name not in {*_OWN, "metadata"}}
    if "text" not in record and (misnamed := layout_of(tuple(others), ()).text):
        raise InputError(
            '"%(field)s" would not be indexed: send the text as "text"', field=misnamed[0][:80]
        )
    known = {name: record.get(name) or "" for name in _OWN}
    name = checked_id(known["id"])
    [read] = read_record(known | {"metadata": others | nested}, name, None)
    if isinstance(read, Failure):
        raise InputError(read.message)
    read.id = name
    return read


def checked_id(name: str) -> str:
    if not 0 < len(name) <= MAX_ID or name != name.strip() or "\0" in name:
        raise InputError(
            "an id has from 1 to %(limit)s characters, and no space at either end", limit=MAX_ID
        )
    return name


def fields_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """Check what is sent with a file, and put it in the form that `applied` takes."""
    if "text" in record:
        raise InputError("send either a text or a file")
    read = document_of({**record, "id": record.get("id") or "-", "text": "-"})
    fields = {"id": record.get("id"), "title": read.title, "date": read.date}
    return {name: it for name, it in (fields | {"metadata": read.metadata}).items() if it}


def with_sidecars(
    entries: Sequence[Entry],
    stated: Sequence[Fields] = (),
    encoding: str | None = None,
    columns: Columns | None = None,
) -> dict[int, Fields]:
    """The fields of loose files, by their place. An `x.json` that describes another is left out."""
    each = dict(enumerate(stated or [{}] * len(entries)))
    entries = [entry._replace(name=readable_name(entry.name)) for entry in entries]
    counts = Counter(entry.name for entry in entries)
    places = {entry.name: n for n, entry in enumerate(entries) if counts[entry.name] == 1}
    options = encoding and check_encoding(encoding), choices_of(columns)
    for name, owner in sidecars([entries[n] for n in places.values()]).items():
        place, described = places[name], places[owner]
        if suffix(name) != "json" or "id" in each[place] or "sidecar" in each[described]:
            continue
        # One that cannot be read stays a file, and fails with its cause.
        with suppress(DocumentError), as_damage(), entries[place].open() as stream:
            if record := read_sidecar(owner, stream.read(), *options):
                said = {field: getattr(record, field) for field in SIDECAR_FIELDS}
                said["descriptors"] = list(record.descriptors)
                sidecar = {"file": owner, "fields": {key: it for key, it in said.items() if it}}
                each[described] = {**each[described], "sidecar": sidecar}
                del each[place]
    return each


def applied(outcome: Document | Failure, fields: Fields) -> Document | Failure:
    """What the sender states goes before what the file says."""
    if isinstance(outcome, Failure):
        return replace(outcome, id=fields.get("id", outcome.id))
    if (sidecar := fields.get("sidecar")) and sidecar["file"] == outcome.id:
        said = sidecar["fields"]
        descriptors = tuple(said.get("descriptors", outcome.descriptors))
        outcome = replace(outcome, **said | {"descriptors": descriptors})
    if "id" in fields:
        # The language is a part of the key, which the sender must know without the file.
        outcome = replace(outcome, id=fields["id"], language=None)
    metadata = outcome.metadata | fields.get("metadata", {})
    title, date = fields.get("title", outcome.title), fields.get("date", outcome.date)
    return replace(outcome, title=title, date=date, metadata=metadata)


def stand_in(name: str, fields: Fields | None) -> Document:
    """What is kept of a document that failed: the date and metadata by which its sender knows it.

    It has neither title nor text, which is what marks it as unread.
    """
    said = fields or {}
    return Document(name, "", date=said.get("date"), metadata=said.get("metadata", {}))


def sole(outcomes: Iterable[Document | Failure], file: str) -> Iterator[Document | Failure]:
    """The one document of a file that was given an id."""
    read = list(islice(outcomes, 2))
    if len(read) > 1:
        cause = Message("it was given an id, but holds several documents")
        read = [Failure(file, Reason.INVALID_ROW, located(cause, file))]
    return iter(read)
