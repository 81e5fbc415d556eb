"""The embedded engine: tasks on threads, or for Python code in processes; states in a directory."""

import math
import os
import queue
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from plywave.common import machine
from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.engines.forked_workers import ForkedWorkers
from plywave.store.backends.directory import DirectoryStore
from plywave.worker.protocol.events import Alive, Event
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks.context import Contexts
from plywave.worker.tasks.execution import perform
from plywave.worker.tasks.interrupts import interrupt


class LocalEngine:
    uses_redis = False
    lease_seconds = math.inf  # a thread cannot be lost, and a process is seen to end

    def __init__(self, directory: Path, workers: int, forks: bool = False) -> None:
        """The directory must exist. With `forks`, each thread hands its tasks to a process."""
        self._directory, self._workers = directory, workers
        self._contexts = Contexts(self.store)
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(workers, "plywave")
        self._began: dict[tuple[str, str], float] = {}  # by the job and name of each task at work
        can_fork = forks and workers > 1 and hasattr(os, "fork")
        self._forks = ForkedWorkers(self._contexts, workers) if can_fork else None

    def capacity(self) -> Capacity:
        return Capacity(self._workers, machine.room_for_states(self._directory))

    def store(self, job: str) -> DirectoryStore:
        return DirectoryStore(self._directory / job)

    def send(self, task: Task, job_id: int) -> None:
        if self._forks:
            self._forks.expect_task()
        self._threads.submit(self._perform, task)

    def receive(self, timeout: float) -> list[Event]:
        now = time.monotonic()
        events: list[Event] = [
            Alive(*task, now - began) for task, began in self._began.copy().items()
        ]
        with suppress(queue.Empty):
            events.append(self._events.get(timeout=timeout))
            while True:
                events.append(self._events.get_nowait())
        return events

    def keep_only(self, tasks: Collection[str]) -> None:
        for name in {name for _, name in self._began.copy()}.difference(tasks):
            (self._forks.interrupt if self._forks else interrupt)(name)

    def reconnect(self) -> None:
        """It has no connections."""

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        while self._began:
            self.keep_only(())
            time.sleep(0.01)
        self._threads.shutdown()
        if self._forks:
            self._forks.close()

    def _perform(self, task: Task) -> None:
        self._began[task.job, task.name] = time.monotonic()
        try:
            if self._forks:
                self._forks.perform(task, self._events.put)
            else:
                perform(task, self._contexts, self._events.put)
        finally:
            self._began.pop((task.job, task.name), None)
