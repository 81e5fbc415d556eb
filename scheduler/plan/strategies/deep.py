"""Iterative deepening A* below a stored frontier. Only the states on a solution are stored.

Each pass has the least limit that the last one left open, so all that it finds is shortest.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

from msgspec import Struct, structs

from plywave.common.costs import in_units
from plywave.common.job_spec import Mode
from plywave.puzzles.model.bounds import bound_name_of, has_descent
from plywave.puzzles.model.groups import arrangements_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan import limits
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Commit, Plan, dispatch
from plywave.scheduler.plan.levels.growth import Levels
from plywave.scheduler.plan.strategies.base import Strategy, breadth_first
from plywave.scheduler.plan.strategies.bounded import Bounded
from plywave.store.index import Slice, slices, total_size
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.level_loop import UNLIMITED
from plywave.worker.protocol.messages import LARGE_TABLES, Collect, Dive, Tables

_MANY_STATES = 10**12  # fewer are soon searched from both ends
_BYTES_A_MOVE = 16  # large tables are built once a pass is to try a move for this many of theirs
_DIVES_A_ROUND = 32  # for each worker; a round ends with a commit
_DIVES_A_PASS = 4  # for each worker, at least, so that all end at about the same time
_LEAST_SHARE = 256  # a dive may be this many times smaller than it is meant to be
_ENOUGH_ROOTS = 2**15


class Deepening(Struct):
    limit: int = -1  # while the frontier's own bounds are being found
    parts: int = 0  # the dives of this pass; 0 until it has begun
    done: int = 0
    expected: int = 0  # the work that it is likely to take, in moves tried
    work: int = 0
    work_before: int = 0
    visited: int = 0
    least_pruned: int | None = None
    tables: Tables = "cached"
    window: int = 0
    is_over: bool = False


class Deep(Strategy):
    continues_bfs = False  # it begins with a far smaller frontier

    @classmethod
    def why_not(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        return Bounded.why_not(puzzle, mode)

    @classmethod
    def why_best(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        is_vast = (puzzle.reachable or arrangements_of(puzzle)) > _MANY_STATES
        if mode == "solve" and is_vast and has_descent(puzzle):
            return f"there is a lower bound: {bound_name_of(puzzle)}"
        return None

    @cached_property
    def _now(self) -> Deepening:
        return self.checkpoint.own_state(Deepening())

    def stage(self, decimals: int) -> str:
        limit = self._now.limit
        return "deep" if limit < 0 else f"deep, within {in_units(limit, decimals)}"

    def least_cost(self) -> int | None:
        return self._now.limit if self._now.work_before else None

    def search(self, context: PlanContext) -> Plan[None]:
        now, checkpoint, spec = self._now, self.checkpoint, context.spec
        # A dive reads its frontier as a sorted run.
        side = self.start_side(
            replace(context, tuning=replace(context.tuning, dense_states=UNLIMITED))
        )
        while not now.is_over:
            if not now.parts:
                if (yield from breadth_first(side, self._states_to_store(context))):
                    return
                self._begin_a_pass(context)
            while now.done < now.parts:
                yield from self._dive(context)
            if checkpoint.found:
                yield from self._collect(side)
                return
            least = now.least_pruned
            if least is None or (spec.max_cost is not None and least > spec.max_cost):
                return
            self._raise_the_limit(context, least)

    def _states_to_store(self, context: PlanContext) -> int:
        """More work gets a larger frontier. So a search with no solution runs out of states."""
        expected, stored = self._now.expected, self.checkpoint.states
        wanted = min(expected // context.tuning.work_a_root, _ENOUGH_ROOTS)
        wanted = max(wanted, math.isqrt(expected))
        if not has_descent(context.puzzle):  # only the levels drop every repeated state
            wanted = max(wanted, min(stored + stored // 8, context.small_states))
        return max(wanted, context.tuning.least_frontier)

    def _begin_a_pass(self, context: PlanContext) -> None:
        now, spec, share = self._now, context.spec, context.tuning.dive_work
        workers = max(1, context.workers())
        if spec.mode == "all":  # its one pass has nothing to go by
            now.limit, now.expected = spec.max_cost or 0, _DIVES_A_ROUND * workers * share
        elif now.expected * _BYTES_A_MOVE >= (spec.tables or LARGE_TABLES):
            now.tables = "large"
        parts = min(_DIVES_A_PASS * workers, now.expected * _LEAST_SHARE // share)
        roots = self.checkpoint.levels[-1].size
        roots = max([roots, *map(total_size, self.checkpoint.waiting.values())])
        now.parts = max(1, min(roots, max(parts, now.expected // share)))

    def _dive(self, context: PlanContext) -> Plan[None]:
        """Run one round of the pass."""
        now, checkpoint = self._now, self.checkpoint
        limits.require_within(context.spec, **limits.used_by(checkpoint))
        rest = range(now.done, now.parts)
        parts = rest[: _DIVES_A_ROUND * max(1, context.workers())]
        graph = structs.replace(self.graph(limit=now.limit), tables=now.tables)
        levels = self._levels()
        waiting = {cost: slices(runs) for cost, runs in checkpoint.waiting.items()}
        names = (context.name("dive", now.limit, part) for part in parts)
        tasks = (
            Dive(context.token, name, graph, levels, waiting, part, now.parts)
            for name, part in zip(names, parts, strict=True)
        )
        for report in (yield from dispatch("diving", len(parts), tasks, among=rest)):
            self._note(report)
        now.done = parts.stop
        yield Commit()

    def _note(self, report: Report) -> None:
        now, checkpoint = self._now, self.checkpoint
        now.work += report.work
        now.visited += report.visited
        now.window = max(now.window, report.window)
        known = [one for one in (now.least_pruned, report.least_pruned) if one is not None]
        now.least_pruned = min(known, default=None)
        checkpoint.states += report.visited
        checkpoint.move_costs |= report.move_costs
        for cost, run in report.waiting.items():
            checkpoint.found.setdefault(cost, []).append(run)

    def _raise_the_limit(self, context: PlanContext, least: int) -> None:
        now, checkpoint = self._now, self.checkpoint
        most = max(2, context.puzzle.max_moves)
        now.expected = int(now.work * min(most, max(1, now.work / max(1, now.work_before))))
        checkpoint.states -= now.visited
        checkpoint.passes += now.limit >= 0
        now.limit, now.work_before, now.least_pruned = least, max(1, now.work), None
        now.parts = now.done = now.work = now.visited = 0

    def _collect(self, side: Levels) -> Plan[None]:
        context, checkpoint = side.context, self.checkpoint
        yield from side.reversal.at_the_end([])
        checkpoint.is_reversal_checked = False  # only the stored levels' moves were
        found = {cost: slices(runs) for cost, runs in checkpoint.found.items()}
        name = context.name("collect")
        task = Collect(context.token, name, self.graph(), self._levels(), found, self._now.window)
        reports = yield from dispatch("merging", 1, [task])
        side.is_partial, side.counts_states = True, False
        checkpoint.found, checkpoint.waiting, self._now.is_over = {}, {}, True
        if made := side.record(reports):
            yield from side.append(made)

    def _levels(self) -> dict[int, list[Slice]]:
        return {level.cost: slices(level.runs) for level in self.checkpoint.levels}
