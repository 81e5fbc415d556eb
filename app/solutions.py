"""Read solutions by walking the stored graph with the puzzle's plain rules.

Solutions are ranked by cost, then move by move in the order of `Puzzle.moves`. At each position
the ways on from its moves must add up to its own stored count, which checks the compiled search.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from plywave.db.models import to_digits
from plywave.puzzles.costs import Cost, as_number
from plywave.puzzles.protocol import Move, Puzzle, State
from plywave.store.errors import LostDataError


@dataclass(frozen=True)
class Solution:
    rank: int
    cost: Cost
    moves: list[str]
    _path: list[Move[Any]] = field(default_factory=list, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "rank": to_digits(self.rank),
            "cost": as_number(self.cost),
            "moves": list(self.moves),
        }


class _Branch(NamedTuple):
    move: Move[Any]
    remaining: int  # after the move
    ways: int


class Walker:
    def __init__(
        self, puzzle: Puzzle[Any], counts: Mapping[int, int], ways: Callable[[State, int], int]
    ) -> None:
        self._puzzle, self._counts, self._ways = puzzle, counts, ways
        self._branches = lru_cache(maxsize=4096)(self._find_branches)

    def paths(self, rank: int) -> Iterator[list[Move[Any]]]:
        """The solutions from `rank` on, in memory that does not grow with their number."""
        for cost, count in self._counts.items():
            if rank < count:
                start = Move("", 0, self._puzzle.start)
                yield from self._paths_below(_Branch(start, cost, count), rank)
            rank = max(0, rank - count)

    def _paths_below(self, root: _Branch, skip: int) -> Iterator[list[Move[Any]]]:
        path: list[Move[Any]] = []
        choices = [iter([root])]
        while choices:
            branch = next(choices[-1], None)
            del path[len(choices) - 1 :]
            if branch is None:
                choices.pop()
            elif skip >= branch.ways:
                skip -= branch.ways
            else:
                path.append(branch.move)
                choices.append(iter(self._branches(branch.move.position, *branch[1:])))
                if not branch.remaining:
                    yield path[1:]

    def _find_branches(self, position: Any, remaining: int, ways: int) -> list[_Branch]:
        puzzle = self._puzzle
        branches: dict[tuple[State, int], _Branch] = {}  # a solution is a sequence of states
        for move in puzzle.moves(position) if remaining else ():
            target = puzzle.encode(move.position), remaining - move.cost
            if target not in branches and (onward := self._ways(*target)):
                branches[target] = _Branch(move, target[1], onward)
        found = sum(branch.ways for branch in branches.values()) if remaining else 1
        if found != ways or puzzle.is_goal(position) != (remaining == 0):
            raise LostDataError("the stored solutions are damaged: they disagree with the rules")
        return list(branches.values())
