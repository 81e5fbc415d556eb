"""Processes that plywave starts itself: for one command, for `up`, or for `worker --concurrency`.

Its Redis opens no TCP port. It listens on a Unix socket in a folder that only this user may enter.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import msgspec

from plywave.common import machine
from plywave.scheduler.engines.supervisor import GRACE_SECONDS, OwnRedis, Processes
from plywave.scheduler.errors import EngineError

_PYTHON = [sys.executable, "-P", "-m"]
PLYWAVE = [*_PYTHON, "plywave"]
_WORKER = [*PLYWAVE, "worker", "--concurrency", "1"]
_LONGEST_SOCKET_FOLDER = 88  # the whole path of a socket must fit in about 100 bytes
_COPIES_ON_DISK = 3  # the append-only file grows to twice the data, and is then written anew
_FIRST_REWRITE_BYTES = 2**32  # a rewrite takes a core from the workers; a restart reads this much


def require_posix() -> None:
    if sys.platform == "win32":
        raise EngineError(
            "Celery workers need Linux or macOS; on Windows use --engine local, or WSL"
        )


def worker_commands(count: int) -> dict[str, list[str]]:
    return {f"worker {number}": _WORKER for number in range(1, count + 1)}


class Cluster:
    def __init__(
        self, processes: Processes, supervisor: subprocess.Popen[bytes], log: Path | None
    ) -> None:
        self._processes, self.supervisor, self._log = processes, supervisor, log

    @property
    def redis_url(self) -> str:
        assert self._processes.redis
        return self._processes.redis.url

    def check(self) -> None:
        if self.supervisor.poll() is not None:
            text = self._log.read_text(errors="replace") if self._log else ""
            lines = text.strip().splitlines()[-2:][::-1] or ["it was killed"]
            raise EngineError(f"the cluster stopped: {'; '.join(lines)}")


@contextmanager
def supervised(
    processes: Processes,
    settings: Mapping[str, str],
    log: Path | None = None,
    log_all: bool = False,
) -> Iterator[Cluster]:
    """Run the processes under a supervisor, for as long as the context lasts.

    Redis writes to `log`. So do the others with `log_all`; else they share our stderr.
    """
    environment = os.environ | dict(settings)
    if processes.redis:
        environment["PLYWAVE_REDIS_URL"] = processes.redis.url
    with (
        log.open("wb") if log else nullcontext() as output,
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
            supervisor.stdin.write(msgspec.json.encode(processes) + b"\n")
            supervisor.stdin.flush()
            yield Cluster(processes, supervisor, log)
        finally:
            with suppress(subprocess.TimeoutExpired):
                supervisor.communicate(timeout=2 * GRACE_SECONDS)
            if supervisor.returncode != 0:  # it may have been killed before it could clear up
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(supervisor.pid, signal.SIGKILL)
                if processes.redis:
                    shutil.rmtree(processes.redis.socket_folder, ignore_errors=True)


@contextmanager
def private_cluster(folder: Path, workers: int, plugin: Path | None) -> Iterator[Cluster]:
    """A cluster for one command. Its Redis keeps the states in `folder`, for a later one to use."""
    require_posix()
    processes = Processes(worker_commands(workers), own_redis(folder), lasting=False)
    settings = {"PLYWAVE_LOG_LEVEL": "error", "PLYWAVE_LOG_FORMAT": "text"}
    settings["PLYWAVE_WORKER_CACHE"] = str(folder)  # it then goes with the job
    if plugin:
        settings["PLYWAVE_PUZZLE_PATH"] = str(plugin)
    settings |= {f"PLYWAVE_{name}": "" for name in ("REDIS_PREFIX", "REDIS_SHARDS", "ARCHIVE_URL")}
    with supervised(processes, settings, folder / "log", log_all=True) as cluster:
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
    room = machine.room_for_states(folder, _COPIES_ON_DISK)
    options = {
        "port": 0,
        "unixsocket": redis.socket,
        "unixsocketperm": 600,
        "dir": redis.data,
        "save": "",
        # Each write reaches the system before its reply, so `kill -9` loses nothing.
        "appendonly": "yes",
        "appendfsync": "no",
        "auto-aof-rewrite-min-size": min(room, _FIRST_REWRITE_BYTES),
        "rdbcompression": "no",  # pages are compressed already
        "maxmemory": room,
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    words = [word for option, value in options.items() for word in (f"--{option}", str(value))]
    redis.command = [str(Path(server).absolute()), *words]
    return redis


def _socket_folder(folder: Path) -> str:
    """The folder for Redis's socket.

    It is beside the data, and so the same at each start, unless that path does not suit a socket or
    a URL.
    """

    def fits(path: str) -> bool:
        plain = path.isascii() and all(c.isalnum() or c in "/_-." for c in path)
        return plain and len(path) <= _LONGEST_SOCKET_FOLDER

    if fits(beside := str(folder / "socket")):
        return beside
    temp = tempfile.gettempdir()
    return tempfile.mkdtemp(prefix="plywave-", dir=temp if fits(f"{temp}/{'x' * 16}") else "/tmp")
