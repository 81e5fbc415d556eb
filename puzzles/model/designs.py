"""Optional: how boards are made up, for `generate`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random
from typing import Any, ClassVar

from plywave.puzzles.model.puzzle import Puzzle


class Designer(ABC):
    """Makes up and varies boards.

    The puzzles that `generate` gives for a seed depend on every random number that is drawn here,
    and on their order. `first` and `varied` raise PuzzleError for a board that the rules reject.
    """

    @abstractmethod
    def first(self, random: Random) -> Puzzle[Any]:
        """A random puzzle to begin with."""

    @abstractmethod
    def varied(self, puzzle: Any, position: Any, random: Random) -> Puzzle[Any]:
        """A puzzle that starts as in `position`, but for a few pieces."""

    @abstractmethod
    def smaller(self, puzzle: Any, position: Any) -> Iterator[Puzzle[Any]]:
        """The puzzles that start at `position`, each less one piece that the goal does not name."""

    @abstractmethod
    def starting_at(self, puzzle: Any, position: Any) -> Puzzle[Any]:
        """The puzzle that starts at `position`, with its pieces lettered as one would by hand."""

    @abstractmethod
    def likeness(self, puzzle: Any) -> str:
        """A text that is equal for two puzzles if a pack should not have both."""

    @abstractmethod
    def text_of(self, puzzle: Any) -> str:
        """The puzzle's start, as a job stores it."""

    @abstractmethod
    def read(self, text: str) -> Puzzle[Any]:
        """The inverse of `text_of`. Raises PuzzleError for a text that is no such board."""


class FamilyDesigner(Designer):
    """Makes up the boards of one family, size and metric, with any position as their start.

    Its puzzles must be reversible, and all their moves must cost the same. The start of the
    `first` is a goal. Two are alike if they differ only in letters, or are mirror images.
    """

    sides: ClassVar[range]  # the widths and heights of the boards that it can make
    metrics: ClassVar[tuple[str, ...]]  # the metrics that it can design for, the usual one first

    def __init__(self, width: int, height: int, metric: str) -> None:
        self.width, self.height, self.metric = width, height, metric

    @abstractmethod
    def example(self) -> Puzzle[Any]:
        """The board with only the piece that has a goal. It stands for them all in a job."""
