"""What the families' compiled kernels share."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.puzzle import State, Successors

Words = NDArray[np.uint64]
Numbers = NDArray[np.int64]


def words(rows: Sequence[object]) -> Words:
    return np.array(rows, dtype=np.uint64)


class MaskedGoal:
    """A kernel whose goal is a fixed value in some or all bits of the state."""

    def __init__(self, max_moves: int, goal: State, mask: State | None = None) -> None:
        self._max_moves = max_moves
        self._goal = words(goal)
        self._mask = words(mask or [2**64 - 1] * len(goal))

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = np.ones(len(states), dtype=np.bool_)
        for column, mask, goal in zip(states.T, self._mask, self._goal, strict=True):
            found &= (column & mask) == goal
        return found

    def _room_for(self, states: Words) -> tuple[Words, Numbers]:
        """Empty arrays for the successors of `states` and for their ends."""
        count, width = states.shape
        return np.empty((count * self._max_moves, width), np.uint64), np.empty(count, np.int64)


class TableKernel(MaskedGoal):
    """Calls `function(states, *tables, out, ends)`, which returns how many successors it wrote.

    With `scratch`, that many zeros follow the tables, fresh for each call.
    """

    def __init__(
        self,
        function: Callable[..., int],
        tables: Iterable[object],
        max_moves: int,
        goal: State,
        scratch: int = 0,
        mask: State | None = None,
    ) -> None:
        super().__init__(max_moves, goal, mask)
        self._function, self._tables, self._scratch = function, list(tables), scratch

    def expand(self, states: Words) -> Successors:
        out, ends = self._room_for(states)
        scratch = [np.zeros(self._scratch, np.int64)] if self._scratch else []
        return Successors(out[: self._function(states, *self._tables, *scratch, out, ends)], ends)
