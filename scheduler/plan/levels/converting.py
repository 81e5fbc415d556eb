"""Get the pages of levels as partitions, whichever format they were made in."""

from collections.abc import Callable

from plywave.scheduler.plan.checkpoint import Level
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.splitting import chunks
from plywave.store.index import PartitionPage, Slice, partition_pages
from plywave.worker.protocol.messages import Convert, Partitioning

_MOST_LEVELS_A_TASK = 256


def as_partitions(
    context: PlanContext,
    partitioning: Partitioning,
    levels: list[Level],
    name: Callable[[int], str],
) -> Plan[dict[int, list[PartitionPage]]]:
    """The pages of each level, by cost. Those of a sorted one last only until the next commit."""
    pages = {one.cost: partition_pages(one.runs if one.is_partitioned else []) for one in levels}
    parts: list[dict[int, list[Slice]]] = []
    held = size = max(1, context.merge_size // 16)
    for level in levels:
        for chunk in () if level.is_partitioned else chunks(level.runs, size):
            if held >= size or len(parts[-1]) == _MOST_LEVELS_A_TASK:
                parts.append({})
                held = 0
            parts[-1][level.cost], held = chunk, held + level.size
    tasks = (
        Convert(context.token, name(number), partitioning, part)
        for number, part in enumerate(parts)
    )
    for report in (yield from dispatch("expanding", len(parts), tasks)) if parts else ():
        for cost, run in report.waiting.items():
            pages[cost] += partition_pages([run])
    return pages
