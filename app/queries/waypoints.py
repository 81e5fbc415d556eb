"""The positions and moves that every solution must pass through. They are all on the first one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from plywave.common.costs import Cost, as_number
from plywave.common.errors import InputError
from plywave.puzzles.model.packing import State
from plywave.queries.solutions import Board
from plywave.queries.walker import Branch, Walker

MAX_SEARCHED = 200_000

Feature = tuple[State, ...]  # a position, or the two of a move


@dataclass(frozen=True)
class Waypoint:
    step: int  # how many moves the solution of rank 0 has made by then
    cost: Cost  # and what they cost
    board: Board
    move: str | None  # one that every solution makes from there

    def to_json(self) -> dict[str, Any]:
        cost = as_number(self.cost)
        return {"step": self.step, "cost": cost, "board": self.board.rows, "move": self.move}


def waypoints(walker: Walker) -> Iterator[Waypoint]:
    stored, line = walker.stored, [walker.roots[0]]
    while onward := walker.branches(line[-1]):
        line.append(onward[0])
    finder = _Finder(walker, line)
    for step, (here, after) in enumerate(zip(line, [*line[1:], None], strict=True)):
        if finder.is_on_all(here):
            is_forced = after and finder.all_move(here, after)
            cost = stored.in_units(line[0].remaining - here.remaining)
            board = Board(stored.playable, here.move.position)
            yield Waypoint(step, cost, board, after.move.name if after and is_forced else None)


class _Finder:
    """Tells what is on every solution. It must be asked in the order of the first solution."""

    def __init__(self, walker: Walker, line: list[Branch]) -> None:
        self._walker, self._job, self._pages = walker, walker.stored.record, walker.stored.pages
        self._are_cheapest = self._job.spec.mode == "solve"
        self._is_plain = self._job.symmetries == 1 and not walker.stored.puzzle.weighted
        self._unrefuted, self._start = _features(line), line[0]
        self._roots, self._searched = walker.roots, 0

    def is_on_all(self, here: Branch) -> bool:
        if here is self._start or not here.remaining:
            return here is self._start or self._job.goal_positions == 1
        if self._are_cheapest:
            # No such solution passes two states of a layer. If moves cost 1, each passes one.
            layer = self._pages.layer(here.remaining)
            is_alone = len(layer) == 1 and len(next(self._pages.read(layer))) == 1
            if self._is_plain or not is_alone:
                return is_alone
        if not self._is_unavoidable((here.state,)):
            return False
        self._roots = [here] if self._are_cheapest else self._roots
        return True

    def all_move(self, here: Branch, after: Branch) -> bool:
        if self._are_cheapest:
            return len(self._walker.branches(here)) == 1
        return self._is_unavoidable((here.state, after.state))

    def _is_unavoidable(self, feature: Feature) -> bool:
        """Whether every solution has the feature, by a search for one that lacks it.

        A solution that is found may refute later features too.
        """
        if feature not in self._unrefuted:
            return False
        path: list[Branch] = []
        choices, visited = [iter(self._roots)], set()
        while choices:
            branch = next(choices[-1], None)
            del path[len(choices) - 1 :]
            if branch is None:
                choices.pop()
                continue
            arrival = (*(before.state for before in path[-1:]), branch.state)
            if feature in (arrival, arrival[-1:]) or branch[1:3] in visited:
                continue
            visited.add(branch[1:3])
            path.append(branch)
            if not branch.remaining:
                self._unrefuted &= _features(path)
                return False
            if (searched := self._searched + 1) > MAX_SEARCHED:
                raise InputError(
                    f"this needs a search of over {MAX_SEARCHED:,} positions, the limit"
                )
            self._searched = searched
            choices.append(reversed(self._walker.branches(branch)))  # far from the first solution
        return True


def _features(path: Sequence[Branch]) -> set[Feature]:
    states = [branch.state for branch in path]
    return {*zip(states), *pairwise(states)}
