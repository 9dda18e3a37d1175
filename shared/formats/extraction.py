"""One file as one document. A format's parser is imported only when a file needs it."""

import importlib
import zipfile
from typing import BinaryIO

from temos.shared.core.documents import Document
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.archives import open_member
from temos.shared.formats.decoding import decode, tidy
from temos.shared.formats.kinds import PACKAGE_SUFFIXES, FileKind, suffix

_MODULES = {FileKind.COMPOUND: "doc", FileKind.RTF: "rtf"}
WORKBOOKS = ("xlsx", "ods")
_OFFICE_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}


def extract(name: str, kind: FileKind, stream: BinaryIO, encoding: str | None) -> Document:
    document: Document
    if kind is FileKind.TEXT:
        document = Document(name, _plain_text(stream, encoding))
    elif kind is FileKind.MARKUP:
        from temos.shared.formats.markup import read_markup

        document = read_markup(limits.read_whole(stream, limits.TEXT_BYTES), suffix(name), encoding)
    elif kind is FileKind.ZIP:
        from temos.shared.formats.packages import Package
        from temos.shared.formats.pasted_scans import with_pasted_scans

        archive = zipfile.ZipFile(stream)
        module = importlib.import_module(f"temos.shared.formats.{package_format(name, archive)}")
        package = Package(archive)
        document = with_pasted_scans(module.read(package), package)
    else:
        module = importlib.import_module(f"temos.shared.formats.{_MODULES[kind]}")
        document = module.read(limits.read_whole(stream, limits.FILE_BYTES))
    return finished(name, document)


def finished(name: str, document: Document) -> Document:
    """The document under its name, if it has a text and that is within the limit."""
    if not document.text or document.text.isspace():
        raise DocumentError(Reason.EMPTY, "empty: the file holds no text")
    limits.check_count(len(document.text), limits.CHARACTERS, "characters")
    document.id = name
    return document


def package_format(name: str, archive: zipfile.ZipFile) -> str | None:
    """Its usual suffix, such as `docx`, if the zip is one document; None for an archive."""
    parts = set(archive.namelist())
    for folder, office_format in _OFFICE_FOLDERS.items():
        is_office = "[Content_Types].xml" in parts or suffix(name) == office_format
        if is_office and any(part.startswith(folder) for part in parts):
            return office_format
    if "META-INF/container.xml" in parts:
        return "epub"
    if "content.xml" in parts and ("mimetype" in parts or suffix(name) in ("odt", "ods")):
        if suffix(name) in ("odt", "ods"):
            return suffix(name)
        with open_member(archive, archive.getinfo("mimetype")) as stated:
            return "ods" if b"spreadsheet" in stated.read(100) else "odt"
    if suffix(name) in PACKAGE_SUFFIXES:
        cause = Message(
            "damaged: a zip without the parts of a %(format)s file", format=suffix(name).upper()
        )
        raise DocumentError(Reason.DAMAGED, cause)
    return None


def _plain_text(stream: BinaryIO, encoding: str | None) -> str:
    text = decode(limits.read_whole(stream, limits.TEXT_BYTES), encoding)
    limits.check_count(len(text), limits.CHARACTERS, "characters")
    return tidy(text)
