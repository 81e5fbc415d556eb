"""Breadth-first iterative deepening A*: passes within a rising limit on cost plus lower bound.

A limit above the cheapest solution's cost loses nothing: its level is still reached first.
"""

from functools import cached_property
from typing import Any

from msgspec import Struct

from plywave.common.costs import in_units
from plywave.common.job_spec import Mode
from plywave.puzzles.model.bounds import bound_name_of
from plywave.puzzles.model.claims import way_to_claim
from plywave.puzzles.model.groups import arrangements_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan
from plywave.scheduler.plan.strategies.base import EXPLORING, Strategy, breadth_first
from plywave.worker.protocol.events import Report


class Pass(Struct):
    cost: int = -1  # the limit; -1 while the start's own bound is being found
    stride: int = 0
    states_before: int = 0  # in the pass before
    least_pruned: int | None = None

    def note(self, report: Report) -> None:
        known = [one for one in (self.least_pruned, report.least_pruned) if one is not None]
        self.least_pruned = min(known, default=None)


class Bounded(Strategy):
    continues_bfs = False

    @classmethod
    def why_not(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        if mode == "explore":
            return EXPLORING
        if bound_name_of(puzzle):
            return None
        advice = f"; {way}" if (way := way_to_claim(puzzle, "bound")) else ""
        return f"a {puzzle.kind} puzzle has no lower bound{advice}"

    @classmethod
    def why_best(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        # A group that is too small for `deep` is searched sooner than its database is built.
        name = None if arrangements_of(puzzle) else bound_name_of(puzzle)
        return name and f"there is a lower bound: {name}"

    @cached_property
    def _pass(self) -> Pass:
        return self.checkpoint.own_state(Pass())

    def stage(self, decimals: int) -> str | None:
        limit = self._pass.cost
        return None if limit < 0 else f"bounded, within {in_units(limit, decimals)}"

    def search(self, context: PlanContext) -> Plan[None]:
        spec, now = context.spec, self._pass
        while True:
            side = self.start_side(context, limit=now.cost)
            side.on_report = now.note
            if now.cost < 0:
                yield from side.begin()
            else:
                yield from breadth_first(side)
                if spec.mode == "all" or self.checkpoint.levels[-1].has_goal:
                    return
            least = now.least_pruned
            if least is None or (spec.max_cost is not None and least > spec.max_cost):
                return
            self._raise_the_limit(context, least)

    def _raise_the_limit(self, context: PlanContext, least: int) -> None:
        now, checkpoint, max_cost = self._pass, self.checkpoint, context.spec.max_cost
        # While passes grow slowly, longer strides keep their number down.
        now.stride = max(1, 2 * now.stride) if checkpoint.states < 2 * now.states_before else 0
        if now.cost >= 0:
            now.states_before = checkpoint.states
            checkpoint.start_over()
        now.cost, now.least_pruned = max(least, now.cost + now.stride), None
        if max_cost is not None:
            now.cost = max_cost if context.spec.mode == "all" else min(now.cost, max_cost)
