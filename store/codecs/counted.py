"""States with a count each, of any size.

A count is a number in 64-bit *limbs*, lowest first. In a page, each state's limbs follow it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from plywave.store.rows import Rows


class Counted(NamedTuple):
    states: Rows
    counts: Rows

    @classmethod
    def from_rows(cls, rows: Rows, words: int) -> Self:
        return cls(np.ascontiguousarray(rows[:, :words]), np.ascontiguousarray(rows[:, words:]))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The parts one after another, with as many limbs as the widest has."""
        if len(parts) == 1:
            return parts[0]
        states = np.concatenate([part.states for part in parts])
        counts = np.zeros((len(states), max(part.counts.shape[1] for part in parts)), np.uint64)
        done = 0
        for part in parts:
            counts[done : done + len(part.counts), : part.counts.shape[1]] = part.counts
            done += len(part.counts)
        return cls(states, counts)

    def to_rows(self) -> Rows:
        return np.concatenate(self, axis=1)

    def count_of(self, state: Sequence[int]) -> int:
        """The count of a state, or 0 if it is absent."""
        place = place_of(self.states, state)
        return 0 if place is None else int.from_bytes(self.counts[place].tobytes(), "little")


def count_in(page: Rows, state: Sequence[int]) -> int:
    """The count of a state in rows of states and counts, or 0 if it is absent."""
    return Counted(page[:, : len(state)], page[:, len(state) :]).count_of(state)


def place_of(states: Rows, state: Sequence[int]) -> int | None:
    """The index of a state among sorted `states`, or None.

    This uses no kernel, so that a query compiles nothing.
    """
    low, high = 0, len(states)
    for column, word in enumerate(state):
        if high - low == 1:
            return low if states[low].tolist() == list(state) else None
        words, wanted = states[low:high, column], np.uint64(word)
        low, high = low + bisect_left(words, wanted), low + bisect_right(words, wanted)
    return low if low < high else None
