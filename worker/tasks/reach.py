"""Go down a solution graph from the real start, a layer of real states at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Kernel
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows

_PORTION = 2**14


class Reached(NamedTuple):
    remaining: int
    states: Rows
    came_from: Numbers  # for each: the remaining cost of a state before it, and its place there


def reach(
    rules: Kernel,
    key_of: Callable[[Rows], Rows],
    start: State,
    totals: Iterable[int],
    layer: Callable[[int], Rows],
) -> Iterator[Reached]:
    """`totals` are the solutions' costs. `key_of` gives what a `layer` holds for a state."""
    first = np.array([start], np.uint64), np.array([[-1, -1]], np.int64)
    pending = {total: [first] for total in totals}
    while pending:
        remaining = max(pending)
        found, origins = map(np.concatenate, zip(*pending.pop(remaining), strict=True))
        states = sets.sort_unique(found.copy())
        came_from = np.empty((len(states), 2), np.int64)
        came_from[sets.find(states, found)] = origins
        yield Reached(remaining, states, came_from)
        for at in range(0, len(states) if remaining else 0, _PORTION):
            found, ends, costs = rules.expand(states[at : at + _PORTION])
            parents = np.arange(at, at + len(ends)).repeat(np.diff(ends, prepend=0))
            keys = key_of(found)
            for price in [1] if costs is None else np.unique(costs[costs <= remaining]).tolist():
                priced = np.arange(len(found)) if costs is None else np.flatnonzero(costs == price)
                kept = priced[sets.find(layer(remaining - price), keys[priced]) >= 0]
                if len(kept):
                    origins = np.column_stack([np.full(len(kept), remaining), parents[kept]])
                    pending.setdefault(remaining - price, []).append((found[kept], origins))
