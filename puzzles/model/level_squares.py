"""Find the squares of the board in a level's text, whose meaning only its rules know."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, product
from math import gcd
from typing import NamedTuple

from plywave.puzzles.model.squares import Square, flood

_SEPARATORS = " \t,|+-"  # what may stand between the squares of a board
_CAPTION = re.compile(
    r"""^\s*( ; | //                        # a comment
            | [^\W\d_]{2,}\ *[:=]\ *\S      # par: 12
            | [#\s]*[A-Z]?[a-z]{3,}\ \w     # the first
            | [A-Z][a-z]{3,}\d*\s*$         # Level1
            | \d+([\ x,]\d+)?\s*$           # 8 6
            )""",
    re.VERBOSE,
)
_LEAST_WALL = 3 / 4  # of a border; the rest may be doors


class LevelSquares(NamedTuple):
    """Each is a line and a column of the text."""

    inner: list[Square]
    doors: list[Square]  # the squares of the border that are not its wall
    gaps: list[list[Square]]  # where thin walls could stand: beside squares, and below them


def find_squares(lines: Sequence[str], no_walls: str) -> LevelSquares:
    """The boards are the largest paragraph, and any of its shape, such as a second floor.

    No mark of `no_walls` makes a border.
    """
    paragraphs = _paragraphs(lines, no_walls)
    shape = _shape_of(max(paragraphs, key=len, default={}))
    boards = [_squares_of(one, no_walls) for one in paragraphs if _shape_of(one) == shape]
    return LevelSquares(
        [at for board in boards for at in board.inner],
        [at for board in boards for at in board.doors],
        [group for board in boards for group in board.gaps],
    )


def _shape_of(paragraph: dict[Square, str]) -> tuple[int, ...]:
    return tuple(len(set(places)) for places in zip(*paragraph, strict=True))


def _squares_of(marks: dict[Square, str], no_walls: str) -> LevelSquares:
    separators = set(_SEPARATORS) - set(no_walls)
    filled = [at for at, mark in marks.items() if mark not in separators] or list(marks)
    rows, columns = (_lattice(filled, list(marks), axis) for axis in (0, 1))
    on_lattice = [at for at in marks if at[0] in rows and at[1] in columns]
    board = {(rows.index(r), columns.index(c)): marks[r, c] for r, c in on_lattice}

    outside = _outside(board)
    outline = _outline(board, outside)
    has_room = len(board) > len(outside) + len(outline)
    wall = _wall_of([board[at] for at in outline], no_walls) if has_room else None
    if " " in no_walls and not wall:  # then the blanks at its edge are floor
        outside = set()
    inner = board.keys() - outside - (outline if wall else set())
    doors = [at for at in outline if wall and board[at] != wall]

    def in_the_text(squares: Sequence[Square]) -> list[Square]:
        return [(rows[row], columns[column]) for row, column in sorted(squares)]

    def gaps(down: int, right: int) -> list[Square]:
        firsts = [(r, c) for r, c in inner if (r + down, c + right) in inner]
        after = ((row + down, column + right) for row, column in in_the_text(firsts))
        return [at for at in after if at in marks]

    ways = [way for way, axis in (((0, 1), columns), ((1, 0), rows)) if axis.step == 2]
    return LevelSquares(in_the_text([*inner]), in_the_text(doors), [gaps(*way) for way in ways])


def _paragraphs(lines: Sequence[str], no_walls: str) -> list[dict[Square, str]]:
    """The characters of each run of lines that are neither blank nor captions."""
    usual = Counter(len(line) for line in lines if line.strip()).most_common(1)
    plain = {number: line for number, line in enumerate(lines) if not _CAPTION.search(line)}

    def is_a_row(number: int) -> bool:
        line = lines[number]
        is_as_others = usual and usual[0][1] > 1 and len(line) == usual[0][0] and ":" not in line
        if not line.strip():
            return bool(" " in no_walls and is_as_others)
        return number in plain or bool(is_as_others and not is_beside_the_board(number))

    def is_beside_the_board(number: int) -> bool:
        """Whether a line that could be a row or a caption is a comment, or outside a wall."""
        first = lines[number].lstrip()[0]
        if first in ";/" and not any(first in line for line in plain.values()):
            return True
        beside = [n for n in (number - 1, number + 1) if plain.get(n, "").strip()]
        walls = (set(lines[n].strip()) for n in beside if len(beside) == 1)
        return any(len(wall) == 1 and not wall & {*no_walls, *lines[number]} for wall in walls)

    return [
        {(row, column): mark for row in rows for column, mark in enumerate(lines[row])}
        for are_rows, rows in groupby(range(len(lines)), is_a_row)
        if are_rows
    ]


def _lattice(filled: list[Square], everything: list[Square], axis: int) -> range:
    """The lines or the columns that have squares, and not only what stands between them."""
    first, last = min(at[axis] for at in filled), max(at[axis] for at in filled)
    pitch = gcd(*{at[axis] - first for at in filled})
    if pitch > 1:
        return range(first, last + 1, pitch)
    return range(min(at[axis] for at in everything), max(at[axis] for at in everything) + 1)


def _outside(board: dict[Square, str]) -> set[Square]:
    """The blanks around a board that is no rectangle."""
    blanks = {at for at, mark in board.items() if mark == " "}
    outside: set[Square] = set()
    for row, column in blanks:
        beside = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        if (row, column) not in outside and not all(at in board for at in beside):
            outside.update(flood((row, column), "udlr", blanks.__contains__))
    return outside


def _outline(board: dict[Square, str], outside: set[Square]) -> set[Square]:
    inside, around = board.keys() - outside, list(product((-1, 0, 1), repeat=2))
    return {(r, c) for r, c in inside if any((r + y, c + x) not in inside for y, x in around)}


def _wall_of(outline: list[str], no_walls: str) -> str | None:
    for mark, count in Counter(outline).most_common(1):
        if mark not in no_walls and count > _LEAST_WALL * len(outline):
            return mark
    return None
