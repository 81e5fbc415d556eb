"""Make up levels for any rules, by moving the marks of one level within its border."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.designs import Designer
from plywave.puzzles.model.marked_boards import MarkedBoard, marked_board_of
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.squares import Square


class LikeDesigner(Designer):
    """Its puzzles have no other start than their own, and the rules may reject any of them."""

    def __init__(self, example: Puzzle[Any], pieces: str | None, floor: str | None) -> None:
        board = marked_board_of(example, pieces, floor)
        if not board or board.block_marks:
            raise PuzzleError(
                f"cannot generate boards like a {example.kind} puzzle; give a Sokoban level or one "
                "with --rules, or a kind with a width and a height: rush:6x6 or blocks:4x5"
            )
        self.example = board
        # A mark only changes places within its group: a thin wall never gets onto a square.
        groups = (board.squares.inner, *board.squares.gaps)
        self._groups = [one for one in groups if len(set(map(board.mark_at, one))) > 1]
        if not self._groups:
            raise PuzzleError("this level has no two different marks within its border to exchange")

    def first(self, random: Random) -> Puzzle[Any]:
        """Some rules take few random boards, so some keep the floor, or much of the example."""
        board, way = self.example, random.randrange(4)
        if way == 0:
            return self._with_exchanges(board, len(self._groups[0]) // 2, random)
        marks: dict[Square, str] = {}
        for group in self._groups:
            moved = [at for at in group if way > 1 or board.mark_at(at) != board.floor]
            marks |= zip(random.sample(moved, len(moved)), map(board.mark_at, moved), strict=True)
        return board.read(board.text_with(marks))

    def varied(self, puzzle: Puzzle[Any], position: Any, random: Random) -> Puzzle[Any]:
        return self._with_exchanges(self._board_of(puzzle), random.choice([1, 1, 2, 3]), random)

    def smaller(self, puzzle: Puzzle[Any], position: Any) -> Iterator[Puzzle[Any]]:
        return (less for _, less in self._board_of(puzzle).less_each_piece())

    def starting_at(self, puzzle: Puzzle[Any], position: Any) -> Puzzle[Any]:
        return puzzle

    def likeness(self, puzzle: Puzzle[Any]) -> str:
        """The level's text, since only its rules know whether a mirror image plays alike."""
        return self.text_of(puzzle)

    def text_of(self, puzzle: Puzzle[Any]) -> str:
        return self._board_of(puzzle).text

    def read(self, text: str) -> Puzzle[Any]:
        return self.example.read(text)

    def _board_of(self, puzzle: Puzzle[Any]) -> MarkedBoard:
        board = marked_board_of(puzzle)
        assert board
        return replace(self.example, rows=board.rows)

    def _with_exchanges(self, board: MarkedBoard, count: int, random: Random) -> Puzzle[Any]:
        marks = {at: board.mark_at(at) for group in self._groups for at in group}
        for _ in range(count):
            group = random.choice(self._groups)
            one = random.choice(group)
            other = random.choice([at for at in group if marks[at] != marks[one]])
            marks[one], marks[other] = marks[other], marks[one]
        return board.read(board.text_with(marks))
