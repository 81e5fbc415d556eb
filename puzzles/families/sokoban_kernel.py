"""Sokoban's compiled rules: pushes, and the pulls that undo them."""

from typing import TYPE_CHECKING

import numpy as np

from plywave.native.fields import copy_state, get_field, set_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.grids import WAYS, step
from plywave.puzzles.model.kernel_base import Numbers, TableKernel, Words, words

if TYPE_CHECKING:
    from plywave.puzzles.families.sokoban import Sokoban

_FIELD, _IS_LIVE = 4, 5
_BLOCKED = 2**62  # a mark that no flood's own reaches


def cell_table(level: "Sokoban") -> Numbers:
    """For each cell, and one that stands for every wall: its neighbours, its field, and if live."""
    wall = len(level.cells)
    field_of = {square: field for field, square in enumerate(level.box_squares, 1)}
    cells = [
        [
            *(level.cells.get(step(s, way), wall) for way in WAYS),
            field_of.get(s, 0),
            s in level.live,
        ]
        for s in level.cells
    ]
    return np.array([*cells, [wall] * 4 + [0, 0]], np.int64)


class SokobanKernel(TableKernel):
    def __init__(self, level: "Sokoban", backwards: bool) -> None:
        self._fields, self._cells = words(level.packing.fields), cell_table(level)
        self._by_pushes = level.metric == "push"
        tables = self._fields, self._cells, int(self._by_pushes)
        goal, mask = level.pack(0, level.targets), level.pack(0, frozenset(level.box_squares))
        most = level.max_moves * (2 if backwards and not self._by_pushes else 1)
        super().__init__(
            _pull if backwards else _push, tables, most, goal, 3 * len(self._cells), mask
        )

    def settle_player(self, states: Words) -> None:
        if self._by_pushes:
            _settle(states, self._fields, self._cells, np.zeros(self._scratch, np.int64))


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
        field = cells[cell, _FIELD]
        marks[cell] = _BLOCKED * (field > 0) * get_field(states, row, fields, field)
    marks[len(cells) - 1] = _BLOCKED


@kernel("u8[:, :], u8[:, :], i8[:, :], i8[:]")
def _settle(states: Words, fields: Words, cells: Numbers, scratch: Numbers) -> None:
    marks, reach = scratch[: len(cells)], scratch[len(cells) :]
    for i in range(len(states)):
        _mark_boxes(states, i, fields, cells, marks)
        _flood(cells, marks, reach, get_field(states, i, fields, 0), 1)
        set_field(states, i, fields, 0, reach[0])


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
    made = 0
    for i in range(len(states)):
        _mark_boxes(states, i, fields, cells, marks)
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


@kernel("u8[:, :], u8[:, :], i8[:, :], i8, i8[:], u8[:, :], i8[:]")
def _pull(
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
    made = 0
    for i in range(len(states)):
        _mark_boxes(states, i, fields, cells, marks)
        reach[0], mark = get_field(states, i, fields, 0), 1
        for place in range(_flood(cells, marks, reach, reach[0], mark) if by_pushes else 1):
            here = reach[place]
            for way in range(4):
                box, player = cells[here, way], cells[here, way ^ 1]
                if marks[player] == _BLOCKED:
                    continue
                if not by_pushes:
                    copy_state(states, i, out, made)
                    set_field(out, made, fields, 0, player)
                    made += 1
                if marks[box] != _BLOCKED or not (cells[box, _IS_LIVE] and cells[here, _FIELD]):
                    continue
                copy_state(states, i, out, made)
                set_field(out, made, fields, cells[box, _FIELD], 0)
                set_field(out, made, fields, cells[here, _FIELD], 1)
                if by_pushes:
                    marks[here], marks[box], mark = _BLOCKED, 0, mark + 1
                    _flood(cells, marks, spare, player, mark)
                    marks[here], marks[box], player = 0, _BLOCKED, spare[0]
                set_field(out, made, fields, 0, player)
                made += 1
        ends[i] = made
    return made
