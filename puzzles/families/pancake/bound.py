"""A lower bound for pancakes: the number of *gaps*, since a flip closes at most one.

A gap is two neighbours in the stack that differ by more than one size.
"""

import numpy as np

from plywave.native.fields import copy_state, get_field, set_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.model.bounds import NEVER, Bound
from plywave.puzzles.model.kernels import Numbers, Words, word_array
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.rules import Kernel


class GapBound(Bound):
    def __init__(self, packing: Packing) -> None:
        self._fields = word_array(packing.fields)

    def __call__(self, states: Words) -> Numbers:
        out = np.empty(len(states), np.int64)
        _count(states, self._fields, self._scratch(), out)
        return out

    def successors(self, rules: Kernel, states: Words, most: int) -> tuple[Words, int]:
        """The successors with at most `most` gaps, and the fewest gaps of any other.

        Most flips close no gap, which can be seen without making them.
        """
        out = np.empty((len(states) * len(self._fields), states.shape[1]), np.uint64)
        least = np.array([NEVER], np.int64)
        made = _flip_within(states, self._fields, most, self._scratch(), least, out)
        return out[:made], int(least[0])

    def _scratch(self) -> Numbers:
        """Room for a stack, with the plate as its largest pancake."""
        return np.full(len(self._fields) + 1, len(self._fields), np.int64)


@helper
def _unpack(states: Words, row: int, fields: Words, stack: Numbers) -> int:
    """Fill `stack` from a state, and return its number of gaps."""
    gaps = 0
    for place in range(len(fields)):
        stack[place] = get_field(states, row, fields, place)
    for place in range(len(fields)):
        gaps += abs(stack[place] - stack[place + 1]) > 1
    return gaps


@kernel("u8[:, :], u8[:, :], i8[:], i8[:]")
def _count(states: Words, fields: Words, stack: Numbers, out: Numbers) -> None:
    for i in range(len(states)):
        out[i] = _unpack(states, i, fields, stack)


@kernel("u8[:, :], u8[:, :], i8, i8[:], i8[:], u8[:, :]")
def _flip_within(
    states: Words, fields: Words, most: int, stack: Numbers, least: Numbers, out: Words
) -> int:
    made = 0
    for i in range(len(states)):
        gaps = _unpack(states, i, fields, stack)
        for last in range(1, len(fields)):
            below = stack[last + 1]
            after = gaps - (abs(stack[last] - below) > 1) + (abs(stack[0] - below) > 1)
            if after > most:
                least[0] = min(least[0], after)
                continue
            copy_state(states, i, out, made)
            for place in range(last + 1):
                set_field(out, made, fields, place, stack[last - place])
            made += 1
    return made
