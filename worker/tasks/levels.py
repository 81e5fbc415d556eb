"""Make sorted levels within one task's memory."""

from collections.abc import Callable, Generator, Iterator, Mapping
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Never

import numpy as np

from plywave.common.job_spec import JobSpec
from plywave.puzzles.model.bounds import NEVER, Bound
from plywave.puzzles.model.claims import is_proved
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Kernel, Successors
from plywave.store.backends.base import SeenSet
from plywave.store.backends.memory import MemoryStore
from plywave.store.codecs.blobs import BlobWriter, read_groups
from plywave.store.codecs.deltas import decode_pages
from plywave.store.index import Slice, slices
from plywave.store.ops import sets
from plywave.store.rows import Numbers, Rows
from plywave.worker.protocol.events import BALANCE_MODULUS, LevelPart, Report
from plywave.worker.protocol.level_loop import Until, make_levels
from plywave.worker.protocol.messages import (
    ANY_COST,
    Description,
    Graph,
    RunAhead,
    Seen,
)
from plywave.worker.tasks import claims
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.screens import ScreenSet

_PORTION_WORDS = 2**16  # of successors that are made at once
_FEW_MEMBERS = 1000


def explore(
    like: Puzzle[Any], kernel: Kernel, start: State, max_moves: int
) -> Iterator[tuple[int, Rows]]:
    """Every level of a simplified puzzle, for a pattern database."""
    return levels_of(like, kernel, np.array([start], np.uint64), max_moves, Until())


def levels_of(
    like: Puzzle[Any], kernel: Kernel, first: Rows, max_moves: int, until: Until
) -> Iterator[tuple[int, Rows]]:
    simplified = copy(like)
    simplified.words, simplified.max_moves = first.shape[1], max_moves
    return levels_from(simplified, kernel, first, until)


def levels_from(
    puzzle: Puzzle[Any], kernel: Kernel, first: Rows, until: Until
) -> Iterator[tuple[int, Rows]]:
    """A search from some sorted states, within this task's memory."""
    spec, store = JobSpec("solve" if until.goal else "explore"), MemoryStore()
    context = Context(Description(spec, NEVER, page_size=_PORTION_WORDS), puzzle, kernel, store)
    builder = LevelBuilder(
        context, Graph(), blob := BlobWriter("levels", puzzle.words, _PORTION_WORDS)
    )
    steps = InMemory(builder, context, RunAhead(until, {}, Seen([])), cost=0, frontier=first)
    builder.add_level(0, first, targets=None)
    steps.seen.add(first)
    steps.run()
    store.publish("levels", blob.finish(b""))
    return ((level.cost, context.read(slices([level.run]))) for level in builder.report.levels)


class LevelBuilder:
    """Does the work on states that makes levels, and writes the task's report on it."""

    def __init__(self, context: Context, graph: Graph, blob: BlobWriter) -> None:
        self._context, self._graph, self._blob = context, graph, blob
        self._spec = context.description.spec
        self._seen_set: SeenSet | None = None  # kept, since it reads all its members at first use
        self.report = Report()
        self.stores_moves = False  # for a recount, in case this level is the last to be expanded

    def successors(
        self, cost: int, states: Rows, screen: ScreenSet | None = None
    ) -> dict[int, Rows]:
        """A sorted run for each cost within the budget that one more move reaches."""
        kernel, max_cost = self._context.kernel_for(self._graph), self._spec.max_cost
        if self._spec.mode == "all":
            states = states[~kernel.is_goal(states)]  # a solution ends at its first goal
        if self._context.puzzle.weighted:
            found, _, costs = self._tallied(kernel.expand(states))
            assert costs is not None
            by_move_cost = _by_price(found, costs)
        else:
            by_move_cost = {1: self._gather(kernel, cost + 1, states, screen)}
        runs = {
            cost + price: sets.sort_unique(rows)
            for price, rows in by_move_cost.items()
            if len(rows) and (max_cost is None or cost + price <= max_cost)
        }
        self.report.move_costs.update(reached - cost for reached in runs)
        return runs

    def outside_the_set(self, states: Rows, seen: Seen) -> Rows:
        if not seen.set_size:
            return states
        self._seen_set = self._seen_set or self._context.store.seen_set(seen.set_name)
        return self._seen_set.unseen(states, seen.set_size)

    def prune(self, cost: int, states: Rows) -> Rows:
        """The states whose cost plus lower bound is within the graph's limit, if it has one."""
        if self._graph.limit is None:
            return states
        totals = cost + self._bound(states)
        within = totals <= self._graph.limit
        self.note_pruned(int(totals.min(initial=NEVER, where=~within)))
        if not is_proved(self._context.puzzle):
            pruned, bounds = states[~within], totals[~within] - cost
            are_goals = self._context.kernel.is_goal(pruned)
            claims.require_bounds_within(self._context, pruned[are_goals], bounds[are_goals], 0)
        return states[within]

    def add_level(self, cost: int, states: Rows, targets: Rows | None) -> LevelPart:
        goals, context, graph = states[:0], self._context, self._graph
        if not is_proved(context.puzzle) and (targets is not None or self._spec.all_starts):
            claims.require_goals_listed(context, states, graph.symmetric)
        if targets is not None:
            goals = sets.intersect(*sorted((states, targets), key=len))
        elif not graph.backwards and (self._spec.mode != "explore" or self._spec.keep):
            goals = states[context.kernel.is_goal(states)]
        met = self._blob.add(goals) if len(goals) and targets is not None else None
        self.report.levels.append(LevelPart(cost, self._blob.add(states), bool(len(goals)), met))
        if len(goals) and (self._spec.keep or (graph.reversal == "balance" and targets is None)):
            self.report.goals.append(self._blob.add(goals))
        return self.report.levels[-1]

    @cached_property
    def _bound(self) -> Bound:
        return self._context.bound(explore, self._graph.tables)

    def note_pruned(self, total: int) -> None:
        if total < (NEVER if self.report.least_pruned is None else self.report.least_pruned):
            self.report.least_pruned = total

    def _gather(self, kernel: Kernel, cost: int, states: Rows, screen: ScreenSet | None) -> Rows:
        """Every successor, less those in the screen and most that repeat a recent one."""
        puzzle, limit, kept = self._context.puzzle, self._graph.limit, list[Rows]()

        def after(portion: Rows) -> Rows:
            if limit is None:
                moves = self._tallied(kernel.expand(portion))
                kept.extend(self._check_reversal(kernel, cost - 1, portion, moves))
                return moves.states
            found, least = self._bound.successors(kernel, portion, limit - cost)
            self.note_pruned(cost + least)
            return found

        def worth_keeping(portion: Rows) -> Rows:
            found = after(portion)
            if self._spec.max_cost is not None and cost > self._spec.max_cost:
                return found[:0]  # they were only to be counted
            return screen.absent(found) if screen else found

        rows = gather_from(puzzle, states, worth_keeping)
        if kept:
            [self.report.moves] = slices([self._blob.add_lasting(np.concatenate(kept))])
        return rows

    def _check_reversal(
        self, kernel: Kernel, cost: int, states: Rows, moves: Successors
    ) -> Iterator[Rows]:
        """Yields the moves as pairs of hashes, if they are to be kept."""
        if self._graph.reversal == "each":
            claims.require_ways_back(self._context, kernel, claims.as_pairs(states, *moves[:2]))
        elif self._graph.reversal == "balance":
            hashed = claims.hashes(states), claims.hashes(moves.states), moves.ends
            total = self.report.balances.get(cost, 0) + claims.balance(*hashed)
            self.report.balances[cost] = total % BALANCE_MODULUS
            if self.stores_moves and len(moves.states):
                yield claims.as_pairs(*hashed)

    def _tallied(self, found: Successors) -> Successors:
        ends, tally = found.ends, self.report.tally
        tally.expanded += len(ends)
        tally.moves += len(found.states)
        tally.stuck += int(np.count_nonzero(ends[1:] == ends[:-1]))
        if len(ends) and ends[0] == 0:
            tally.stuck += 1
        return found


class _HeldLevel(NamedTuple):
    cost: int
    states: Rows
    size: int
    has_goal: bool


class InMemory:
    """The level loop's steps within one task. They ask for nothing, so they yield nothing.

    Their levels are not yet committed, and so stay out of the seen set in Redis.
    """

    def __init__(
        self, builder: LevelBuilder, context: Context, ahead: RunAhead, cost: int, frontier: Rows
    ) -> None:
        self._builder, self._until = builder, ahead.until
        self._newest = _HeldLevel(cost, frontier, len(frontier), has_goal=False)
        self._newest_is_seen = True
        self._tally = builder.report.tally
        self.waiting = {c: [rows] for c, rows in _joined_groups(context, ahead.waiting).items()}
        self._among = _joined_groups(context, ahead.among)
        self._targets = None if ahead.targets is None else context.read_joined(ahead.targets)
        self.seen, self._in_redis = sets.GrowingSet(), ahead.seen
        if ahead.seen.packed:
            self.seen.add(context.read_joined(ahead.seen.packed))
        if 0 < ahead.seen.set_size <= _FEW_MEMBERS:  # reading it once spares a round trip a level
            seen_set = context.store.seen_set(ahead.seen.set_name)
            members = seen_set.members(context.puzzle.words, ahead.seen.set_size)
            self.seen.add(sets.sort_unique(members))
            self._in_redis = Seen([])

    def run(self) -> dict[int, Rows]:
        """Returns the runs that still wait. The last level is left for the next task to expand."""
        list(make_levels(self, self._until))
        self._builder.report.tally = self._tally  # without the last level, even if it was tried
        return {cost: sets.union(runs) for cost, runs in self.waiting.items()}

    def expand(self, until: Until) -> Generator[Never, None, list[_HeldLevel]]:
        yield from ()
        if not self._newest_is_seen:
            self.seen.add(self._newest.states)
        for cost, run in self._builder.successors(self._newest.cost, self._newest.states).items():
            self.waiting.setdefault(cost, []).append(run)
        return []

    def merge(self, cost: int, runs: list[Rows]) -> Generator[Never, None, list[_HeldLevel]]:
        yield from ()
        builder, states = self._builder, runs[0] if len(runs) == 1 else sets.union(runs)
        if self._among:
            states = sets.intersect(states, self._among[cost if cost in self._among else ANY_COST])
        states = sets.subtract_all(states, self.seen.runs)
        states = builder.prune(cost, builder.outside_the_set(states, self._in_redis))
        if not len(states):
            return []
        has_goal = builder.add_level(cost, states, self._targets).has_goal
        return [_HeldLevel(cost, states, len(states), has_goal)]

    def append(self, made: list[_HeldLevel]) -> Iterator[Never]:
        self._newest, self._newest_is_seen = made[-1], False
        self._tally = copy(self._builder.report.tally)
        return iter(())


def gather_from(puzzle: Puzzle[Any], states: Rows, after: Callable[[Rows], Rows]) -> Rows:
    """What `after` makes of the states, in portions that stay in the processor's cache."""
    size = 1 + _PORTION_WORDS // max(1, puzzle.max_moves * puzzle.words)
    if len(states) <= size:
        return after(states)
    portions = (states[at : at + size] for at in range(0, len(states), size))
    return sets.gather(map(after, portions), len(states) * puzzle.max_moves, puzzle.words)


def _by_price(states: Rows, prices: Numbers) -> dict[int, Rows]:
    if not len(states):
        return {}
    order = prices.astype(np.min_scalar_type(prices.max())).argsort(kind="stable")  # by radix
    states, prices = states.take(order, axis=0), prices[order]
    starts = [0, *(np.flatnonzero(prices[1:] != prices[:-1]) + 1).tolist()]
    return {int(prices[a]): states[a:b] for a, b in pairwise([*starts, len(states)])}


def _joined_groups(context: Context, groups: Mapping[int, list[Slice]]) -> dict[int, Rows]:
    return {
        cost: sets.union_of_runs(decode_pages(data, context.puzzle.words))
        for cost, data in (read_groups(context.store, dict(groups)) if groups else {}).items()
    }
