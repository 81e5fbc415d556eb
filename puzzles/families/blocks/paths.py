"""The paths that one block could take in one move, if nothing stood in its way."""

from typing import NamedTuple

import numpy as np

from plywave.puzzles.errors import TooManyError
from plywave.puzzles.families.blocks.layout import Group
from plywave.puzzles.model.kernels import Numbers
from plywave.puzzles.model.squares import Square, step

_MOST_PATHS = 20_000  # of one group; a board with many holes has too many to try


class Paths(NamedTuple):
    """A path stands for both its directions. Those between the same two spots are neighbours.

    Sets of squares are numbers, with a bit for each square of the floor.
    """

    pairs: Numbers  # sorted: 64 times the lower spot, plus the higher one
    ends: Numbers  # the squares that the block covers at either spot
    passed: Numbers  # the other squares that it covers on the way


def paths_of(group: Group, bit_of: dict[Square, int], metric: str, holes: int) -> Paths:
    """Raises TooManyError. A path is left out if another needs only some of its squares."""
    covers = {at: sum(map(bit_of.__getitem__, group.model.squares(at))) for at in group.spots}
    rows = []
    for start, spot in group.spots.items():
        for end, found in _covered_on_the_way(start, covers, metric, holes).items():
            pair, ends = 64 * spot + group.spots[end], covers[start] | covers[end]
            rows += [(pair, ends, covered ^ ends) for covered in found if end > start]
        if len(rows) > _MOST_PATHS:
            raise TooManyError
    return Paths(*np.array(sorted(rows), np.int64).reshape(-1, 3).T.copy())


def _covered_on_the_way(
    start: Square, covers: dict[Square, int], metric: str, holes: int
) -> dict[Square, list[int]]:
    """For each spot that a move can end on: all the squares that each path to it covers."""
    home = covers[start]
    found, queue = {start: [home]}, [(start, home, "udlr")]
    for at, covered, ways in queue:
        if len(queue) > _MOST_PATHS:
            raise TooManyError
        for way in ways:
            if (end := step(at, way)) not in covers:
                continue
            needed, others = covered | covers[end], found.setdefault(end, [])
            if (needed ^ home).bit_count() <= holes and all(one & ~needed for one in others):
                others.append(needed)
                queue.append((end, needed, {"step": "", "slide": way}.get(metric, "udlr")))
    return found
