"""Plan a pack of new boards. Tasks count in their order, so a seed gives the same boards."""

from collections import defaultdict
from itertools import count

from plywave.common.wish import Wish
from plywave.common.wording import counted
from plywave.puzzles.families import census_of
from plywave.scheduler.plan.census import commit_of, findings_of, surveys, task_count
from plywave.scheduler.plan.checkpoint import BoardTally, Checkpoint
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Commit, Finish, Plan, Stop, dispatch, one_by_one
from plywave.scheduler.plan.limits import CAPACITY, require_within
from plywave.worker.protocol.messages import Design, Draw

FRUITLESS_WORK = 200_000_000  # in states; with no time limit, it gives up after this much in vain
QUICK_POSITIONS = 500_000_000  # a census of no more takes seconds


def draws_from_a_census(wish: Wish) -> bool:
    return bool(wish.size and census_of(wish.size).positions <= QUICK_POSITIONS)


def make_pack(context: PlanContext, checkpoint: Checkpoint, tally: BoardTally) -> Plan[None]:
    wish = context.spec.wish
    assert wish
    making = _draw if draws_from_a_census(wish) else _design
    yield from making(context, wish, checkpoint, tally)


def _draw(
    context: PlanContext, wish: Wish, checkpoint: Checkpoint, tally: BoardTally
) -> Plan[None]:
    if not tally.tasks_done:
        tasks, boards = task_count(wish), defaultdict(list)
        reports = yield from dispatch("surveying", tasks, surveys(context, 0, tasks))
        for found in map(findings_of, reports):
            checkpoint.states += found.positions
            tally.highest_cost = max([tally.highest_cost, *found.hardest])
            for page in found.pages:
                boards[page.cost].append(page.piece)
        drawing = Draw(context.token, context.name("draw"), dict(boards))
        [report] = yield from dispatch("surveying", 1, [drawing])
        tally.tasks_done = tasks
        yield commit_of(findings_of(report).pages, tally, is_pack=True)
    require_within(context.spec, states=checkpoint.states)
    found_count, proof = sum(tally.stored.values()), None
    if found_count != wish.count:
        proof = f"a census of {wish.size} proves that no {'more ' * bool(found_count)}such exist"
        if tally.highest_cost < wish.min_cost:
            proof += f"; its hardest board takes {counted(tally.highest_cost, context.puzzle.unit)}"
    yield Finish(goal_positions=None, reason=proof)


def _design(
    context: PlanContext, wish: Wish, checkpoint: Checkpoint, tally: BoardTally
) -> Plan[None]:
    tasks = (Design(context.token, context.name("design", n), n) for n in count(tally.tasks_done))
    designing = one_by_one("surveying", tasks)
    while len(tally.likenesses) != wish.count:
        require_within(context.spec, states=checkpoint.states)
        if context.spec.time_limit is None and tally.fruitless > FRUITLESS_WORK:
            tally.fruitless = 0  # so that `resume` searches as long again
            yield Commit()
            reason = "gave up after a long search in vain"
            if 0 < tally.highest_cost < wish.min_cost:
                hardest = counted(tally.highest_cost, context.puzzle.unit)
                reason += f"; the hardest met takes {hardest}"
            yield Stop(CAPACITY, reason)
            return
        yield designing
        found = findings_of(*designing.reports)
        checkpoint.states += found.positions
        tally.tasks_done += 1
        tally.fruitless += found.work
        tally.highest_cost = max(tally.highest_cost, found.highest_cost)
        if found.likeness is None or found.likeness in tally.likenesses:
            yield Commit()
        else:
            tally.likenesses.add(found.likeness)
            tally.fruitless = 0
            yield commit_of(found.pages, tally, is_pack=True)
    yield Finish(goal_positions=None)
