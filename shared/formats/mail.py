"""E-mail. The message is one document, titled by its subject, and each attachment is another."""

import email
import email.policy
import io
import mimetypes
import re
from collections.abc import Iterable, Iterator
from email.message import EmailMessage
from functools import partial
from typing import cast
from urllib.parse import unquote

from temos.shared.core.documents import Document, Section, SectionKind
from temos.shared.core.errors import InputError
from temos.shared.formats import limits
from temos.shared.formats.archives import Entry
from temos.shared.formats.decoding import check_encoding, decode, readable_name, tidy
from temos.shared.formats.fields import as_date
from temos.shared.formats.paragraphs import compose, plain
from temos.shared.formats.webpages import page_paragraphs, parse_html

_SIGNATURES = ("pkcs7-signature", "pgp-signature", "vcard")
_PICTURE_LINK = re.compile(rb"""cid:([^\s"')>]+)""", re.IGNORECASE)
_STUB_SHARE = 1 / 3
_HEADER_CHARACTERS = 10_000


class _ShortHeaders(email.policy.EmailPolicy):
    """The standard parser's time grows with the square of a header's length."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_HEADER_CHARACTERS]


def read_mail(name: str, data: bytes) -> tuple[Document | None, list[Entry]]:
    """The message, unless it is only an envelope for its attachments, and the attachments."""
    limits.check_count(data.lower().count(b"\ncontent-type:"), limits.PAGES, "parts in a message")
    limits.check_count(data.count(b"\n"), limits.PIECES, "lines in a message")
    message = cast(EmailMessage, email.message_from_bytes(data, policy=_ShortHeaders()))
    attachments = as_entries(name, _attachments(message))
    subject, date = str(message.get("Subject", "")), str(message.get("Date", ""))
    return as_document(name, subject, _body(message), date, bool(attachments)), attachments


def as_document(
    name: str, subject: str, text: str, date: str, has_attachments: bool
) -> Document | None:
    subject = plain(subject)
    if not text.strip() and (has_attachments or not subject):
        return None
    limits.check_count(len(text), limits.CHARACTERS, "characters")
    document = Document(name, f"{subject}\n{text}".strip(), subject, date=as_date(date))
    document.sections = (Section(SectionKind.TITLE, 0, len(subject)),) if subject else ()
    return document


def as_entries(name: str, files: Iterable[tuple[int, str, bytes]]) -> list[Entry]:
    """Attachments from their number, name and content. The number tells namesakes apart."""
    entries: dict[str, Entry] = {}
    for number, file, content in files:
        file = file.replace("/", "_")
        path = f"{name}/{number}/{file}" if f"{name}/{file}" in entries else f"{name}/{file}"
        entries[path] = Entry(path, len(content), partial(io.BytesIO, content))
    return [*entries.values()]


def is_decoration(file: str, is_inline: bool) -> bool:
    """Whether an attachment, known only by its name, is a logo or a signature."""
    kind = mimetypes.guess_type(file)[0] or ""
    return kind.endswith(_SIGNATURES) or (is_inline and kind.startswith("image/"))


def shown_pictures(page: bytes) -> set[str]:
    """The content ids of the pictures that a message's HTML shows."""
    return {unquote(link.decode("latin-1")) for link in _PICTURE_LINK.findall(page)}


def shown_of(alternatives: list[str]) -> str:
    """The last is the one that mail programs show, unless it is a stub beside another."""
    words = [len(text.split()) for text in alternatives]
    full = [it for it, n in zip(alternatives, words, strict=True) if n >= _STUB_SHARE * max(words)]
    return full[-1] if full else ""


def page_text(page: str) -> str:
    return compose(page_paragraphs(parse_html(page))).text


def _body(part: EmailMessage) -> str:
    """Some programs split the text around attachments."""
    if part.get_content_maintype() != "multipart":
        return _text(part).strip() if _is_body(part) else ""
    texts = filter(None, (_body(cast(EmailMessage, child)) for child in part.iter_parts()))
    if part.get_content_subtype() == "alternative":
        return shown_of([*texts])
    return next(texts, "") if part.get_content_subtype() == "related" else "\n".join(texts)


def _is_body(part: EmailMessage) -> bool:
    is_file = part.is_attachment() or part.get_filename()
    return part.get_content_type() in ("text/plain", "text/html") and not is_file


def _text(part: EmailMessage) -> str:
    try:
        charset = part.get_content_charset("us-ascii")
        encoding = None if charset == "us-ascii" else check_encoding(charset)
        encoding = "windows-1252" if encoding == "iso-8859-1" else encoding  # As mail programs do.
    except InputError:
        encoding = None
    text = decode(_content(part), encoding)
    return page_text(text) if part.get_content_subtype() == "html" else tidy(text)


def _content(part: EmailMessage) -> bytes:
    if part.get_content_maintype() == "message" and part.is_multipart():
        return cast(list[EmailMessage], part.get_payload())[0].as_bytes()
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _attachments(message: EmailMessage) -> Iterator[tuple[int, str, bytes]]:
    parts = list(_leaves(message))
    pages = (_content(part) for part in parts if part.get_content_type() == "text/html")
    shown = shown_pictures(b"".join(pages))
    for number, part in enumerate(parts, 1):
        is_rendering = part.get_content_maintype() == "text" and not (
            part.get_filename() or part.is_attachment()
        )
        # Gmail gives every attachment a Content-ID, and Apple's Mail calls every picture inline.
        is_inline = part.get_content_maintype() == "image" and (
            str(part.get("Content-ID", "")).strip("<> ") in shown
            or "Content-Location" in part
            or not (part.get_filename() or part.is_attachment())
        )
        if is_rendering or is_inline:
            continue
        if part.get_content_subtype().endswith(_SIGNATURES):
            continue
        ending = mimetypes.guess_extension(part.get_content_type()) or ""
        yield number, readable_name(part.get_filename() or f"part-{number}{ending}"), _content(part)


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    if part.get_content_maintype() != "multipart":
        yield part
        return
    for child in part.iter_parts():
        yield from _leaves(cast(EmailMessage, child))
