"""Rush Hour: cars slide along their lanes until the red one touches the edge with the exit."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

from plywave.common.wording import quote
from plywave.puzzles.errors import IllegalMoveError
from plywave.puzzles.families.blocks.board import Block, BlockBoard, board_of, find_pieces
from plywave.puzzles.families.blocks.drawing import board_scene
from plywave.puzzles.families.blocks.family import Anchors, Blocks
from plywave.puzzles.families.blocks.marked_board import marked_blocks
from plywave.puzzles.families.blocks.notation import car_moves
from plywave.puzzles.families.blocks.red_car import (
    EXITS,
    cells_of,
    middle_row,
    named_car,
    rival_of,
    square_if_one_line,
    usual_red_car,
)
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import Briefing
from plywave.puzzles.model.marked_boards import MarkedBoard
from plywave.puzzles.model.puzzle import Cell, Picture, picture_text
from plywave.puzzles.model.rules import Move
from plywave.puzzles.model.squares import Square, step
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import HOLE, WALL, cell_error, check_rectangle
from plywave.puzzles.syntax.rows import Row


class RushHour(Blocks):
    kind = "rush"
    keys = ("metric", "red", "exit", "board")
    metrics: ClassVar = {"slide": "a car, any distance", "step": "a car, one square"}

    def __init__(self, board: BlockBoard, metric: str, exit: str | None = None) -> None:
        super().__init__(board, metric, rails=True)
        self.name, self.exit = "Rush Hour", exit
        self.unit = "move" if metric == "slide" else metric

    @property
    def red(self) -> Block:
        return next(car for car in self.board.blocks if car.role)

    @classmethod
    def read(cls, document: Document) -> Self:
        given = document.label(document.values.get("red", ""), "the red car", "red")
        marked = document.choice("exit", EXITS, "") if "exit" in document.values else None
        rows = square_if_one_line(document.rows("board"))
        grid = [cells_of(row.text, given) for row in rows]
        check_rectangle(rows, grid)
        cars = _find_cars(rows, grid)
        usual = usual_red_car(cars, len(grid))
        red = given or usual or named_car(grid[middle_row(len(grid))])
        if red not in cars:
            problem = f"there is no red car; write it as {quote(given or 'A')}"
            raise rows[middle_row(len(grid))].error(problem)
        (row, column), length, side = cars[red][0], len(cars[red]), marked or "right"
        if (cars[red][1][0] == row) != (side in ("right", "left")):
            line = "row" if side in ("right", "left") else "column"
            problem = f"the red car {quote(red)} must lie along a {line}, to exit at the {side}"
            raise cell_error(rows[row], column, problem)
        goal = {
            "right": (row, len(grid[0]) - length),
            "left": (row, 0),
            "top": (0, column),
            "bottom": (len(grid) - length, column),
        }[side]
        board = board_of(grid, cars, {red: goal}, rails=True)
        in_order = tuple(sorted(board.blocks, key=lambda car: car.label))
        metric = document.choice("metric", cls.metrics, "slide")
        puzzle = cls(replace(board, blocks=in_order), metric, marked)
        if (
            red != usual
            or cars.keys() >= {"A", "X"}
            or (not marked and row != middle_row(len(grid)))
        ):
            puzzle.note = f"The red car is {red}."
        return puzzle

    def refuse_doubts(self, document: Document) -> None:
        cars = self._cars()
        signs = [
            label for label in cars if not label.isalnum() and label not in ("*", self.red.label)
        ]
        rival = (
            "" if "red" in document.values else rival_of(self.red.label, cars, self.board.height)
        )
        if not (signs or rival):
            return
        problem = (
            f"{quote(signs[0])} is an unknown mark; a car is a letter or a digit"
            if signs
            else f"the red car may be {self.red.label} or {rival}; in TOML, say which with "
            f'red = "{rival}", and in a bare grid, mark the exit with > at the end of its row'
        )
        row, column = cars[signs[0] if signs else rival][0]
        raise cell_error(square_if_one_line(document.rows("board"))[row], column, problem)

    def _cars(self) -> dict[str, tuple[Square, ...]]:
        placed = zip(self.board.blocks, self.start, strict=True)
        return {car.label: car.squares(at) for car, at in placed}

    def fields(self) -> dict[str, Any]:
        cars, red, height = self._cars(), self.red.label, self.board.height
        keys = {"metric": self.metric}
        if red != usual_red_car(cars, height) or rival_of(red, cars, height):
            keys["red"] = red
        if self.exit:
            keys["exit"] = self.exit
        return keys | {"board": picture_text(self.draw(self.start))}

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
        keys = {"board": given.require("board", "a board")}
        if self.exit:
            keys["exit"] = self.exit
        if "red" in given.values:
            keys["red"] = given.values["red"]
        elif "red" in self.fields() and any(self.red.label in r.text for r in given.rows("board")):
            keys["red"] = self.red.label
        return self.read(given.with_only(keys)).board

    def marked_board(self) -> MarkedBoard:
        """A wall is placed as a car is, so it is a piece too."""
        board = marked_blocks(self, self.board, HOLE, red=self.red.label)
        return replace(board, piece_marks=f"{board.piece_marks}{self._wall}")

    @property
    def _wall(self) -> str:
        return WALL if self.red.label == "x" else "x"

    def split(self, text: str) -> list[str]:
        return car_moves(text, (car.label for car in self.board.blocks))

    def play(self, position: Anchors, word: str) -> list[Move[Anchors]]:
        """Play a written move.

        The red car may drive out past the edge for free, as on ThinkFun's cards.
        """
        cars = {car.label: car for car in self.board.blocks}
        if not (car := cars.get(word[0]) or cars.get(word[0].swapcase())):
            raise IllegalMoveError("does not begin with the letter of a car")
        path = word[1:]
        if path[0] in "+-":
            path = car.ways[path[0] == "+"] * int(path[1:] or 1)
        if car.role and set(path) == {EXITS[self.exit or "right"]}:
            at = position[self.board.blocks.index(car)]
            to_the_edge = abs(sum(car.role[0]) - sum(at))
            if to_the_edge < len(path) <= to_the_edge + len(car.shape):
                path = path[:to_the_edge]
        return super().play(position, car.label + path) if path else []

    def draw(self, position: Anchors) -> Picture:
        wall = Cell(self._wall)
        return [[wall if c.text == WALL else c for c in row] for row in self._draw(position)]

    def briefing(self) -> Briefing:
        start = board_scene(self.board, self.layout, self.start, shows_goal=False)
        [[red]] = self.board.goals
        side, ends = self.exit or "right", red.squares(red.start)
        row, column = step(ends[0 if side in ("left", "top") else -1], EXITS[side])
        start.backdrop.append(scenes.bar("", column, row + 0.2, 1, 0.6, scenes.FLOOR, "exit"))
        return Briefing(
            f"Slide the cars along their length, until {red.label} reaches the exit at the {side}.",
            "B+2 moves car B two squares right or down, and B-2 left or up.",
            start,
            goals=[],
        )


def _find_cars(rows: list[Row], grid: list[str]) -> dict[str, list[Square]]:
    # A stray mark is reported first, since a car that it cuts in two is not the fault.
    text = "".join(grid)
    for sign in re.finditer(r"[^\w.#*]", text):
        if text.count(sign[0]) == 1:
            row, column = divmod(sign.start(), len(grid[0]))
            problem = f"{quote(sign[0])} is neither a car nor an empty square"
            raise cell_error(rows[row], column, problem)
    cars = find_pieces(rows, grid)
    for label, squares in cars.items():
        if len(squares) < 2 or min(len(set(axis)) for axis in zip(*squares, strict=True)) > 1:
            raise cell_error(
                rows[squares[0][0]],
                squares[0][1],
                f"car {quote(label)} must be a straight line of two or more squares; "
                "an empty square is 'o' or '.', and a wall is 'x'",
            )
    return cars
