"""Compiled block slides where the board and the state each fit in one word.

The processor cannot predict which steps are open, so the kernel lists them without branching.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plywave.native.bits import bit_count, trailing_zeros
from plywave.native.kernel import helper, kernel
from plywave.puzzles.model.kernels import Numbers
from plywave.puzzles.model.packing import Field

STEP, SLIDE, MOVE = range(3)

# All words are signed here, so that no sum turns into a float. The table of blocks has these
# columns: the shift, mask and width of the block's field; and its group's first spot, lowest shift
# and last field.
_SHIFT, _MASK, _BITS, _BASE, _GROUP_SHIFT, _GROUP_END = range(6)
# The table of spots has these columns: the squares that a block there covers; for each way, the
# squares that a step covers anew, or all if there is no such step; and for each way, the spot that
# the step leads to, numbered within the group, and then the same as a bit.
_COVERS, _ENTERS, _NEXT, _NEXT_BIT, _SPOT_COLUMNS = 0, 4, 8, 12, 16


@helper
def _at(table: Numbers, index: int) -> Any:
    return table[np.uint64(index)]  # spares the test for a negative index


@helper
def _moved(state: int, block: Numbers, peers: int, spot: int) -> Any:
    """The state with one block moved to `spot`, and its field put where the group stays sorted.

    `peers` has the spots of the group's other members, as bits.
    """
    bits, below = block[_BITS], (1 << block[_SHIFT]) - 1
    rest = state & below | np.int64(np.uint64(state) >> np.uint64(bits)) & ~below
    shift = block[_GROUP_SHIFT] + bits * bit_count(peers & (1 << spot) - 1)
    below = (1 << shift) - 1
    return rest & below | (rest & ~below) << bits | spot << shift


@helper
def _steps_from(spots: Numbers, row: int, others: int, ways: int) -> int:
    """The spots that an open step leads to, as bits. `ways` has a bit for each way to try."""
    found = 0
    for way in range(4):
        is_open = (_at(spots, row + _ENTERS + way) & others == 0) & ways >> way
        found |= _at(spots, row + _NEXT_BIT + way) & -is_open
    return found


@kernel("i8[:], i8[:, :], i8[:], i8, i8[:, :], i8[:], i8[:]")
def _slide(
    states: Numbers,
    blocks: Numbers,
    spots: Numbers,
    metric: int,
    scratch: Numbers,
    out: Numbers,
    ends: Numbers,
) -> int:
    """Write the successors of `states` to `out`, and return their number; see `TableKernel`."""
    homes, groups, steps = scratch[0], scratch[1], scratch[2]
    made = 0
    for i in range(len(states)):
        state, taken, group = states[i], 0, 0
        for number in range(len(blocks)):
            block = blocks[number]
            home = np.int64(np.uint64(state) >> np.uint64(block[_SHIFT])) & block[_MASK]
            homes[number] = home
            taken |= _at(spots, (block[_BASE] + home) * _SPOT_COLUMNS + _COVERS)
            # The entry of a group's last block ends up with the spots of all its members. The
            # product starts a new group without a branch.
            groups[number] = group = group * (block[_SHIFT] != block[_GROUP_SHIFT]) | 1 << home

        count = 0
        for first in range(0, len(blocks), 16):
            is_open = 0
            for number in range(first, min(first + 16, len(blocks))):
                row = (blocks[number, _BASE] + _at(homes, number)) * _SPOT_COLUMNS + _ENTERS
                for way in range(4):
                    is_open |= (_at(spots, row + way) & taken == 0) << 4 * (number - first) + way
            steps[count] = is_open
            count += 1

        for word in range(count):
            is_open = steps[word]
            while is_open:
                bit = trailing_zeros(is_open)
                number = 16 * word + (bit >> 2)
                block, home = blocks[np.uint64(number)], _at(homes, number)
                row = (block[_BASE] + home) * _SPOT_COLUMNS
                peers = _at(groups, block[_GROUP_END]) ^ 1 << home
                if metric == STEP:
                    is_open &= is_open - 1
                    out[made] = _moved(state, block, peers, _at(spots, row + _NEXT + (bit & 3)))
                    made += 1
                    continue
                others = taken ^ _at(spots, row + _COVERS)
                ways = 15 if metric == MOVE else 1 << (bit & 3)
                is_open &= ~(ways << (bit & 60))
                pending = _steps_from(spots, row, others, ways)
                reached = pending | 1 << home
                while pending:
                    spot = trailing_zeros(pending)
                    out[np.uint64(made)] = _moved(state, block, peers, spot)
                    made += 1
                    row = (block[_BASE] + spot) * _SPOT_COLUMNS
                    new = _steps_from(spots, row, others, ways) & ~reached
                    pending, reached = pending & pending - 1 | new, reached | new
        ends[i] = made
    return made


def block_table(fields: Sequence[Field], groups: Sequence[tuple[int, int, int]]) -> Numbers:
    """The table of blocks. `groups` has, for each field, its group's first spot and end fields."""
    rows = [
        (field.shift, field.mask, field.mask.bit_length(), base, fields[first].shift, last)
        for field, (base, first, last) in zip(fields, groups, strict=True)
    ]
    return np.array(rows, np.int64)


def spot_table(covers: Any, beside: Numbers) -> Numbers:
    """One group's part of the table of spots, from the `covers` and `beside` of kernel.py."""
    covers = covers.astype(np.int64)
    spots = np.zeros((len(covers), _SPOT_COLUMNS), np.int64)
    spots[:, _COVERS] = covers
    enters = covers[beside] & ~covers[:, np.newaxis]
    spots[:, _ENTERS : _ENTERS + 4] = np.where(beside < 0, -1, enters)
    spots[:, _NEXT : _NEXT + 4] = beside
    spots[:, _NEXT_BIT : _NEXT_BIT + 4] = np.where(beside < 0, 0, 1 << beside % 64)
    return spots.reshape(-1)


def slide_small(
    states: Any, blocks: Numbers, spots: Numbers, metric: int, scratch: Any, out: Any, ends: Any
) -> int:
    """Call the kernel with each state as one signed number."""
    states, out = states.ravel().view(np.int64), out.ravel().view(np.int64)
    return _slide(states, blocks, spots, metric, scratch, out, ends)
