"""Levels that begin as sorted runs, and turn to partitions once they are dense enough.

A page is then one partition. A sweep task makes it whole by marking states, so nothing is sorted.
"""

from functools import partial
from itertools import chain

from msgspec import Struct

from plywave.puzzles.model.coordinates import HasCoordinates
from plywave.scheduler.plan.checkpoint import Checkpoint, Level, Partitioning
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.levels.sorted_runs import SortedRuns
from plywave.scheduler.plan.levels.sweeps import LevelSweep, Traffic
from plywave.scheduler.plan.splitting import chunks
from plywave.store.index import PartitionPage, partition_pages
from plywave.worker.protocol.events import PartitionMap
from plywave.worker.protocol.level_loop import UNLIMITED, Until
from plywave.worker.protocol.messages import Convert, Graph, MapPartitions, Sweep, SweepPartition

# Past this, levels turn to partitions however sparse: a sorted one's index grows with its states.
_MOST_SORTED_STATES = 2**27


class NextCut(Struct):
    """How the level of this cost is cut into tasks, if that was settled a level ahead."""

    cost: int = -1
    firsts: list[int] = []


class Partitions(SortedRuns):
    def __init__(self, context: PlanContext, checkpoint: Checkpoint, graph: Graph) -> None:
        super().__init__(context, checkpoint, graph)
        self._map: PartitionMap | None = None
        # A strategy that is yet to be chosen may need sorted levels.
        is_settled = graph == Graph() and not checkpoint.choice.may_change
        self._map_at = context.tuning.dense_states if is_settled else UNLIMITED  # in states
        known = checkpoint.partitioning
        self._next: LevelSweep | None = None  # if its tasks may have begun
        self._size = known.partition_size if known else context.tuning.partition_size

    @classmethod
    def suits(cls, context: PlanContext) -> bool:
        spec = context.spec
        if spec.mode == "all" or spec.keep or spec.symmetry or context.seen == "set":
            return False
        return isinstance(context.puzzle, HasCoordinates)

    def expand(self, until: Until) -> Plan[list[Level]]:
        checkpoint = self.checkpoint
        if not checkpoint.partitioning and (yield from self._is_dense()):
            assert self._map
            first_cost = self.side.levels[-1].cost + 1
            checkpoint.partitioning = Partitioning(first_cost, self._size, self._map.band)
            checkpoint.seen = "packed"
        if not checkpoint.partitioning:
            return (yield from super().expand(until))
        self._map = self._map or (yield from self._map_partitions(UNLIMITED))
        assert self._map
        return (yield from self._sweep(self._map))

    def _is_dense(self) -> Plan[bool]:
        """Whether the next level is better made as partitions."""
        context, states, level = self.context, self.checkpoint.states, self.side.levels[-1]
        if not level.cost or level.size <= context.narrow or level.cost == context.spec.max_cost:
            return False
        expected = self._expected_size()
        if not self._map and states + expected >= self._map_at:
            # Listing the patterns may be in vain, so it gets only as much work as was done so far.
            puzzle = context.puzzle
            most = context.tuning.pattern_words // ((4 + puzzle.max_moves) * puzzle.words)
            affordable = states if context.tuning.dense_states else most
            self._map = yield from self._map_partitions(min(affordable, most))
            self._map_at = 4 * (states + expected) if affordable < most else UNLIMITED
        if not self._map:
            return False
        return expected >= min(self._map.links * context.tuning.link_states, _MOST_SORTED_STATES)

    def _map_partitions(self, most_patterns: int) -> Plan[PartitionMap | None]:
        name = self.task_name("map", self.side.levels[-1].cost)
        known, most_bands = self.checkpoint.partitioning, self.context.tuning.most_bands
        band = known.band if known else None
        task = MapPartitions(self.context.token, name, self._size, most_patterns, most_bands, band)
        [report] = yield from dispatch("expanding", 1, [task])
        return report.partition_map

    def _sweep(self, partition_map: PartitionMap) -> Plan[list[Level]]:
        context, level = self.context, self.side.levels[-1]
        cost = level.cost + 1
        earlier = self.to_subtract(cost) if level.cost != context.spec.max_cost else []
        older = [one for one in earlier if one is not level]
        pages = yield from self._pages([*older, level], partition_map.band)
        traffic = Traffic(partition_map, ((one.partition, one.states) for one in pages[level.cost]))
        cut = self.checkpoint.own_state(NextCut())
        sweep = LevelSweep(
            partition_map,
            cut.firsts if cut.cost == cost else traffic.cut(context),
            seen=chain(*(pages[one.cost] for one in older)),
            subtracts_frontier=len(older) < len(earlier),
            new_task=partial(self._task, cost, partition_map.band),
        )
        sweep.add_frontier(pages[level.cost])
        sweep.early = self._next.early if self._next else []
        self._next = self._look_ahead(partition_map, sweep, traffic)
        tasks = map(sweep.task, sweep.numbers[len(sweep.early) :])
        onward = self._next.begin_after if self._next else None
        reports = yield from dispatch(
            "expanding", len(sweep.numbers), tasks, len(sweep.early), onward
        )
        self.checkpoint.tally.expanded += level.size
        by_number = dict(zip(sweep.numbers, reports, strict=True))
        return self.record([by_number[number] for number in sorted(by_number)])

    def _look_ahead(
        self, partition_map: PartitionMap, sweep: LevelSweep, traffic: Traffic
    ) -> LevelSweep | None:
        """The level after the one under way, so that many workers need not wait for its last task.

        It is cut by a guess, which few workers would lose more by than they gain.
        """
        context, level = self.context, self.side.levels[-1]
        cost, max_cost = level.cost + 2, context.spec.max_cost
        if context.workers() < context.tuning.overlap_workers or cost > (max_cost or cost):
            return None
        older = self.to_subtract(cost)
        if not all(map(self.checkpoint.is_partitioned, older)):
            return None
        cut = self.checkpoint.own_state(NextCut())
        cut.cost, cut.firsts = cost, traffic.onward(self._expected_size()).cut(context)
        following = LevelSweep(
            partition_map,
            cut.firsts,
            seen=chain(*(partition_pages(one.runs) for one in older)),
            subtracts_frontier=self.may_hold(cost - 1, cost),
            new_task=partial(self._task, cost, partition_map.band),
        )
        following.follow(sweep)
        return following

    def _task(self, cost: int, band: int, number: int, partitions: list[SweepPartition]) -> Sweep:
        name = self.task_name("sweep", cost, number)
        return Sweep(self.context.token, name, self._size, cost, partitions, band)

    def _expected_size(self) -> int:
        """Of the next level, if it grows as the newest did."""
        return self.side.levels[-1].size ** 2 // self.side.levels[-2:][0].size

    def _pages(self, levels: list[Level], band: int) -> Plan[dict[int, list[PartitionPage]]]:
        """The pages of each level, by cost. Those that are sorted are converted, each time anew."""
        context, is_partitioned = self.context, self.checkpoint.is_partitioned
        pages = {
            one.cost: partition_pages(one.runs if is_partitioned(one) else []) for one in levels
        }
        parts = [
            (level.cost, chunk)
            for level in levels
            if not is_partitioned(level)
            for chunk in chunks(level.runs, max(1, context.merge_size // 16))
        ]
        tasks = (
            Convert(
                context.token,
                self.task_name("convert", levels[-1].cost, n),
                self._size,
                *part,
                band,
            )
            for n, part in enumerate(parts)
        )
        for report in (yield from dispatch("expanding", len(parts), tasks)) if parts else ():
            for cost, run in report.waiting.items():
                pages[cost] += partition_pages([run])
        return pages
