"""What runs in a command's own worker process. It ends when the command does."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from plywave.store.backends.directory import DirectoryStore
from plywave.worker.protocol.events import Done, Event, Failed
from plywave.worker.protocol.messages import Task
from plywave.worker.tasks.context import Contexts
from plywave.worker.tasks.execution import perform

_parent: Connection
_prepared: dict[str, Contexts] = {}  # for at most one key


class Work(NamedTuple):
    key: str
    directory: Path  # of its jobs' states
    setup: Callable[[], None]
    recursion_limit: int


def begin(parent: Connection) -> None:
    global _parent
    _parent = parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to the workers too
    gc.freeze()
    gc.set_threshold(200_000)  # states are many objects, and no garbage
    os.dup2(2, 1)  # what a puzzle prints must not get into the command's results
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    atexit.register(os._exit, 0)  # the command would wait while every module is freed
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def prepare(work: Work) -> bool:
    """Whether this process can do the work. The command has already shown what loading prints."""
    release()
    sys.setrecursionlimit(work.recursion_limit)
    try:
        with _muted():
            work.setup()
    except Exception:
        return False
    _prepared[work.key] = Contexts(lambda job: DirectoryStore(work.directory / job))
    return True


def run(key: str, task: Task) -> Event | None:
    """The task's outcome, or None if this process is not prepared for it."""
    outcomes: list[Event] = []

    def tell(event: Event) -> None:
        (outcomes.append if isinstance(event, Done | Failed) else _parent.send)(event)

    if key in _prepared:
        perform(task, _prepared[key], tell)
    return outcomes[0] if outcomes else None


def release() -> None:
    _prepared.clear()


@contextmanager
def _muted() -> Iterator[None]:
    """The streams stay the same objects, since a puzzle may keep one for its log."""
    saved = {number: os.dup(number) for number in (1, 2)}
    with Path(os.devnull).open("wb") as nowhere:
        for number in saved:
            os.dup2(nowhere.fileno(), number)
    try:
        yield
    finally:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        for number, copy in saved.items():
            os.dup2(copy, number)
            os.close(copy)


def _end_with_the_parent() -> None:
    """On a thread of its own, it notices that in the middle of a task."""
    with suppress(EOFError, OSError):
        _parent.recv_bytes()
    os._exit(0)
