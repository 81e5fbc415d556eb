"""Optional: a puzzle that a rules file makes from the text of a level."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeGuard

from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Puzzle

if TYPE_CHECKING:
    from plywave.puzzles.model.kernels import Words


class Level(NamedTuple):
    text: str
    label: str  # what an error calls it, such as "07.txt"


class StandIn(Puzzle[int]):
    """A puzzle with another's graph and cheaper states. It serves one search, by its kernel."""

    @abstractmethod
    def real_states(self, states: Words) -> Words: ...

    def encode(self, position: int) -> State:
        return (position,)

    def decode(self, state: State) -> int:
        return state[0]

    def _unused(self, *_: Any) -> NoReturn:
        raise TypeError("a stand-in has no plain rules, and is never stored")

    read = fields = draw = moves = is_goal = _unused  # type: ignore[assignment]


class HasLevel(Puzzle[Any]):
    level: Level | None  # None if it was not made from one

    @abstractmethod
    def setting(self, name: str) -> Any:
        """What its rules give for a name such as `pieces` or `colours`, unchecked; or None."""

    @abstractmethod
    def with_level(self, text: str, name: str | None = None) -> Puzzle[Any]:
        """Another level under the very same rules. Raises PuzzleError if they reject it."""

    @abstractmethod
    def stand_in(self, most_states: int, seconds: float) -> StandIn:
        """For a breadth-first search. Its kernel raises TooManyError past either limit.

        The seconds are of CPU time, so that a busy machine makes no level large.
        """


def is_a_level(puzzle: object) -> TypeGuard[HasLevel]:
    return isinstance(puzzle, HasLevel) and puzzle.level is not None
