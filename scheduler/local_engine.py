"""The embedded engine: tasks on threads, states in a directory."""

import math
import queue
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from plywave.scheduler import machine
from plywave.scheduler.engine import Capacity
from plywave.store.directory import DirectoryStore
from plywave.worker.context import Contexts
from plywave.worker.messages import Alive, Done, Event, Failed, Task
from plywave.worker.tasks import perform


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

    def reconnect(self) -> None:
        """It has no connections."""

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _perform(self, task: Task) -> None:
        self._began[task.job, task.name] = time.monotonic()
        perform(task, self._contexts, self._tell)

    def _tell(self, event: Event) -> None:
        if isinstance(event, Done | Failed):
            self._began.pop((event.job, event.task), None)
        self._events.put(event)
