"""Read grids and lists as people type them."""

import re
from collections import Counter
from collections.abc import Sequence, Sized
from math import isqrt
from typing import Any, TypeVar, cast

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.rows import Row

Cells = TypeVar("Cells", bound=Sequence[Any])

HOLE = "."
WALL = "#"
MAX_CELLS = 1024

WORD = re.compile(r"""[^\s,;|"]+""")
LETTER = re.compile(r"""[^\s,;|"]""")


def split_words(text: str) -> list[str]:
    return WORD.findall(text)


def letter_starts(text: str) -> list[int]:
    """The index of each of the text's `letters`."""
    return [letter.start() for letter in LETTER.finditer(text)]


def compact(row: Row) -> Row:
    """The row as its `letters`."""
    return row.rewritten(letters(row.text), lambda at: letter_starts(row.text)[at])


def cell_error(row: Row, column: int, problem: str) -> PuzzleError:
    """An error at a cell of a row that has one character a cell, and perhaps separators."""
    return compact(row).error(problem, column)


def split_items(text: str) -> list[str]:
    """The words of a list that may be in brackets."""
    return split_words(re.sub(r"[][()]", " ", text))


def in_rows(cells: Cells, width: int) -> list[Cells]:
    return [cast(Cells, cells[at : at + width]) for at in range(0, len(cells), width)]


def is_square(count: int) -> bool:
    return count > 1 and isqrt(count) ** 2 == count


def letters(text: str) -> str:
    return "".join(split_words(text)).replace("0", HOLE)


def letter_grid(rows: Sequence[Row]) -> list[str]:
    """The rows with one character a cell, with every hole as HOLE."""
    grid = [letters(row.text) for row in rows]
    if not any(HOLE in line for line in grid):
        refuse_other_holes(rows)
    check_rectangle(rows, grid, " (a cell is one character)")
    return grid


def refuse_other_holes(rows: Sequence[Row]) -> None:
    """Refuse a grid that seems to mark its holes in another way, such as by '_' or a space.

    A grid with no hole is more likely misread than meant.
    """
    for row in rows:
        parts = split_words(row.text)
        strays = [(quote(mark), row.text.index(mark)) for mark in "_-oO" if mark in row.text]
        if len(parts) > 1 and (max(map(len, parts)) > 1 or "  " in row.text.strip()):
            strays.append(("a space", row.text.index(parts[0]) + len(parts[0])))
        if strays:
            what, at = strays[0]
            raise row.error(f"{what} is not a hole; write holes as '.' in {quote(row.text)}", at)


def check_rectangle(rows: Sequence[Row], grid: Sequence[Sized], hint: str = "") -> None:
    [(width, _)] = Counter(map(len, grid)).most_common(1)
    for row, cells in zip(rows, grid, strict=True):
        if not len(cells):
            raise row.error(f"{quote(row.text.strip())} has no cells")
        if len(cells) != width:
            raise row.error(
                f"ragged grid: {quote(row.text.strip())} has {len(cells)} "
                f"{'cell' if len(cells) == 1 else 'cells'}, but other rows have {width}{hint}"
            )
    check_size(rows, width * len(grid))


def check_size(rows: Sequence[Row], cells: int) -> None:
    if cells > MAX_CELLS:
        raise rows[0].error(f"the grid has {cells:,} cells; the limit is {MAX_CELLS:,}")
