"""One solution for each goal position."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from plywave.puzzles.model.packing import State
from plywave.queries.solutions import Solution, solution_of
from plywave.queries.walker import Walker
from plywave.store.errors import LostDataError
from plywave.store.rows import Rows
from plywave.worker.tasks.reach import Reached, reach


def one_for_each(walker: Walker) -> Iterator[Solution]:
    """A cheapest solution for each goal position.

    The solution graph can only be followed from the start, so the kernel first finds the ways down
    it.
    """
    stored, puzzle = walker.stored, walker.stored.playable
    if stored.record.goal_positions == 1:
        yield solution_of(puzzle, 0, next(walker.paths(0)))
        return

    @lru_cache(maxsize=64 if puzzle.weighted else 1)
    def layer(remaining: int) -> Rows:
        pages = (
            page[:, : puzzle.words] for page in stored.pages.read(stored.pages.layer(remaining))
        )
        return np.concatenate([np.empty((0, puzzle.words), np.uint64), *pages])

    kernel, found = puzzle.kernel(), set[State]()
    for root in walker.roots:
        layers = reach(kernel, stored.pages.keys, root.state, [root.remaining], layer)
        reached = {one.remaining: one for one in layers}
        for place, goal in enumerate(
            map(tuple, reached[0].states.tolist() if 0 in reached else ())
        ):
            if goal not in found:
                found.add(goal)
                rank = walker.ranks_through(_steps_to(reached, place))[0].start
                yield solution_of(puzzle, rank, next(walker.paths(rank)))
        if len(found) == stored.record.goal_positions:
            return
    raise LostDataError("the stored solutions are damaged: they lack a goal position")


def _steps_to(reached: dict[int, Reached], place: int) -> list[tuple[State, int]]:
    steps, layer = [], reached[0]
    while (source := layer.came_from[place].tolist())[0] >= 0:
        steps.append((tuple(layer.states[place].tolist()), source[0] - layer.remaining))
        layer, place = reached[source[0]], source[1]
    return steps[::-1]
