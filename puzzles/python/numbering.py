"""A stand-in for a small level, which numbers its positions as a search meets them.

So the rules are asked once about each position, and only those that are stored are ever packed.
"""

import time
from collections import defaultdict
from itertools import accumulate, count, islice
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.errors import PuzzleError, TooManyError
from plywave.puzzles.model.claims import MakesClaims
from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.levels import StandIn
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Successors
from plywave.puzzles.python.code import MAX_MOVES
from plywave.puzzles.python.plain_kernel import PlainKernel
from plywave.puzzles.python.rules import PlainRules

_AT_ONCE = 512  # positions that are expanded between two looks at the clock
_UNEXPANDED = -1
# The states that some moves reach, where each position's moves end, and any costs.
_Moves = tuple[list[int], list[int], list[int]]


class NumberedKernel:
    """A state is the number of a position. Positions that are equal in Python are one."""

    def __init__(self, rules: PlainRules, start: Any, most_states: int, seconds: float) -> None:
        self._rules, self._plain = rules, PlainKernel(rules)
        self._most_states, self._deadline = most_states, time.thread_time() + seconds
        self._numbers = defaultdict[Any, int](count(1).__next__)
        with rules.code.origin.explaining_errors():
            self._numbers[start] = 0
        self._positions = [start]
        self._has_usual_moves = not rules.weighted
        self._spans = np.empty((0, 2), np.int64)  # where each state's moves are among all
        self._moves = np.empty((0, 2), np.int64)  # each with the state it reaches, and its cost
        self._made = 0

    def positions(self, states: Words) -> list[Any]:
        return list(map(self._positions.__getitem__, states[:, 0].tolist()))

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        return self._plain.are_goals(self.positions(states))

    def expand(self, states: Words) -> Successors:
        self._spans = _with_room(self._spans, len(self._positions))
        numbers = states[:, 0].view(np.int64)
        new = states[self._spans[numbers, 0] == _UNEXPANDED]
        for at in range(0, len(new), _AT_ONCE):
            self._add_moves(new[at : at + _AT_ONCE])
        first, stop = self._spans.take(numbers, axis=0).T
        counts = stop - first
        ends = counts.cumsum()
        picks = np.arange(ends[-1] if len(ends) else 0) + (stop - ends).repeat(counts)
        costs = self._moves[:, 1][picks] if self._rules.weighted else None
        return Successors(self._moves[:, 0][picks].view(np.uint64)[:, None], ends, costs)

    def _add_moves(self, states: Words) -> None:
        if len(self._positions) > self._most_states or time.thread_time() > self._deadline:
            raise TooManyError
        positions, first = self.positions(states), self._made
        reached, ends, costs = self._unpriced_moves(positions) or self._any_moves(positions)
        self._note_new_positions()
        self._made += len(reached)
        self._moves = _with_room(self._moves, self._made)
        self._moves[first : self._made, 0] = reached
        self._moves[first : self._made, 1] = costs or 1
        bounds, numbers = first + np.array([0, *ends]), states[:, 0].view(np.int64)
        self._spans[numbers, 0], self._spans[numbers, 1] = bounds[:-1], bounds[1:]

    def _unpriced_moves(self, positions: list[Any]) -> _Moves | None:
        """The usual case, in which each repeat is freed at once. None if anything is unusual."""
        code, known, reached, ends = self._rules.code, self._numbers, list[int](), list[int]()
        moves, label = code.names["moves"], int if code.is_compiled else str
        if not self._has_usual_moves:
            return None
        self._has_usual_moves = False
        code.files.activate()
        try:
            for position in positions:
                if isinstance(own := moves(position), dict):
                    return None
                for name, after in islice(own, MAX_MOVES + 1):
                    if type(name) is not label:
                        return None
                    reached.append(known[after])
                ends.append(len(reached))
                if len(reached) > MAX_MOVES:
                    return None
        except (Exception, SystemExit):
            return None
        self._has_usual_moves = True
        return reached, ends, []

    def _any_moves(self, positions: list[Any]) -> _Moves:
        left, counts, reached, costs = iter(positions), list[int](), list[int](), list[int]()
        while len(counts) < len(positions):
            onward, prices = self._plain.next_moves(left, counts)
            with self._rules.code.origin.explaining_errors():  # a position may have no hash
                reached += map(self._numbers.__getitem__, onward)
            costs += prices
        return reached, list(accumulate(counts)), costs if self._rules.weighted else []

    def _note_new_positions(self) -> None:
        known = self._numbers
        new = list(islice(reversed(known), len(known) - len(self._positions)))[::-1]
        self._positions += map(self._rules.form.plain, new) if self._rules.code.is_compiled else new


class Numbered(StandIn, MakesClaims):
    kind, keys, start, words = "python", (), 0, 1
    ways_to_claim: ClassVar = {}

    def __init__(self, rules: PlainRules, kernel: NumberedKernel, max_moves: int) -> None:
        self._rules, self._kernel = rules, kernel
        self.max_moves, self.weighted = max_moves, rules.weighted

    def kernel(self) -> NumberedKernel:
        return self._kernel

    def real_states(self, states: Words) -> Words:
        return self._rules.form.states(self._kernel.positions(states), self._rules.words)

    def contradiction(self, problem: str, *states: State) -> PuzzleError:
        return self._rules.code.error(problem)


def _with_room(table: Numbers, rows: int) -> Numbers:
    if rows <= len(table):
        return table
    return np.concatenate([table, np.full((2 * rows - len(table), 2), _UNEXPANDED, np.int64)])
