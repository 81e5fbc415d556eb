"""Room for the nodes of a search depth first, so that no step allocates or copies any."""

import numpy as np

from plywave.puzzles.model.distance_table import Indexes
from plywave.puzzles.model.kernels import Words

_STEPS_AT_FIRST = 4


class NodeStack:
    """Each step's children lie after its own nodes. Their *depth* is the moves that are left."""

    def __init__(self, words: int, most_children: int) -> None:
        self._most = most_children
        self._nodes, self._parents = np.empty((0, words), np.uint64), np.empty(0, np.uint32)
        self._ends: dict[int, int] = {}

    def room(self, depth: int) -> tuple[Words, Indexes]:
        """For children and their parents' rows. Those of this depth and below are given up."""
        start = self._ends.get(depth + 1, 0)
        if start + self._most > len(self._nodes):  # the nodes above stay where they are
            rows = 2 * start + _STEPS_AT_FIRST * self._most
            self._nodes = np.empty((rows, self._nodes.shape[1]), np.uint64)
            self._parents = np.empty(rows, np.uint32)
        return self._nodes[start:], self._parents[start:]

    def take(self, depth: int, count: int) -> None:
        self._ends[depth] = self._ends.get(depth + 1, 0) + count
