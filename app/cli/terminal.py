"""What only a terminal gets: colours, and displays that change in place."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from typing import TYPE_CHECKING

from rich import progress as bars
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Column, Table
from rich.text import Text

from plywave.common.progress import Progress
from plywave.common.progress_wording import activity, resources
from plywave.common.wording import printable

if TYPE_CHECKING:
    from plywave.puzzles.model.puzzle import Picture
    from plywave.queries.solutions import Board

# Light enough for black text, and unlike their neighbours in the list.
_COLOURS = (117, 203, 150, 221, 183, 215, 80, 218, 187, 111, 114, 180, 147, 159, 210, 229)
_GAP = 3
_LEVELS_SHOWN = 8


def _coloured(picture: Picture) -> list[Text]:
    in_grid = len(picture) > 1 and any(len(row) > 1 for row in picture)
    width = max(cell_len(cell.text) for row in picture for cell in row) if in_grid else 0
    lines = []
    for row in picture:
        line = Text()
        for text, colour in row:
            paint = f"color({_COLOURS[colour % 16]})" if isinstance(colour, int) else colour
            style = f"color(16) on {paint}" if paint else "dim"
            line.append(f" {text}{' ' * (width - cell_len(text))} ", style)
        lines.append(line)
    return lines


def print_boards(frames: list[tuple[str, Board]]) -> None:
    """Print boards with their captions, side by side."""
    console = Console()
    drawn = [[Text(caption, "bold"), *_coloured(board.picture())] for caption, board in frames]
    width = max(line.cell_len for lines in drawn for line in lines) + _GAP
    abreast = max(1, console.width // width) if len(drawn[0]) > 2 else 1
    for start in range(0, len(drawn), abreast):
        for parts in zip_longest(*drawn[start : start + abreast], fillvalue=Text()):
            padded = (Text.assemble(part, " " * (width - part.cell_len)) for part in parts[:-1])
            console.print(Text.assemble(*padded, parts[-1]), soft_wrap=True)
        console.print()


@contextmanager
def live_table() -> Iterator[Callable[[Progress], None]]:
    levels: deque[Progress] = deque(maxlen=_LEVELS_SHOWN)
    latest: deque[Progress] = deque(maxlen=1)
    spinner, started = Spinner("line"), time.monotonic()

    def render() -> RenderableType:
        titles = ("level", "frontier", "new states", "total", "states/s")
        table = Table(*(Column(title, justify="right", min_width=11) for title in titles), box=None)
        for level in levels.copy():
            numbers = (level.frontier, level.new_states, level.states)
            table.add_row(
                f"partial {level.cost:,}" if level.partial else f"{level.cost:,}",
                *(f"{number:,}" for number in numbers),
                f"{level.rate:,.0f}" if level.rate else "",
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


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        yield lambda done, total: bar.update(task, completed=done, total=total)
