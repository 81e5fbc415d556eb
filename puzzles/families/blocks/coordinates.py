"""Coordinates for blocks that move a step at a time: the *singles*, of one square, give the slot.

A pattern is a position of the other blocks. It leaves some squares *free*, which are numbered in
reading order. A slot is the rank of the set of free squares that hold a single.
"""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_count
from plywave.native.kernel import kernel
from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.families.blocks.kernel import BlocksKernel
from plywave.puzzles.families.blocks.layout import Group, Layout
from plywave.puzzles.model.coordinates import Coordinates, Patterns, PatternSearch
from plywave.puzzles.model.kernels import Numbers, Words, pack_columns, unpack_columns
from plywave.puzzles.model.links import PatternCoordinates, edges_of, goal_patterns, parents_of
from plywave.puzzles.model.rules import Kernel
from plywave.puzzles.model.squares import step

_MOST_SQUARES, _MOST_FREE = 63, 31  # so that an int64 holds a set of squares, or two of free ones
_MOST_SLOTS = 2**16 - 1
_MOST_TABLE_ENTRIES = 2**25
_AT_ONCE = 2**14  # the patterns whose edges are listed at a time
_FEW = 8  # the least number of partitions; with fewer, workers would wait for each other


def single_coordinates(
    board: BlockBoard, layout: Layout, partition_size: int, search: PatternSearch
) -> Coordinates | None:
    groups = [one for one in layout.groups if len(one.model.shape) == 1 and not one.model.role]
    if not groups or len(board.floor) > _MOST_SQUARES:
        return None
    singles = max(groups, key=lambda group: len(group.members))
    others = tuple(block for n, block in enumerate(board.blocks) if n not in singles.members)
    free = len(board.floor) - sum(len(block.shape) for block in others)
    if not others or free > _MOST_FREE or comb(free, len(singles.members)) > _MOST_SLOTS:
        return None
    simplified = replace(board, blocks=others)
    # A pattern may hold a goal if it meets all that the goal asks of the other blocks.
    of_singles = {(*singles.kind, spot) for spot in singles.spots}
    its_layout = Layout(simplified, [targets - of_singles for targets in board.targets])
    max_moves = 4 * len(others)
    rules = BlocksKernel(simplified, its_layout, "step", max_moves)
    patterns = search(rules, its_layout.encode([block.start for block in others]), max_moves)
    if not patterns:
        return None
    found = _SingleCoordinates(board, layout, singles, its_layout, rules, patterns, partition_size)
    return found if found.table_count * found.slots <= _MOST_TABLE_ENTRIES else None


class _SingleCoordinates(PatternCoordinates):
    def __init__(
        self,
        board: BlockBoard,
        layout: Layout,
        singles: Group,
        simplified: Layout,
        rules: Kernel,
        patterns: Patterns,
        partition_size: int,
    ) -> None:
        self._packing, self._pattern_packing = layout.packing, simplified.packing
        first = layout.first_fields[layout.groups.index(singles)]
        self._fields = slice(first, first + len(singles.members))  # the singles' fields
        bit_of = {square: 1 << number for number, square in enumerate(sorted(board.floor))}
        self._spots = np.array([bit_of[spot] for spot in singles.spots])
        # Each pattern's free squares.
        self._free = np.full(len(patterns.states), sum(bit_of.values()))
        groups = (group for group in simplified.groups for _ in group.members)
        for group, spots in zip(groups, unpack_columns(simplified.packing, patterns.states)):  # noqa: B905
            covers = [sum(bit_of[one] for one in group.model.squares(at)) for at in group.spots]
            self._free ^= np.array(covers)[spots]
        bits = [1 << number for number in range(int(self._free[0]).bit_count())]
        # Each slot's set of free squares.
        self._sets = np.sort(list(map(sum, combinations(bits, len(singles.members)))))
        self.slots = self.width = len(self._sets)

        beside = ((spot, step(spot, way)) for spot in singles.spots for way in "rd")
        pairs = np.array([bit_of[a] | bit_of[b] for a, b in beside if b in singles.spots], np.int64)
        self._moves: dict[int, int] = {}  # the number of each move's table; see `_edges_from`
        self._tables = np.empty((0, 0), np.uint16)
        firsts = range(0, len(patterns.states), _AT_ONCE)
        edges = np.hstack([self._edges_from(first, patterns, rules, pairs) for first in firsts])
        self.table_count = len(self._moves)
        rows = min(max(1, partition_size // max(self.slots, 64)), -(-len(self._free) // _FEW))
        super().__init__(patterns, rows, edges, goal_patterns(rules, patterns))

    def _edges_from(self, first: int, patterns: Patterns, rules: Kernel, pairs: Numbers) -> Numbers:
        """The edges from some of the patterns, beginning with the one at `first`.

        A move is known by one number. Its low half has the free squares that it enters, and its
        high half those that it frees. A single's step has both its squares in the low half.
        """
        free = self._free[first : first + _AT_ONCE]
        # A single steps between two free squares, and the pattern stays as it is.
        stays, pair = np.nonzero(free[:, np.newaxis] & pairs == pairs)
        swaps = _numbered(pairs[pair], free[stays])
        # Another block steps onto free squares, and frees as many.
        found, ends, _ = rules.expand(patterns.states[first : first + _AT_ONCE])
        sources, targets = parents_of(ends), patterns.find(found)
        before, after = free[sources], self._free[targets]
        steps = _numbered(before & ~after, before) | _numbered(after & ~before, after) << 32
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

    def split(self, states: Words) -> tuple[Numbers, Numbers]:
        columns = list(unpack_columns(self._packing, states))
        singles = np.bitwise_or.reduce([self._spots[spots] for spots in columns[self._fields]])
        del columns[self._fields]
        patterns = self.patterns.find(pack_columns(self._pattern_packing, columns))
        free = self._free[np.maximum(patterns, 0)]
        return patterns, self._sets.searchsorted(_numbered(singles, free))

    def join(self, patterns: Numbers, slots: Numbers) -> Words:
        free, chosen, singles = self._free[patterns], self._sets[slots], np.zeros_like(slots)
        while chosen.any():
            singles |= (free & -free) * (chosen & 1)
            free, chosen = free & free - 1, chosen >> 1
        columns = list(unpack_columns(self._pattern_packing, self.patterns.states[patterns]))
        for field in range(self._fields.start, self._fields.stop):
            columns.insert(field, self._spots.searchsorted(singles & -singles))
            singles &= singles - 1
        return pack_columns(self._packing, columns)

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


def _numbered(squares: Numbers, free: Numbers) -> Numbers:
    """Each set of squares, renumbered so that bit n stands for the n-th of its `free` squares."""
    numbered = np.empty_like(squares)
    _number(squares, free, numbered)
    return numbered


@kernel("i8[:], i8[:], i8[:]")
def _number(squares: Numbers, free: Numbers, numbered: Numbers) -> None:
    for i in range(len(squares)):
        left, bits = squares[i], 0
        while left:
            bits |= 1 << bit_count(free[i] & (left & -left) - 1)
            left &= left - 1
        numbered[i] = bits
