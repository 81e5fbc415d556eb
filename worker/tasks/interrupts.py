"""End a task that nobody wants any more. A puzzle in Python may be slow, or never return."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from plywave.puzzles.families import PLUGIN_PACKAGE

_threads: dict[str, int] = {}  # by the name of the task that each is at
_lock = threading.Lock()


class UnwantedError(BaseException):
    """Ends a task. It is no Exception, since a puzzle's own code might catch that."""


@contextmanager
def interruptible(task: str) -> Iterator[None]:
    _threads[task] = threading.get_ident()
    try:
        yield
    finally:
        with _lock:  # so that an interrupt which is on its way arrives here at the latest
            _threads.pop(task, None)


def interrupt(task: str) -> None:
    """End the task if it is in a plug-in. Our own code is brief, and unsafe to cut anywhere."""
    with _lock:
        thread = _threads.get(task, 0)
        if frame := sys._current_frames().get(thread):
            modules = (one.f_globals.get("__name__", "") for one, _ in traceback.walk_stack(frame))
            if any(module.startswith(PLUGIN_PACKAGE) for module in modules):
                error = ctypes.py_object(UnwantedError)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error)
