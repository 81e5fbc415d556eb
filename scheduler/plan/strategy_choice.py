"""Choose a job's strategy. `auto` begins breadth first, and chooses again if that grows large."""

from msgspec import structs

from plywave.common.job_spec import STRATEGIES
from plywave.puzzles.model.claims import is_proved, way_to_claim
from plywave.puzzles.model.groups import arrangements_of
from plywave.puzzles.model.symmetries import starts_symmetric, symmetry_count
from plywave.scheduler.plan.checkpoint import Checkpoint, Choice
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.strategies import strategy_named
from plywave.scheduler.plan.strategies.base import EXPLORING, breadth_first
from plywave.scheduler.plan.strategies.bfs import Bfs
from plywave.scheduler.plan.strategies.bidirectional import Bidirectional
from plywave.scheduler.plan.strategies.deep import Deep
from plywave.worker.protocol.messages import RuleOut

_SOONER = 32  # for a puzzle so large that breadth-first search seldom ends
_SOON_SEARCHED, _SOON_STORED = 10**8, 10**4  # states; `deep` stores few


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
    if checkpoint.choice.may_change and _is_auto(context) and context.spec.mode != "explore":
        if (yield from _search_while_small(context, checkpoint)):
            return
        first, second = checkpoint.choice, _second_choice(context, checkpoint.choice.symmetries)
        checkpoint.choice, checkpoint.seen = second, "packed"
        if (
            second.symmetries != first.symmetries
            or not strategy_named(second.strategy).continues_bfs
        ):
            checkpoint.start_over()
            checkpoint.goal_side = None
    if (yield from _is_ruled_out(context, checkpoint)):
        yield from Bfs(checkpoint).start_side(context).begin()
    else:
        yield from strategy_named(checkpoint.choice.strategy)(checkpoint).search(context)


def _search_while_small(context: PlanContext, checkpoint: Checkpoint) -> Plan[bool]:
    """Returns whether that has ended the search."""
    puzzle, mode, most = context.puzzle, context.spec.mode, context.small_states
    is_deep = Deep.why_best(puzzle, mode) is not None
    if checkpoint.choice.strategy == "bfs":
        side = Bfs(checkpoint).start_side(context)
        if (yield from breadth_first(side, most // _SOONER if is_deep else most)):
            return True
    if not (is_deep and Bidirectional.why_best(puzzle, mode)):
        return False
    # A puzzle that is near its goal then needs no pattern database.
    reason = "the puzzle is large, and it can also start from the goal"
    checkpoint.choice = structs.replace(checkpoint.choice, strategy="bidirectional", reason=reason)
    checkpoint.seen = "packed"
    return (yield from Bidirectional(checkpoint).search_within(context, most))


def _is_ruled_out(context: PlanContext, checkpoint: Checkpoint) -> Plan[bool]:
    """Ask the puzzle's group, unless a search would soon run out of states by itself."""
    arrangements = arrangements_of(context.puzzle)
    least = _SOON_STORED if checkpoint.choice.strategy == "deep" else _SOON_SEARCHED
    if arrangements > least and context.spec.mode != "explore" and not context.unsolvable_reason:
        task = RuleOut(context.token, context.name("rule-out"))
        [report] = yield from dispatch("expanding", 1, [task])
        checkpoint.unsolvable_reason = report.refusal
    return bool(context.unsolvable_reason or checkpoint.unsolvable_reason)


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
