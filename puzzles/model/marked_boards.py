"""Optional: a board as rows of marks, which `audit` takes pieces from and `generate` varies."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, runtime_checkable

from plywave.common.errors import InputError
from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.level_squares import LevelSquares, find_squares
from plywave.puzzles.model.levels import HasLevel, is_a_level
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.squares import Square, squares_with


class Piece(NamedTuple):
    mark: str
    squares: tuple[Square, ...]  # in reading order


@dataclass(frozen=True)
class MarkedBoard:
    rows: list[str]
    read: Callable[[str], Puzzle[Any]]  # the puzzle of such a text; it raises if there is none
    piece_marks: str | None  # None for every mark but the floor's
    floor: str  # the mark that a piece leaves behind
    block_marks: str = ""  # all squares that have one of these marks are one piece

    @property
    def text(self) -> str:
        return "\n".join(self.rows)

    @cached_property
    def squares(self) -> LevelSquares:
        # A ring of pieces is no border, unless they are walls that are being tried as pieces.
        return find_squares(self.rows, self.floor + (self.piece_marks or "").replace("#", ""))

    def mark_at(self, square: Square) -> str:
        return self.rows[square[0]][square[1]]

    def pieces(self) -> list[Piece]:
        """In reading order. The wall of the border is no piece."""
        found = [Piece(mark, tuple(squares_with(mark, self.rows))) for mark in self.block_marks]
        singles = [*self.squares.inner, *self.squares.doors]
        found += (
            Piece(m, (at,)) for at in singles if (m := self.mark_at(at)) not in self.block_marks
        )
        wanted = (one for one in found if self.piece_marks is None or one.mark in self.piece_marks)
        return sorted((one for one in wanted if one.mark != self.floor), key=lambda p: p.squares)

    def text_with(self, marks: Mapping[Square, str]) -> str:
        rows = list(map(list, self.rows))
        for (row, column), mark in marks.items():
            rows[row][column] = mark
        return "\n".join(map("".join, rows))

    def less_each_piece(self) -> Iterator[tuple[Piece, Puzzle[Any]]]:
        """Each piece that the rules can do without, with the puzzle that is left."""
        for piece in self.pieces():
            with suppress(PuzzleError):
                yield piece, self.read(self.text_with(dict.fromkeys(piece.squares, self.floor)))


@runtime_checkable
class HasMarkedBoard(Protocol):
    def marked_board(self) -> MarkedBoard:
        """The start, with the family's own pieces and floor."""


def marked_board_of(
    puzzle: Puzzle[Any], pieces: str | None = None, floor: str | None = None
) -> MarkedBoard | None:
    """None if the puzzle has no such board. `pieces` and `floor` replace its own."""
    if is_a_level(puzzle) and puzzle.level:
        return _board_of_level(puzzle, puzzle.level.text, pieces, floor)
    if not isinstance(puzzle, HasMarkedBoard):
        return None
    board = puzzle.marked_board()
    return replace(board, piece_marks=pieces or board.piece_marks, floor=floor or board.floor)


def check_marks(pieces: object, floor: object) -> tuple[str | None, str | None]:
    """The marks of the pieces and of the floor, each as a text or None."""
    if isinstance(pieces, list | tuple | set | frozenset) and all(map(_is_a_mark, pieces)):
        pieces = "".join(sorted(pieces))
    if pieces is not None and not (pieces and isinstance(pieces, str)):
        raise InputError(f"pieces must be one or more marks, such as '$k', not {quote(pieces)}")
    if floor is not None and not _is_a_mark(floor):
        raise InputError(f"floor must be one mark, such as '.', not {quote(floor)}")
    if pieces and floor and str(floor) in str(pieces):
        raise InputError(f"{quote(floor)} is the floor, so it cannot be among the pieces")
    return None if pieces is None else str(pieces), None if floor is None else str(floor)


def _is_a_mark(mark: object) -> bool:
    return isinstance(mark, str) and len(mark) == 1 and mark.isprintable()


def _board_of_level(
    puzzle: HasLevel, text: str, pieces: str | None, floor: str | None
) -> MarkedBoard:
    try:
        pieces, floor = check_marks(
            pieces or puzzle.setting("pieces"), floor or puzzle.setting("floor")
        )
    except InputError as error:
        raise PuzzleError(f"with these rules, {error}") from None
    board = MarkedBoard(text.split("\n"), puzzle.with_level, pieces, floor or ".")
    marks = set(map(board.mark_at, board.squares.inner))
    return replace(board, floor=" ") if not floor and marks & {".", " "} == {" "} else board
