"""Parts that plywave starts itself: for one run, for `up`, or for `worker --concurrency`.

Its Redis opens no TCP port. It listens on a Unix socket in a folder that only this user may enter.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

import msgspec

from plywave.common import machine
from plywave.scheduler.engines.supervisor import GRACE_SECONDS, OwnRedis, Parts
from plywave.scheduler.errors import EngineError
from plywave.store.errors import StoreError

if TYPE_CHECKING:
    from plywave.store.backends.redis_address import RedisAddress

_PYTHON = [sys.executable, "-P", "-m"]
PLYWAVE = [*_PYTHON, "plywave"]
_WORKER = [*PLYWAVE, "worker", "--concurrency", "1"]
_LONGEST_SOCKET_FOLDER = 88  # the whole path of a socket must fit in about 100 bytes
_COPIES_ON_DISK = 3  # the append-only file grows to twice the data, and is then written anew


def require_posix() -> None:
    if sys.platform == "win32":
        raise EngineError(
            "Celery workers need Linux or macOS; on Windows use --engine local, or WSL"
        )


def worker_commands(count: int) -> dict[str, list[str]]:
    return {f"worker {number}": _WORKER for number in range(1, count + 1)}


class Cluster:
    def __init__(self, parts: Parts, supervisor: subprocess.Popen[bytes], log: Path | None) -> None:
        self._parts, self.supervisor, self._log = parts, supervisor, log

    @property
    def address(self) -> RedisAddress:
        from plywave.store.backends.redis_address import RedisAddress

        assert self._parts.redis
        return RedisAddress(self._parts.redis.url)

    def check(self) -> None:
        if self.supervisor.poll() is not None:
            text = self._log.read_text(errors="replace") if self._log else ""
            lines = text.strip().splitlines()[-2:][::-1] or ["it was killed"]
            raise EngineError(f"the cluster stopped: {'; '.join(lines)}")

    def wait_for_redis(self) -> None:
        """Until it has read its files, which takes as long as they are large."""
        with self.address.connect(GRACE_SECONDS) as client:
            from plywave.store.backends.redis_errors import explained

            while True:
                self.check()
                with suppress(StoreError), explained(client):
                    client.ping()
                    return
                time.sleep(0.01)


@contextmanager
def supervised(
    parts: Parts, settings: Mapping[str, str], log: Path | None = None, log_all: bool = False
) -> Iterator[Cluster]:
    """Redis writes to `log`. So do the other parts with `log_all`; else they share our stderr."""
    environment = os.environ | dict(settings)
    if parts.redis:
        environment["PLYWAVE_REDIS_URL"] = parts.redis.url
    with (
        _opened(log) as output,
        subprocess.Popen(
            [*_PYTHON, "plywave.scheduler.engines.supervisor"],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output if log_all else None,
            env=environment,
            start_new_session=True,  # out of Ctrl-C's reach, so that we stop it in order
        ) as supervisor,
    ):
        try:
            assert supervisor.stdin
            supervisor.stdin.write(msgspec.json.encode(parts) + b"\n")
            supervisor.stdin.flush()
            yield Cluster(parts, supervisor, log)
        finally:
            with suppress(subprocess.TimeoutExpired):
                supervisor.communicate(timeout=2 * GRACE_SECONDS)
            if supervisor.returncode != 0:  # it may have been killed before it could clear up
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(supervisor.pid, signal.SIGKILL)
                if parts.redis:
                    shutil.rmtree(parts.redis.socket_folder, ignore_errors=True)


@contextmanager
def _opened(log: Path | None) -> Iterator[IO[bytes] | None]:
    if log is None:
        yield None
    else:
        with log.open("wb") as file:
            yield file


@contextmanager
def private_cluster(folder: Path, workers: int, plugin: Path | None) -> Iterator[Cluster]:
    """For one run. Its Redis keeps the states in `folder`, for a later run to go on from."""
    require_posix()
    parts = Parts(worker_commands(workers), own_redis(folder), lasting=False)
    settings = {"PLYWAVE_LOG_LEVEL": "error", "PLYWAVE_LOG_FORMAT": "text"}
    settings |= {"PLYWAVE_PUZZLE_PATH": str(plugin)} if plugin else {}
    settings |= {f"PLYWAVE_{name}": "" for name in ("REDIS_PREFIX", "REDIS_SHARDS", "ARCHIVE_URL")}
    with supervised(parts, settings, folder / "log", True) as cluster:
        yield cluster


def own_redis(folder: Path) -> OwnRedis:
    server = shutil.which("redis-server") or shutil.which("valkey-server")
    if server is None:
        raise EngineError(
            "this needs redis-server on PATH; install it with 'apt install redis-server', "
            "'brew install redis' or 'conda install -c conda-forge redis-server'. "
            "'plywave solve --engine local' needs no server"
        )
    redis = OwnRedis([], str(folder), _socket_folder(folder))
    options = {
        "port": 0,
        "unixsocket": redis.socket,
        "unixsocketperm": 600,
        "dir": redis.data,
        "save": "",
        # Each write reaches the system before its reply, so `kill -9` loses nothing.
        "appendonly": "yes",
        "appendfsync": "no",
        "auto-aof-rewrite-min-size": "1gb",
        "rdbcompression": "no",  # pages are compressed already
        "maxmemory": machine.room_for_states(folder, _COPIES_ON_DISK),
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    words = [word for option, value in options.items() for word in (f"--{option}", str(value))]
    redis.command = [str(Path(server).absolute()), *words]
    return redis


def _socket_folder(folder: Path) -> str:
    """Beside the data, where it stays the same from run to run, if a socket and a URL allow."""

    def fits(path: str) -> bool:
        plain = path.isascii() and all(c.isalnum() or c in "/_-." for c in path)
        return plain and len(path) <= _LONGEST_SOCKET_FOLDER

    if fits(beside := str(folder / "socket")):
        return beside
    temp = tempfile.gettempdir()
    return tempfile.mkdtemp(prefix="plywave-", dir=temp if fits(f"{temp}/{'x' * 16}") else "/tmp")
