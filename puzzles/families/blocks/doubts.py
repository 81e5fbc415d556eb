"""Marks on a board of blocks that are more likely a slip, or meant for a hole, than a block."""

from collections import Counter
from collections.abc import Sequence

from plywave.common.wording import quote
from plywave.puzzles.families.blocks.board import marks
from plywave.puzzles.syntax.grids import HOLE, WALL, cell_error, split_words
from plywave.puzzles.syntax.rows import Row


def refuse_doubtful_marks(rows: Sequence[Row], grid: Sequence[str]) -> None:
    refuse_lone_signs(rows, grid, known="*")
    counts = Counter("".join(grid))
    if not counts[HOLE]:
        raise rows[0].error("the board has no hole, so nothing can move; a hole is '.' or '0'")
    for (row, column), mark in marks(grid):
        if mark in "_-" or (mark in "oO" and counts[mark] == counts[HOLE] == 1):
            problem = f"{quote(mark)} may be a hole or a block; write '.', or another letter"
            raise cell_error(rows[row], column, problem)
    written = "".join("".join(split_words(row.text)) for row in rows)
    if HOLE in written and "0" in written and any(map(str.isdecimal, counts)):
        row, column = divmod(written.index("0"), len(grid[0]))
        problem = "beside '.', 0 may be a hole or a block; write '.', or a letter"
        raise cell_error(rows[row], column, problem)


def refuse_lone_signs(rows: Sequence[Row], grid: Sequence[str], known: str) -> None:
    counts = Counter("".join(grid))
    for (row, column), mark in marks(grid):
        is_no_label = mark == "?" or "\u2500" <= mark <= "\u25ff"  # these draw walls and holes
        is_a_sign = not mark.isalnum() and mark not in HOLE + WALL + known
        if is_a_sign and (counts[mark] == 1 or is_no_label):
            problem = (
                f"{quote(mark)} is an unknown mark; a block is a letter or a digit, "
                "a hole is '.' and a wall is '#'"
            )
            raise cell_error(rows[row], column, problem)
