"""Which format a file has. Its first bytes count for more than its name."""

import re
from enum import Enum, auto
from itertools import pairwise

from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats.columns import Choices, is_field, layout_of
from temos.shared.formats.decoding import decode

HEAD_BYTES = 4096


class FileKind(Enum):
    TEXT = auto()
    JSON = auto()
    TABLE = auto()
    GZIP = auto()
    ZIP = auto()
    TAR = auto()
    PDF = auto()
    IMAGE = auto()
    COMPOUND = auto()
    """Microsoft's compound file: a DOC, XLS or MSG, or an Office file locked with a password."""
    RTF = auto()
    MARKUP = auto()
    MAIL = auto()
    MAILBOX = auto()
    TMX = auto()
    MARC = auto()
    ALEPH = auto()
    """MARC in Aleph's sequential form."""
    XML_RECORDS = auto()
    """MARCXML, or a reply by OAI-PMH or SRU."""


_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SIGNATURES = {
    **dict.fromkeys(_IMAGES, FileKind.IMAGE),
    b"\x1f\x8b": FileKind.GZIP,
    b"PK\x03\x04": FileKind.ZIP,
    b"PK\x05\x06": FileKind.ZIP,
    b"%PDF-": FileKind.PDF,
    b"\xd0\xcf\x11\xe0": FileKind.COMPOUND,
    b"{\\rtf": FileKind.RTF,
}
_FOREIGN_SIGNATURES = {
    b"GIF87a": Message("a GIF image"),
    b"GIF89a": Message("a GIF image"),
    b"Rar!\x1a": Message("a RAR archive"),
    b"7z\xbc\xaf": Message("a 7z archive"),
    b"\xfd7zXZ": Message("an xz archive"),
    b"BZh91AY": Message("a bzip2 archive"),
    b"(\xb5/\xfd": Message("a Zstandard archive"),
    b"%!PS": "PostScript",
}
_TEXT_SUFFIXES = {
    **dict.fromkeys(["json", "jsonl", "ndjson"], FileKind.JSON),
    **dict.fromkeys(["csv", "tsv", "tab"], FileKind.TABLE),
    **dict.fromkeys(["html", "htm", "xhtml", "xml", "fmx", "akn", "tei"], FileKind.MARKUP),
    **dict.fromkeys(["eml", "mht", "mhtml"], FileKind.MAIL),
    "tmx": FileKind.TMX,
    **dict.fromkeys(["mrc", "marc"], FileKind.MARC),
}
PACKAGE_SUFFIXES = frozenset({"docx", "docm", "pptx", "xlsx", "xlsm", "ods", "odt", "epub"})
_BINARY_SUFFIXES = PACKAGE_SUFFIXES | {"pdf", "doc", "rtf", "zip", "tar", "tgz"}

_MARKUP = re.compile(rb"<(\?xml|!doctype|html|head|body|akomantoso|tei)\b", re.IGNORECASE)
_MARC = re.compile(rb"\d{5}[ -~]{7}\d{5}[ -~]{7}(\w{3}\d{9})+(\x1e|\d{,11}\Z)")
ALEPH_LINE = re.compile(rb"\d{9} \w[ -~]{4} [A-Z](?: |\r?$)", re.MULTILINE)
_XML_RECORDS = re.compile(
    rb"""(?:<\?.*?>\s*|<!--.*?-->\s*)*+ <(?:\w+:)?
    (?: OAI-PMH\b | (?:collection|records?|bibs?|searchRetrieveResponse)\b
        .*? (?:<(?:\w+:)?(?:leader>|controlfield\s|datafield\s) | loc\.gov/MARC21/slim) )""",
    re.DOTALL | re.VERBOSE,
)
_MAIL = re.compile(rb"(?=.*^From:)(?=.*^(MIME-Version|Message-ID):)[\w-]+:", re.I | re.M | re.S)
ENVELOPE = re.compile(rb"From (\S+ +\w{3},? .{4,20}\d:\d\d.{0,40})?\r?\n")
"""The line that opens each message of a mailbox."""
HEADER = re.compile(rb"[\w-]+:")
_JSON = re.compile(rb'(\[\s*)?\{\s*"[^"\n]+"\s*:')
_ANNIF_ROW = re.compile(rb"[^\t\r\n]+\t<https?://[^\s>]+>")
_TITLE_LINES = 4
_LINE_END = re.compile(r"[\r\n]+")
_BIBLIOGRAPHY = re.compile(rb"TY  - \w+\s|(?:%.*\s+)*+@\w+\{[^\s,{}]+,")


def suffix(name: str) -> str:
    """The name's last suffix in lower case, `.gz` aside."""
    stem, _, last = name.rpartition("/")[2].lower().removesuffix(".gz").rpartition(".")
    return last if stem else ""


TABLE_KINDS = FileKind.TABLE, FileKind.ZIP, FileKind.COMPOUND
"""Text tables, and the containers that workbooks come in."""


def identify(name: str, head: bytes, choices: Choices = ()) -> FileKind:
    """The kind of a file that starts with `head`; a `DocumentError` if temos cannot read it."""
    if not head:
        raise DocumentError(Reason.EMPTY, "the file is empty")
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    if head[257:263] in (b"ustar\0", b"ustar "):
        return FileKind.TAR
    for signature, what in _FOREIGN_SIGNATURES.items():
        if head.startswith(signature):
            raise DocumentError(
                Reason.UNSUPPORTED_FORMAT, "%(format)s, which temos does not read", format=what
            )
    start = ascii_start(head)
    if _MARC.match(start):
        return FileKind.MARC
    if ALEPH_LINE.match(start) and b" $$" in start:
        return FileKind.ALEPH
    if start.startswith(b"=LDR  "):
        cause = Message("MARC as MarcEdit's text; compile it into a .mrc file")
        raise DocumentError(Reason.UNSUPPORTED_FORMAT, cause)
    if _XML_RECORDS.match(start):
        return FileKind.XML_RECORDS
    kind = _TEXT_SUFFIXES.get(suffix(name)) or _by_content(suffix(name), start)
    # Spreadsheets and Annif both keep tables in .txt files. Only a user's headings need decoding.
    if kind is FileKind.TEXT:
        text = decode(head).lstrip() if choices else start.decode("latin-1")
        return FileKind.TABLE if _ANNIF_ROW.match(start) or starts_table(text, choices) else kind
    return kind


def starts_table(text: str, choices: Choices) -> bool:
    """Whether a text opens with a header of documents' fields, or with a title and only a table."""
    lines = _LINE_END.split(text)
    for at, (line, below) in enumerate(pairwise(lines[: _TITLE_LINES + 2])):
        for separator in "\t;,":
            # In prose, a space follows each comma and semicolon.
            is_prose = separator != "\t" and f"{separator} " in line
            if is_prose or separator not in line or separator not in below:
                continue
            is_header = _is_header(tuple(it.strip('" ') for it in line.split(separator)), choices)
            if is_header and (not at or all(separator in row for row in lines[at:-1])):
                return True
    return False


def _is_header(cells: tuple[str, ...], choices: Choices) -> bool:
    layout = layout_of(cells, choices)
    known = [cell.lower() for cell in cells if is_field(choices, cell)]
    is_clear = bool(known[1:] or choices) and not layout.unmet
    return "text" in known or (is_clear and bool(layout.text or layout.title))


def is_image(data: bytes) -> bool:
    return data.startswith(_IMAGES)


def ascii_start(head: bytes) -> bytes:
    """A file's start without white space or byte-order mark, ASCII in UTF-16 made single bytes."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _by_content(ending: str, start: bytes) -> FileKind:
    if ending == "pdf" and b"%PDF-" in start[:1024]:
        return FileKind.PDF
    if start.startswith(b"{\\rtf"):
        return FileKind.RTF
    if ending == "xls" and start.startswith(b"<"):
        cause = Message("a web page or XML named as a workbook; open it and save it as XLSX")
        raise DocumentError(Reason.UNSUPPORTED_FORMAT, cause)
    if _MARKUP.match(start):
        return FileKind.MARKUP
    if (envelope := ENVELOPE.match(start)) and HEADER.match(start, envelope.end()):
        return FileKind.MAILBOX
    if ending != "txt" and _MAIL.match(start):
        return FileKind.MAIL
    if ending in _BINARY_SUFFIXES:
        cause = Message(
            "damaged: its content is not the %(format)s that its name says", format=ending.upper()
        )
        raise DocumentError(Reason.DAMAGED, cause)
    if _JSON.match(start):
        return FileKind.JSON
    if _BIBLIOGRAPHY.match(start):
        cause = Message("references in RIS or BibTeX; export them as CSV")
        raise DocumentError(Reason.UNSUPPORTED_FORMAT, cause)
    return FileKind.TABLE if ending == "xls" else FileKind.TEXT
