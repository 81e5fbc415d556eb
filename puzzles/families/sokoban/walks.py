"""Where the player can walk. Many states are flooded side by side, each as a bitboard.

A bitboard has a bit for each square of the smallest rectangle round the floor, in reading order.
The states lie in *lanes*, so that the compiler floods several with each vector instruction.
"""

from functools import cached_property
from typing import Any

import numpy as np

from plywave.native.bits import trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.sokoban.level import Level
from plywave.puzzles.model.kernels import Words, word_array
from plywave.puzzles.model.squares import Square

LANES = 64
_FLOOR, _NOT_LEFTMOST, _NOT_RIGHTMOST = range(3)
_NONE, _ONE, _SIX, _LAST = (np.uint64(number) for number in (0, 1, 6, 63))
_NO_AREAS = np.empty((0, 0), np.uint64)


class Walks:
    def __init__(self, level: Level) -> None:
        rows, columns = zip(*level.floor, strict=True)
        top, left, right = min(rows), min(columns), max(columns)
        self.width = width = right - left + 1
        self.words = -(-(max(rows) - top + 1) * width // 64)
        self.bits: dict[Square, int] = {
            (row, column): (row - top) * width + column - left for row, column in level.cells
        }
        masks = [
            sum(1 << bit for (_, column), bit in self.bits.items() if column != edge)
            for edge in (None, left, right)
        ]
        self.board = word_array(
            [[mask >> 64 * word & 2**64 - 1 for word in range(self.words)] for mask in masks]
        )
        self._level = level

    @cached_property
    def _tables(self) -> tuple[Words, int, Any, Words, Words, Words]:
        stretches: dict[tuple[int, int, int], list[int]] = {}
        for square, bit in self._level.box_bits.items():
            source, target = divmod(bit, 64), divmod(self.bits[square], 64)
            key = source[0], target[0], target[1] - source[1]
            stretch = stretches.setdefault(key, [*source, 0, *target])
            stretch[2] |= 1 << source[1] - stretch[1]
        players, cells = word_array(list(self.bits.values())), np.zeros(64 * self.words, np.uint64)
        cells[players] = range(len(players))
        boxes = word_array(list(stretches.values())).reshape(-1, 5)
        return self.board, self.width, self._level.player_mask, boxes, players, cells

    def areas(self, states: Words, may_walk: bool) -> Words:
        """For each state, the bitboard of the squares that the player can get to."""
        areas = np.empty((len(states), self.words), np.uint64)
        _flood(states, *self._tables, int(may_walk), self._lanes(), areas)
        return areas

    def settle(self, states: Words) -> None:
        """Move each state's player to the first square that it can walk to, in reading order.

        Positions that differ only by a walk then have the same state.
        """
        _flood(states, *self._tables, 1, self._lanes(), _NO_AREAS)

    def _lanes(self) -> Words:
        margin = self.width // 64 + 1  # words of zeros before and after a bitboard
        return np.zeros((3, self.words + 2 * margin, LANES), np.uint64)


@helper
def flood_one_word(area: Words, free: Words, board: Words, width: Any) -> None:
    not_leftmost, not_rightmost = board[_NOT_LEFTMOST, 0], board[_NOT_RIGHTMOST, 0]
    grown = _ONE
    while grown:
        grown = _NONE
        for lane in range(len(area)):
            now = before = area[lane]
            is_free = free[lane]
            for _ in range(3):  # each step builds on the one before, and so gets further
                before = now
                now |= now << _ONE & is_free & not_leftmost
                now |= now << width & is_free
                now |= now >> _ONE & is_free & not_rightmost
                now |= now >> width & is_free
            area[lane] = now
            grown |= now ^ before


@helper
def _spread(area: Words, wider: Words, free: Words, board: Words, width: int, lanes: int) -> Any:
    """Write `area`, grown by one step, to `wider`. Returns 0 if no lane has grown."""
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


@kernel("u8[:, :], u8[:, :], i8, u8, u8[:, :], u8[:], u8[:], i8, u8[:, :, :], u8[:, :]")
def _flood(
    states: Words,
    board: Words,
    width: int,
    player_mask: Any,
    boxes: Words,  # stretches of bits: word, shift and mask in a state; word and shift on the board
    players: Words,  # for each cell: its bit of the board
    cells: Words,  # for each bit of the board: its cell
    may_walk: int,
    scratch: Words,
    areas: Words,  # if it is empty, the players are settled instead
) -> None:
    """Find where each state's player can walk, and write that to `areas`."""
    area, wider, free = scratch[0], scratch[1], scratch[2]
    words, last, margin = board.shape[1], states.shape[1] - 1, np.uint64((width >> 6) + 1)
    for first in range(0, len(states), LANES):
        some = states[first : first + LANES]
        for word in range(words):
            for lane in range(len(some)):
                area[margin + np.uint64(word), lane] = 0
                free[margin + np.uint64(word), lane] = board[_FLOOR, word]
        for lane in range(len(some)):
            bit = players[some[lane, np.uint64(last)] & player_mask]
            area[margin + (bit >> _SIX), lane] = _ONE << (bit & _LAST)
        for stretch in boxes:
            source, shift, mask = some[:, stretch[0]], stretch[1], stretch[2]
            target, to_shift = free[margin + stretch[3]], stretch[4]
            for lane in range(len(source)):
                target[lane] ^= (source[lane] >> shift & mask) << to_shift

        if may_walk and words == 1 and width < 64:
            flood_one_word(area[1][: len(some)], free[1], board, np.uint64(width))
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
                    state = some[lane]
                    state[last] = state[last] & ~player_mask | player
