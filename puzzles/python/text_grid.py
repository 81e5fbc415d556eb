"""Find the board in the text that a plug-in draws: its marks, its thin walls and its captions."""

import re
from collections.abc import Iterator, Sequence
from math import gcd
from typing import NamedTuple, Self

from plywave.puzzles.model.squares import Square

MOST_MARKS = 5000  # a larger drawing stays text
_LINES = "|-+"
_WIDEST_PITCH = 4  # as in +---+---+
_CAPTION = re.compile(r"^\s*[^\W\d_]{2,}[:=]|^\s*[^\W\d_][a-z]+ +\w|\w[,:] \S|\d [a-z]{3}")
_MARK = re.compile(".[\u0300-\u036f\ufe0f]*")  # with its accents, or an emoji's selector
_LONG_NUMBER = re.compile(r"\d\d")
_TABLE_ROW = re.compile(r"\s*(\d+|\S)(\s+(\d+|\S))+\s*")


class Axis(NamedTuple):
    """Squares are `pitch` characters apart, and the first is at `offset`."""

    offset: int
    pitch: int

    @classmethod
    def through(cls, places: set[int]) -> Self:
        first = min(places, default=0)
        pitch = gcd(*(place - first for place in places))
        return cls(first % pitch, pitch) if 1 < pitch <= _WIDEST_PITCH else cls(0, 1)

    def in_squares(self, place: int) -> float:
        return (place - self.offset) / self.pitch

    def is_between(self, place: int) -> bool:
        return (place - self.offset) % self.pitch != 0


class TextGrid(NamedTuple):
    """How the drawings of one puzzle are laid out."""

    is_table: bool  # its marks are numbers, with spaces between them
    full_width: int | None  # a line of this width is a row, even if it reads like words
    down: Axis = Axis(0, 1)
    across: Axis = Axis(0, 1)

    @classmethod
    def of(cls, drawings: Sequence[Sequence[str]]) -> Self | None:
        """The layout of these drawings, or None if they show no board."""
        first = drawings[0]
        rows = [line for line in first if line.strip() and not _CAPTION.search(line)]
        is_one_row = len(rows) == 1 and re.fullmatch(r"[^\s\d]*[.#][^\s\d]*", rows[0])
        if (len(rows) < 2 and not is_one_row) or sum(map(len, rows)) > MOST_MARKS:
            return None
        is_table = (
            all(map(_TABLE_ROW.fullmatch, rows))
            and len({len(row.split()) for row in rows}) == 1
            and any(_LONG_NUMBER.search(line) for lines in drawings for line in lines)
        )
        widths = set(map(len, rows))
        grid = cls(is_table, widths.pop() if len(widths) == 1 else None)
        filled = {
            square
            for lines in drawings
            for square, mark in grid.characters(lines)
            if mark not in f" {_LINES}"
        }
        down, across = (Axis.through({square[axis] for square in filled}) for axis in (0, 1))
        return grid._replace(down=down, across=across)

    def is_caption(self, line: str) -> bool:
        could_be_row = len(line) == self.full_width and ":" not in line
        return not could_be_row and bool(_CAPTION.search(line))

    def characters(self, lines: Sequence[str]) -> Iterator[tuple[Square, str]]:
        """Each with its line and column, but for captions and the blanks around a row."""
        for row, line in enumerate(lines):
            if not self.is_caption(line):
                marks = line.split() if self.is_table else _MARK.findall(line.rstrip())
                indent = 0 if self.is_table else len(line) - len(line.lstrip())
                yield from (((row, at), marks[at]) for at in range(indent, len(marks)))

    def marks(self, lines: Sequence[str]) -> dict[Square, str]:
        """The characters that show. Between squares, blanks and the joints of walls do not."""
        return {
            square: mark
            for square, mark in self.characters(lines)
            if self.is_thin_wall(square, mark) or mark not in self._unseen_at(square)
        }

    def is_thin_wall(self, square: Square, mark: str) -> bool:
        between = self.down.is_between(square[0]), self.across.is_between(square[1])
        return (mark, between) in (("-", (True, False)), ("|", (False, True)))

    def is_between(self, square: Square) -> bool:
        return self.down.is_between(square[0]) or self.across.is_between(square[1])

    def _unseen_at(self, square: Square) -> str:
        return f" {_LINES}" if self.is_between(square) else ""
