"""The embedded engine: tasks on threads, states in a directory."""

import math
import queue
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from plywave.common import machine
from plywave.scheduler.engines.base import Capacity
from plywave.store.backends.directory import DirectoryStore
from plywave.worker.protocol.events import Alive, Event
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks.context import Contexts
from plywave.worker.tasks.execution import perform
from plywave.worker.tasks.interrupts import interrupt


class LocalEngine:
    has_seen_set = False
    lease_seconds = math.inf  # a thread cannot be lost

    def __init__(self, directory: Path, workers: int) -> None:
        """The directory must exist."""
        self._directory, self._workers = directory, workers
        self._contexts = Contexts(self.store)
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(workers, "plywave")
        self._began: dict[tuple[str, str], float] = {}  # by the job and name of each task at work

    def capacity(self) -> Capacity:
        return Capacity(self._workers, machine.room_for_states(self._directory))

    def store(self, job: str) -> DirectoryStore:
        return DirectoryStore(self._directory / job)

    def send(self, task: Task, job_id: int) -> None:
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
            interrupt(name)

    def reconnect(self) -> None:
        """It has no connections."""

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        while self._began:
            self.keep_only(())
            time.sleep(0.01)
        self._threads.shutdown()

    def _perform(self, task: Task) -> None:
        self._began[task.job, task.name] = time.monotonic()
        try:
            perform(task, self._contexts, self._events.put)
        finally:
            self._began.pop((task.job, task.name), None)
