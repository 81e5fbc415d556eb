"""Progress on standard error: a live table on a terminal, a plain line a level in a pipe."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from plywave.common.progress import Progress
from plywave.common.progress_wording import activity, outlook, resources
from plywave.common.wording import printable

_QUIET_SECONDS = 5  # a pipe hears of a long level this often


@contextmanager
def progress_display(quiet: bool) -> Iterator[Callable[[Progress], None] | None]:
    if quiet:
        yield None
    elif sys.stderr.isatty():
        from plywave.cli import terminal

        with terminal.live_table() as show:
            yield show
    else:
        yield _PlainLines().show


class _PlainLines:
    def __init__(self) -> None:
        self._message: str | None = None
        self._stage: str | None = None
        self._announced: set[str] = set()
        self._printed_at = time.monotonic()

    def show(self, progress: Progress) -> None:
        if progress.message and progress.message != self._message:
            prefix = "waiting: " if progress.phase == "waiting" else ""
            self._print(prefix + progress.message)
        self._message = progress.message
        step = f"{progress.phase} {progress.stage}"
        if progress.phase == "searching":
            if progress.stage and progress.stage != self._stage:
                self._print(progress.stage)
            self._stage = progress.stage
            rate = f", {progress.rate:,.0f} states/s" if progress.rate else ""
            mark = " (partial)" if progress.partial else ""
            self._print(
                f"level {progress.cost}{mark}: frontier {progress.frontier:,}, new "
                f"{progress.new_states:,}, total {progress.states:,}{rate}"
                + "".join(f", {words}" for words in outlook(progress))
            )
        elif progress.phase in ("compiling", "counting") and step not in self._announced:
            self._announced.add(step)
            self._print(activity(progress))
        elif progress.phase not in ("compiling", "waiting") and self._is_quiet():
            self._print(f"{activity(progress)}; {resources(progress)}")

    def _is_quiet(self) -> bool:
        return time.monotonic() > self._printed_at + _QUIET_SECONDS

    def _print(self, line: str) -> None:
        self._printed_at = time.monotonic()
        with suppress(OSError):  # a job does not fail for want of a listener
            print(printable(line), file=sys.stderr, flush=True)
