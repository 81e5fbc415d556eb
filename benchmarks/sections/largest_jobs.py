"""The largest jobs that one machine runs: past its memory, and past that of its Redis."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

import plywave
from plywave.common.settings import read_settings
from plywave.worker.cluster.servers import Servers

from harness import FAR_GOALS, Bench, Section, check, check_levels
from results import Figures
from services import running_service
from support.executable import PLYWAVE
from support.servers import ObjectServer, wait_for
from tables import facts, megabytes, seconds, times
from time_and_memory import peak_resident

_TEXT = """
Each of these runs once. pancake:14 has 87,178,291,200 positions, and is explored by two threads.
The command gets a `kill -9` 40 s after the first task of the widest level ends, and is resumed.

$pancakes

hanoi:4x16 has 4,294,967,296 positions, and is explored by a service with two workers.

$hanoi

A service whose Redis may hold 100 MiB solves tiles:4x3 on sorted runs, with a bucket as its
[archive](operations.md#past-one-machines-memory). Redis is flushed on the way.

$archive
"""
_SMALL_REDIS, _HOUR = 100 * 2**20, 3600


def _pancakes(bench: Bench) -> str:
    running, began = Path(os.environ["PLYWAVE_HOME"]) / "running", time.monotonic()
    options = ["--memory", "60G", "--workers", "2", "--quiet", "--fresh"]

    def finished_tasks(level: str = "*") -> set[str]:
        return {path.name for path in running.glob(f"*/*/sweep-{level}-*")}

    with subprocess.Popen([PLYWAVE, "explore", "pancake:14", *options]) as process:
        wait_for(lambda: finished_tasks("13") or process.poll() is not None, _HOUR)
        time.sleep(40)
        check(process.poll() is None, "pancake:14 ended before it was killed")
        memory = peak_resident(psutil.Process(process.pid))
        process.kill()
    before, [job], killed = finished_tasks(), plywave.list_jobs(limit=1), time.monotonic()
    resume = [PLYWAVE, "resume", str(job.id), "--quiet"]
    with subprocess.Popen(resume, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: finished_tasks() - before or process.poll() is not None, _HOUR)
        lost, fresh = time.monotonic() - killed, finished_tasks() - before
        while process.poll() is None:
            with suppress(OSError, psutil.Error):  # it has just ended
                memory = max(memory, peak_resident(psutil.Process(process.pid)))
            time.sleep(1)
    taken, job = time.monotonic() - began, plywave.get_job(job.id)
    again = {name.split(".")[0] for name in fresh} & {name.split(".")[0] for name in before}
    check(fresh and not again, f"the resumed job repeated finished tasks, or did none: {again}")
    found = job.states, job.farthest, max(level.states for level in job.levels)
    check(found == (87_178_291_200, 16, 30_330_792_508), f"the levels of pancake:14: {job.levels}")
    bench.at_most("pancake:14: memory besides its files", 8, memory / 2**30, " GiB")
    bench.at_most("pancake:14: from a kill to the end of the next new task", 30, lost, " s")
    return facts(
        {
            "Time, with the kill": seconds(taken),
            "From the kill to the end of the next new task": seconds(lost),
            "Memory, besides its files": megabytes(memory),
        }
    )


def _hanoi(bench: Bench) -> str:
    with running_service("--maxmemory", "2gb") as service:
        job = plywave.explore("hanoi:4x16", fresh=True)
        memory: Any = service.redis.client.info("memory")
        is_right = (job.states, job.farthest) == (4**16, 161)  # OEIS A382111
        check(is_right, f"hanoi:4x16: {job.status}, {job.message}")
    peak = memory["used_memory_peak"]
    bench.at_most("hanoi:4x16: Redis's memory", 2, peak / 1e9, " GB")
    return facts({"Time": seconds(job.seconds), "Redis's memory": megabytes(peak)})


def _archive(bench: Bench) -> str:
    with (
        ObjectServer() as bucket,
        running_service(
            "--maxmemory", str(_SMALL_REDIS), settings=bucket.settings, is_sorted=True
        ) as service,
    ):
        job = plywave.submit(FAR_GOALS["tiles:4x3"], strategy="bfs")
        servers = Servers.from_settings(read_settings(), read_settings().redis_url)
        kept, most, flushed = servers.archive, 0, False
        assert kept
        while not (job := plywave.get_job(job.id)).finished_at:
            if job.states > 10**8 and not flushed:
                flushed = bool(service.redis.client.flushall())
            blobs = (
                blob for token in kept.tokens() for blob in kept.store(token).contents().items()
            )
            most = max(most, sum(size for name, size in blobs if name.startswith("merge")))
            time.sleep(0.25)
        check_levels("tiles:4x3", [level.states for level in job.levels], whole=False)
        recovered = service.events(from_the_start=False) and not service.events(from_the_start=True)
        check(job.solved and recovered, f"the job did not go on from the archive: {job.message}")
    beyond = most / _SMALL_REDIS
    bench.at_least("tiles:4x3 on a bucket: its levels beside `maxmemory`", 5, beyond)
    return facts({"Time": seconds(job.seconds), "Its levels beside `maxmemory`": times(beyond)})


def _measure(bench: Bench) -> Figures:
    return Figures(
        {"archive": _archive(bench), "hanoi": _hanoi(bench), "pancakes": _pancakes(bench)}
    )


SECTION = Section("largest_jobs", "The largest jobs", 480, _TEXT, _measure)
