"""Worker processes that are forks of this one, so that they have its functions.

Only tasks and events pass between them, as JSON. A worker ends when its parent does.
"""

import gc
import os
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NamedTuple, NoReturn

import msgspec

from plywave.common.locks import fork_safe_lock
from plywave.scheduler.errors import EngineError
from plywave.worker.protocol.events import Done, Event, Failed
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks.context import Contexts
from plywave.worker.tasks.execution import perform

_TASK, _EVENT = msgspec.json.Decoder(Task), msgspec.json.Decoder(Event)
_PARENTS_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")  # a terminal sends them to the workers too
_pipes: set[Connection] = set()  # our ends; a worker that kept one would keep another alive
_one_at_a_time = fork_safe_lock()


class _Process(NamedTuple):
    pid: int
    pipe: Connection


class ForkedWorkers:
    """Processes start as tasks need them, and again after a death."""

    def __init__(self, contexts: Contexts, most: int) -> None:
        self._contexts, self._most, self._expected = contexts, most, 0
        self._idle: list[_Process] = []
        self._busy: dict[str, _Process] = {}  # by task
        self._lock = threading.Lock()  # also so that no signal goes to an id that is free again

    def expect_task(self) -> None:
        """For the scheduler's thread: a fork on another could copy a lock that this holds."""
        with self._lock:
            self._expected += 1
            while len(self._idle) + len(self._busy) < min(self._most, self._expected):
                self._idle.append(_fork(self._contexts))

    def perform(self, task: Task, tell: Callable[[Event], None]) -> None:
        """Like `execution.perform`, for a task that was expected."""
        with self._lock:
            if not self._idle:  # one has died since; the task is sent again, and is not to blame
                self._expected -= 1
                return tell(Failed(task.job, task.name, "it found no process", "store"))
            process = self._busy[task.name] = self._idle.pop()
        outcome = None
        with suppress(EOFError, OSError):
            process.pipe.send_bytes(msgspec.json.encode(task))
            while not isinstance(event := _EVENT.decode(process.pipe.recv_bytes()), Done | Failed):
                tell(event)
            outcome = event
        with self._lock:
            del self._busy[task.name]
            self._expected -= 1
            if outcome:
                self._idle.append(process)
            else:
                outcome = Failed(task.job, task.name, f"its process {_end(process)}")
        return tell(outcome)

    def interrupt(self, task: str) -> None:
        with self._lock, suppress(KeyError, ProcessLookupError):
            os.kill(self._busy[task].pid, signal.SIGKILL)

    def close(self) -> None:
        """No task may be at work."""
        while self._idle:
            _end(self._idle.pop())


def _end(process: _Process) -> str:
    """End a process unless it has ended, and say how it did."""
    status = 0
    with suppress(ProcessLookupError, ChildProcessError):  # our caller may ignore SIGCHLD
        os.kill(process.pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(process.pid, 0)[1])
    with _one_at_a_time:
        _pipes.discard(process.pipe)
        process.pipe.close()
    if status == -signal.SIGKILL:
        return "was killed, perhaps out of memory"
    return f"crashed: {signal.strsignal(-status)}" if status < 0 else "ended by itself"


def _fork(contexts: Contexts) -> _Process:
    blocked = [getattr(signal, name) for name in _PARENTS_SIGNALS]
    before = signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
    try:
        # Python warns of the locks that other threads may hold. A worker needs only fork-safe ones.
        with _one_at_a_time, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            ours, theirs = Pipe()
            with theirs:
                _pipes.add(ours)
                if not (pid := os.fork()):
                    _serve(theirs, contexts)
    except OSError as error:
        raise EngineError(f"cannot start a worker: {error.strerror}; try --workers 1") from None
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return _Process(pid, ours)


def _serve(pipe: Connection, contexts: Contexts) -> NoReturn:
    """It never returns, since what it has inherited is the parent's to clear up."""
    try:
        gc.freeze()
        gc.set_threshold(200_000)  # states are many objects, and no garbage
        for inherited in _pipes:
            inherited.close()
        _pipes.clear()
        # The old streams may be locked by a thread, or hold what the parent is yet to write.
        _never_freed = sys.stdout, sys.stderr
        with suppress(OSError):
            sys.stdout, sys.stderr = (open(n, "w", 1, closefd=False) for n in (1, 2))  # noqa: SIM115
        tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=(pipe, tasks), daemon=True).start()
        while True:
            task = _TASK.decode(tasks.get())
            perform(task, contexts, lambda event: pipe.send_bytes(msgspec.json.encode(event)))
    finally:
        os._exit(1)


def _listen(pipe: Connection, tasks: "queue.SimpleQueue[bytes]") -> None:
    """On a thread of its own, it notices the parent's end in the middle of a task."""
    try:
        while True:
            tasks.put(pipe.recv_bytes())
    finally:
        os._exit(0)
