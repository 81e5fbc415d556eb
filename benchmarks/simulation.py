"""Explore something like the 15-puzzle on simulated workers, with the real scheduler and SQL.

The clock is simulated, but for the scheduler's own CPU time, which it counts as it is. No state
exists: a worker answers a task with an index of the right size, after the time that it would take.
"""

import argparse
import heapq
import json
import math
import os
import tempfile
import time
import zlib
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import accumulate, count
from random import Random
from typing import Any
from unittest.mock import patch

import msgspec
import psutil

import plywave
from plywave.client.connection import connect_to_database
from plywave.common.job_record import JobRecord
from plywave.db.jobs import Jobs, NewJob
from plywave.jobs.submission import check_all_options, submission_of
from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.run.embedded import run_job
from plywave.store.index import Slice, SortedRun, partition_key
from plywave.worker.cluster.roster import LEASE_SECONDS, RENEW_SECONDS
from plywave.worker.protocol import messages
from plywave.worker.protocol.events import (
    Alive,
    Done,
    Event,
    LevelPart,
    PartitionMap,
    Queued,
    Report,
)
from plywave.worker.protocol.sealing import seal, unseal

from time_and_memory import peak_resident

STATES, WIDEST, DEPTH, PEAK = math.factorial(16) // 2, 784_195_801_886, 80, 53
PARTITION, LINKS = math.factorial(10), 4  # the states of one, and the links from it
# A core's time and the stored bytes, for a state of tiles:4x3 on Celery, and for a link.
SWEEP_SECONDS, SORT_SECONDS, LINK_SECONDS, PAGE_BYTES = 20e-9, 100e-9, 20e-6, 1.7
SEND_SECONDS, TASK_SECONDS, NETWORK_SECONDS = 350e-6, 3e-3, 1e-3
SLOW_SHARE, SLOWNESS, LIFE_SECONDS, REBOOT_SECONDS = 0.02, 3, 3600, 10
_EVENT: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


def level_sizes(scale: float) -> list[int]:
    """A bell with the 15-puzzle's total and widest level, which doubles at first."""
    spread = STATES / WIDEST / math.sqrt(2 * math.pi)
    sizes = [scale * WIDEST * math.exp(-(((d - PEAK) / spread) ** 2) / 2) for d in range(DEPTH + 1)]
    for depth in reversed(range(PEAK)):
        sizes[depth] = max(sizes[depth], sizes[depth + 1] / 2)
    return [max(1, int(size)) for size in sizes]


class Clock:
    def __init__(self) -> None:
        self.waited = self.charged = 0.0
        self._unpaid = time.thread_time()

    @property
    def cpu(self) -> float:
        return time.thread_time() - self._unpaid + self.charged

    def now(self) -> float:
        return self.cpu + self.waited

    @contextmanager
    def stopped(self) -> Iterator[float]:
        """What the simulation itself does takes no time."""
        began = time.thread_time()
        yield self.now()
        self._unpaid += time.thread_time() - began


class Puzzle:
    """Gives each task its report and its time."""

    def __init__(self, scale: float) -> None:
        self.levels, self._partitions = level_sizes(scale), int(scale * STATES / PARTITION)
        self._band = self._bands = 1

    def answer(self, task: Any) -> tuple[Report, float]:
        if isinstance(task, messages.Seed):
            return Report([LevelPart(0, _sorted_run(task.name, 1, 0, 1), False)]), 0
        if isinstance(task, messages.MapPartitions):
            return Report(partition_map=self._map(task.most_bands)), 0
        if isinstance(task, messages.Sweep):
            return self._sweep(task)
        if isinstance(task, messages.Merge):
            return self._merge(task)
        if isinstance(task, messages.Convert):
            return self._convert(task)
        states = sum(piece.stop - piece.start for piece in task.chunk)
        return Report(
            waiting={task.cost + 1: _sorted_run(task.name, 2 * states, 0, 2**64)}
        ), states * SORT_SECONDS

    def _convert(self, task: messages.Convert) -> tuple[Report, float]:
        report, seconds = Report(), 0.0
        for cost, chunk in task.chunks.items():
            states = sum(piece.stop - piece.start for piece in chunk)
            # A range of keys lies in a range of bands.
            width = min(self._bands, -(-self._bands * states // self.levels[cost]))
            first = zlib.crc32(task.name.partition(".")[0].encode()) % (self._bands - width + 1)
            sizes = dict.fromkeys(range(first, first + width), -(-states // width))
            report.waiting[cost] = _banded_run(task.name, sizes)
            seconds += states * SORT_SECONDS
        return report, seconds

    def _map(self, most_bands: int | None) -> PartitionMap:
        self._band = -(-self._partitions // most_bands) if most_bands else self._band
        self._bands = bands = -(-self._partitions // self._band)
        targets = [
            sorted({n * k % bands for k in (1, 3, 7)} | {(n + 1) % bands, (n + 97) % bands})
            for n in range(bands)
        ]
        return PartitionMap(
            targets, self._band * PARTITION // 12, self._band, LINKS * self._partitions
        )

    def _merge(self, task: messages.Merge) -> tuple[Report, float]:
        low, high = (
            int.from_bytes(task.keys.low or b""),
            int.from_bytes(task.keys.high or b"") or 2**64,
        )
        read = sum(piece.stop - piece.start for piece in task.runs)
        if task.seen is None:
            return Report(
                waiting={task.cost: _sorted_run(task.name, read // 2, low, high)}
            ), read * SORT_SECONDS / 4
        size = self.levels[task.cost]
        states = size * high // 2**64 - size * low // 2**64
        parts = (
            [LevelPart(task.cost, _sorted_run(task.name, states, low, high), False)]
            if states
            else []
        )
        return Report(parts), read * SORT_SECONDS / 4

    def _sweep(self, task: messages.Sweep) -> tuple[Report, float]:
        size, bands = self.levels[task.cost] if task.cost <= DEPTH else 0, self._bands
        # Bands differ in their work, from half of the mean to half as much again.
        shares = {one.number: 0.5 + one.number * 0.618034 % 1 for one in task.partitions}
        made = {n: new for n, share in shares.items() if (new := round(share * size / bands))}
        states = sum(shares.values()) * (size + self.levels[task.cost - 1]) / 2 / bands
        seconds = (
            states * SWEEP_SECONDS + min(states, len(shares) * self._band) * LINKS * LINK_SECONDS
        )
        return Report(
            [LevelPart(task.cost, _banded_run(task.name, made), False)] if made else []
        ), seconds


def _sorted_run(name: str, states: int, low: int, high: int) -> SortedRun:
    """Its offsets count states."""
    offsets = [*range(0, states, 8192), states]
    keys = [(low + (high - low) * at // states).to_bytes(8) for at in offsets[:-1]]
    sizes = [min(8192, states - at) for at in offsets[:-1]]
    return SortedRun(name, keys, (high - 1).to_bytes(8), sizes, offsets)


def _banded_run(name: str, sizes: dict[int, int]) -> SortedRun:
    keys = list(map(partition_key, sizes))
    return SortedRun(
        name,
        keys,
        keys[-1],
        list(sizes.values()),
        list(accumulate([9000] * len(keys), initial=10**8)),
    )


class Store:
    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        self.peak = self.written = 0

    def contents(self) -> dict[str, int]:
        self.peak = max(self.peak, sum(self.sizes.values()))
        return dict(self.sizes)

    def delete(self, names: Collection[str]) -> None:
        for name in names:
            del self.sizes[name]

    def open(self, description: bytes) -> None: ...
    def retire(self, names: Collection[str]) -> None: ...
    def destroy(self) -> None: ...
    def read(self, pieces: list[Slice]) -> list[bytes]:
        raise AssertionError("a scheduler reads no states")


class Cluster:
    """An engine. Its workers take tasks from one queue, and some are slow or die."""

    uses_redis = False
    lease_seconds: float = LEASE_SECONDS

    def __init__(self, workers: int, puzzle: Puzzle, clock: Clock) -> None:
        self._puzzle, self._clock, self._random = puzzle, clock, Random(0)
        slow = int(SLOW_SHARE * workers)
        self._idle = deque(self._random.sample([SLOWNESS] * slow + [1] * (workers - slow), workers))
        self._queue: deque[tuple[float, Any]] = deque()  # each task, with when it arrives
        self._agenda: list[tuple[float, int, Any]] = []  # sealed events, and workers that are free
        self._order, self._looked_at, self._workers = count(), 0.0, workers
        self._heard: list[bytes] = []
        self.stored, self.tasks, self.deaths, self.useful_seconds = Store(), 0, 0, 0.0

    def capacity(self) -> Capacity:
        return Capacity(self._workers, 2**60)

    def store(self, job: str) -> Any:
        return self.stored

    def send(self, task: messages.Task, job_id: int) -> None:
        seal(messages.Envelope(task, job_id, "scheduler"))
        self._clock.charged += SEND_SECONDS
        with self._clock.stopped() as now:
            self.tasks += 1
            self._queue.append((now + NETWORK_SECONDS, task))
            self._run_until(now)

    def receive(self, timeout: float) -> list[Event]:
        with self._clock.stopped() as now:
            self._run_until(now)
            until = now
            while not self._heard and until < now + timeout:
                until = min(now + timeout, self._agenda[0][0] if self._agenda else math.inf)
                self._run_until(until)
            self._clock.waited += until - now
            heard, self._heard = self._heard, []
        self._clock.charged += SEND_SECONDS / 2
        events = [unseal(data, _EVENT) for data in heard]
        if now > self._looked_at + 1:
            self._looked_at = now
            events += (Queued(task.job, task.name) for _, task in self._queue)
        return events

    def keep_only(self, tasks: Collection[str]) -> None: ...
    def reconnect(self) -> None: ...

    def _run_until(self, now: float) -> None:
        while self._agenda and self._agenda[0][0] <= now:
            when, _, what = heapq.heappop(self._agenda)
            if isinstance(what, int):
                self._idle.append(what)
                self._start_tasks(when)
                continue
            event, seconds = what
            if isinstance(event, Done) and event.task not in self.stored.sizes:
                self.stored.sizes[event.task] = event.blob_bytes
                self.stored.written += event.blob_bytes
                self.useful_seconds += seconds
            self._heard.append(seal(event))
        self._start_tasks(now)

    def _start_tasks(self, now: float) -> None:
        while self._idle and self._queue:
            slowness, (arrival, task) = self._idle.popleft(), self._queue.popleft()
            report, seconds = self._puzzle.answer(task)
            seconds = (TASK_SECONDS + seconds) * slowness * self._random.lognormvariate(0, 0.1)
            began, life = max(now, arrival), self._random.expovariate(1 / LIFE_SECONDS)
            for beat in range(int(min(seconds, life) / RENEW_SECONDS) + 1):
                self._at(began + beat + NETWORK_SECONDS, (Alive(task.job, task.name, beat), 0))
            if life < seconds:
                self.deaths += 1
                self._at(began + life + REBOOT_SECONDS, slowness)
                continue
            runs = [*(part.run for part in report.levels), *report.waiting.values()]
            done = Done(
                task.job, task.name, report, int(PAGE_BYTES * sum(r.size for r in runs)), seconds
            )
            self._at(began + seconds + NETWORK_SECONDS, (done, seconds))
            self._at(began + seconds, slowness)

    def _at(self, when: float, what: Any) -> None:
        heapq.heappush(self._agenda, (when, next(self._order), what))


def simulate(workers: int, scale: float = 1) -> dict[str, Any]:
    """`busy` counts only the copy of a task that was the first to end."""
    database = connect_to_database().database
    spec = submission_of("tiles:4x4", *check_all_options("explore", {"fresh": True})).spec
    [queued] = Jobs(database).add([NewJob(JobRecord.queued(spec, next(database.new_tokens())))])
    clock, puzzle = Clock(), Puzzle(scale)
    cluster = Cluster(workers, puzzle, clock)
    with patch("time.monotonic", clock.now):
        run_job(queued.id, cluster, database)
    seconds, cpu, job = clock.now(), clock.cpu, plywave.get_job(queued.id)
    assert job.status == "done", job.message
    assert abs(job.states / sum(puzzle.levels) - 1) < 0.01
    return {
        "workers": workers,
        "states": job.states,
        "seconds": seconds,
        "tasks": cluster.tasks,
        "busy": cluster.useful_seconds / workers / seconds,
        "deaths": cluster.deaths,
        "cpu_a_task": cpu / cluster.tasks,
        "memory": peak_resident(psutil.Process()),  # getrusage would count the parent's peak
        "stored": cluster.stored.peak,
        "written": cluster.stored.written,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workers", type=int)
    parser.add_argument("--scale", type=float, default=1, help="of the 15-puzzle's size")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["PLYWAVE_HOME"] = home
        print(json.dumps(simulate(options.workers, options.scale)))
