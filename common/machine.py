"""What this machine, or its container, can spare."""

import math
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_WORKER_BYTES = 512 * 2**20
# With less than this, it is better to wait for a full disk than to stop every job.
_LEAST_ROOM = 256 * 2**20


def memory() -> int:
    limits = [int(psutil.virtual_memory().total)]
    for folder in _control_groups("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            limits += _numbers_in(folder / name)
    return min(limits)


def cores() -> int:
    """The cores that we may run on, or as many as a container's CPU quota keeps busy."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    counts = [usable or 1]
    for folder in _control_groups("cpu"):
        names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        match [number for name in names for number in _numbers_in(folder / name)]:
            case [quota, period] if quota > 0:
                counts.append(math.ceil(quota / period))
    return min(counts)


def default_workers() -> int:
    """One worker for each core, if a third of the memory holds them."""
    return max(1, min(cores(), memory() // 3 // _WORKER_BYTES))


def room_for_states(folder: Path, copies_on_disk: int = 1) -> int:
    """The bytes that a job's states may take: half of the memory, or of the free disk if less."""
    free = shutil.disk_usage(folder).free
    return min(memory() // 2, max(_LEAST_ROOM, free // 2 // copies_on_disk))


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of those above it, in both versions of cgroups."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                root, path = _CGROUPS / controller if controllers else _CGROUPS, Path(group[1:])
                yield from (root / folder for folder in (path, *path.parents))


def _numbers_in(file: Path) -> list[int]:
    with suppress(OSError, ValueError):  # absent, or "max"
        return list(map(int, file.read_text().split()))
    return []
