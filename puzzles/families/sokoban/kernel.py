"""Sokoban's compiled rules: pushes, and the pulls that undo them."""

import numpy as np

from plywave.native.fields import copy_state, get_field, set_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.sokoban.level import Level
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.squares import WAYS, step

FIELD, IS_LIVE = 4, 5  # the columns of `cell_table` after the four neighbours
_BLOCKED = 2**62  # marks a wall or a box; higher than any flood's mark


def cell_table(level: Level) -> Numbers:
    """A row for each cell, and one for all walls: its neighbours, its field, and if it is live."""
    wall = len(level.cells)
    cells = []
    for square in level.cells:
        beside = [level.cells.get(step(square, way), wall) for way in WAYS]
        cells.append([*beside, level.box_fields.get(square, 0), square in level.live])
    return np.array([*cells, [wall] * 4 + [0, 0]], np.int64)


class SokobanKernel(TableKernel):
    def __init__(self, level: Level, by_pushes: bool, max_moves: int, backwards: bool) -> None:
        self._fields, self._cells = word_array(level.packing.fields), cell_table(level)
        self._by_pushes = by_pushes
        tables = self._fields, self._cells, int(by_pushes), int(backwards)
        goal, mask = level.pack(0, level.targets), level.pack(0, frozenset(level.box_fields))
        most = 2 * max_moves if backwards and not by_pushes else max_moves
        super().__init__(_push_or_pull, tables, most, goal, mask, scratch=[3 * len(self._cells)])

    def settle_player(self, states: Words) -> None:
        if self._by_pushes:
            _settle(states, self._fields, self._cells, np.zeros(3 * len(self._cells), np.int64))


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


@helper
def _mark_boxes(states: Words, row: int, fields: Words, cells: Numbers, marks: Numbers) -> None:
    for cell in range(len(cells) - 1):
        field = cells[cell, FIELD]
        marks[cell] = _BLOCKED * (field > 0) * get_field(states, row, fields, field)  # no branch
    marks[len(cells) - 1] = _BLOCKED


@kernel("u8[:, :], u8[:, :], i8[:, :], i8[:]")
def _settle(states: Words, fields: Words, cells: Numbers, scratch: Numbers) -> None:
    marks, reach = scratch[: len(cells)], scratch[len(cells) :]
    for i in range(len(states)):
        _mark_boxes(states, i, fields, cells, marks)
        _flood(cells, marks, reach, get_field(states, i, fields, 0), 1)
        set_field(states, i, fields, 0, reach[0])


@kernel("u8[:, :], u8[:, :], i8[:, :], i8, i8, i8[:], u8[:, :], i8[:]")
def _push_or_pull(
    states: Words,
    fields: Words,
    cells: Numbers,
    by_pushes: int,
    backwards: int,
    scratch: Numbers,
    out: Words,
    ends: Numbers,
) -> int:
    size = len(cells)
    marks, reach, spare = scratch[:size], scratch[size : 2 * size], scratch[2 * size :]
    made = 0
    for i in range(len(states)):
        _mark_boxes(states, i, fields, cells, marks)
        reach[0], mark = get_field(states, i, fields, 0), 1
        for place in range(_flood(cells, marks, reach, reach[0], mark) if by_pushes else 1):
            here = reach[place]
            for way in range(4):
                box = cells[here, way]
                player = cells[here, way ^ 1] if backwards else box  # where the player ends
                if not by_pushes and marks[player] != _BLOCKED:
                    copy_state(states, i, out, made)
                    set_field(out, made, fields, 0, player)
                    made += 1
                if marks[box] != _BLOCKED:
                    continue
                target = here if backwards else cells[box, way]  # where the box ends
                if backwards:
                    is_open = marks[player] != _BLOCKED and cells[target, FIELD] > 0
                else:
                    is_open = marks[target] != _BLOCKED
                # A push must end on a live square, so the pull that undoes it starts on one.
                if not (is_open and cells[box if backwards else target, IS_LIVE]):
                    continue
                copy_state(states, i, out, made)
                set_field(out, made, fields, cells[box, FIELD], 0)
                set_field(out, made, fields, cells[target, FIELD], 1)
                if by_pushes:
                    marks[target], marks[box], mark = _BLOCKED, 0, mark + 1
                    _flood(cells, marks, spare, player, mark)
                    marks[target], marks[box], player = 0, _BLOCKED, spare[0]
                set_field(out, made, fields, 0, player)
                made += 1
        ends[i] = made
    return made
