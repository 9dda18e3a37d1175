"""Rules as they are kept: lines such as `ORG: Seimas; * agency` and `PER: Mr *`."""

import re
from pathlib import Path

from temos.shared.analyses.entities.passages import LABEL
from temos.shared.core.errors import InputError
from temos.shared.core.messages import Message
from temos.shared.formats.decoding import tidy

Rule = tuple[str, str]
"""A label and one entry."""

TYPED_RULES = Message("the rules")

_BUILT_IN = Path(__file__).parent / "rules"
_ENTRY = re.compile(r"\*\s*\w+\.?|\w+\.?\s*\*|[^*]*")


def built_in_rules(language: str) -> list[Rule]:
    paths = sorted(path for path in _BUILT_IN.iterdir() if path.stem in {"all", language})
    return parse_rules("\n".join(path.read_text("utf-8") for path in paths))


def parse_rules(text: str) -> list[Rule]:
    """Stored rules are read by this alone, so that their meaning never changes."""
    lines = enumerate(map(str.strip, tidy(text).splitlines()), 1)
    return [it for n, line in lines if line and line[0] != "#" for it in rules_in(line, n)]


def rules_in(line: str, number: int, file: str = TYPED_RULES) -> list[Rule]:
    label, _, rest = map(str.strip, line.partition(":"))
    entries = [" ".join(entry.split()) for entry in re.split("[;\t]", rest) if entry.strip()]
    if not (LABEL.fullmatch(label) and entries):
        cause = Message("write a label, a colon and names, as in `ORG: Seimas; * agency`")
    elif not all(map(_ENTRY.fullmatch, entries)):
        cause = Message("a * stands before or after one word, as in `* agency` and `Mr *`")
    else:
        return [(label.upper(), entry) for entry in entries]
    raise InputError(cause, file=file, line=number)
