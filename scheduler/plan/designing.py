"""Plan a pack of new boards. Design tasks count in their order, so a seed gives the same boards."""

from itertools import count

from msgspec import Struct

from plywave.scheduler.plan.instructions import Commit, Finish, Plan, Stop, endless
from plywave.scheduler.plan.limits import CAPACITY
from plywave.worker.protocol.events import NewBoard
from plywave.worker.protocol.messages import Design, Wish

FRUITLESS_WORK = 200_000_000  # in states; a plan that may give up does so after this much in vain


class Designs(Struct):
    """What the design tasks have brought so far."""

    tasks_done: int = 0
    boards: list[NewBoard] = []  # no two are alike
    highest_cost: int = 0  # of any board that was tried, within the wish's range or below it
    fruitless: int = 0  # the work since the last new board


def design(token: str, wish: Wish, wanted: int, may_give_up: bool, found: Designs) -> Plan[None]:
    """Go on from `found`, and keep it up to date, until it has as many boards as are `wanted`."""
    tasks = (Design(token, f"design-{number}", wish, number) for number in count(found.tasks_done))
    dispatch, likenesses = endless("expanding", tasks), {one.likeness for one in found.boards}
    while len(found.boards) < wanted:
        if may_give_up and found.fruitless > FRUITLESS_WORK:
            yield Stop(CAPACITY, "gave up after a long search in vain")
            return
        yield dispatch
        [report] = dispatch.reports
        found.tasks_done += 1
        found.fruitless += report.work
        found.highest_cost = max(found.highest_cost, report.highest_cost)
        if (board := report.new_board) and board.likeness not in likenesses:
            likenesses.add(board.likeness)
            found.boards.append(board)
            found.fruitless = 0
        yield Commit()
    yield Finish(goal_positions=None)
