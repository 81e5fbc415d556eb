"""Which Redis to use, and how to connect to it."""

import re
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from plywave.common.settings import DEFAULT_REDIS_PREFIX
from plywave.store.backends.redis_errors import NO_CLUSTER, NO_SENTINEL, as_store_errors, place_of
from plywave.store.backends.redis_probe import probe
from plywave.store.errors import FullError, StoreError

CONNECT_SECONDS = 3
_BASIC_OPTIONS = {"host", "port", "path", "db", "username", "password", "connection_class"}
_TLS_OPTIONS = {
    "ssl_ca_certs",
    "ssl_cert_reqs",
    "ssl_certfile",
    "ssl_check_hostname",
    "ssl_keyfile",
}
_BYTES_A_SEND = 2**18
_INVALID_URL = (
    "the Redis URL is not valid; "
    "write one like redis://:PASSWORD@host:6379/0, with the password percent-encoded"
)


class RedisAddress:
    def __init__(self, url: str, prefix: str = DEFAULT_REDIS_PREFIX) -> None:
        url = re.sub("(?i)^valkey(?=s?://)", "redis", url.strip())
        # Celery writes CERT_REQUIRED where redis-py writes required.
        self.url = re.sub(
            r"(?<=[?&]ssl_cert_reqs=)(?i:CERT_)?(\w+)", lambda given: given[1].lower(), url
        )
        self.options = _parse(self.url)
        self.tls = self.options.get("connection_class") is redis.SSLConnection
        allowed = _BASIC_OPTIONS | _TLS_OPTIONS if self.tls else _BASIC_OPTIONS
        if unknown := self.options.keys() - allowed:
            raise StoreError(
                f"the Redis URL has the unknown option {min(unknown)!r}; a rediss:// URL may have "
                + ", ".join(sorted(_TLS_OPTIONS))
            )
        if self.options.get("ssl_cert_reqs", "required") not in ("required", "optional", "none"):
            raise StoreError("in the Redis URL, ssl_cert_reqs must be required, optional or none")
        if not re.fullmatch(r"[A-Za-z0-9_.:/-]{1,100}", prefix):
            raise StoreError("the Redis prefix must be 1 to 100 letters, digits or any of _.:/-")
        self.prefix = prefix.removesuffix(":") + ":"

    def __repr__(self) -> str:
        return place_of(self.options)

    def connect(self, reply_seconds: float) -> redis.Redis:
        """A client that retries nothing, because the scheduler decides what to try again."""
        plain = self.options.get("connection_class", redis.Connection)
        return redis.Redis.from_url(
            self.url,
            connection_class=_sending_in_pieces(plain),
            socket_timeout=reply_seconds,
            socket_connect_timeout=min(CONNECT_SECONDS, reply_seconds),
            retry=Retry(NoBackoff(), 0),
        )

    def check(self) -> None:
        """Raise unless this Redis can serve jobs.

        One that is loading or full passes: it will later.
        """
        with self.connect(CONNECT_SECONDS) as client, suppress(FullError), as_store_errors(client):
            try:
                client.ping()
            except redis.BusyLoadingError:
                return
            probe(client, self.prefix)


@cache
def _sending_in_pieces(plain: Any) -> type:
    """A subclass of a connection class that cuts each large send into small ones.

    A socket's timeout covers a whole send, so on a slow link a large one would never finish.
    """

    def send_packed_command(self: Any, parts: list[bytes], check_health: bool = True) -> None:
        pieces = [
            memoryview(part)[at : at + _BYTES_A_SEND]
            for part in parts
            for at in range(0, len(part), _BYTES_A_SEND)
        ]
        plain.send_packed_command(self, pieces, check_health)

    return type(plain.__name__, (plain,), {"send_packed_command": send_packed_command})


def _parse(url: str) -> dict[str, Any]:
    scheme = url.partition("://")[0].lower()
    if "://" in url and "sentinel" in scheme:
        raise StoreError(NO_SENTINEL)
    if "://" in url and "cluster" in scheme:
        raise StoreError(NO_CLUSTER)
    try:
        parts = urlsplit(url)
        options: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
    except ValueError:
        raise StoreError(_INVALID_URL) from None  # the parser's message may quote the password
    if parts.scheme == "unix":
        valid = "path" in options and not parts.hostname
    else:
        valid = bool(re.fullmatch("/?[0-9]*/?", parts.path)) and "@" not in parts.query
    if not valid or parts.fragment:
        raise StoreError(_INVALID_URL)
    return options
