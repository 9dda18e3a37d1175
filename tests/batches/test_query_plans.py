"""On PostgreSQL, looking for ids reads their documents and not the whole collection."""

import json

import pytest
from sqlalchemy import select, text

from temos.shared.batches import versions
from temos.shared.store.tables.batches import StoredDocument

STORED, ASKED = 6_000, 100
ROWS_READ = text(
    "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'documents'"
)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_ids_are_found_without_reading_other_documents(service, demo, send):
    def upload(numbers):
        rows = (json.dumps({"id": f"act-{it}", "text": "cod", "language": "en"}) for it in numbers)
        return send(demo, {"acts.jsonl": "\n".join(rows)})

    upload(range(STORED))
    batch = upload(range(ASKED))
    with service.database.write() as session:
        session.execute(text("ANALYZE"))
        new = session.scalars(select(StoredDocument.id).filter_by(batch_id=batch.id)).all()
        names = [f"act-{it}" for it in range(ASKED)]
        before = session.scalar(ROWS_READ)
        assert versions.seen_before(session, batch, new) == ASKED
        found = versions.by_key(session, demo.id, [None], names)
        assert [len(it) for it in found.values()] == [2] * ASKED
        assert session.scalar(ROWS_READ) - before < STORED / 2


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_no_query_is_compiled(service):
    for transaction in [service.database.read, service.database.write] * 10:
        with transaction() as session:
            assert session.scalar(text("SHOW jit")) == "off"
