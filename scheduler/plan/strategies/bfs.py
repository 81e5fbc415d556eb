"""Plain breadth-first search. It suits every puzzle."""

from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan
from plywave.scheduler.plan.strategies.base import Strategy, breadth_first


class Bfs(Strategy):
    def search(self, context: PlanContext) -> Plan[None]:
        yield from breadth_first(self.start_side(context))
