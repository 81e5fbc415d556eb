"""List, count and draw the positions in a table of distances, a few pages at a time."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import product
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywave.common.checks import MAX_NAME, check_decimal
from plywave.common.costs import MAX_BUDGET
from plywave.puzzles.model.unique import OneSolution
from plywave.queries.hints import distance_counts, require_table
from plywave.queries.solutions import Board
from plywave.queries.stored import StoredJob
from plywave.queries.table_lookup import TableLookup
from plywave.store.codecs.distances import from_rows
from plywave.store.errors import LostDataError
from plywave.store.index import DEAD_END, DISTANCE_TABLE
from plywave.store.rows import Numbers, Rows

_PORTION_WORDS = 2**23  # of the successors that are looked up together
_FIRST_PORTION = 256  # states; the first positions should not wait for a large one


class _Portion(NamedTuple):
    states: Rows
    distances: Numbers

    def only(self, which: Any) -> "_Portion":
        return _Portion(self.states[which], self.distances[which])


class Positions:
    """A job's stored positions, perhaps only those at one distance.

    With `unique`, only those with exactly one cheapest solution.
    """

    def __init__(self, stored: StoredJob, distance: object, unique: bool) -> None:
        require_table(stored)
        self._stored, self._puzzle, self._unique = stored, copy(stored.playable), unique
        # The old name may describe its start.
        self._puzzle.name = f"A position of {self._puzzle.name}"[:MAX_NAME]
        self._distance, self._total = None, stored.record.states
        if distance is not None:
            exact = check_decimal("the distance", distance, MAX_BUDGET).scaleb(
                stored.record.spec.puzzle.decimals
            )
            self._distance = int(exact)
            is_possible = exact == self._distance
            self._total = distance_counts(stored).get(self._distance, 0) if is_possible else 0

    def count(self) -> int:
        if not self._unique:
            return self._total
        return sum(len(self._wanted(portion).states) for portion in self._candidates())

    def in_order(self) -> Iterator[Board]:
        for portion in self._candidates():
            yield from self._boards(self._wanted(portion))

    def drawn(self, limit: int | None, seed: int | None) -> Iterator[Board]:
        """Up to `limit` positions, drawn uniformly.

        Each position gets a number from its state and the seed, and the lowest win. So the order in
        which a table has its states, which depends on how it was made, changes no draw.
        """
        keys = np.random.PCG64(Random(seed).getrandbits(128)).random_raw(2)
        lots, winners = np.empty(0, np.uint64), self._joined([])
        for portion in self._candidates() if limit != 0 else ():
            new = _lots_of(portion.states, keys)
            places = np.flatnonzero(new < lots[-1]) if len(lots) == limit else np.arange(len(new))
            places = places[self._are_wanted(portion.only(places))]
            lots = np.concatenate([lots, new[places]])
            order = lots.argsort(kind="stable")[: min(len(lots), limit or len(lots))]
            lots, winners = lots[order], self._joined([winners, portion.only(places)]).only(order)
        yield from self._boards(winners)

    def _candidates(self) -> Iterator[_Portion]:
        """The states at the wanted distance, in the table's order and in ever larger portions."""
        puzzle, held, size = self._puzzle, list[_Portion](), _FIRST_PORTION
        most = 1 + _PORTION_WORDS // (max(16, puzzle.max_moves) * puzzle.words)
        pages, left, waiting = self._stored.pages.stream(DISTANCE_TABLE), self._total, 0
        while left:
            if (page := next(pages, None)) is None:
                raise LostDataError("the stored distances are damaged: some positions are missing")
            portion = _Portion(*from_rows(page))
            if self._distance is not None:
                portion = portion.only(portion.distances == self._distance)
            held.append(portion._replace(states=self._stored.pages.states(portion.states)))
            left, waiting = left - len(portion.states), waiting + len(portion.states)
            if waiting >= size or not left:
                joined, held, waiting, size = self._joined(held), [], 0, min(4 * size, most)
                for at in range(0, len(joined.states), most):
                    yield joined.only(slice(at, at + most))

    def _wanted(self, portion: _Portion) -> _Portion:
        return portion.only(self._are_wanted(portion))

    def _are_wanted(self, portion: _Portion) -> NDArray[np.bool_]:
        if not self._unique:
            return np.ones(len(portion.states), np.bool_)
        try:
            return self._one_solution.holds_for(portion.states)
        except LookupError:
            raise LostDataError(
                "the stored distances are damaged: they disagree with the rules"
            ) from None

    @cached_property
    def _one_solution(self) -> OneSolution:
        table = TableLookup(self._stored.pages)
        return OneSolution(self._puzzle.kernel(), table.locate, self._stored.record.states)

    def _joined(self, portions: list[_Portion]) -> _Portion:
        none = _Portion(np.empty((0, self._puzzle.words), np.uint64), np.empty(0, np.int64))
        return _Portion(*map(np.concatenate, zip(none, *portions, strict=True)))

    def _boards(self, portion: _Portion) -> Iterator[Board]:
        for state, far in zip(portion.states, portion.distances, strict=True):
            distance = None if far == DEAD_END else self._stored.in_units(int(far))
            yield Board(self._puzzle, self._puzzle.decode(tuple(state.tolist())), distance)


def _lots_of(states: Rows, keys: Rows) -> Rows:
    """A number for each state that passes for random. Each key gets a round of SplitMix64."""
    lots = np.zeros(len(states), np.uint64)
    for key, words in product(keys, states.T):
        lots ^= words
        lots += key
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            lots ^= lots >> np.uint64(shift)
            lots *= np.uint64(factor)
        lots ^= lots >> np.uint64(31)
    return lots
