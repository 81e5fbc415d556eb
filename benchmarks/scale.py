"""A running service: how soon it answers, how hard each part works, and a job past its Redis."""

import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from statistics import median
from typing import Any

import psutil

import plywave
from plywave.common.settings import read_settings
from plywave.worker.cluster.servers import Servers

from bench import FAR_GOALS, SORTED_PLYWAVE, Bench, check_levels, print_table
from measure import peak_resident
from support.executable import PLYWAVE
from support.servers import ObjectServer, Redis, short_folder, wait_for
from support.service import Service

_SMALL_REDIS = 100 * 2**20


@contextmanager
def running_service(
    *redis_options: str, settings: Mapping[str, str] = {}, is_sorted: bool = False
) -> Iterator[Service]:
    folder, command = short_folder(), SORTED_PLYWAVE if is_sorted else [PLYWAVE]
    with (
        Redis(options=redis_options) as redis,
        Service(folder, redis, settings=settings, command=command) as service,
    ):
        yield service
    shutil.rmtree(folder)


def _klotski_seconds() -> float:
    began = time.perf_counter()
    job = plywave.solve("klotski", fresh=True)
    if not job.service or job.solution_count != 274176000:
        sys.exit(f"WRONG answer for klotski: {job}")
    seconds = time.perf_counter() - began
    time.sleep(0.13)  # out of step with any polling
    return seconds


def latency(bench: Bench) -> None:
    with running_service():
        warm = [_klotski_seconds() for _ in range(4 + 7 * bench.rounds)][4:]
        bench.at_most("Klotski on a service, submit to answer", 150, 1000 * median(warm), " ms")
        huge = plywave.submit("pancake:13", explore=True)
        wait_for(lambda: plywave.get_job(huge.id).states > 2 * 10**8)
        behind = max(_klotski_seconds() for _ in range(5))
        bench.at_most("The same behind pancake:13, at worst", 5, behind, " s")


def parts(bench: Bench) -> None:
    titles = ["Tasks", "Through Redis", "CPU: workers", "Redis", "scheduler", "Largest worker"]
    rows: list[list[object]] = [["Job", *titles]]
    for puzzle, pages in (("pancake:13", "partitions"), ("pancake:12", "sorted")):
        with running_service(is_sorted=pages == "sorted") as service:
            groups = [
                [w.pid for w in service.workers],
                [service.redis.pid],
                [service.schedulers[0].pid],
            ]
            before = list(map(cpu_seconds, groups))
            if pages == "sorted":
                job = plywave.solve(FAR_GOALS[puzzle], strategy="bfs")
            else:
                job = plywave.explore(puzzle)
            check_levels(puzzle, [level.states for level in job.levels], pages == "partitions")
            cpu = [cpu_seconds(group) - was for group, was in zip(groups, before, strict=True)]
            traffic: Any = service.redis.client.info("stats")
            moved = traffic["total_net_input_bytes"] + traffic["total_net_output_bytes"]
            largest = max(peak_resident(psutil.Process(pid)) for pid in groups[0])
            cells = [f"{len(service.events(event='task done')):,}", f"{moved / 1e9:.1f} GB"]
            cells += [*(f"{seconds:.1f} s" for seconds in cpu), f"{largest / 1e6:.0f} MB"]
        rows.append([f"{puzzle}, {pages}", *cells])
        bench.at_most(f"{rows[-1][0]}: the scheduler's CPU", 3, 100 * cpu[2] / sum(cpu), "%")
        most = 1.67 if pages == "partitions" else 9.3
        bench.at_most(f"{rows[-1][0]}: through Redis", most, moved / job.states, " bytes a state")
    print_table(*rows)


def archive(bench: Bench) -> None:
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
        if not (job.solved and recovered):
            sys.exit(f"WRONG: the job did not go on from the archive: {job.message}")
    what = f"tiles:4x3, solved on a bucket in {job.seconds:.0f} s through a flush of Redis"
    bench.at_least(f"{what}: levels beside `maxmemory`", 5, most / _SMALL_REDIS)


def cpu_seconds(pids: list[int]) -> float:
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)
