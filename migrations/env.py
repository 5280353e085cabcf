"""Alembic's entry point. Twinsift migrates by itself at start, and passes the connection in."""

from alembic import context

from webapp.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
