"""The languages of documents, where no model decides them."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from temos.shared.core.documents import Document, Failure, with_title
from temos.shared.language.detection import detect_languages

_SAMPLE = 300
_JUDGED_TOGETHER = 10


def main_language(read: Iterable[Document | Failure]) -> str | None:
    documents = [item for item in islice(read, _SAMPLE) if isinstance(item, Document)]
    if stated := Counter(document.language for document in documents if document.language):
        return stated.most_common(1)[0][0]
    # Titles are too short to tell one by one, so they are judged in groups.
    texts = [with_title(it.title, it.text) for it in documents]
    starts = range(0, len(texts), _JUDGED_TOGETHER)
    joined = [" ".join(texts[start : start + _JUDGED_TOGETHER]) for start in starts]
    detected = Counter(filter(None, detect_languages(joined))).most_common(1)
    return detected[0][0] if detected else None


def settle_languages(documents: Iterable[Document], usual: str) -> None:
    """Give each document that states no language the detected one, or else the usual one."""
    unstated = [document for document in documents if not document.language]
    detected = detect_languages([with_title(it.title, it.text) for it in unstated], [usual])
    for document, language in zip(unstated, detected, strict=True):
        document.language = language or usual
