"""The embedded engine: tasks on threads, or for Python code in processes; states in a directory."""

import math
import queue
import threading
import time
from collections import deque
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from plywave.common import machine
from plywave.scheduler.engines.base import Capacity, PythonWork
from plywave.store.backends.directory import DirectoryStore
from plywave.worker.protocol.events import Alive, Event, Failed
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks.context import Contexts
from plywave.worker.tasks.execution import perform
from plywave.worker.tasks.interrupts import interrupt

if TYPE_CHECKING:
    from plywave.scheduler.engines.processes import Processes


class LocalEngine:
    uses_redis = False
    lease_seconds = math.inf  # a thread cannot be lost, and a process is seen to end

    def __init__(
        self,
        directory: Path,
        workers: int,
        python_work: PythonWork | None = None,
        processes: "Processes | None" = None,
    ) -> None:
        """Keep states in `directory`, which must exist.

        If there are `processes`, each thread hands its tasks to one of them.
        """
        self._directory, self._workers = directory, workers
        self._contexts = Contexts(self.store)
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(workers, "plywave")
        self._began: dict[tuple[str, str], float] = {}  # by the job and name of each task at work
        self._processes = processes
        # A user's code is not written for two threads at once, and some not for any other thread.
        self._turn: AbstractContextManager[object] = (
            threading.Lock() if python_work else nullcontext()
        )
        self._for_the_caller: deque[Task] | None = (
            deque() if python_work and python_work.is_tied else None
        )

    def capacity(self) -> Capacity:
        return Capacity(self._workers, machine.room_for_states(self._directory))

    def store(self, job: str) -> DirectoryStore:
        return DirectoryStore(self._directory / job)

    def send(self, task: Task, job_id: int) -> None:
        self._threads.submit(self._perform, task)

    def receive(self, timeout: float) -> list[Event]:
        if self._for_the_caller:
            perform(self._for_the_caller.popleft(), self._contexts, self._events.put)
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
            if self._processes:
                self._processes.interrupt(name)
            interrupt(name)

    def reconnect(self) -> None:
        """Nothing to do, since threads and a directory need no connection."""

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        while self._began:
            self.keep_only(())
            time.sleep(0.01)
        self._threads.shutdown()
        if self._processes:
            self._processes.close()

    def _perform(self, task: Task) -> None:
        self._began[task.job, task.name] = time.monotonic()
        try:
            if not (self._processes and self._processes.perform(task, self._events.put)):
                self._perform_here(task)
        except Exception as error:  # unheard of, the task would be awaited for ever
            self._events.put(Failed(task.job, task.name, f"{type(error).__name__}: {error}"))
        finally:
            self._began.pop((task.job, task.name), None)

    def _perform_here(self, task: Task) -> None:
        if self._for_the_caller is not None:
            self._for_the_caller.append(task)
            self._events.put(Alive(task.job, task.name))  # it ends the caller's wait
            return
        with self._turn:
            perform(task, self._contexts, self._events.put)
