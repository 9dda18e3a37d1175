"""An export as a stream of bytes in the chosen format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

import orjson

from temos.shared.core.errors import ConflictError, InputError
from temos.shared.core.messages import Message
from temos.shared.exports import marc, rdf, spreadsheets
from temos.shared.exports.records import GROUP_KINDS, Level, Record, Records
from temos.shared.exports.rows import Selection
from temos.shared.exports.uploaded_table import write_table
from temos.shared.service.service import Service
from temos.shared.store.tables.batches import Batch
from temos.shared.store.tables.projects import Project
from temos.shared.thesaurus import Thesaurus

_CHUNK_BYTES = 2**16
_CATALOGUE_FORMATS = "marc", "marcxml", "unimarc", "table-csv", "table-xlsx"


class Format(NamedTuple):
    title: str
    suffix: str
    media_type: str
    write: Callable[[Records], Iterator[bytes]]


def json_line(record: Record) -> dict[str, Any]:
    line = record._asdict()
    source, subjects = line.pop("source"), line.pop("subjects")
    del line["document"], line["catalogued"], line["broader"], line["others"]
    if record.broader:
        uri, label, score, notation, _ = record.broader
        line["broader"] = {"uri": uri, "label": label, "score": score}
        line["broader"] |= {"notation": notation} if notation else {}
    if not record.of_earlier_text:
        del line["of_earlier_text"]
    if not record.error:
        del line["error"]
        line["descriptors"] = [
            {"uri": uri, "label": label, "score": score, "source": source}
            | ({"notation": notation} if notation else {})
            for uri, label, score, notation, _ in subjects
        ]
    return line


def json_lines(records: Records) -> Iterator[bytes]:
    return (orjson.dumps(json_line(it), option=orjson.OPT_APPEND_NEWLINE) for it in records)


FORMATS = {
    "jsonl": Format("JSON Lines", "jsonl", "application/x-ndjson", json_lines),
    "csv": Format("CSV", "csv", "text/csv", spreadsheets.write_csv),
    "xlsx": Format("Excel (XLSX)", "xlsx", spreadsheets.XLSX_TYPE, spreadsheets.write_xlsx),
    "marc": Format("MARC 21", "mrc", "application/marc", marc.write_marc21),
    "marcxml": Format("MARCXML", "xml", "application/marcxml+xml", marc.write_marcxml),
    "unimarc": Format("UNIMARC", "mrc", "application/marc", marc.write_unimarc),
    "rdf": Format("RDF, Dublin Core", "ttl", "text/turtle", rdf.write_dublin_core),
    "eli": Format("RDF, ELI", "ttl", "text/turtle", rdf.write_eli),
}
BATCH_FORMATS = FORMATS | {
    "table-csv": FORMATS["csv"]._replace(
        title=Message("The uploaded table, as CSV"), write=partial(write_table, as_xlsx=False)
    ),
    "table-xlsx": FORMATS["xlsx"]._replace(
        title=Message("The uploaded table, as XLSX"), write=partial(write_table, as_xlsx=True)
    ),
}


def export(
    service: Service,
    project: Project,
    selection: Selection,
    form: str,
    *,
    level: Level = Level.DESCRIPTORS,
    label_language: str | None = None,
    companions: Sequence[tuple[Project, Batch]] = (),
) -> Iterator[bytes]:
    """A wrong request is refused here and now, not after the download has begun.

    A batch's MARC records and its table also get the descriptors of its `companions`.
    """
    records = records_of(service, project, selection, level=level, label_language=label_language)
    if form in _CATALOGUE_FORMATS:
        joined = companions if level is Level.DESCRIPTORS else ()
        others = [_companion(service, *it, label_language, selection.states) for it in joined]
        records = replace(records, catalogue_language=project.language, companions=others)
    return _in_chunks(BATCH_FORMATS[form].write(records))


def _companion(
    service: Service, project: Project, batch: Batch, labels: str | None, states: Sequence[str]
) -> Records:
    if not batch.finished_at:
        raise ConflictError(
            "project %(project)s is still indexing these files: wait, or cancel its batch",
            project=project.name,
        )
    records = records_of(service, project, Selection(project.id, batch.id, states=states))
    return replace(records, label_language=labels, catalogue_language=project.language)


def records_of(
    service: Service,
    project: Project,
    selection: Selection,
    *,
    level: Level = Level.DESCRIPTORS,
    label_language: str | None = None,
) -> Records:
    thesaurus = service.labeller(project)
    check_label_language(thesaurus, label_language)
    if level not in levels(thesaurus):
        raise InputError("the thesaurus has no %(level)s", level=level)
    return Records(
        service.database, selection, project.name, project.policy, thesaurus, level, label_language
    )


def check_label_language(thesaurus: Thesaurus, label_language: str | None) -> None:
    if label_language and label_language not in thesaurus.languages:
        known = ", ".join(thesaurus.languages) or "none"
        raise InputError(
            "the thesaurus has no labels in %(label_language)s; it has %(known)s",
            label_language=label_language,
            known=known,
        )


def levels(thesaurus: Thesaurus) -> list[Level]:
    groups = (level for level, kind in GROUP_KINDS.items() if thesaurus.of_kind(kind))
    return [Level.DESCRIPTORS, *groups]


def as_moment(written: str) -> datetime:
    """The start of a day, or a time; in UTC unless it names its zone."""
    try:
        moment = datetime.fromisoformat(written.strip())
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(
            "%(text)s is not a date; write it as 2024-07-23 or 2024-07-23T10:30:00Z",
            text=repr(written[:40]),
        ) from None


def _in_chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
