"""Optional: how a family makes up boards, for `generate`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random
from typing import Any, ClassVar

from plywave.puzzles.model.puzzle import Puzzle


class Designer(ABC):
    """Its puzzles are reversible, and all their moves cost the same.

    A seed's pack depends on every number that is drawn here, and on their order.
    """

    sides: ClassVar[range]  # of the boards that it can make
    metrics: ClassVar[tuple[str, ...]]  # the usual one first

    def __init__(self, width: int, height: int, metric: str) -> None:
        self.width, self.height, self.metric = width, height, metric

    @abstractmethod
    def first(self, random: Random) -> Puzzle[Any]:
        """Some puzzle that starts at a goal."""

    @abstractmethod
    def varied(self, puzzle: Any, position: Any, random: Random) -> Puzzle[Any]:
        """A puzzle that starts as in `position`, but for a few pieces."""

    @abstractmethod
    def smaller(self, puzzle: Any, position: Any) -> Iterator[Puzzle[Any]]:
        """The puzzles that start there, each without one of the pieces that the goal leaves out."""

    @abstractmethod
    def starting_at(self, puzzle: Any, position: Any) -> Puzzle[Any]:
        """The puzzle that starts there, lettered as one would by hand."""

    @abstractmethod
    def likeness(self, puzzle: Any) -> str:
        """Equal for puzzles that differ only in their letters, or are mirror images."""
