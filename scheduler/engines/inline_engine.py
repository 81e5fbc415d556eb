"""The engine of one small job: tasks on the caller's own thread, and states in memory."""

import math
import sys
import time
from collections.abc import Collection

from plywave.scheduler.engines.base import Capacity
from plywave.store.backends.memory import MemoryStore
from plywave.worker.protocol.events import Done, Event
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.execution import report_on

_CAPACITY = Capacity(workers=1, job_bytes=sys.maxsize)


class InlineEngine:
    """Runs tasks on the caller's thread. A task's error reaches the caller as it is."""

    uses_redis = False
    lease_seconds = math.inf

    def __init__(self, context: Context, store: MemoryStore) -> None:
        """Take the job's `context` ready-made: building it again would outlast the search."""
        self._context, self._store = context, store
        self._events: list[Event] = []

    def capacity(self) -> Capacity:
        return _CAPACITY

    def store(self, job: str) -> MemoryStore:
        return self._store

    def send(self, task: Task, job_id: int) -> None:
        began = time.perf_counter()
        report, size = report_on(task, self._context)
        self._events.append(Done(task.job, task.name, report, size, time.perf_counter() - began))

    def receive(self, timeout: float) -> list[Event]:
        events, self._events = self._events, []
        return events

    def keep_only(self, tasks: Collection[str]) -> None:
        """Nothing to end, since no task is at work between two calls."""

    def reconnect(self) -> None:
        """Nothing to do, since memory needs no connection."""
