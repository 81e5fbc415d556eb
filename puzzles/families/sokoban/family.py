"""Sokoban: push every box onto a goal. No box is pushed to where it could never reach one."""

from collections.abc import Callable, Iterator
from itertools import compress
from typing import Any, ClassVar, NamedTuple, Self

from plywave.common.wording import quote
from plywave.puzzles.errors import IllegalMoveError
from plywave.puzzles.families.sokoban.bound import MatchingBound
from plywave.puzzles.families.sokoban.kernel import SokobanKernel
from plywave.puzzles.families.sokoban.level import Level
from plywave.puzzles.families.sokoban.notation import PUSH, WALK, steps_in
from plywave.puzzles.model import scenes
from plywave.puzzles.model.bounds import Allowance, Bound, HasBound
from plywave.puzzles.model.briefings import Briefing, illustrated
from plywave.puzzles.model.gestures import Gesture, on_squares
from plywave.puzzles.model.goals import ListsGoals
from plywave.puzzles.model.kernels import Words
from plywave.puzzles.model.marked_boards import MarkedBoard
from plywave.puzzles.model.move_notation import MoveNotation, PlaysMoves
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Cell, Picture, Puzzle, picture_text
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.routes import Route, along_squares
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.model.squares import WAYS, Square, flood, squares_with, step
from plywave.puzzles.model.symmetries import HasSymmetries, Image, congruences
from plywave.puzzles.syntax.document import Document

MARKS = "#@+$*. "
_OTHER_MARKS = str.maketrans("-_pPbB", "  @+$*")
_LEGEND = "'#' is a wall, '@' the player, '$' a box, '.' a goal, and '+' and '*' are those on one"
MAX_SIDE, MAX_FLOOR = 100, 1024


class Placement(NamedTuple):
    player: Square
    boxes: frozenset[Square]


class Sokoban(
    Puzzle[Placement],
    PlaysMoves[Placement],
    ListsGoals[Placement],
    HasBound,
    HasSymmetries,
    MoveNotation,
):
    kind = "sokoban"
    keys = ("metric", "board")
    metrics: ClassVar = {"push": "a box, one square", "move": "the player, one square"}
    separator = ""
    is_bound_loose = True  # boxes stand in each other's way
    runs_backwards = True
    is_bipartite = True
    bound_name = "box-to-goal matching and frozen boxes"

    def __init__(self, lines: list[str], floor: set[Square], metric: str) -> None:
        self.name = "Sokoban"
        self._lines = lines
        self.metric = self.unit = metric
        boxes = frozenset(squares_with("$*", lines)) & floor
        self.start = Placement(squares_with("@+", lines)[0], boxes)
        self.level = Level(floor, frozenset(squares_with(".*+", lines)) & floor, boxes)
        self.packing = self.level.packing
        if stuck := sorted(self.start.boxes - self.level.live):
            row, column = stuck[0]
            self.unsolvable_reason = (
                f"the box at row {row + 1}, column {column + 1} can never reach a goal"
            )
        self.max_moves = 4 * len(self.start.boxes) if metric == "push" else 4

    @classmethod
    def read(cls, document: Document) -> Self:
        rows = document.picture("board")
        if max(len(rows), *(len(row.text) for row in rows)) > MAX_SIDE:
            raise rows[0].error(f"a level may be at most {MAX_SIDE} squares wide and high")
        lines = [row.text.translate(_OTHER_MARKS).rstrip(" ") or " " for row in rows]
        for row, line in zip(rows, lines, strict=True):
            if strays := [at for at, mark in enumerate(line) if mark not in MARKS]:
                problem = f"{quote(line[strays[0]])} is not one of Sokoban's marks; {_LEGEND}"
                raise row.error(problem, strays[0])
        players = squares_with("@+", lines)
        if len(players) != 1:
            problem = f"a Sokoban level needs one player, '@' or '+', but this has {len(players)}"
            if not players:
                raise rows[0].error(problem)
            raise rows[players[1][0]].error(problem, players[1][1])
        drawn, walls = set(squares_with(MARKS, lines)), set(squares_with("#", lines))
        for square in flood(players[0], "udlr", set(squares_with(" .$", lines)).__contains__):
            if gaps := [at for way in WAYS if (at := step(square, way)) not in drawn]:
                nearest = rows[min(max(gaps[0][0], 0), len(rows) - 1)]
                problem = "the walls of this Sokoban level have a gap here; leading spaces matter"
                raise nearest.error(problem, max(gaps[0][1], 0))
        # Whatever the player cannot walk to is decoration.
        floor = set(flood(players[0], "udlr", (drawn - walls).__contains__))
        if len(floor) > MAX_FLOOR:
            raise rows[0].error(f"the floor has {len(floor):,} squares; the limit is {MAX_FLOOR:,}")
        puzzle = cls(lines, floor, document.choice("metric", cls.metrics, "push"))
        if len(puzzle.start.boxes) != len(puzzle.level.targets):
            raise rows[0].error(
                f"in Sokoban, boxes and goals must be equally many, but the player's part has "
                f"{len(puzzle.start.boxes)} and {len(puzzle.level.targets)}; {_LEGEND}"
            )
        return puzzle

    def fields(self) -> dict[str, Any]:
        return {"metric": self.metric, "board": picture_text(self.draw(self.start))}

    def moves(self, position: Placement) -> Iterator[Move[Placement]]:
        """Every legal move. In the push metric, a move is a shortest walk and then one push."""
        boxes = position.boxes
        walks = self._walks(position) if self.metric == "push" else {position.player: ""}
        for square, walk in sorted(walks.items()):
            for way, (down, right) in WAYS.items():
                ahead = square[0] + down, square[1] + right
                if ahead not in boxes:
                    if self.metric == "move" and ahead in self.level.floor:
                        yield Move(way, 1, Placement(ahead, boxes))
                elif (beyond := step(ahead, way)) in self.level.live and beyond not in boxes:
                    yield Move(walk + way.upper(), 1, Placement(ahead, boxes ^ {ahead, beyond}))

    def is_goal(self, position: Placement) -> bool:
        return position.boxes == self.level.targets

    def encode(self, position: Placement) -> State:
        level = self.level
        if self.metric == "push":
            return level.pack(level.first_cell_in_reach(*position), position.boxes)
        return level.pack(level.cells[position.player], position.boxes)

    def draw(self, position: Placement) -> Picture:
        picture = [[Cell(mark) for mark in line] for line in self._lines]
        for row, column in self.level.floor:
            on_goal = (row, column) in self.level.targets
            if (row, column) in position.boxes:
                picture[row][column] = Cell("*", 2) if on_goal else Cell("$", 3)
            elif (row, column) == position.player:
                picture[row][column] = Cell("+" if on_goal else "@", 0)
            else:
                picture[row][column] = Cell("." if on_goal else " ")
        return picture

    def decode(self, state: State) -> Placement:
        player, *boxes = self.packing.unpack(state)
        squares = compress(self.level.box_fields, boxes)
        return Placement(list(self.level.cells)[player], frozenset(squares))

    def kernel(self) -> SokobanKernel:
        return SokobanKernel(self.level, self.metric == "push", self.max_moves, backwards=False)

    def backward_kernel(self) -> Kernel:
        return SokobanKernel(self.level, self.metric == "push", self.max_moves, backwards=True)

    def goals(self) -> Iterator[Placement]:
        left = self.level.floor - self.level.targets
        while left:
            yield (position := Placement(min(left), self.level.targets))
            left -= self._walks(position).keys() if self.metric == "push" else {position.player}

    def bound(self, allowance: Allowance) -> Bound:
        return MatchingBound(self.level)

    def symmetries(self) -> list[Image]:
        cells, fields = self.level.cells, self.level.box_fields
        return [
            [
                (0, [cells[mirror[square]] for square in cells]),
                *((fields[mirror[square]], (0, 1)) for square in fields),
            ]
            for mirror in congruences(self.level.floor)
            if all(kept == set(map(mirror.get, kept)) for kept in (self.level.targets, set(fields)))
        ]

    def normaliser(self) -> Callable[[Words], object]:
        return self.kernel().settle_player

    def position_in(self, given: Document) -> tuple[Self, Placement]:
        other = self.read(given.with_only({"board": given.require("board", "a board")}))
        if (other.level.floor, other.level.targets) != (self.level.floor, self.level.targets):
            raise given.error("board", "this level does not have the job's floor and goals")
        return self, other.start

    def marked_board(self) -> MarkedBoard:
        """The pieces are walls, and boxes that go with their goals. No other box can be spare."""

        def read(text: str) -> "Sokoban":
            return self.read(Document({"metric": self.metric, "board": text}, self.name))

        return MarkedBoard(picture_text(self.draw(self.start)).splitlines(), read, "#*", " ")

    def is_dead(self, position: Placement) -> bool:
        return not position.boxes <= self.level.live

    def split(self, text: str) -> list[str]:
        return steps_in(text)

    def play(self, position: Placement, word: str) -> list[Move[Placement]]:
        """Play one step by the rules of the game: a push to a dead square is legal too."""
        way = word[0].lower()
        ahead, boxes = step(position.player, way), position.boxes
        if ahead not in self.level.floor:
            raise IllegalMoveError("walks into a wall")
        if word[1:] == (WALK if ahead in boxes else PUSH):
            raise IllegalMoveError("pushes a box" if ahead in boxes else "pushes no box")
        if ahead not in boxes:
            return [Move(way, int(self.metric == "move"), Placement(ahead, boxes))]
        if (beyond := step(ahead, way)) not in self.level.floor - boxes:
            obstacle = "another" if beyond in boxes else "a wall"
            raise IllegalMoveError(f"pushes a box into {obstacle}")
        return [Move(way.upper(), 1, Placement(ahead, boxes ^ {ahead, beyond}))]

    def gestures(self, position: Placement) -> Iterator[Gesture]:
        """Let the arrow keys walk the player, and a box be dragged a square to have it pushed."""
        *boxes, player = self.scene(position).pieces
        walks, (top, left) = self._walks(position), position.player
        for (row, column), walk in walks.items():
            if walk:
                gesture = on_squares(tuple(walk), player, row - top, column - left)
                yield gesture._replace(steers=True)
        for square, box in zip(sorted(position.boxes), boxes, strict=True):
            for way, (down, right) in WAYS.items():
                walk_there = walks.get((square[0] - down, square[1] - right))
                beyond = step(square, way)
                if walk_there is None or beyond not in self.level.floor or beyond in position.boxes:
                    continue
                yield on_squares((*walk_there, way.upper()), box, down, right)._replace(arrow=None)
                if not walk_there:
                    yield on_squares((way.upper(),), player, down, right)._replace(steers=True)

    def why_refused(self, position: Placement, motion: Motion) -> str | None:
        start, (down, across) = (round(motion.piece.y), round(motion.piece.x)), motion.squares
        target, is_one_step = (start[0] + down, start[1] + across), abs(down) + abs(across) == 1
        is_box = start != position.player
        if is_box and not is_one_step:
            return "A box is pushed one square at a time, from a side that you can reach."
        if not is_box and is_one_step and target in position.boxes:
            is_box, target = True, (target[0] + down, target[1] + across)
        if target not in self.level.floor:
            return "A box cannot be pushed into a wall." if is_box else "A wall is in the way."
        if target in position.boxes:
            return "A box cannot be pushed into another." if is_box else "A box is in the way."
        if is_box:
            return "You cannot get behind that box, and cannot pull it."
        return "There is no free path to that square." if down or across else None

    def scene(self, position: Placement) -> scenes.Scene:
        backdrop = scenes.tiled(squares_with("#", self._lines), scenes.WALL)
        backdrop += scenes.tiled(self.level.floor - self.level.targets, scenes.FLOOR)
        backdrop += scenes.tiled(self.level.targets, scenes.TARGET)
        boxes = []
        for y, x in sorted(position.boxes):
            paint = scenes.colour(2 if (y, x) in self.level.targets else 1)
            boxes.append(scenes.bar("box", x + 0.06, y + 0.06, 0.88, 0.88, paint))
        player = scenes.disc("player", *position.player[::-1], 0.74, scenes.colour(0))
        return scenes.Scene(backdrop, [*boxes, player])

    def route(self, position: Placement, move: Move[Placement]) -> Route | None:
        return along_squares("player", move.name.lower())

    def _walks(self, position: Placement) -> dict[Square, str]:
        return flood(position.player, "udlr", (self.level.floor - position.boxes).__contains__)

    def briefing(self) -> Briefing:
        return illustrated(
            self,
            "Push each box onto a marked square. You are the disc, and push one box but pull none.",
            "u, d, l and r are steps up, down, left and right. A capital letter is a push.",
            shows_goal=False,
        )
