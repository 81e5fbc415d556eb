"""Sokoban: push every box onto a goal. No box is pushed to where it could never reach one."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from plywave.native.fields import copy_state, get_field, set_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.document import Document
from plywave.puzzles.errors import quote
from plywave.puzzles.grids import WAYS, Square, flood, squares_with, step
from plywave.puzzles.kernel_base import Numbers, TableKernel, Words, words
from plywave.puzzles.packing import Packing
from plywave.puzzles.protocol import Cell, Kernel, Move, Picture, Puzzle, State

MARKS = "#@+$*. -_"
MAX_SIDE, MAX_FLOOR = 100, 1024


class Position(NamedTuple):
    player: Square
    boxes: frozenset[Square]


class Sokoban(Puzzle[Position]):
    kind = "sokoban"
    keys = ("metric", "board")
    metrics: ClassVar = {"push": "a box, one square", "move": "the player, one square"}
    separator = ""

    def __init__(self, lines: list[str], floor: set[Square], metric: str) -> None:
        self.name = "Sokoban"
        self._lines, self.floor = lines, floor
        self.metric = self.unit = metric
        self.goals = frozenset(squares_with(".*+", lines)) & floor
        self.start = Position(
            squares_with("@+", lines)[0], frozenset(squares_with("$*", lines)) & floor
        )
        self.live = self._squares_that_lead_to_a_goal()
        if stuck := sorted(self.start.boxes - self.live):
            row, column = stuck[0]
            self.hopeless = f"the box at row {row + 1}, column {column + 1} can never reach a goal"
        self.cells = {square: number for number, square in enumerate(sorted(floor))}
        self.box_squares = sorted(self.live | self.start.boxes)
        self.packing = Packing([len(floor), *[2] * len(self.box_squares)])
        self.words = self.packing.words
        self.max_moves = 4 * len(self.start.boxes) if metric == "push" else 4

    @classmethod
    def read(cls, document: Document) -> Self:
        rows = document.picture("board")
        if max(len(rows), *(len(row.text) for row in rows)) > MAX_SIDE:
            raise rows[0].error(f"a level may be at most {MAX_SIDE} squares wide and high")
        for row in rows:
            for mark in (mark for mark in row.text if mark not in MARKS):
                raise row.error(f"{quote(mark)} is not one of Sokoban's marks, {MARKS!r}")
        lines = [row.text.replace("-", " ").replace("_", " ") for row in rows]
        players = squares_with("@+", lines)
        if len(players) != 1:
            place = rows[players[-1][0] if players else 0]
            raise place.error(f"a level needs one player, '@' or '+', but this has {len(players)}")
        drawn, walls = set(squares_with(MARKS, lines)), set(squares_with("#", lines))
        for square in flood(players[0], "udlr", set(squares_with(" .$", lines)).__contains__):
            if any(step(square, way) not in drawn for way in WAYS):
                raise rows[square[0]].error(
                    f"the walls have a gap at column {square[1] + 1}; leading spaces matter"
                )
        floor = set(
            flood(players[0], "udlr", (drawn - walls).__contains__)
        )  # the rest is decoration
        if len(floor) > MAX_FLOOR:
            raise rows[0].error(f"the floor has {len(floor):,} squares; the limit is {MAX_FLOOR:,}")
        puzzle = cls(lines, floor, document.choice("metric", cls.metrics, "push"))
        if len(puzzle.start.boxes) != len(puzzle.goals):
            raise rows[0].error(
                f"boxes and goals must be equally many, but the player's part of the level has "
                f"{len(puzzle.start.boxes)} and {len(puzzle.goals)}"
            )
        return puzzle

    def fields(self) -> dict[str, Any]:
        return {"metric": self.metric, "board": "".join(f"{line}\n" for line in self._lines)}

    def moves(self, position: Position) -> Iterator[Move[Position]]:
        """By pushes, a move is a shortest walk and then one push."""
        boxes = position.boxes
        walks = self._walks(position) if self.metric == "push" else {position.player: ""}
        for square, walk in sorted(walks.items()):
            for way in WAYS:
                ahead = step(square, way)
                if ahead in boxes and (beyond := step(ahead, way)) in self.live - boxes:
                    yield Move(walk + way.upper(), 1, Position(ahead, boxes ^ {ahead, beyond}))
                elif self.metric == "move" and ahead in self.floor and ahead not in boxes:
                    yield Move(way, 1, Position(ahead, boxes))

    def is_goal(self, position: Position) -> bool:
        return position.boxes == self.goals

    def encode(self, position: Position) -> State:
        player = min(self._walks(position)) if self.metric == "push" else position.player
        return self._pack(self.cells[player], position.boxes)

    def draw(self, position: Position) -> Picture:
        picture = [[Cell(mark) for mark in line] for line in self._lines]
        for row, column in self.floor:
            on_goal = (row, column) in self.goals
            if (row, column) in position.boxes:
                picture[row][column] = Cell("$*"[on_goal], 3 - on_goal)
            elif (row, column) == position.player:
                picture[row][column] = Cell("@+"[on_goal], 0)
            else:
                picture[row][column] = Cell(" ."[on_goal])
        return picture

    def kernel(self) -> Kernel:
        # For each cell, and one that stands for every wall: its neighbours, its field, and if live.
        wall = len(self.cells)
        field_of = {square: field for field, square in enumerate(self.box_squares, 1)}
        cells = [
            [
                *(self.cells.get(step(s, way), wall) for way in WAYS),
                field_of.get(s, 0),
                s in self.live,
            ]
            for s in self.cells
        ]
        table = np.array([*cells, [wall] * 4 + [0, 0]], np.int64)
        tables = words(self.packing.fields), table, int(self.metric == "push")
        goal, mask = self._pack(0, self.goals), self._pack(0, frozenset(self.box_squares))
        return TableKernel(_push, tables, self.max_moves, goal, 3 * len(table), mask)

    def _pack(self, player: int, boxes: frozenset[Square]) -> State:
        return self.packing.pack([player, *(square in boxes for square in self.box_squares)])

    def _walks(self, position: Position) -> dict[Square, str]:
        return flood(position.player, "udlr", (self.floor - position.boxes).__contains__)

    def _squares_that_lead_to_a_goal(self) -> set[Square]:
        """Pull a lone box away from the goals in every way."""
        live, queue = set(self.goals), list(self.goals)
        for square in queue:
            for way in WAYS:
                before = step(square, way)
                if before not in live and {before, step(before, way)} <= self.floor:
                    live.add(before)
                    queue.append(before)
        return live


_FIELD, _IS_LIVE = 4, 5
_BLOCKED = 2**62  # a mark that no flood's own reaches


@helper
def _flood(cells: Numbers, marks: Numbers, queue: Numbers, start: int, mark: int) -> int:
    """Fill `queue` with the cells that can be walked to, the lowest first, and count them."""
    marks[start], queue[0] = mark, start
    done, found, lowest = 0, 1, 0
    while done < found:
        for way in range(4):
            queue[found] = beside = cells[queue[done], way]
            found += marks[beside] < mark
            marks[beside] = max(marks[beside], mark)
        lowest = done if queue[done] < queue[lowest] else lowest
        done += 1
    queue[0], queue[lowest] = queue[lowest], queue[0]
    return found


@kernel("u8[:, :], u8[:, :], i8[:, :], i8, i8[:], u8[:, :], i8[:]")
def _push(
    states: Words,
    fields: Words,
    cells: Numbers,
    by_pushes: int,
    scratch: Numbers,
    out: Words,
    ends: Numbers,
) -> int:
    size = len(cells)
    marks, reach, spare = scratch[:size], scratch[size : 2 * size], scratch[2 * size :]
    marks[size - 1] = _BLOCKED
    made = mark = 0
    for i in range(len(states)):
        for cell in range(size - 1):
            field = cells[cell, _FIELD]
            marks[cell] = _BLOCKED * (field > 0) * get_field(states, i, fields, field)
        reach[0], mark = get_field(states, i, fields, 0), 1
        for place in range(_flood(cells, marks, reach, reach[0], mark) if by_pushes else 1):
            for way in range(4):
                player = ahead = cells[reach[place], way]
                beyond = cells[ahead, way]
                if marks[ahead] != _BLOCKED:
                    if by_pushes:
                        continue
                    copy_state(states, i, out, made)
                elif cells[beyond, _IS_LIVE] and marks[beyond] != _BLOCKED:
                    copy_state(states, i, out, made)
                    set_field(out, made, fields, cells[ahead, _FIELD], 0)
                    set_field(out, made, fields, cells[beyond, _FIELD], 1)
                    if by_pushes:
                        marks[beyond], mark = _BLOCKED, mark + 1
                        _flood(cells, marks, spare, ahead, mark)
                        marks[ahead], marks[beyond], player = _BLOCKED, 0, spare[0]
                else:
                    continue
                set_field(out, made, fields, 0, player)
                made += 1
        ends[i] = made
    return made
