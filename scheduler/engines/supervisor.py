"""A process that keeps other processes running for as long as its parent lives.

It reads what to run from standard input, and then waits on that pipe, which the system closes
however the parent ends, `kill -9` included.
"""

import ctypes
import logging
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from plywave.common.settings import read_settings

log = logging.getLogger("plywave.supervisor")

GRACE_SECONDS = 5
_STEADY_SECONDS = 10  # a process that ran this long had no trouble starting
_FAILED_STARTS = 3
_LONGEST_BACK_OFF_SECONDS = 4
_PR_SET_PDEATHSIG = 1


@dataclass
class OwnRedis:
    command: list[str]
    folder: str
    socket_folder: str

    @staticmethod
    def data_in(folder: Path) -> Path:
        return folder / "redis"

    @property
    def data(self) -> Path:
        return self.data_in(Path(self.folder))

    @property
    def socket(self) -> Path:
        return Path(self.socket_folder) / "redis.sock"

    @property
    def url(self) -> str:
        return f"unix://{self.socket}"


@dataclass
class Processes:
    commands: dict[str, list[str]]  # by name
    redis: OwnRedis | None
    lasting: bool  # a service: its processes are stopped gently, and never given up on


class _Child:
    def __init__(self, name: str, command: list[str], never_give_up: bool) -> None:
        self.name, self._command, self._never_give_up = name, command, never_give_up
        self.process: subprocess.Popen[bytes] | None = None
        self.failed_starts = 0
        self._started_at = self._start_at = 0.0

    def keep_running(self) -> None:
        now = time.monotonic()
        if self.process and (status := self.process.poll()) is not None:
            self.process = None
            failed = status > 0 and now < self._started_at + _STEADY_SECONDS
            self.failed_starts = self.failed_starts + 1 if failed else 0
            if self.failed_starts >= _FAILED_STARTS and not self._never_give_up:
                raise RuntimeError(f"{self.name} keeps ending with status {status}")
            log.warning(
                "a part died, and starts again", extra={"part": self.name, "status": status}
            )
            wait = 0.1 * 2 ** min(self.failed_starts, 10)
            self._start_at = now + min(wait, _LONGEST_BACK_OFF_SECONDS)
        elif not self.process and now >= self._start_at:
            self._started_at = now
            self.process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, preexec_fn=_die_with_us
            )


def _die_with_us() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def supervise(processes: Processes) -> None:
    """Keep the processes running until the parent is gone. Raises RuntimeError on giving up."""
    others = [
        _Child(name, command, processes.lasting) for name, command in processes.commands.items()
    ]
    with ExitStack() as stack:
        if own := processes.redis:
            stack.enter_context(_only_user_of(Path(own.folder)))
            Path(own.socket_folder).mkdir(mode=0o700, exist_ok=True)
            stack.callback(shutil.rmtree, own.socket_folder, ignore_errors=True)
            own.socket.unlink(missing_ok=True)
            server = _Child("redis-server", own.command, never_give_up=False)
            stack.callback(_stop, [server], 0)
        stack.callback(_stop, others, GRACE_SECONDS if processes.lasting else 0)
        ready = own is None
        while not select.select([sys.stdin], [], [], 0.1 if ready else 0.005)[0]:
            if own:
                if server.failed_starts > 1 and not server.process:  # it cannot read its files
                    shutil.rmtree(own.data, ignore_errors=True)
                own.data.mkdir(exist_ok=True)
                server.keep_running()
                ready = ready or own.socket.exists()
            if ready:
                for child in others:
                    child.keep_running()


def _only_user_of(folder: Path) -> ExitStack:
    """Lock the folder. The supervisor of a killed command may still be stopping a Redis in it."""
    import fcntl  # not on Windows, where this module is only imported

    stack = ExitStack()
    fcntl.flock(stack.enter_context((folder / "redis.lock").open("w")), fcntl.LOCK_EX)
    return stack


def _stop(children: list[_Child], grace_seconds: float) -> None:
    processes = [child.process for child in children if child.process]
    deadline = time.monotonic() + grace_seconds
    if grace_seconds:
        for process in processes:
            process.terminate()
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        process.kill()
    for process in processes:
        process.wait()


if __name__ == "__main__":
    from plywave.common import logs  # slow to import, and any search reads the types above

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    logs.configure(read_settings())
    try:
        supervise(msgspec.json.decode(sys.stdin.readline(), type=Processes))
    except (OSError, RuntimeError) as error:
        print(error, flush=True)  # beside Redis's own last words
        sys.exit(1)
