"""What this machine, or its container, can spare."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

_WORKER_BYTES = 512 * 2**20
# With less than this, it is better to wait for a full disk than to stop every job.
_LEAST_ROOM = 256 * 2**20


def memory() -> int:
    limits = [int(psutil.virtual_memory().total)]
    root = Path("/sys/fs/cgroup")
    files = [root / "memory.max", root / "memory" / "memory.limit_in_bytes"]
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().strip().rpartition("::/")[2])
        files += (root / folder / "memory.max" for folder in (group, *group.parents))
    for file in files:
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(file.read_text()))
    return min(limits)


def default_workers() -> int:
    """One for each core, if a third of the memory holds them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, memory() // 3 // _WORKER_BYTES))


def room_for_states(folder: Path, copies_on_disk: int = 1) -> int:
    """Half of the memory, or of the free disk if that is less."""
    free = shutil.disk_usage(folder).free
    return min(memory() // 2, max(_LEAST_ROOM, free // 2 // copies_on_disk))
