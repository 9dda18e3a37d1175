"""Files of catalogue records: MARC, MARCXML and the replies of OAI-PMH repositories."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from lxml import etree

from temos.shared.core.documents import Document, Failure
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats.decoding import tidy
from temos.shared.formats.fields import as_date, invalid
from temos.shared.formats.kinds import FileKind
from temos.shared.formats.marc.binary import split_records
from temos.shared.formats.marc.description import described
from temos.shared.formats.marc.marcxml import XmlRecord, is_marc, serialized
from temos.shared.formats.marc.originals import parsed
from temos.shared.formats.marc.sequential import SequentialRecord, split_sequential
from temos.shared.formats.records import read_record, row_failure
from temos.shared.formats.trees import Element, local_name, text_of

OAI = "{http://www.openarchives.org/OAI/2.0/}"
NO_RECORDS = "noRecordsMatch"
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}*"


def read_marc(
    name: str, kind: FileKind, stream: BinaryIO, encoding: str | None
) -> Iterator[Document | Failure]:
    split = split_sequential if kind is FileKind.ALEPH else split_records
    for number, data in enumerate(split(stream), 1):
        try:
            row = described((original := parsed(data, encoding)).record)
        except DocumentError as error:
            yield replace(row_failure(error, _place(name, number), None), marc=data)
        else:
            if isinstance(original, SequentialRecord):
                row["id"] = row["id"] or original.number
            yield _outcome(row, _place(name, number), data)


def read_xml_records(name: str, stream: BinaryIO) -> Iterator[Document | Failure]:
    """A repository's record has its OAI identifier for an id. A deleted one is no document."""
    for number, element in enumerate(_records(stream), 1):
        place, identifier, original = _place(name, number), None, None
        if element.tag == f"{OAI}record":
            if is_deleted(element):
                continue
            identifier = identifier_of(element)
            element = next(filter(is_marc, element.iter("{*}record")), element)
        if is_marc(element):
            row, original = described(XmlRecord(element).record), serialized(element)
        elif not (row := _dublin_core(element)):
            cause = Message("the record is neither MARCXML nor Dublin Core")
            yield row_failure(invalid(cause), place, None, identifier)
            continue
        yield _outcome(row | {"id": identifier} if identifier else row, place, original)


def is_deleted(record: Element) -> bool:
    return record.find(f"{OAI}header[@status='deleted']") is not None


def identifier_of(record: Element) -> str:
    return text_of(record.find(f"{OAI}header/{OAI}identifier")).strip()


def refusal(error: Element) -> Message:
    return Message(
        "the repository answered %(code)s: %(cause)s",
        code=error.get("code", "")[:50],
        cause=text_of(error).strip()[:200],
    )


def _place(name: str, number: int) -> str:
    return Message("%(file)s, record %(number)s", file=name, number=number)


def _outcome(row: dict[str, Any], place: str, original: bytes | None) -> Document | Failure:
    [outcome] = read_record(row, place, None)
    return replace(outcome, marc=original)


def _records(stream: BinaryIO) -> Iterator[Element]:
    """The outermost records, each forgotten once the next is asked for."""
    tags = "{*}record", f"{OAI}error"
    for _, element in etree.iterparse(stream, tag=tags, remove_comments=True, remove_pis=True):
        if element.tag == f"{OAI}error":
            if element.get("code") != NO_RECORDS:
                raise DocumentError(Reason.EMPTY, refusal(element))
        elif next(element.iterancestors("{*}record"), None) is None:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _dublin_core(record: Element) -> dict[str, Any]:
    found: dict[str, list[str]] = defaultdict(list)
    for element in record.iter(_DUBLIN_CORE):
        if text := tidy(text_of(element)).strip():
            found[local_name(element)].append(text)
    if not found:
        return {}
    title, *other_titles = found.pop("title", [""])
    return {
        "title": title,
        "text": "\n".join(found.pop("description", ())),
        "language": ";".join(found.pop("language", ())),
        # Repositories also list the days on which they took it in, which are later.
        "date": min(filter(None, map(as_date, found.pop("date", ()))), default=None),
        "descriptors": found.pop("subject", []),
        "metadata": found | ({"other_titles": other_titles} if other_titles else {}),
    }
