"""The long-running parts of a service, and their health checks."""

from __future__ import annotations

import logging
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING

from plywave import settings
from plywave.errors import InputError, PlywaveError
from plywave.limits import check_workers
from plywave.puzzles.errors import unknown
from plywave.scheduler.machine import default_workers
from plywave.scheduler.own_cluster import SCHEDULER, Cluster, own_redis, supervised, worker_commands
from plywave.scheduler.supervisor import Parts
from plywave.worker import logs

if TYPE_CHECKING:
    from plywave.store.redis_address import RedisAddress
    from plywave.worker.backing import Backing

log = logging.getLogger(__name__)


def run_scheduler() -> None:
    database, backing = settings.database(), _reachable(_redis())
    _start_logs(backing.addresses)
    from plywave.scheduler.service import serve

    serve(database, backing)


def run_workers(concurrency: int | None) -> None:
    count = check_workers(concurrency, "concurrency") or default_workers()
    backing = _reachable(_redis())
    _start_logs(backing.addresses)
    if count == 1:
        from plywave.worker.celery_worker import serve

        if not serve(backing):
            raise PlywaveError("the worker has crashed; its log gives the cause")
        return
    parts = Parts(worker_commands(count), None, lasting=True)
    while True:
        with supervised(parts, {"PLYWAVE_REDIS_URL": backing.redis.url}) as cluster:
            _outlive(cluster)


def run_everything(workers: int | None, announce: Callable[[str], None]) -> None:
    from filelock import FileLock, Timeout

    count = check_workers(workers) or default_workers()
    database = settings.database()
    address = _reachable(_redis()).redis if settings.configured_redis_url() else None
    _start_logs([address] if address else [])
    settings.home()
    folder = settings.service_folder()
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(folder / "up.lock").acquire(blocking=False)
    except Timeout:
        raise PlywaveError(f"'plywave up' is already running for {folder.parent}") from None
    with lock:
        redis = None if address else own_redis(folder)
        parts = Parts({"scheduler": SCHEDULER} | worker_commands(count), redis, lasting=True)
        while True:
            with supervised(parts, {}, folder / "redis.log") as cluster:
                if redis:
                    cluster.wait_for_redis()
                    _reachable(cluster.address)
                    settings.socket_note().write_text(str(redis.socket))
                announce(
                    f"plywave is up, with {count} worker{'s' * (count > 1)}, Redis at "
                    f"{address or cluster.address} and the database {database.name}.\n"
                    "Try 'plywave submit klotski' in another terminal. Ctrl-C stops the service; "
                    "its jobs go on at the next start."
                )
                _outlive(cluster)


def check_scheduler() -> None:
    """A scheduler that stands by is healthy, so any leader will do."""
    _reachable(_redis())
    if not settings.database().has_scheduler():
        raise PlywaveError("no scheduler leads")


def check_worker() -> None:
    from plywave.worker.keys import Keys
    from plywave.worker.roster import LEASE_SECONDS, Roster

    address, host = _reachable(_redis()).redis, socket.gethostname()
    with address.connect(LEASE_SECONDS) as client:
        workers = Roster(client, Keys(address.prefix)).workers_or_why_none()
    if not any(w.name.rpartition(":")[0] == host and not w.refused for w in workers):
        raise PlywaveError(f"no worker on {host} is both alive and of the scheduler's version")


def _outlive(cluster: Cluster) -> None:
    """Returns if the supervisor itself is killed, and raises if it gives up."""
    if cluster.supervisor.wait() >= 0:
        cluster.check()
    log.warning("the supervisor died, so every part starts again")


def _reachable(address: RedisAddress) -> Backing:
    backing = settings.backing(address)
    backing.check()
    return backing


def _redis() -> RedisAddress:
    address = settings.redis_address()
    if address is None:
        raise InputError(
            "set PLYWAVE_REDIS_URL, as in redis://:PASSWORD@host:6379/0; "
            "or use 'plywave up', which runs every part on this machine"
        )
    return address


def _start_logs(addresses: list[RedisAddress]) -> None:
    for name, choice, choices in (
        ("PLYWAVE_LOG_LEVEL", logs.log_level(), logs.LEVELS),
        ("PLYWAVE_LOG_FORMAT", logs.log_format(), logs.FORMATS),
    ):
        if choice not in choices:
            raise InputError(unknown(name, choice, choices))
    logs.configure([address.options.get("password", "") for address in addresses])
