"""The exit, the empty squares and the red car of a Rush Hour board, as other programs mark them."""

import re
from collections import Counter
from typing import NamedTuple

from plywave.formats.entries import Keys
from plywave.puzzles.families.blocks.red_car import cars_along, cells_of, middle_row, named_car
from plywave.puzzles.syntax.grids import HOLE, cell_error, check_rectangle, letter_starts, letters
from plywave.puzzles.syntax.rows import Row

ALONE = re.compile(r"[\s,;|]*[K^v][\s,;|]*")  # an exit above or below the grid
_RIGHT = re.compile(r"(?i)([-=]{0,3}>|<[-=]{1,3}|\u2192)(\s*(exit|out))?\s*$|\sexit\s*$")
_LEFT = re.compile(r"\s*(<[-=]{0,3}|\u2190)")


class Exit(NamedTuple):
    side: str
    lane: int | None  # the row or the column, if that can be told
    row: Row
    at: int  # the index of its mark in the row


def cells_in(line: str) -> str:
    """The cells of a row, less an arrow beside it."""
    line = _RIGHT.sub("", line[:200])
    return letters(line[arrow.end() :] if (arrow := _LEFT.match(line)) else line)


def cut_exit(rows: list[Row]) -> tuple[list[Row], Exit | None]:
    """The rows without the mark of the exit, and the exit if one is marked."""
    rows, exits = list(rows), []
    for side, end in (("top", 0), ("bottom", -1)):
        if len(rows) > 1 and ALONE.fullmatch(rows[end].text):
            row = rows.pop(end)
            at, starts = letter_starts(row.text)[0], letter_starts(rows[end].text)
            exits.append(Exit(side, starts.index(at) if at in starts else None, row, at))
    [(width, _)] = Counter(len(letters(row.text)) for row in rows).most_common(1)
    for lane, row in enumerate(rows):
        starts = letter_starts(row.text)
        if len(starts) <= width or len(row.text) > 200:
            continue
        has_one_more = len(starts) == width + 1
        if (arrow := _RIGHT.search(row.text)) or (has_one_more and row.text[starts[-1]] == "K"):
            at = max(arrow.start(), starts[width]) if arrow else starts[-1]
            rows[lane] = row.part(0, at)
            exits.append(Exit("right", lane, row, at))
        elif _LEFT.match(row.text) or (has_one_more and row.text[starts[0]] == "K"):
            arrow = _LEFT.match(row.text)
            rows[lane] = row.part(min(arrow.end(), starts[-width]) if arrow else starts[0] + 1)
            exits.append(Exit("left", lane, row, starts[0]))
    exits = exits or _gaps_in_frame(rows)
    if len(exits) > 1:
        raise exits[1].row.error("a second exit; a board has one", exits[1].at)
    return rows, exits[0] if exits else None


def _gaps_in_frame(rows: list[Row]) -> list[Exit]:
    """The exits that a frame shows: where the rows stand between bars, one that lacks a bar."""
    gaps = []
    for side, end in (("left", 0), ("right", -1)):
        lanes = [lane for lane, row in enumerate(rows) if row.text.strip()[end] != "|"]
        if len(lanes) == 1 < len(rows) - 1:
            row = rows[lanes[0]]
            gaps.append(Exit(side, lanes[0], row, letter_starts(row.text)[end]))
    return gaps


def board_keys(rows: list[Row], exit: Exit | None = None) -> Keys:
    """A board's keys. The red car lies along the exit's row, and has one of the usual names."""
    rows, note = _with_empty_squares(rows)
    grid = [cells_of(row.text, red="x") for row in rows]
    check_rectangle(rows, grid)
    keys: dict[str, object] = {"kind": "rush", "board": rows, "note": note}
    if exit:
        red = _car_at(exit, grid)
        keys |= {"red": red, "exit": exit.side}
    else:
        red = _car_in_the_middle(rows, grid)
        keys |= {"red": red} if red else {}
    if red.islower() and red != "x" and "".join(grid).islower() and _is_one_car("x", grid):
        problem = "x may be a car or a wall; write the red car as X, and a wall as #"
        raise _error_at("x", rows, grid, problem)
    return keys


def _with_empty_squares(rows: list[Row]) -> tuple[list[Row], str]:
    """The rows with '.' for the empty squares, and a note if a car had to be renamed.

    Only one mark stands for empty squares. So beside '.', o is a car if it has a car's shape.
    """
    marks = "".join([row.text for row in rows])
    if "-" in marks and not re.search(r"[.o_0]", marks):
        return [row.rewritten(row.text.replace("-", HOLE)) for row in rows], ""
    if HOLE in marks and "o" in marks and _is_one_car("o", grid := [letters(r.text) for r in rows]):
        if not marks.islower():
            raise _error_at("o", rows, grid, "o may be a car or empty squares; write O or '.'")
        return [row.rewritten(row.text.replace("o", "O")) for row in rows], "Car o is called O."
    return rows, ""


def _car_in_the_middle(rows: list[Row], grid: list[str]) -> str:
    """The red car of a board with no marked exit, or "" if no car lies in the middle row."""
    lane, marks = grid[middle_row(len(grid))], "".join(grid)
    red = _named_car(lane, grid)
    lying = red or "".join(cars_along(lane.replace("x", HOLE))[-1:])
    for name in "X" if red else "XAa":
        if lying not in ("", name) and marks.count(name) > 1:
            problem = (
                f"the red car may be {name}, by its name, or {lying}, which lies in the middle "
                "row; mark the exit with > at the end of the red car's row"
            )
            raise _error_at(name, rows, grid, problem)
    if not red and marks.count("X") > 1:
        problem = "X is off the middle row; if it is the red car, mark its exit with >"
        raise _error_at("X", rows, grid, problem)
    return red


def _car_at(exit: Exit, grid: list[str]) -> str:
    lanes = grid if exit.side in ("right", "left") else list(map("".join, zip(*grid, strict=True)))
    lanes = lanes if exit.lane is None else lanes[exit.lane : exit.lane + 1]
    lane = HOLE.join(lanes)[:: 1 if exit.side in ("right", "bottom") else -1]
    if exit.row.text[exit.at] == "K" and "P" in "".join(grid):  # files that have K always have P
        red = "P" if "P" in cars_along(lane) else ""
    else:
        cars = cars_along(lane.replace("x", HOLE))
        red = _named_car(lane, grid) or "".join(cars[-1:] if len(lanes) == 1 else [])
    if not red:
        raise exit.row.error("the red car does not lie in line with this exit", exit.at)
    return red


def _named_car(lane: str, grid: list[str]) -> str:
    """The car in the row that has a red car's name.

    An x is a wall beside a red A or X, as in databases, and where it makes no car.
    """
    others = named_car(lane.replace("x", HOLE))
    if "xx" in lane and _is_one_car("x", grid) and others not in ("A", "X"):
        return named_car(lane)
    return others


def _is_one_car(mark: str, grid: list[str]) -> bool:
    count = sum(row.count(mark) for row in grid)
    lanes = [*grid, *map("".join, zip(*grid, strict=False))] if 1 < count < 4 else []
    return any(mark * count in lane for lane in lanes)


def _error_at(mark: str, rows: list[Row], grid: list[str], problem: str) -> Exception:
    row, line = next((row, line) for row, line in zip(rows, grid, strict=True) if mark in line)
    return cell_error(row, line.index(mark), problem)
