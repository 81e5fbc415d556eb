"""Choose a job's strategy. `auto` begins breadth first, and chooses again if that grows large."""

from plywave.common.job_spec import STRATEGIES
from plywave.puzzles.model.claims import is_proved, way_to_claim
from plywave.puzzles.model.symmetries import starts_symmetric, symmetry_count
from plywave.scheduler.plan.checkpoint import Checkpoint, Choice
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan
from plywave.scheduler.plan.strategies import strategy_named
from plywave.scheduler.plan.strategies.base import EXPLORING, breadth_first
from plywave.scheduler.plan.strategies.bfs import Bfs


def first_choice(context: PlanContext) -> Choice:
    spec = context.spec
    symmetries = symmetry_count(context.puzzle) if spec.symmetry else 1
    strategy, reason = "bfs" if spec.strategy == "auto" else spec.strategy, "as asked"
    if _is_auto(context):
        within = "" if spec.budget is None else " within the budget"
        reason = EXPLORING + within if spec.mode == "explore" else "the search stayed small"
    if spec.symmetry and symmetries == 1 and (way := way_to_claim(context.puzzle, "symmetry")):
        reason += f"; symmetry needs the puzzle to {way}"
    elif spec.symmetry and symmetries == 1:
        reason += "; the board and the goal share no symmetry that plywave knows"
    return Choice(
        strategy, symmetries, reason, may_change=_is_auto(context) and spec.mode != "explore"
    )


def search(context: PlanContext, checkpoint: Checkpoint) -> Plan[None]:
    """Search by the chosen strategy."""
    first = checkpoint.choice
    if first.may_change and _is_auto(context) and context.spec.mode != "explore":
        if (yield from breadth_first(Bfs(checkpoint).start_side(context), context.small_states)):
            return
        second = _second_choice(context, first.symmetries)
        checkpoint.choice, checkpoint.seen = second, "packed"
        if (
            second.symmetries != first.symmetries
            or not strategy_named(second.strategy).continues_bfs
        ):
            checkpoint.start_over()
    strategy = Bfs if context.unsolvable_reason else strategy_named(checkpoint.choice.strategy)
    yield from strategy(checkpoint).search(context)


def _is_auto(context: PlanContext) -> bool:
    return context.spec.strategy == "auto" and context.seen != "set"  # only bfs can use a set


def _second_choice(context: PlanContext, symmetries: int) -> Choice:
    puzzle, large = context.puzzle, "the search grew large"
    for name in STRATEGIES:
        if not (reason := strategy_named(name).why_best(puzzle, context.spec.mode)):
            continue
        if is_proved(puzzle):
            return Choice(name, symmetries, f"{large}, and {reason}")
        advice = f"the strategy {name!r} may be quicker, but trusts what the puzzle declares"
        return Choice("bfs", symmetries, f"{large}; {advice}", advice=advice)
    if symmetries == 1 and starts_symmetric(puzzle):
        return Choice("bfs", symmetry_count(puzzle), f"{large}, and the start is symmetric")
    return Choice("bfs", symmetries, f"{large}, but no other strategy suits it")
