"""Plan a pack of new boards. Tasks count in their order, so a seed gives the same boards."""

from itertools import count

from plywave.common.wish import Wish
from plywave.common.wording import counted
from plywave.scheduler.plan.census import commit_of, findings_of, surveys, task_count
from plywave.scheduler.plan.checkpoint import BoardTally, Checkpoint
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Commit, Finish, Plan, Stop, dispatch, one_by_one
from plywave.scheduler.plan.limits import CAPACITY, require_within
from plywave.store.index import Slice
from plywave.worker.protocol.messages import Design, Draw

FRUITLESS_WORK = 200_000_000  # in states; with no time limit, it gives up after this much in vain


def make_pack(context: PlanContext, checkpoint: Checkpoint, tally: BoardTally) -> Plan[None]:
    wish, census = context.spec.wish, context.census
    assert wish
    if not (census and census.is_quick):
        yield from _design(context, wish, checkpoint, tally)
        return
    if not tally.tasks_done:
        yield from _draw(context, wish, task_count(census), checkpoint, tally)
    require_within(context.spec, states=checkpoint.states)
    found, proof = sum(tally.stored.values()), None
    if found != wish.count:
        which = "no other such board" if found else "no such board"
        proof = (
            f"a census of {wish.size} proves that {which} is the hardest of all that it leads to"
        )
        if wish.max_states:
            proof += f", among those that lead to at most {counted(wish.max_states, 'position')}"
        if tally.highest_cost < wish.min_cost:
            proof += f"; its hardest takes {counted(tally.highest_cost, context.puzzle.unit)}"
    yield Finish(goal_positions=None, reason=proof)


def _draw(
    context: PlanContext, wish: Wish, tasks: int, checkpoint: Checkpoint, tally: BoardTally
) -> Plan[None]:
    """Draw one board of a component at most; or if that gives too few, its other hardest too."""
    lists: list[dict[int, list[Slice]]] = []
    for every in (False, True):
        reports = yield from dispatch("surveying", tasks, surveys(context, 0, tasks, every))
        findings = list(map(findings_of, reports))
        lists.append({})
        for page in (page for found in findings for page in found.pages):
            lists[-1].setdefault(page.cost, []).append(page.piece)
        drawing = Draw(context.token, context.name("draw"), lists.copy())
        [report] = yield from dispatch("surveying", 1, [drawing])
        pack = findings_of(report).pages
        if sum(page.count for page in pack) in (0, wish.count):
            break
    checkpoint.states = sum(found.positions for found in findings)
    tally.highest_cost = max(cost for found in findings for cost in found.hardest)
    tally.tasks_done = tasks
    yield commit_of(pack, tally, is_pack=True)


def _design(
    context: PlanContext, wish: Wish, checkpoint: Checkpoint, tally: BoardTally
) -> Plan[None]:
    tasks = (Design(context.token, context.name("design", n), n) for n in count(tally.tasks_done))
    designing = one_by_one("surveying", tasks)
    while len(tally.likenesses) != wish.count:
        require_within(context.spec, states=checkpoint.states)
        if not wish.is_patient and tally.fruitless > FRUITLESS_WORK:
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
