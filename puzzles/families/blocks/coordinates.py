"""Coordinates for sliding blocks. singles.py has their patterns and slots."""

from functools import cache
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.errors import TooManyError
from plywave.puzzles.families.blocks.arrangements import goal_portions
from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.families.blocks.kernel import BlocksKernel
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.families.blocks.paths import paths_of
from plywave.puzzles.families.blocks.singles import SingleSplitter, numbered, single_splitter
from plywave.puzzles.model.coordinates import Coordinates, Needs, Patterns
from plywave.puzzles.model.kernels import Numbers, Words, unpack_columns, word_array
from plywave.puzzles.model.links import PatternCoordinates, edges_of, goal_patterns, parents_of

_MOST_TABLE_ENTRIES, _MOST_EDGES = 2**25, 2**24
_MOST_FREE_TO_SLIDE = 21  # so that an int64 holds three sets of free squares
_TRIES_AT_ONCE = 2**20  # of a single's path in a pattern
_FEW = 8  # the least number of partitions; with fewer, workers would wait for each other
_PAIRS = 64 * 64  # of one group's spots
_TABLE_BITS = 31  # for a table's number


def single_coordinates(
    board: BlockBoard, layout: Layout, metric: str, needs: Needs
) -> Coordinates | None:
    splitter = single_splitter(board, layout)
    if not splitter or (metric != "step" and splitter.free > _MOST_FREE_TO_SLIDE):
        return None
    board, layout = splitter.board, splitter.layout
    steps = BlocksKernel(board, layout, "step", max_steps := 4 * len(board.blocks))
    start = word_array([layout.encode([block.start for block in board.blocks])])
    goals = goal_portions(board, layout, ()) if needs.with_goals else ()
    if not (patterns := needs.search(steps, chain([start], goals), max_steps)):
        return None
    try:
        return _SingleCoordinates(splitter, metric, patterns, needs.partition_size)
    except TooManyError:
        return None


class _SingleCoordinates(PatternCoordinates):
    """A move along one path is known by one number, which is the key of its table.

    That number has three sets of free squares, from its low bits up: those that the move enters,
    those that it frees, and those that it only passes. A single has both its ends in the first.

    A move that has several paths gets a table that joins theirs, so that it counts once. The key
    of a table that joins two others is negative, and has their numbers.
    """

    def __init__(
        self, splitter: SingleSplitter, metric: str, patterns: Patterns, partition_size: int
    ) -> None:
        self._free, self._sets = splitter.free_squares(patterns.states), splitter.sets
        self._layout, self._set_bits, board = splitter.layout, splitter.free, splitter.board
        holes = splitter.free - len(splitter.singles.members)
        self._single_paths = paths_of(splitter.singles, splitter.bit_of, metric, holes)
        paths = [paths_of(group, splitter.bit_of, metric, holes) for group in self._layout.groups]
        pairs = np.concatenate([one.pairs + number * _PAIRS for number, one in enumerate(paths)])
        self._first_paths = pairs.searchsorted(np.arange(len(paths) * _PAIRS + 1))
        self._passed = np.concatenate([one.passed for one in paths])
        most_moves = len(board.blocks) * (4 if metric == "step" else len(board.floor))
        self._rules = BlocksKernel(board, self._layout, metric, most_moves)
        self._table_numbers: dict[int, int] = {}  # by key
        self._tables = np.empty((0, 0), np.uint16)

        size, edges = 1 + _TRIES_AT_ONCE // max(64, len(self._single_paths.pairs)), list[Numbers]()
        for first in range(0, len(patterns.states), size):
            edges.append(self._edges_of_singles(first, first + size))
            edges.append(self._edges_of_others(first, first + size, patterns))
            entries = len(self._table_numbers) * splitter.slots
            if entries > _MOST_TABLE_ENTRIES or sum(one.shape[1] for one in edges) > _MOST_EDGES:
                raise TooManyError
        rows = min(max(1, partition_size // max(splitter.slots, 64)), -(-len(self._free) // _FEW))
        goals = goal_patterns(self._rules, patterns)
        super().__init__(splitter, patterns, rows, np.hstack(edges), goals)

    def _edges_of_singles(self, first: int, stop: int) -> Numbers:
        """A single goes from one free square to another, and the pattern stays as it is."""
        free, (pairs, ends, passed) = self._free[first:stop], self._single_paths
        is_open = ~free[:, np.newaxis] & (ends | passed) == 0
        sources, paths = np.divmod(np.flatnonzero(is_open), max(1, len(pairs)))
        keys = self._key(ends[paths], passed[paths], free[sources])
        starts, tables = self._joined(sources * _PAIRS + pairs[paths], keys)
        return edges_of(first + sources[starts], first + sources[starts], tables)

    def _edges_of_others(self, first: int, stop: int, patterns: Patterns) -> Numbers:
        """Another block goes onto free squares, and frees as many."""
        some, free = patterns.states[first:stop], self._free[first:stop]
        found, ends, _ = self._rules.expand(some)
        sources = parents_of(ends)
        pairs = self._pairs_of(some[sources], found)
        stops = self._first_paths[pairs + 1]
        path_ends = (stops - self._first_paths[pairs]).cumsum()
        moves = parents_of(path_ends)  # each move, once for each of its paths
        passed = self._passed[np.arange(len(moves)) + (stops - path_ends)[moves]]
        is_open = passed & ~free[sources[moves]] == 0
        moves, passed = moves[is_open], passed[is_open]
        sources, targets = sources[moves], patterns.find(found[moves])
        before, after = free[sources], self._free[targets]
        keys = self._key(before & ~after, passed, before)
        keys |= numbered(after & ~before, after) << self._set_bits
        starts, tables = self._joined(moves, keys)
        return edges_of(first + sources[starts], targets[starts], tables)

    def _key(self, entered: Numbers, passed: Numbers, free: Numbers) -> Numbers:
        return numbered(entered, free) | numbered(passed, free) << 2 * self._set_bits

    def _pairs_of(self, before: Words, after: Words) -> Numbers:
        """For each move between these patterns: its group and its two spots, as one number."""
        layout, pairs = self._layout, np.zeros(len(before), np.int64)
        fields = zip(*(unpack_columns(layout.packing, one) for one in (before, after)), strict=True)
        changes = [1 << ours ^ 1 << theirs for ours, theirs in fields]
        for group, (first, stop) in enumerate(pairwise(layout.first_fields)):
            spots = np.bitwise_xor.reduce(changes[first:stop])  # two, or none
            low, high = (np.bitwise_count(one - 1) for one in (spots & -spots, spots & spots - 1))
            pairs += (group * _PAIRS + 64 * low.astype(np.int64) + high) * (spots != 0)
        return pairs

    def _joined(self, moves: Numbers, keys: Numbers) -> tuple[Numbers, Numbers]:
        """Where each move's paths start, and its table. `moves` has each path's, in order."""
        starts = np.flatnonzero(np.diff(moves, prepend=-1))
        counts, own = np.diff(starts, append=len(moves)), self._numbers_of(keys)
        tables = own[starts]
        for path in range(1, counts.max(initial=0)):
            more = np.flatnonzero(counts > path)
            tables[more] = self._numbers_of(
                ~(tables[more] << _TABLE_BITS | own[starts[more] + path])
            )
        return starts, tables

    def _numbers_of(self, keys: Numbers) -> Numbers:
        known, distinct = self._table_numbers, np.unique(keys)
        numbers = [known.setdefault(key, len(known)) for key in distinct.tolist()]
        return np.array(numbers, np.int64)[distinct.searchsorted(keys)]

    def tables_for(self, numbers: Numbers) -> tuple[NDArray[np.uint16], Numbers]:
        if not len(self._tables):
            tables = np.empty((len(self._table_numbers), self.slots), np.uint16)
            unhindered = cache(self._unhindered_table)
            for table, key in zip(tables, self._table_numbers, strict=True):
                if key < 0:  # `width`, which stands for no move, is above every slot
                    one, other = divmod(~key, 2**_TABLE_BITS)
                    np.minimum(tables[one], tables[other], out=table)
                else:
                    passed, ends = divmod(key, 4**self._set_bits)
                    table[:] = unhindered(ends)
                    table[self._sets & passed != 0] = self.width
            self._tables = tables
        return self._tables, numbers

    def _unhindered_table(self, key: int) -> NDArray[np.uint16]:
        freed, entered = divmod(key, 2**self._set_bits)
        table, sets = np.full(self.slots, self.width, np.uint16), self._sets
        if freed:  # another block moves: the singles keep their order, and so do their sets
            table[sets & entered == 0] = np.flatnonzero(sets & freed == 0)
        else:
            has_one = np.bitwise_count(sets & entered) == 1
            table[has_one] = sets.searchsorted(sets[has_one] ^ entered)
        return table
