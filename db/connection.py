"""Open a database so that concurrent processes cannot lose each other's writes."""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url
from sqlalchemy.engine import ExceptionContext

from plywave.db.errors import (
    DatabaseError,
    DatabaseUnavailableError,
    DiskFullError,
    UnstorableTextError,
)

_SQLITE_WAIT_SECONDS = 30
_EXAMPLES = "postgresql://USER:PASSWORD@host/plywave or sqlite:////path/to/plywave.db"
# Without these settings, a connection waits many minutes for a server that has vanished.
_POSTGRESQL_PATIENCE = {
    "connect_timeout": "3",
    "tcp_user_timeout": "10000",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
}
_READ_ONLY, _UNTRANSLATABLE = "25006", "22P05"
# Errors that may pass if the call is tried again, by the start of their SQLSTATE code.
_PASSING_ON_POSTGRESQL = (
    "08",  # a failed connection
    _READ_ONLY,
    "25P03",  # a transaction that was idle for too long
    "40",  # a deadlock
    "53",  # a lack of disk, memory or connections
    "55P03",  # a lock that could not be had
    "57",  # a shutdown or a timeout
    "58",  # an error of the server's operating system
)
_PASSING_ON_SQLITE = tuple(
    f"SQLITE_{name}"
    for name in ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "NOMEM", "PROTOCOL")
)
_FULL_ON_SQLITE = ("SQLITE_FULL", "SQLITE_IOERR_WRITE")  # an exceeded quota gives the second


def url_of_file(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def parse_url(text: str) -> URL:
    try:
        url = make_url(text.strip())
    except (exc.ArgumentError, ValueError):
        url = None
    if url is not None and url.get_backend_name() == "sqlite":
        if not url.database or url.database == ":memory:":
            raise DatabaseError("the database URL must name a file: jobs outlive a connection")
        return url.set(database=str(Path(url.database).absolute()))
    # A second @ puts a part of the password where the host should be, and errors name the host.
    if url is None or url.get_backend_name() not in ("postgresql", "postgres") or _stray_at(url):
        raise DatabaseError(
            f"the database URL is not valid; write one like {_EXAMPLES}, "
            "with the password percent-encoded"
        )
    return url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_PATIENCE, **url.query})


def _stray_at(url: URL) -> bool:
    return any("@" in (part or "") for part in (url.host, url.database, *url.query))


@lru_cache(maxsize=12)  # an engine caches compiled statements: half of a small job's time
def open_engine(url: URL, waits_briefly: bool, is_bare: bool = False) -> Engine:
    """SQLAlchemy's engine for a database, shared by all callers in this process.

    With `waits_briefly` it waits only a second for a lock, which suits a caller with other work to
    do, such as a scheduler. With `is_bare` it is for single reads: with no transaction or ping,
    each is one round trip.
    """
    is_sqlite = url.get_backend_name() == "sqlite"
    pool: dict[str, Any] = {"pool_size": 2, "max_overflow": 40}
    if not is_sqlite:
        pool |= {"isolation_level": "AUTOCOMMIT"} if is_bare else {"pool_pre_ping": True}
    wait = 1 if waits_briefly else _SQLITE_WAIT_SECONDS
    options = {"timeout": wait, "isolation_level": None} if is_sqlite else {}
    try:
        engine = create_engine(url, connect_args=options, hide_parameters=True, **pool)
    except (exc.ArgumentError, ValueError):
        raise DatabaseError(f"the database URL is not valid; write one like {_EXAMPLES}") from None
    except ImportError as error:
        raise DatabaseError(f"the database's driver cannot be loaded: {error}") from error
    if hasattr(os, "register_at_fork"):  # a child must not talk on its parent's connections
        os.register_at_fork(after_in_child=partial(_forget_connections, weakref.ref(engine)))
    if is_sqlite:
        # SQLite's rollback journal stays on: WAL fails on network drives, and has a rare corrupting
        # race in the SQLite versions that most Pythons ship.
        event.listen(engine, "connect", _set_up_sqlite)
        event.listen(engine, "checkout", partial(_check_file, Path(str(url.database))))
    else:
        from plywave.db import postgresql  # its driver is slow to import

        event.listen(engine, "do_connect", postgresql.connect)
        event.listen(engine, "handle_error", _leave_a_replica)
        if is_bare:
            event.listen(engine, "connect", postgresql.read_in_binary)
    if not is_bare and (is_sqlite or waits_briefly):
        event.listen(engine, "begin", _begin_on_sqlite if is_sqlite else _begin_on_postgresql)
    return engine


def _forget_connections(engine: weakref.ref[Engine]) -> None:
    if alive := engine():
        alive.dispose(close=False)


def for_writing(engine: Engine) -> Engine:
    return engine.execution_options(plywave_writes=True)


def describe(engine: Engine) -> str:
    if engine.dialect.name == "sqlite":
        return str(engine.url.database)
    return engine.url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)


@contextmanager
def as_database_errors(engine: Engine) -> Iterator[None]:
    older = sys.exception()
    try:
        yield
    except exc.SQLAlchemyError as error:
        _keep_an_interrupt(error, older)
        original = error.orig if isinstance(error, exc.DBAPIError) else error
        cause, state = str(original).partition("\n")[0], getattr(original, "sqlstate", None)
        if state == _UNTRANSLATABLE:
            raise UnstorableTextError(
                f"the database {describe(engine)} cannot hold this text: {cause}; "
                "use other letters, or a database with the encoding UTF8"
            ) from None
        if getattr(original, "sqlite_errorname", None) in _FULL_ON_SQLITE:
            raise DiskFullError(
                f"cannot use the database {describe(engine)}: {cause}; "
                "'plywave cancel', 'delete' and 'gc' make room"
            ) from None
        kind = DatabaseUnavailableError if _may_pass(error) else DatabaseError
        raise kind(f"cannot use the database {describe(engine)}: {cause}") from None


def _may_pass(error: exc.SQLAlchemyError) -> bool:
    """Whether the same call may work later.

    This goes by the error's code, not its class: SQLite's OperationalError covers bad syntax too.
    """
    if not isinstance(error, exc.DBAPIError):
        return isinstance(error, exc.TimeoutError)  # every connection of the pool is in use
    if code := getattr(error.orig, "sqlite_errorname", None):
        return bool(code.startswith(_PASSING_ON_SQLITE))
    if state := getattr(error.orig, "sqlstate", None):
        return bool(state.startswith(_PASSING_ON_POSTGRESQL))
    return isinstance(error, exc.OperationalError | exc.InterfaceError)  # the server said nothing


def _keep_an_interrupt(error: BaseException | None, older: BaseException | None) -> None:
    """Raise the KeyboardInterrupt that led to `error`, if one did since the exception `older`.

    The driver may fail to clear up after Ctrl-C, and that must not pass for an outage.
    """
    while error and error is not older:
        if isinstance(error, KeyboardInterrupt):
            raise error
        error = error.__context__


def _leave_a_replica(context: ExceptionContext) -> None:
    """Drop a connection to a server that has become read-only.

    After a failover, only a new connection leads to the new primary.
    """
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")


def _check_file(path: Path, _: object, record: Any, __: object) -> None:
    """Drop a pooled connection if its SQLite file has been removed or replaced since it opened."""
    try:
        found = path.stat()
    except OSError:
        raise exc.DisconnectionError from None
    if record.info.setdefault("file", (found.st_dev, found.st_ino)) != (found.st_dev, found.st_ino):
        raise exc.DisconnectionError


def _writes(connection: Connection) -> bool:
    return bool(connection.get_execution_options().get("plywave_writes"))


def _begin_on_sqlite(connection: Connection) -> None:
    # A writer that starts as a reader fails, instead of waiting, if another writer gets in first.
    if not connection.get_execution_options().get("plywave_bare"):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if _writes(connection) else "BEGIN")


def _begin_on_postgresql(connection: Connection) -> None:
    # A scheduler that freezes in mid-transaction must not keep its locks from the next one.
    if _writes(connection):
        connection.exec_driver_sql(
            "SELECT set_config('idle_in_transaction_session_timeout', '5s', true), "
            "set_config('lock_timeout', '1s', true)"
        )
