"""Coordinates for a puzzle whose moves permute its pieces: the slot is the order of a few of them.

Those *free* pieces are alike in a pattern, which thus tells which places they have, and how each
place's piece is twisted. A move does not look at which piece is which, so it *shuffles* those
places in the same way for every state of a row. A slot is the lexicographic rank of the places
that the free pieces have. The 24 orders of the last four share a word, and move together.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache, lru_cache
from math import factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_count, trailing_zeros
from plywave.native.fields import get_field, set_field
from plywave.native.kernel import kernel
from plywave.puzzles.model.coordinates import (
    Coordinates,
    HasSplitter,
    Link,
    Needs,
    Patterns,
    Splitter,
)
from plywave.puzzles.model.goals import SingleGoal
from plywave.puzzles.model.kernels import Numbers, Words, word_array
from plywave.puzzles.model.links import PatternCoordinates, edges_of, parents_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Kernel, Position

WordMoves = NDArray[np.uint32]

WORD_PIECES = 4
_MOST_FREE = 12
# The most words of move tables that all links share. Past that, each gets only those it uses.
_SHARED_TABLES_WORDS = 2**23


class PermutesPieces(Puzzle[Position], SingleGoal[Position], HasSplitter):
    """A puzzle whose moves permute its pieces, and which so has coordinates."""

    can_return = True  # a permutation undoes itself if it is repeated often enough
    has_foreign_goal = False  # some goal has pieces in places that no move brings them to

    @abstractmethod
    def distinct_pieces(self) -> tuple[Sequence[int], Sequence[Sequence[int]]]:
        """Some fields that moves permute, and a list for each distinct piece there.

        A list has the values that stand for its piece in a field, one for each twist. Stored tables
        of distances depend on these, so they must never change.
        """

    def splitter(self, slots: int) -> Splitter | None:
        return _order_splitter(self, slots)

    def coordinates(self, needs: Needs) -> Coordinates | None:
        has_other_pieces = needs.with_goals and (self.unsolvable_reason or self.has_foreign_goal)
        if has_other_pieces or not (splitter := _order_splitter(self, needs.partition_size)):
            return None
        rules = self.kernel()
        ends, _ = splitter.split(word_array([*map(self.encode, (self.start, *self.goals()))]))
        firsts = ends if needs.with_goals else ends[:1]
        if not (patterns := needs.search(rules, [firsts], self.max_moves)):
            return None
        rules = (needs.backwards and self.backward_kernel()) or rules
        goals = np.unique(patterns.find(ends[1:]))
        return PieceOrders(rules, splitter, patterns, goals[goals >= 0], needs.partition_size)


def _order_splitter(puzzle: PermutesPieces[Any], most_slots: int) -> "_OrderSplitter | None":
    """Its free pieces are the last few, as many as have no more orders than that."""
    places, pieces = puzzle.distinct_pieces()
    fitting = [n for n in range(_MOST_FREE + 1) if factorial(n) <= most_slots]
    free = pieces[-max([WORD_PIECES, *fitting]) :]
    return _OrderSplitter(puzzle, places, free) if len(free) >= WORD_PIECES else None


class _OrderSplitter(Splitter):
    def __init__(
        self, puzzle: Puzzle[Any], places: Sequence[int], pieces: Sequence[Sequence[int]]
    ) -> None:
        self.free, self.slots = len(pieces), factorial(len(pieces))
        self._fields = word_array([puzzle.packing.fields[place] for place in places])
        self._values = np.array(pieces, np.int64)
        # For each value of a field: its free piece, or else `free`; its twist, or else -1; and the
        # bits that change when it is made like the others.
        self._meanings = np.tile([self.free, -1, 0], (1 + int(self._fields[0, 2]), 1))
        for (piece, twist), value in np.ndenumerate(self._values):
            self._meanings[value] = piece, twist, value ^ self._values[0, twist]

    def split(self, states: Words) -> tuple[Words, Numbers]:
        patterns, slots = states.copy(), np.empty(len(states), np.int64)
        _split(patterns, self._fields, self._meanings, np.zeros(self.free + 1, np.int64), slots)
        return patterns, slots

    def join(self, patterns: Words, slots: Numbers) -> Words:
        states, scratch = patterns.copy(), np.empty((2, self.free), np.int64)
        _join(states, self._fields, self._meanings, self._values, scratch, slots)
        return states


class PieceOrders(PatternCoordinates):
    """Coordinates whose slot is the order of the free pieces. Each shuffle has a move table."""

    moves_words = True

    def __init__(
        self,
        rules: Kernel,
        splitter: _OrderSplitter,
        patterns: Patterns,
        goals: Numbers,
        partition_size: int,
    ) -> None:
        self._free = splitter.free
        # A state with its free pieces in order shows each move's shuffle as its successor's slot.
        in_order = splitter.join(patterns.states, np.zeros(len(patterns.states), np.int64))
        found, ends, _ = rules.expand(in_order)
        targets, shuffles = splitter.split(found)
        edges = edges_of(parents_of(ends), patterns.find(targets), shuffles)
        # A row takes at least 64 words of 24 slots.
        rows = max(1, partition_size // max(splitter.slots, 24 * 64))
        super().__init__(splitter, patterns, rows, edges, goals)
        self._shuffles = np.unique(shuffles)
        self._shares_tables = len(self._shuffles) * self.slots // 24 <= _SHARED_TABLES_WORDS
        self._tables = lru_cache(_SHARED_TABLES_WORDS * 24 // partition_size + 1)(self._new_tables)

    def link(self, source: int, target: int) -> Link:
        if self._shares_tables:
            return super().link(source, target)
        return self._new_link(source, target)  # a cached link would hold on to its tables too

    def tables_for(self, numbers: Numbers) -> tuple[WordMoves, Numbers]:
        shuffles = self._shuffles if self._shares_tables else np.unique(numbers)
        return self._tables(shuffles.astype(np.int64).tobytes()), shuffles.searchsorted(numbers)

    def _new_tables(self, shuffles: bytes) -> WordMoves:
        ranks, words = np.frombuffer(shuffles, np.int64).tolist(), self.slots // 24
        tables = np.zeros((len(ranks), -(-words // 64) * 64), np.uint32)
        for table, rank in zip(tables, ranks, strict=True):
            table[:words] = _word_moves(_order_of_rank(rank, self._free))
        return tables


def _order_of_rank(rank: int, size: int) -> list[int]:
    left = list(range(size))
    return [left.pop(rank // factorial(n) % (n + 1)) for n in reversed(range(size))]


def _word_moves(shuffle: list[int]) -> WordMoves:
    """A shuffle's move table: for each word of a row, 32 times its target word, plus its *turn*.

    The turn is the rank, below 24, of what the shuffle does to the order of the last four pieces.
    """
    places = len(shuffle)
    members, free, masks = _sets_of_free_places(places)
    # A digit of the new rank counts the free places that end up before the one that is taken.
    digits = np.take_along_axis(members @ np.less.outer(shuffle, shuffle), free, 1)
    digits = digits.astype(np.uint32)
    words: Any = np.zeros(1, np.uint32)
    for left, mask in zip(range(places, WORD_PIECES, -1), masks, strict=False):
        words = (left * words[:, np.newaxis] + digits[:, :left].take(mask, 0)).reshape(-1)
    a, b, c, d = digits.T[:WORD_PIECES]
    turns = (6 * a + 2 * (b - (a < b)) + (d < c)).astype(np.uint32)
    return np.asarray(32 * words + turns.take(masks[-1]))


@cache
def _sets_of_free_places(places: int) -> tuple[Numbers, Numbers, list[Numbers]]:
    """Three tables about the sets of places that no piece has taken yet, each set being a mask.

    The first has each mask's bits, and the second its places in order. The third has an array for
    each number of pieces placed: the mask that is left, by the rank of their placing.
    """
    members = np.arange(2**places)[:, np.newaxis] >> np.arange(places) & 1
    free = np.argsort(-members, axis=1, kind="stable")
    masks = [np.array([2**places - 1])]
    for left in range(places, WORD_PIECES, -1):
        masks.append((masks[-1][:, np.newaxis] ^ 1 << free[masks[-1], :left]).reshape(-1))
    return members, free, masks


@kernel("u8[:, :], u8[:, :], i8[:, :], i8[:], i8[:]")
def _split(
    states: Words, fields: Words, meanings: Numbers, places: Numbers, slots: Numbers
) -> None:
    """Make the free pieces of each state alike, and write the rank of their order.

    The last of `places` takes the pieces that are not free, which spares the loop a branch.
    """
    free = len(places) - 1
    for i in range(len(states)):
        met = pieces = 0
        for field in range(len(fields)):
            meaning = meanings[np.uint64(get_field(states, i, fields, field))]
            places[np.uint64(meaning[0])] = met
            met, pieces = met + (meaning[0] < free), pieces | 1 << meaning[0]
            states[i, fields[field, 0]] ^= np.uint64(meaning[2]) << fields[field, 1]
        rank = taken = 0
        for piece in range(free):
            place = places[piece]
            rank = rank * (free - piece) + place - bit_count(taken & (1 << place) - 1)
            taken |= 1 << place
        slots[i] = rank if met == bit_count(pieces & (1 << free) - 1) == free else -1


@kernel("u8[:, :], u8[:, :], i8[:, :], i8[:, :], i8[:, :], i8[:]")
def _join(
    states: Words,
    fields: Words,
    meanings: Numbers,
    values: Numbers,
    scratch: Numbers,
    slots: Numbers,
) -> None:
    """Put each pattern's free pieces in the order of its slot: the inverse of `_split`."""
    digits, pieces, free = scratch[0], scratch[1], len(values)
    for i in range(len(states)):
        rank, left = slots[i], (1 << free) - 1
        for piece in range(free - 1, -1, -1):
            rank, digits[piece] = divmod(rank, free - piece)
        for piece in range(free):
            later = left
            for _ in range(digits[piece]):
                later &= later - 1
            pieces[trailing_zeros(later)] = piece
            left ^= later & -later
        met = 0
        for field in range(len(fields)):
            twist = meanings[get_field(states, i, fields, field), 1]
            if twist >= 0:
                set_field(states, i, fields, field, values[pieces[met], twist])
                met += 1
