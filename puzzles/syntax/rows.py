"""The rows of a grid. Each knows where its characters stand in the file, for error messages."""

from collections.abc import Callable
from typing import NamedTuple

from plywave.puzzles.errors import Place, PuzzleError


class Row(NamedTuple):
    text: str
    place: str
    locate: Callable[[int], str] | None = None  # the place of the character at an index of `text`

    @classmethod
    def as_written(cls, text: str, place: str, indent: int = 0) -> "Row":
        """A row that stands in its line as it is, after `indent` other characters."""
        return cls(text, place, lambda at: Place.of(place, None, indent + at + 1))

    def rewritten(self, text: str, source: Callable[[int], int] = lambda at: at) -> "Row":
        """The row with another text. `source` gives the old index of each new one."""
        locate = self.locate
        return Row(text, self.place, locate and (lambda at: locate(source(at))))

    def part(self, start: int, end: int | None = None) -> "Row":
        return self.rewritten(self.text[start:end], lambda at: start + at)

    def error(self, problem: str, at: int | None = None) -> PuzzleError:
        """An error in this row, or in its character at the index `at`."""
        place = self.locate(at) if self.locate and at is not None else self.place
        return PuzzleError.at(place, problem)
