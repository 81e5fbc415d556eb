"""A command's own worker processes, for tasks that are mostly Python.

Each is a pool of one, since ending a task means ending its process, and with it the whole pool.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import Pipe, current_process, resource_tracker
from pathlib import Path
from typing import Any

import loky
import loky.backend.resource_tracker

from plywave.worker import own_process
from plywave.worker.protocol.events import Event, Failed
from plywave.worker.protocol.messages import Task

Tell = Callable[[Event], None]

_IDLE_SECONDS = 30  # a process waits this long for another job
_NEWS_SECONDS = 0.05
_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # a user's queue.py in the working folder must hide nothing
    "PYTHONHASHSEED": "0",  # all then go through a set in the same order
    "PYTHONFAULTHANDLER": "",  # a crash is the job's error, with no traceback
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # a puzzle's tables are no leak
    # The C library then keeps freed buffers for the next task; fresh ones must be mapped anew.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
}
_ENDED = (BrokenExecutor, loky.process_executor.ShutdownExecutorError)

_spares: list["_Process"] = []
_one_at_a_time = threading.Lock()
if hasattr(os, "register_at_fork"):  # a fork lacks the threads that serve them
    os.register_at_fork(after_in_child=_spares.clear)


class Processes:
    """A command's worker processes. They start as tasks need them, and again after a death."""

    def __init__(self, directory: Path, most: int, setup: Callable[[], None]) -> None:
        """`setup` runs in each process first. If it raises, that process cannot serve."""
        key, self._most = os.urandom(8).hex(), most
        self._work = own_process.Work(key, directory, setup, sys.getrecursionlimit())
        self._idle: list[_Process] = []
        self._busy: dict[str, _Process] = {}  # by task
        self._lock = threading.Lock()
        self._can_serve = not current_process().daemon  # which may have no children

    def perform(self, task: Task, tell: Tell) -> bool:
        """Like `execution.perform`. Returns False if the task must run in this process instead."""
        while self._can_serve:
            try:
                process = self._take(task.name)
            except OSError:  # as on a machine with no shared memory for semaphores
                break
            was_used, outcome = process.was_used, None
            try:
                outcome = process.perform(self._work, task, tell)
                if isinstance(outcome, Failed) and outcome.fault == "task":
                    self._can_serve = False  # the code may need what only the user's process has
                    break
            except _ENDED as error:
                outcome = Failed(task.job, task.name, f"its process {_cause(error)}")
                process.end()
            finally:
                self._put_back(task.name)
            if outcome:
                tell(outcome)
                return True
            process.end()
            if not was_used:  # else an earlier job's modules may be all that was wrong
                self._can_serve = False
        return False

    def interrupt(self, task: str) -> None:
        with self._lock:
            if process := self._busy.get(task):
                process.end()

    def close(self) -> None:
        """Keep the idle processes for a later job. No task may be at work."""
        for process in self._idle:
            with suppress(*_ENDED):
                process.submit(own_process.release)
                process.was_used = True
                _spares.append(process)
        self._idle.clear()

    def _take(self, task: str) -> "_Process":
        with self._lock:
            self._idle = [one for one in self._idle if not one.has_ended]
            if not self._idle:
                # One serves a narrow search. A wider one will soon want them all.
                count = self._most - len(self._busy) if self._busy else 1
                self._idle += (_spare() or _Process() for _ in range(count))
            self._busy[task] = process = self._idle.pop()
            return process

    def _put_back(self, task: str) -> None:
        with self._lock:
            self._idle.append(self._busy.pop(task))


class _Process:
    def __init__(self) -> None:
        self.surroundings, self.was_used, self.has_ended = _surroundings(), False, False
        self._news, self._theirs = Pipe()
        _start_trackers()
        self._pool = loky.ProcessPoolExecutor(
            1,
            timeout=_IDLE_SECONDS,
            initializer=own_process.begin,
            initargs=(self._theirs,),
            env=_ENVIRONMENT,
        )
        self.submit(own_process.release)  # it starts with its first call

    def perform(self, work: own_process.Work, task: Task, tell: Tell) -> Event | None:
        """The task's outcome, or None if the process cannot do this work."""
        while not (outcome := self._result(tell, own_process.run, work.key, task)):
            if not self._result(tell, own_process.prepare, work):
                return None
        return outcome  # type: ignore[no-any-return]

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with _one_at_a_time, _without_ctrl_c():
            return self._pool.submit(function, *arguments)  # type: ignore[no-any-return]

    def end(self) -> None:
        self.has_ended = True
        self._pool.shutdown(wait=False, kill_workers=True)

    def _result(self, tell: Tell, function: Callable[..., Any], *arguments: Any) -> Any:
        future, is_done = self.submit(function, *arguments), False
        while not is_done:
            is_done = bool(wait([future], _NEWS_SECONDS).done)
            while self._news.poll():
                tell(self._news.recv())
        return future.result()


def _spare() -> _Process | None:
    """An earlier job's process, if a new one would start in the same surroundings."""
    with suppress(IndexError):
        while (process := _spares.pop()).surroundings != _surroundings():
            process.end()
        return process
    return None


def _surroundings() -> object:
    return Path.cwd(), dict(os.environ), list(sys.path)


def _cause(error: Exception) -> str:
    """How a process ended, in words. loky tells the signal only in its error's message."""
    if name := next((one for one in signal.Signals if f"{one.name}(" in str(error)), None):
        is_killed = name.name == "SIGKILL"
        return "was killed, perhaps out of memory" if is_killed else f"crashed with {name.name}"
    return "ended by itself"


@cache
def _start_trackers() -> None:
    """Start the resource trackers with their warnings off.

    They free the pools' semaphores after `kill -9`, which the user need not be told.
    """
    before, quiet = dict(os.environ), {"PYTHONSAFEPATH": "1", "PYTHONWARNINGS": "ignore"}
    os.environ.update(quiet)
    try:
        loky.backend.resource_tracker.ensure_running()
        if os.name == "posix":
            resource_tracker.ensure_running()
    finally:
        for name in quiet:
            del os.environ[name]
        os.environ.update({name: before[name] for name in quiet.keys() & before.keys()})


@contextmanager
def _without_ctrl_c() -> Iterator[None]:
    """Block Ctrl-C, which a terminal sends to all.

    A process that starts meanwhile inherits that.
    """
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
