"""Bring a database up to this version's tables."""

import secrets
from pathlib import Path

from sqlalchemy import Column, Connection, Engine, MetaData, String, Table, insert, inspect, text

from plywave.db import space, views
from plywave.db.connection import describe, for_writing
from plywave.db.errors import DatabaseError
from plywave.db.models import VERSION_TABLE, Base, ServiceRow

# The newest migration. Knowing it spares most commands the import of Alembic.
HEAD = "0008"
MIGRATIONS = Path(__file__).parent / "migrations"
_UPGRADE_LOCK = int.from_bytes(b"plywave")


def prepare(engine: Engine, may_migrate: bool) -> None:
    """Create the tables of an empty database. An older one is migrated, or else refused."""
    with engine.connect() as connection:
        revision = _revision(connection)
    if revision == HEAD:
        return
    if revision is not None and revision > HEAD:
        raise DatabaseError(
            f"the database {describe(engine)} was written by a newer plywave; upgrade plywave"
        )
    if revision is not None and not may_migrate:
        raise DatabaseError(
            f"the database {describe(engine)} was written by an older plywave; run "
            "'plywave db upgrade' once everyone who uses it has this version"
        )
    if revision is None and engine.dialect.name == "sqlite":
        space.prepare_new_file(engine)

    with for_writing(engine).begin() as connection:
        if engine.dialect.name == "postgresql":  # several processes may start at once
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_UPGRADE_LOCK})"))
        if _revision(connection) is None:
            _create(connection)
        elif may_migrate:
            migrate(connection)
        else:  # another process has just created it
            return
        views.create(connection)


def migrate(connection: Connection, revision: str = HEAD) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def _create(connection: Connection) -> None:
    """Create what the migrations add up to, without the half second that Alembic takes."""
    Base.metadata.create_all(connection, checkfirst=False)
    connection.execute(insert(ServiceRow).values(identity=secrets.token_hex(4)))
    version = Table(VERSION_TABLE, MetaData(), Column("version_num", String(32), primary_key=True))
    version.create(connection, checkfirst=True)
    connection.execute(insert(version).values(version_num=HEAD))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision
