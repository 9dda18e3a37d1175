"""A row of a table or a line of JSON as a document, whatever the tool that wrote it."""

from typing import Any

import orjson
import xxhash

from temos.shared.core.documents import Document, Failure, ReadingWarning, WarningCode
from temos.shared.core.errors import DocumentError, Reason, located
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.columns import Choices, Layout, layout_of
from temos.shared.formats.decoding import composed, storable
from temos.shared.formats.fields import (
    as_date,
    as_descriptors,
    as_language,
    as_text,
    invalid,
    sole_language,
)

Record = dict[str, Any]

_PROSE_WORDS = 25


def read_record(
    record: Any, file: str, line: int | None, choices: Choices = (), default_id: str | None = None
) -> list[Document | Failure]:
    """One document; or, for a record of MultiEURLEX, one in each of its languages."""
    given_id = ""
    try:
        if not isinstance(record, dict):
            raise invalid('expected an object with "text"')
        layout = layout_of(tuple(record), choices)
        metadata = {key: record[key] for key in layout.others} if layout.others else {}
        given_id = _first(record, layout.id, metadata)
        return _documents(record, layout, given_id or default_id, metadata)
    except DocumentError as error:
        return [row_failure(error, file, line, given_id or default_id)]


def row_failure(
    error: DocumentError, file: str, line: int | None, given_id: str | None = None
) -> Failure:
    place = f"{file}:{line}" if line else file
    return Failure(
        given_id or place, error.reason, located(error.message, file, line).edited(storable)
    )


def _documents(
    record: Record, layout: Layout, given_id: str | None, metadata: Record
) -> list[Document | Failure]:
    if layout.metadata:
        nested = record[layout.metadata[0]]
        metadata |= nested if isinstance(nested, dict) else {layout.metadata[0]: nested}
    title = _line(_first(record, layout.title, metadata)) if layout.title else _title_in(metadata)
    date = _date(record, layout, metadata)
    descriptors: tuple[str, ...] = ()
    for key in layout.descriptors:
        try:
            descriptors += _descriptors(record[key])
        except DocumentError:
            metadata[key] = record[key]
    texts = _texts(record, layout, title, metadata)
    metadata = _storable_value(metadata, 0) if metadata else metadata
    name = given_id or _content_id(title, [*texts.values()], descriptors, metadata)
    unread = () if any(texts.values()) or layout.metadata else _unread_prose(metadata)
    return [
        Document(name, text, title, language, date, descriptors, metadata=metadata, warnings=unread)
        for language, text in texts.items()
    ]


def _first(record: Record, keys: tuple[str, ...], metadata: Record) -> str:
    """The first value that is not empty. One that is no plain text stays as metadata."""
    for key in keys:
        value = record[key]
        if type(value) is not str:
            if isinstance(value, bool | list | dict):
                metadata[key] = value
                value = value[0] if type(value) is list and value else None
                value = value if isinstance(value, str) else None
            value = as_text(value, key)
        if value:
            return str(value).replace("\0", " ")
    return ""


def _texts(record: Record, layout: Layout, title: str, metadata: Record) -> dict[str | None, str]:
    nested = record[layout.metadata[0]] if layout.metadata else None
    misnamed = layout.unmet and "text" in dict(layout.unmet)
    if misnamed or not (layout.text or layout.title or isinstance(nested, dict)):
        raise invalid('no "text" field')
    value = record[layout.text[0]] if layout.text else ""
    if isinstance(value, dict):
        texts = {as_language(code): _text(text) for code, text in value.items() if text}
    else:
        text = _text(value)
        for key in layout.text[1:]:
            more = _text(record[key]) if _is_text(record[key]) else ""
            if more.strip() not in text:
                text = _text([text, more] if text else more)
        if isinstance(nested, dict) and not (text or (layout.text and layout.title)):
            text = _text(text_in_metadata(nested))
        texts = {_language(record, layout, metadata) if layout.language else None: text}
    if not title:
        texts = {code: text for code, text in texts.items() if text and not text.isspace()}
    if not texts:
        raise DocumentError(Reason.EMPTY, "the text is empty")
    return texts


def _language(record: Record, layout: Layout, metadata: Record) -> str | None:
    """A value that names no language, or several, stays as metadata, and detection decides."""
    for key in layout.language:
        if value := record[key]:
            if language := sole_language(str(value)):
                return language
            metadata[key] = value
    return None


def _unread_prose(metadata: Record) -> tuple[ReadingWarning, ...]:
    """A row that is read by its title alone may have its text under an unknown heading."""
    for key, value in metadata.items():
        if isinstance(value, str) and value.count(" ") >= _PROSE_WORDS > 4 * value.count(";"):
            cause = Message(
                "only the title is taken for text; to add the column %(heading)s, "
                "name it: text=%(heading)s",
                heading=key[:80],
            )
            return (ReadingWarning(WarningCode.PART_SKIPPED, cause),)
    return ()


def _is_text(value: Any) -> bool:
    """Whether it is a string, or a list of paragraphs."""
    return all(isinstance(it, str) for it in (value if isinstance(value, list) else [value]))


def _text(value: Any) -> str:
    """The text at its given length, because sections are offsets in it."""
    text = value
    if type(text) is not str:
        if _is_text(value):
            text = "\n".join(value)
        elif value is None:
            return ""
        else:
            raise invalid('"text" must be a string')
    if len(text) > limits.CHARACTERS:
        limits.check_count(len(text), limits.CHARACTERS, "characters")
    return text.replace("\0", " ")


def text_in_metadata(metadata: Record) -> str:
    """Annif lets a record have metadata in place of a text."""
    return "\n".join(value for value in metadata.values() if isinstance(value, str))


def _title_in(metadata: Record) -> str:
    title = metadata.get("title")
    return _line(title) if isinstance(title, str) else ""


def _line(text: str) -> str:
    return composed(text.replace("\0", " ").strip())


def _descriptors(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict) and "all_levels" in value:
        value = value["all_levels"]
    spellings = as_descriptors(value)
    joined = "".join(spellings)
    if joined.isascii() and "\0" not in joined:
        return spellings
    return tuple(_line(storable(spelling)) for spelling in spellings)


def _date(record: Record, layout: Layout, metadata: Record) -> str | None:
    """The first date that can be read. One that is not wholly understood stays as metadata."""
    found = None
    for key in layout.date:
        if (value := record[key]) not in (None, ""):
            written = str(value).strip()
            date = as_date(written)
            found = found or date
            whole = date and (len(date) > 4 or written.removesuffix(".0") == date)
            if not (whole and date and found and found.startswith(date)):
                metadata[key] = value
    return found


def _storable_value(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return value.replace("\0", " ")
    limits.check_count(depth, limits.FIELD_NESTING, "levels of nesting in a field")
    if isinstance(value, dict):
        return {k.replace("\0", " "): _storable_value(v, depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [_storable_value(item, depth + 1) for item in value]
    return value


def _content_id(
    title: str, texts: list[str], descriptors: tuple[str, ...], metadata: Record
) -> str:
    """The same for a row however its columns are ordered or its accents are composed."""
    others = sorted(str(value) for value in metadata.values() if value != "")
    content = orjson.dumps([title, texts, sorted(descriptors), others]).decode()
    return xxhash.xxh3_128_hexdigest(composed(content).encode())[:20]
