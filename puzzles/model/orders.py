"""Coordinates for a puzzle whose moves permute its pieces: the slot is the order of a few of them.

Those *free* pieces are alike in a pattern, which thus tells which places they have, and how each
place's piece is twisted. A move does not look at which piece is which, so it *shuffles* those
places in the same way for every state of a row. A slot is the lexicographic rank of the places
that the free pieces have. The 24 orders of the last four share a word, and move together.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.native.bits import bit_count, trailing_zeros
from plywave.native.fields import get_field, set_field
from plywave.native.kernel import kernel
from plywave.puzzles.model.coordinates import Link, Patterns, PatternSearch
from plywave.puzzles.model.goals import SingleGoal
from plywave.puzzles.model.kernels import Numbers, Words, word_array
from plywave.puzzles.model.links import PatternCoordinates, edges_of, parents_of
from plywave.puzzles.model.packing import State

WordMoves = NDArray[np.uint32]

_WORD_PIECES = 4
_MOST_FREE = 12
# The most words of move tables that all links share. Past that, each gets only those it uses.
_SHARED_TABLES_WORDS = 2**23


def piece_orders(
    puzzle: SingleGoal[Any],
    start: State,
    places: Sequence[int],
    pieces: Sequence[Sequence[int]],
    partition_size: int,
    search: PatternSearch,
) -> "PieceOrders | None":
    """Coordinates by the order of the last few `pieces`, or None if the puzzle cannot have them.

    `places` are the fields that moves permute. `pieces` has a list for each distinct piece there:
    the values that stand for it in a field, one for each twist.
    """
    fitting = [n for n in range(_MOST_FREE + 1) if factorial(n) <= partition_size]
    free = min(len(pieces), max(_WORD_PIECES, *fitting))
    if free < _WORD_PIECES:
        return None
    splitter = _Splitter(puzzle, places, pieces[len(pieces) - free :])
    [first], _ = splitter.split(word_array([start]))
    patterns = search(puzzle.kernel(), tuple(first.tolist()), puzzle.max_moves)
    return patterns and PieceOrders(puzzle, splitter, patterns, partition_size)


class _Splitter:
    """Turns states into patterns and slots, and back."""

    def __init__(
        self, puzzle: SingleGoal[Any], places: Sequence[int], pieces: Sequence[Sequence[int]]
    ) -> None:
        self.free = len(pieces)
        self._fields = word_array([puzzle.packing.fields[place] for place in places])
        self._values = np.array(pieces, np.int64)
        self._meanings = np.full((1 + int(self._fields[0, 2]), 2), -1, np.int64)
        for (piece, twist), value in np.ndenumerate(self._values):
            self._meanings[value] = piece, twist

    def split(self, states: Words) -> tuple[Words, Numbers]:
        patterns, slots = states.copy(), np.empty(len(states), np.int64)
        scratch = np.empty(self.free, np.int64)
        _split(patterns, self._fields, self._meanings, self._values, scratch, slots)
        return patterns, slots

    def join(self, patterns: Words, slots: Numbers) -> Words:
        states, scratch = patterns.copy(), np.empty((2, self.free), np.int64)
        _join(states, self._fields, self._meanings, self._values, scratch, slots)
        return states


class PieceOrders(PatternCoordinates):
    """Coordinates whose slot is the order of the free pieces. Each shuffle has a move table."""

    moves_words = True

    def __init__(
        self, puzzle: SingleGoal[Any], splitter: _Splitter, patterns: Patterns, partition_size: int
    ) -> None:
        self._splitter = splitter
        self.slots = self.width = factorial(splitter.free)
        # A state with its free pieces in order shows each move's shuffle as its successor's slot.
        in_order = splitter.join(patterns.states, np.zeros(len(patterns.states), np.int64))
        found, ends, _ = puzzle.kernel().expand(in_order)
        targets, shuffles = splitter.split(found)
        edges = edges_of(parents_of(ends), patterns.find(targets), shuffles)
        goal = patterns.find(splitter.split(word_array([puzzle.encode(puzzle.goal)]))[0])
        # A row takes at least 64 words of 24 slots.
        rows = max(1, partition_size // max(self.slots, 24 * 64))
        super().__init__(patterns, rows, edges, goal[goal >= 0])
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

    def split(self, states: Words) -> tuple[Numbers, Numbers]:
        patterns, slots = self._splitter.split(states)
        return self.patterns.find(patterns), slots

    def join(self, patterns: Numbers, slots: Numbers) -> Words:
        return self._splitter.join(self.patterns.states[patterns], slots)

    def _new_tables(self, shuffles: bytes) -> WordMoves:
        ranks, words = np.frombuffer(shuffles, np.int64).tolist(), self.slots // 24
        tables = np.zeros((len(ranks), -(-words // 64) * 64), np.uint32)
        for table, rank in zip(tables, ranks, strict=True):
            table[:words] = _word_moves(_order_of_rank(rank, self._splitter.free))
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
    for left, mask in zip(range(places, _WORD_PIECES, -1), masks, strict=False):
        words = (left * words[:, np.newaxis] + digits[:, :left].take(mask, 0)).reshape(-1)
    a, b, c, d = digits.T[:_WORD_PIECES]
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
    for left in range(places, _WORD_PIECES, -1):
        masks.append((masks[-1][:, np.newaxis] ^ 1 << free[masks[-1], :left]).reshape(-1))
    return members, free, masks


@kernel("u8[:, :], u8[:, :], i8[:, :], i8[:, :], i8[:], i8[:]")
def _split(
    states: Words,
    fields: Words,
    meanings: Numbers,  # for each value of a field: its free piece, or -1, and its twist
    values: Numbers,
    places: Numbers,
    slots: Numbers,
) -> None:
    """Make the free pieces of each state alike, and write the rank of their order."""
    for i in range(len(states)):
        met = 0
        for field in range(len(fields)):
            value = get_field(states, i, fields, field)
            if meanings[value, 0] >= 0:
                places[meanings[value, 0]] = met
                met += 1
                set_field(states, i, fields, field, values[0, meanings[value, 1]])
        rank = taken = 0
        for piece in range(len(places)):
            place = places[piece]
            rank = rank * (len(places) - piece) + place - bit_count(taken & (1 << place) - 1)
            taken |= 1 << place
        slots[i] = rank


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
