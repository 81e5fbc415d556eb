"""What a second worker gains, what Celery costs beside threads, and how hard each part works."""

import re
from typing import Any, NamedTuple

import psutil

from harness import (
    QUIETLY,
    Bench,
    Entry,
    Section,
    Timing,
    check,
    check_levels,
    explore,
    read_levels,
    source_of,
    version_of,
)
from results import Figures
from services import running_service
from support.executable import PLYWAVE
from tables import facts, megabytes, percent, seconds, table, times
from time_and_memory import cpu_seconds, peak_resident

_TEXT = """
Every worker is on the one machine, whose cores also run Redis $redis. So they share one
[cache](operations.md#more-machines). Workers on hosts of their own read more from Redis; that is
tested for exactness, but not timed.

$second

The start of a command is serial, which holds a short one back. It is left out of the next table.

$growth

A private Redis and its workers take time to start, and it appends every write to a file. A running
service's Redis has no such file here. Those costs weigh more on a faster processor.

$engines

Hardly anything is read from Redis. But each blob is written there once, and a sorted job writes all
its successors, compressed.

$parts
"""


class Served(NamedTuple):
    """What one job took of a running service."""

    timing: Timing
    tasks: int
    bytes_a_state: float  # through Redis
    cpu: list[float]  # of the workers, Redis and the scheduler
    largest_worker: int


def _serve(bench: Bench, entry: Entry, levels: list[int] | None = None) -> Served:
    """Time a command on a new service. One that ends before the last level gets sorted runs."""
    with running_service(is_sorted=not entry.whole) as service:
        workers = [worker.pid for worker in service.workers]
        parts = [workers, [service.redis.pid], [service.schedulers[0].pid]]
        before = [cpu_seconds(*pids) for pids in parts]
        [timing] = bench.in_turns(entry.command)
        jobs = timing.answers
        cpu = [
            (cpu_seconds(*pids) - was) / len(jobs) for pids, was in zip(parts, before, strict=True)
        ]
        traffic: Any = service.redis.client.info("stats")
        moved = traffic["total_net_input_bytes"] + traffic["total_net_output_bytes"]
        tasks = len(service.events(event="task done")) // len(jobs)
        largest = max(peak_resident(psutil.Process(pid)) for pid in workers)
    check(tasks and all(job["service"] for job in jobs), f"no service ran {entry.puzzle}")
    for sizes in map(entry.read, timing.outputs):
        check_levels(entry.puzzle, sizes, entry.whole, levels)
    return Served(timing, tasks, moved / sum(job["states"] for job in jobs), cpu, largest)


def _second_worker(bench: Bench, pairs: dict[str, list[Timing]]) -> str:
    rows = []
    for name, (one, two) in pairs.items():
        gain = one.wall / two.wall
        bench.at_least(f"{name}: 1 worker to 2", 1.6 if "Celery" in name else 1.7, gain)
        rows.append([name, two.states, one, two, times(gain)])
    return table(["Job", "Positions", "One worker", "Two workers", "Speed with two"], rows)


def _growth(bench: Bench, pairs: dict[str, tuple[Timing, Timing]]) -> str:
    """The CPU for a state of a larger job, without the start, which would flatter it."""
    [idle], figures = bench.race(explore("pancake:8")), {}
    for name, timings in pairs.items():
        small, large = ((one.cpu - idle.cpu) / one.states for one in timings)
        bench.at_most(f"CPU a state, {name}", 1.5, large / small)
        figures[f"CPU a state, {name}"] = times(large / small)
    return facts(figures)


def _engines(bench: Bench, races: dict[str, list[Timing]], served: dict[str, Served]) -> str:
    rows = []
    for puzzle, (local, private) in races.items():
        speeds = local.wall / private.wall, local.wall / served[puzzle].timing.wall
        bench.at_least(f"{puzzle}: Celery's speed beside threads", 0.7, speeds[0])
        bench.at_least(f"{puzzle}: the same on a running service", 0.85, speeds[1])
        rows.append([puzzle, *map(times, speeds)])
    titles = ["With a private Redis", "On a running service"]
    return table(["Two Celery workers: speed beside two threads", *titles], rows)


def _parts(bench: Bench, in_partitions: Served, in_sorted_runs: Served) -> str:
    rows = []
    for name, job, most_bytes in (
        ("pancake:13", in_partitions, 1.67),
        ("pancake:12, sorted", in_sorted_runs, 9.3),
    ):
        share = job.cpu[2] / sum(job.cpu)
        bench.at_most(f"{name}: the scheduler's CPU", 3, 100 * share, "%")
        bench.at_most(f"{name}: through Redis", most_bytes, job.bytes_a_state, " bytes a state")
        cpu = [*map(seconds, job.cpu[:2]), f"{seconds(job.cpu[2])}, {percent(share)}"]
        traffic = f"{job.bytes_a_state:.2f} bytes a state"
        rows.append([name, job.tasks, traffic, *cpu, megabytes(job.largest_worker)])
    titles = ["Tasks", "Through Redis", "CPU: workers", "Redis", "scheduler", "Largest worker"]
    return table(["Job on that service", *titles], rows)


def _measure(bench: Bench) -> Figures:
    timings = bench.race(
        *(explore("pancake:13", engine, n) for engine in ("local", "celery") for n in (1, 2))
    )
    threads, celery = timings[:2], timings[2:]
    bench.at_most("pancake:13, threads: memory", 8, threads[1].memory / 2**30, " GiB")
    bench.at_most("pancake:13, Celery: memory", 8, celery[1].memory / 2**30, " GiB")
    [twelve] = bench.race(explore("pancake:12"))
    small, large = (
        bench.race(*(bench.solve_sorted(puzzle, n) for n in (1, 2)))
        for puzzle in ("pancake:11", "pancake:12")
    )

    races, served = {"pancake:13": [threads[1], celery[1]]}, {}
    for puzzle in ("hanoi:4x14", "wide-blocks.toml"):
        races[puzzle] = bench.race(explore(puzzle), explore(puzzle, "celery"))
    for puzzle, (local, _) in races.items():
        entry = Entry(puzzle, [PLYWAVE, "explore", source_of(puzzle), *QUIETLY])
        served[puzzle] = _serve(bench, entry, read_levels(local.outputs[0]))
    far = [PLYWAVE, "solve", str(bench.far_goal("pancake:12")), "--strategy", "bfs", *QUIETLY]
    served_sorted = _serve(bench, Entry("pancake:12", far, whole=False))

    pairs = {
        "pancake:13, threads": threads,
        "pancake:13, Celery with a private Redis": celery,
        "pancake:11, sorted, threads": small,
        "pancake:12, sorted, threads": large,
    }
    larger = {
        f"pancake:13 beside pancake:12, which takes {seconds(twelve.wall)}": (twelve, threads[1]),
        "pancake:12 beside pancake:11, sorted": (small[1], large[1]),
    }
    blanks = {
        "redis": re.findall(r"v=(\S+)", version_of("redis-server", "--version"))[0],
        "second": _second_worker(bench, pairs),
        "growth": _growth(bench, larger),
        "engines": _engines(bench, races, served),
        "parts": _parts(bench, served["pancake:13"], served_sorted),
    }
    return Figures(blanks)


SECTION = Section("more_workers", "More workers", 450, _TEXT, _measure)
