"""The census of sliding blocks. A part is one set: so many dominoes of each kind, and singles."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import comb
from typing import Any

import numpy as np

from plywave.puzzles.families.blocks.census.blocks_kernel import (
    LARGE,
    METRICS,
    TALL,
    WIDE,
    take_blocks,
)
from plywave.puzzles.families.blocks.census.workspace import Workspace, squares_of
from plywave.puzzles.model.census import BoardFilter, Census, Findings

_LEAST_HOLES = 2


class BlocksCensus(Census):
    most_positions = 10**10  # these have 25 squares at most, and so fit a kernel's masks

    @cached_property
    def positions(self) -> int:
        return _count(self.width, self.height)

    @property
    def parts(self) -> int:
        return len(self._sets)

    def take(self, parts: Iterable[int], wanted: BoardFilter) -> Findings:
        width, height, down = self.width, self.height, self.width + 1
        has_mirror = width % 2 == 0  # which leaves the goal in place
        workspace = Workspace(wanted, squares_of(width, height, down, (False, has_mirror)), False)
        board = down, _floor(width, height), _goal(width, height), METRICS.index(self.metric)
        for wide, tall, singles in (self._sets[part] for part in parts):
            patterns = _patterns(width, height, wide, tall)[0]
            if len(patterns):
                slots = comb(width * height - 4 - 2 * (wide + tall), singles)
                index = np.zeros((4 << len(patterns).bit_length(), 3), np.int64)
                workspace.run(take_blocks, *board, singles, slots, patterns, index)
        return workspace.findings()

    @cached_property
    def _sets(self) -> list[tuple[int, int, int]]:
        room = self.width * self.height - 4 - _LEAST_HOLES
        return [
            (wide, tall, singles)
            for wide in range(room // 2 + 1)
            for tall in range(room // 2 - wide + 1)
            for singles in range(room - 2 * (wide + tall) + 1)
        ]


def _floor(width: int, height: int) -> int:
    return sum((1 << width) - 1 << row * (width + 1) for row in range(height))


def _goal(width: int, height: int) -> int:
    return 1 << (height - 2) * (width + 1) + (width - 2) // 2


@lru_cache(maxsize=128)
def _patterns(width: int, height: int, wide: int, tall: int) -> tuple[Any, Any]:
    """Every way to place the large block and the dominoes, with the goals last; and its holes."""
    down = width + 1
    anchors = 1 << np.arange(down * height - 1)
    if not (wide or tall):
        patterns, holes = np.zeros(1, np.int64), np.array([_floor(width, height)])
        anchors = np.array(sorted(anchors, key=lambda anchor: anchor == _goal(width, height)))
        code, shape, last = LARGE, 3 | 3 << down, patterns
    elif tall:
        patterns, holes = _patterns(width, height, wide, tall - 1)
        code, shape, last = TALL, 1 | 1 << down, patterns & 2**32 - 1
    else:
        patterns, holes = _patterns(width, height, wide - 1, 0)
        rest = patterns >> 32
        pairs = rest & rest >> 1
        code, shape, last = WIDE, 3, rest ^ 3 * (pairs & -pairs)
    # Alike dominoes are placed in reading order, so that no pattern is made twice.
    old, new = np.nonzero((shape * anchors & ~holes[:, None] == 0) & (anchors > last[:, None]))
    return patterns[old] | code * anchors[new], holes[old] ^ shape * anchors[new]


@lru_cache(maxsize=16)
def _count(width: int, height: int) -> int:
    """Count the positions a square at a time, by which of the next squares are already covered."""
    counts = Counter({(0, 0, False): 1})  # also by the holes so far, and the large block
    for square in range(width * height):
        is_inner, has_below = (square + 1) % width > 0, square // width + 1 < height
        shapes = [1] + [3] * is_inner + [1 | 1 << width] * has_below
        before, counts = counts, Counter()
        for (covered, holes, has_large), ways in before.items():
            counts[covered >> 1, min(_LEAST_HOLES, holes + (~covered & 1)), has_large] += ways
            large = [3 | 3 << width] * (is_inner and has_below and not has_large)
            for shape in shapes + large:
                if not covered & shape:
                    counts[(covered | shape) >> 1, holes, has_large or shape in large] += ways
    return counts[0, _LEAST_HOLES, True]
