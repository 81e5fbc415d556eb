"""Cut the making of a level of partitions into tasks, and tell when each of them can begin."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from plywave.scheduler.plan.context import PlanContext
from plywave.store.index import PartitionPage, Slice, partition_pages
from plywave.worker.protocol.events import PartitionMap, Report
from plywave.worker.protocol.messages import Sweep, SweepPartition

_PARTITIONS_A_TASK = 52  # if they fit; as many full bitmaps do by default
_EMPTY_PAGE_WORDS = 40
_ARRIVALS_A_WORD = 16  # about four moves arrive for each new state, which takes two bytes
_ARRIVALS_A_LINK, _ARRIVALS_A_STATE = 4000, 20  # they take as long as a link, or a sorted state
_FEW_TASKS = 32


class Traffic:
    """How many states go to each partition, and over how many links in all."""

    def __init__(self, partition_map: PartitionMap, sizes: Iterable[tuple[int, float]]) -> None:
        """`sizes` are those of the frontier's pages, each with its partition."""
        self._map, self.links, self.arrivals = partition_map, 0, dict[int, int]()
        for partition, states in sizes:
            self.links += len(targets := partition_map.targets[partition])
            for target in targets:
                self.arrivals[target] = self.arrivals.get(target, 0) + math.ceil(states)

    def onward(self, states: int) -> "Traffic":
        """A guess at the next level's, if this one has that many states. It misses no partition."""
        share = states / max(1, sum(self.arrivals.values()))
        return Traffic(self._map, ((to, max(1, share * n)) for to, n in self.arrivals.items()))

    def cut(self, context: PlanContext) -> list[int]:
        """The first partition of each task, so that about equally many states arrive in each."""
        arrivals, band, page_words = self.arrivals, self._map.band, self._map.page_words
        workers, total = max(1, context.workers()), sum(arrivals.values())
        most: float = max(context.merge_size, _PARTITIONS_A_TASK * page_words // band)
        # Sparse partitions take little room, so that many fit in one task.
        words = sum(min(page_words, _EMPTY_PAGE_WORDS + 2 * n) for n in arrivals.values())
        if band > 1:  # such levels are large enough to go by the average
            words, most = min(words, total // _ARRIVALS_A_WORD), math.inf
        fit = max(1, -(-words // context.merge_size))
        work = (total + _ARRIVALS_A_LINK * min(total, band * self.links)) // _ARRIVALS_A_STATE
        worthwhile = min(
            total // context.narrow, max(_FEW_TASKS, work // context.least_share(work))
        )
        count = min(workers * -(-fit // workers), max(fit, worthwhile))
        firsts: list[int] = []
        tasks_made = arrived = held = 0
        for partition in sorted(arrivals):
            if not held:
                firsts.append(partition)
            held, arrived = held + 1, arrived + arrivals[partition]
            if arrived * count >= total * (tasks_made + 1) or held * page_words >= most:
                held, tasks_made = 0, arrived * count // total
        return firsts


class LevelSweep:
    """The tasks that make one level. Each takes the partitions from one of `firsts` to the next."""

    def __init__(
        self,
        partition_map: PartitionMap,
        firsts: list[int],
        seen: Iterable[PartitionPage],
        subtracts_frontier: bool,
        new_task: Callable[[int, list[SweepPartition]], Sweep],
        targets: Iterable[PartitionPage] = (),
    ) -> None:
        """`seen` is without the frontier, whose pages come later."""
        self._targets, self._firsts, self._new_task = partition_map.targets, firsts, new_task
        self._subtracts_frontier = subtracts_frontier
        self._seen: dict[int, list[Slice]] = {}
        self._to_meet: dict[int, list[Slice]] = {}
        _note(seen, self._seen)
        _note(targets, self._to_meet)
        self._sources: dict[int, dict[int, list[PartitionPage]]] = {}  # by task and partition
        self.early: list[int] = []  # the tasks that began before the frontier was whole
        self._awaited: dict[int, int] = {}  # how many tasks of the last level each still needs
        self._waiters: list[tuple[int, ...]] = []  # for each of those, the tasks that need it

    def add_frontier(self, pages: list[PartitionPage]) -> None:
        _note(pages if self._subtracts_frontier else (), self._seen)
        for page in pages:
            for target in self._targets[page.partition]:
                own = self._sources.setdefault(self._number_of(target), {})
                own.setdefault(target, []).append(page)

    @cached_property
    def numbers(self) -> list[int]:
        """Of all its tasks, the early ones first. The frontier must be whole."""
        return [*self.early, *sorted(self._sources.keys() - {*self.early})]

    def task(self, number: int) -> Sweep:
        own, by_partition = self._sources[number], attrgetter("partition")
        return self._new_task(
            number,
            [
                SweepPartition(
                    one,
                    sorted(own[one], key=by_partition),
                    self._seen.get(one, []),
                    self._to_meet.get(one, []),
                )
                for one in sorted(own)
            ],
        )

    def follow(self, last: "LevelSweep") -> None:
        """Take the frontier from the reports on the last level, through `begin_after`."""
        for number in last.numbers:
            made = last._sources[number]
            needing = {target for one in made for target in self._targets[one]}
            needing.update(made if self._subtracts_frontier else ())
            self._waiters.append(tuple(sorted(set(map(self._number_of, needing)))))
            for waiter in self._waiters[-1]:
                self._awaited[waiter] = self._awaited.get(waiter, 0) + 1

    def begin_after(self, place: int, report: Report) -> Iterator[Sweep]:
        """The tasks that waited only for the one at that place in the last level's `numbers`."""
        self.add_frontier(partition_pages(part.run for part in report.levels))
        for waiter in self._waiters[place]:
            self._awaited[waiter] -= 1
            if not self._awaited[waiter] and waiter in self._sources:
                self.early.append(waiter)
                yield self.task(waiter)

    def _number_of(self, partition: int) -> int:
        return bisect_right(self._firsts, partition) - 1


def _note(pages: Iterable[PartitionPage], by_partition: dict[int, list[Slice]]) -> None:
    for page in pages:
        by_partition.setdefault(page.partition, []).append(page.piece)
