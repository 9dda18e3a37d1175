"""Processes of 0.1.0 that still run are shut out, and the work that they began is carried on."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

RENAMED = (
    ("tasks", "size", "item_count"),
    ("jobs", "share", "share_done"),
    ("credentials", "expires_at", "valid_until"),
)
"""0.1.0 checks the format only at its start. Without these it takes no work and no caller."""
AS_STORED = {"policies": [{"excluded": [], "keeps_marks": True}], "relabelled": []}


def upgrade() -> None:
    for table, old, new in RENAMED:
        op.execute(f"ALTER TABLE {table} RENAME COLUMN {old} TO {new}")
    op.execute("UPDATE tasks SET token = NULL, lease_until = NULL")
    op.execute(
        """UPDATE jobs SET token = NULL, lease_until = NULL, state = 'waiting', step = '',
        share_done = 0, attempts = attempts - 1 WHERE state = 'running'"""
    )
    _keep_replacing()
    # An export's `since` must find the lines that the present policy words differently.
    projects = sa.table("projects", sa.column("restating_from", sa.JSON))
    op.execute(projects.update().values(restating_from=AS_STORED))
    op.add_column(
        "uploads",
        sa.Column("read_earlier", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.execute(
        """UPDATE uploads SET read_earlier = true
        WHERE blob IS NOT NULL AND (entries_read > 1 OR entries IS NULL OR NOT finished)"""
    )
    kept = sa.text("blob IS NOT NULL")
    op.create_index(
        "ix_uploads_kept", "uploads", ["batch_id"], sqlite_where=kept, postgresql_where=kept
    )


def _keep_replacing() -> None:
    """Whoever sent a corpus to 0.1.0 meant it to replace the texts that have its ids."""
    jobs = sa.table(
        "jobs", *map(sa.column, ("id", "kind", "state")), sa.column("parameters", sa.JSON)
    )
    waiting = sa.select(jobs.c.id, jobs.c.parameters).filter_by(kind="corpus", state="waiting")
    for job_id, parameters in op.get_bind().execute(waiting).all():
        replacing = parameters | {"replace": True}
        op.execute(jobs.update().filter_by(id=job_id).values(parameters=replacing))
