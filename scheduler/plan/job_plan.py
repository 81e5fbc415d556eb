"""A job's whole plan, as pure logic."""

from collections.abc import Iterator

from plywave.scheduler.plan.checkpoint import Checkpoint, Counting
from plywave.scheduler.plan.context import Brief
from plywave.scheduler.plan.counting import Backward
from plywave.scheduler.plan.distances import measure
from plywave.scheduler.plan.instructions import Finish, Instruction, Stop
from plywave.scheduler.plan.strategies.bfs import search


def plan(brief: Brief, state: Checkpoint) -> Iterator[Instruction]:
    """Go on from `state`, and keep it up to date.

    Each instruction must be carried out before the next is taken. The last is Finish or Stop.
    """
    if not (state.counting or state.is_measuring or (yield from search(brief, state))):
        yield Stop(f"passed the limit of {brief.max_states:,} states")
    elif brief.mode == "explore":
        yield from measure(brief, state) if brief.keep else [Finish(None)]
    elif state.counting or any(level.has_goal for level in state.levels):
        total = (brief.budget or 0) if brief.mode == "all" else state.levels[-1].cost
        state.counting, state.waiting, state.goal_side = state.counting or Counting(total), {}, None
        yield from Backward(brief, state, state.counting).run()
    else:
        yield Finish(0, brief.hopeless)
