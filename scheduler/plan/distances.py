"""Plan a table of distances: search back from every goal that was reached, then join the levels."""

from collections.abc import Iterator
from itertools import chain

from plywave.scheduler.plan.checkpoint import Checkpoint, Side
from plywave.scheduler.plan.context import Brief
from plywave.scheduler.plan.counting import copy_to_sql
from plywave.scheduler.plan.instructions import Commit, Dispatch, Finish, Instruction, Stop
from plywave.scheduler.plan.levels.sorted_runs import Forward, Guide
from plywave.scheduler.plan.splitting import key_ranges
from plywave.store.index import Run, slices, total_size
from plywave.worker.protocol.messages import ANY_COST, Tabulate

MAX_TABLED_MOVES = 20_000_000  # a worker holds them all, if no kernel can run them backwards


def measure(brief: Brief, state: Checkpoint) -> Iterator[Instruction]:
    goal = state.goal_side = state.goal_side or Side()
    if not state.is_measuring:
        goals = goal.waiting.get(0, [])
        if goals and not brief.runs_backwards and state.tally.moves > MAX_TABLED_MOVES:
            yield Stop(
                f"its moves cannot be undone, so --keep takes at most {MAX_TABLED_MOVES:,} of "
                f"them, but it has {state.tally.moves:,}"
            )
            return
        if brief.is_reversible and total_size(goals) == 1 and state.levels[0].has_goal:
            goal.levels, goal.waiting, state.is_measured = state.levels, {}, True
        if brief.is_reversible and goals:  # then every state is found again from the goal
            state.levels = state.levels[-1:]
        state.is_measuring, state.seen = True, "packed"
        yield Commit()
    reached = [run for level in state.levels for run in level.runs]
    if brief.is_reversible and (goal.levels or goal.waiting):
        reached = []
    back = Forward(brief, state, backwards=True, reached=[] if brief.runs_backwards else reached)
    guide = Guide(among={ANY_COST: reached} if reached and brief.runs_backwards else {})
    while not state.is_measured:
        state.is_measured = not (yield from back.grow(guide))

    yield (dispatch := _tabulate(brief, goal, reached))
    layers: dict[int, list[Run]] = {}
    for part in chain(*(report.layers for report in dispatch.reports)):
        layers.setdefault(part.remaining, []).append(part.run)
    pages = yield from copy_to_sql(dict(sorted(layers.items())), 0)
    yield Finish(None, distances={level.cost: level.size for level in goal.levels}, pages=pages)


def _tabulate(brief: Brief, goal: Side, reached: list[Run]) -> Dispatch:
    runs = [*reached, *(run for level in goal.levels for run in level.runs)]
    cut = list(key_ranges(runs, brief.share(total_size(runs), brief.merge_size // 4 + 1)))
    farthest = goal.levels[-1].cost if goal.levels else 0

    def tasks() -> Iterator[Tabulate]:
        for number, keys in enumerate(cut):
            levels = {level.cost: s for level in goal.levels if (s := slices(level.runs, keys))}
            name = brief.name("table", number)
            yield Tabulate(brief.job, name, keys, slices(reached, keys), levels, farthest)

    return Dispatch("merging", len(cut), tasks())
