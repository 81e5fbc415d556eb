"""Plan a census. Its tasks are committed in their order, so any engine stores the same rows."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from plywave.puzzles.model.census import Census
from plywave.scheduler.plan.checkpoint import BoardTally, Checkpoint
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import BoardsToCopy, Commit, Finish, Plan, one_by_one
from plywave.scheduler.plan.limits import require_within
from plywave.worker.protocol.events import BoardPage, Findings, Report
from plywave.worker.protocol.messages import Survey

_POSITIONS_A_TASK = 20_000_000  # about a second's work


def take_census(context: PlanContext, checkpoint: Checkpoint, tally: BoardTally) -> Plan[None]:
    assert context.census
    tally.tasks = tally.tasks or task_count(context.census)
    tasks = surveys(context, tally.tasks_done, tally.tasks)
    dispatch = one_by_one("surveying", tasks, tally.tasks - tally.tasks_done)
    require_within(context.spec, states=checkpoint.states)
    while tally.tasks_done < tally.tasks:
        yield dispatch
        found = findings_of(*dispatch.reports)
        checkpoint.states += found.positions
        tally.tasks_done += 1
        tally.piece_sets = (tally.piece_sets or 0) + found.piece_sets
        tally.components = (tally.components or 0) + found.components
        tally.hardest = dict(Counter(tally.hardest) + Counter(found.hardest))
        yield commit_of(found.pages, tally)
        require_within(context.spec, states=checkpoint.states)
    yield Finish(goal_positions=None)


def task_count(census: Census) -> int:
    """Even a small census has enough tasks to share out."""
    wanted = max(census.positions // _POSITIONS_A_TASK, math.isqrt(census.positions) // 250)
    # Neighbouring parts differ much in size, and in a pattern. A prime step takes a fair sample.
    while any(wanted % factor == 0 for factor in range(2, math.isqrt(wanted) + 1)):
        wanted += 1
    return max(1, min(wanted, census.parts))


def surveys(context: PlanContext, first: int, count: int, every: bool = False) -> Iterator[Survey]:
    for number in range(first, count):
        yield Survey(context.token, context.name("survey", number), number, count, every)


def findings_of(report: Report) -> Findings:
    assert report.findings
    return report.findings


def commit_of(pages: Iterable[BoardPage], tally: BoardTally, is_pack: bool = False) -> Commit:
    """Number these boards on from those that are stored."""
    commit = Commit()
    for page in pages:
        number, place = tally.stored.get(page.cost, 0), sum(tally.stored.values())
        commit.boards.append(
            BoardsToCopy(page.cost, number, place if is_pack else None, page.piece)
        )
        tally.stored[page.cost] = number + page.count
    return commit
