"""A job's whole plan: search, and then count the solutions or measure the distances."""

from plywave.common.costs import in_units
from plywave.common.version import solver_checksum
from plywave.scheduler.plan.all_starts import search_from_the_goals
from plywave.scheduler.plan.census import take_census
from plywave.scheduler.plan.checkpoint import BoardTally, Checkpoint, Counting, Side
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.counting import BackwardPass
from plywave.scheduler.plan.designing import make_pack
from plywave.scheduler.plan.distances import measure, tabulate
from plywave.scheduler.plan.instructions import Finish, Plan
from plywave.scheduler.plan.limits import LimitError
from plywave.scheduler.plan.reversal import OneWayError
from plywave.scheduler.plan.strategies import strategy_named
from plywave.scheduler.plan.strategy_choice import first_choice, search


def first_checkpoint(context: PlanContext) -> Checkpoint:
    if context.spec.wish:
        return Checkpoint(solver=solver_checksum(), boards=BoardTally())
    return Checkpoint(
        seen="packed" if context.seen == "packed" else "set",
        solver=solver_checksum(),
        choice=first_choice(context),
    )


def plan(context: PlanContext, checkpoint: Checkpoint) -> Plan[None]:
    """Go on from the checkpoint, and keep it up to date. The last instruction is Finish or Stop."""
    try:
        if checkpoint.boards:
            finding = take_census if context.spec.mode == "census" else make_pack
            yield from finding(context, checkpoint, checkpoint.boards)
            return
        if not (checkpoint.counting or checkpoint.measuring):
            yield from _search(context, checkpoint)
        yield from _answer(context, checkpoint)
    except LimitError as error:
        yield error.stop


def _answer(context: PlanContext, checkpoint: Checkpoint) -> Plan[None]:
    """Make what the job asks for out of the search's levels."""
    spec = context.spec
    if spec.all_starts:
        yield from tabulate(context, checkpoint, checkpoint, reached=[])
    elif spec.keep:
        yield from measure(context, checkpoint)
    elif spec.mode == "explore":
        yield Finish(goal_positions=None)
    elif checkpoint.counting or any(level.has_goal for level in checkpoint.levels):
        total = (spec.max_cost or 0) if spec.mode == "all" else checkpoint.levels[-1].cost
        checkpoint.counting = checkpoint.counting or Counting(total)
        checkpoint.waiting, checkpoint.goal_side = {}, None
        yield from BackwardPass(context, checkpoint, checkpoint.counting).run()
    else:
        reason = context.unsolvable_reason or checkpoint.unsolvable_reason
        yield Finish(goal_positions=0, reason=reason)


def _search(context: PlanContext, checkpoint: Checkpoint) -> Plan[None]:
    searching = search_from_the_goals if context.spec.all_starts else search
    try:
        yield from searching(context, checkpoint)
    except OneWayError:
        checkpoint.start_over()
        checkpoint.goal_side, checkpoint.own_states, checkpoint.seen = None, {}, "packed"
        checkpoint.has_one_way_move = True
        yield from searching(context, checkpoint)


def least_cost_of(checkpoint: Checkpoint) -> int | None:
    """The least that a solution can still cost, if the search's levels do not show it."""
    if checkpoint.counting or checkpoint.measuring:
        return None
    return strategy_named(checkpoint.choice.strategy)(checkpoint).least_cost()


def stage_of(checkpoint: Checkpoint, decimals: int) -> str | None:
    """What the job is at, in words, unless that is plain breadth-first search."""
    if checkpoint.measuring:
        levels = (checkpoint.goal_side or Side()).levels
        far = in_units(levels[-1].cost if levels else 0, decimals)
        parts: list[str | None] = [f"measuring distances, {far} from the goal"]
    else:
        parts = [strategy_named(checkpoint.choice.strategy)(checkpoint).stage(decimals)]
    if checkpoint.has_one_way_move:
        parts.append("finding a move that cannot be undone")
    parts.append(checkpoint.choice.advice)
    if checkpoint.choice.symmetries > 1:
        parts.append(f"{checkpoint.choice.symmetries} symmetries")
    return "; ".join(filter(None, parts)) or None
