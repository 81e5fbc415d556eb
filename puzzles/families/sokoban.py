"""Sokoban: push every box onto a goal. No box is pushed to where it could never reach one."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from typing import Any, ClassVar, NamedTuple, Self

from plywave.common.wording import quote
from plywave.puzzles.drawing import scenes
from plywave.puzzles.errors import IllegalMoveError
from plywave.puzzles.families.sokoban_kernel import SokobanKernel
from plywave.puzzles.grids import WAYS, Square, flood, squares_with, step
from plywave.puzzles.input.document import Document
from plywave.puzzles.model.kernel_base import Words
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.puzzle import (
    Bound,
    Cell,
    Explorer,
    Image,
    Kernel,
    Move,
    Picture,
    Puzzle,
    State,
)
from plywave.puzzles.model.symmetry import congruences

MARKS = "#@+$*. -_"
MAX_SIDE, MAX_FLOOR = 100, 1024


class Position(NamedTuple):
    player: Square
    boxes: frozenset[Square]


class Sokoban(Puzzle[Position]):
    kind = "sokoban"
    keys = ("metric", "board")
    metrics: ClassVar = {"push": "a box, one square", "move": "the player, one square"}
    separator = ""
    is_bound_loose = True  # boxes stand in each other's way
    runs_backwards = True
    bound_name = "box-to-goal matching and frozen boxes"

    def __init__(self, lines: list[str], floor: set[Square], metric: str) -> None:
        self.name = "Sokoban"
        self._lines, self.floor = lines, floor
        self.metric = self.unit = metric
        self.targets = frozenset(squares_with(".*+", lines)) & floor
        self.start = Position(
            squares_with("@+", lines)[0], frozenset(squares_with("$*", lines)) & floor
        )
        self.live = set(self.pushes_to(self.targets))
        if stuck := sorted(self.start.boxes - self.live):
            row, column = stuck[0]
            self.hopeless = f"the box at row {row + 1}, column {column + 1} can never reach a goal"
        self.cells = {square: number for number, square in enumerate(sorted(floor))}
        self.box_squares = sorted(self.live | self.start.boxes)
        self.packing = Packing([len(floor), *[2] * len(self.box_squares)])
        self.words = self.packing.words
        self.max_moves = 4 * len(self.start.boxes) if metric == "push" else 4

    @classmethod
    def read(cls, document: Document) -> Self:
        rows = document.picture("board")
        if max(len(rows), *(len(row.text) for row in rows)) > MAX_SIDE:
            raise rows[0].error(f"a level may be at most {MAX_SIDE} squares wide and high")
        for row in rows:
            for mark in (mark for mark in row.text if mark not in MARKS):
                raise row.error(f"{quote(mark)} is not one of Sokoban's marks, {MARKS!r}")
        lines = [row.text.replace("-", " ").replace("_", " ") for row in rows]
        players = squares_with("@+", lines)
        if len(players) != 1:
            place = rows[players[-1][0] if players else 0]
            raise place.error(f"a level needs one player, '@' or '+', but this has {len(players)}")
        drawn, walls = set(squares_with(MARKS, lines)), set(squares_with("#", lines))
        for square in flood(players[0], "udlr", set(squares_with(" .$", lines)).__contains__):
            if any(step(square, way) not in drawn for way in WAYS):
                raise rows[square[0]].error(
                    f"the walls have a gap at column {square[1] + 1}; leading spaces matter"
                )
        floor = set(
            flood(players[0], "udlr", (drawn - walls).__contains__)
        )  # the rest is decoration
        if len(floor) > MAX_FLOOR:
            raise rows[0].error(f"the floor has {len(floor):,} squares; the limit is {MAX_FLOOR:,}")
        puzzle = cls(lines, floor, document.choice("metric", cls.metrics, "push"))
        if len(puzzle.start.boxes) != len(puzzle.targets):
            raise rows[0].error(
                f"boxes and goals must be equally many, but the player's part of the level has "
                f"{len(puzzle.start.boxes)} and {len(puzzle.targets)}"
            )
        return puzzle

    def fields(self) -> dict[str, Any]:
        rows = ("".join(cell.text for cell in row) + "\n" for row in self.draw(self.start))
        return {"metric": self.metric, "board": "".join(rows)}

    def moves(self, position: Position) -> Iterator[Move[Position]]:
        """By pushes, a move is a shortest walk and then one push."""
        boxes = position.boxes
        walks = self._walks(position) if self.metric == "push" else {position.player: ""}
        for square, walk in sorted(walks.items()):
            for way in WAYS:
                ahead = step(square, way)
                if ahead in boxes and (beyond := step(ahead, way)) in self.live - boxes:
                    yield Move(walk + way.upper(), 1, Position(ahead, boxes ^ {ahead, beyond}))
                elif self.metric == "move" and ahead in self.floor and ahead not in boxes:
                    yield Move(way, 1, Position(ahead, boxes))

    def is_goal(self, position: Position) -> bool:
        return position.boxes == self.targets

    def encode(self, position: Position) -> State:
        player = min(self._walks(position)) if self.metric == "push" else position.player
        return self.pack(self.cells[player], position.boxes)

    def draw(self, position: Position) -> Picture:
        picture = [[Cell(mark) for mark in line] for line in self._lines]
        for row, column in self.floor:
            on_goal = (row, column) in self.targets
            if (row, column) in position.boxes:
                picture[row][column] = Cell("$*"[on_goal], 3 - on_goal)
            elif (row, column) == position.player:
                picture[row][column] = Cell("@+"[on_goal], 0)
            else:
                picture[row][column] = Cell(" ."[on_goal])
        return picture

    def decode(self, state: State) -> Position:
        player, *boxes = self.packing.unpack(state)
        return Position(list(self.cells)[player], frozenset(compress(self.box_squares, boxes)))

    def kernel(self) -> Kernel:
        return SokobanKernel(self, backwards=False)

    def backward_kernel(self) -> Kernel:
        return SokobanKernel(self, backwards=True)

    def goals(self) -> Iterator[Position]:
        left = self.floor - self.targets
        while left:
            yield (position := Position(min(left), self.targets))
            left -= self._walks(position).keys() if self.metric == "push" else {position.player}

    def bound(self, explore: Explorer) -> Bound:
        from plywave.puzzles.families.sokoban_bound import MatchingBound

        return MatchingBound(self)

    def symmetries(self) -> list[Image]:
        fields = {square: field for field, square in enumerate(self.box_squares, 1)}
        return [
            [
                (0, [self.cells[mirror[square]] for square in self.cells]),
                *((fields[mirror[square]], (0, 1)) for square in fields),
            ]
            for mirror in congruences(self.floor)
            if all(kept == set(map(mirror.get, kept)) for kept in (self.targets, set(fields)))
        ]

    def tidier(self) -> Callable[[Words], object]:
        return SokobanKernel(self, backwards=False).settle_player

    def position_in(self, given: Document) -> tuple[Self, Position]:
        other = self.read(given.with_only({"board": given.require("board", "a board")}))
        if (other.floor, other.targets) != (self.floor, self.targets):
            raise given.error("board", "this level does not have the job's floor and goals")
        return self, other.start

    def is_dead(self, position: Position) -> bool:
        return not position.boxes <= self.live

    def split(self, text: str) -> list[str]:
        runs = re.findall(r"([0-9]{0,3})([^\s,])", text)
        return [letter for times, letter in runs for _ in range(int(times or 1))]

    def play(self, position: Position, word: str) -> list[Move[Position]]:
        """One step, by the rules of the game: a push to a dead square is legal too."""
        if (way := word.lower()) not in WAYS:
            raise IllegalMoveError("is none of l, u, r and d")
        ahead, boxes = step(position.player, way), position.boxes
        if ahead not in self.floor:
            raise IllegalMoveError("walks into a wall")
        if ahead not in boxes:
            return [Move(way, int(self.metric == "move"), Position(ahead, boxes))]
        if (beyond := step(ahead, way)) not in self.floor - boxes:
            raise IllegalMoveError(
                f"pushes a box into {'another' if beyond in boxes else 'a wall'}"
            )
        return [Move(way.upper(), 1, Position(ahead, boxes ^ {ahead, beyond}))]

    def scene(self, position: Position) -> scenes.Scene:
        backdrop = scenes.tiled(squares_with("#", self._lines), scenes.WALL)
        backdrop += scenes.tiled(self.floor - self.targets, scenes.FLOOR)
        backdrop += scenes.tiled(self.targets, scenes.TARGET)
        boxes = [
            scenes.bar("box", x + 0.06, y + 0.06, 0.88, 0.88, scenes.colour(1 + is_home))
            for y, x in sorted(position.boxes)
            for is_home in [(y, x) in self.targets]
        ]
        player = scenes.disc("player", *position.player[::-1], 0.74, scenes.colour(0))
        return scenes.Scene(backdrop, [*boxes, player])

    def pack(self, player: int, boxes: frozenset[Square]) -> State:
        return self.packing.pack([player, *(square in boxes for square in self.box_squares)])

    def _walks(self, position: Position) -> dict[Square, str]:
        return flood(position.player, "udlr", (self.floor - position.boxes).__contains__)

    def pushes_to(self, targets: Iterable[Square]) -> dict[Square, int]:
        """From each square that has a way there, for a lone box: pull it away in every way."""
        pushes = dict.fromkeys(targets, 0)
        for square in (queue := list(pushes)):
            for way in WAYS:
                before = step(square, way)
                if before not in pushes and {before, step(before, way)} <= self.floor:
                    pushes[before] = pushes[square] + 1
                    queue.append(before)
        return pushes
