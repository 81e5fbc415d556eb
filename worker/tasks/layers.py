"""The backward task, which keeps the states on a solution and counts the ways on from each."""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from plywave.puzzles.model.claims import is_proved
from plywave.store.codecs import deltas, planes
from plywave.store.codecs.blobs import BlobWriter, read_groups
from plywave.store.codecs.counted import Counted
from plywave.store.index import EVERYTHING, KeyRange, Slice
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import LayerPart, Report
from plywave.worker.protocol.messages import CountGoals, Graph, Spread, Trace
from plywave.worker.tasks import claims
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.levels import explore, gather_from
from plywave.worker.tasks.reach import reach
from plywave.worker.tasks.stored_levels import SortedLevel, StoredLevel, level_of

_PAGE_SIZE = 2048  # a walk decodes a page for each move that it tries


def trace(task: Trace, context: Context, blob: BlobWriter) -> Report:
    puzzle = context.puzzle
    levels = read_groups(context.store, task.levels)
    layers = {
        remaining: _counted(parts, puzzle.words)
        for remaining, parts in read_groups(context.store, task.layers).items()
    }

    def onward_from(remaining: int) -> Iterator[dict[int, Counted]]:
        reached = {price: remaining - price for price in task.move_costs}
        if held := {price: layers[r] for price, r in reached.items() if r in layers}:
            yield held
        for price, r in reached.items():
            for chunk in task.large_layers.get(r, ()):
                yield {price: _counted(context.store.read(chunk), puzzle.words)}

    @lru_cache(maxsize=1)
    def candidates(costs: tuple[int, ...]) -> SortedLevel:
        rows = deltas.decode_pages([data for cost in costs for data in levels[cost]], puzzle.words)
        rows = sets.keep_within(rows, task.keys)
        return SortedLevel(context, rows if len(costs) == 1 else sets.union_of_runs(rows))

    report = Report()
    real_start = np.array([puzzle.encode(puzzle.start)], np.uint64)
    [start] = context.keys(real_start, task.symmetric).tolist()
    for step in task.steps:
        if pages := task.partitioned_levels.get(step.lowest):
            among = level_of(context, pages)
        else:
            among = candidates(tuple(c for c in levels if step.lowest <= c <= step.highest))
        layer = None if step.remaining else _goals(among)
        for onward in onward_from(step.remaining):
            part = _layer(context, task, among, onward)
            layer = _added([layer, part]) if layer else part
        if task.shares:
            layer = _from_shares(context, task, task.shares, among)
        if layer and len(layer.states):
            if not is_proved(puzzle) and context.description.spec.strategy in ("bounded", "deep"):
                bounds = context.bound(explore)(layer.states)
                claims.require_bounds_within(context, layer.states, bounds, step.remaining)
            layers[step.remaining] = layer
            ways = f"{0 if step.lowest else layer.count_of(start):x}"  # the start is in level 0
            report.layers.append(
                LayerPart(step.remaining, blob.add_lasting(layer.to_rows(), _PAGE_SIZE), ways)
            )
    return report


def spread(task: Spread, context: Context, blob: BlobWriter) -> Report:
    onward = _counted(context.store.read(task.chunk), context.puzzle.words)
    states = _behind(context, onward.states, EVERYTHING, task.symmetric)
    share = _with_ways(context, states, {task.price: onward}, task.symmetric)
    return Report(
        waiting={0: blob.add_lasting(share.to_rows(), _PAGE_SIZE)} if len(share.states) else {}
    )


def count_goals(task: CountGoals, context: Context, _: BlobWriter) -> Report:
    puzzle = context.puzzle

    @lru_cache(maxsize=64 if puzzle.weighted else 1)
    def layer(remaining: int) -> Rows:
        if remaining not in task.layers:
            return np.empty((0, puzzle.words), np.uint64)
        return _counted(context.store.read(task.layers[remaining]), puzzle.words).states

    start, key_of = puzzle.encode(puzzle.start), partial(context.keys, symmetric=True)
    reached = reach(context.kernel, key_of, start, task.totals, layer)
    return Report(goal_positions=sum(len(one.states) for one in reached if not one.remaining))


def _counted(parts: list[bytes], words: int) -> Counted:
    return Counted.join([Counted.from_rows(planes.decode_pages(data), words) for data in parts])


def _added(parts: list[Counted]) -> Counted:
    every = Counted.join(parts)
    states = sets.sort_unique(every.states.copy())
    places = sets.find(states, every.states)
    ends = np.bincount(places, minlength=len(states)).cumsum()
    return Counted(states, sets.sum_counts(every.counts, places.argsort(), every.states, ends))


def _from_shares(context: Context, task: Trace, shares: list[Slice], among: StoredLevel) -> Counted:
    """The sum of the shares, for the states that are in the task's range and in its levels."""
    sums = _added([_counted(context.store.read(shares), context.puzzle.words)])
    states = sets.keep_within(sums.states.copy(), task.keys)
    states = among.holding(states)
    return Counted(states, sums.counts[sets.find(sums.states, states, is_sorted=True)])


def _goals(among: StoredLevel) -> Counted:
    goals = among.goals()
    return Counted(goals, np.ones((len(goals), 1), np.uint64))


def _behind(context: Context, targets: Rows, keys: KeyRange, symmetric: bool) -> Rows:
    """The states in a range of keys that have a move to one of the targets."""
    back = context.kernel_for(Graph(backwards=True, symmetric=symmetric))

    def before(portion: Rows) -> Rows:
        return sets.keep_within(back.expand(portion).states, keys)

    found = sets.GrowingSet()
    for portion in _portions(context, targets):
        found.add(sets.sort_unique(gather_from(context.puzzle, portion, before)).copy())
    return found.runs[0] if len(found.runs) == 1 else sets.union(found.runs)


def _layer(
    context: Context, task: Trace, among: StoredLevel, onward: dict[int, Counted]
) -> Counted:
    """The states with a move into `onward`, which gives the layer that each price leads to."""
    targets = np.concatenate([layer.states for layer in onward.values()])
    few = max(len(targets), context.description.page_size // 32)
    goes_back = task.goes_back and context.backward_kernel
    if isinstance(among, SortedLevel) and not (goes_back and len(among.states) > few):
        states = among.states
    else:  # the rest need no expanding
        states = among.holding(_behind(context, targets, task.keys, task.symmetric))
    return _with_ways(context, states, onward, task.symmetric)


def _with_ways(
    context: Context, states: Rows, onward: dict[int, Counted], symmetric: bool
) -> Counted:
    """The states that have a move into `onward`, with their ways through it."""
    kernel, targets = context.kernel, Counted.join(list(onward.values()))
    if context.description.spec.mode == "all":  # else no earlier level has a goal
        states = states[~kernel.is_goal(states)]  # a solution ends at its first goal

    parts = []
    for portion in _portions(context, states):
        found, ends, costs = kernel.expand(portion)
        picks = _places(onward, context.keys(found, symmetric), costs)
        sums = sets.sum_counts(targets.counts, picks, found, ends)
        parts.append(Counted(*sets.without_zero_counts(portion, sums)))
    return Counted.join(parts)


def _places(onward: dict[int, Counted], keys: Rows, costs: Numbers | None) -> Numbers:
    """Where each successor is among the joined layers; negative if it is not in its price's."""
    if costs is None:
        return sets.find(onward[1].states, keys)
    picks, offset = np.full(len(keys), -1, np.int64), 0
    for price, layer in onward.items():
        if len(priced := np.flatnonzero(costs == price)):
            places = sets.find(layer.states, keys[priced])
            picks[priced] = np.where(places < 0, -1, places + offset)
        offset += len(layer.states)
    return picks


def _portions(context: Context, states: Rows) -> Iterator[Rows]:
    """There is always a portion, if only an empty one, so that results can be joined."""
    size = context.description.chunk_size
    return (states[start : start + size] for start in range(0, max(1, len(states)), size))
