"""Moves run backwards by a table, for a puzzle that has no backward kernel."""

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.rules import Kernel, Successors
from plywave.store.errors import LostDataError
from plywave.store.ops import sets
from plywave.store.rows import Rows


class Predecessors:
    """A backward kernel for `states`, which are sorted and hold all of their own successors."""

    def __init__(self, rules: Kernel, states: Rows, portion: int) -> None:
        self._rules, self._states = rules, states
        sources, targets, prices = [], [], []
        for at in range(0, len(states), portion):
            found, ends, costs = rules.expand(states[at : at + portion])
            parents = np.arange(at, at + len(ends), dtype=np.int32)
            sources.append(parents.repeat(np.diff(ends, prepend=0)))
            targets.append(sets.find(states, found).astype(np.int32))
            if costs is not None:
                prices.append(costs)
        if (target := np.concatenate(targets)).min(initial=0) < 0:
            raise LostDataError("a successor is missing from the stored states")
        order = target.argsort()
        self._sources = np.concatenate(sources)[order]
        self._costs = np.concatenate(prices)[order] if prices else None
        self._starts = np.concatenate([[0], np.bincount(target, minlength=len(states)).cumsum()])

    def expand(self, states: Rows) -> Successors:
        places = sets.find(self._states, states)
        first, stop = self._starts[places], self._starts[places + 1]
        ends = (stop - first).cumsum()
        picks = np.arange(ends[-1] if len(ends) else 0) + (stop - ends).repeat(stop - first)
        costs = None if self._costs is None else self._costs[picks]
        return Successors(self._states[self._sources[picks]], ends, costs)

    def is_goal(self, states: Rows) -> NDArray[np.bool_]:
        return self._rules.is_goal(states)
