"""Coordinates for blocks that move a step at a time. singles.py has their patterns and slots."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.families.blocks.arrangements import goal_portions
from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.families.blocks.kernel import BlocksKernel
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.families.blocks.singles import SingleSplitter, numbered, single_splitter
from plywave.puzzles.model.coordinates import Coordinates, Needs, Patterns
from plywave.puzzles.model.kernels import Numbers, word_array
from plywave.puzzles.model.links import PatternCoordinates, edges_of, goal_patterns, parents_of
from plywave.puzzles.model.rules import Kernel
from plywave.puzzles.model.squares import step

_MOST_TABLE_ENTRIES = 2**25
_AT_ONCE = 2**14  # the patterns whose edges are listed at a time
_FEW = 8  # the least number of partitions; with fewer, workers would wait for each other


def single_coordinates(board: BlockBoard, layout: Layout, needs: Needs) -> Coordinates | None:
    if not (splitter := single_splitter(board, layout)):
        return None
    board, layout = splitter.board, splitter.layout
    max_moves = 4 * len(board.blocks)
    rules = BlocksKernel(board, layout, "step", max_moves)
    start = word_array([layout.encode([block.start for block in board.blocks])])
    goals = goal_portions(board, layout, ()) if needs.with_goals else ()
    if not (patterns := needs.search(rules, chain([start], goals), max_moves)):
        return None
    found = _SingleCoordinates(splitter, rules, patterns, needs.partition_size)
    return found if found.table_count * found.slots <= _MOST_TABLE_ENTRIES else None


class _SingleCoordinates(PatternCoordinates):
    def __init__(
        self, splitter: SingleSplitter, rules: Kernel, patterns: Patterns, partition_size: int
    ) -> None:
        self._free, self._sets = splitter.free_squares(patterns.states), splitter.sets
        spots, bit_of = splitter.singles.spots, splitter.bit_of
        beside = ((spot, step(spot, way)) for spot in spots for way in "rd")
        pairs = np.array([bit_of[a] | bit_of[b] for a, b in beside if b in spots], np.int64)
        self._moves: dict[int, int] = {}  # the number of each move's table; see `_edges_from`
        self._tables = np.empty((0, 0), np.uint16)
        firsts = range(0, len(patterns.states), _AT_ONCE)
        edges = np.hstack([self._edges_from(first, patterns, rules, pairs) for first in firsts])
        self.table_count = len(self._moves)
        rows = min(max(1, partition_size // max(splitter.slots, 64)), -(-len(self._free) // _FEW))
        super().__init__(splitter, patterns, rows, edges, goal_patterns(rules, patterns))

    def _edges_from(self, first: int, patterns: Patterns, rules: Kernel, pairs: Numbers) -> Numbers:
        """The edges from some of the patterns, beginning with the one at `first`.

        A move is known by one number. Its low half has the free squares that it enters, and its
        high half those that it frees. A single's step has both its squares in the low half.
        """
        free = self._free[first : first + _AT_ONCE]
        # A single steps between two free squares, and the pattern stays as it is.
        stays, pair = np.nonzero(free[:, np.newaxis] & pairs == pairs)
        swaps = numbered(pairs[pair], free[stays])
        # Another block steps onto free squares, and frees as many.
        found, ends, _ = rules.expand(patterns.states[first : first + _AT_ONCE])
        sources, targets = parents_of(ends), patterns.find(found)
        before, after = free[sources], self._free[targets]
        steps = numbered(before & ~after, before) | numbered(after & ~before, after) << 32
        moves = np.concatenate([swaps, steps])
        distinct = np.unique(moves)
        tables = [self._moves.setdefault(move, len(self._moves)) for move in distinct.tolist()]
        return edges_of(
            first + np.concatenate([stays, sources]),
            np.concatenate([first + stays, targets]),
            np.array(tables, np.int64)[distinct.searchsorted(moves)],
        )

    def tables_for(self, numbers: Numbers) -> tuple[NDArray[np.uint16], Numbers]:
        if not len(self._tables):
            self._tables = np.array(list(map(self._table, self._moves)), np.uint16)
        return self._tables, numbers

    def _table(self, move: int) -> Numbers:
        """The move table for a move, which is a number as `_edges_from` makes it."""
        freed, entered = divmod(move, 2**32)
        table, sets = np.full(self.slots, self.width), self._sets
        if freed:  # another block moves: the singles keep their order, and so do their sets
            table[sets & entered == 0] = np.flatnonzero(sets & freed == 0)
        else:
            has_one = np.bitwise_count(sets & entered) == 1
            table[has_one] = sets.searchsorted(sets[has_one] ^ entered)
        return table
