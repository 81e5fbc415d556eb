"""Open a database so that concurrent processes cannot lose each other's writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

_SQLITE_WAIT_SECONDS = 30


class DatabaseError(Exception):
    """The database cannot be used. The message holds no password."""


def open_engine(url: str | URL) -> Engine:
    try:
        url = make_url(url)
        is_sqlite = url.get_backend_name() == "sqlite"
        options = {"timeout": _SQLITE_WAIT_SECONDS, "isolation_level": None} if is_sqlite else {}
        # No pool: a Job may be kept for long, and must not hold a connection open.
        engine = create_engine(url, connect_args=options, hide_parameters=True, poolclass=NullPool)
    except (ArgumentError, ValueError) as error:
        example = "sqlite:////path/to/plywave.db"
        raise DatabaseError(f"the database URL is not valid; write one like {example}") from error
    except ImportError as error:
        raise DatabaseError(f"the database URL needs a driver: install {error.name}") from error
    if is_sqlite and url.database in (None, "", ":memory:"):
        raise DatabaseError("the database URL must name a file: jobs outlive a connection")
    if is_sqlite:
        # The rollback journal stays: WAL fails on network drives, and has a rare
        # corrupting race in the SQLite versions that most Pythons ship.
        event.listen(engine, "connect", _enforce_foreign_keys)
        event.listen(engine, "begin", _begin)
    return engine


def for_writing(engine: Engine) -> Engine:
    return engine.execution_options(plywave_writes=True)


def describe(engine: Engine) -> str:
    if engine.dialect.name == "sqlite":
        return str(engine.url.database)
    return engine.url.set(query={}).render_as_string(hide_password=True)


@contextmanager
def explained(engine: Engine) -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
        raise DatabaseError(f"cannot use the database {describe(engine)}: {cause}") from error


def _enforce_foreign_keys(connection: Any, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")


def _begin(connection: Connection) -> None:
    # A writer that starts as a reader fails, instead of waiting, if another writer gets in first.
    writes = connection.get_execution_options().get("plywave_writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
