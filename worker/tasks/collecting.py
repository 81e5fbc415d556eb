"""Make levels of the states that dives have found, and put back those that they skipped.

A descent makes only the first of several short ways between two states. Any solution can be turned
into one that it makes, by exchanging such ways. So every solution is back once all the ways between
any two states that are a window apart have been added, and that adds no more.
"""

import numpy as np

from plywave.puzzles.model.rules import Kernel
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.ops import sets
from plywave.store.rows import Rows
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.messages import Collect, Graph
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.interrupts import checker
from plywave.worker.tasks.levels import LevelBuilder

_PORTION_WORDS = 2**20


def collect(task: Collect, context: Context, blob: BlobWriter) -> Report:
    stored = {cost: context.read(pieces) for cost, pieces in task.levels.items()}
    found = {cost: context.read_joined(pieces) for cost, pieces in sorted(task.found.items())}
    if task.window > 1:
        found = _with_every_way(context, task, stored, found)
    builder, frontier = LevelBuilder(context, task.graph, blob), max(stored)
    seen, seeks_all = sets.GrowingSet(), context.description.spec.mode == "all"
    if seeks_all:  # a plan may come to a state again, but only its cheapest level holds it
        seen.add(sets.union(list(stored.values())))
    for cost, states in found.items():
        if cost > frontier and len(states := sets.subtract_all(states, seen.runs)):
            has_goal = builder.add_level(cost, states, targets=None).has_goal
            if seeks_all:
                seen.add(states)
            elif has_goal:
                break
    return builder.report


def _with_every_way(
    context: Context, task: Collect, stored: dict[int, Rows], found: dict[int, Rows]
) -> dict[int, Rows]:
    """It works on all levels at once, with each state's cost as its first word."""
    ahead, behind = (
        _Mover(context, context.kernel_for(Graph(backwards, task.graph.symmetric)), by)
        for backwards, by in ((False, 1), (True, -1))
    )
    known, levels, last, check = _with_costs(found), _with_costs(stored), max(found), checker()
    window, size = min(task.window, last), 0
    while len(known) > size:
        check()
        size, newest = len(known), known[known[:, 0] == max(stored)]
        while len(newest := sets.intersect(behind(newest), levels)):
            known = sets.union([known, newest])
        firsts, lasts = known[known[:, 0] <= last - window], known[known[:, 0] >= window]
        known = sets.union([known, *_between(ahead, behind, firsts, lasts, window)])
    costs, starts = np.unique(known[:, 0], return_index=True)
    parts = (np.ascontiguousarray(part[:, 1:]) for part in np.split(known, starts[1:]))
    return dict(zip(costs.tolist(), parts, strict=True))


class _Mover:
    """Takes states with their costs to all those that are one move on, or back."""

    def __init__(self, context: Context, kernel: Kernel, by: int) -> None:
        self._kernel, self._by = kernel, by
        self._portion = 1 + _PORTION_WORDS // (context.puzzle.max_moves * context.puzzle.words)

    def __call__(self, rows: Rows) -> Rows:
        parts = [rows[:0]]
        for first in range(0, len(rows), self._portion):
            some = rows[first : first + self._portion]
            states, ends, _ = self._kernel.expand(np.ascontiguousarray(some[:, 1:]))
            costs = (some[:, 0].view(np.int64) + self._by).repeat(np.diff(ends, prepend=0))
            parts.append(sets.sort_unique(np.column_stack([costs.view(np.uint64), states])))
        return parts[-1] if len(parts) <= 2 else sets.union(parts)


def _between(ahead: _Mover, behind: _Mover, firsts: Rows, lasts: Rows, moves: int) -> list[Rows]:
    """The states on every way of this many moves from one of `firsts` to one of `lasts`."""
    near, far = [firsts], [lasts]
    for move in range(moves):
        side, onward = (far, behind) if move % 2 else (near, ahead)
        side.append(onward(side[-1]))
    on_a_way = [met := sets.intersect(near.pop(), far.pop())]
    for side, back in ((near, behind), (far, ahead)):
        states = met
        for level in reversed(side[1:]):
            on_a_way.append(states := sets.intersect(back(states), level))
    return on_a_way


def _with_costs(levels: dict[int, Rows]) -> Rows:
    return np.concatenate([np.insert(rows, 0, cost, axis=1) for cost, rows in levels.items()])
