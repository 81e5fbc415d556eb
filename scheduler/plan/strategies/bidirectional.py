"""Search from the start and from the goals by turns, until the two sides meet."""

from functools import cached_property
from typing import Any

from msgspec import Struct, structs

from plywave.common.costs import in_units
from plywave.common.job_spec import Mode
from plywave.puzzles.model.bounds import has_tight_bound
from plywave.puzzles.model.claims import way_to_claim
from plywave.puzzles.model.goals import MAX_GOALS, can_list_goals, goal_states
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.checkpoint import Level, Side
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan
from plywave.scheduler.plan.levels.growth import Levels
from plywave.scheduler.plan.reversal import ReversalCheck
from plywave.scheduler.plan.strategies.base import EXPLORING, Strategy
from plywave.store.index import total_size
from plywave.worker.protocol.level_loop import UNLIMITED, Until

_FEW_GOALS = 100


class Meeting(Struct):
    cost: int | None = None  # of the solutions, once the two sides have met


class Bidirectional(Strategy):
    @classmethod
    def why_not(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        if mode == "explore":
            return EXPLORING
        if mode == "all":
            return "it finds only the shortest solutions, not all plans"
        if puzzle.weighted:
            return "its moves differ in cost"
        if not puzzle.runs_backwards:
            way = way_to_claim(puzzle, "reversible")
            return "its moves cannot be undone" + (f"; {way}" if way else "")
        if goal_states(puzzle) is None:
            advice = f"{way}, and " if (way := way_to_claim(puzzle, "goals")) else ""
            return f"its goal positions cannot be listed; {advice}the limit is {MAX_GOALS:,}"
        return None

    @classmethod
    def why_best(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        if mode != "solve" or puzzle.weighted or not puzzle.runs_backwards:
            return None
        # Where every move makes progress, both sides would grow to the widest level.
        if puzzle.lookback == 0 or has_tight_bound(puzzle):
            return None
        return "can also start from the goal" if can_list_goals(puzzle, _FEW_GOALS) else None

    @cached_property
    def _meeting(self) -> Meeting:
        return self.checkpoint.own_state(Meeting())

    def stage(self, decimals: int) -> str:
        if self._meeting.cost is not None:
            return "bidirectional, the sides met"
        levels = (self.checkpoint.goal_side or Side()).levels
        return (
            f"bidirectional, {in_units(levels[-1].cost if levels else 0, decimals)} from the goal"
        )

    def search(self, context: PlanContext) -> Plan[None]:
        yield from self.search_within(context, UNLIMITED)

    def search_within(self, context: PlanContext, most_states: int) -> Plan[bool]:
        """Returns False if it passed `most_states` before the sides met."""
        checkpoint, meeting, spec = self.checkpoint, self._meeting, context.spec
        near = self.start_side(context)
        far = Levels(context, checkpoint, self.graph(backwards=True))
        yield from near.begin()
        must_meet = meeting.cost is None and not checkpoint.levels[-1].has_goal
        if must_meet and (refusal := (yield from far.begin())):
            raise TaskError(refusal)  # only a worker can count a plug-in's goals
        while meeting.cost is None and far.side.levels:
            ours, theirs = checkpoint.levels[-1], far.side.levels[-1]
            if ours.has_goal or theirs.has_goal:
                yield from near.reversal.at_the_end(theirs.runs)
                yield from far.reversal.at_the_end(ours.runs)
                meeting.cost = ours.cost + theirs.cost
                break
            if checkpoint.states > most_states:
                return False
            levels = UNLIMITED if spec.max_cost is None else spec.max_cost - ours.cost - theirs.cost
            # The narrower side grows, until it is the wider one.
            if ours.size <= theirs.size:
                side, near.targets, width = near, theirs, theirs.size
            else:
                side, far.targets, width = far, ours, ours.size - 1
            until = Until(True, levels, most_states + 1 - checkpoint.states, width)
            if levels == 0 or not (yield from side.grow(until)):
                yield from near.reversal.at_the_end([])
                yield from far.reversal.at_the_end([])
                return True
        if meeting.cost is not None:
            yield from _follow_to_the_goal(near, far.side, meeting.cost)
        return True


def _follow_to_the_goal(near: Levels, goal: Side, total: int) -> Plan[None]:
    """Go on from where the sides met, keeping only what the goal's side has at each distance."""
    ours, theirs = near.side.levels[-1], goal.levels[-1]
    left = total - ours.cost
    if left == theirs.cost and (met := ours.met or theirs.met):
        near.frontier = Level(ours.cost, met, has_goal=False, size=total_size(met))
    near.among = {total - level.cost: level for level in reversed(goal.levels[:left])}
    near.targets, near.subtracts_seen, near.counts_states = None, False, False
    near.is_partial = True
    if near.graph.reversal:  # these levels hold too little to be balanced
        near.graph = structs.replace(near.graph, reversal="each")
        near.reversal = ReversalCheck(near.context, near.checkpoint, near.side, near.graph)
    if not (yield from near.grow(Until(levels=left))):
        raise ValueError("the two sides met, but a move cannot be undone as the puzzle says")
