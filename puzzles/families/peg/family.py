"""Peg solitaire: a peg jumps over a neighbour into a hole, and the neighbour is removed."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, pairwise
from math import dist
from typing import Any, ClassVar, Self

from plywave.common.wording import unknown
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.examples import HasExamples
from plywave.puzzles.families.peg.coordinates import Jump, hole_coordinates
from plywave.puzzles.families.peg.kernel import PegKernel
from plywave.puzzles.families.peg.marks import has_a_lone_x, read_holes, refuse_other_legends
from plywave.puzzles.model import scenes
from plywave.puzzles.model.briefings import Briefing, illustrated
from plywave.puzzles.model.coordinates import Coordinates, HasCoordinates, Needs
from plywave.puzzles.model.goals import ListsGoals
from plywave.puzzles.model.kernels import word_array
from plywave.puzzles.model.move_notation import MoveNotation
from plywave.puzzles.model.packing import Packing, State
from plywave.puzzles.model.puzzle import Cell, Picture, Puzzle, picture_text
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.model.squares import Square
from plywave.puzzles.model.symmetries import HasSymmetries, Image, congruences
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.written_moves import scan

Filled = frozenset[Square]

_LINES = {
    "square": ((0, 1), (1, 0)),
    "triangle": ((0, 1), (1, 0), (1, 1)),  # each row stands half a hole left of the one above
}
_ANY = "any"
_ENGLISH = "  ooo\n  ooo\nooooooo\nooo.ooo\nooooooo\n  ooo\n  ooo\n"
_BOARDS = {
    "english": {"board": _ENGLISH, "goal": _ENGLISH.translate(str.maketrans("o.", ".o"))},
    "triangle": {"lattice": "triangle", "board": ".\noo\nooo\noooo\nooooo\n"},
}


class Pegs(
    Puzzle[Filled], ListsGoals[Filled], HasSymmetries, HasCoordinates, HasExamples, MoveNotation
):
    kind = "peg"
    keys = ("lattice", "board", "goal")
    examples: ClassVar = {
        "peg:english": "Peg solitaire on 33 holes, to end with one peg in the centre.",
        "peg:triangle": "Peg solitaire on 15 holes, to end with one peg anywhere.",
    }
    unit = "jump"
    lookback = 0
    runs_backwards = True

    def __init__(self, lattice: str, board: dict[Square, bool], goal: Filled | None) -> None:
        self.name = "Peg solitaire"
        self.lattice, self.holes, self.goal = lattice, sorted(board), goal
        self._is_numbered = lattice == "triangle" or max(column for _, column in board) >= 26
        self.start = frozenset(hole for hole in board if board[hole])
        ways = [(s * down, s * right) for down, right in _LINES[lattice] for s in (-1, 1)]
        lines = (
            [(row + n * down, column + n * right) for n in range(3)]
            for row, column in self.holes
            for down, right in ways
        )
        self.jumps = [line for line in lines if all(hole in board for hole in line)]
        self.packing = Packing([2] * len(board))
        # Each hole's bit in a state.
        self._bits = {hole: 1 << number for number, hole in enumerate(self.holes)}
        self.max_moves = len(self.jumps) // 2

    @classmethod
    def read(cls, document: Document) -> Self:
        x_is_a_hole = has_a_lone_x(document)
        board, staggered = read_holes(document, "board", x_is_a_hole)
        side = 1 + max(board)[0]
        triangle = {(row, column) for row in range(side) for column in range(row + 1)}
        is_triangle = staggered or (side > 2 and board.keys() == triangle)
        lattice = document.choice("lattice", _LINES, "triangle" if is_triangle else "square")
        if staggered and lattice == "square":
            raise document.error("board", "the rows do not line up, as a square lattice needs")
        wanted = None
        if str(document.values.get("goal", _ANY)).strip().lower() != _ANY:
            goal, _ = read_holes(document, "goal", x_is_a_hole)
            if goal.keys() != board.keys():
                problem = f'the goal must be "{_ANY}", or have the board\'s holes'
                raise document.error("goal", problem)
            wanted = frozenset(filter(goal.get, goal))
        puzzle = cls(lattice, board, wanted)
        if x_is_a_hole:
            puzzle.note = "The lone x was read as the hole, and each o as a peg."
        return puzzle

    def refuse_doubts(self, document: Document) -> None:
        board = {hole: hole in self.start for hole in self.holes}
        refuse_other_legends(document, board, len(self.goal or ()), self.lattice)

    @classmethod
    def example_fields(cls, name: str, size: str) -> dict[str, Any]:
        if size not in _BOARDS:
            raise PuzzleError(unknown("board", size, _BOARDS))
        return dict(_BOARDS[size])

    def fields(self) -> dict[str, Any]:
        board = picture_text(self._draw(self.start, "#"))
        goal = _ANY if self.goal is None else picture_text(self._draw(self.goal, "#"))
        return {"lattice": self.lattice, "board": board, "goal": goal}

    def moves(self, position: Filled) -> Iterator[Move[Filled]]:
        for source, over, target in self.jumps:
            if source in position and over in position and target not in position:
                name = f"{self._label(source)}-{self._label(target)}"
                yield Move(name, 1, position ^ {source, over, target})

    def split(self, text: str) -> list[str]:
        """The jumps in a text. A chain such as d2-d4-f4 is several jumps."""
        hole, arrow = ("[0-9]+", ">") if self._is_numbered else ("[a-z][0-9]+", ">?")
        example = "4-1" if self._is_numbered else "d2-d4"
        chains = scan(text, rf"{hole}(?:(?:\s*(?:-+>?|\u2192|to)\s*|{arrow}){hole})+", example)
        holes = (re.findall(hole, chain[0].lower().replace("to", " ")) for chain in chains)
        return [f"{source}-{target}" for chain in holes for source, target in pairwise(chain)]

    def is_goal(self, position: Filled) -> bool:
        return len(position) == 1 if self.goal is None else position == self.goal

    def encode(self, position: Filled) -> State:
        bits = self._bits_of(position)
        return tuple(bits >> 64 * word & 2**64 - 1 for word in reversed(range(self.words)))

    def decode(self, state: State) -> Filled:
        return frozenset(compress(self.holes, self.packing.unpack(state)))

    def goals(self) -> Iterator[Filled]:
        if self.goal is None:
            return (frozenset([hole]) for hole in self.holes)
        return iter([self.goal])

    def symmetries(self) -> list[Image]:
        return [
            [(self.holes.index(mirror[hole]), (0, 1)) for hole in self.holes]
            for mirror in congruences(self.holes, _LINES[self.lattice])
            if self.goal is None or self.goal == set(map(mirror.get, self.goal))
        ]

    def position_in(self, given: Document) -> tuple[Self, Filled]:
        board, _ = read_holes(given, "board")
        if sorted(board) != self.holes:
            raise given.error("board", "this board does not have the holes of the job's")
        return self, frozenset(filter(board.get, board))

    def scene(self, position: Filled) -> scenes.Scene:
        at = self._drawn_at
        paints = dict.fromkeys(self.holes, scenes.FLOOR)
        paints |= dict.fromkeys(self.goal or (), scenes.TARGET)
        holes = [
            scenes.disc("", *at(h), 0.92, paint, self._label(h)) for h, paint in paints.items()
        ]
        gold = scenes.colour(1)
        pegs = [scenes.disc("peg", *at(h), 0.78, gold, self._label(h)) for h in sorted(position)]
        return scenes.Scene(holes, pegs)

    def _drawn_at(self, hole: Square) -> tuple[float, float]:
        slanted = self.lattice == "triangle"
        return (hole[1] - hole[0] / 2, hole[0] * 0.87) if slanted else (hole[1], hole[0])

    def why_refused(self, position: Filled, motion: Motion) -> str | None:
        def hole_near(x: float, y: float) -> Square:
            return min(self.holes, key=lambda hole: dist(self._drawn_at(hole), (x, y)))

        _, x, y, _ = motion.piece
        reach = 2 if motion.pointer_x is None else 1  # a key means a whole jump
        ends = hole_near(x, y), hole_near(x + reach * motion.across, y + reach * motion.down)
        for source, over, target in self.jumps:
            if (source, target) == ends and target in position:
                return f"Hole {self._label(target)} is not empty."
            if (source, target) == ends and over not in position:
                return f"Hole {self._label(over)} has no peg to jump over."
        return "A peg jumps over its neighbour, into an empty hole right behind that."

    def draw(self, position: Filled) -> Picture:
        rows = self._draw(position, " ")
        if self.lattice == "square":
            return rows
        return [
            [Cell(" ")] * (len(rows) - 1 - n) + [part for c in row for part in (c, Cell(" "))]
            for n, row in enumerate(rows)
        ]

    def kernel(self) -> Kernel:
        return self._kernel(needed=slice(2))

    def backward_kernel(self) -> Kernel:
        return self._kernel(needed=slice(2, 3))

    def coordinates(self, needs: Needs) -> Coordinates | None:
        if needs.with_goals or needs.backwards:  # its slots go by the pegs that the start has lost
            return None
        jumps = [Jump(self._bits_of(line), self._bits_of(line[:2])) for line in self.jumps]
        start, goals = self._bits_of(self.start), list(map(self._bits_of, self.goals()))
        return hole_coordinates(len(self.holes), jumps, start, goals, needs.partition_size)

    def _kernel(self, needed: slice) -> Kernel:
        """A kernel of jumps. `needed` picks those of a jump's three holes that must have pegs."""
        holes, pegs = (
            word_array([self.encode(frozenset(jump[part])) for jump in self.jumps]).reshape(
                -1, self.words
            )
            for part in (slice(3), needed)
        )
        return PegKernel(
            holes, pegs, self.max_moves, None if self.goal is None else self.encode(self.goal)
        )

    def _bits_of(self, holes: Iterable[Square]) -> int:
        return sum(map(self._bits.__getitem__, holes))

    def _label(self, hole: Square) -> str:
        if self._is_numbered:
            return str(self._bits[hole].bit_length())
        return f"{chr(ord('a') + hole[1])}{hole[0] + 1}"

    def _draw(self, pegs: Filled, outside: str) -> Picture:
        height, width = (1 + max(axis) for axis in zip(*self.holes, strict=True))
        rows = [[Cell(outside)] * width for _ in range(height)]
        for row, column in self.holes:
            rows[row][column] = Cell("o", 3) if (row, column) in pegs else Cell(".")
        return rows

    def briefing(self) -> Briefing:
        end = "one peg is left" if self.goal is None else "they stand as in the goal"
        return illustrated(
            self,
            f"Jump a peg over its neighbour into a hole, and take that away, until {end}.",
            "A jump names the hole that it leaves, and the one that it lands in.",
        )
