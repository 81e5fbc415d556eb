"""What a strategy must do, and the breadth-first search that all of them build on."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from plywave.common.job_spec import Mode
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan.checkpoint import Checkpoint, Side
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan
from plywave.scheduler.plan.levels.growth import Levels
from plywave.worker.protocol.level_loop import UNLIMITED, Until
from plywave.worker.protocol.messages import Graph

EXPLORING = "exploring visits every position"


class Strategy(ABC):
    """A way to reach the goal. It must leave levels that hold every state of every solution sought.

    What else it must remember goes into a struct of its own; see `Checkpoint.own_state`.
    """

    continues_bfs: ClassVar[bool] = True  # it can go on from a breadth-first search's levels

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint

    @classmethod
    def why_not(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        """Why this strategy cannot be used for the job, if it cannot."""
        return None

    @classmethod
    def why_best(cls, puzzle: Puzzle[Any], mode: Mode) -> str | None:
        """Why `auto` should turn to this strategy once the search is large, if it should."""
        return None

    @abstractmethod
    def search(self, context: PlanContext) -> Plan[None]:
        """Grow levels until the search is over. `Levels.grow` applies the job's limits."""

    def stage(self, decimals: int) -> str | None:
        """What progress reports say of it."""
        return None

    def least_cost(self) -> int | None:
        """The least that a solution can still cost, if it has ruled out more than its levels."""
        return None

    def graph(self, backwards: bool = False, limit: int | None = None) -> Graph:
        return Graph(backwards, self.checkpoint.choice.symmetries > 1, limit)

    def start_side(self, context: PlanContext, limit: int | None = None) -> Levels:
        return Levels(context, self.checkpoint, self.graph(limit=limit))


def breadth_first(side: Levels, most_states: int = UNLIMITED) -> Plan[bool]:
    """Search to the goal, or to the last state. Returns False if it passed `most_states` first."""
    checkpoint, seeks_goal = side.checkpoint, side.context.spec.mode == "solve"

    def is_over() -> bool:
        return bool(side.context.unsolvable_reason) or (
            seeks_goal and checkpoint.levels[-1].has_goal
        )

    yield from side.begin()
    until = Until(seeks_goal, states=most_states + 1 - checkpoint.states)
    has_more = not is_over() and (yield from side.grow(until))
    if has_more and not is_over():
        return False
    yield from side.reversal.at_the_end((checkpoint.goal_side or Side()).waiting.get(0, []))
    return True
