"""Plan one ranked level: each block that a move can reach is made by one task, in one step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from plywave.puzzles.model.ranking import Ranking
from plywave.scheduler.plan.checkpoint import Level
from plywave.scheduler.plan.context import Brief
from plywave.scheduler.plan.instructions import Dispatch
from plywave.store.index import Slice
from plywave.worker.protocol.messages import Sweep, Tally

_BLOCKS_A_TASK = 52  # if they fit; as many full ones do by default
_EMPTY_PAGE_WORDS = 40


class Sweeping:
    def __init__(self, brief: Brief, ranking: Ranking) -> None:
        self._brief, self._neighbours = brief, cache(ranking.neighbours)
        self._full_block = 2 * ranking.words

    def tally(self, level: Level) -> Tally:
        """Every state of a block has the same moves."""
        moves = sum(size * len(self._neighbours(block)) for block, size in _block_sizes(level))
        return Tally(level.size, moves)

    def dispatch(self, seen: Sequence[Level]) -> Dispatch:
        """The last of the levels is the frontier."""
        brief, cost = self._brief, seen[-1].cost + 1
        levels = [_pages_by_block(level) for level in seen]
        frontier = levels[-1]
        cut = self._cut(seen[-1])

        def tasks() -> Iterator[Sweep]:
            for number, blocks in enumerate(cut):
                targets = [
                    (
                        block,
                        list(map(frontier.get, self._neighbours(block))),
                        [level[block] for level in levels if block in level],
                    )
                    for block in blocks
                ]
                yield Sweep(brief.job, brief.name("sweep", cost, number), cost, targets)

        return Dispatch("expanding", len(cut), tasks())

    def _cut(self, frontier: Level) -> list[list[int]]:
        """The blocks of each task. Sparse ones take little room, so that many fit in one."""
        brief, arrivals = self._brief, Counter[int]()
        for block, size in _block_sizes(frontier):
            for other in self._neighbours(block):
                arrivals[other] += size
        most = max(_BLOCKS_A_TASK, brief.merge_size // self._full_block)
        most = brief.share(len(arrivals), most, least=1)
        cut: list[list[int]] = []
        room = 0
        for block in sorted(arrivals):
            words = min(self._full_block, _EMPTY_PAGE_WORDS + 2 * arrivals[block])
            if not cut or len(cut[-1]) == most or words > room:
                cut.append([])
                room = brief.merge_size
            cut[-1].append(block)
            room -= words
        return cut


def _block_sizes(level: Level) -> Iterator[tuple[int, int]]:
    for run in level.runs:
        yield from zip(map(int.from_bytes, run.first_keys), run.page_sizes, strict=True)


def _pages_by_block(level: Level) -> dict[int, Slice]:
    return {
        int.from_bytes(key): run.pages(at, at + 1)
        for run in level.runs
        for at, key in enumerate(run.first_keys)
    }
