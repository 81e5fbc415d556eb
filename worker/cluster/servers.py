"""The servers behind a service. The scheduler and every worker must be given the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import redis

from plywave.store.backends.archive import Archive, check_archive
from plywave.store.backends.redis_address import CONNECT_SECONDS, RedisAddress
from plywave.store.backends.redis_probe import probe
from plywave.store.backends.redis_store import memory_of
from plywave.store.backends.service_store import ServiceStore
from plywave.store.errors import FullError
from plywave.worker.cluster.keys import Keys
from plywave.worker.protocol.version import version


@dataclass(frozen=True)
class Backing:
    redis: RedisAddress  # the broker, which also holds states
    shards: Sequence[RedisAddress] = ()  # these hold only states
    archive: Archive | None = None

    @property
    def addresses(self) -> list[RedisAddress]:
        return [self.redis, *self.shards]

    @property
    def version(self) -> str:
        """A worker that lacks a setting is thus refused like one of another release."""
        extras = [f"{len(self.addresses)} Redis servers"] * bool(self.shards)
        extras += ["an archive"] * bool(self.archive)
        return f"{version()} with {' and '.join(extras)}" if extras else version()

    def check(self) -> None:
        """Raises unless a part may start on these servers."""
        for address in self.addresses:
            address.check()
        if self.archive:
            check_archive(self.archive)

    def check_redis_now(self) -> None:
        """Raises whatever would make jobs wait for a Redis."""
        for address in self.addresses:
            with address.connect(CONNECT_SECONDS) as client:
                probe(client, address.prefix)
                if complaint := memory_of(client).complaint:
                    raise FullError(complaint)

    def connect(self, reply_seconds: float) -> "Stores":
        clients = [address.connect(reply_seconds) for address in self.addresses]
        return Stores(clients, Keys(self.redis.prefix), self.archive)


@dataclass(frozen=True)
class Stores:
    clients: Sequence[redis.Redis]  # the broker's first
    keys: Keys
    archive: Archive | None = None

    def of(self, token: str) -> ServiceStore:
        servers = [self.keys.store(client, token, n) for n, client in enumerate(self.clients)]
        return ServiceStore(servers, self.archive.store(token) if self.archive else None)
