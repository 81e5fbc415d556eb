"""Read solutions by walking the stored graph with the puzzle's plain rules.

Solutions are ranked by cost, then move by move in the order of `Puzzle.moves`. At each position
the ways on from its moves must add up to its own stored count, which checks the compiled search.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from plywave.common.pacing import take_a_step
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.rules import Move
from plywave.queries.stored import StoredJob
from plywave.store.errors import LostDataError

Path = list[Move[Any]]


class Branch(NamedTuple):
    move: Move[Any]
    state: State  # after the move
    remaining: int
    ways: int


class Walker:
    def __init__(self, stored: StoredJob) -> None:
        self.stored, self._puzzle = stored, stored.playable
        counts = stored.results.solution_counts(stored.record.id)
        if sum(counts.values()) != stored.record.solution_count:
            raise LostDataError("the stored solutions are damaged: their counts do not add up")
        start = Move("", 0, self._puzzle.start)
        self.roots = [
            Branch(start, self._puzzle.encode(start.position), *c) for c in counts.items()
        ]
        self._branches = lru_cache(maxsize=4096)(self._find_branches)

    def branches(self, branch: Branch) -> list[Branch]:
        take_a_step()
        return self._branches(branch.move.position, branch.remaining, branch.ways)

    def paths(self, skip: int) -> Iterator[Path]:
        """The solutions from rank `skip` on, in memory that does not grow with their number."""
        path: Path = []
        choices = [iter(self.roots)]
        while choices:
            branch = next(choices[-1], None)
            del path[len(choices) - 1 :]
            if branch is None:
                choices.pop()
            elif skip >= branch.ways:
                skip -= branch.ways
            else:
                path.append(branch.move)
                choices.append(iter(self.branches(branch)))
                if not branch.remaining:
                    yield path[1:]

    def ranks_through(self, steps: Sequence[tuple[State, int]]) -> list[range]:
        """The ranks of the solutions that begin with moves to these states, at these costs."""
        found, first = [], 0
        for root in self.roots:
            rank, branch = first, root
            for step in steps:
                for branch in self.branches(branch):  # noqa: B020
                    if (branch.state, branch.move.cost) == step:
                        break
                    rank += branch.ways
                else:
                    break
            else:
                found.append(range(rank, rank + branch.ways))
            first += root.ways
        return found

    def _find_branches(self, position: Any, remaining: int, ways: int) -> list[Branch]:
        puzzle = self._puzzle
        moves: dict[tuple[State, int], Move[Any]] = {}  # a solution is a sequence of states
        for move in puzzle.moves(position) if remaining else ():
            if move.cost <= remaining:
                moves.setdefault((puzzle.encode(move.position), remaining - move.cost), move)
        counts = self.stored.pages.ways(list(moves))
        branches = [
            Branch(move, *target, onward)
            for (target, move), onward in zip(moves.items(), counts, strict=True)
            if onward
        ]
        found = sum(branch.ways for branch in branches) if remaining else 1
        if found != ways or puzzle.is_goal(position) != (remaining == 0):
            raise LostDataError("the stored solutions are damaged: they disagree with the rules")
        return branches
