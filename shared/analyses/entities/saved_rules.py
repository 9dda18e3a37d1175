"""Rules as people type them or spreadsheets save them, put into the form that is kept."""

import csv
import re

from temos.shared.analyses.entities.rule_files import TYPED_RULES, rules_in
from temos.shared.core.errors import InputError
from temos.shared.core.messages import Message
from temos.shared.formats.decoding import tidy
from temos.shared.formats.tables import unquoted

MOST_CHARACTERS = 2_000_000

_QUOTED = r' *"(?:[^"]++|"")*+"(?=[,;\t]|$)'
_CELL = re.compile(rf"{_QUOTED}|[^;]+")
_COMMA_CELL = re.compile(rf"{_QUOTED}|[^,\t]+")
_COLUMN = re.compile(rf"{_QUOTED}|(?:[^,\t]|,(?=[ \d]))+")
_COLUMN_BREAK = re.compile(r"\t|,(?![ \d])")
_COMMA_BETWEEN = re.compile(r"^[^#\n]*?(?:\*,|, \*|,(?![ \d]))", re.MULTILINE)
"""A comma that can be no part of a name."""
_LABELLED = re.compile(r"[A-Z]+:")
_LABEL_WITHOUT_COLON = re.compile(r"\W*[A-Z]{3,}\b")
_NOTES_HEADING = re.compile(r'([\t;,]) *"?(?:note|comment|remark|source)s?\b', re.IGNORECASE)
_TITLE_LINES = 5


def plain_rules(text: str, file: str = TYPED_RULES) -> str:
    """The rules with only semicolons between their entries. Titles become comments."""
    if len(text) > MOST_CHARACTERS:
        raise InputError("more than %(limit)s characters", file=file, limit=f"{MOST_CHARACTERS:,}")
    lines = _without_headings(tidy(text).replace("\xa0", " ").splitlines())
    has_semicolons = any(";" in line for line in lines)
    has_commas = not has_semicolons and bool(_COMMA_BETWEEN.search("\n".join(lines)))
    last_labels: dict[str, str] = {}
    plain = []
    for number, line in enumerate(map(str.strip, lines), 1):
        cells = _cells(line, has_commas)
        if not cells or cells[0].startswith(("#", "sep=")):
            plain.append(line if line[:1] == "#" else " ".join(cells).replace("sep=", "# sep="))
            continue
        rules = rules_in(joined := ";".join(cells), number, file)
        label, last = rules[-1]
        if "," in joined and not has_semicolons and len(cells) == 1 and '"' not in line:
            cause = Message("put semicolons between names, or one after a name that has a comma")
            raise InputError(cause, file=file, line=number)
        if rules[1:] and (
            _may_end_in_note(line, cells, rules[0][1])
            or last_labels.setdefault(last, label) != label
        ):
            raise InputError(
                "%(entry)s may be a note: delete its column, or give it a line of its own",
                file=file,
                line=number,
                entry=repr(last),
            )
        entries = "; ".join(entry for _, entry in rules)
        plain.append(f"{label}: {entries}{';' * (',' in entries)}")
    return "\n".join(plain).rstrip()


def _without_headings(lines: list[str]) -> list[str]:
    """What stands above the first rule is a title or a header, which may name a column of notes."""
    starts = (line.lstrip('" ')[:1] for line in lines)
    filled = [at for at, start in enumerate(starts) if start not in ("", "#")]
    first = next((at for at in filled[: _TITLE_LINES + 1] if ":" in lines[at]), 0)
    above = [at for at in filled if at < first and not _LABEL_WITHOUT_COLON.match(lines[at])]
    for at in above:
        if notes := _NOTES_HEADING.search(lines[at]):
            column = lines[at].count(notes[1], 0, notes.end())
            lines[first:] = (_without_column(line, notes[1], column) for line in lines[first:])
            break
    for at in above:
        lines[at] = f"# {lines[at]}" if lines[at].strip('",;\t ') else ""
    return lines


def _without_column(line: str, separator: str, column: int) -> str:
    cells = next(csv.reader([line], delimiter=separator), [])
    return ";".join(cell for at, cell in enumerate(cells) if at != column) + ";"


def _cells(line: str, has_commas: bool) -> list[str]:
    """The filled cells of a line that a spreadsheet may have saved, the label's cell first."""
    pattern = _COMMA_CELL if has_commas else _COLUMN if _COLUMN_BREAK.search(line) else _CELL
    cells = [cell for it in pattern.findall(line) if (cell := unquoted(it.strip())).strip(",; ")]
    labelled = [cell for cell in cells if _LABELLED.match(cell)]
    if len(labelled) == 1 and ":" not in cells[0] and not cells[0].startswith("#"):
        cells.remove(labelled[0])
        return labelled + cells
    return cells


def _may_end_in_note(line: str, cells: list[str], first_entry: str) -> bool:
    """Whether a column stands beside a whole list, or is in lower case beside names."""
    *others, last = cells
    is_column = f"; {last}" not in line
    is_unlike = last[0].islower() and "*" not in last and not first_entry.islower()
    return bool(others) and (";" in others[0].strip(";") or (is_column and is_unlike))
