"""Make levels as partitions, once they are dense enough.

A page is then one partition. A sweep task makes it whole by marking states, so nothing is sorted.
"""

from functools import partial
from itertools import chain

from msgspec import Struct, structs

from plywave.puzzles.model.coordinates import HasCoordinates, HasSplitter
from plywave.scheduler.plan.checkpoint import Level
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.levels.converting import as_partitions
from plywave.scheduler.plan.levels.record import LevelRecord
from plywave.scheduler.plan.levels.sweeps import LevelSweep, Traffic
from plywave.store.index import PartitionPage, partition_pages
from plywave.worker.protocol.events import PartitionMap
from plywave.worker.protocol.level_loop import UNLIMITED
from plywave.worker.protocol.messages import MapPartitions, Partitioning, Sweep, SweepPartition

# Past this, levels turn to partitions however sparse: a sorted one's index grows with its states.
_MOST_SORTED_STATES = 2**27
_DELAY_OF_A_SOLVE = 10  # it may end at any level, before partitions have paid for their tables


class NextCut(Struct):
    """How the level of this cost is cut into tasks, if that was settled a level ahead."""

    cost: int = -1
    firsts: list[int] = []
    backwards: bool = False  # the side that it is for


class Sweeper:
    def __init__(self, levels: LevelRecord) -> None:
        self._levels, self._context, self._checkpoint = levels, levels.context, levels.checkpoint
        self._map: PartitionMap | None = None
        delay = 1 if self._context.spec.mode == "explore" else _DELAY_OF_A_SOLVE
        self._map_at = delay * self._context.tuning.dense_states if may_sweep(levels) else UNLIMITED
        self._next: LevelSweep | None = None  # if its tasks may have begun

    def takes_over(self) -> Plan[bool]:
        """Whether the next level is to be made as partitions."""
        levels, checkpoint = self._levels, self._checkpoint
        if levels.among:  # few states are left, or they come from a sorted search
            return False
        if levels.side.levels[-1].is_partitioned or (
            levels.targets and levels.targets.is_partitioned
        ):
            return True
        if not (yield from self._is_dense()):
            return False
        assert self._map
        checkpoint.partitioning = structs.replace(self._partitioning(), band=self._map.band)
        checkpoint.seen = "packed"
        return True

    def sweep(self) -> Plan[list[Level]]:
        context, levels, level = self._context, self._levels, self._levels.side.levels[-1]
        if not self._map or self._map.band != self._partitioning().band:
            self._map = yield from self._map_partitions(UNLIMITED)
        assert self._map
        cost = level.cost + 1
        earlier = levels.to_subtract(cost) if level.cost != context.spec.max_cost else []
        older = [one for one in earlier if one is not level]
        pages = yield from self._pages("convert", [*older, level])
        targets = yield from self._pages("targets", [levels.targets] if levels.targets else [])
        traffic = Traffic(self._map, ((one.partition, one.states) for one in pages[level.cost]))
        sweep = LevelSweep(
            self._map,
            self._cut.firsts if self._cut.cost == cost else traffic.cut(context),
            seen=chain(*(pages[one.cost] for one in older)),
            subtracts_frontier=len(older) < len(earlier),
            new_task=partial(self._task, cost),
            targets=chain(*targets.values()),
        )
        sweep.add_frontier(pages[level.cost])
        sweep.early = self._next.early if self._next else []
        self._next = self._look_ahead(self._map, sweep, traffic)
        tasks = map(sweep.task, sweep.numbers[len(sweep.early) :])
        onward = self._next.begin_after if self._next else None
        reports = yield from dispatch(
            "expanding", len(sweep.numbers), tasks, len(sweep.early), onward
        )
        if levels.is_tallied:
            self._checkpoint.tally.expanded += level.size
        by_number = dict(zip(sweep.numbers, reports, strict=True))
        return levels.record([by_number[n] for n in sorted(by_number)], is_partitioned=True)

    @property
    def _cut(self) -> NextCut:
        cut, backwards = self._checkpoint.own_state(NextCut()), self._levels.graph.backwards
        if cut.backwards != backwards:
            cut.backwards, cut.cost = backwards, -1
        return cut

    def _partitioning(self) -> Partitioning:
        """The job's, or else the one that it would get."""
        # The goals that `--keep` goes back from were reached from the start.
        with_goals = self._context.spec.all_starts or self._levels.targets is not None
        size = self._context.tuning.partition_size
        return self._checkpoint.partitioning or Partitioning(size, with_goals)

    def _is_dense(self) -> Plan[bool]:
        context, states, level = (
            self._context,
            self._checkpoint.states,
            self._levels.side.levels[-1],
        )
        # Only the first level can have a state with no move that a sweep would not count.
        is_first = not level.cost and self._levels.is_tallied
        if is_first or level.size <= context.narrow or level.cost == context.spec.max_cost:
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
        task = MapPartitions(
            self._context.token,
            self._levels.task_name("map", self._levels.side.levels[-1].cost),
            self._partitioning(),
            self._levels.graph.backwards,
            most_patterns,
            None if self._checkpoint.partitioning else self._context.tuning.most_bands,
        )
        [report] = yield from dispatch("expanding", 1, [task])
        return report.partition_map

    def _look_ahead(
        self, partition_map: PartitionMap, sweep: LevelSweep, traffic: Traffic
    ) -> LevelSweep | None:
        """The level after the one under way, so that many workers need not wait for its last task.

        It is cut by a guess, which few workers would lose more by than they gain.
        """
        context, levels, cut = self._context, self._levels, self._cut
        cost, max_cost = levels.side.levels[-1].cost + 2, context.spec.max_cost
        if context.workers() < context.tuning.overlap_workers or cost > (max_cost or cost):
            return None
        older = levels.to_subtract(cost)
        # With targets, the next level may be the other side's.
        if levels.targets or not all(one.is_partitioned for one in older):
            return None
        cut.cost, cut.firsts = cost, traffic.onward(self._expected_size()).cut(context)
        following = LevelSweep(
            partition_map,
            cut.firsts,
            seen=chain(*(partition_pages(one.runs) for one in older)),
            subtracts_frontier=levels.may_hold(cost - 1, cost),
            new_task=partial(self._task, cost),
        )
        following.follow(sweep)
        return following

    def _task(self, cost: int, number: int, partitions: list[SweepPartition]) -> Sweep:
        levels, spec = self._levels, self._context.spec
        name, backwards = levels.task_name("sweep", cost, number), levels.graph.backwards
        finds_goals = (spec.mode != "explore" or spec.keep) and not (backwards or levels.targets)
        token, partitioning = self._context.token, self._partitioning()
        return Sweep(token, name, partitioning, cost, partitions, backwards, finds_goals)

    def _expected_size(self) -> int:
        """Of the next level, if it grows as the newest did."""
        newest = self._levels.side.levels[-2:]
        return newest[-1].size ** 2 // newest[0].size

    def _pages(self, kind: str, levels: list[Level]) -> Plan[dict[int, list[PartitionPage]]]:
        name = partial(self._levels.task_name, kind, self._levels.side.levels[-1].cost)
        return as_partitions(self._context, self._partitioning(), levels, name)


def may_sweep(levels: LevelRecord) -> bool:
    context, graph = levels.context, levels.graph
    # A sweep moves whole rows: it cannot leave out a state's moves, prune it, or take its image.
    if context.spec.mode == "all" or graph.limit is not None or graph.symmetric:
        return False
    # A strategy that is yet to be chosen may need other coordinates.
    if context.seen == "set" or levels.checkpoint.choice.may_change:
        return False
    return isinstance(context.puzzle, HasSplitter if context.spec.keep else HasCoordinates)
