"""Office files whose pages are pictures."""

from temos.shared.core.documents import Document, ReadingWarning, WarningCode
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.core.messages import Message
from temos.shared.formats import limits
from temos.shared.formats.packages import Package

_SMALLEST_SCAN_BYTES = 10_000
_CHARACTERS_A_PICTURE = 150


def with_pasted_scans(document: Document, package: Package) -> Document:
    """Where the text is little beside the pictures, what they say follows it."""
    paths = package.pictures(_SMALLEST_SCAN_BYTES)
    if len(document.text) >= _CHARACTERS_A_PICTURE * len(paths):
        return document
    from temos.shared.formats import images

    limits.check_count(len(paths), limits.SCANNED_PAGES, "scanned pages")
    texts, fault = [], None
    for path in paths:
        try:
            texts.append(images.read(package.read(path)).text)
        except DocumentError as error:
            fault = fault if error.reason is Reason.EMPTY else error
    document.text = "\n".join(filter(None, [document.text, *texts]))
    if fault and not document.text:
        raise fault
    if texts:
        cause = Message(
            "pictures read by OCR, which may mistake words: %(count)s", count=len(texts)
        )
        document.warnings += (ReadingWarning(WarningCode.OCR, cause),)
    if fault:
        cause = Message("a picture was not read: %(cause)s", cause=fault.message)
        document.warnings += (ReadingWarning(WarningCode.PAGES_UNREAD, cause),)
    return document
