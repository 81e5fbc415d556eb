"""Progress on standard error: a live table on a terminal, a plain line now and then in a pipe."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from plywave.common.progress import Progress
from plywave.common.progress_wording import activity, forecast, resources, speed
from plywave.common.wording import printable

_QUIET_SECONDS = 5  # a pipe hears of a long search this often
_NOT_AT_WORK = ("compiling", "waiting")


@contextmanager
def progress_display(quiet: bool, verbose: bool) -> Iterator[Callable[[Progress], None] | None]:
    if quiet:
        yield None
    elif sys.stderr.isatty() and not verbose:
        from plywave.cli import terminal

        with terminal.live_table() as show:
            yield show
    else:
        yield _PlainLines(verbose).show


class _PlainLines:
    """Progress for a pipe: waits and compiling at once, and a search only if it takes a while."""

    def __init__(self, verbose: bool) -> None:
        self._verbose = self._tells_the_search = verbose
        self._last = Progress()
        self._stage: str | None = None
        self._announced: set[str] = set()
        self._printed_at = self._level_printed_at = time.monotonic()

    def show(self, progress: Progress) -> None:
        if self._last.phase in _NOT_AT_WORK:  # a wait does not make a quick search a long one
            self._printed_at = self._level_printed_at = time.monotonic()
        if progress.message and progress.message != self._last.message:
            prefix = "waiting: " if progress.phase == "waiting" else ""
            self._print(prefix + progress.message)
        states_before, self._last = self._last.states, progress
        step = f"{progress.phase} {progress.stage}"
        begins = progress.phase == "compiling" or (
            progress.phase == "counting" and self._tells_the_search
        )
        if progress.phase == "searching":
            if self._verbose or _is_long_ago(self._level_printed_at):
                self._print_level(progress)
        elif progress.phase == "surveying" and self._verbose:
            if progress.states != states_before:
                self._print("; ".join([activity(progress), *forecast(progress)]))
        elif begins and step not in self._announced:
            self._announced.add(step)
            self._print(activity(progress))
        elif progress.phase not in _NOT_AT_WORK and _is_long_ago(self._printed_at):
            self._tells_the_search = True
            self._print(f"{activity(progress)}; {resources(progress)}")

    def _print_level(self, progress: Progress) -> None:
        if progress.stage and progress.stage != self._stage:
            self._print(progress.stage)
        self._stage, self._tells_the_search = progress.stage, True
        self._level_printed_at = time.monotonic()
        mark = " (partial)" if progress.partial else ""
        self._print(
            f"level {progress.cost}{mark}: frontier {progress.frontier:,}, new "
            f"{progress.new_states:,}, total {progress.states:,}{speed(progress)}"
            + "".join(f", {words}" for words in forecast(progress))
        )

    def _print(self, line: str) -> None:
        self._printed_at = time.monotonic()
        with suppress(OSError):  # a job does not fail for want of a listener
            print(printable(line), file=sys.stderr, flush=True)


def _is_long_ago(moment: float) -> bool:
    return time.monotonic() > moment + _QUIET_SECONDS
