"""Rush Hour: cars slide along their lanes until the red one touches the right edge."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import isqrt
from typing import Any, ClassVar, Self

from plywave.common.wording import quote
from plywave.puzzles.errors import IllegalMoveError
from plywave.puzzles.families.blocks.board import BlockBoard, board_of, find_pieces
from plywave.puzzles.families.blocks.family import Anchors, Blocks
from plywave.puzzles.model.puzzle import Cell, Picture, picture_text
from plywave.puzzles.model.rules import Move
from plywave.puzzles.syntax.document import Document, Row
from plywave.puzzles.syntax.grids import HOLE, WALL, check_rectangle, in_rows, letters

_DISTANCE = re.compile(r"([-+])([1-9][0-9]{0,3})?|([udlr])([1-9][0-9]{0,3})?")
_MARKS = str.maketrans({"o": HOLE, "_": HOLE, "x": WALL})


class RushHour(Blocks):
    kind = "rush"
    keys = ("metric", "board")
    metrics: ClassVar = {"slide": "a car, any distance", "step": "a car, one square"}

    def __init__(self, board: BlockBoard, metric: str) -> None:
        super().__init__(board, metric, rails=True)
        self.name = "Rush Hour"
        self.unit = "move" if metric == "slide" else metric

    @classmethod
    def read(cls, document: Document) -> Self:
        rows = _square_if_one_line(document.rows("board"))
        grid = [letters(row.text).translate(_MARKS) for row in rows]
        check_rectangle(rows, grid)
        cars = find_pieces(rows, grid)
        for label, squares in cars.items():
            if len(squares) < 2 or min(len(set(axis)) for axis in zip(*squares, strict=True)) > 1:
                raise rows[squares[0][0]].error(
                    f"car {quote(label)} must be a straight line of two or more squares; "
                    "an empty square is 'o' or '.', and a wall is 'x'"
                )
        named = [label for label in "AX" if label in cars] or ["a"]
        if named[0] not in cars:
            raise rows[0].error("there is no red car; write it as 'A'")
        # Databases call it A, and ThinkFun's cards X, with another car A.
        exit_row = (len(grid) - 1) // 2
        lying = [label for label in named if cars[label][0][0] == cars[label][1][0]] or named
        at_the_exit = [car for car in lying if cars[car][0][0] == exit_row]
        red = max(at_the_exit or lying[:1], key=cars.__getitem__)
        (row, _), length = cars[red][0], len(cars[red])
        if cars[red][1][0] != row:
            raise rows[row].error(f"the red car {quote(red)} must lie along a row, to exit right")
        board = board_of(grid, cars, {red: (row, len(grid[0]) - length)}, rails=True)
        in_order = tuple(sorted(board.blocks, key=lambda car: car.label))
        metric = document.choice("metric", cls.metrics, "slide")
        puzzle = cls(replace(board, blocks=in_order), metric)
        puzzle.note = f"The red car is {red}." if len(named) > 1 else None
        return puzzle

    def fields(self) -> dict[str, Any]:
        return {"metric": self.metric, "board": picture_text(self.draw(self.start))}

    def moves(self, position: Anchors) -> Iterator[Move[Anchors]]:
        cars = self.board.blocks
        free = self.board.floor.difference(*map(lambda car, at: car.squares(at), cars, position))
        for index, (car, (row, column)) in enumerate(zip(cars, position, strict=True)):
            down, right = car.shape[1]
            for sign, front in ((-1, 0), (1, len(car.shape) - 1)):
                by = sign
                while (row + down * (front + by), column + right * (front + by)) in free:
                    anchor = row + down * by, column + right * by
                    after = (*position[:index], anchor, *position[index + 1 :])
                    yield Move(f"{car.label}{by:+}", 1, after)
                    if self.metric == "step":
                        break
                    by += sign

    def _board_in(self, given: Document) -> BlockBoard:
        return self.read(given.with_only({"board": given.require("board", "a board")})).board

    def play(self, position: Anchors, word: str) -> list[Move[Anchors]]:
        cars = {car.label: car for car in self.board.blocks}
        car = cars.get(word[0]) or cars.get(word[0].swapcase())
        match = _DISTANCE.fullmatch(word[1:].lower())
        if not (car and match):
            raise IllegalMoveError("is not a car's letter and a distance, as in B+2 or C-1")
        way = match[3] or car.ways[1 if match[1] == "+" else 0]
        return super().play(position, car.label + way * int(match[2] or match[4] or 1))

    def draw(self, position: Anchors) -> Picture:
        return [[Cell("x") if c.text == WALL else c for c in row] for row in self._draw(position)]


def _square_if_one_line(rows: list[Row]) -> list[Row]:
    line = letters(rows[0].text)
    side = isqrt(len(line))
    if len(rows) > 1 or len(line) < 9:
        return rows
    if side * side != len(line):
        raise rows[0].error(
            f"a board on one line must be square, as 36 cells are, but this has {len(line)}"
        )
    return [Row(text, rows[0].place) for text in in_rows(line, side)]
