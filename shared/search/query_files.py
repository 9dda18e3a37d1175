"""Files of queries: BEIR's JSON Lines, tables, or plain lines with or without an id."""

from collections.abc import Iterator
from pathlib import Path

from shared.documents import Failure
from shared.errors import DocumentError, InputError
from shared.formats.reading import read_paths
from shared.formats.tables import read_tables

_ID_COLUMNS = {"id", "_id", "qid", "query_id", "query-id"}
_TEXT_COLUMNS = {"text", "query"}


def read_queries(path: Path) -> dict[str, str]:
    """Each query's text by its id. A query that has no id takes its number."""
    is_json = {".json", ".jsonl", ".ndjson"} & set(map(str.lower, path.suffixes))
    queries: dict[str, str] = {}
    try:
        for number, (id_, text) in enumerate(_json(path) if is_json else _rows(path), 1):
            if (id_ := id_.strip() or str(number)) in queries:
                raise InputError(f"two queries have the id {id_!r}", file=str(path))
            queries[id_] = text.strip()
    except (DocumentError, OSError) as error:
        raise InputError(str(error), file=str(path)) from error
    if not queries:
        raise InputError("it has no queries", file=str(path))
    return queries


def _json(path: Path) -> Iterator[tuple[str, str]]:
    for entry in read_paths([path]):
        if isinstance(entry, Failure):
            raise InputError(entry.message)
        yield entry.id, f"{entry.title} {entry.text}"


def _rows(path: Path) -> Iterator[tuple[str, str]]:
    with path.open("rb") as stream:
        for table in read_tables(stream, lambda cell: _name(cell) in _ID_COLUMNS | _TEXT_COLUMNS):
            header = [_name(cell) for cell in table.header] if table.header else None
            for row in table.rows:
                if row.fault:
                    raise InputError(row.fault, file=str(path), line=row.line)
                cells = row.cells
                if header is None:
                    yield (cells[0], " ".join(cells[1:])) if cells[1:] else ("", cells[0])
                    continue
                named = list(zip(header, cells, strict=False))
                if not (text := next((it for name, it in named if name in _TEXT_COLUMNS), "")):
                    raise InputError("no text or query", file=str(path), line=row.line)
                yield next((it for name, it in named if name in _ID_COLUMNS), ""), text


def _name(cell: str) -> str:
    return cell.strip().lower().replace(" ", "_")
