"""The exit and the red car of a Rush Hour board, as other programs write them."""

import re
from collections import Counter
from typing import NamedTuple

from plywave.common.wording import quote
from plywave.formats.entries import Keys, note_key
from plywave.puzzles.families.blocks.red_car import cars_along, cells_of, middle_row, named_car
from plywave.puzzles.syntax.grids import HOLE, check_rectangle, letter_starts, letters
from plywave.puzzles.syntax.rows import Row

ARROW_RIGHT = re.compile(r"(?i)([-=]{0,3}>|<[-=]{1,3}|\u2192)(\s*(exit|out))?\s*$|\sexit\s*$")
ARROW_LEFT = re.compile(r"\s*(<[-=]{0,3}|\u2190)")
ALONE = re.compile(r"[\s,;|]*[K^v][\s,;|]*")  # an exit above or below the grid
_SLIP = re.compile(r"""[^\w\s.#*,;|"-]""")


class Exit(NamedTuple):
    side: str
    lane: int | None  # the row or the column, if that can be told
    row: Row
    at: int  # the index of its mark in the row


def cut_exit(rows: list[Row], width: int = 0) -> tuple[list[Row], Exit | None]:
    """The rows without the mark of the exit. `width` is the board's, if the file gives it."""
    rows, exits = list(rows), []
    for side, end in (("top", 0), ("bottom", -1)):
        if len(rows) > 1 and ALONE.fullmatch(rows[end].text):
            row = rows.pop(end)
            at, starts = letter_starts(row.text)[0], letter_starts(rows[end].text)
            exits.append(Exit(side, starts.index(at) if at in starts else None, row, at))
    width = width or Counter(len(letters(row.text)) for row in rows).most_common(1)[0][0]
    for lane, row in enumerate(rows):
        starts, has_one_more = letter_starts(row.text), len(letters(row.text)) == width + 1
        arrow = ARROW_RIGHT.search(row.text)
        if arrow or (has_one_more and row.text[starts[-1]] == "K"):
            at = arrow.start() if arrow else starts[-1]
            rows[lane] = row.part(0, at)
            exits.append(Exit("right", lane, row, at))
        elif (arrow := ARROW_LEFT.match(row.text)) or (has_one_more and row.text[starts[0]] == "K"):
            rows[lane] = row.part(arrow.end() if arrow else starts[0] + 1)
            exits.append(Exit("left", lane, row, starts[0]))
    if len(exits) > 1:
        raise exits[1].row.error("a second exit; a board has one", exits[1].at)
    return rows, exits[0] if exits else None


def board_keys(rows: list[Row], exit: Exit | None = None) -> Keys:
    """The red car is the one that lies along the exit's row, and has one of the usual names."""
    marks, note = "".join([row.text for row in rows]), ""
    if "-" in marks and not re.search(r"[.o_0]", marks):
        rows = [row.rewritten(row.text.replace("-", HOLE)) for row in rows]
    elif marks.islower() and HOLE in marks and _is_one_car("o", [letters(r.text) for r in rows]):
        rows = [row.rewritten(row.text.replace("o", "O")) for row in rows]
        note = "Beside '.' for an empty square, o was read as a car, and is called O."
    for row in rows:
        if (slip := _SLIP.search(row.text)) and marks.count(slip[0]) == 1:
            raise row.error(f"{quote(slip[0])} is neither a car nor an empty square", slip.start())
    grid = [cells_of(row.text, red="x") for row in rows]
    check_rectangle(rows, grid)
    keys = {"kind": "rush", "board": rows, **note_key(note)}
    if not exit:
        red = _named_car(grid[middle_row(len(grid))], grid)
        return keys | ({"red": red} if red else {})
    lanes = grid if exit.side in ("right", "left") else list(map("".join, zip(*grid, strict=True)))
    lanes = lanes if exit.lane is None else lanes[exit.lane : exit.lane + 1]
    lane = HOLE.join(lanes)[:: 1 if exit.side in ("right", "bottom") else -1]
    cars = cars_along(lane)
    if exit.row.text[exit.at] == "K" and "P" in marks:  # the files that have K always have P
        red = "P" if "P" in cars else ""
    else:
        red = _named_car(lane, grid) or "".join(cars_along(lane.replace("x", HOLE))[-1:])
    if not red:
        raise exit.row.error("the red car does not lie in line with this exit", exit.at)
    return keys | {"red": red, "exit": exit.side}


def _named_car(lane: str, grid: list[str]) -> str:
    """An x is a wall beside a red A or X, as in databases, and where it makes no car."""
    others = named_car(lane.replace("x", HOLE))
    if "xx" in lane and _is_one_car("x", grid) and others not in ("A", "X"):
        return named_car(lane)
    return others


def _is_one_car(mark: str, grid: list[str]) -> bool:
    count = sum(row.count(mark) for row in grid)
    lanes = [*grid, *map("".join, zip(*grid, strict=False))] if 1 < count < 4 else []
    return any(mark * count in lane for lane in lanes)
