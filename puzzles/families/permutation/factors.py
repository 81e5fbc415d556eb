"""Coordinates for a permutation puzzle that has few distinct pieces, from its *factors*.

A factor is a part of the state that moves without regard to the rest: how the colours lie in one
orbit, or how its pieces are twisted. Each factor is a small puzzle, whose states are listed and
numbered. One factor gives the slot, and the others are the digits of the row and of the partition.
"""

from collections.abc import Sequence
from functools import cache, reduce
from math import prod
from typing import NamedTuple

import numpy as np

from plywave.puzzles.families.permutation.kernel import turning_kernel
from plywave.puzzles.families.permutation.parts import Generator
from plywave.puzzles.model.coordinates import Coordinates, Link, Needs, Places, Splitter
from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.links import edges_of, link_of
from plywave.puzzles.model.packing import Packing

MOST_SLOTS = 2**16 - 1
_MOST_MOVES = 2**22  # among the states of one factor, or among the partitions


class Digit(NamedTuple):
    """A digit of the values in an orbit's fields: `value // weight % base`."""

    places: Sequence[int]
    weight: int
    base: int
    is_twist: bool


class _Factor:
    """Its states are single words, with a field for the digit at each place."""

    def __init__(self, digit: Digit, packing: Packing, turns: Sequence[Generator]) -> None:
        self._digit, self.packing = digit, Packing([digit.base] * len(digit.places))
        self._fields = [
            (packing.fields[place], np.uint64(own.shift))
            for place, own in zip(digit.places, self.packing.fields, strict=True)
        ]
        field_at, moves = {place: n for n, place in enumerate(digit.places)}, []
        for turn in turns:
            move: list[tuple[int, Sequence[int]]] = [(0, ())] * len(field_at)
            for place, field in field_at.items():
                twist = turn.twists[place] * digit.is_twist
                values = [(value + twist) % digit.base for value in range(digit.base)]
                move[field_at[turn.sources[place]]] = field, values
            moves.append(move)
        self._rules, self._turns = turning_kernel(self.packing, moves, [(0,)]), len(turns)
        self.states = np.empty(0, np.uint64)  # sorted

    def list_states(self, firsts: Words) -> bool:
        """List those that these whole states lead to. Returns False if they are too many."""
        fresh = self.states = np.unique(self.part_of(firsts))
        while len(fresh) and len(self.states) * self._turns <= _MOST_MOVES:
            found = np.sort(self._rules.expand(fresh.reshape(-1, 1)).states.reshape(-1))
            fresh = found[np.append(True, found[1:] != found[:-1]) & (self.find(found) < 0)]
            self.states = np.insert(self.states, self.states.searchsorted(fresh), fresh)
        return not len(fresh)

    def find(self, parts: Words) -> Numbers:
        """The number of each of its states; -1 for one that is not listed."""
        numbers = self.states.searchsorted(parts)
        return np.where(self.states.take(numbers, mode="clip") == parts, numbers, -1)

    def moves(self) -> Numbers:
        """By move and number of a state: the number of its successor."""
        found = self._rules.expand(self.states.reshape(-1, 1)).states
        return self.find(found.reshape(-1, self._turns).T)

    def part_of(self, states: Words) -> Words:
        digits, parts = self._digit_of_value(), np.zeros(len(states), np.uint64)
        for (word, shift, mask), own_shift in self._fields:
            values = states[:, word] >> np.uint64(shift) & np.uint64(mask)
            parts |= (digits << own_shift).take(values.view(np.int64))
        return parts

    def add_to(self, states: Words, parts: Words) -> None:
        mask = np.uint64(self.packing.fields[0].mask)
        for (word, shift, _), own_shift in self._fields:
            states[:, word] += (parts >> own_shift & mask) * np.uint64(self._digit.weight << shift)

    def _digit_of_value(self) -> Words:
        values = np.arange(self._fields[0][0].mask + 1, dtype=np.uint64)
        return values // np.uint64(self._digit.weight) % np.uint64(self._digit.base)


def factor_splitter(
    digits: Sequence[Digit], packing: Packing, turns: Sequence[Generator], ends: Words
) -> "FactorSplitter | None":
    """`ends` are the start and the goals. None if a factor is too large, or they are too few."""
    if any(Packing([one.base] * len(one.places)).words > 1 for one in digits):
        return None
    factors = [_Factor(digit, packing, turns) for digit in digits if digit.base > 1]
    if len(factors) < 2 or not all(factor.list_states(ends) for factor in factors):
        return None
    # The largest that fits comes last, and gives the slot. Those before it give the rows.
    factors.sort(key=lambda one: len(one.states) if len(one.states) <= MOST_SLOTS else 0)
    return FactorSplitter(factors, packing.words) if len(factors[-1].states) <= MOST_SLOTS else None


class FactorSplitter(Splitter):
    """A pattern has a word for each factor but that of the slot."""

    def __init__(self, factors: list[_Factor], words: int) -> None:
        *self.others, self.own = factors
        self.slots, self._words = len(self.own.states), words

    def split(self, states: Words) -> tuple[Words, Numbers]:
        patterns = np.column_stack([factor.part_of(states) for factor in self.others])
        return patterns, self.own.find(self.own.part_of(states))

    def join(self, patterns: Words, slots: Numbers) -> Words:
        states = np.zeros((len(slots), self._words), np.uint64)
        self.own.add_to(states, self.own.states[slots])
        for factor, parts in zip(self.others, patterns.T, strict=True):
            factor.add_to(states, parts)
        return states


def factor_coordinates(splitter: FactorSplitter, goals: Words, needs: Needs) -> Coordinates | None:
    sizes, moves = [len(factor.states) for factor in splitter.others], splitter.own.moves()
    most_rows = 2 * needs.partition_size // max(64, splitter.slots)
    outer = next(n for n in range(len(sizes) + 1) if prod(sizes[n:]) <= max(1, most_rows))
    if prod(sizes[:outer]) * len(moves) > _MOST_MOVES:
        return None
    return _FactorCoordinates(splitter, outer, goals, needs.backwards)


class _FactorCoordinates(Coordinates):
    """The first `outer` factors give the partition."""

    is_product = True

    def __init__(self, splitter: FactorSplitter, outer: int, goals: Words, backwards: bool) -> None:
        self._splitter, self._sizes = splitter, [len(one.states) for one in splitter.others]
        *moves, own = (factor.moves() for factor in (*splitter.others, splitter.own))
        if backwards:
            *moves, own = (one.argsort(axis=1) for one in (*moves, own))
        none = np.zeros((len(own), 1), np.int64)
        self._partition_moves = reduce(_joint_moves, moves[:outer], none)
        self._row_moves = reduce(_joint_moves, moves[outer:], none)
        self._tables = np.ascontiguousarray(own, np.uint16)
        self.rows, self.slots, self.width = self._row_moves.shape[1], splitter.slots, splitter.slots
        self._goals, self._link = self.locate(goals), cache(self._new_link)

    def targets(self) -> list[list[int]]:
        return [sorted(set(targets)) for targets in self._partition_moves.T.tolist()]

    def link(self, source: int, target: int) -> Link:
        return self._link(*np.flatnonzero(self._partition_moves[:, source] == target).tolist())

    def locate(self, states: Words) -> Places:
        patterns, slots = self._splitter.split(states)
        digits = [one.find(at) for one, at in zip(self._splitter.others, patterns.T, strict=True)]
        is_listed = np.min([*digits, slots], axis=0) >= 0
        numbers = np.where(is_listed, np.ravel_multi_index(digits, self._sizes, mode="clip"), -1)
        return Places(*np.divmod(numbers, self.rows), slots)

    def states_at(self, partition: int, rows: Numbers, slots: Numbers) -> Words:
        digits = np.unravel_index(partition * self.rows + rows, self._sizes)
        parts = [one.states[at] for one, at in zip(self._splitter.others, digits, strict=True)]
        return self._splitter.join(np.column_stack(parts), slots)

    def rows_with_goals(self, partition: int) -> Numbers:
        return np.unique(self._goals.rows.compress(self._goals.partitions == partition))

    def _new_link(self, *moves: int) -> Link:
        edges = [edges_of(np.arange(self.rows), self._row_moves[move], move) for move in moves]
        return link_of(self.rows, np.hstack(edges), self._tables)


def _joint_moves(high: Numbers, low: Numbers) -> Numbers:
    """The moves of two factors that are the digits of one number."""
    joint: Numbers = high[:, :, np.newaxis] * low.shape[1] + low[:, np.newaxis]
    return joint.reshape(len(high), -1)
