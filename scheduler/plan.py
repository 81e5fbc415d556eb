"""A job's whole plan, as pure logic."""

from collections.abc import Iterator

from plywave.scheduler.backward import Backward
from plywave.scheduler.brief import Brief
from plywave.scheduler.forward import Forward
from plywave.scheduler.instructions import Finish, Instruction, Stop


def plan(brief: Brief) -> Iterator[Instruction]:
    """Each instruction must be carried out before the next is taken. The last is Finish or Stop."""
    forward = Forward(brief)
    complete = yield from forward.run()
    if not complete:
        yield Stop(f"passed the limit of {brief.max_states:,} states")
    elif brief.mode == "explore":
        yield Finish(None)
    elif any(level.has_goal for level in forward.levels):
        yield from Backward(brief, forward.levels, forward.move_costs).run()
    else:
        yield Finish({})
