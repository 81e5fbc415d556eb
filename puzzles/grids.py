"""Read grids as people type them, and find the way about on them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence, Sized

from plywave.common.wording import quote
from plywave.puzzles.input.document import Row

Square = tuple[int, int]  # row, column

WAYS = {"u": (-1, 0), "d": (1, 0), "l": (0, -1), "r": (0, 1)}
HOLE = "."
WALL = "#"
MAX_CELLS = 1024

_SEPARATORS = re.compile(r"""[\s,;|"]+""")


def step(square: Square, way: str) -> Square:
    return square[0] + WAYS[way][0], square[1] + WAYS[way][1]


def flood(start: Square, ways: str, allowed: Callable[[Square], bool]) -> dict[Square, str]:
    """The shortest path from `start` to each square that it can reach, nearest first."""
    paths = {start: ""}
    queue = [start]
    for square in queue:
        for way in ways:
            beside = step(square, way)
            if beside not in paths and allowed(beside):
                paths[beside] = paths[square] + way
                queue.append(beside)
    return paths


def squares_with(marks: str, lines: Sequence[str]) -> list[Square]:
    return [(r, c) for r, line in enumerate(lines) for c, mark in enumerate(line) if mark in marks]


def words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def items(text: str) -> list[str]:
    """Like `words`, for a list that may be in brackets."""
    return words(re.sub(r"[][()]", " ", text))


def letters(text: str) -> str:
    return "".join(words(text)).replace("0", HOLE)


def letter_grid(rows: Sequence[Row]) -> list[str]:
    """One character a cell, with every hole as HOLE."""
    grid = [letters(row.text) for row in rows]
    if not any(HOLE in line for line in grid):
        _refuse_other_holes(rows)
    check_rectangle(rows, grid, " (a cell is one character)")
    return grid


def _refuse_other_holes(rows: Sequence[Row]) -> None:
    """A grid with no hole is more likely misread than meant."""
    for row in rows:
        parts = words(row.text)
        marks = [quote(mark) for mark in "_-oO" if mark in row.text]
        if len(parts) > 1 and (max(map(len, parts)) > 1 or "  " in row.text.strip()):
            marks.append("a space")
        if marks:
            raise row.error(f"{marks[0]} is not a hole; write holes as '.' in {quote(row.text)}")


def check_rectangle(rows: Sequence[Row], grid: Sequence[Sized], hint: str = "") -> None:
    [(width, _)] = Counter(map(len, grid)).most_common(1)
    for row, cells in zip(rows, grid, strict=True):
        if not len(cells):
            raise row.error(f"{quote(row.text.strip())} has no cells")
        if len(cells) != width:
            raise row.error(
                f"ragged grid: {quote(row.text.strip())} has {len(cells)} "
                f"cell{'s' * (len(cells) != 1)}, but other rows have {width}{hint}"
            )
    check_size(rows, width * len(grid))


def check_size(rows: Sequence[Row], cells: int) -> None:
    if cells > MAX_CELLS:
        raise rows[0].error(f"the grid has {cells:,} cells; the limit is {MAX_CELLS:,}")
