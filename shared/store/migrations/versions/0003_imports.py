"""Imports that can be undone, and corpus numbers that are never used again."""

import hashlib
from typing import Any

import sqlalchemy as sa
import zstandard
from alembic import op

revision = "0003"
down_revision = "0002"

WHOLE = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
OPTIONAL_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("id", WHOLE, primary_key=True),
        _reference("project_id", "projects", "CASCADE", nullable=False, index=True),
        _reference("job_id", "jobs", "SET NULL"),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("counts", OPTIONAL_JSON, nullable=False),
        sa.Column("earlier_blob", sa.Text()),
        sa.Column("earlier_file", sa.Text()),
        sa.Column("earlier_model", sa.Text()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.Column("undone_at", sa.DateTime()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "corpus_covered",
        sa.Column("id", WHOLE, primary_key=True),
        sa.Column("entry_id", WHOLE, nullable=False, index=True),
        *_labelling(),
    )
    op.create_table(
        "corpus_replaced",
        sa.Column("id", WHOLE, primary_key=True, autoincrement=False),
        _reference("replaced_by", "imports", "CASCADE", nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        *_labelling(),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Index("ix_corpus_replaced_project_id_name_language", "project_id", "name", "language"),
    )
    op.create_table(
        "remapped_reviews",
        _reference("import_id", "imports", "CASCADE", primary_key=True),
        _reference("document_id", "documents", "CASCADE", primary_key=True, index=True),
        sa.Column("version", WHOLE, nullable=False),
        sa.Column("descriptors", sa.JSON(), nullable=False),
        sa.Column("findings", OPTIONAL_JSON, nullable=False),
    )
    _extend_corpus()


def _reference(name: str, table: str, on_delete: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, WHOLE, sa.ForeignKey(f"{table}.id", ondelete=on_delete), **options)


def _labelling() -> list[sa.Column[Any]]:
    return [
        _reference("project_id", "projects", "CASCADE", nullable=False, index=True),
        _reference("document_id", "documents", "SET NULL", index=True),
        _reference("import_id", "imports", "SET NULL", index=True),
        sa.Column("descriptors", sa.JSON(), nullable=False),
        sa.Column("unsure", sa.JSON(), nullable=False),
        sa.Column("before_loads", OPTIONAL_JSON),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("date", sa.Text()),
        sa.Column("sections", OPTIONAL_JSON),
    ]


def _extend_corpus() -> None:
    """SQLite rebuilds the table. No other refers to it, so that deletes nothing."""
    connection = op.get_bind()
    is_sqlite = connection.dialect.name == "sqlite"
    op.add_column("corpus", sa.Column("identity", sa.Text()))
    page = sa.text(
        "SELECT id, name, language, document_id, text FROM corpus"
        " WHERE id > :last ORDER BY id LIMIT 500"
    )
    store = sa.text("UPDATE corpus SET identity = :identity WHERE id = :id")
    last = 0
    while rows := connection.execute(page, {"last": last}).all():
        connection.execute(store, [{"id": row.id, "identity": _identity(row)} for row in rows])
        last = rows[-1].id
    with op.batch_alter_table(
        "corpus",
        recreate="always" if is_sqlite else "never",
        partial_reordering=[("import_id", "before_loads", "identity", "text")],
        table_kwargs={"sqlite_autoincrement": True},
    ) as corpus:
        corpus.add_column(sa.Column("import_id", WHOLE))
        corpus.add_column(sa.Column("before_loads", OPTIONAL_JSON))
        # With no default, an import that 0.1.0 is still running can add no entry that lacks it.
        corpus.alter_column("identity", nullable=False)
        corpus.create_foreign_key(
            "fk_corpus_import_id", "imports", ["import_id"], ["id"], ondelete="SET NULL"
        )
    op.create_index("ix_corpus_import_id", "corpus", ["import_id"])
    op.create_index("ix_corpus_project_id_identity", "corpus", ["project_id", "identity"])


def _identity(row: Any) -> str:
    name = row.name.removesuffix(f" #{row.document_id}")
    whole = f"{name}\0{row.language}\0".encode() + zstandard.decompress(row.text)
    return hashlib.sha256(whole).hexdigest()[:32]
