"""The marks of a Rush Hour board, and which of its cars is the red one."""

import re
from collections.abc import Mapping, Sequence
from math import isqrt

from plywave.puzzles.model.squares import Square
from plywave.puzzles.syntax.grids import HOLE, WALL, compact, letters
from plywave.puzzles.syntax.rows import Row

# Each side, with the direction that leads out by it.
EXITS = {"right": "r", "left": "l", "top": "u", "bottom": "d"}
RED_NAMES = "AXRP*axrp"


def cells_of(text: str, red: str = "") -> str:
    """A row's cells, with every mark for a hole or a wall replaced by HOLE or WALL.

    An x is a wall unless it is the red car.
    """
    cells = letters(text).replace("o", HOLE).replace("_", HOLE)
    return cells if red == "x" else cells.replace("x", WALL)


def square_if_one_line(rows: list[Row]) -> list[Row]:
    if len(rows) > 1 or len((line := compact(rows[0])).text) < 9:
        return rows
    count = len(line.text)
    if (side := isqrt(count)) ** 2 != count:
        problem = f"a board on one line must be square, as 36 cells are, but this has {count}"
        raise line.error(problem)
    return [line.part(start, start + side) for start in range(0, count, side)]


def middle_row(height: int) -> int:
    """The row that has the exit on a board where none is marked."""
    return (height - 1) // 2


def cars_along(lane: str) -> list[str]:
    """The cars that lie along a row or a column of cells, in order."""
    return [car[1] for car in re.finditer(r"([^.#])\1+", lane)]


def named_car(lane: str) -> str:
    """Of the cars with a red car's name, the one nearest to the end of the lane, if any."""
    return next((car for car in cars_along(lane)[::-1] if car in RED_NAMES), "")


def usual_red_car(cars: Mapping[str, Sequence[Square]], height: int) -> str:
    """The red car of a board with no `red` key, or "". Stored jobs rely on this very choice.

    Published databases call it A. ThinkFun's cards call it X, and have another car A.
    """
    named = [label for label in "AX" if label in cars] or [label for label in "a" if label in cars]
    lying = [label for label in named if cars[label][0][0] == cars[label][1][0]] or named
    at_the_exit = [car for car in lying if cars[car][0][0] == middle_row(height)]
    return max(at_the_exit or lying[:1], key=lambda car: cars[car][0], default="")


def rival_of(red: str, cars: Mapping[str, Sequence[Square]], height: int) -> str:
    """Another car that could as well be meant as the red one, if any."""
    if red != "X" and "X" in cars:
        return "X"
    lanes = {
        label: squares[0][0]
        for label, squares in cars.items()
        if label in RED_NAMES and squares[0][0] == squares[1][0]
    }
    if lanes.get(red, middle_row(height)) == middle_row(height):
        return ""
    rivals = (car for car, row in lanes.items() if car == "A" or row == middle_row(height))
    return next((car for car in rivals if car != red), "")
