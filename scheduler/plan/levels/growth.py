"""Grow one side of a search: as sorted runs, or as partitions once its levels are dense."""

from collections.abc import Iterator

from plywave.scheduler.plan import limits
from plywave.scheduler.plan.checkpoint import Checkpoint, Level
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Commit, Plan, dispatch
from plywave.scheduler.plan.levels.partitions import Sweeper
from plywave.scheduler.plan.levels.record import LevelRecord
from plywave.scheduler.plan.levels.sorted_runs import Sorter
from plywave.store.index import SortedRun
from plywave.worker.protocol.level_loop import Until, make_levels
from plywave.worker.protocol.messages import Graph, Seed


class Levels(LevelRecord):
    """Its `expand`, `merge` and `append` are the steps of the level loop."""

    def __init__(self, context: PlanContext, checkpoint: Checkpoint, graph: Graph) -> None:
        super().__init__(context, checkpoint, graph)
        self._sorter, self._sweeper = Sorter(self), Sweeper(self)
        self.frontier: Level | None = None  # some of the newest level, to go on from in its place

    def begin(self) -> Plan[str | None]:
        """Make the first level, unless there is one. Returns why that cannot be done."""
        if not self.side.levels:
            seed = Seed(self.context.token, self.task_name("seed"), self.graph)
            [report] = yield from dispatch("expanding", 1, [seed])
            if report.refusal:
                return report.refusal
            yield from self.append(self.record([report]))
        return None

    def grow(self, until: Until) -> Plan[bool]:
        """Add levels. Returns False if no new state was left, and raises LimitError at a limit.

        Every search grows through here, so a limit holds for all of them.
        """
        spec, checkpoint = self.context.spec, self.checkpoint
        if not self.counts_states:  # they were within the limits when they were first found
            return (yield from make_levels(self, until))
        has_more = yield from make_levels(
            self, until.or_else(limits.until_passed(spec, checkpoint))
        )
        if has_more and not (until.goal and self.side.levels[-1].has_goal):
            limits.require_within(spec, **limits.used_by(checkpoint))
        return has_more

    def expand(self, until: Until) -> Plan[list[Level]]:
        """Add the newest level's successors to `waiting`. Returns any levels made on the way."""
        if not self.side.levels:  # its first level is still waiting
            return []
        if (yield from self._sweeper.takes_over()):
            return (yield from self._sweeper.sweep())
        level, self.frontier = self.frontier or self.side.levels[-1], None
        return (yield from self._sorter.expand(level, until))

    def merge(self, cost: int, runs: list[SortedRun]) -> Plan[list[Level]]:
        """Join successors and subtract what was seen. Returns the level, unless it is empty."""
        return self._sorter.merge(cost, runs)

    def append(self, made: list[Level]) -> Iterator[Commit]:
        context, states = self.context, self.checkpoint.states + sum(one.size for one in made)
        if context.seen == "auto" and states > context.tuning.set_states:
            self.checkpoint.seen = "packed"
        made = self.add(made)
        yield Commit(made if self.side is self.checkpoint else [])
