"""The forward tasks, which make levels."""

import heapq

import numpy as np

from plywave.store import sets
from plywave.store.blobs import BlobWriter, read_groups
from plywave.store.deltas import decode_pages
from plywave.store.rows import Rows
from plywave.worker.context import Context
from plywave.worker.messages import Ahead, Expand, LevelPart, Merge, Report, Seen

_BATCH_WORDS = 2**16  # successors that are made at once; they stay in the processor's cache
_FEW_MEMBERS = 1000


def seed(context: Context, blob: BlobWriter) -> Report:
    start = np.array([context.puzzle.encode(context.puzzle.start)], np.uint64)
    return Report(levels=[_level_part(context, blob, 0, start)])


def expand(task: Expand, context: Context, blob: BlobWriter) -> Report:
    chunk = context.read(task.chunk)
    if task.remember:
        committed = chunk if task.remember == task.chunk else context.read(task.remember)
        context.store.seen_set(task.set_name).add(committed)
    report = Report()
    runs = _successors(context, task.cost, chunk, report)
    if task.ahead:
        runs = _run_ahead(task.ahead, context, blob, runs, report)
    report.waiting = {cost: blob.add(run) for cost, run in runs.items()}
    return report


def merge(task: Merge, context: Context, blob: BlobWriter) -> Report:
    states = sets.union_of_runs(sets.keep_within(context.read(task.runs), task.keys))
    if task.seen is None:
        return Report(waiting={task.cost: blob.add(states)} if len(states) else {})
    states = _unseen(context, states, sets.runs_in(context.read(task.seen.packed)), task.seen)
    return Report(levels=[_level_part(context, blob, task.cost, states)] if len(states) else [])


def _run_ahead(
    ahead: Ahead, context: Context, blob: BlobWriter, runs: dict[int, Rows], report: Report
) -> dict[int, Rows]:
    """Take the same merge and expand steps in memory, to save two round trips a level.

    The last level made is left for the next task to expand. Returns the runs that still wait.
    These levels are not yet committed, so they stay out of the seen set.
    """
    waiting = {
        cost: [sets.union_of_runs(decode_pages(data, context.puzzle.words))]
        for cost, data in read_groups(context.store, ahead.waiting).items()
    }
    costs = sorted(waiting)
    seen = sets.GrowingSet()
    if ahead.seen.packed:
        seen.add(sets.union_of_runs(context.read(ahead.seen.packed)))
    in_redis = ahead.seen
    if 0 < in_redis.set_size <= _FEW_MEMBERS:  # reading it once spares a round trip a level
        seen_set = context.store.seen_set(in_redis.set_name)
        seen.add(sets.sort_unique(seen_set.members(context.puzzle.words, in_redis.set_size)))
        in_redis = Seen([])
    made = 0
    while True:
        for cost, run in runs.items():
            if cost not in waiting:
                heapq.heappush(costs, cost)
            waiting.setdefault(cost, []).append(run)
        if not costs:
            break
        cost, runs = heapq.heappop(costs), {}
        states = _unseen(context, sets.union(waiting.pop(cost)), seen.runs, in_redis)
        if not len(states):
            continue
        report.levels.append(level := _level_part(context, blob, cost, states))
        made += len(states)
        if (
            (level.has_goal and context.search.mode == "solve")
            or len(report.levels) >= ahead.max_levels
            or len(states) > ahead.max_width
            or made >= ahead.max_states
        ):
            break
        seen.add(states)
        runs = _successors(context, cost, states, report)
    return {cost: sets.union(parts) for cost, parts in waiting.items()}


def _successors(context: Context, cost: int, states: Rows, report: Report) -> dict[int, Rows]:
    """A sorted run for each cost within the budget that one more move reaches."""
    search = context.search
    if search.mode == "all":
        states = states[~context.kernel.is_goal(states)]  # a plan ends at its first goal
    if context.puzzle.weighted:
        found, _, costs = context.kernel.expand(states)
        assert costs is not None
        by_move_cost = {price: found[costs == price] for price in np.unique(costs).tolist()}
    else:
        by_move_cost = {1: _gather(context, states)}
    runs = {
        cost + price: sets.sort_unique(rows)
        for price, rows in by_move_cost.items()
        if len(rows) and (search.budget is None or cost + price <= search.budget)
    }
    report.move_costs.update(reached - cost for reached in runs)
    return runs


def _gather(context: Context, states: Rows) -> Rows:
    """Every successor, less the many repeats that come soon after each other."""
    puzzle = context.puzzle
    size = 1 + _BATCH_WORDS // max(1, puzzle.max_moves * puzzle.words)
    if len(states) <= size:
        return context.kernel.expand(states).states
    found = (context.kernel.expand(states[at : at + size]) for at in range(0, len(states), size))
    return sets.gather(
        (batch.states for batch in found), len(states) * puzzle.max_moves, puzzle.words
    )


def _unseen(context: Context, states: Rows, packed: list[Rows], seen: Seen) -> Rows:
    states = sets.subtract_all(states, packed)
    if seen.set_size:
        return context.store.seen_set(seen.set_name).unseen(states, seen.set_size)
    return states


def _level_part(context: Context, blob: BlobWriter, cost: int, states: Rows) -> LevelPart:
    has_goal = context.search.mode != "explore" and bool(context.kernel.is_goal(states).any())
    return LevelPart(cost, blob.add(states), has_goal)
