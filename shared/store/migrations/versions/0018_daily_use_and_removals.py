"""A daily quota has its own count, and a deletion that has begun is recorded."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

WHOLE = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column(
        "batches", sa.Column("over_quota", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "daily_use",
        sa.Column("owner_id", WHOLE, nullable=False),
        sa.Column("minute", WHOLE, nullable=False),
        sa.Column("documents", WHOLE, nullable=False),
        sa.PrimaryKeyConstraint("owner_id", "minute", name="pk_daily_use"),
    )
    op.create_table(
        "removals",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("project_id", WHOLE, nullable=False),
        sa.Column("batch_id", sa.Text()),
        sa.Column("corpus", sa.Text()),
        sa.Column("with_reviews", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_removals"),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_removals_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["batches.id"], name="fk_removals_batch_id", ondelete="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
