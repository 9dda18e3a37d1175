"""Outlook's MSG files, read as any other e-mail is."""

import io
from collections.abc import Iterator

import compressed_rtf
from olefile import OleFileIO
from oxmsg.domain import constants as ids
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from temos.shared.core.documents import Document
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits, mail, rtf
from temos.shared.formats.archives import Entry, check_depth
from temos.shared.formats.decoding import decode, readable_name, storable, tidy

_RTF_BODY, _CONTENT_ID, _SHORT_FILENAME = 0x1009, 0x3712, 0x3704
_ATTACHMENT_FLAGS, _SHOWN_IN_BODY = 0x3714, 4
# The bytes that precede the properties of each kind of object.
_MESSAGE, _ENCLOSED_MESSAGE, _ATTACHMENT = 32, 24, 8


def read_outlook(name: str, data: bytes) -> Iterator[tuple[Document | None, list[Entry]]]:
    """As `mail.read_mail`, for the message and for each one that it encloses."""
    limits.check_size(len(data), limits.TEXT_BYTES)
    with OleFileIO(io.BytesIO(data)) as file:
        declared = sum(map(file.get_size, file.listdir()))
        root = Storage.from_ole(file) if declared <= len(data) else None
    if root is None or _size(root) < declared:
        raise DocumentError(Reason.DAMAGED, "truncated: the file ends too soon")
    return _messages(name, root, 0)


def _size(storage: Storage) -> int:
    return sum(len(it.bytes_) for it in storage.streams) + sum(map(_size, storage.storages))


def _messages(
    name: str, storage: Storage, depth: int
) -> Iterator[tuple[Document | None, list[Entry]]]:
    check_depth(depth)
    parts = list(storage.iter_attachment_storages())
    limits.check_count(len(parts), limits.PAGES, "parts in a message")
    message = Properties(storage, _ENCLOSED_MESSAGE if depth else _MESSAGE)
    shown = mail.shown_pictures(message.binary_prop_value(ids.PID_HTML) or b"")
    files, enclosed = [], []
    for number, part in enumerate(parts, 1):
        held = Properties(part, _ATTACHMENT)
        inner = [it for it in part.storages if _is_message(it)]
        enclosed += [(f"{name}/part-{number}.msg", message) for message in inner]
        file = held.str_prop_value(ids.PID_ATTACH_LONG_FILENAME)
        file = readable_name(file or held.str_prop_value(_SHORT_FILENAME) or f"part-{number}")
        is_marked = bool((held.int_prop_value(_ATTACHMENT_FLAGS) or 0) & _SHOWN_IN_BODY)
        is_inline = is_marked or held.str_prop_value(_CONTENT_ID) in shown
        if not inner and not mail.is_decoration(file, is_inline):
            files.append((number, file, held.binary_prop_value(ids.PID_ATTACH_DATA_BINARY) or b""))
    subject = message.str_prop_value(ids.PID_SUBJECT) or ""
    sent = message.date_prop_value(ids.PID_CLIENT_SUBMIT_TIME)
    body = mail.as_document(name, subject, _body(message), str(sent), bool(files or enclosed))
    yield body, mail.as_entries(name, files)
    for inner_name, inner_message in enclosed:
        yield from _messages(inner_name, inner_message, depth + 1)


def _is_message(storage: Storage) -> bool:
    return any(stream.name == "__properties_version1.0" for stream in storage.streams)


def _body(message: Properties) -> str:
    text = storable(tidy(message.str_prop_value(ids.PID_BODY) or ""))
    if page := message.binary_prop_value(ids.PID_HTML):
        return mail.shown_of([text, mail.page_text(decode(page, message.body_encoding))])
    if not text.strip() and (packed := message.binary_prop_value(_RTF_BODY)):
        limits.check_size(len(packed), limits.RTF_BYTES // 8)
        return rtf.read(compressed_rtf.decompress(packed)).text
    return text
