"""Split a position of blocks in two. The *singles*, of one square, give the slot.

A pattern is a position of the other blocks. It leaves some squares *free*, which are numbered in
reading order. A slot is the rank of the set of free squares that hold a single.
"""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np

from plywave.native.bits import bit_count, trailing_zeros
from plywave.native.fields import get_field, set_field
from plywave.native.kernel import helper, kernel
from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.families.blocks.layout import Group, Layout
from plywave.puzzles.model.coordinates import Splitter
from plywave.puzzles.model.kernels import Numbers, Words, word_array

_MOST_SQUARES, _MOST_FREE = 63, 31  # so that an int64 holds a set of squares, or two of free ones
_MOST_SLOTS = 2**16 - 1
_BINOMIALS = np.array([[comb(n, k) for k in range(64)] for n in range(64)], np.int64)


def single_splitter(board: BlockBoard, layout: Layout) -> "SingleSplitter | None":
    groups = [one for one in layout.groups if len(one.model.shape) == 1 and not one.model.role]
    if not groups or len(board.floor) > _MOST_SQUARES:
        return None
    singles = max(groups, key=lambda group: len(group.members))
    count = len(singles.members)
    free = len(board.floor) - sum(len(block.shape) for block in board.blocks) + count
    fits = free <= _MOST_FREE and comb(free, count) <= _MOST_SLOTS
    return SingleSplitter(board, layout, singles) if fits and count < len(board.blocks) else None


class SingleSplitter(Splitter):
    """Sets of squares are numbers here, with a bit for each square of the floor."""

    def __init__(self, board: BlockBoard, layout: Layout, singles: Group) -> None:
        self.singles, self._words = singles, layout.packing.words
        others = tuple(block for n, block in enumerate(board.blocks) if n not in singles.members)
        # A pattern may hold a goal if it meets all that the goal asks of its blocks.
        self.board = replace(board, blocks=others)
        of_singles = {(*singles.kind, spot) for spot in singles.spots}
        self.layout = Layout(self.board, [targets - of_singles for targets in board.targets])
        self.bit_of = {square: 1 << number for number, square in enumerate(sorted(board.floor))}

        first, count = layout.first_fields[layout.groups.index(singles)], len(singles.members)
        fields = layout.packing.fields
        self._own_fields = word_array(fields[first : first + count])
        self._other_fields = word_array(fields[:first] + fields[first + count :])
        self._pattern_fields = word_array(self.layout.packing.fields)
        self._floor = sum(self.bit_of.values())
        self._covers = np.zeros((len(others), 64), np.int64)  # by field and spot
        groups = (group for group in self.layout.groups for _ in group.members)
        for covers, group in zip(self._covers, groups, strict=True):
            for at, spot in group.spots.items():
                covers[spot] = sum(map(self.bit_of.__getitem__, group.model.squares(at)))
        self._square_of = np.array([self.bit_of[at] for at in singles.spots], np.int64)  # by spot
        self._spot_of = np.array([singles.spots.get(at, 0) for at in self.bit_of], np.int64)

        self.free = free = len(board.floor) - sum(len(block.shape) for block in others)
        # Each slot's set of free squares.
        self.sets = np.sort(list(map(sum, combinations([1 << n for n in range(free)], count))))
        self.slots = len(self.sets)

    def free_squares(self, patterns: Words) -> Numbers:
        free = np.empty(len(patterns), np.int64)
        _find_free(patterns, self._pattern_fields, self._covers, self._floor, free)
        return free

    def split(self, states: Words) -> tuple[Words, Numbers]:
        patterns = np.zeros((len(states), self.layout.packing.words), np.uint64)
        _copy_fields(states, self._other_fields, patterns, self._pattern_fields)
        slots = self.free_squares(patterns)
        _rank(states, self._own_fields, self._square_of, _BINOMIALS, slots)
        return patterns, slots

    def join(self, patterns: Words, slots: Numbers) -> Words:
        states, free = np.zeros((len(slots), self._words), np.uint64), self.free_squares(patterns)
        _copy_fields(patterns, self._pattern_fields, states, self._other_fields)
        _place(states, self._own_fields, self._spot_of, free, self.sets[slots])
        return states


def numbered(squares: Numbers, free: Numbers) -> Numbers:
    """Each set of squares, renumbered so that bit n stands for the n-th of its `free` squares."""
    found = np.empty_like(squares)
    _number(squares, free, found)
    return found


@helper
def _number_of(square: int, free: int) -> int:
    return bit_count(free & square - 1)


@kernel("i8[:], i8[:], i8[:]")
def _number(squares: Numbers, free: Numbers, found: Numbers) -> None:
    for i in range(len(squares)):
        left, bits = squares[i], 0
        while left:
            bits |= 1 << _number_of(left & -left, free[i])
            left &= left - 1
        found[i] = bits


@kernel("u8[:, :], u8[:, :], u8[:, :], u8[:, :]")
def _copy_fields(states: Words, fields: Words, out: Words, out_fields: Words) -> None:
    for field in range(len(fields)):
        for i in range(len(states)):
            set_field(out, i, out_fields, field, get_field(states, i, fields, field))


@kernel("u8[:, :], u8[:, :], i8[:, :], i8, i8[:]")
def _find_free(patterns: Words, fields: Words, covers: Numbers, floor: int, free: Numbers) -> None:
    for i in range(len(patterns)):
        left = floor
        for field in range(len(fields)):
            left ^= covers[field, get_field(patterns, i, fields, field)]
        free[i] = left


@kernel("u8[:, :], u8[:, :], i8[:], i8[:, :], i8[:]")
def _rank(
    states: Words, fields: Words, square_of: Numbers, binomials: Numbers, slots: Numbers
) -> None:
    """Replace each state's free squares, in `slots`, by its slot."""
    for i in range(len(states)):
        rank = 0
        for field in range(len(fields)):
            square = square_of[get_field(states, i, fields, field)]
            rank += binomials[_number_of(square, slots[i]), field + 1]
        slots[i] = rank


@kernel("u8[:, :], u8[:, :], i8[:], i8[:], i8[:]")
def _place(states: Words, fields: Words, spot_of: Numbers, free: Numbers, sets: Numbers) -> None:
    """Put each state's singles on those of its free squares that its set names."""
    for i in range(len(states)):
        left, chosen = free[i], sets[i]
        for field in range(len(fields)):
            skipped = trailing_zeros(chosen)
            for _ in range(skipped):
                left &= left - 1
            set_field(states, i, fields, field, spot_of[trailing_zeros(left)])
            left, chosen = left & left - 1, chosen >> skipped + 1
