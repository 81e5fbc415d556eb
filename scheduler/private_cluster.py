"""A Redis and workers for one run, which no other user or host can reach.

Redis opens no TCP port. It listens on a Unix socket in a folder that only this user may enter.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from plywave.scheduler.engine import EngineError
from plywave.scheduler.supervisor import SOCKET

_START_SECONDS = 30
_LONGEST_TEMP_PATH = 70  # the whole path of a socket must fit in about 100 bytes


class PrivateCluster:
    def __init__(self, folder: Path, supervisor: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self._socket, self._supervisor, self._log = folder / SOCKET, supervisor, log
        self.redis_url = _url(folder)

    def check(self) -> None:
        if self._supervisor.poll() is not None:
            self._log.seek(0)
            lines = self._log.read().decode(errors="replace").strip().splitlines() or ["killed"]
            raise EngineError(f"the private cluster stopped: {'; '.join(lines[-2:][::-1])}")

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not self._socket.exists():
            self.check()
            if time.monotonic() > deadline:
                raise EngineError(f"redis-server did not start within {_START_SECONDS} seconds")
            time.sleep(0.005)


@contextmanager
def private_cluster(workers: int) -> Iterator[PrivateCluster]:
    server = _find_server()
    folder = Path(tempfile.mkdtemp(prefix="plywave-", dir=_folder_for_sockets()))
    command = [
        sys.executable,
        "-P",
        "-m",
        "plywave.scheduler.supervisor",
        str(folder),
        str(workers),
    ]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CELERY_")}
    environment |= {"PLYWAVE_REDIS_URL": _url(folder), "C_FORCE_ROOT": "1"}
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [*command, server, *_redis_options(folder)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=environment,
            start_new_session=True,  # out of Ctrl-C's reach, so that we stop it in order
        ) as supervisor,
    ):
        try:
            cluster = PrivateCluster(folder, supervisor, log)
            cluster.wait_until_ready()
            yield cluster
        finally:
            with suppress(subprocess.TimeoutExpired):
                supervisor.communicate(timeout=10)
            if supervisor.returncode != 0:  # it may have been killed before it could clear up
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(supervisor.pid, signal.SIGKILL)
                shutil.rmtree(folder, ignore_errors=True)


def _find_server() -> str:
    if os.name != "posix":
        raise EngineError("the celery engine needs Linux or macOS; use --engine local")
    server = shutil.which("redis-server")
    if server is None:
        raise EngineError(
            "the celery engine needs redis-server on PATH; install it with 'apt install "
            "redis-server', 'brew install redis' or 'conda install -c conda-forge redis-server', "
            "or use --engine local"
        )
    return str(Path(server).absolute())


def _folder_for_sockets() -> str:
    """The temporary folder, unless its path is too long for a socket or unfit for a URL."""
    path = tempfile.gettempdir()
    plain = path.isascii() and all(c.isalnum() or c in "/_-." for c in path)
    return path if plain and len(path) <= _LONGEST_TEMP_PATH else "/tmp"


def _url(folder: Path) -> str:
    return f"unix://{folder / SOCKET}"


def _redis_options(folder: Path) -> list[str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    options = {
        "port": "0",
        "unixsocket": str(folder / SOCKET),
        "unixsocketperm": "600",
        "save": "",
        "appendonly": "no",
        "maxmemory": str(memory // 2),
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    return [word for option, value in options.items() for word in (f"--{option}", value)]
