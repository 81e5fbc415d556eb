"""Which states have exactly one cheapest solution."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.links import parents_of
from plywave.puzzles.model.rules import Kernel


def have_one_solution(
    kernel: Kernel, states: Words, distances: Numbers, distances_of: Callable[[Words], Numbers]
) -> NDArray[np.bool_]:
    """Walk down from all of them at once, while each has just one best successor.

    A distance is negative if no goal can be reached. Raises LookupError if they defy the rules.
    """
    is_unique, walkers = np.zeros(len(states), np.bool_), np.arange(len(states))
    while True:
        is_unique[walkers[distances == 0]] = True
        is_away = distances > 0
        walkers, states, distances = walkers[is_away], states[is_away], distances[is_away]
        if not len(walkers):
            return is_unique
        found, ends, costs = kernel.expand(states)
        parents, onward = parents_of(ends), distances_of(found)
        is_best = (onward >= 0) & (onward + (1 if costs is None else costs) == distances[parents])
        found, parents, onward = found[is_best], parents[is_best], onward[is_best]
        counts = np.bincount(parents, minlength=len(walkers))
        if not counts.all():
            raise LookupError("a state has no move towards the goal")
        firsts, goes_on = counts.cumsum() - counts, np.ones(len(walkers), np.bool_)
        # Two moves to one state are one solution.
        goes_on[parents[(found != found[firsts[parents]]).any(axis=1)]] = False
        walkers, states, distances = (
            walkers[goes_on],
            found[firsts[goes_on]],
            onward[firsts[goes_on]],
        )
