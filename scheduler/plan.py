"""A job's whole plan, as pure logic."""

from collections.abc import Iterator

from plywave.scheduler.backward import Backward
from plywave.scheduler.brief import Brief
from plywave.scheduler.checkpoint import Checkpoint, Counting
from plywave.scheduler.forward import Forward
from plywave.scheduler.instructions import Finish, Instruction, Stop


def plan(brief: Brief, state: Checkpoint) -> Iterator[Instruction]:
    """Go on from `state`, and keep it up to date.

    Each instruction must be carried out before the next is taken. The last is Finish or Stop.
    """
    if state.counting is None:
        complete = yield from Forward(brief, state).run()
        if not complete:
            yield Stop(f"passed the limit of {brief.max_states:,} states")
            return
        if not any(level.has_goal for level in state.levels):
            yield Finish(None if brief.mode == "explore" else 0, brief.hopeless)
            return
        total = (brief.budget or 0) if brief.mode == "all" else state.levels[-1].cost
        state.counting, state.waiting = Counting(total), {}
    yield from Backward(brief, state, state.counting).run()
