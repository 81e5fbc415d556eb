"""Compiled tile slides."""

import numpy as np

from plywave.native.kernel import kernel
from plywave.puzzles.kernel_base import MaskedGoal, Numbers, Words, words
from plywave.puzzles.packing import Packing
from plywave.puzzles.protocol import State, Successors


@kernel("u8[:, :], u8[:, :], i8[:, :], u8[:, :], i8[:]")
def _slide(states: Words, fields: Words, beside: Numbers, out: Words, ends: Numbers) -> int:
    width = states.shape[1]
    mask = fields[0, 2]
    made = 0
    for i in range(len(states)):
        hole = 0
        while (states[i, fields[hole, 0]] >> fields[hole, 1]) & mask:
            hole += 1
        for side in range(4):
            cell = beside[hole, side]
            if cell < 0:
                continue
            tile = (states[i, fields[cell, 0]] >> fields[cell, 1]) & mask
            if width == 1:
                out[made, 0] = states[i, 0] ^ (tile << fields[cell, 1]) ^ (tile << fields[hole, 1])
            else:
                for word in range(width):
                    out[made, word] = states[i, word]
                out[made, fields[cell, 0]] ^= tile << fields[cell, 1]
                out[made, fields[hole, 0]] ^= tile << fields[hole, 1]
            made += 1
        ends[i] = made
    return made


class TilesKernel(MaskedGoal):
    def __init__(self, packing: Packing, width: int, goal: State) -> None:
        super().__init__(4, goal)
        self._fields = words(packing.fields)
        cells = np.arange(len(packing.fields), dtype=np.int64).reshape(-1, width)
        framed = np.pad(cells, 1, constant_values=-1)
        sides = [framed[:-2, 1:-1], framed[2:, 1:-1], framed[1:-1, :-2], framed[1:-1, 2:]]
        self._beside = np.stack([side.ravel() for side in sides], axis=1)

    def expand(self, states: Words) -> Successors:
        out, ends = self._room_for(states)
        made = _slide(states, self._fields, self._beside, out, ends)
        return Successors(out[:made], ends)
