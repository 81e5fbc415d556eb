"""A store in Redis. Under a job's prefix it keeps:

description   what the job is; while this key exists, the job is open
blob:NAME     a blob, read in slices with GETRANGE
seen          a SET of states, in the `set` encoding only
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

import redis
from redis.backoff import ExponentialBackoff
from redis.retry import Retry

from plywave.store.backend import LostDataError, StoreError, check_whole
from plywave.store.index import Slice

if TYPE_CHECKING:
    from plywave.store.codec import Rows

_MEMBERS_A_COMMAND = 10_000  # Redis serves nobody else during a command


def connect(url: str) -> redis.Redis:
    """Every command that plywave sends is safe to repeat, so a lost reply is retried."""
    retry = Retry(ExponentialBackoff(cap=0.5, base=0.05), retries=3)
    return redis.Redis.from_url(url, socket_timeout=30, socket_connect_timeout=3, retry=retry)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except redis.exceptions.OutOfMemoryError as error:
        raise StoreError("Redis is full: the job needs more than its maxmemory") from error
    except redis.RedisError as error:
        raise StoreError(f"Redis failed: {error}") from error


class RedisStore:
    def __init__(self, client: redis.Redis, prefix: str) -> None:
        self._client, self._prefix = client, prefix
        self._description = f"{prefix}description"
        self.seen_set = RedisSeenSet(client, f"{prefix}seen", self._description)

    def create(self, description: bytes) -> None:
        with explained():
            self._client.set(self._description, description)

    def description(self) -> bytes:
        return self._get(self._description)

    def publish(self, blob: str, data: bytes) -> bytes:
        key = self._key(blob)
        with explained():
            won = self._client.set(key, data, nx=True)
            _undo_if_closed(self._client, key, self._description)
        return data if won else self._get(key)

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        with explained(), self._client.pipeline(transaction=False) as pipeline:
            for piece in pieces:
                pipeline.getrange(self._key(piece.blob), piece.start, piece.stop - 1)
            return list(map(check_whole, pieces, pipeline.execute()))

    def delete(self, blobs: Collection[str]) -> None:
        if blobs:
            with explained():
                self._client.unlink(*map(self._key, blobs))

    def destroy(self) -> None:
        with explained():
            self._client.unlink(self._description)
            for key in self._client.scan_iter(match=f"{self._prefix}*", count=1000):
                self._client.unlink(key)

    def _key(self, blob: str) -> str:
        return f"{self._prefix}blob:{blob}"

    def _get(self, key: str) -> bytes:
        with explained():
            data = cast(bytes | None, self._client.get(key))
        if data is None:
            raise LostDataError(f"the Redis key {key!r} is missing")
        return data


class RedisSeenSet:
    def __init__(self, client: redis.Redis, key: str, open_marker: str) -> None:
        self._client, self._key, self._open_marker = client, key, open_marker

    def add(self, states: Rows) -> None:
        with explained():
            for members in _member_batches(states):
                self._client.sadd(self._key, *members)
            _undo_if_closed(self._client, self._key, self._open_marker)

    def unseen(self, states: Rows, expected_size: int) -> Rows:
        keep: list[bool] = []
        with explained():
            for members in _member_batches(states):
                # One transaction, so that the size vouches for these very answers.
                with self._client.pipeline() as pipeline:
                    pipeline.smismember(self._key, members)
                    pipeline.scard(self._key)
                    answers, size = pipeline.execute()
                if size < expected_size:
                    raise LostDataError(
                        f"the seen set holds {size:,} states instead of {expected_size:,}"
                    )
                keep += [not answer for answer in answers]
        return states[keep] if keep else states

    def drop(self) -> None:
        with explained():
            self._client.unlink(self._key)


def _member_batches(states: Rows) -> Iterator[list[bytes]]:
    members = states.view(f"V{states.itemsize * states.shape[1]}").reshape(-1)
    for start in range(0, len(members), _MEMBERS_A_COMMAND):
        yield members[start : start + _MEMBERS_A_COMMAND].tolist()


def _undo_if_closed(client: redis.Redis, key: str, open_marker: str) -> None:
    # `destroy` removes the marker before the rest, so one of us is sure to remove this write.
    if not client.exists(open_marker):
        client.unlink(key)
        raise LostDataError("the job's keys are gone from Redis")
