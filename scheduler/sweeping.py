"""Plan one ranked level: each block that a move can reach is made by one task, in one step."""

from collections.abc import Iterator, Sequence
from functools import cache

from plywave.puzzles.ranking import Ranking
from plywave.scheduler.brief import Brief
from plywave.scheduler.checkpoint import Level
from plywave.scheduler.instructions import Dispatch
from plywave.store.index import Slice
from plywave.worker.messages import Sweep, Tally


class Sweeping:
    def __init__(self, brief: Brief, ranking: Ranking) -> None:
        self._brief, self._neighbours = brief, cache(ranking.neighbours)
        self._most_blocks = max(1, brief.merge_size // (2 * ranking.words))

    def tally(self, level: Level) -> Tally:
        """Every state of a block has the same moves."""
        pages = (
            page for run in level.runs for page in zip(run.first_keys, run.page_sizes, strict=True)
        )
        moves = sum(size * len(self._neighbours(int.from_bytes(key))) for key, size in pages)
        return Tally(level.size, moves)

    def dispatch(self, seen: Sequence[Level]) -> Dispatch:
        """The last of the levels is the frontier."""
        brief, cost = self._brief, seen[-1].cost + 1
        levels = [_pages_by_block(level) for level in seen]
        frontier = levels[-1]
        blocks = sorted({other for block in frontier for other in self._neighbours(block)})
        size = brief.share(len(blocks), self._most_blocks, least=1)
        starts = range(0, len(blocks), size)

        def tasks() -> Iterator[Sweep]:
            for number, start in enumerate(starts):
                targets = [
                    (
                        block,
                        list(map(frontier.get, self._neighbours(block))),
                        [level[block] for level in levels if block in level],
                    )
                    for block in blocks[start : start + size]
                ]
                yield Sweep(brief.job, brief.name("sweep", cost, number), cost, targets)

        return Dispatch("expanding", len(starts), tasks())


def _pages_by_block(level: Level) -> dict[int, Slice]:
    return {
        int.from_bytes(key): run.pages(at, at + 1)
        for run in level.runs
        for at, key in enumerate(run.first_keys)
    }
