"""Sequences of turns as cubers list them, found from the turns alone.

In a reduced sequence, moves that commute stand in the order of the turns. No two moves could be
one or none, even if commuting ones between them step aside, as in R L R. A turn is repeated only
where that is the first of the shortest ways to write its power: R R, but not R' R' or R R R.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from plywave.puzzles.families.permutation.parts import Generator

Turns = int  # a set of turns, with a bit for each


class _Open(NamedTuple):
    """An earlier move that a later one could still be joined to."""

    partners: Turns  # those that would join it, and can get next to it
    tied: Turns  # those that must stay behind it, and so come between


class Memory(NamedTuple):
    late: Turns = 0  # those that should have come before a move that they commute with
    open: frozenset[_Open] = frozenset()
    runs: frozenset[tuple[int, int]] = frozenset()  # a turn, and how often it has just been made


class TurnReducer:
    def __init__(self, turns: Mapping[str, Generator]) -> None:
        """The turns must be `exact`."""
        self.names: Sequence[str] = list(turns)
        self.empty: Hashable = Memory()
        self._turns = list(turns.values())
        self._number_of = {turn: n for n, turn in reversed(list(enumerate(self._turns)))}
        self._relations, self._may_repeat = cache(self._find_relations), cache(self._find_repeat)

    def after(self, memory: Memory, move: int) -> Memory | None:
        bit, runs = 1 << move, dict(memory.runs)
        runs[move] = runs.get(move, 0) + 1
        is_joined = any(one.partners & bit for one in memory.open)
        if memory.late & bit or is_joined or not self._may_repeat(move, runs[move]):
            return None
        commuting, partners = self._relations(move)
        still = [
            _Open(one.partners & commuting, one.tied | ~commuting) if one.tied & bit else one
            for one in memory.open
        ]
        return Memory(
            (memory.late | bit - 1) & commuting,
            frozenset(one for one in (*still, _Open(partners, ~commuting)) if one.partners),
            frozenset((turn, times) for turn, times in runs.items() if commuting >> turn & 1),
        )

    def _find_relations(self, move: int) -> tuple[Turns, Turns]:
        """The turns that commute with this one, and those that make one move or none after it."""
        turn, commuting, partners = self._turns[move], 0, 0
        for number, other in enumerate(self._turns):
            both = turn.then(other)
            commuting |= (both == other.then(turn)) << number
            partners |= (both.is_identity or both in self._number_of) << number
        return commuting, partners

    def _find_repeat(self, move: int, times: int) -> bool:
        """Whether so many of a turn in a row are the first shortest way to write that power."""
        turn = self._turns[move]
        power, back = turn.power(times), self._number_of.get(turn.inverse())
        if power.is_identity or (times > 1 and power in self._number_of):
            return False
        if back is None:
            return True
        # Going round the other way is as short at half of the turn's order, and shorter past it.
        is_past_half = turn.power(2 * times - 1).is_identity or (
            times > 1 and turn.power(2 * times - 2).is_identity
        )
        return not is_past_half and (move <= back or not turn.power(2 * times).is_identity)
