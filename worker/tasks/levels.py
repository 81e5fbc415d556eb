"""The forward tasks, which make levels: from the start, or on a backward course from the goals."""

import heapq
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

import numpy as np

from plywave.native.loader import first_use
from plywave.puzzles.model.puzzle import MAX_GOALS, NEVER, Kernel, Puzzle, State, Successors
from plywave.store.backends.memory import MemoryStore
from plywave.store.codecs.blobs import BlobWriter, read_groups
from plywave.store.codecs.deltas import decode_pages
from plywave.store.index import Slice, slices
from plywave.store.ops import sets
from plywave.store.rows import Rows
from plywave.worker.protocol.messages import (
    ANY_COST,
    Ahead,
    Course,
    Expand,
    LevelPart,
    Merge,
    Report,
    Search,
    Seed,
    Seen,
)
from plywave.worker.tasks.context import Context

_BATCH_WORDS = 2**16  # successors that are made at once; they stay in the processor's cache
_FEW_MEMBERS = 1000


def seed(task: Seed, context: Context, blob: BlobWriter) -> Report:
    puzzle, maker = context.puzzle, _Maker(context, task.course, blob)
    listed = puzzle.goal_states() if task.course.backwards else [puzzle.encode(puzzle.start)]
    if listed is None:
        return Report(refusal=f"there are more than {MAX_GOALS:,} goals to search from")
    if listed:
        states = sets.sort_unique(context.keys(np.array(listed, np.uint64), task.course.symmetric))
        maker.add_level(0, states, None)
        if task.course.limit is not None:
            maker.sift(
                0, states, [], Seen([])
            )  # reports the start's bound, if it is over the limit
    return maker.report


def expand(task: Expand, context: Context, blob: BlobWriter) -> Report:
    chunk, maker = context.read(task.chunk), _Maker(context, task.course, blob)
    if task.remember:
        committed = chunk if task.remember == task.chunk else context.read(task.remember)
        context.store.seen_set(task.set_name).add(committed)
    runs = maker.successors(task.cost, chunk)
    if task.ahead:
        runs = _run_ahead(task.ahead, context, maker, runs)
    maker.report.waiting = {cost: blob.add(run) for cost, run in runs.items()}
    return maker.report


def merge(task: Merge, context: Context, blob: BlobWriter) -> Report:
    states = sets.union_of_runs(sets.keep_within(context.read(task.runs), task.keys))
    if task.among is not None:
        states = sets.intersect(states, _joined(context, task.among))
    if task.seen is None:
        return Report(waiting={task.cost: blob.add(states)} if len(states) else {})
    maker, packed = _Maker(context, task.course, blob), context.read(task.seen.packed)
    if len(states := maker.sift(task.cost, states, sets.runs_in(packed), task.seen)):
        maker.add_level(task.cost, states, _meets(context, task.seen))
    return maker.report


@first_use("building the pattern databases")
def explore(
    like: Puzzle[Any], rules: Kernel, start: State, max_moves: int
) -> Iterator[tuple[int, Rows]]:
    """Every level of a simplified puzzle, for a pattern database: one run ahead, to the end."""
    simplified, store = copy(like), MemoryStore()
    simplified.words, simplified.max_moves = len(start), max_moves
    context = Context(
        Search({}, "explore", None, NEVER, _BATCH_WORDS, 0), simplified, rules, None, store
    )
    maker = _Maker(context, Course(), blob := BlobWriter("levels", len(start), _BATCH_WORDS))
    _run_ahead(
        Ahead({}, Seen([]), NEVER, NEVER, NEVER), context, maker, {0: np.array([start], np.uint64)}
    )
    store.publish("levels", blob.finish(b""))
    return ((level.cost, context.read(slices([level.run]))) for level in maker.report.levels)


def _run_ahead(
    ahead: Ahead, context: Context, maker: "_Maker", runs: dict[int, Rows]
) -> dict[int, Rows]:
    """Take the same merge and expand steps in memory, to save two round trips a level.

    The last level made is left for the next task to expand. Returns the runs that still wait.
    These levels are not yet committed, so they stay out of the seen set.
    """
    waiting = {cost: [rows] for cost, rows in _joined_groups(context, ahead.waiting).items()}
    among, meets = _joined_groups(context, ahead.among), _meets(context, ahead.seen)
    costs = sorted(waiting)
    seen = sets.GrowingSet()
    if ahead.seen.packed:
        seen.add(_joined(context, ahead.seen.packed))
    in_redis = ahead.seen
    if 0 < in_redis.set_size <= _FEW_MEMBERS:  # reading it once spares a round trip a level
        seen_set = context.store.seen_set(in_redis.set_name)
        seen.add(sets.sort_unique(seen_set.members(context.puzzle.words, in_redis.set_size)))
        in_redis = Seen([])
    made, tally = 0, maker.report.tally
    while True:
        for cost, run in runs.items():
            if cost not in waiting:
                heapq.heappush(costs, cost)
            waiting.setdefault(cost, []).append(run)
        if not costs:
            break
        cost, runs = heapq.heappop(costs), {}
        states = sets.union(waiting.pop(cost))
        if among:
            states = sets.intersect(states, among[cost if cost in among else ANY_COST])
        if not len(states := maker.sift(cost, states, seen.runs, in_redis)):
            continue
        level = maker.add_level(cost, states, meets)
        made, tally = made + len(states), copy(maker.report.tally)
        if (
            (level.has_goal and context.search.mode == "solve")
            or len(maker.report.levels) >= ahead.max_levels
            or len(states) > ahead.max_width
            or made >= ahead.max_states
        ):
            break
        seen.add(states)
        runs = maker.successors(cost, states)
    maker.report.tally = tally  # without the last level, even if it was tried here
    return {cost: sets.union(parts) for cost, parts in waiting.items()}


class _Maker:
    """The steps that make levels on one course, and the report on them."""

    def __init__(self, context: Context, course: Course, blob: BlobWriter) -> None:
        self._context, self._course, self._blob = context, course, blob
        self.report = Report()

    def successors(self, cost: int, states: Rows) -> dict[int, Rows]:
        """A sorted run for each cost within the budget that one more move reaches."""
        search, rules = self._context.search, self._context.rules(self._course)
        if search.mode == "all":
            states = states[~rules.is_goal(states)]  # a plan ends at its first goal
        if self._context.puzzle.weighted:
            found, _, costs = self._tallied(rules.expand(states))
            assert costs is not None
            by_move_cost = {price: found[costs == price] for price in np.unique(costs).tolist()}
        else:
            by_move_cost = {1: self._gather(rules, cost + 1, states)}
        runs = {
            cost + price: sets.sort_unique(rows)
            for price, rows in by_move_cost.items()
            if len(rows) and (search.budget is None or cost + price <= search.budget)
        }
        self.report.move_costs.update(reached - cost for reached in runs)
        return runs

    def sift(self, cost: int, states: Rows, packed: list[Rows], seen: Seen) -> Rows:
        """Those that are new, and within the limit if there is one."""
        states = sets.subtract_all(states, packed)
        if seen.set_size:
            states = self._context.store.seen_set(seen.set_name).unseen(states, seen.set_size)
        if self._course.limit is None:
            return states
        totals = cost + self._context.bound(explore)(states)
        within = totals <= self._course.limit
        self.note_dropped(int(totals.min(initial=NEVER, where=~within)))
        return states[within]

    def add_level(self, cost: int, states: Rows, meets: Rows | None) -> LevelPart:
        search, goals = self._context.search, states[:0]
        if meets is not None:
            goals = sets.intersect(*sorted((states, meets), key=len))
        elif not self._course.backwards and (search.mode != "explore" or search.keep):
            goals = states[self._context.kernel.is_goal(states)]
        self.report.levels.append(LevelPart(cost, self._blob.add(states), bool(len(goals))))
        if search.keep and len(goals):
            self.report.goals.append(self._blob.add(goals))
        return self.report.levels[-1]

    def note_dropped(self, total: int) -> None:
        if total < (NEVER if self.report.least_dropped is None else self.report.least_dropped):
            self.report.least_dropped = total

    def _gather(self, rules: Kernel, cost: int, states: Rows) -> Rows:
        """Every successor, less the many repeats that come soon after each other."""
        puzzle, limit = self._context.puzzle, self._course.limit

        def after(batch: Rows) -> Rows:
            if limit is None:
                return self._tallied(rules.expand(batch)).states
            found, least = self._context.bound(explore).successors(rules, batch, limit - cost)
            self.note_dropped(cost + least)
            return found

        if len(batches := _batches(states, puzzle.max_moves)) <= 1:
            return after(states)
        return sets.gather(map(after, batches), len(states) * puzzle.max_moves, puzzle.words)

    def _tallied(self, found: Successors) -> Successors:
        ends, tally = found.ends, self.report.tally
        tally.expanded += len(ends)
        tally.moves += len(found.states)
        tally.stuck += int(np.count_nonzero(ends[1:] == ends[:-1])) + (ends[:1].tolist() == [0])
        return found


def _batches(states: Rows, max_moves: int) -> list[Rows]:
    size = 1 + _BATCH_WORDS // max(1, max_moves * states.shape[1])
    return [states[at : at + size] for at in range(0, len(states), size)]


def _joined(context: Context, pieces: list[Slice]) -> Rows:
    return sets.union_of_runs(context.read(pieces))


def _joined_groups(context: Context, groups: Mapping[int, list[Slice]]) -> dict[int, Rows]:
    return {
        cost: sets.union_of_runs(decode_pages(data, context.puzzle.words))
        for cost, data in (read_groups(context.store, dict(groups)) if groups else {}).items()
    }


def _meets(context: Context, seen: Seen) -> Rows | None:
    return None if seen.meets is None else _joined(context, seen.meets)
