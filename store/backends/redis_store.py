"""A store in Redis. Under a job's prefix it has these keys:

description what the job is; while this key exists, the job is open contents a hash of each NAME to
its size, which spares a SCAN of a shared Redis data:NAME a blob, read in slices with GETRANGE; or,
in the `set` encoding, a SET of states sums:NAME for a SET, a hash with a checksum for each group of
states that was added
"""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import redis

from plywave.common.units import size_in_words
from plywave.store.backends.base import DESCRIPTION, check_length
from plywave.store.backends.redis_errors import as_store_errors
from plywave.store.backends.waits import waiting_for
from plywave.store.errors import LostDataError
from plywave.store.index import Slice

if TYPE_CHECKING:
    from plywave.store.rows import Rows

_MEMBERS_A_COMMAND = 10_000  # Redis serves nobody else during a command
_MOST_CHECKED = 2**17  # the largest set whose checksum is tested; `auto` leaves a set sooner
# At maxmemory Redis evicts keys or refuses even heartbeats, so it counts as full at this share.
_FULL = 0.9
# With an archive, Redis takes blobs only up to this share of its memory: each blob in transit
# takes its size a second time.
_SPARE_BELOW = 0.5
_KEYS_GONE = "the job's keys are gone from Redis"


class Memory(NamedTuple):
    """A Redis server's memory, in bytes."""

    used: int
    limit: int  # 0 if the server does not tell
    evicts: bool

    @property
    def free(self) -> int | None:
        """The bytes left until the server counts as full, or None if its limit is unknown."""
        return int(self.limit * _FULL) - self.used if self.limit else None

    @property
    def complaint(self) -> str | None:
        """The message for a server that counts as full, or None."""
        if self.free is None or self.free >= 0:
            return None
        return (
            f"Redis is full, at over {_FULL:.0%} of {size_in_words(self.limit)}; "
            "raise its maxmemory or free keys"
        )


def memory_of(client: redis.Redis) -> Memory:
    info: dict[str, Any] = {}
    with as_store_errors(client), suppress(redis.ResponseError):  # some hosts forbid INFO
        info = client.info("memory")
    limit = info.get("maxmemory", 0)
    evicts = bool(limit) and info.get("maxmemory_policy", "").startswith("allkeys")
    limit = limit or info.get("total_system_memory", 0) * 3 // 4
    return Memory(used=info.get("used_memory", 0), limit=limit, evicts=evicts)


class RedisStore:
    def __init__(self, client: redis.Redis, prefix: str) -> None:
        self.client, self._prefix = client, prefix
        self._description = prefix + DESCRIPTION
        self._contents = f"{prefix}contents"

    def key(self, name: str) -> str:
        return f"{self._prefix}data:{name}"

    def sums_key(self, name: str) -> str:
        return f"{self._prefix}sums:{name}"

    def seen_set(self, name: str) -> RedisSeenSet:
        return RedisSeenSet(self, name)

    def open(self, description: bytes) -> None:
        with as_store_errors(self.client):
            self.client.set(self._description, description)

    def is_open(self) -> bool:
        with as_store_errors(self.client):
            return bool(self.client.exists(self._description))

    def description(self) -> bytes:
        with as_store_errors(self.client):
            data = cast(bytes | None, self.client.get(self._description))
        if data is None:
            raise LostDataError(_KEYS_GONE)
        return data

    def publish(self, blob: str, data: bytes, lasting: bool = False) -> bytes:
        # The client sends a view as it is, but copies bytes into its command.
        won = self.write(blob, len(data), "SET", memoryview(data), "NX")
        return data if won else (self.published(blob) or b"")

    def published(self, blob: str) -> bytes | None:
        with as_store_errors(self.client):
            return cast(bytes | None, self.client.get(self.key(blob)))

    def has_room_to_spare(self, size: int) -> bool:
        used, limit, _ = memory_of(self.client)
        return not limit or used + size < limit * _SPARE_BELOW

    def read(self, pieces: Sequence[Slice]) -> list[bytes]:
        return list(map(check_length, pieces, self.read_unchecked(pieces)))

    def read_unchecked(self, pieces: Sequence[Slice]) -> list[bytes]:
        """The bytes of each slice, which are empty if its blob is absent."""
        with as_store_errors(self.client), self.client.pipeline(transaction=False) as pipeline:
            for piece in pieces:
                pipeline.getrange(self.key(piece.blob), piece.start, piece.stop - 1)
            return pipeline.execute()

    def contents(self) -> dict[str, int]:
        try:
            with as_store_errors(self.client):
                sizes = cast(dict[bytes, bytes], self.client.hgetall(self._contents))
            return {name.decode(): int(size) for name, size in sizes.items()}
        except (LostDataError, ValueError):
            with as_store_errors(self.client):
                self.client.unlink(self._contents)
            return {}  # the list was damaged, so every blob counts as lost

    def delete(self, names: Collection[str]) -> None:
        if names:
            # A full Redis refuses transactions. In this order, no deleted key stays listed.
            with as_store_errors(self.client):
                self.client.hdel(self._contents, *names)
                self.client.unlink(*map(self.key, names), *map(self.sums_key, names))

    def retire(self, names: Collection[str]) -> None:
        pass

    def destroy(self) -> None:
        with as_store_errors(self.client):
            self.client.unlink(self._description)
            self.delete(self.contents())
            self.client.unlink(self._contents)

    def write(
        self, name: str, size: int, command: str, *arguments: bytes | memoryview | str
    ) -> object:
        """Run a command on the key of `name`, list that name, and return the command's reply."""
        with as_store_errors(self.client), self.client.pipeline() as transaction:
            transaction.execute_command(command, self.key(name), *arguments)  # type: ignore[no-untyped-call]
            transaction.hset(self._contents, name, str(size))
            transaction.exists(self._description)
            reply, _, is_open = transaction.execute()
        # `destroy` removes the description first, so a write that it misses is noticed here.
        if not is_open:
            self.delete([name])
            raise LostDataError(_KEYS_GONE)
        return reply


class RedisSeenSet:
    def __init__(self, store: RedisStore, name: str) -> None:
        self._store, self._name, self._is_checked = store, name, False

    def add(self, states: Rows) -> None:
        client, sums = self._store.client, self._store.sums_key(self._name)
        for members in _member_groups(states):
            with waiting_for("redis"), as_store_errors(client):
                # No two groups share a state, so a group's first member names it. A group that is
                # added again thus replaces its own checksum.
                client.hset(sums, members[0], str(_checksum(members)))
                self._store.write(self._name, 0, "SADD", *members)

    def unseen(self, states: Rows, expected_size: int) -> Rows:
        client, key = self._store.client, self._store.key(self._name)
        asked = self._store.key(f"{self._name}-asked")
        if expected_size <= _MOST_CHECKED and not self._is_checked:
            self._checked_members(expected_size)
        is_new: list[bool] = []
        for members in _member_groups(states):
            # One transaction, so that the size checked is that of the set which answered.
            with waiting_for("redis"), as_store_errors(client), client.pipeline() as transaction:
                transaction.unlink(asked)
                transaction.sadd(asked, *members)
                transaction.sinter([asked, key])  # Redis 6.0 has no SMISMEMBER
                transaction.scard(key)
                transaction.unlink(asked)
                _, _, seen, size, _ = transaction.execute()
            _check_size(size, expected_size)
            seen = set(seen)
            is_new += [member not in seen for member in members]
        return states[is_new] if is_new else states

    def members(self, words: int, expected_size: int) -> Rows:
        import numpy as np  # not at the top, because a scheduler runs without NumPy

        found = self._checked_members(expected_size)
        _check_size(sum(len(member) == 8 * words for member in found), expected_size)
        return np.frombuffer(bytearray().join(found), np.uint64).reshape(-1, words)

    def _checked_members(self, expected_size: int) -> set[bytes]:
        store = self._store
        with waiting_for("redis"), as_store_errors(store.client):
            found = cast(set[bytes], store.client.smembers(store.key(self._name)))
            sums = cast(
                dict[bytes, bytes], store.client.hgetall(store.sums_key(self._name))
            ).values()
        _check_size(len(found), expected_size)
        if not all(map(bytes.isdigit, sums)) or sum(map(int, sums)) != _checksum(found):
            raise LostDataError("the seen set holds other states than were added")
        self._is_checked = True
        return found


def _checksum(members: Collection[bytes]) -> int:
    """A checksum that ignores the members' order. That of two groups is the sum of theirs."""
    return sum(map(zlib.crc32, members))


def _check_size(size: int, expected: int) -> None:
    if size != expected:
        raise LostDataError(f"the seen set holds {size:,} states instead of {expected:,}")


def _member_groups(states: Rows) -> Iterator[list[bytes]]:
    members = states.view(f"V{states.itemsize * states.shape[1]}").reshape(-1)
    for start in range(0, len(members), _MEMBERS_A_COMMAND):
        yield members[start : start + _MEMBERS_A_COMMAND].tolist()
