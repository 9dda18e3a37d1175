"""A document of pages, of which some are read from their pictures, or else are owned up to."""

import itertools
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from temos.shared.core.documents import Document, ReadingWarning, WarningCode
from temos.shared.core.errors import DocumentError, Reason, TemosError
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.layout import Line, PrintedPage, Recognition, undo_layout
from temos.shared.formats.paragraphs import compose
from temos.shared.formats.sandbox import confined

if TYPE_CHECKING:
    from temos.shared.formats.ocr import Picture

RUN_PAGES = 8
"""So many pages are read in one go, so that the text is the same however they are shared out."""

_STAMP_CHARACTERS, _STAMP_SIZE, _MARGIN = 500, 11, 0.08
_AGREEMENT = 0.7
_LISTED_RANGES = 20
_WORD = re.compile(r"[^\W\d_]{2,}")

Pictures = Callable[[Sequence[int]], Iterator["Picture"]]
"""Gives the pictures of those pages. It runs in a child process, so it can be pickled."""
Recognised = Mapping[int, Recognition | None]
"""What others have read of a scan, by page. None is a page that they tried in vain."""


class ScanPage(NamedTuple):
    layer: PrintedPage
    """The text that the file itself holds."""
    needs_ocr: bool = False
    is_garbled: bool = False


class LongScanError(TemosError):
    """Asks the caller who offered to share out a scan's pages to do so, and then to read again."""

    def __init__(self, pages: list[int]) -> None:
        super().__init__()
        self.pages = pages

    def __reduce__(self) -> tuple[type, tuple[list[int]]]:
        return LongScanError, (self.pages,)


def recognised_json(recognised: Recognised) -> str:
    return json.dumps(list(recognised.items()))


def as_recognised(stored: str) -> Recognised:
    found: dict[int, Recognition | None] = {}
    for number, recognition in json.loads(stored):
        found[number] = None
        if recognition:
            (lines, height), is_legible = recognition
            found[number] = Recognition(PrintedPage([*map(Line._make, lines)], height), is_legible)
    return found


def recognise(pictures: Pictures, numbers: Sequence[int]) -> Iterator[tuple[int, Recognition]]:
    from temos.shared.formats.ocr import Scanner

    drawn = confined(partial(pictures, numbers), limits.PAGE_SECONDS)
    for count, (number, picture) in enumerate(zip(numbers, drawn, strict=True)):
        if count % RUN_PAGES == 0:
            scanner = Scanner()
        yield number, scanner.read(picture)


def read_pages(
    pages: Sequence[ScanPage], pictures: Pictures, recognised: Recognised | None, title: str = ""
) -> Document:
    doubtful = [number for number, page in enumerate(pages) if page.needs_ocr]
    bare = sum(not _sound(pages[number]).lines for number in doubtful)
    limits.check_count(bare, limits.SCANNED_PAGES, "scanned pages")
    found, fault = _recognitions(pictures, doubtful[: limits.SCANNED_PAGES], recognised)
    printed = [page.layer for page in pages]
    unread, scanned = [], []
    for number in doubtful:
        page, recognition = pages[number], found.get(number)
        printed[number] = _merged(page, recognition.page) if recognition else _sound(page)
        if not {*printed[number].lines} <= {*page.layer.lines}:
            scanned.append(number)
        is_lost = page.is_garbled and not printed[number].lines
        if is_lost or not (recognition and recognition.is_legible):
            unread.append(number)
    if unread and not _has_real_text(printed, {*unread} - {*scanned}):
        raise fault
    document = compose(undo_layout(printed), title)
    if scanned:
        cause = Message(
            "pages read by OCR, which may mistake words: %(pages)s", pages=_ranges(scanned)
        )
        document.warnings += (ReadingWarning(WarningCode.OCR, cause),)
    if unread:
        cause = Message(
            "pages not read in full: %(pages)s; %(cause)s", pages=_ranges(unread), cause=fault
        )
        document.warnings += (ReadingWarning(WarningCode.PAGES_UNREAD, cause),)
    return document


def _recognitions(
    pictures: Pictures, numbers: list[int], recognised: Recognised | None
) -> tuple[Recognised, DocumentError]:
    """The pages that could be tried, and the reason for any that stays unread."""
    found = dict(recognised or {})
    missing = [number for number in numbers if not found.get(number)]
    if recognised is not None and not recognised and len(missing) > RUN_PAGES:
        raise LongScanError(missing)
    try:
        found.update(recognise(pictures, missing) if missing else ())
    except DocumentError as error:
        if error.reason is not Reason.MISSING_PROGRAM:
            raise
        return found, error
    return found, DocumentError(Reason.EMPTY, "OCR could not make out the text")


def _sound(page: ScanPage) -> PrintedPage:
    return page.layer._replace(lines=[]) if page.is_garbled else page.layer


def _merged(page: ScanPage, seen: PrintedPage) -> PrintedPage:
    """The file's own text, unless the picture belies it, and what the picture shows besides."""
    known = {word for line in page.layer.lines for word in _WORD.findall(line.text.lower())}

    def is_known(text: str) -> bool:
        words = _WORD.findall(text.lower())
        return bool(words) and sum(map(known.__contains__, words)) >= _AGREEMENT * len(words)

    if page.is_garbled:
        return page.layer if is_known(" ".join(line.text for line in seen.lines)) else seen
    new = [line for line in seen.lines if not is_known(line.text)]
    if not any(_WORD.search(line.text) for line in new):
        return page.layer
    own = [line for line in page.layer.lines if not _is_stamp(line, page.layer.height)]
    above = [line for line in own if line.top < new[0].top]
    below = [line for line in own if line.top >= new[0].top]
    return PrintedPage(above + new + below, seen.height)


def _is_stamp(line: Line, height: float) -> bool:
    """Small print in a scan's margin, such as a library's terms of use."""
    return line.size < _STAMP_SIZE and not _MARGIN * height < line.top < (1 - _MARGIN) * height


def _has_real_text(pages: list[PrintedPage], unread: set[int]) -> bool:
    """Whether there is more than a stamp on pages that could not be read."""
    if any(page.lines for number, page in enumerate(pages) if number not in unread):
        return True
    stamps = {re.sub(r"\d", "", line.text) for page in pages for line in page.lines}
    return sum(map(len, stamps)) > _STAMP_CHARACTERS


def _ranges(numbers: list[int]) -> str:
    """Pages as people count them: `1-3, 7`."""
    groups = itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number + 1 for _, number in group] for _, group in groups]
    listed = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ", ".join(listed[:_LISTED_RANGES]) + ("…" if listed[_LISTED_RANGES:] else "")
