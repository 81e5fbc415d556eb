"""Compiled pushes where the board and the state each fit in one word.

A successor's bitboard is its parent's with two bits changed, so only parents are unpacked.
"""

from typing import Any

import numpy as np

from plywave.native.bits import trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.sokoban.level import Level
from plywave.puzzles.families.sokoban.walks import LANES, Walks, flood_one_word
from plywave.puzzles.model.kernels import Numbers, Words, word_array
from plywave.puzzles.model.squares import WAYS, step

# The table `squares` has 64 rows, which are looked up in three ways. By a bit of the bitboard: the
# first four columns are what a push from there changes in the state, by way, and _CELL is the
# cell's number. By a bit of the state: _BOX is that box's bit of the bitboard. By a cell's number:
# _PLAYER is its bit of the bitboard.
_CELL, _BOX, _PLAYER, _COLUMNS = 4, 5, 6, 8
_NONE, _ONE = np.uint64(0), np.uint64(1)


def small_tables(level: Level, walks: Walks) -> tuple[object, ...]:
    squares, pushable = [[0] * _COLUMNS for _ in range(64)], [0] * len(WAYS)
    for square, cell in level.cells.items():
        squares[walks.bits[square]][_CELL], squares[cell][_PLAYER] = cell, 1 << walks.bits[square]
    for box, bit in level.box_bits.items():
        squares[bit][_BOX] = 1 << walks.bits[box]
        for way, (name, (down, right)) in enumerate(WAYS.items()):
            to = step(box, name)
            if to in level.live and (box[0] - down, box[1] - right) in level.cells:
                squares[walks.bits[box]][way] = 1 << bit | 1 << level.box_bits[to]
                pushable[way] |= 1 << walks.bits[box]
    return walks.board, walks.width, level.player_mask, word_array(squares), word_array(pushable)


@helper
def _shifted(bits: Any, way: int, width: Any) -> Any:
    """A bitboard with each square moved one step. The ways are up, down, left and right."""
    by = width if way < 2 else _ONE
    return bits << by if way & 1 else bits >> by


@kernel("u8[:, :], u8[:, :], u8, u8, u8[:, :], u8[:], i8[:, :], u8[:, :], i8[:]")
def push_in_one_word(
    states: Words,
    board: Words,
    width: Any,
    player_mask: Any,
    squares: Words,
    pushable: Words,  # by way: the squares from which a box can be pushed, if no other is near
    scratch: Numbers,  # four rows, each with room for the successors of all lanes
    out: Words,
    ends: Numbers,
) -> int:
    """Write the successors of `states`, with their players settled, and return their number."""
    lanes = scratch.view(np.uint64)
    area, free, next_area, next_free = lanes[0], lanes[1], lanes[2], lanes[3]
    floor, made = board[0, 0], 0
    for first in range(0, len(states), LANES):
        some, after = states[first : first + LANES], out[made:]
        for lane in range(len(some)):
            left, is_free = some[lane, 0] & ~player_mask, floor
            while left:
                is_free ^= squares[np.uint64(trailing_zeros(left)), _BOX]
                left &= left - _ONE
            area[lane], free[lane] = squares[some[lane, 0] & player_mask, _PLAYER], is_free
        flood_one_word(area[: len(some)], free, board, width)

        count = _NONE
        for lane in range(len(some)):
            state, reached, is_free = some[lane, 0] & ~player_mask, area[lane], free[lane]
            for way in range(4):
                able = pushable[way] & ~is_free & _shifted(reached, way, width)
                able &= _shifted(is_free, way ^ 1, width)
                while able:
                    box = able & ~able + _ONE
                    after[count, 0] = state ^ squares[np.uint64(trailing_zeros(able)), way]
                    next_area[count] = box
                    next_free[count] = is_free ^ box ^ _shifted(box, way, width)
                    able ^= box
                    count += _ONE
            ends[first + lane] = made + np.int64(count)

        total: Any = np.int64(count)
        for at in range(0, total, LANES):
            flood_one_word(next_area[at : min(at + LANES, total)], next_free[at:], board, width)
        for at in range(total):
            after[at, 0] |= squares[np.uint64(trailing_zeros(next_area[at])), _CELL]
        made += total
    return made
