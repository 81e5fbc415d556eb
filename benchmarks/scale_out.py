"""What more workers gain, the largest jobs that one machine runs, and a simulated cluster."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import psutil

import plywave

from bench import HERE, QUIETLY, Bench, explore, print_table
from measure import measure, peak_resident
from scale import running_service
from support.executable import PLYWAVE
from support.servers import wait_for

_NIGHT_SECONDS = 3600


def engines(bench: Bench) -> None:
    for puzzle in ("pancake:13", "hanoi:4x14", "wide-blocks.toml"):
        first = explore(puzzle)
        local, celery = bench.in_turns(first.command, explore(puzzle, "celery").command)
        if len({str(first.read(output)) for output in local.outputs + celery.outputs}) != 1:
            sys.exit(f"WRONG: the engines disagree on {puzzle}")
        bench.at_least(f"{puzzle}: Celery's speed beside local", 0.7, local.wall / celery.wall)
        with running_service():
            command = [*first.command[:3], *QUIETLY]
            runs = [measure(command, os.environ) for _ in range(bench.rounds)]
        if not all(json.loads(run.output)["service"] for run in runs):
            sys.exit(f"WRONG: the service did not run {puzzle}")
        served = median(run.wall_seconds for run in runs)
        bench.at_least(f"{puzzle}: the same on a running service", 0.7, local.wall / served)


def pancakes_14(bench: Bench) -> None:
    """It needs 40 GB of disk. The command is killed within the widest level."""
    running, began = bench.folder / "home" / "running", time.monotonic()
    command = [PLYWAVE, "explore", "pancake:14", "--memory", "60G", "--quiet", "--fresh"]

    def made() -> list[str]:
        return [path.name for path in running.glob("*/*/sweep-13-*")]

    with subprocess.Popen(command) as process:
        wait_for(made, _NIGHT_SECONDS)
        time.sleep(40)
        memory = peak_resident(psutil.Process(process.pid))
        process.kill()
    before, [job], killed = made(), plywave.list_jobs(limit=1), time.monotonic()
    with subprocess.Popen(
        [PLYWAVE, "resume", str(job.id), "--quiet"], stdout=subprocess.DEVNULL
    ) as process:
        fresh = wait_for(lambda: set(made()) - set(before), _NIGHT_SECONDS)
        lost = time.monotonic() - killed
        if {name.split(".")[0] for name in fresh} & {name.split(".")[0] for name in before}:
            sys.exit("WRONG: finished tasks were done again")
        while process.poll() is None:
            memory = max(memory, _peak_of(process.pid))
            time.sleep(1)
    job = plywave.get_job(job.id)
    widest = max(level.states for level in job.levels)
    if (job.states, job.farthest, widest) != (87_178_291_200, 16, 30_330_792_508):
        sys.exit(f"WRONG figures for pancake:14: {job.levels}")
    what = f"pancake:14, in {time.monotonic() - began:.0f} s through a `kill -9`"
    bench.at_most(f"{what}: memory besides its files", 8, memory / 2**30, " GiB")
    bench.at_most("From that kill, 40 s into a level, to its next new task's end", 30, lost, " s")


def hanoi_16(bench: Bench) -> None:
    with running_service("--maxmemory", "2gb") as service:
        job = plywave.explore("hanoi:4x16", fresh=True)
        memory: Any = service.redis.client.info("memory")
        if (job.states, job.farthest) != (4**16, 161):  # OEIS A382111
            sys.exit(f"WRONG figures for hanoi:4x16: {job.status}, {job.message}")
    what = f"hanoi:4x16 through Celery, in {job.seconds:.0f} s: Redis's memory"
    bench.at_most(what, 2, memory["used_memory_peak"] / 1e9, " GB")


def simulated(bench: Bench) -> None:
    def run(workers: int, scale: float = 1) -> dict[str, Any]:
        command: list[str | Path] = [sys.executable, HERE / "simulation.py", str(workers)]
        return dict(json.loads(subprocess.check_output([*command, f"--scale={scale}"])))

    runs, tenth = [run(workers) for workers in (10, 100, 1000)], run(100, 0.1)
    print_table(
        ["Workers", "Time", "Busy", "Tasks", "Deaths", "Scheduler", "Most stored", "Written"],
        *(
            [
                *(r["workers"], f"{r['seconds'] / 60:.1f} min", f"{r['busy']:.0%}"),
                *(f"{r['tasks']:,}", r["deaths"]),
                f"{r['memory'] / 1e6:.0f} MB, {r['cpu_a_task'] * 1000:.2f} ms a task",
                *(f"{r['stored'] / 1e12:.1f} TB", f"{r['written'] / r['seconds'] / 1e9:.1f} GB/s"),
            ]
            for r in runs
        ),
    )
    bench.at_least("1,000 simulated workers: busy", 85, 100 * runs[2]["busy"], "%")
    bench.at_most("Their scheduler's memory", 2, runs[2]["memory"] / 2**30, " GiB")
    for what, key in (("memory", "memory"), ("CPU a task", "cpu_a_task")):
        growth = runs[1][key] / tenth[key]
        bench.at_most(f"The scheduler's {what}, at ten times the states", 1.2, growth)


def _peak_of(pid: int) -> int:
    try:
        return peak_resident(psutil.Process(pid))
    except (OSError, psutil.Error):  # it has just ended
        return 0
