"""Coordinates for blocks that move in straight lines. singles.py has their patterns and slots."""

from itertools import chain, pairwise, product

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.families.blocks.arrangements import goal_portions
from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.families.blocks.kernel import BlocksKernel
from plywave.puzzles.families.blocks.layout import Group, Layout
from plywave.puzzles.families.blocks.singles import SingleSplitter, numbered, single_splitter
from plywave.puzzles.model.coordinates import Coordinates, Needs, Patterns
from plywave.puzzles.model.kernels import Numbers, Words, unpack_columns, word_array
from plywave.puzzles.model.links import PatternCoordinates, edges_of, goal_patterns, parents_of
from plywave.puzzles.model.rules import Kernel
from plywave.puzzles.model.squares import Square, step

_MOST_TABLE_ENTRIES = 2**25
_MOST_FREE_TO_SLIDE = 21  # so that an int64 holds three sets of free squares
_AT_ONCE = 2**14  # the patterns whose edges are listed at a time
_FEW = 8  # the least number of partitions; with fewer, workers would wait for each other


def single_coordinates(
    board: BlockBoard, layout: Layout, metric: str, needs: Needs
) -> Coordinates | None:
    splitter = single_splitter(board, layout)
    if not splitter or (metric == "slide" and splitter.free > _MOST_FREE_TO_SLIDE):
        return None
    board, layout = splitter.board, splitter.layout
    farthest = 1 if metric == "step" else max(board.width, board.height)
    max_moves = len(board.blocks) * (4 if metric == "step" else board.width + board.height)
    rules = BlocksKernel(board, layout, metric, max_moves)
    start = word_array([layout.encode([block.start for block in board.blocks])])
    goals = goal_portions(board, layout, ()) if needs.with_goals else ()
    if not (patterns := needs.search(rules, chain([start], goals), max_moves)):
        return None
    found = _SingleCoordinates(splitter, rules, patterns, farthest, needs.partition_size)
    return found if found.table_count * found.slots <= _MOST_TABLE_ENTRIES else None


class _SingleCoordinates(PatternCoordinates):
    """A move goes straight, by up to `farthest` squares. It is known by one number.

    That number has three sets of free squares, from its low bits up: those that the move enters,
    those that it frees, and those that it only passes. A single has both its ends in the first.
    """

    def __init__(
        self,
        splitter: SingleSplitter,
        rules: Kernel,
        patterns: Patterns,
        farthest: int,
        partition_size: int,
    ) -> None:
        self._free, self._sets = splitter.free_squares(patterns.states), splitter.sets
        self._layout, self._set_bits = splitter.layout, splitter.free
        ways = _straight_ways(splitter.singles, splitter.bit_of, farthest).values()
        self._ends, self._between = np.array(list(ways), np.int64).reshape(-1, 2).T.copy()
        # By group, and by the spots at both ends of a move: the squares that it only passes.
        self._passed = np.zeros((len(self._layout.groups), 64, 64), np.int64)
        for passed, group in zip(self._passed, self._layout.groups, strict=True):
            for (a, b), (_, between) in _straight_ways(group, splitter.bit_of, farthest).items():
                passed[a, b] = between
        self._moves: dict[int, int] = {}  # the number of each move's table
        self._tables = np.empty((0, 0), np.uint16)
        firsts = range(0, len(patterns.states), _AT_ONCE)
        edges = np.hstack([self._edges_from(first, patterns, rules) for first in firsts])
        self.table_count = len(self._moves)
        rows = min(max(1, partition_size // max(splitter.slots, 64)), -(-len(self._free) // _FEW))
        super().__init__(splitter, patterns, rows, edges, goal_patterns(rules, patterns))

    def _edges_from(self, first: int, patterns: Patterns, rules: Kernel) -> Numbers:
        """The edges from some of the patterns, beginning with the one at `first`."""
        some, free = patterns.states[first : first + _AT_ONCE], self._free[first : first + _AT_ONCE]
        # A single goes from one free square to another, and the pattern stays as it is.
        needed = self._ends | self._between
        stays, way = np.nonzero(free[:, np.newaxis] & needed == needed)
        swaps = self._move(self._ends[way], self._between[way], free[stays])
        # Another block goes onto free squares, and frees as many.
        found, ends, _ = rules.expand(some)
        sources, targets = parents_of(ends), patterns.find(found)
        before, after = free[sources], self._free[targets]
        others = self._move(before & ~after, self._passed_by(some[sources], found), before)
        others |= numbered(after & ~before, after) << self._set_bits
        moves = np.concatenate([swaps, others])
        distinct = np.unique(moves)
        tables = [self._moves.setdefault(move, len(self._moves)) for move in distinct.tolist()]
        return edges_of(
            first + np.concatenate([stays, sources]),
            np.concatenate([first + stays, targets]),
            np.array(tables, np.int64)[distinct.searchsorted(moves)],
        )

    def _move(self, entered: Numbers, passed: Numbers, free: Numbers) -> Numbers:
        return numbered(entered, free) | numbered(passed, free) << 2 * self._set_bits

    def _passed_by(self, before: Words, after: Words) -> Numbers:
        """The squares that the moves between these patterns only pass."""
        layout, passed = self._layout, np.zeros(len(before), np.int64)
        if not self._passed.any():
            return passed
        pairs = zip(*(unpack_columns(layout.packing, one) for one in (before, after)), strict=True)
        changes = [1 << ours ^ 1 << theirs for ours, theirs in pairs]
        for own, (first, stop) in zip(self._passed, pairwise(layout.first_fields), strict=True):
            spots = np.bitwise_xor.reduce(changes[first:stop])  # two, or none
            low, high = spots & -spots, spots & spots - 1
            passed |= own[np.bitwise_count(low - 1), np.bitwise_count(high - 1)] * (spots != 0)
        return passed

    def tables_for(self, numbers: Numbers) -> tuple[NDArray[np.uint16], Numbers]:
        if not len(self._tables):
            self._tables = np.array(list(map(self._table, self._moves)), np.uint16)
        return self._tables, numbers

    def _table(self, move: int) -> Numbers:
        rest, entered = divmod(move, 2**self._set_bits)
        passed, freed = divmod(rest, 2**self._set_bits)
        table, sets = np.full(self.slots, self.width), self._sets
        if freed:  # another block moves: the singles keep their order, and so do their sets
            table[sets & entered == 0] = np.flatnonzero(sets & freed == 0)
        else:
            has_one = np.bitwise_count(sets & entered) == 1
            table[has_one] = sets.searchsorted(sets[has_one] ^ entered)
        return np.where(sets & passed, self.width, table)


def _straight_ways(
    group: Group, bit_of: dict[Square, int], farthest: int
) -> dict[tuple[int, int], tuple[int, int]]:
    """By the spots at both ends, lower first: the squares there, and the others on the way."""
    found = {}
    for start, way in product(group.spots, "rd"):
        at, covered = start, sum(map(bit_of.__getitem__, group.model.squares(start)))
        home = covered
        for _ in range(farthest):
            if (at := step(at, way)) not in group.spots:
                break
            ends = home | sum(map(bit_of.__getitem__, group.model.squares(at)))
            covered |= ends
            found[group.spots[start], group.spots[at]] = ends, covered ^ ends
    return found
