"""Plan a search back from every goal, which finds each start that has a solution."""

from plywave.puzzles.model.goals import GOAL_PARTS
from plywave.scheduler.plan.checkpoint import Checkpoint
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.levels.growth import Levels
from plywave.scheduler.plan.limits import require_within
from plywave.store.index import total_size
from plywave.worker.protocol.level_loop import Until
from plywave.worker.protocol.messages import Graph, ListGoals


def search_from_the_goals(context: PlanContext, checkpoint: Checkpoint) -> Plan[None]:
    """There is no search from the start, so this one's levels are the checkpoint's own."""
    graph = Graph(backwards=True, symmetric=checkpoint.choice.symmetries > 1)
    side = Levels(context, checkpoint, graph)
    if not checkpoint.levels:
        yield from _list_goals(side)
    yield from side.grow(Until())
    yield from side.reversal.at_the_end([])


def _list_goals(side: Levels) -> Plan[None]:
    """Nobody knows how many there are, so a part is cut finer until it fits a task.

    The finest parts go first. So goals are stored from early on, and count against the limits.
    """
    context, symmetries = side.context, side.checkpoint.choice.symmetries
    most, listed = max(1, context.merge_size // 4), 0
    todo: list[list[int]] = [[]]
    while todo:
        width = 2 * max(1, context.workers())
        todo, parts = todo[:-width], todo[-width:]
        tasks = (
            ListGoals(context.token, side.task_name("goals", len(part)), part, most, side.graph)
            for part in parts
        )
        reports = yield from dispatch("expanding", len(parts), tasks)
        side.record(reports)
        for part, report in zip(parts, reports, strict=True):
            listed += total_size(report.waiting.values())
            if report.refusal:
                todo += ([*part, choice] for choice in range(GOAL_PARTS))
        at_least = listed + sum(report.goal_positions for report in reports)  # of the refused
        # A class of symmetric goals may be in several parts.
        require_within(context.spec, states=at_least // symmetries)
