"""Progress for the Python API: one line on standard error, which a notebook rewrites in place."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from plywave.common.progress import Listener, Progress
from plywave.common.progress_wording import activity, resources
from plywave.common.wording import counted, printable

_REFRESH_SECONDS = 0.2


@contextmanager
def listening(progress: Listener | bool | None) -> Iterator[Listener | None]:
    """The listener for the API's `progress` argument.

    It is the caller's own function; or a line on standard error, for True and by default in a
    notebook.
    """
    if callable(progress):
        yield progress
    elif progress or (progress is None and "ipykernel" in sys.modules):
        line = _Line()
        try:
            yield line.show
        finally:
            line.end()
    else:
        yield None


class _Line:
    def __init__(self) -> None:
        self._latest: Progress | None = None
        self._width, self._shown_at = 0, time.monotonic()

    def show(self, progress: Progress) -> None:
        self._latest = progress
        if time.monotonic() > self._shown_at + _REFRESH_SECONDS or progress.phase == "compiling":
            found = counted(progress.states, "position")
            self._write(f"{found}; {activity(progress)}; {resources(progress)}")

    def end(self) -> None:
        if self._latest:
            self._write(f"{counted(self._latest.states, 'position')} found", end="\n")

    def _write(self, text: str, end: str = "") -> None:
        text = printable(text).ljust(self._width)
        self._width, self._shown_at = len(text), time.monotonic()
        print(f"\r{text}", end=end, file=sys.stderr, flush=True)
