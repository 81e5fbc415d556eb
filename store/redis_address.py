"""Which Redis to use, and how to speak of it without its password."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from plywave.store.errors import LostDataError, StoreError, UnavailableError

DEFAULT_PREFIX = "plywave:"
CONNECT_SECONDS = 3
_FROM_THE_URL = {"host", "port", "path", "db", "username", "password", "connection_class"}
_TLS_OPTIONS = {
    "ssl_ca_certs",
    "ssl_cert_reqs",
    "ssl_certfile",
    "ssl_check_hostname",
    "ssl_keyfile",
}
_PASSING_REFUSALS = re.compile(r"\b(MISCONF|BUSY|NOREPLICAS|MASTERDOWN)\b")


class RedisAddress:
    def __init__(self, url: str, prefix: str = DEFAULT_PREFIX) -> None:
        self.url = re.sub("(?i)^valkey(?=s?://)", "redis", url.strip())
        self.options = _parse(self.url)
        self.tls = self.options.get("connection_class") is redis.SSLConnection
        if odd := self.options.keys() - _FROM_THE_URL - (_TLS_OPTIONS if self.tls else set()):
            raise StoreError(
                f"the Redis URL has the unknown option {min(odd)!r}; a rediss:// URL may have "
                + ", ".join(sorted(_TLS_OPTIONS))
            )
        if not re.fullmatch(r"[A-Za-z0-9_.:/-]{1,100}", prefix):
            raise StoreError("the Redis prefix must be 1 to 100 letters, digits or any of _.:/-")
        self.prefix = prefix.removesuffix(":") + ":"

    def __repr__(self) -> str:
        return _place(self.options)

    def connect(self, reply_seconds: float) -> redis.Redis:
        """Nothing is retried here: the scheduler decides what to try again."""
        return redis.Redis.from_url(
            self.url,
            socket_timeout=reply_seconds,
            socket_connect_timeout=min(CONNECT_SECONDS, reply_seconds),
            retry=Retry(NoBackoff(), 0),
        )

    def check(self) -> None:
        with self.connect(CONNECT_SECONDS) as client, explained(client):
            try:
                client.ping()
            except redis.BusyLoadingError:
                return  # it is there, and will serve once it has read its files


def _parse(url: str) -> dict[str, Any]:
    # The parser's own words may quote a part of the password.
    advice = "write one like redis://:PASSWORD@host:6379/0, with the password percent-encoded"
    try:
        parts = urlsplit(url)
        options: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
    except ValueError:
        raise StoreError(f"the Redis URL is not valid; {advice}") from None
    if parts.scheme == "unix":
        valid = "path" in options and not parts.hostname
    else:
        valid = bool(re.fullmatch("/?[0-9]*/?", parts.path)) and "@" not in parts.query
    if not valid or parts.fragment:
        raise StoreError(f"the Redis URL is not valid; {advice}")
    return options


def _place(options: Mapping[str, Any]) -> str:
    return options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}"


@contextmanager
def explained(client: redis.Redis) -> Iterator[None]:
    """Raise a failure of Redis as the kind of StoreError that says what to do about it."""
    try:
        yield
    except redis.RedisError as error:
        options = client.get_connection_kwargs()
        cause = str(error).rpartition("of pipeline caused error: ")[2]
        if password := options.get("password"):
            cause = cause.replace(password, "***")
        message = f"cannot use Redis at {_place(options)}: {cause}"
        if isinstance(error, redis.OutOfMemoryError):
            raise UnavailableError("Redis is full; raise its maxmemory or free keys") from None
        if "WRONGTYPE" in cause:
            raise LostDataError("a Redis key was overwritten by one of another type") from None
        down = redis.ConnectionError | redis.TimeoutError | redis.ReadOnlyError
        if isinstance(error, down) or _PASSING_REFUSALS.search(str(error)):
            raise UnavailableError(message) from None
        raise StoreError(message) from None
