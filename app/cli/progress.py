"""Progress on standard error: a live table on a terminal, a plain line a level in a pipe."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType

    from plywave.scheduler.progress import Progress

_COMPILING = "compiling the kernels; later runs skip this"
_COUNTING = "counting the solutions"
_LEVELS_SHOWN = 8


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
        self._phase = ""

    def show(self, progress: Progress) -> None:
        if progress.phase == "searching":
            self._print(
                f"level {progress.cost}: frontier {progress.frontier:,}, new "
                f"{progress.new_states:,}, total {progress.states:,}, {progress.rate:,.0f} states/s"
            )
        elif progress.phase != self._phase:
            self._print(_COMPILING if progress.phase == "compiling" else _COUNTING)
        self._phase = progress.phase

    def _print(self, line: str) -> None:
        with suppress(OSError):  # a job does not fail for want of a listener
            print(line, file=sys.stderr, flush=True)


@contextmanager
def _live_table() -> Iterator[Callable[[Progress], None]]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.table import Column, Table

    levels: deque[Progress] = deque(maxlen=_LEVELS_SHOWN)
    spinner, started, doing = Spinner("line"), time.monotonic(), "searching"

    def render() -> RenderableType:
        titles = ("level", "frontier", "new states", "total", "states/s")
        table = Table(*(Column(title, justify="right", min_width=11) for title in titles), box=None)
        for level in levels.copy():
            numbers = (level.cost, level.frontier, level.new_states, level.states)
            table.add_row(*(f"{number:,}" for number in numbers), f"{level.rate:,.0f}")
        spinner.update(text=f"{doing} ({time.monotonic() - started:.0f} s)")
        return Group(table, spinner) if levels else spinner

    live = Live(console=Console(stderr=True), get_renderable=render, transient=True)

    def show(progress: Progress) -> None:
        nonlocal doing
        doing = {"compiling": _COMPILING, "counting": _COUNTING}.get(progress.phase, "searching")
        if progress.phase == "searching":
            levels.append(progress)
        live.start(refresh=not live.is_started)  # not sooner: a puzzle may be typed in first

    try:
        yield show
    finally:
        with suppress(OSError):  # the terminal may be gone
            live.stop()
