"""Alembic runs this file, inside the transaction that `schema.prepare` has begun."""

from alembic import context

from plywave.db.models import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
