"""A batch's table as it was uploaded, with the descriptors that its rows have now."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from sqlalchemy import select

from temos.shared.core.errors import ConflictError, DocumentError, InputError
from temos.shared.core.messages import Message
from temos.shared.exports.own_tables import FilledRow, sole_table, with_columns
from temos.shared.exports.records import Record, Records
from temos.shared.exports.spreadsheets import delimited, inert, xlsx_of
from temos.shared.formats.columns import choices_of
from temos.shared.formats.corpora import numbered_rows
from temos.shared.formats.faults import as_damage
from temos.shared.formats.kinds import TABLE_KINDS
from temos.shared.formats.reading import opened
from temos.shared.formats.tables import Table
from temos.shared.store import blobs
from temos.shared.store.tables.batches import Batch, Upload

_NO_RESULT = Message("this row has no result")


def write_table(records: Records, *, as_xlsx: bool) -> Iterator[bytes]:
    """The file is read through first, so that a fault in it cannot cut a download short."""
    batch, upload, file = _original(records)
    choices = choices_of(batch.columns)

    def tables() -> Iterator[Table]:
        kind, stream = opened(upload.name, file, batch.columns)
        if kind not in TABLE_KINDS:
            raise _no_table()
        return sole_table(upload.name, stream, choices, batch.encoding)

    def filled(table: Table) -> Iterator[FilledRow]:
        finders = [_finder(it) for it in (records, *records.companions)]
        for row, number, name in numbered_rows(upload.name, table, choices):
            # Fields that were sent with the file may have given its one document another id.
            found = [find(number, None if upload.stated else name) for find in finders]
            errors = [it.error if it else _NO_RESULT for it in found]
            subjects = [it.subjects if it else () for it in found]
            yield FilledRow(row, subjects, " | ".join(dict.fromkeys(filter(None, errors))))

    def written() -> Iterator[bytes]:
        projects = [it.project for it in (records, *records.companions)]
        with file:
            for table in tables():
                rows = with_columns(table.header or [], projects, filled(table))
                if as_xlsx:
                    yield from xlsx_of(rows, "Documents")
                else:
                    yield from delimited((map(inert, row) for row in rows), table.separator)

    try:
        with as_damage():
            for table in tables():
                sum(1 for _ in table.rows)
    except (DocumentError, InputError) as error:
        file.close()
        raise InputError(error.message) from error
    return written()


def _original(records: Records) -> tuple[Batch, Upload, BinaryIO]:
    selection = records.selection
    if not selection.batch_id or selection.since or selection.document_ids is not None:
        raise _no_table()
    with records.database.read() as session:
        sent = select(Batch, Upload).join(Upload).where(Batch.id == selection.batch_id)
        if len(found := session.execute(sent.limit(2)).all()) != 1:
            raise _no_table()
        batch, upload = found[0]
        if not upload.blob:
            raise ConflictError("the uploaded file is no longer kept: choose another format")
        return batch, upload, blobs.fetch(session, [upload.blob])[upload.blob]


def _no_table() -> InputError:
    return InputError("this format is only for a whole batch that is one table")


def _finder(records: Records) -> Callable[[int, str | None], Record | None]:
    """Finds the file's nth document, if it has that id. The numbers must not fall."""
    placed = (((entry, part), it) for (_, entry, part), it, _ in records.placed())
    current = next(placed, None)

    def find(number: int, name: str | None) -> Record | None:
        nonlocal current
        while current and current[0] < (number, 0):
            current = next(placed, None)
        if current and current[0] == (number, 0) and name in (None, current[1].id):
            return current[1]
        return None

    return find
