"""Optional: a perfect rank, for puzzles whose moves permute distinct pieces, and can be undone.

A state's rank is that of its pieces' places, in lexicographic order. The first few pieces are
*markers*, and states that have them in the same places make a *block* of consecutive ranks. Which
pieces the others are makes no difference to a move, so it takes a whole block to one other block,
and *shuffles* the places that the markers leave free in the same way for every state.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import factorial, perm
from typing import Any, NamedTuple, Protocol, runtime_checkable

from plywave.puzzles.model.rules import Rules

Places = tuple[int, ...]

MAX_PIECES = 14  # a level's index then has 24,024 blocks
WORD_PIECES = 4  # the orders of the last four pieces share a word


class PiecePermutations(NamedTuple):
    start: Places  # of each piece
    moves: Sequence[Sequence[Places]]  # for each place of piece 0: where each move takes each place


@runtime_checkable
class Rankable(Protocol):
    def permutations(self) -> PiecePermutations | None:
        """The moves as permutations of distinct pieces, if they are such and can be undone."""


class Ranking:
    def __init__(self, permutations: PiecePermutations, most_free: int) -> None:
        self._moves, self._pieces = permutations.moves, len(permutations.start)
        self.shuffles = lru_cache(maxsize=2048)(self._shuffles)  # each level asks again
        self.size = factorial(self._pieces)
        self.free = min(most_free, self._pieces - 1)
        self.words = factorial(self.free) // factorial(WORD_PIECES)  # in a block
        self.start = divmod(_rank(permutations.start, self._pieces), factorial(self.free))

    def neighbours(self, block: int) -> list[int]:
        """The block that each move leads to, and so may come from."""
        markers = self._markers(block)
        moved = ([move[place] for place in markers] for move in self._moves[markers[0]])
        return [_rank(places, self._pieces) for places in moved]

    def _shuffles(self, block: int) -> list[Places]:
        """For each neighbour: where the move from it into this block takes each free place."""
        markers = self._markers(block)
        free = [place for place in range(self._pieces) if place not in markers]
        return [
            tuple(sorted(range(self.free), key=[move[place] for place in free].__getitem__))
            for move in self._moves[markers[0]]
        ]

    def _markers(self, block: int) -> list[int]:
        free, markers = list(range(self._pieces)), []
        while len(free) > self.free:
            digit, block = divmod(block, perm(len(free) - 1, len(free) - 1 - self.free))
            markers.append(free.pop(digit))
        return markers


def ranking_of(rules: Rules[Any], free_places: int) -> Ranking | None:
    """The puzzle's ranking, if it has one, with up to `free_places` pieces that are no markers."""
    found = rules.permutations() if free_places and isinstance(rules, Rankable) else None
    if found and WORD_PIECES < len(found.start) <= MAX_PIECES:
        return Ranking(found, free_places)
    return None


def _rank(places: Sequence[int], count: int) -> int:
    rank = taken = 0
    for done, place in enumerate(places):
        rank = rank * (count - done) + place - (taken & ((1 << place) - 1)).bit_count()
        taken |= 1 << place
    return rank
