"""The real scheduler with up to a thousand simulated workers, by `simulation.py`."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

from harness import HERE, Bench, Section
from results import Figures
from support.servers import Redis
from tables import megabytes, milliseconds, percent, rounded, table
from time_and_memory import cpu_seconds

_TEXT = """
**This is a simulation. Nothing of this size was run.** `benchmarks/simulation.py` drives the real
planner, ledger and SQLite commits, on a clock that counts the scheduler's own CPU time. It assumes
the following.

- The levels are a bell curve with the 15-puzzle's 10^13 states and its widest level. The real
  15-puzzle has more patterns than a worker may hold, so it would still run on sorted pages.
- A state takes 20 ns and 1.7 bytes, and Celery takes 0.35 ms to send a task.
- One worker in fifty is three times as slow, and each dies about once an hour.
- The servers and the network keep up, and listing the patterns takes no time.

$workers

The last two columns are arithmetic. With no help from caches a page is read six times, and a core
of Redis moves $redis here, over a local socket; a network would lower that. What the servers cannot
hold needs an archive. The more of the time the scheduler works, the more its processor counts.

$sizes

In a larger job each task lasts longer, and so sends more signs of life.
"""
_READS = 6  # of a page: by the four partitions that it links to, and in the next two levels


def _simulate(workers: int, scale: float) -> Any:
    command = [sys.executable, str(HERE / "simulation.py"), str(workers), f"--scale={scale}"]
    return json.loads(subprocess.check_output(command))


def _redis_bytes_a_second() -> float:
    """What Redis moves in a second of its CPU time, as blobs of a megabyte."""
    blob, writes = bytes(10**6), 500
    with Redis() as redis:
        before = cpu_seconds(redis.pid)
        for number in range(writes):
            redis.client.set(str(number), blob)
            for _ in range(_READS):
                redis.client.getrange(str(number), 0, -1)
        return writes * (1 + _READS) * len(blob) / (cpu_seconds(redis.pid) - before)


def _row(run: Any, redis_rate: float) -> list[object]:
    rate = run["written"] / run["seconds"]
    return [
        run["workers"],
        f"{rounded(run['seconds'] / 60)} min",
        percent(run["busy"]),
        percent(run["cpu_a_task"] * run["tasks"] / run["seconds"]),
        megabytes(run["memory"]),
        f"{run['stored'] / 1e12:.1f} TB",
        f"{rounded(rate / 1e9)} GB/s",
        f"{rounded(_READS * rate / 1e9)} GB/s",
        int(-(-(1 + _READS) * rate // redis_rate)),
    ]


def _measure(bench: Bench) -> Figures:
    redis_rate = _redis_bytes_a_second()
    # Each has a clock of its own CPU time, so two can run at once. The longest start first.
    wanted = [(1000, 1), (100, 10), (100, 1), (10, 1), (100, 0.1)]
    with ThreadPoolExecutor(2) as pool:
        runs = dict(zip(wanted, pool.map(lambda pair: _simulate(*pair), wanted), strict=True))
    bench.at_least("1,000 simulated workers: busy", 85, 100 * runs[1000, 1]["busy"], "%")
    bench.at_most("Their scheduler's memory", 2, runs[1000, 1]["memory"] / 2**30, " GiB")
    sizes = {"10^12": runs[100, 0.1], "10^13": runs[100, 1], "10^14": runs[100, 10]}
    for smaller, larger in pairwise(sizes):
        for what, key in (("memory", "memory"), ("CPU a task", "cpu_a_task")):
            growth = sizes[larger][key] / sizes[smaller][key]
            bench.at_most(f"The scheduler's {what}, from {smaller} states to {larger}", 1.2, growth)
    titles = ["Workers", "Time", "Workers busy", "Scheduler busy", "Its memory", "Most stored"]
    titles += ["Written", "Read, at most", "Redis servers"]
    rows = (_row(runs[workers, 1], redis_rate) for workers in (10, 100, 1000))
    blanks = {
        "workers": table(titles, rows, text_columns=0),
        "redis": f"{rounded(redis_rate / 1e9)} GB/s",
        "sizes": table(
            ["States, with 100 workers", "The scheduler's memory", "Its CPU a task"],
            ([n, megabytes(r["memory"]), milliseconds(r["cpu_a_task"])] for n, r in sizes.items()),
        ),
    }
    return Figures(blanks)


SECTION = Section("simulated_workers", "A thousand workers, simulated", 240, _TEXT, _measure)
