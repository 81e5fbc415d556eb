"""Levels that begin as sorted runs, and turn to partitions once they are dense enough.

A page is then one partition. A sweep task makes it whole by marking states, so nothing is sorted.
"""

import math
from collections.abc import Iterator

from plywave.puzzles.model.coordinates import HasCoordinates
from plywave.scheduler.plan.checkpoint import Checkpoint, Level, Partitioning
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.levels.sorted_runs import SortedRuns
from plywave.scheduler.plan.splitting import chunks
from plywave.store.index import PartitionPage, Slice, partition_pages
from plywave.worker.protocol.events import PartitionMap
from plywave.worker.protocol.level_loop import UNLIMITED, Until
from plywave.worker.protocol.messages import Convert, Graph, Survey, Sweep, SweepPartition

_PARTITIONS_A_TASK = 52  # if they fit; as many full bitmaps do by default
_EMPTY_PAGE_WORDS = 40
_ARRIVALS_A_WORD = 16  # about four moves arrive for each new state, which takes two bytes
_ARRIVALS_A_LINK, _ARRIVALS_A_STATE = 4000, 20  # they take as long as a link, or a sorted state
_FEW_TASKS = 32


class Partitions(SortedRuns):
    def __init__(self, context: PlanContext, checkpoint: Checkpoint, graph: Graph) -> None:
        super().__init__(context, checkpoint, graph)
        self._map: PartitionMap | None = None
        # A strategy that is yet to be chosen may need sorted levels.
        is_settled = graph == Graph() and not checkpoint.choice.may_change
        self._survey_at = context.tuning.dense_states if is_settled else UNLIMITED  # in states
        known = checkpoint.partitioning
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
        self._map = self._map or (yield from self._survey(UNLIMITED))
        assert self._map
        return (yield from self._sweep(self._map))

    def _is_dense(self) -> Plan[bool]:
        """Whether the next level is better made as partitions."""
        context, states, level = self.context, self.checkpoint.states, self.side.levels[-1]
        if not level.cost or level.size <= context.narrow or level.cost == context.spec.max_cost:
            return False
        expected = level.size**2 // self.side.levels[-2:][0].size  # if it grows as this one did
        if not self._map and states + expected >= self._survey_at:
            # Listing the patterns may be in vain, so it gets only as much work as was done so far.
            puzzle = context.puzzle
            most = context.tuning.pattern_words // ((4 + puzzle.max_moves) * puzzle.words)
            affordable = states if context.tuning.dense_states else most
            self._map = yield from self._survey(min(affordable, most))
            self._survey_at = 4 * (states + expected) if affordable < most else UNLIMITED
        if not self._map:
            return False
        return expected >= self._map.links * context.tuning.link_states

    def _survey(self, most_patterns: int) -> Plan[PartitionMap | None]:
        name = self.task_name("survey", self.side.levels[-1].cost)
        known, most_bands = self.checkpoint.partitioning, self.context.tuning.most_bands
        band = known.band if known else None
        task = Survey(self.context.token, name, self._size, most_patterns, most_bands, band)
        [report] = yield from dispatch("expanding", 1, [task])
        return report.partition_map

    def _sweep(self, partition_map: PartitionMap) -> Plan[list[Level]]:
        context, level = self.context, self.side.levels[-1]
        cost = level.cost + 1
        is_wanted = level.cost != context.spec.max_cost
        earlier = self.to_subtract(cost) if is_wanted else []
        pages = yield from self._pages(
            [*(one for one in earlier if one is not level), level], partition_map.band
        )
        sources: dict[int, list[PartitionPage]] = {}
        for page in pages[level.cost]:
            for target in partition_map.targets[page.partition]:
                sources.setdefault(target, []).append(page)
        seen: dict[int, list[Slice]] = {}
        for page in (page for one in earlier for page in pages[one.cost]):
            seen.setdefault(page.partition, []).append(page.piece)
        cut = list(self._cut_partitions(sources, partition_map))
        tasks = (
            Sweep(
                context.token,
                self.task_name("sweep", cost, number),
                self._size,
                cost,
                [SweepPartition(one, sources[one], seen.get(one, [])) for one in partitions],
                partition_map.band,
            )
            for number, partitions in enumerate(cut)
        )
        reports = yield from dispatch("expanding", len(cut), tasks)
        self.checkpoint.tally.expanded += level.size
        return self.record(reports)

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

    def _cut_partitions(
        self, sources: dict[int, list[PartitionPage]], partition_map: PartitionMap
    ) -> Iterator[list[int]]:
        """The partitions of each task, with about equally many states arriving in each."""
        context, page_words = self.context, partition_map.page_words
        arrivals = {target: sum(page.states for page in sources[target]) for target in sources}
        workers, total = max(1, context.workers()), sum(arrivals.values())
        most: float = max(context.merge_size, _PARTITIONS_A_TASK * page_words // partition_map.band)
        # Sparse partitions take little room, so that many fit in one task.
        words = sum(min(page_words, _EMPTY_PAGE_WORDS + 2 * n) for n in arrivals.values())
        if partition_map.band > 1:  # such levels are large enough to go by the average
            words, most = min(words, total // _ARRIVALS_A_WORD), math.inf
        fit = max(1, -(-words // context.merge_size))
        links = min(total, partition_map.band * sum(map(len, sources.values())))
        work = (total + _ARRIVALS_A_LINK * links) // _ARRIVALS_A_STATE
        worthwhile = min(
            total // context.narrow, max(_FEW_TASKS, work // context.least_share(work))
        )
        count = min(workers * -(-fit // workers), max(fit, worthwhile))
        task: list[int] = []
        tasks_made = arrived = 0
        for partition in sorted(sources):
            task.append(partition)
            arrived += arrivals[partition]
            if arrived * count >= total * (tasks_made + 1) or len(task) * page_words >= most:
                yield task
                task, tasks_made = [], arrived * count // total
        if task:
            yield task
