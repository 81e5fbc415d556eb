"""Which states have exactly one cheapest solution."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.links import parents_of
from plywave.puzzles.model.rules import Kernel

# A function that gives two arrays for some states: each one's distance, which is negative if no
# goal can be reached, and its number, which no other state has.
Locate = Callable[[Words], tuple[Numbers, Numbers]]
_UNKNOWN, _ONE, _NOT_ONE = 0, 1, 2


class OneSolution:
    """Tells which states have exactly one cheapest solution, from a table of distances.

    A state has one if it is a goal, or if it has one best successor and that has one. A byte for
    each state remembers the verdict, so however many are asked about, none is expanded twice.
    """

    def __init__(self, kernel: Kernel, locate: Locate, states: int) -> None:
        self._kernel, self._locate = kernel, locate
        self._verdicts = np.zeros(states, np.uint8)

    def holds_for(self, states: Words) -> NDArray[np.bool_]:
        """Whether each state has just one. Raises LookupError if the distances defy the rules."""
        verdicts = self._verdicts
        distances, numbers = self._locate(states)
        asked, steps = numbers, []
        # Walk towards the goals from all states at once, until a verdict is known.
        while len(states):
            new = np.flatnonzero(verdicts[numbers] == _UNKNOWN)
            new = new[np.unique(numbers[new], return_index=True)[1]]
            verdicts[numbers[new]] = np.where(distances[new] == 0, _ONE, _NOT_ONE)
            away = new[distances[new] > 0]
            walkers = numbers[away]
            goes_on, states, distances, numbers = self._step(states[away], distances[away])
            steps.append((distances, walkers[goes_on], numbers))
        if steps:
            self._pass_up(*map(np.concatenate, zip(*steps, strict=True)))
        is_one: NDArray[np.bool_] = verdicts[asked] == _ONE
        return is_one

    def _step(self, states: Words, distances: Numbers) -> tuple[Numbers, Words, Numbers, Numbers]:
        """The indices of the states that have just one best successor, and those successors.

        The successors come as three arrays: their states, their distances and their numbers.
        """
        if not len(states):
            return distances, states, distances, distances
        found, ends, costs = self._kernel.expand(states)
        parents, (onward, numbers) = parents_of(ends), self._locate(found)
        is_best = (onward >= 0) & (onward + (1 if costs is None else costs) == distances[parents])
        best = np.flatnonzero(is_best)
        parents = parents[best]
        counts = np.bincount(parents, minlength=len(states))
        if not counts.all():
            raise LookupError("a state has no move towards the goal")
        firsts, goes_on = best[counts.cumsum() - counts], np.ones(len(states), np.bool_)
        # Two moves to one state are one solution.
        goes_on[parents[(found[best] != found[firsts[parents]]).any(axis=1)]] = False
        only = firsts[goes_on]
        return np.flatnonzero(goes_on), found[only], onward[only], numbers[only]

    def _pass_up(self, distances: Numbers, walkers: Numbers, successors: Numbers) -> None:
        """Give each state in `walkers` its successor's verdict, those nearest to a goal first."""
        order = distances.argsort()
        for same in np.split(order, np.flatnonzero(np.diff(distances[order])) + 1):
            self._verdicts[walkers[same]] = self._verdicts[successors[same]]


def has_one_way_to(kernel: Kernel, levels: list[tuple[int, Words]], goals: Words) -> bool:
    """Whether just one cheapest path leads to the goals, which are in a search's last level.

    Each level is a cost from the start, and the states that are first reached at it.
    """
    if len(goals) != 1:
        return False
    cost, state = levels[-1][0], goals[0]
    moves = [(spent, states, kernel.expand(states)) for spent, states in levels[:-1]]
    while cost:
        parents = []
        for spent, states, (found, ends, costs) in moves:
            if spent == cost - 1 or (costs is not None and spent < cost):
                leads_here = (found == state).all(axis=1)
                if costs is not None:
                    leads_here &= costs == cost - spent
                # Two moves from one state to another are one solution.
                parents += [(spent, states[at]) for at in np.unique(parents_of(ends)[leads_here])]
        if len(parents) != 1:
            return False
        [(cost, state)] = parents
    return True
