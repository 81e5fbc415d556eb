"""A game in Play: the moves made so far, and the best that can still come of them."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from plywave.common.costs import Cost, as_number, in_units
from plywave.common.errors import InputError
from plywave.common.pacing import take_a_step
from plywave.jobs.job import Job
from plywave.puzzles.model.gestures import MOST_MOVES, HasMoveKeys
from plywave.puzzles.model.move_notation import PlaysMoves
from plywave.puzzles.model.position_notation import has_data_file
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Move
from plywave.queries.selection import legal_replay


class Game:
    def __init__(self, job: Job, from_hardest: bool, turns: list[list[str]]) -> None:
        """Replay a game. Each of the `turns` has the written moves of one drag or key."""
        start = next(job.hardest(1), None) if from_hardest else None
        if from_hardest and not start:
            raise InputError("no position of this puzzle can reach the goal")
        self._at_start, self._now = job.hint(start), job.hint(start, after=chain(*turns))
        self._board = board = self._at_start.board or job.start
        self.rules = rules = board.puzzle.starting_at(board.position)
        earlier = legal_replay(rules, chain(*turns[:-1]))
        last = legal_replay(rules.starting_at(earlier.end), chain(*turns[-1:]))
        self.before, self.last_turn, self.position = earlier.end, last.path, last.end
        self._path = _joined(rules, earlier.path + last.path)
        self._spent = self._in_units(sum(move.cost for move in self._path))
        self._budget = None if rules.budget is None else self._in_units(rules.budget)
        self._totals = self._totals_by_move()
        is_solved = self._now.distance == 0
        self._total = self._spent if is_solved else min(self._totals.values(), default=None)
        best = {name for name, total in self._totals.items() if total == self._total}
        self.best = [] if is_solved else [move for move, _ in self._now.onward if move.name in best]

    def to_json(self) -> dict[str, Any]:
        total, least, distance = self._total, self._at_start.distance, self._now.distance
        figures = {"spent": self._spent, "distance": distance, "budget": self._budget}
        figures["total"] = total
        figures["excess"] = None if total is None or least is None else total - least
        return {
            **{name: as_number(cost) for name, cost in figures.items()},
            "is_lost": self._loses(total),
            "is_within_move": distance is not None and total != self._spent + distance,
            "made": [move.name for move in self._path],
            "best": [move.name for move in self.best],
            "choices": self._choices(),
            "keys": self.rules.move_keys() if isinstance(self.rules, HasMoveKeys) else {},
            "text": self._board.to_puzzle() if has_data_file(self._board.puzzle) else None,
        }

    def _totals_by_move(self) -> dict[str, Cost]:
        """The least that the whole game can cost after each move that leaves a way to the goal.

        A move that only carries on the last one, such as more of a slide, adds nothing.
        """
        free = self._ends_of_last_move()
        return {
            move.name: self._spent + far + self._in_units(0 if move.position in free else move.cost)
            for move, far in self._now.onward
            if far is not None
        }

    def _ends_of_last_move(self) -> set[Any]:
        """Every position that the last move could have led to, if `_joined` may extend it."""
        if not (isinstance(self.rules, PlaysMoves) and self._path and self._path[-1].cost):
            return set()
        origin = self._path[-2].position if len(self._path) > 1 else self.rules.start
        return {move.position for move in self.rules.moves(origin)}

    def _choices(self) -> list[dict[str, Any]]:
        """Each move, with the distance after it unless it loses."""
        distances = {move.name: far for move, far in self._now.onward}
        moves = list(self.rules.moves(self.position))
        if len(moves) > MOST_MOVES:
            moves = sorted(moves, key=lambda move: move not in self.best)[:MOST_MOVES]

        def left_after(name: str) -> float | None:
            far = distances.get(name)
            return None if far is None or self._loses(self._totals[name]) else as_number(far)

        return [{"name": move.name, "distance": left_after(move.name)} for move in moves]

    def _loses(self, total: Cost | None) -> bool:
        return total is None or (self._budget is not None and total > self._budget)

    def _in_units(self, cost: int) -> Cost:
        return in_units(cost, self.rules.decimals)


def _joined(rules: Puzzle[Any], path: Sequence[Move[Any]]) -> list[Move[Any]]:
    """The path, with moves played a square at a time joined where they add up to one move."""
    if not isinstance(rules, PlaysMoves):
        return list(path)
    joined = [Move("", 0, rules.start)]

    def one_move(origin: Move[Any], end: Move[Any]) -> Move[Any] | None:
        return next((m for m in rules.moves(origin.position) if m.position == end.position), None)

    for move in path:
        take_a_step()
        if move.cost and joined[-1].cost and (both := one_move(joined[-2], move)):
            joined[-1] = both
        else:  # by the name that solutions give it
            joined.append((one_move(joined[-1], move) if move.cost else None) or move)
    return joined[1:]
