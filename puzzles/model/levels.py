"""Optional: a puzzle that a rules file makes from the text of a level."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from plywave.puzzles.model.puzzle import Puzzle


class Level(NamedTuple):
    text: str
    label: str  # what an error calls it, such as "07.txt"


class HasLevel(ABC):
    level: Level | None  # None if it was not made from one

    @abstractmethod
    def setting(self, name: str) -> Any:
        """What its rules give for a name such as `pieces` or `colours`, unchecked; or None."""

    @abstractmethod
    def with_level(self, text: str, name: str | None = None) -> Puzzle[Any]:
        """Another level under the very same rules. Raises PuzzleError if they reject it."""
