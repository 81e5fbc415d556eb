"""The long-running processes of a service, and their health checks.

Each imports only what it needs: a worker never loads SQLAlchemy, nor a scheduler FastAPI.
"""

import logging
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from plywave.common import logs
from plywave.common.checks import check_whole
from plywave.common.errors import InputError, PlywaveError
from plywave.common.job_spec import MAX_WORKERS
from plywave.common.machine import default_workers
from plywave.common.settings import Settings, read_settings
from plywave.common.wording import counted
from plywave.home.folder import create_home, find_redis
from plywave.scheduler.engines.own_cluster import (
    PLYWAVE,
    Cluster,
    own_redis,
    require_posix,
    supervised,
    worker_commands,
)
from plywave.scheduler.engines.supervisor import Processes
from plywave.web import config as web
from plywave.web.tokens import address_to_print
from plywave.worker.cluster.roster import ServiceRedis
from plywave.worker.cluster.servers import Servers

if TYPE_CHECKING:
    from plywave.client.local import LocalClient

log = logging.getLogger(__name__)

_WEB_START_SECONDS = 20


def run_scheduler() -> None:
    from plywave.scheduler.run.service import serve

    settings = read_settings()
    database, servers = _open_database(settings).database, _checked_servers(settings)
    _start_logs(settings, servers)
    serve(database, servers)


def run_workers(concurrency: int | None) -> None:
    require_posix()
    settings, count = read_settings(), _worker_count("concurrency", concurrency)
    servers = _checked_servers(settings)
    _start_logs(settings, servers)
    if count == 1:
        from plywave.worker.cluster.celery_worker import serve

        if not serve(servers, servers.cache_folder(settings)):
            raise PlywaveError("the worker has crashed; its log gives the cause")
        return
    workers = Processes(worker_commands(count), redis=None, lasting=True)
    while True:
        with supervised(workers, {"PLYWAVE_REDIS_URL": servers.redis.url}) as cluster:
            _outlive(cluster)


def run_web(host: str, port: int | None, announce: Callable[[str], None]) -> None:
    settings = read_settings()
    config = web.Config.from_settings(settings, host)
    with web.listen(host, web.DEFAULT_PORT if port is None else port) as listener:
        from plywave.web.server import Server

        client, url = _open_database(settings), find_redis(settings)
        _start_logs(settings, Servers.from_settings(settings, url) if url else None)
        sys.set_int_max_str_digits(4300)  # a body full of digits would take seconds to convert
        sys.setswitchinterval(0.001)  # or a quick request would wait long at each busy thread
        server = Server(config, client)
        dashboard = web.url_of(host, listener.getsockname()[1])
        announce(f"plywave serves {address_to_print(dashboard, config.token, settings)}")
        server.run([listener])


def run_everything(
    workers: int | None, host: str, port: int | None, announce: Callable[[str], None]
) -> None:
    require_posix()
    settings, count = read_settings(), _worker_count("workers", workers)
    token = web.Config.from_settings(settings, host).token
    database = _open_database(settings).database
    given = _checked_servers(settings) if settings.redis_url else None
    _start_logs(settings, given)
    create_home(settings)
    folder = settings.service_folder
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(settings.service_lock).acquire(blocking=False)
    except Timeout:
        raise PlywaveError(f"'plywave up' is already running for {folder.parent}") from None
    with lock:
        redis = None if given else own_redis(folder)
        port = _free_port(host, port)
        serve = [*PLYWAVE, "serve", "--host", host, "--port", str(port)]
        commands = {"scheduler": [*PLYWAVE, "scheduler"], "web": serve} | worker_commands(count)
        while True:
            with supervised(
                Processes(commands, redis, lasting=True),
                {"PLYWAVE_TOKEN": token},
                folder / "redis.log",
            ) as cluster:
                servers = given or Servers.from_settings(settings, cluster.redis_url)
                if redis:
                    servers.wait_for_redis(cluster.check)
                    servers.check()
                    settings.socket_note.write_text(str(redis.socket))
                url = web.url_of(host, port)
                _wait_for_web(cluster, url)
                announce(
                    f"plywave is up at {address_to_print(url, token, settings)}, "
                    f"with {counted(count, 'worker')}, Redis at "
                    f"{servers.redis} and the database {database.name}.\n"
                    "Open that page, or try 'plywave submit klotski' in another terminal. "
                    "Ctrl-C stops the service; its jobs go on at the next start."
                )
                _outlive(cluster)


def check_scheduler() -> None:
    """Raise unless the servers can be used and a scheduler leads.

    Any leader will do, since a scheduler that stands by is healthy too.
    """
    from plywave.db.leadership import check_rights

    _checked_servers(settings := read_settings(), now=True)
    client = _open_database(settings)
    check_rights(client.database)
    if not client.has_scheduler():
        raise PlywaveError("no scheduler leads")


def check_worker() -> None:
    require_posix()
    address, host = _checked_servers(read_settings(), now=True).redis, socket.gethostname()
    workers = ServiceRedis(address.url, address.prefix).workers()
    if not any(w.name.rpartition(":")[0] == host and not w.refused for w in workers):
        raise PlywaveError(f"no worker on {host} is both alive and of the scheduler's version")


def check_web(host: str, port: int | None) -> None:
    """Raise unless the web server answers and can read its database, whatever else is down."""
    import httpx

    url = web.url_of(host, web.DEFAULT_PORT if port is None else port)
    try:
        parts = httpx.get(f"{url}/healthz", timeout=10, trust_env=False).json()["parts"]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError):
        raise PlywaveError(f"no plywave answers at {url}") from None
    if parts["database"] != "ok":
        raise PlywaveError(f"{url} cannot reach its database")


def _free_port(host: str, port: int | None) -> int:
    """The port that is asked for; or else the usual one, or any if that is taken."""
    if port is None:
        with suppress(PlywaveError):
            return _free_port(host, web.DEFAULT_PORT)
    with web.listen(host, port or 0) as probe:
        return int(probe.getsockname()[1])


def _wait_for_web(cluster: Cluster, url: str) -> None:
    """Wait a limited time for the web server to listen.

    One that cannot start logs why, and the rest of the service still works.
    """
    place, deadline = urlsplit(url), time.monotonic() + _WEB_START_SECONDS
    while time.monotonic() < deadline and cluster.supervisor.poll() is None:
        with suppress(OSError), socket.create_connection((place.hostname, place.port or 0), 1):
            return
        time.sleep(0.05)


def _outlive(cluster: Cluster) -> None:
    """Wait for the supervisor to end. Returns if it was killed, and raises if it gave up."""
    if cluster.supervisor.wait() >= 0:
        cluster.check()
    log.warning("the supervisor died, so every part starts again")


def _open_database(settings: Settings) -> "LocalClient":
    from plywave.client.local import LocalClient

    return LocalClient.open(settings)


def _worker_count(name: str, given: int | None) -> int:
    return default_workers() if given is None else check_whole(name, given, 1, MAX_WORKERS)


def _checked_servers(settings: Settings, now: bool = False) -> Servers:
    if not (url := find_redis(settings)):
        raise InputError(
            "set PLYWAVE_REDIS_URL, as in redis://:PASSWORD@host:6379/0; "
            "or use 'plywave up', which runs every part on this machine"
        )
    servers = Servers.from_settings(settings, url)
    servers.check(now)
    return servers


def _start_logs(settings: Settings, servers: Servers | None) -> None:
    addresses = servers.addresses if servers else []
    logs.configure(settings, [address.options.get("password", "") for address in addresses])
