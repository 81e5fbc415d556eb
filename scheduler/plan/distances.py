"""Plan a table of distances: search back from every goal that was reached, then join the levels."""

from functools import partial
from itertools import chain

from plywave.scheduler.plan.checkpoint import Checkpoint, Level, Measuring, Side
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.counting import copy_to_sql
from plywave.scheduler.plan.instructions import Commit, Finish, Plan, Stop, dispatch
from plywave.scheduler.plan.levels.converting import as_partitions
from plywave.scheduler.plan.levels.growth import Levels
from plywave.scheduler.plan.limits import CAPACITY
from plywave.scheduler.plan.splitting import key_ranges
from plywave.store.index import DEAD_END, PartitionPage, SortedRun, slices, total_size
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.level_loop import Until
from plywave.worker.protocol.messages import (
    ANY_COST,
    Graph,
    Partitioning,
    Tabulate,
    TabulatePartitions,
)

MAX_TABLED_MOVES = 20_000_000  # a worker holds them all, if no kernel can run them backwards


def measure(context: PlanContext, checkpoint: Checkpoint) -> Plan[None]:
    puzzle = context.puzzle
    returns = puzzle.runs_backwards and puzzle.can_return
    goal = checkpoint.goal_side = checkpoint.goal_side or Side()
    if not checkpoint.measuring:
        goals, moves = goal.waiting.get(0, []), checkpoint.tally.moves
        if goals and not puzzle.runs_backwards and moves > MAX_TABLED_MOVES:
            yield Stop(
                CAPACITY,
                f"its moves cannot be undone, so keeping distances takes at most "
                f"{MAX_TABLED_MOVES:,} of them, but it has {moves:,}",
            )
            return
        checkpoint.measuring, checkpoint.seen = Measuring(), "packed"
        is_only_goal = total_size(goals) == 1 and checkpoint.levels[0].has_goal
        if returns and puzzle.reversible and is_only_goal:
            goal.levels, goal.waiting, checkpoint.measuring.is_done = checkpoint.levels, {}, True
        if returns and goals:  # then every state is found again from the goal
            checkpoint.levels = checkpoint.levels[-1:]
        yield Commit()

    reached = [] if returns and (goal.levels or goal.waiting) else checkpoint.levels
    if not checkpoint.measuring.is_done:
        table = [] if puzzle.runs_backwards else slices(_runs_of(reached))
        graph = Graph(backwards=True, symmetric=checkpoint.choice.symmetries > 1, reached=table)
        side = Levels(context, checkpoint, graph)
        if reached and puzzle.runs_backwards:
            runs = _runs_of(reached)
            side.among = {ANY_COST: Level(ANY_COST, runs, has_goal=False, size=total_size(runs))}
        yield from side.grow(Until())
        checkpoint.measuring.is_done = True

    yield from tabulate(context, checkpoint, goal, reached)


def tabulate(
    context: PlanContext, checkpoint: Checkpoint, goal: Side, reached: list[Level]
) -> Plan[None]:
    """Finish with the table. `reached` has every state, unless the goal's levels hold them all."""
    if checkpoint.partitioning:
        reports = yield from _fill(context, checkpoint.partitioning, goal, reached)
    else:
        reports = yield from _join(context, goal, reached)
    layers: dict[int, list[SortedRun]] = {}
    for part in chain(*(report.layers for report in reports)):
        layers.setdefault(part.remaining, []).append(part.run)
    pages = yield from copy_to_sql(dict(sorted(layers.items())), 0)
    yield Finish(None, distances={level.cost: level.size for level in goal.levels}, pages=pages)


def _fill(
    context: PlanContext, partitioning: Partitioning, goal: Side, reached: list[Level]
) -> Plan[list[Report]]:
    """Moves can return here, so either all states lead to a goal, or none does."""
    levels = goal.levels or reached
    pages = yield from as_partitions(
        context, partitioning, levels, partial(context.name, "convert")
    )
    by_partition: dict[int, list[tuple[int, PartitionPage]]] = {}
    for cost, own in pages.items():
        for page in own:
            distance = cost if goal.levels else DEAD_END
            by_partition.setdefault(page.partition, []).append((distance, page))
    parts: list[dict[int, list[PartitionPage]]] = []
    held = size = context.share(sum(level.size for level in levels), 4 * context.merge_size)
    for number in sorted(by_partition):
        if held >= size:
            parts.append({})
            held = 0
        for distance, page in by_partition[number]:
            parts[-1].setdefault(distance, []).append(page)
            held += page.states
    farthest = goal.levels[-1].cost if goal.levels else None
    tasks = (
        TabulatePartitions(context.token, context.name("table", n), partitioning, part, farthest)
        for n, part in enumerate(parts)
    )
    return (yield from dispatch("merging", len(parts), tasks))


def _join(context: PlanContext, goal: Side, reached: list[Level]) -> Plan[list[Report]]:
    runs = _runs_of(reached + goal.levels)
    cut = list(key_ranges(runs, context.share(total_size(runs), context.merge_size // 4 + 1)))
    tasks = (
        Tabulate(
            context.token,
            context.name("table", number),
            keys,
            reached=[piece for level in reached for piece in level.slices(keys)],
            levels={level.cost: s for level in goal.levels if (s := level.slices(keys))},
            farthest=goal.levels[-1].cost if goal.levels else 0,
        )
        for number, keys in enumerate(cut)
    )
    return dispatch("merging", len(cut), tasks)


def _runs_of(levels: list[Level]) -> list[SortedRun]:
    return [run for level in levels for run in level.runs]
