"""The long-running parts of a service, and their health checks."""

from __future__ import annotations

import logging
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from plywave import settings
from plywave.common import logs
from plywave.common.errors import InputError, PlywaveError
from plywave.common.machine import default_workers
from plywave.common.wording import unknown
from plywave.limits import check_workers
from plywave.scheduler.engines.own_cluster import (
    PLYWAVE,
    Cluster,
    own_redis,
    require_posix,
    supervised,
    worker_commands,
)
from plywave.scheduler.engines.supervisor import Parts
from plywave.web import config as web

if TYPE_CHECKING:
    from plywave.store.backends.redis_address import RedisAddress
    from plywave.worker.cluster.servers import Backing

log = logging.getLogger(__name__)

_WEB_START_SECONDS = 20


def run_scheduler() -> None:
    database, backing = settings.database(), _reachable(_redis())
    _start_logs(backing.addresses)
    from plywave.scheduler.run.service import serve

    serve(database, backing)


def run_workers(concurrency: int | None) -> None:
    require_posix()
    count = check_workers(concurrency, "concurrency") or default_workers()
    backing = _reachable(_redis())
    _start_logs(backing.addresses)
    if count == 1:
        from plywave.worker.cluster.celery_worker import serve

        if not serve(backing):
            raise PlywaveError("the worker has crashed; its log gives the cause")
        return
    parts = Parts(worker_commands(count), None, lasting=True)
    while True:
        with supervised(parts, {"PLYWAVE_REDIS_URL": backing.redis.url}) as cluster:
            _outlive(cluster)


def run_web(host: str, port: int | None, announce: Callable[[str], None]) -> None:
    config = web.Config.from_environment(host)
    with web.listen(host, web.DEFAULT_PORT if port is None else port) as listener:
        database, address = settings.database(), settings.redis_address()
        _start_logs(settings.backing(address).addresses if address else [])
        from plywave.web.server import Server

        sys.set_int_max_str_digits(4300)  # a body full of digits would take seconds to convert
        sys.setswitchinterval(0.001)  # or a quick request would wait long at each busy thread
        server = Server(config, database)
        announce(f"plywave serves {web.url_of(host, listener.getsockname()[1])}")
        server.run([listener])


def run_everything(
    workers: int | None, host: str, port: int | None, announce: Callable[[str], None]
) -> None:
    from filelock import FileLock, Timeout

    require_posix()
    count = check_workers(workers) or default_workers()
    web.Config.from_environment(host)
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
        port = _free_port(host, port)
        serve = [*PLYWAVE, "serve", "--host", host, "--port", str(port)]
        commands = {"scheduler": [*PLYWAVE, "scheduler"], "web": serve} | worker_commands(count)
        parts = Parts(commands, redis, lasting=True)
        while True:
            with supervised(parts, {}, folder / "redis.log") as cluster:
                if redis:
                    cluster.wait_for_redis()
                    _reachable(cluster.address)
                    settings.socket_note().write_text(str(redis.socket))
                url = web.url_of(host, port)
                _wait_for_web(cluster, url)
                announce(
                    f"plywave is up at {url}, with {count} worker{'s' * (count > 1)}, Redis at "
                    f"{address or cluster.address} and the database {database.name}.\n"
                    "Open that page, or try 'plywave submit klotski' in another terminal. "
                    "Ctrl-C stops the service; its jobs go on at the next start."
                )
                _outlive(cluster)


def check_scheduler() -> None:
    """A scheduler that stands by is healthy, so any leader will do."""
    from plywave.db.leadership import check_rights

    _reachable(_redis()).check_redis_now()
    check_rights(database := settings.database())
    if not database.has_scheduler():
        raise PlywaveError("no scheduler leads")


def check_worker() -> None:
    require_posix()
    from plywave.worker.cluster.keys import Keys
    from plywave.worker.cluster.roster import LEASE_SECONDS, Roster

    backing, host = _reachable(address := _redis()), socket.gethostname()
    backing.check_redis_now()
    with address.connect(LEASE_SECONDS) as client:
        workers = Roster(client, Keys(address.prefix)).workers_or_why_none()
    if not any(w.name.rpartition(":")[0] == host and not w.refused for w in workers):
        raise PlywaveError(f"no worker on {host} is both alive and of the scheduler's version")


def check_web(host: str, port: int | None) -> None:
    """It is healthy while it can read the database, whatever else is down."""
    import httpx

    url = web.url_of(host, web.DEFAULT_PORT if port is None else port)
    try:
        parts = httpx.get(f"{url}/healthz", timeout=10, trust_env=False).json()["parts"]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError):
        raise PlywaveError(f"no plywave answers at {url}") from None
    if parts["database"] != "ok":
        raise PlywaveError(f"{url} cannot reach its database")


def _free_port(host: str, port: int | None) -> int:
    """The one that is asked for; or else the usual one, or any if that is taken."""
    if port is None:
        with suppress(PlywaveError):
            return _free_port(host, web.DEFAULT_PORT)
    with web.listen(host, port or 0) as probe:
        return int(probe.getsockname()[1])


def _wait_for_web(cluster: Cluster, url: str) -> None:
    """Not for ever: if it cannot start, its log says why, and the rest is still of use."""
    place, deadline = urlsplit(url), time.monotonic() + _WEB_START_SECONDS
    while time.monotonic() < deadline and cluster.supervisor.poll() is None:
        with suppress(OSError), socket.create_connection((place.hostname, place.port or 0), 1):
            return
        time.sleep(0.05)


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
