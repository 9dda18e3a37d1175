"""Alembic's entry point. `shared.store.schema` hands it a connection."""

from alembic import context

from shared.store.tables import all_tables

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
