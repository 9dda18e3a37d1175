"""Rich Text Format."""

import re

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from temos.shared.core.documents import Document
from temos.shared.core.errors import DocumentError, Reason
from temos.shared.formats import limits
from temos.shared.formats.decoding import decode
from temos.shared.formats.embedded import OFFICE_PROGRAMS, not_read
from temos.shared.formats.paragraphs import Paragraph, compose

# Pictures are most of a file's bytes, and the parser would look at each of them.
_PICTURE = re.compile(rb"[0-9a-fA-F]{64}[0-9a-fA-F\r\n]{192,}")
_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL | re.IGNORECASE)
_EMBEDDED_CLASS = re.compile(r"\\objemb[^{}]{,200}\{\\\*\\objclass\s+([\w.]+)")
_HIDING = ("v", "deleted")
_ASIDES = ("footnote", "shptxt")
_HIDING_OR_ASIDE = re.compile(rf"\\(?:{'|'.join(_HIDING + _ASIDES)})(?![a-z])")


def read(data: bytes) -> Document:
    data = _PICTURE.sub(b"", data)
    limits.check_size(len(data), limits.RTF_BYTES)
    source = decode(data)
    groups = re.sub(r"\\[\\{}]", "", source)
    if groups.count("{") > groups.count("}") and "\\bin" not in groups:
        raise DocumentError(Reason.DAMAGED, "truncated: the file ends too soon")
    if _HIDING_OR_ASIDE.search(source):
        source = _as_shown(remove_pict_groups(source))
    # The parser's pattern for links would swallow the text between two on one line.
    text = rtf_to_text(source.replace("\\field{", "\\field {"), errors="replace")
    # A character beyond 16 bits comes as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    document = compose(Paragraph(line.replace("|", " ")) for line in text.splitlines())
    if any(it.startswith(OFFICE_PROGRAMS) for it in _EMBEDDED_CLASS.findall(source)):
        document.warnings = (not_read(),)
    return document


def _as_shown(source: str) -> str:
    """The parser keeps deleted and hidden text, and drops notes and text boxes.

    So the first are taken out, and the others are moved to the end as plain paragraphs.
    """
    body: list[str] = []
    asides: list[list[str]] = []
    output, hiding = body, frozenset[str]()
    outer: list[tuple[list[str], frozenset[str]]] = []
    for match in _TOKEN.finditer(source):
        token, word = match[0], match[1]
        if token == "{":
            outer.append((output, hiding))
        elif token == "}":
            if len(outer) <= 1:
                break
            output, hiding = outer.pop()
        elif word in _HIDING:
            hiding = hiding - {word} if match[2] == "0" else hiding | {word}
        elif word == "plain":
            hiding = frozenset()
        elif word in _ASIDES:
            output = []
            if not hiding:
                asides.append(output)
        elif hiding and word in (None, "u", "par", "tab"):
            continue
        # A space keeps a control word from running into what now follows it.
        output.append("" if word in _ASIDES else f"{token.rstrip()} " if word else token)
    return "".join(body) + "".join(f"\\par{{{''.join(aside)}}}" for aside in asides) + "}"
