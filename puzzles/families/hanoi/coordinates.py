"""Hanoi's coordinates, which come from the pegs that the discs are on.

The smallest discs give the slot, the next larger ones the row, and the largest the partition.
"""

from itertools import combinations

import numpy as np

from plywave.puzzles.model.coordinates import MAX_LINKS, Coordinates, Link, Places, Splitter
from plywave.puzzles.model.kernels import Numbers, Words, pack_columns, unpack_columns, word_array
from plywave.puzzles.model.links import edges_of, link_of
from plywave.puzzles.model.packing import Packing, State

_MOST_SLOTS = 2**16 - 1


def disc_coordinates(
    pegs: int, packing: Packing, goal: State, partition_size: int
) -> Coordinates | None:
    discs = len(packing.fields)
    inside = max(n for n in range(1, discs + 1) if n == 1 or pegs**n <= partition_size)
    if pegs ** (discs - inside) * pegs * (pegs - 1) // 2 > MAX_LINKS:
        return None
    small = max(n for n in range(1, (inside + 1) // 2 + 1) if pegs**n <= _MOST_SLOTS)
    return _DiscCoordinates(pegs, packing, goal, small, inside - small)


class DiscSplitter(Splitter):
    """A pattern is the pegs of the discs that are not in the slot, as the digits of one number."""

    def __init__(self, pegs: int, packing: Packing, slots: int) -> None:
        small = max(n for n in range(16) if n == 1 or pegs**n <= min(slots, _MOST_SLOTS))
        self._pegs, self._packing, self.slots = pegs, packing, pegs**small
        moves = _moves(pegs, small)
        # Few arrangements of the small discs leave two pegs bare for a larger disc. They get the
        # first slots, so that a larger disc's move can skip the rest.
        is_open = (moves < 0).any(axis=0)
        self.open_slots, self._discs_at = is_open.sum(), np.argsort(~is_open, kind="stable")
        self._slot_of, moves = self._discs_at.argsort(), moves[:, self._discs_at]
        self.moves = np.where(moves < 0, -1, self._slot_of[moves])  # as `_moves`, but of slots

    def split(self, states: Words) -> tuple[Words, Numbers]:
        numbers = np.zeros(len(states), np.int64)
        for disc, pegs in enumerate(unpack_columns(self._packing, states)):
            numbers += pegs * self._pegs**disc
        patterns, small = np.divmod(numbers, self.slots)
        return patterns.view(np.uint64).reshape(-1, 1), self._slot_of[small]

    def join(self, patterns: Words, slots: Numbers) -> Words:
        numbers = patterns[:, 0].astype(np.int64) * self.slots + self._discs_at[slots]
        discs = range(len(self._packing.fields))
        return pack_columns(self._packing, (numbers // self._pegs**n % self._pegs for n in discs))


class _DiscCoordinates(Coordinates):
    """Coordinates in which `small` discs give the slot, and `middle` discs the row.

    Moves are listed by pair of pegs. A pair has one move: that of the smallest disc on either.
    """

    def __init__(self, pegs: int, packing: Packing, goal: State, small: int, middle: int) -> None:
        self.rows, self.slots, self.width = pegs**middle, pegs**small, pegs**small
        self._splitter = DiscSplitter(pegs, packing, self.slots)
        slot_moves, self._row_moves = self._splitter.moves, _moves(pegs, middle)
        self._partition_moves = _moves(pegs, len(packing.fields) - small - middle)
        # Each pair of pegs has two move tables: one in which a small disc moves, and one in which
        # the small discs stay, for the slots that let a larger disc pass.
        moving = np.where(slot_moves < 0, self.width, slot_moves)
        staying = np.where(slot_moves < 0, np.arange(self.slots), self.width)
        tables = np.ascontiguousarray(np.concatenate([moving, staying]), np.uint16)
        stops = np.repeat([self.slots, self._splitter.open_slots], len(slot_moves))
        rows, pairs = np.arange(self.rows), len(slot_moves)
        within, self._across = [], list[Link]()
        for pair, moved in enumerate(self._row_moves):
            within.append(edges_of(rows, rows, pair))
            within.append(edges_of(rows[moved >= 0], moved[moved >= 0], pairs + pair))
            clear = rows[moved < 0]
            self._across.append(
                link_of(self.rows, edges_of(clear, clear, pairs + pair), tables, stops)
            )
        self._within = link_of(self.rows, np.hstack(within), tables, stops)
        self._goal = self.locate(word_array([goal]))

    def targets(self) -> list[list[int]]:
        return [
            [source, *(target for target in moved if target >= 0)]
            for source, moved in enumerate(self._partition_moves.T.tolist())
        ]

    def link(self, source: int, target: int) -> Link:
        if source == target:
            return self._within
        pair: int = self._partition_moves[:, source].tolist().index(target)
        return self._across[pair]

    def locate(self, states: Words) -> Places:
        patterns, slots = self._splitter.split(states)
        return Places(*np.divmod(patterns[:, 0].astype(np.int64), self.rows), slots)

    def states_at(self, partition: int, rows: Numbers, slots: Numbers) -> Words:
        patterns = (partition * self.rows + rows).astype(np.uint64)
        return self._splitter.join(patterns.reshape(-1, 1), slots)

    def rows_with_goals(self, partition: int) -> Numbers:
        return self._goal.rows.compress(self._goal.partitions == partition)


def _moves(pegs: int, discs: int) -> Numbers:
    """For each pair of pegs and arrangement of `discs` discs: the arrangement after that move.

    It is -1 if both pegs are bare.
    """
    pairs, numbers = list(combinations(range(pegs), 2)), np.arange(pegs**discs)
    moved = np.full((len(pairs), len(numbers)), -1)
    for disc in reversed(range(discs)):
        peg = numbers // pegs**disc % pegs
        for after, (a, b) in zip(moved, pairs, strict=True):
            is_on_either = (peg == a) | (peg == b)
            after[is_on_either] = (numbers + (a + b - 2 * peg) * pegs**disc)[is_on_either]
    return moved
