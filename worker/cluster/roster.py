"""Who is alive. Each worker signs a hash in Redis by Redis's clock, so no clocks need agree."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

import msgspec
import redis

from plywave.store.backends.redis_address import CONNECT_SECONDS, RedisAddress
from plywave.store.backends.redis_errors import as_store_errors
from plywave.store.backends.redis_store import memory_of
from plywave.store.errors import LostDataError, UnavailableError
from plywave.worker.cluster.keys import Keys
from plywave.worker.protocol.sealing import seal, unseal
from plywave.worker.protocol.status import Worker

RENEW_SECONDS = 1.0
LEASE_SECONDS = 6
_NUDGE_SECONDS = 0.2

_ENTRY = msgspec.json.Decoder(tuple[int, Worker])


class Roster:
    def __init__(self, client: redis.Redis, keys: Keys) -> None:
        self._client, self._keys = client, keys

    def sign(self, worker: Worker) -> None:
        with as_store_errors(self._client):
            if self._client.type(self._keys.roster) not in (b"hash", b"none"):
                self._client.unlink(self._keys.roster)
            with self._client.pipeline(transaction=False) as pipeline:
                pipeline.hset(self._keys.roster, worker.name, seal((self._now(), worker)))
                pipeline.expire(self._keys.roster, 2 * LEASE_SECONDS)
                pipeline.execute()

    def leave(self, name: str | bytes) -> None:
        with as_store_errors(self._client):
            self._client.hdel(self._keys.roster, cast(str, name))

    def announce_scheduler(self, version: str) -> None:
        with as_store_errors(self._client):
            self._client.set(self._keys.scheduler, version, ex=LEASE_SECONDS)

    def mark_unwanted(self, tasks: Iterable[str]) -> None:
        with as_store_errors(self._client):
            self._client.set(self._keys.unwanted, " ".join(tasks), ex=LEASE_SECONDS)

    def is_unwanted(self, task: str) -> bool:
        with as_store_errors(self._client):
            [found] = cast(list[bytes | None], self._client.mget(self._keys.unwanted))
        return task.encode() in (found or b"").split()

    def scheduler_version(self) -> str | None:
        with as_store_errors(self._client):
            [found] = cast(list[bytes | None], self._client.mget(self._keys.scheduler))
        return found.decode(errors="replace") if found else None

    def workers(self) -> list[Worker]:
        """The living workers, by name. Dead ones are struck off."""
        try:
            with as_store_errors(self._client):
                entries = cast(dict[bytes, bytes], self._client.hgetall(self._keys.roster))
                now = self._now()
        except LostDataError:
            return []  # until the next to sign repairs the key
        wanted, living = self.scheduler_version(), []
        for name, entry in sorted(entries.items()):
            try:
                signed, worker = unseal(entry, _ENTRY)
            except (LostDataError, msgspec.DecodeError):
                signed = 0
            if abs(now - signed) > LEASE_SECONDS:
                self.leave(name)
            else:
                living.append(replace(worker, refused=wanted not in (None, worker.version)))
        return living

    def _now(self) -> int:
        return self._client.time()[0]


class ServiceRedis:
    """What a client asks of a service's Redis. Each call has a connection of its own."""

    def __init__(self, url: str, prefix: str) -> None:
        self.address = RedisAddress(url, prefix)
        self._keys = Keys(self.address.prefix)

    def workers(self) -> list[Worker]:
        with self.address.connect(CONNECT_SECONDS) as client:
            workers, memory = Roster(client, self._keys).workers(), memory_of(client)
        if not workers and memory.used >= memory.limit > 0:
            raise UnavailableError("Redis is full, so no worker can be heard; raise its maxmemory")
        return workers

    def nudge_scheduler(self) -> None:
        with (
            self.address.connect(_NUDGE_SECONDS) as client,
            as_store_errors(client),
            client.pipeline(transaction=False) as pipeline,
        ):
            pipeline.lpush(self._keys.nudges, b"")
            pipeline.ltrim(self._keys.nudges, 0, 0)
            pipeline.expire(self._keys.nudges, LEASE_SECONDS)
            pipeline.execute()
