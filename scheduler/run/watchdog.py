"""End a plug-in's code that runs on this thread for too long, as an engine would end its task."""

import math
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from plywave.native.loader import on_first_use
from plywave.worker.tasks.interrupts import UnwantedError, interrupt, interruptible

_AGAIN_SECONDS = 0.1  # an interrupt does nothing while our own code runs


@contextmanager
def watchdog(seconds: float) -> Iterator[None]:
    """Raises TimeoutError if the block is within a plug-in after that long, compiling aside."""
    name, has_ended, tell = uuid.uuid4().hex, threading.Event(), on_first_use.get()
    deadline = time.monotonic() + seconds

    def note_first_use(what: str | None) -> None:
        nonlocal deadline
        deadline = math.inf if what else time.monotonic() + seconds
        tell(what)

    def watch() -> None:
        pause = seconds
        while not has_ended.wait(pause):
            if time.monotonic() > deadline:
                interrupt(name)
            pause = _AGAIN_SECONDS

    listening = on_first_use.set(note_first_use)
    threading.Thread(target=watch, daemon=True).start()
    try:
        with interruptible(name):
            yield
    except UnwantedError:
        raise TimeoutError from None
    finally:
        has_ended.set()
        on_first_use.reset(listening)
