"""Where the player can walk. Many states are flooded side by side, each as a bitboard.

A bitboard has a bit for each square of the smallest rectangle round the floor, in reading order.
The states lie in *lanes*, so that the compiler floods several with each vector instruction.
"""

from typing import Any

import numpy as np

from plywave.native.bits import trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.sokoban.level import Level
from plywave.puzzles.model.kernels import Words, word_array
from plywave.puzzles.model.squares import Square

_LANES = 64
_FLOOR, _NOT_LEFTMOST, _NOT_RIGHTMOST = range(3)
_NONE, _ONE, _SIX, _LAST = (np.uint64(number) for number in (0, 1, 6, 63))
_NO_AREAS = np.empty((0, 0), np.uint64)


class Walks:
    def __init__(self, level: Level) -> None:
        (top, *_, bottom), (left, *_, right) = (sorted(2 * axis) for axis in zip(*level.floor))  # noqa: B905
        width = right - left + 1
        self._words = -(-(bottom - top + 1) * width // 64)
        self._margin = width // 64 + 1  # words of zeros before and after a bitboard
        self.bits: dict[Square, int] = {
            (row, column): (row - top) * width + column - left for row, column in level.cells
        }
        masks = [
            sum(1 << bit for (_, column), bit in self.bits.items() if column != edge)
            for edge in (None, left, right)
        ]
        board = [[mask >> 64 * word & 2**64 - 1 for word in range(self._words)] for mask in masks]
        boxes, cells = (
            np.zeros(64 * level.packing.words, np.uint64),
            np.zeros(64 * self._words, np.uint64),
        )
        boxes[list(level.box_bits.values())] = [self.bits[square] for square in level.box_bits]
        players = word_array(list(self.bits.values()))
        cells[players] = range(len(players))
        self._tables = word_array(board), width, level.player_mask, boxes, players, cells

    def areas(self, states: Words, may_walk: bool) -> Words:
        """For each state, the bitboard of the squares that the player can get to."""
        areas = np.empty((len(states), self._words), np.uint64)
        _flood(states, *self._tables, int(may_walk), self._lanes(), areas)
        return areas

    def settle(self, states: Words) -> None:
        """Move each player to the first square that can be walked to."""
        _flood(states, *self._tables, 1, self._lanes(), _NO_AREAS)

    def _lanes(self) -> Words:
        return np.zeros((3, self._words + 2 * self._margin, _LANES), np.uint64)


@helper
def _flood_one_word(area: Words, free: Words, board: Words, width: Any) -> None:
    not_leftmost, not_rightmost = board[_NOT_LEFTMOST, 0], board[_NOT_RIGHTMOST, 0]
    grown = _ONE
    while grown:
        grown = _NONE
        for lane in range(len(area)):
            now = before = area[lane]
            for _ in range(4):
                before = now
                sideways = now << _ONE & not_leftmost | now >> _ONE & not_rightmost
                now |= (sideways | now << width | now >> width) & free[lane]
            area[lane] = now
            grown |= now ^ before


@helper
def _spread(area: Words, wider: Words, free: Words, board: Words, width: int, lanes: int) -> Any:
    """Write to `wider` where one more step leads. Returns 0 if that is nowhere new."""
    whole, part, grown = width >> 6, np.uint64(width & 63), _NONE
    for word in range(board.shape[1]):
        at = word + whole + 1
        not_leftmost, not_rightmost = board[_NOT_LEFTMOST, word], board[_NOT_RIGHTMOST, word]
        now, before, after, may, out = area[at], area[at - 1], area[at + 1], free[at], wider[at]
        above, over = area[at - whole], area[at - whole - 1]
        below, under = area[at + whole], area[at + whole + 1]
        for lane in range(lanes):
            right = (now[lane] << _ONE | before[lane] >> _LAST) & not_leftmost
            left = (now[lane] >> _ONE | after[lane] << _LAST) & not_rightmost
            down = above[lane] << part | over[lane] >> _ONE >> _LAST - part
            up = below[lane] >> part | under[lane] << _ONE << _LAST - part
            fresh = (right | left | down | up) & may[lane] & ~now[lane]
            out[lane] = now[lane] | fresh
            grown |= fresh
    return grown


@kernel("u8[:, :], u8[:, :], i8, u8, u8[:], u8[:], u8[:], i8, u8[:, :, :], u8[:, :]")
def _flood(
    states: Words,
    board: Words,
    width: int,
    player_mask: Any,
    boxes: Words,  # for each bit of a state: its box's bit of the board
    players: Words,  # for each cell: its bit of the board
    cells: Words,  # and the reverse
    may_walk: int,
    scratch: Words,
    areas: Words,  # if it is empty, the players are settled instead
) -> None:
    area, wider, free = scratch[0], scratch[1], scratch[2]
    words, last, margin = board.shape[1], states.shape[1] - 1, np.uint64((width >> 6) + 1)
    for first in range(0, len(states), _LANES):
        some = states[first : first + _LANES]
        for word in range(words):
            for lane in range(len(some)):
                area[margin + np.uint64(word), lane] = 0
                free[margin + np.uint64(word), lane] = board[_FLOOR, word]
        for lane in range(len(some)):
            bit = players[some[lane, np.uint64(last)] & player_mask]
            area[margin + (bit >> _SIX), lane] = _ONE << (bit & _LAST)
        for word in range(last + 1):
            own, box_mask = boxes[64 * word :], ~player_mask if word == last else ~_NONE
            for lane in range(len(some)):
                left = some[lane, word] & box_mask
                while left:
                    bit = own[np.uint64(trailing_zeros(left))]
                    free[margin + (bit >> _SIX), lane] ^= _ONE << (bit & _LAST)
                    left &= left - _ONE

        if may_walk and words == 1 and width < 64:
            _flood_one_word(area[1][: len(some)], free[1], board, np.uint64(width))
        elif may_walk:
            while _spread(area, wider, free, board, width, len(some)):
                _spread(wider, area, free, board, width, len(some))

        for word in range(words - 1, -1, -1):
            reached, own = area[margin + np.uint64(word)], cells[64 * word :]
            for lane in range(len(some)):
                if len(areas):
                    areas[first + lane, word] = reached[lane]
                elif reached[lane]:
                    player = own[np.uint64(trailing_zeros(reached[lane]))]
                    some[lane, np.uint64(last)] = (
                        some[lane, np.uint64(last)] & ~player_mask | player
                    )
