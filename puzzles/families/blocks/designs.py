"""Make up boards of Rush Hour and of sliding blocks, by adding and removing pieces."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import ClassVar

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.board import BlockBoard, board_of, shape_of
from plywave.puzzles.families.blocks.family import Anchors, Blocks
from plywave.puzzles.families.blocks.rush import RushHour
from plywave.puzzles.model.designs import FamilyDesigner
from plywave.puzzles.model.squares import Square, squares_with
from plywave.puzzles.syntax.grids import HOLE, WALL

# A piece's squares, in reading order. In a list of pieces, the first is the one with a goal.
Piece = tuple[Square, ...]

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWYZ"  # a car X could be taken for the red one


class _PieceDesigner(FamilyDesigner):
    # The heights and widths of the pieces with no goal. A size that is listed twice is commoner.
    sizes: ClassVar[tuple[tuple[int, int], ...]]
    has_rails: ClassVar[bool]
    least_holes: ClassVar[int]
    first_holes: ClassVar[float]  # the share of a first board that stays empty

    @property
    @abstractmethod
    def goal(self) -> Piece: ...

    @abstractmethod
    def puzzle_of(self, board: BlockBoard) -> Blocks: ...

    def allows(self, piece: Piece) -> bool:
        return True

    def first(self, random: Random) -> Blocks:
        pieces, area = [self.goal], self.width * self.height
        while area - sum(map(len, pieces)) > self.first_holes * area and self._add(pieces, random):
            pass
        return self._puzzle(pieces)

    def varied(self, puzzle: Blocks, position: Anchors, random: Random) -> Blocks:
        pieces = _pieces(puzzle, position)
        removed, added = random.choice(
            [(0, 1), (0, 1), (1, 0), (1, 1), (1, 1), (1, 2), (2, 1), (2, 2)]
        )
        for _ in range(min(removed, len(pieces) - 1)):
            del pieces[random.randrange(1, len(pieces))]
        for _ in range(added):
            self._add(pieces, random)
        return self._puzzle(pieces)

    def smaller(self, puzzle: Blocks, position: Anchors) -> Iterator[Blocks]:
        pieces = _pieces(puzzle, position)
        return (self._puzzle(pieces[:at] + pieces[at + 1 :]) for at in range(1, len(pieces)))

    def starting_at(self, puzzle: Blocks, position: Anchors) -> Blocks:
        return self._puzzle(_pieces(puzzle, position))

    def likeness(self, puzzle: Blocks) -> str:
        pieces, last_row, last_column = (
            _pieces(puzzle, puzzle.start),
            self.height - 1,
            self.width - 1,
        )
        images = [
            [
                sorted((abs(down - r), abs(right - c)) for r, c in one)
                for one in (self.goal, *pieces)
            ]
            for down in (0, last_row)
            for right in (0, last_column)
        ]
        return str(min((goal, first, sorted(rest)) for goal, first, *rest in images))

    def example(self) -> Blocks:
        return self._puzzle([self.goal])

    def text_of(self, puzzle: Blocks) -> str:
        """The squares in reading order, as a census writes them."""
        return "".join(cell.text for row in puzzle.draw(puzzle.start) for cell in row)

    def read(self, text: str) -> Blocks:
        if len(text) != self.width * self.height or not re.fullmatch(r"[A-Zx.]*", text):
            raise PuzzleError(f"{quote(text)} is no board of {self.width} by {self.height}")
        rows = [text[at : at + self.width] for at in range(0, len(text), self.width)]
        pieces = {mark: squares_with(mark, rows) for mark in sorted({*text, "A"} - {"x", HOLE})}
        shapes = [shape_of(own) if own else () for own in pieces.values()]
        usual = {_rectangles(*size, *size)[0] for size in self.sizes}
        if shapes[0] != shape_of(self.goal) or not usual.issuperset(shapes[1:]):
            raise PuzzleError(f"{quote(text)} has a piece of an unknown shape")
        floor = [row.replace("x", WALL) for row in rows]
        return self.puzzle_of(board_of(floor, pieces, {"A": self.goal[0]}, rails=self.has_rails))

    def _add(self, pieces: list[Piece], random: Random) -> bool:
        """Add a random piece to `pieces`, or return False if there is no room for another."""
        taken = {square for piece in pieces for square in piece}
        room = self.width * self.height - len(taken) - self.least_holes
        for height, width in random.sample(self.sizes, len(self.sizes)):
            places = [
                piece
                for piece in _rectangles(height, width, self.height, self.width)
                if taken.isdisjoint(piece) and self.allows(piece)
            ]
            if places and height * width <= room and len(pieces) < len(_LETTERS):
                pieces.append(random.choice(places))
                return True
        return False

    def _puzzle(self, pieces: list[Piece]) -> Blocks:
        lettered = dict(zip(_LETTERS, map(list, [pieces[0], *sorted(pieces[1:])]), strict=False))
        floor, goals = [HOLE * self.width] * self.height, {"A": self.goal[0]}
        return self.puzzle_of(board_of(floor, lettered, goals, rails=self.has_rails))


class RushDesigner(_PieceDesigner):
    sides = range(3, 9)
    metrics = tuple(RushHour.metrics)
    sizes = ((1, 2), (2, 1), (1, 2), (2, 1), (1, 2), (2, 1), (1, 3), (3, 1))
    has_rails, least_holes, first_holes = True, 1, 0.3

    @property
    def goal(self) -> Piece:
        row = (self.height - 1) // 2
        return (row, self.width - 2), (row, self.width - 1)

    def puzzle_of(self, board: BlockBoard) -> Blocks:
        return RushHour(board, self.metric)

    def allows(self, piece: Piece) -> bool:
        """Whether a car may be added: no other may lie along the red car's lane."""
        return not piece[0][0] == piece[1][0] == self.goal[0][0]


class BlocksDesigner(_PieceDesigner):
    """Designs boards in which, as in Klotski, a 2 by 2 block must reach the bottom's middle."""

    sides = range(3, 7)
    metrics = tuple(Blocks.metrics)
    sizes = ((1, 1), (1, 2), (2, 1))
    has_rails, least_holes, first_holes = False, 2, 0

    @property
    def goal(self) -> Piece:
        top, left = self.height - 2, (self.width - 2) // 2
        return tuple((top + row, left + column) for row in (0, 1) for column in (0, 1))

    def puzzle_of(self, board: BlockBoard) -> Blocks:
        return Blocks(board, self.metric, rails=False)


def _pieces(puzzle: Blocks, position: Anchors) -> list[Piece]:
    return [block.squares(at) for block, at in zip(puzzle.board.blocks, position, strict=True)]


@cache
def _rectangles(height: int, width: int, rows: int, columns: int) -> list[Piece]:
    """The squares of a rectangle, for each place where it fits on a board."""
    return [
        tuple((top + row, left + column) for row in range(height) for column in range(width))
        for top in range(rows - height + 1)
        for left in range(columns - width + 1)
    ]
