"""The servers behind a service. The scheduler and every worker must be given the same."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import redis

from plywave.common.checks import check_choice
from plywave.common.settings import Settings
from plywave.common.version import worker_version
from plywave.store.backends.archive import Archive, check_archive, open_archive
from plywave.store.backends.cached import service_folder
from plywave.store.backends.redis_address import CONNECT_SECONDS, RedisAddress
from plywave.store.backends.redis_errors import as_store_errors
from plywave.store.backends.redis_probe import probe
from plywave.store.backends.redis_store import memory_of
from plywave.store.backends.service_store import ServiceStore
from plywave.store.errors import FullError, StoreError
from plywave.worker.cluster.keys import Keys

_LOADING_SECONDS = 5


def archive_of(settings: Settings) -> Archive | None:
    credentials, url = settings.archive_credentials.strip(), settings.archive_url.strip()
    uses_role = check_choice("PLYWAVE_ARCHIVE_CREDENTIALS", credentials, ("keys", "role")) == "role"
    return open_archive(url, uses_role) if url else None


@dataclass(frozen=True)
class Servers:
    redis: RedisAddress  # the broker, which also holds states
    shards: Sequence[RedisAddress] = ()  # these hold only states
    archive: Archive | None = None

    @property
    def addresses(self) -> list[RedisAddress]:
        return [self.redis, *self.shards]

    @classmethod
    def from_settings(cls, settings: Settings, redis_url: str, with_archive: bool = True) -> Self:
        """The Redis at that URL, and the servers that the settings put beside it."""
        first, urls = RedisAddress(redis_url, settings.redis_prefix), settings.redis_shards
        try:
            shards = [RedisAddress(url, first.prefix) for url in urls.replace(",", " ").split()]
        except StoreError as error:
            raise StoreError(f"in PLYWAVE_REDIS_SHARDS, {error}") from None
        return cls(first, shards, archive_of(settings) if with_archive else None)

    @property
    def version(self) -> str:
        """The code's version, with the settings that a worker must share or else be refused."""
        extras = [f"{len(self.addresses)} Redis servers"] if self.shards else []
        if self.archive:
            extras.append("an archive")
        return f"{worker_version()} with {' and '.join(extras)}" if extras else worker_version()

    def cache_folder(self, settings: Settings) -> Path | None:
        """Where this host's workers keep copies of blobs. Each service has a folder of its own."""
        if not settings.has_worker_cache:
            return None
        place = [self.redis.options.get(key) for key in ("host", "port", "path", "db")]
        return service_folder(settings.worker_cache_folder, repr((place, self.redis.prefix)))

    def wait_for_redis(self, check: Callable[[], None]) -> None:
        """Wait while Redis reads its files. `check` raises if it is gone for good."""
        with self.redis.connect(_LOADING_SECONDS) as client:
            while True:
                check()
                with suppress(StoreError), as_store_errors(client):
                    client.ping()
                    return
                time.sleep(0.01)

    def check(self, now: bool = False) -> None:
        """Raises unless jobs can use these servers: `now`, or once Redis has loaded or has room."""
        for address in self.addresses:
            if not now:
                address.check()
                continue
            with address.connect(CONNECT_SECONDS) as client:
                probe(client, address.prefix)
                if complaint := memory_of(client).complaint:
                    raise FullError(complaint)
        if self.archive:
            check_archive(self.archive)

    def connect(self, reply_seconds: float) -> "Stores":
        clients = [address.connect(reply_seconds) for address in self.addresses]
        return Stores(clients, Keys(self.redis.prefix), self.archive)


@dataclass(frozen=True)
class Stores:
    clients: Sequence[redis.Redis]  # the broker's first
    keys: Keys
    archive: Archive | None = None

    def of(self, token: str) -> ServiceStore:
        stores = [self.keys.store(client, token, n) for n, client in enumerate(self.clients)]
        return ServiceStore(stores, self.archive.store(token) if self.archive else None)
