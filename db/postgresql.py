"""PostgreSQL connections that notice when they have gone silent.

A proxy may keep a connection open and pass nothing on, which no TCP setting detects. A limit on the
time of a statement would also cut off honest long ones. So after a silence, a second connection
asks the server whether it is at work for the first.
"""

import secrets
import selectors
import time
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen

SILENCE_SECONDS = 4.0
_LAST_CHANCE_SECONDS = 0.5  # to wait for a reply that was sent while the server was being asked
# A pooler hides a session's process id, but passes on its name.
_OUR_SESSION = "FROM pg_stat_activity WHERE application_name = %s AND xact_start IS NOT NULL"
_AT_WORK = (
    f"SELECT 1 {_OUR_SESSION} AND state = 'active' AND wait_event_type IS DISTINCT FROM 'Client'"
)
_END_SESSION = f"SELECT pg_terminate_backend(pid) {_OUR_SESSION}"


def connect(dialect: object, record: object, arguments: Any, options: dict[str, Any]) -> Any:
    """Open a connection. This handles SQLAlchemy's `do_connect` event."""
    name = f"{options.get('application_name', 'plywave')[:50]} {secrets.token_hex(4)}"
    options = options | {
        "client_encoding": "utf8",  # whatever the database's own is
        "prepare_threshold": None,  # a pooler may give each transaction another session
    }
    named: dict[str, Any] = options | {"application_name": name}
    connection = _Connection.connect(*arguments, **named)
    connection.session_name, connection.origin = name, (arguments, options)
    return connection


class _Connection(psycopg.Connection[Any]):
    session_name = ""  # empty for a connection that only asks the server about another
    origin: tuple[Any, dict[str, Any]]

    def wait(self, gen: PQGen[RV], *arguments: Any, **options: Any) -> RV:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, exchange: PQGen[RV]) -> PQGen[RV]:
        """Pass one exchange with the server through, and look into every long silence in it.

        psycopg resumes the generator whenever the socket is ready, and also often while it is not.
        """
        heard_at = time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                if ready := (yield wanted):
                    heard_at = time.monotonic()
                elif time.monotonic() > heard_at + SILENCE_SECONDS:
                    self._give_up_unless_served()
                    heard_at = time.monotonic()
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: RV = end.value
            return result

    def _give_up_unless_served(self) -> None:
        """Close the connection and raise, unless the server is at work for it or has replied."""
        if self.session_name:
            arguments, options = self.origin
            with (
                suppress(psycopg.Error),
                _Connection.connect(*arguments, **options, autocommit=True) as other,
            ):
                if other.execute(_AT_WORK, [self.session_name]).fetchone() or self._has_news():
                    return
                other.execute(_END_SESSION, [self.session_name])  # or its locks would stay
        if not self._has_news():
            self.pgconn.finish()
            raise psycopg.OperationalError("the connection has gone silent")

    def _has_news(self) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self.fileno(), selectors.EVENT_READ)
            return bool(selector.select(_LAST_CHANCE_SECONDS))


def read_in_binary(connection: Any, _: object) -> None:
    """Make a new connection fetch results in binary. This handles SQLAlchemy's `connect` event.

    As text, a page would take twice the bytes and have to be decoded.
    """
    connection.cursor_factory = _BinaryCursor


class _BinaryCursor(psycopg.Cursor[Any]):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.format = psycopg.pq.Format.BINARY
