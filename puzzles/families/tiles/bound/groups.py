"""Split the tiles' home cells into the groups that have a pattern database each."""

import math
import random
from itertools import product

from plywave.puzzles.syntax.grids import in_rows

MOST_CELLS = 64  # the cells must fit a word; a larger board gets Manhattan distances

_MOST_TILES = 6
_MOST_ENTRIES = 2**32
_TRIES, _SWAPS = 8, 4000


def group_size(cells: int, most_bytes: int) -> int:
    """The most tiles in a group with which all the databases fit."""
    sizes = range(1, min(cells, _MOST_TILES + 1) if cells <= MOST_CELLS else 2)
    most = min(most_bytes, _MOST_ENTRIES)
    return max((n for n in sizes if cells**n * -(-(cells - 1) // n) <= most), default=1)


def compact_groups(width: int, cells: int, hole: int, size: int) -> list[list[int]]:
    """Groups with many pairs of neighbours, since only tiles of one group hinder each other."""
    others = [cell for cell in range(cells) if cell != hole]
    chance = random.Random(0)
    tries = (_annealed(others, width, hole, size, chance) for _ in range(_TRIES))
    order = max(tries)[1] if 1 < size < len(others) else others
    return [sorted(group) for group in in_rows(order, size)]


def _annealed(
    cells: list[int], width: int, hole: int, size: int, chance: random.Random
) -> tuple[int, list[int]]:
    """The pairs of neighbours within groups, and the cells in the order of their groups."""
    neighbours = cells_beside(width, len(cells) + 1)
    beside = {cell: [other for other in neighbours[cell] if other != hole] for cell in cells}
    # The last moves are those of the tiles beside the hole's home, so these count as neighbours.
    last = neighbours[hole]
    for cell in last:
        beside[cell] += 2 * [other for other in last if other != cell]
    group = {cell: at // size for at, cell in enumerate(chance.sample(cells, len(cells)))}

    def pairs(*some: int) -> int:
        return sum(group[cell] == group[other] for cell in some for other in beside[cell])

    for swap in range(_SWAPS):
        a, b = chance.sample(cells, 2)
        before = pairs(a, b)
        group[a], group[b] = group[b], group[a]
        temperature = 0.7 - 0.55 * swap / _SWAPS
        if chance.random() > math.exp((pairs(a, b) - before) / temperature):
            group[a], group[b] = group[b], group[a]
    return pairs(*cells), sorted(cells, key=group.__getitem__)


def cells_beside(width: int, cells: int) -> list[list[int]]:
    ways = (-1, 0), (1, 0), (0, -1), (0, 1)
    rows, columns = range(cells // width), range(width)
    return [
        [(r + y) * width + c + x for y, x in ways if r + y in rows and c + x in columns]
        for r, c in product(rows, columns)
    ]
