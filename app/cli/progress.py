"""Progress on standard error: a live table on a terminal, a plain line a level in a pipe."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from plywave.cli.reports import activity, resources
from plywave.common.wording import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

    from plywave.common.progress import Progress

_LEVELS_SHOWN = 8
_QUIET_SECONDS = 5  # a pipe hears of a long level this often


@contextmanager
def progress_display(quiet: bool) -> Iterator[Callable[[Progress], None] | None]:
    if quiet:
        yield None
    elif sys.stderr.isatty():
        with _live_table() as show:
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
            self._print("waiting: " * (progress.phase == "waiting") + progress.message)
        self._message = progress.message
        step = f"{progress.phase} {progress.stage}"
        if progress.phase == "searching":
            if progress.stage and progress.stage != self._stage:
                self._print(progress.stage)
            self._stage = progress.stage
            rate = f", {progress.rate:,.0f} states/s" if progress.rate else ""
            self._print(
                f"level {progress.cost}: frontier {progress.frontier:,}, new "
                f"{progress.new_states:,}, total {progress.states:,}{rate}"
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


@contextmanager
def _live_table() -> Iterator[Callable[[Progress], None]]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.table import Column, Table
    from rich.text import Text

    levels: deque[Progress] = deque(maxlen=_LEVELS_SHOWN)
    latest: deque[Progress] = deque(maxlen=1)
    spinner, started = Spinner("line"), time.monotonic()

    def render() -> RenderableType:
        titles = ("level", "frontier", "new states", "total", "states/s")
        table = Table(*(Column(title, justify="right", min_width=11) for title in titles), box=None)
        for level in levels.copy():
            numbers = (level.cost, level.frontier, level.new_states, level.states)
            table.add_row(
                *(f"{number:,}" for number in numbers), f"{level.rate:,.0f}" if level.rate else ""
            )
        shown: list[RenderableType] = [table] if levels else []
        for now in latest.copy():
            spinner.update(text=Text(f"{activity(now)} ({time.monotonic() - started:.0f} s)"))
            notes = (resources(now) if now.workers else "", now.phase != "waiting" and now.message)
            shown += [spinner, *(Text(f"  {printable(note)}", "dim") for note in notes if note)]
        return Group(*shown)

    live = Live(console=Console(stderr=True), get_renderable=render, transient=True)

    def show(progress: Progress) -> None:
        latest.append(progress)
        if progress.phase == "searching":
            levels.append(progress)
        live.start(refresh=not live.is_started)  # not sooner: a puzzle may be typed in first

    try:
        yield show
    finally:
        with suppress(OSError):  # the terminal may be gone
            live.stop()
