"""Compiled moves of *cars*: blocks that are one square wide, and move only along their length.

A car cannot pass another, so a move changes one field, and its length comes from two bit scans.
The board and the state must each fit in one word.
"""

from typing import Any

import numpy as np

from plywave.native.bits import bit_count, bit_length
from plywave.native.kernel import kernel
from plywave.puzzles.families.blocks.board import Block
from plywave.puzzles.model.kernels import Numbers, Words, word_array

AT_ONCE = 4  # successors that are written, whether or not a car has so many
_COVERS, _BEHIND, _AHEAD, _COLUMNS = 0, 1, 2, 4  # of the table of spots; each is a set of squares
_ONE = np.uint64(1)


def is_car(block: Block) -> bool:
    rows, columns = zip(*block.shape, strict=True)
    return len({*{"lr": rows, "ud": columns}.get(block.ways, ())}) == 1


def rail_table(covers: Words, beside: Numbers, by_steps: bool) -> Words:
    """One group's part of the table of spots, from the `covers` and `beside` of kernel.py."""
    squares, rows = covers.tolist(), []
    # The ways are up, down, left and right, and a car has only one pair of them.
    back, on = np.maximum(beside[:, :2], beside[:, 2:]).T.tolist()

    def ray(home: int, onward: list[int]) -> int:
        spot, passed = home, 0
        while (spot := onward[spot]) >= 0 and not (by_steps and passed):
            passed |= squares[spot] & ~squares[home]
        return passed

    for spot, own in enumerate(squares):
        rows.append([own, ray(spot, back), ray(spot, on), 0])
    return word_array(rows).reshape(-1)


@kernel("u8[:, :], u8[:, :], u8[:], i8[:], u8[:, :], i8[:]")
def drive(
    states: Words,
    cars: Words,  # for each field: its shift, its mask, and its group's first spot
    spots: Words,
    scratch: Numbers,  # room for each car's row of `spots`
    out: Words,
    ends: Numbers,
) -> int:
    """Write the successors of `states` to `out`, and return their number; see `TableKernel`."""
    rows, made = scratch.view(np.uint64), 0
    for i in range(len(states)):
        state, taken = states[i, 0], np.uint64(0)
        for car in range(len(cars)):
            spot = cars[car, 2] + (state >> cars[car, 0] & cars[car, 1])
            rows[car] = row = spot * np.uint64(_COLUMNS)
            taken |= spots[row + np.uint64(_COVERS)]
        for car in range(len(cars)):
            behind = spots[rows[car] + np.uint64(_BEHIND)]
            ahead = spots[rows[car] + np.uint64(_AHEAD)]
            back = bit_count(behind >> np.uint64(bit_length(behind & taken)))
            blockers = ahead & taken
            count = back + bit_count(ahead & ~blockers & (blockers ^ blockers - _ONE))
            shift: Any = cars[car, 0]
            done = 0
            while True:  # writing too many beats a mispredicted branch
                for number in range(done, done + AT_ONCE):
                    by = number - back + (number >= back)
                    out[np.uint64(made + number), 0] = state + (np.uint64(by) << shift)
                done += AT_ONCE
                if done >= count:
                    break
            made += count
        ends[i] = made
    return made
