"""Bring a database up to this version's tables."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from plywave.db.connection import describe, for_writing
from plywave.db.errors import DatabaseError

# The newest migration. Knowing it spares most commands the import of Alembic.
HEAD = "0002"
VERSION_TABLE = "plywave_version"
MIGRATIONS = Path(__file__).parent / "migrations"
_UPGRADE_LOCK = int.from_bytes(b"plywave")


def upgrade(engine: Engine) -> None:
    with engine.connect() as connection:
        revision = _revision(connection)
    if revision == HEAD:
        return
    if revision is not None and revision > HEAD:
        raise DatabaseError(
            f"the database {describe(engine)} was written by a newer plywave; upgrade plywave"
        )

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with for_writing(engine).begin() as connection:
        if engine.dialect.name == "postgresql":  # several parts may start at once
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_UPGRADE_LOCK})"))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision
