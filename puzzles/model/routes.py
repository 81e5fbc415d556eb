"""The way that a piece takes in a move, where a straight line would pass through something."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Protocol, runtime_checkable

from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Move, Position
from plywave.puzzles.model.squares import step


class Route(NamedTuple):
    """Any other piece that the move shifts, such as a pushed box, waits for the last leg."""

    name: str  # of the piece's sprite
    stops: Sequence[tuple[float, float]]  # between its two ends, as x and y from its start


@runtime_checkable
class HasRoutes(Protocol):
    def route(self, position: Any, move: Move[Any]) -> Route | None:
        """Optional: the route of one of the position's moves, or None if it is straight."""


def route_of(puzzle: Puzzle[Position], position: Position, move: Move[Position]) -> Route | None:
    return puzzle.route(position, move) if isinstance(puzzle, HasRoutes) else None


def along_squares(name: str, path: str) -> Route | None:
    """The route of a path of u, d, l and r."""
    _, *stops = accumulate(path[:-1], step, initial=(0, 0))
    return Route(name, [(column, row) for row, column in stops]) if stops else None
