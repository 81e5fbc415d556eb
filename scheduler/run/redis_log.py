"""Shrink the log of the Redis of `plywave up`, which outlasts the states that are in it."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

import redis
from filelock import FileLock

from plywave.common.settings import Settings
from plywave.common.status import ACTIVE, RESTING
from plywave.db.database import Database
from plywave.db.jobs import Jobs
from plywave.db.listing import JobFilter
from plywave.scheduler.engines.supervisor import OwnRedis
from plywave.scheduler.run.garbage import GarbageCollector
from plywave.store.backends.redis_address import RedisAddress
from plywave.store.errors import StoreError
from plywave.worker.cluster.servers import Servers, Stores

_REPLY_SECONDS = 5
_REWRITE_SECONDS = 60  # after that it goes on without being waited for


def shrink_redis_log(settings: Settings, database: Database, socket: str | None) -> None:
    """Give back the log's disk space, with no job losing its states.

    `socket` is that of the Redis, if it runs.
    """
    log = OwnRedis.data_in(settings.service_folder)
    if not log.is_dir():
        return
    with suppress(OSError, StoreError, redis.RedisError):
        if socket:
            address = RedisAddress(f"unix://{socket}", settings.redis_prefix)
            stores = Servers(address).connect(_REPLY_SECONDS)
            with stores.clients[0]:
                _rewrite(stores, database, log)
        elif settings.service_lock.exists() and not settings.serves_other_databases:
            with FileLock(settings.service_lock).acquire(blocking=False):
                with_states = Jobs(database).matching(JobFilter(status=ACTIVE + RESTING))
                if not any(job.service for job in with_states):
                    shutil.rmtree(log)


def _rewrite(stores: Stores, database: Database, log: Path) -> None:
    [client], garbage = stores.clients, GarbageCollector(stores, database)
    # On a full disk Redis may still report success, if its last few bytes happened to fit.
    has_room = shutil.disk_usage(log).free > client.info("memory")["used_memory"]
    if has_room and client.info("persistence")["aof_last_write_status"] == "ok":
        garbage.step()
        client.bgrewriteaof()
    else:  # the disk is full: Redis takes no write while it logs, nor is there room for two logs
        client.config_set("appendonly", "no")
        try:
            for file in list(log.rglob("appendonly.aof*")):
                file.unlink()
            garbage.step()
        finally:
            client.config_set("appendonly", "yes")
    deadline = time.monotonic() + _REWRITE_SECONDS
    while client.info("persistence")["aof_rewrite_in_progress"] and time.monotonic() < deadline:
        time.sleep(0.02)
