"""End a task that nobody wants any more. A puzzle in Python may be slow, or never return."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from plywave.puzzles.families import PLUGIN_PACKAGE

_threads: dict[str, int] = {}  # by the name of the task that each is at
_names: dict[threading.Event, str] = {}  # of the tasks at work, by what is set to end each
_own_flag: ContextVar[threading.Event | None] = ContextVar("own_flag", default=None)
_lock = threading.Lock()


class UnwantedError(BaseException):
    """Ends a task. It is no Exception, since a puzzle's own code might catch that."""


@contextmanager
def interruptible(task: str) -> Iterator[None]:
    flag = threading.Event()
    _threads[task], _names[flag], outer = threading.get_ident(), task, _own_flag.set(flag)
    try:
        yield
    finally:
        with _lock:  # so that an interrupt which is on its way arrives here at the latest
            _threads.pop(task, None)
            del _names[flag]
        _own_flag.reset(outer)


def checker() -> Callable[[], None]:
    """A function that long work of our own calls, on any thread, where it can safely end."""
    flag = _own_flag.get()

    def check() -> None:
        if flag and flag.is_set():
            raise UnwantedError

    return check


def interrupt(task: str) -> None:
    """End the task: at once if it is in a plug-in, and else at its next check, if it has any."""
    with _lock:
        for flag, name in _names.copy().items():
            if name == task:
                flag.set()
        thread = _threads.get(task, 0)
        if frame := sys._current_frames().get(thread):
            modules = (one.f_globals.get("__name__", "") for one, _ in traceback.walk_stack(frame))
            if any(module.startswith(PLUGIN_PACKAGE) for module in modules):
                error = ctypes.py_object(UnwantedError)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error)
