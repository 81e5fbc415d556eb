"""Sort Redis's errors into temporary and permanent ones, with messages that hold no password."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import redis

from plywave.store.errors import FullError, LostDataError, StoreError, UnavailableError

NO_CLUSTER = "plywave cannot use Redis Cluster; give it the URL of one primary"
NO_SENTINEL = "plywave cannot use Redis Sentinel; give it a name that always leads to the primary"
_TEMPORARY_REPLIES = re.compile(
    r"\b(MISCONF|BUSY|NOREPLICAS|MASTERDOWN|READONLY|UNBLOCKED|LOADING|TRYAGAIN)\b"
)
_TEMPORARY_ERRORS = (
    redis.ConnectionError,
    redis.TimeoutError,
    redis.ReadOnlyError,
    redis.InvalidResponse,
    redis.exceptions.MasterDownError,
    redis.exceptions.TryAgainError,
)
_CLUSTER_ERRORS = (
    redis.exceptions.AskError,
    redis.exceptions.ClusterCrossSlotError,
    redis.exceptions.ClusterDownError,
)


def place_of(options: Mapping[str, Any]) -> str:
    """The socket's path, or the host and port, in a connection's options."""
    return options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}"


def drop_idle_connections(client: redis.Redis) -> None:
    client.connection_pool.disconnect(inuse_connections=False)


@contextmanager
def as_store_errors(client: redis.Redis) -> Iterator[None]:
    """Raise a failure of Redis as the kind of StoreError that says what to do about it."""
    try:
        yield
    except redis.RedisError as error:
        ours = _as_store_error(error, client.get_connection_kwargs())
        if type(ours) is UnavailableError:
            # The pool's other connections may be dead too, or lead to a demoted primary.
            drop_idle_connections(client)
        raise ours from None


def _as_store_error(error: redis.RedisError, options: Mapping[str, Any]) -> StoreError:
    cause = str(error).rpartition("of pipeline caused error: ")[2]
    if password := options.get("password"):
        cause = cause.replace(password, "***")
    cannot = f"cannot use Redis at {place_of(options)}"
    if isinstance(error, redis.OutOfMemoryError) or "OOM command" in cause:
        return FullError("Redis is full; raise its maxmemory or free keys")
    if "WRONGTYPE" in cause:
        return LostDataError("a Redis key was overwritten by one of another type")
    if isinstance(error, _TEMPORARY_ERRORS) or _TEMPORARY_REPLIES.search(cause):
        return UnavailableError(f"{cannot}: {cause}")
    if isinstance(error, _CLUSTER_ERRORS) or "cluster mode" in cause:
        return StoreError(f"{cannot}: {NO_CLUSTER}")
    if command := re.match(r"unknown command .?(\w+)", cause):
        return StoreError(
            f"{cannot}: it lacks the command {command[1]}; plywave needs Redis 6.0 or newer, "
            "and not a Sentinel"
        )
    return StoreError(f"{cannot}: {cause}")
