"""Sokoban's compiled rules: pushes, and the pulls that undo them."""

from typing import Any

import numpy as np

from plywave.native.bits import trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.sokoban.level import Level
from plywave.puzzles.families.sokoban.small_kernel import push_in_one_word, small_tables
from plywave.puzzles.families.sokoban.walks import LANES, Walks
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.squares import WAYS, Square, step

# A *shove* is a push or a pull. The table of shoves has a row for each box's bit and each way, with
# these columns: the bit of the bitboard that the player must get to, a bit of the state that must
# have no box, the bits of the state where the box starts and ends, and the player's new cell.
_STAND, _CLEAR, _FROM, _TO, _PLAYER, _COLUMNS = 0, 1, 2, 3, 4, 8
_NONE, _ONE, _SIX, _LAST = (np.uint64(number) for number in (0, 1, 6, 63))


class SokobanKernel(TableKernel):
    def __init__(self, level: Level, by_pushes: bool, max_moves: int, backwards: bool) -> None:
        self._walks, self._by_pushes = Walks(level), by_pushes
        goal, mask = level.pack(0, level.targets), level.pack(0, frozenset(level.box_fields))
        fits = level.packing.words == self._walks.words == 1 and self._walks.width < 64
        if by_pushes and fits and not backwards:
            small, room = small_tables(level, self._walks), (4, LANES * max(1, max_moves))
            super().__init__(push_in_one_word, small, max_moves, goal, mask, scratch=[room])
            return
        shoves = np.zeros((64 * level.packing.words, len(WAYS), _COLUMNS), np.uint64)
        shoves[list(level.box_bits.values()), :, : _PLAYER + 1] = word_array(
            [[self._shove(level, box, way, backwards) for way in WAYS] for box in level.box_bits]
        ).reshape(-1, len(WAYS), _PLAYER + 1)
        steps = [
            (level.cells.get(to := step(square, way), -1), level.box_bits.get(to, -1))
            for square in (() if by_pushes else level.cells)
            for way in WAYS
        ]
        tables = level.player_mask, shoves.reshape(-1), np.array(steps, np.int64).reshape(-1, 2)
        most = 2 * max_moves if backwards and not by_pushes else max_moves
        super().__init__(self._successors, tables, most, goal, mask, scratch=[most + 1])

    def settle_player(self, states: Words) -> None:
        if self._by_pushes:
            self._walks.settle(states)

    def _shove(self, level: Level, box: Square, way: str, backwards: bool) -> tuple[int, ...]:
        bits, to = level.box_bits, step(box, way)
        if backwards:
            stand, player = to, step(to, way)
            # A push must end on a live square, so the pull that undoes it starts on one.
            fits = to in bits and player in level.cells and box in level.live
        else:
            stand, player = (2 * box[0] - to[0], 2 * box[1] - to[1]), box
            fits = to in level.live and stand in level.cells
        if not fits:
            return 0, bits[box], 0, 0, 0  # never legal, since the box's own square is never clear
        clear = bits.get(player, bits[to]) if backwards else bits[to]
        return self._walks.bits[stand], clear, bits[box], bits[to], level.cells[player]

    def _successors(self, states: Words, *tables_and_results: Any) -> int:
        made = _shove(states, self._walks.areas(states, self._by_pushes), *tables_and_results)
        self.settle_player(tables_and_results[-2][:made])
        return made


@helper
def _bit(words: Words, at: Any) -> Any:
    return words[at >> _SIX] >> (at & _LAST) & _ONE


@kernel("u8[:, :], u8[:, :], u8, u8[:], i8[:, :], i8[:], u8[:, :], i8[:]")
def _shove(
    states: Words,
    areas: Words,
    player_mask: Any,
    shoves: Words,
    steps: Numbers,  # if walks are moves, by cell and way: the next cell and its box's bit, or -1
    legal: Numbers,
    out: Words,
    ends: Numbers,
) -> int:
    """Write the successors of `states`, and return their number.

    `areas` has each state's bitboard of where the player can get to. The successors' players are
    not yet settled; see `Walks.settle`.
    """
    last, made = np.uint64(states.shape[1] - 1), _NONE
    for i in range(len(states)):
        state, area, count = states[i], areas[i], _NONE
        for word in range(len(state)):
            boxes = state[word] & ~player_mask if word == len(state) - 1 else state[word]
            while boxes:
                first = (64 * word + trailing_zeros(boxes)) * 4 * _COLUMNS
                boxes &= boxes - _ONE
                for way in range(4):  # with no branch, since which are legal cannot be predicted
                    at = legal[count] = first + way * _COLUMNS
                    is_blocked = _bit(state, shoves[np.uint64(at + _CLEAR)])
                    count += _bit(area, shoves[np.uint64(at + _STAND)]) & ~is_blocked
        for word in range(len(state)):
            for number in range(count):
                out[made + number, word] = state[word]
        for number in range(count):
            at, after = legal[number], out[made + number]
            source, target = shoves[np.uint64(at + _FROM)], shoves[np.uint64(at + _TO)]
            after[last] = state[last] & ~player_mask | shoves[np.uint64(at + _PLAYER)]
            after[source >> _SIX] ^= _ONE << (source & _LAST)
            after[target >> _SIX] ^= _ONE << (target & _LAST)
        made += count
        for way in range(4 if len(steps) else 0):
            row = np.int64(state[last] & player_mask) * 4 + way
            cell, box = steps[row, 0], steps[row, 1]
            if cell >= 0 and not (box >= 0 and _bit(state, np.uint64(box))):
                for word in range(len(state)):
                    out[made, word] = state[word]
                out[made, last] = state[last] & ~player_mask | np.uint64(cell)
                made += _ONE
        ends[i] = made
    return np.int64(made)  # type: ignore[return-value]
