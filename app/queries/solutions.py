"""Solutions and boards, as the public API gives them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from plywave.common.costs import Cost, as_number, in_units
from plywave.common.errors import InputError
from plywave.common.units import to_digits
from plywave.drawing import svg
from plywave.drawing.animation import Animation, animate, animate_moves
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.position_notation import HasLiterals, file_at, file_suffix_of
from plywave.puzzles.model.puzzle import Picture, Puzzle
from plywave.puzzles.model.rules import Move
from plywave.puzzles.model.scenes import scene_of

MAX_FRAMES = 5000


class Board:
    """One position. Boards of a puzzle are equal if they differ only in interchangeable pieces."""

    def __init__(self, puzzle: Puzzle[Any], position: Any, distance: Cost | None = None) -> None:
        self.puzzle, self.position = puzzle, position
        self.distance = distance  # to the goal, if the board was picked or made by that

    @classmethod
    def of_state(cls, puzzle: Puzzle[Any], state: State) -> Self:
        board = cls(puzzle, puzzle.decode(state))
        board._key = state
        return board

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board) or self._key != other._key:
            return False
        mine, theirs = self.puzzle, other.puzzle
        return mine is theirs or mine.fingerprint() == theirs.fingerprint()

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        return "\n".join(self._lines(self.picture()))

    def __repr__(self) -> str:
        return f"<Board {' / '.join(self.rows)}>"

    @property
    def rows(self) -> list[str]:
        """The board as lines of text. A grid comes out as it is written in a puzzle's file."""
        return self._lines(self.puzzle.draw(self.position))

    def _lines(self, picture: Picture) -> list[str]:
        texts = [cell.text for row in picture for cell in row]
        are_letters = all(len(text) == 1 for text in texts) and (
            "#" in texts or not any(map(str.isdigit, texts)) or self.puzzle.has_letter_cells
        )
        return [("" if are_letters else " ").join(cell.text for cell in row) for row in picture]

    @property
    def state(self) -> Any:
        """For a puzzle in Python, its own state; otherwise None."""
        return self.position if isinstance(self.puzzle, HasLiterals) else None

    def to_puzzle(self) -> str:
        """The text of a puzzle file that starts at this position."""
        return self.as_file()

    def to_svg(self) -> str:
        return svg.render(self._animation())

    def _repr_svg_(self) -> str:
        return self.to_svg()

    @cached_property
    def _key(self) -> State:
        return self.puzzle.encode(self.position)

    def line(self) -> str:
        """The position as one line, which no other position has.

        A puzzle in Python gives its literal, since its own drawing may leave things out.
        """
        if isinstance(self.puzzle, HasLiterals):
            return self.puzzle.literal(self.position)
        cells = [cell.text for row in self.puzzle.draw(self.position) for cell in row]
        if any(" " in text.strip() for text in cells):  # a user's names, which stand in one row
            return " ".join(json.dumps(text, ensure_ascii=False) for text in cells)
        return "/".join(self.rows)

    def picture(self) -> Picture:
        return self.puzzle.display(self.position)

    def _animation(self) -> Animation:
        return animate([scene_of(self.puzzle, self.position)])

    @property
    def file_suffix(self) -> str:
        return file_suffix_of(self.puzzle)

    def as_file(self, heading: str = "") -> str:
        return file_at(self.puzzle, self.position, heading)


@dataclass(frozen=True)
class Solution:
    rank: int
    cost: Cost
    moves: list[str]
    path: list[Move[Any]] = field(default_factory=list, repr=False, compare=False)
    puzzle: Any = field(default=None, repr=False, compare=False)

    @property
    def boards(self) -> list[Board]:
        """The start, and the position after each move."""
        positions = [self.puzzle.start, *(move.position for move in self.path)]
        return [Board(self.puzzle, position) for position in positions]

    def to_json(self) -> dict[str, Any]:
        return {
            "rank": to_digits(self.rank),
            "cost": as_number(self.cost),
            "moves": list(self.moves),
        }

    def to_svg(self) -> str:
        """An animation of the solution."""
        return svg.render(self.animation())

    def to_gif(self) -> bytes:
        from plywave.drawing import gif

        return gif.render(self.animation())

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if len(self.moves) < MAX_FRAMES else None

    def animation(self) -> Animation:
        if len(self.moves) >= MAX_FRAMES:
            raise InputError(f"an animation may have at most {MAX_FRAMES:,} positions")
        return animate_moves(self.puzzle, self.puzzle.start, self.path)


def solution_of(puzzle: Puzzle[Any], rank: int, path: list[Move[Any]]) -> Solution:
    cost = sum(move.cost for move in path) if puzzle.weighted else len(path)
    return Solution(rank, in_units(cost, puzzle.decimals), [m.name for m in path], path, puzzle)
