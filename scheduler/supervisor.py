"""A process that runs a private Redis and workers for as long as its parent lives.

It waits on standard input, a pipe that the system closes however the parent ends, `kill -9`
included. It then kills its children and removes their folder.

Arguments: that folder, the number of workers, then the Redis command.
"""

import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

SOCKET = "redis.sock"
_RESTARTS_A_WORKER = 3


def supervise(folder: Path, workers: int, redis_command: list[str]) -> None:
    """Returns when the parent is gone, and raises RuntimeError when it cannot go on."""
    children: list[subprocess.Popen[bytes]] = []

    def start(command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL)

    def parent_lives(wait: float) -> bool:
        if children[0].poll() is not None:
            raise RuntimeError(f"redis-server ended with status {children[0].returncode}")
        return not select.select([sys.stdin], [], [], wait)[0]

    worker_command = [sys.executable, "-P", "-m", "plywave.worker"]
    restarts = _RESTARTS_A_WORKER * workers
    try:
        children.append(start(redis_command))
        while not (folder / SOCKET).exists():
            if not parent_lives(0.005):
                return
        children.extend(start(worker_command) for _ in range(workers))
        while parent_lives(0.1):
            for index, worker in enumerate(children[1:], 1):
                if worker.poll() is not None:
                    if (restarts := restarts - 1) < 0:
                        raise RuntimeError(f"workers keep ending, with status {worker.returncode}")
                    children[index] = start(worker_command)
    finally:
        for child in children:
            child.kill()  # none holds anything worth saving
        for child in children:
            child.wait()


def main(folder: str, workers: str, *redis_command: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        supervise(Path(folder), int(workers), list(redis_command))
    except (OSError, RuntimeError) as error:
        sys.exit(str(error))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
