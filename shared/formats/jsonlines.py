"""JSON Lines, streamed, and JSON files that hold one record or a list of them."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, BinaryIO

import orjson

from temos.shared.core.documents import Document, Failure
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.columns import Choices, layout_of
from temos.shared.formats.decoding import decode, encoding_of, open_text, storable
from temos.shared.formats.kinds import HEAD_BYTES, ascii_start, suffix
from temos.shared.formats.records import read_record, row_failure

_SPREAD_OVER_LINES = re.compile(rb'\[\s*\{|\{[ \t]*[\r\n]+\s*"')
_WHOLE_LINE = re.compile(rb"\{[^\n]*\}[ \t\r]*\n\s*\{")
_COLLECTIONS = frozenset(
    {
        "data",
        "docs",
        "documents",
        "hits",
        "items",
        "records",
        "response",
        "result",
        "results",
        "rows",
    }
)


def read_json(
    name: str, stream: BinaryIO, encoding: str | None, choices: Choices
) -> Iterator[Document | Failure]:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    if _SPREAD_OVER_LINES.match(ascii_start(head)):
        return _read_whole(name, stream, encoding, choices)
    if suffix(name) == "json":
        start = ascii_start(stream.read(limits.MIB * 16))
        stream.seek(0)
        if not _WHOLE_LINE.match(start):
            return _read_whole(name, stream, encoding, choices)
    if head.count(b"\0") > len(head) // 8:  # In UTF-16 a line does not end at a byte.
        text = iter(partial(open_text(stream, encoding).readline, limits.TEXT_BYTES + 1), "")
        return _read_lines(name, map(str.encode, text), lambda: "utf-8", choices)
    lines = iter(partial(stream.readline, limits.TEXT_BYTES + 1), b"")
    # One line is too short to tell its code page by.
    return _read_lines(name, lines, cache(lambda: encoding or encoding_of(stream)), choices)


def read_sidecar(name: str, data: bytes, encoding: str | None, choices: Choices) -> Document | None:
    """What a record with no text says of the file beside it; None for any other JSON."""
    try:
        record = _parse(data, lambda: encoding)
    except ValueError:
        return None
    if not isinstance(record, dict) or record.get("text") or _records_within(record, choices):
        return None
    others = tuple(choice for choice in choices if choice[0] != "text")
    [described] = read_record(record | {"text": name}, name, None, others, name)
    return described if isinstance(described, Document) else None


def _read_lines(
    name: str, lines: Iterator[bytes], code_page: Callable[[], str], choices: Choices
) -> Iterator[Document | Failure]:
    for number, line in enumerate(lines, 1):
        if number > limits.ROWS or len(line) > limits.TEXT_BYTES:
            limits.check_size(len(line), limits.TEXT_BYTES)
            limits.check_count(number, limits.ROWS, "lines")
        # Old Macs end lines with CR alone, which JSON strings cannot contain.
        for part in line.split(b"\r") if not line.endswith(b"\n") else (line,):
            if part.startswith(b"{") or part.strip(b"\xef\xbb\xbf\x1a \t\r\n"):
                try:
                    record = _parse(part, code_page)
                except (ValueError, DocumentError) as error:
                    yield row_failure(_not_json(error, Reason.INVALID_ROW), name, number)
                else:
                    yield from read_record(record, name, number, choices)


def _read_whole(
    name: str, stream: BinaryIO, encoding: str | None, choices: Choices
) -> Iterator[Document | Failure]:
    try:
        content = _parse(limits.read_whole(stream, limits.FILE_BYTES), lambda: encoding)
    except ValueError as error:
        yield row_failure(_not_json(error, Reason.DAMAGED), name, getattr(error, "lineno", 1), name)
        return
    records = content if isinstance(content, list) else _records_within(content, choices)
    if not records and not isinstance(content, list):
        if isinstance(content, dict) and not _is_record(content, choices):
            raise DocumentError(
                Reason.UNSUPPORTED_FORMAT, 'JSON with no "text" field, so no document'
            )
        yield from read_record(content, name, None, choices, name)
        return
    limits.check_count(len(records), limits.ROWS, "rows")
    for number, record in enumerate(records, 1):
        yield from read_record(
            record, Message("%(file)s, record %(number)s", file=name, number=number), None, choices
        )


def _is_record(content: dict[str, Any], choices: Choices) -> bool:
    layout = layout_of(tuple(content), choices)
    return bool(layout.text or layout.title or layout.metadata)


def _records_within(content: Any, choices: Choices) -> list[Any]:
    """Those in a wrapper such as `{"documents": [...]}`, which may have a title or description."""
    if not isinstance(content, dict):
        return []
    own = layout_of(tuple(content), choices)
    has_own_text = bool(own.text) and (bool(own.id) or own.text != ("description",))
    named: list[Any] = []
    others: list[Any] = []
    for key in () if has_own_text else own.others:
        value, is_named = content[key], key.lower() in _COLLECTIONS
        if value and isinstance(value, list) and isinstance(value[0], dict):
            inner = layout_of(tuple(value[0]), choices)
            if inner.text or (inner.title and (is_named or not own.title)):
                (named if is_named else others).extend(value)
        elif is_named:
            named += _records_within(value, choices)
    return named or ([] if own.text else others)


def _parse(data: bytes, code_page: Callable[[], str | None]) -> Any:
    if len(data) > limits.JSON_VALUES:
        limits.check_count(data.count(b",") + data.count(b"{"), limits.JSON_VALUES, "values")
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # Python's own writer emits what strict JSON forbids: NaN, half surrogates, code pages.
        text = decode(data, code_page())
        try:
            content = json.loads(text, strict=False, parse_constant=lambda _: None)
            return orjson.loads(storable(json.dumps(content, ensure_ascii=False)))
        except RecursionError as error:
            raise ValueError("nested too deeply") from error


def _not_json(error: Exception, reason: Reason) -> DocumentError:
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return DocumentError(
            reason,
            "not valid JSON at column %(column)s: %(cause)s",
            column=error.colno,
            cause=cause,
        )
    return DocumentError(reason, "not valid JSON: %(cause)s", cause=error)
