"""Plain breadth-first search. It suits every puzzle."""

from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan
from plywave.scheduler.plan.strategies.base import Strategy, breadth_first


class Bfs(Strategy):
    def search(self, context: PlanContext) -> Plan[bool]:
        return breadth_first(self.start_side(context), context.spec.max_states)
