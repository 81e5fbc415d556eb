"""Plan a search back from every goal, which finds each start that has a solution."""

from plywave.scheduler.plan.checkpoint import Checkpoint
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.levels.sorted_runs import SortedRuns
from plywave.scheduler.plan.strategies.base import states_left
from plywave.worker.protocol.level_loop import Until
from plywave.worker.protocol.messages import Graph, ListGoals

_MORE_PARTS = 8


def search_from_the_goals(context: PlanContext, checkpoint: Checkpoint) -> Plan[bool]:
    """Its levels are the checkpoint's own. Returns False if it stopped at the limit on states."""
    graph = Graph(backwards=True, symmetric=checkpoint.choice.symmetries > 1)
    side = SortedRuns(context, checkpoint, graph)
    if not checkpoint.levels and not (yield from _list_goals(side)):
        return False
    until = Until(states=states_left(checkpoint, context.spec.max_states))
    if (yield from side.grow(until)):
        return False
    yield from side.reversal.at_the_end([])
    return True


def _list_goals(side: SortedRuns) -> Plan[bool]:
    """Nobody knows how many there are, so they are cut finer until each part fits a task."""
    context, parts = side.context, 1
    most = max(1, context.merge_size // 4)
    while True:
        tasks = (
            ListGoals(context.token, side.task_name("goals", n), n, parts, most, side.graph)
            for n in range(parts)
        )
        reports = yield from dispatch("expanding", parts, tasks)
        if not any(report.refusal for report in reports):
            side.record(reports)
            return True
        at_least = most * sum(bool(report.refusal) for report in reports)
        if at_least // side.checkpoint.choice.symmetries > (context.spec.max_states or at_least):
            return False
        parts *= _MORE_PARTS
