"""Levels as bitmaps over a perfect rank, for puzzles that permute a few distinct pieces.

A page is one block of ranks. One sweep task makes a block whole, so nothing is sorted.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from plywave.puzzles.model.ranking import ranking_of
from plywave.scheduler.plan.checkpoint import Checkpoint, Level
from plywave.scheduler.plan.context import PlanContext
from plywave.scheduler.plan.instructions import Plan, dispatch
from plywave.scheduler.plan.levels.base import LevelFormat
from plywave.store.index import Slice, SortedRun
from plywave.worker.protocol.events import Tally
from plywave.worker.protocol.level_loop import Until
from plywave.worker.protocol.messages import Graph, SeedBitmap, Sweep, SweepBlock

_BLOCKS_A_TASK = 52  # if they fit; as many full ones do by default
_EMPTY_PAGE_WORDS = 40


class Blocks(Struct):
    free_places: int  # a block holds every order of this many pieces


class Bitmaps(LevelFormat):
    is_dense = True

    def __init__(self, context: PlanContext, checkpoint: Checkpoint, graph: Graph) -> None:
        super().__init__(context, checkpoint, graph)
        checkpoint.seen = "packed"
        self._free_places = checkpoint.own_state(Blocks(context.tuning.free_places)).free_places
        ranking = ranking_of(context.puzzle, self._free_places)
        assert ranking
        self._neighbours, self._full_block = cache(ranking.neighbours), 2 * ranking.words

    @classmethod
    def suits(cls, context: PlanContext) -> bool:
        # A job that seeks a goal must keep every level, and seldom fills a bitmap.
        spec, puzzle, tuning = context.spec, context.puzzle, context.tuning
        if spec.mode != "explore" or spec.keep or spec.symmetry or context.seen == "set":
            return False
        ranking = ranking_of(puzzle, tuning.free_places)
        return bool(ranking and (puzzle.reachable or ranking.size) > tuning.ranked_states)

    def seed(self) -> SeedBitmap:
        return SeedBitmap(self.context.token, self.task_name("seed"), self._free_places)

    def expand(self, until: Until) -> Plan[list[Level]]:
        """This needs no task: a move takes a whole block to another, which `merge` does."""
        yield from ()
        level = self.side.levels[-1]
        moves = sum(size * len(self._neighbours(block)) for block, size in _block_sizes(level.runs))
        self.checkpoint.tally.add(Tally(level.size, moves))
        if level.cost != self.context.spec.max_cost:
            self.waiting[level.cost + 1] = level.runs
        return []

    def merge(self, cost: int, runs: list[SortedRun]) -> Plan[list[Level]]:
        frontier, cut = _pages_by_block(runs), self._cut(runs)
        seen = [_pages_by_block(level.runs) for level in self.seen_levels(cost)]

        def block(number: int) -> SweepBlock:
            sources = list(map(frontier.get, self._neighbours(number)))
            return SweepBlock(number, sources, [level[number] for level in seen if number in level])

        tasks = (
            Sweep(
                self.context.token,
                self.task_name("sweep", cost, n),
                self._free_places,
                cost,
                list(map(block, numbers)),
            )
            for n, numbers in enumerate(cut)
        )
        return self.record((yield from dispatch("expanding", len(cut), tasks)))

    def _cut(self, frontier: list[SortedRun]) -> list[list[int]]:
        """The blocks of each task. Sparse ones take little room, so that many fit in one."""
        context, arrivals = self.context, Counter[int]()
        for block, size in _block_sizes(frontier):
            for other in self._neighbours(block):
                arrivals[other] += size
        most = max(_BLOCKS_A_TASK, context.merge_size // self._full_block)
        most = context.share(len(arrivals), most, least=1)
        cut: list[list[int]] = []
        room = 0
        for block in sorted(arrivals):
            words = min(self._full_block, _EMPTY_PAGE_WORDS + 2 * arrivals[block])
            if not cut or len(cut[-1]) == most or words > room:
                cut.append([])
                room = context.merge_size
            cut[-1].append(block)
            room -= words
        return cut


def _block_sizes(runs: list[SortedRun]) -> Iterator[tuple[int, int]]:
    for run in runs:
        yield from zip(map(int.from_bytes, run.first_keys), run.page_sizes, strict=True)


def _pages_by_block(runs: list[SortedRun]) -> dict[int, Slice]:
    return {
        int.from_bytes(key): run.pages(at, at + 1)
        for run in runs
        for at, key in enumerate(run.first_keys)
    }
