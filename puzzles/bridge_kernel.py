"""Compiled bridge crossings."""

from itertools import combinations

import numpy as np

from plywave.native.kernel import kernel
from plywave.puzzles.kernel_base import MaskedGoal, Numbers, Words, words
from plywave.puzzles.packing import Packing
from plywave.puzzles.protocol import State, Successors


@kernel("u8[:, :], u8[:], u8[:, :], i8[:], i8, u8[:, :], i8[:], i8[:]")
def _cross(
    states: Words,
    goal: Words,
    groups: Words,
    paces: Numbers,
    first_back: int,
    out: Words,
    costs: Numbers,
    ends: Numbers,
) -> int:
    width = states.shape[1]
    none = np.uint64(0)
    made = 0
    for i in range(len(states)):
        waiting = none
        for word in range(width):
            waiting |= states[i, word] ^ goal[word]
        if waiting:
            returning = states[i, width - 1] & np.uint64(1)  # the torch is the first field
            first, stop = (first_back, len(groups)) if returning else (0, first_back)
            bank = ~none if returning else none
            for group in range(first, stop):
                absent = none
                for word in range(width):
                    absent |= (states[i, word] ^ bank) & groups[group, word]
                if not absent:
                    for word in range(width):
                        out[made, word] = states[i, word] ^ groups[group, word]
                    costs[made] = paces[group]
                    made += 1
        ends[i] = made
    return made


class BridgeKernel(MaskedGoal):
    def __init__(
        self, packing: Packing, times: list[int], forward: list[int], back: list[int], goal: State
    ) -> None:
        toys = range(len(times))
        going, coming = (
            [group for size in sizes for group in combinations(toys, size)]
            for sizes in (forward, back)
        )
        super().__init__(max(len(going), len(coming)), goal)
        groups = going + coming
        masks = [packing.pack([1, *(toy in group for toy in toys)]) for group in groups]
        self._groups = words(masks).reshape(-1, packing.words)
        self._paces = np.array([max(times[toy] for toy in group) for group in groups], np.int64)
        self._first_back = len(going)

    def expand(self, states: Words) -> Successors:
        out, ends = self._room_for(states)
        costs = np.empty(len(out), np.int64)
        made = _cross(
            states, self._goal, self._groups, self._paces, self._first_back, out, costs, ends
        )
        return Successors(out[:made], ends, costs[:made])
