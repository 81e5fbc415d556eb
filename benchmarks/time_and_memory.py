"""Time a whole command and watch the memory of every process that it starts."""

import os
import resource
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.1  # at first; looking takes time from a command that uses every core


@dataclass(frozen=True)
class Measurement:
    output: str
    wall_seconds: float
    cpu_seconds: float  # of all processes
    peak_bytes: int  # the sum of each process's own peak resident size, and of any files of states


def measure(command: Sequence[str | Path]) -> Measurement:
    peaks: Counter[int | str] = Counter()
    cpu_before, started = _cpu_of_children(), time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as output,
        subprocess.Popen(command, stdout=output) as process,
    ):
        root = psutil.Process(process.pid)
        (waiter := threading.Thread(target=process.wait)).start()
        while process.returncode is None:
            with suppress(psutil.Error, OSError):
                for member in (root, *root.children(recursive=True)):
                    peaks[member.pid] = max(peaks[member.pid], peak_resident(member))
                if "celery" not in command:  # local states are files, which the system caches
                    files = Path(os.environ["PLYWAVE_HOME"]).glob("running/*/*/*")
                    peaks["files"] = max(peaks["files"], sum(f.stat().st_size for f in files))
            waiter.join(min(max(_SAMPLE_SECONDS, (time.perf_counter() - started) / 10), 1))
        wall = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Measurement(output.read(), wall, _cpu_of_children() - cpu_before, peaks.total())


def cpu_seconds(*pids: int) -> float:
    """The CPU time that these running processes have used so far."""
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peak_resident(process: psutil.Process) -> int:
    """Linux keeps a high-water mark, which misses no peak between two samples."""
    if psutil.LINUX:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
    return int(process.memory_info().rss)
