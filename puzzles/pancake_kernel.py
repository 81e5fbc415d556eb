"""Compiled pancake flips."""

import numpy as np

from plywave.native.kernel import kernel
from plywave.puzzles.kernel_base import MaskedGoal, Words, words
from plywave.puzzles.packing import Packing
from plywave.puzzles.protocol import State, Successors


@kernel("u8[:, :], u8[:, :], u8[:, :]")
def _flip(states: Words, fields: Words, out: Words) -> None:
    count, width = len(fields), states.shape[1]
    mask = fields[0, 2]
    made = 0
    if width == 1:
        # Each flipped top is the one before it, shifted, plus one pancake.
        for i in range(len(states)):
            state = states[i, 0]
            top, covered = state & mask, mask
            for last in range(1, count):
                top = (top << fields[1, 1]) | ((state >> fields[last, 1]) & mask)
                covered = (covered << fields[1, 1]) | mask
                out[made, 0] = (state & ~covered) | top
                made += 1
        return
    for i in range(len(states)):
        for last in range(1, count):
            for word in range(width):
                out[made, word] = states[i, word]
            for place in range(last + 1):
                old = states[i, fields[place, 0]] >> fields[place, 1]
                new = states[i, fields[last - place, 0]] >> fields[last - place, 1]
                change = (old ^ new) & mask
                out[made, fields[place, 0]] ^= change << fields[place, 1]
            made += 1


class PancakeKernel(MaskedGoal):
    def __init__(self, packing: Packing, goal: State) -> None:
        super().__init__(len(packing.fields) - 1, goal)
        self._fields = words(packing.fields)

    def expand(self, states: Words) -> Successors:
        out, ends = self._room_for(states)
        _flip(states, self._fields, out)
        ends[:] = np.arange(1, len(states) + 1) * self._max_moves
        return Successors(out, ends)
