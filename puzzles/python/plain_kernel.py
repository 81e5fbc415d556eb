"""A plug-in's plain functions, run over arrays of states."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from inspect import isgeneratorfunction
from itertools import islice
from numbers import Integral
from operator import itemgetter
from types import GeneratorType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.rules import Successors
from plywave.puzzles.python.code import MAX_COST, MAX_MOVES
from plywave.puzzles.python.rules import PlainRules

_AT_ONCE = 4096  # objects that live together, and so stay in the processor's cache
_name, _next_position = itemgetter(0), itemgetter(1)


class PlainKernel:
    def __init__(self, rules: PlainRules) -> None:
        self.rules = rules
        self.notes: list[str] = []  # what `check` should say of how it runs

    def is_goal(self, states: Words) -> NDArray[np.bool_]:
        portions = (states[at : at + _AT_ONCE] for at in range(0, len(states) or 1, _AT_ONCE))
        return np.concatenate([self.are_goals(list(self._positions(one))) for one in portions])

    def are_goals(self, positions: list[Any]) -> NDArray[np.bool_]:
        """They are asked together. Only if that leaves a doubt are they asked again, one by one."""
        self.rules.code.files.activate()
        with suppress(Exception, SystemExit):
            answers = list(map(self.rules.code.names["is_goal"], positions))
            if GeneratorType not in set(map(type, answers)):
                return np.fromiter(map(bool, answers), np.bool_, len(positions))
        return np.fromiter(map(self.rules.is_goal, positions), np.bool_, len(positions))

    def lower_bounds(self, states: Words) -> Numbers:
        bounds = map(self.rules.lower_bound, self._positions(states))
        return np.fromiter(bounds, np.int64, len(states))

    def canonical(self, states: Words) -> Words:
        forms, found = map(self.rules.canonical, self._positions(states)), [states[:0]]
        while some := list(islice(forms, _AT_ONCE)):
            found.append(self.rules.form.states(some, self.rules.words))
        return np.concatenate(found)

    def expand(self, states: Words) -> Successors:
        rules, positions = self.rules, self._positions(states)
        found, prices, counts = [states[:0]], [], list[int]()
        while len(counts) < len(states):
            reached, costs = self.next_moves(positions, counts)
            found.append(rules.form.states(reached, rules.words))
            prices += costs
        weights = np.array(prices, np.int64) if rules.weighted else None
        return Successors(np.concatenate(found), np.cumsum(counts, dtype=np.int64), weights)

    def next_moves(
        self, positions: Iterator[Any], counts: list[int]
    ) -> tuple[list[Any], list[int]]:
        """Where the moves of some more positions lead, and their costs if those may differ.

        The moves are checked together. Only if that leaves a doubt are they made again, one by one.
        """
        function, done = self.rules.code.names["moves"], len(counts)
        taken, moves, before, too_many = [], list[Any](), 0, MAX_MOVES + 1
        if not isgeneratorfunction(function):
            function = partial(_listed, function)
        self.rules.code.files.activate()
        for position in positions:
            taken.append(position)
            try:
                moves += islice(function(position), too_many)
            except (Exception, SystemExit) as error:
                raise self.rules.code.origin.explain(error, position) from None
            counts.append((made := len(moves)) - before)
            if (before := made) >= _AT_ONCE:
                break
        if len(moves) <= MAX_MOVES and (costs := self._costs_if_in_order(moves)) is not None:
            return list(map(_next_position, moves)), costs
        checked = list(map(self.rules.moves, taken))
        counts[done:] = map(len, checked)
        moves = [move for own in checked for move in own]
        return list(map(_next_position, moves)), [move[2] for move in moves]

    def _costs_if_in_order(self, moves: list[Any]) -> list[int] | None:
        if not _are_all(tuple, moves) or not (lengths := set(map(len, moves))) <= {2, 3}:
            return None
        if not _are_all(Integral if self.rules.code.is_compiled else str, map(_name, moves)):
            return None
        if not self.rules.weighted and lengths <= {2}:
            return []
        costs = [move[2] if len(move) > 2 else 1 for move in moves]
        most = MAX_COST if self.rules.weighted else 1
        fit = _are_all(Integral, costs) and all(1 <= cost <= most for cost in set(costs))
        return costs if fit else None

    def _positions(self, states: Words) -> Iterator[Any]:
        for at in range(0, len(states), _AT_ONCE):
            yield from self.rules.form.positions(states[at : at + _AT_ONCE])


def _listed(moves: Callable[[Any], Any], position: Any) -> Any:
    own = moves(position)
    return own.items() if isinstance(own, dict) else own


def _are_all(kind: type, values: Iterable[Any]) -> bool:
    return all(issubclass(one, kind) for one in set(map(type, values)))
