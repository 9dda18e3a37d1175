"""A document that is a zip of parts: DOCX, PPTX, ODT or EPUB."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits
from temos.shared.formats.archives import check_depth, open_member
from temos.shared.formats.trees import Element, parse_xml, text_of

_PICTURE = re.compile(r"(?:/media|^pictures)/[^/]*\.(?:png|jpe?g|tiff?)$")


class Package:
    """Counts the parts that are read, so pictures and films do not count against the limit."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._parts = {part.filename.lower(): part for part in archive.infolist()}
        self._size = self._depth = 0
        self._links: dict[str, Element] = {}

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._parts

    def read(self, path: str) -> bytes:
        if path not in self:
            raise DocumentError(
                Reason.DAMAGED, "damaged: its part %(path)s is missing", path=path[:200]
            )
        part = self._parts[path.lower()]
        self._size += part.file_size
        limits.check_size(self._size, limits.TEXT_BYTES)
        with open_member(self._archive, part) as stream:
            return stream.read(part.file_size)

    @contextmanager
    def nested(self, data: bytes) -> Iterator["Package"]:
        """A package within this one, whose parts count against the same limit."""
        inner = Package(zipfile.ZipFile(io.BytesIO(data)))
        inner._size, inner._depth = self._size, self._depth + 1
        check_depth(inner._depth)
        try:
            yield inner
        finally:
            self._size = inner._size

    def xml(self, path: str) -> Element:
        return parse_xml(self.read(path))

    def related(self, path: str, kind: str) -> dict[str, str]:
        """The parts of one kind that an Office part refers to, by the id of the reference."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self._links:
            self._links[listing] = self.xml(listing) if listing in self else ()
        return {
            link.get("Id"): resolve(path, link.get("Target", ""))
            for link in self._links[listing]
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def pictures(self, least_size: int) -> list[str]:
        """The paths of an office file's pictures, in the order of their numbers."""
        found = [
            path
            for path, part in self._parts.items()
            if part.file_size >= least_size and _PICTURE.search(path)
        ]
        return sorted(found, key=lambda path: [*map(int, re.findall(r"\d{1,9}", path))])

    def declared_title(self, path: str) -> str:
        return text_of(self.xml(path).find(".//{*}title")) if path in self else ""


def resolve(base: str, target: str) -> str:
    """The path of a part, from a link to it in the part `base`."""
    path = posixpath.join(posixpath.dirname(base), unquote(target))
    return posixpath.normpath(path).lstrip("/")
