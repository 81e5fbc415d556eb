"""Numbered tiles that slide into one hole: the 8-puzzle, the 15-puzzle and their kin."""

import re
from collections.abc import Iterator, Sequence
from math import factorial, isqrt
from typing import Any, ClassVar, Self

import numpy as np

from plywave.common.phrases import Phrase, either, option_named
from plywave.common.wording import quote
from plywave.native.fields import copy_state
from plywave.native.kernel import kernel
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.examples import HasExamples, size_pair
from plywave.puzzles.families.tiles import notation
from plywave.puzzles.families.tiles.bound.lookup import PatternBound
from plywave.puzzles.families.tiles.marks import tile_number, tile_numbers, usual_goals
from plywave.puzzles.model import scenes
from plywave.puzzles.model.bounds import Allowance, Bound, HasBound
from plywave.puzzles.model.briefings import Briefing, illustrated
from plywave.puzzles.model.kernels import Numbers, TableKernel, Words, word_array
from plywave.puzzles.model.move_notation import MoveNotation, WrittenMoves
from plywave.puzzles.model.notes import add_note
from plywave.puzzles.model.orders import PermutesPieces
from plywave.puzzles.model.packing import Packing
from plywave.puzzles.model.puzzle import Cell, Picture
from plywave.puzzles.model.refusals import Motion
from plywave.puzzles.model.rules import Kernel, Move, TupleRules
from plywave.puzzles.model.symmetries import HasSymmetries, Image, congruences
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import LETTER, WORD, check_rectangle, in_rows, split_items

Arrangement = tuple[int, ...]  # row by row, 0 for the hole

MAX_CELLS = 256
_ORDERS = {
    "hole-last": "order, with the hole last",
    "hole-first": "order, with the hole first",
    "spiral": "a spiral, clockwise from the top left",
}


class Tiles(
    PermutesPieces[Arrangement],
    TupleRules,
    HasBound,
    HasSymmetries,
    HasExamples,
    MoveNotation,
):
    kind = "tiles"
    keys = ("board", "goal")
    examples: ClassVar = {"tiles:3x3": "Ordered tiles, to explore. Any WIDTHxHEIGHT works."}
    unit = "move"
    reversible = is_bipartite = True
    max_moves = 4
    bound_name = "pattern databases"
    has_descent = True

    def __init__(self, width: int, board: Arrangement, goal: Arrangement) -> None:
        self.width, self.height = width, len(board) // width
        self.name = f"Tiles {self.width}x{self.height}"
        self.start = board
        self.goal = goal
        self.packing = Packing([len(board)] * len(board))
        # On a board of one line, tiles cannot pass each other. On any other, every arrangement of
        # one parity is reached.
        in_a_line = 1 in (self.width, self.height)
        self.reachable = len(board) if in_a_line else factorial(len(board)) // 2
        self.unsolvable_reason = None if self._can_reach(goal) else self._why_not()
        names = [name for name, usual in usual_goals(len(goal), width).items() if goal == usual]
        if names and goal != board:
            self.note = f"The goal has the tiles in {_ORDERS[names[0]]}."

    @classmethod
    def read(cls, document: Document) -> Self:
        width, board, note = _read_grid(document, "board")
        usual, given = usual_goals(len(board), width), document.values.get("goal", "hole-last")
        if isinstance(given, str) and re.fullmatch(r"\s*[^\W\d_]{2}[^\n]*", given):
            goal = usual[document.choice("goal", usual, "hole-last")]
        else:
            goal_width, goal, _ = _read_grid(document, "goal", width)
            if (goal_width, len(goal)) != (width, len(board)):
                raise document.rows("goal")[0].error(
                    f"the goal does not fit: it is {goal_width}x{len(goal) // goal_width}, "
                    f"but the board is {width}x{len(board) // width}",
                )
        puzzle = cls(width, board, goal)
        add_note(puzzle, note)
        return puzzle

    @classmethod
    def example_fields(cls, name: str, size: str) -> dict[str, Any]:
        width, height = size_pair(size) or (0, 0)
        if not 2 <= width * height <= MAX_CELLS:
            raise PuzzleError(
                f"the size must be WIDTHxHEIGHT with 2 to {MAX_CELLS} cells, as in tiles:4x3"
            )
        ordered = _write_grid(width, tuple(range(width * height)))
        return {"board": ordered, "goal": ordered}

    def fields(self) -> dict[str, Any]:
        return {
            "board": _write_grid(self.width, self.start),
            "goal": _write_grid(self.width, self.goal),
        }

    def moves(self, position: Arrangement) -> Iterator[Move[Arrangement]]:
        hole = position.index(0)
        row, column = divmod(hole, self.width)
        for down, right, way in ((-1, 0, "d"), (0, -1, "r"), (0, 1, "l"), (1, 0, "u")):
            if 0 <= row + down < self.height and 0 <= column + right < self.width:
                cell = hole + down * self.width + right
                after = list(position)
                after[hole], after[cell] = after[cell], 0
                yield Move(f"{position[cell]}{way}", 1, tuple(after))

    def bound(self, allowance: Allowance) -> Bound:
        return PatternBound(self.width, self.goal, self.packing, self._mirrors()[:1], allowance)

    def symmetries(self) -> list[Image]:
        """The turns and reflections that leave the hole's home where it is.

        Each tile also takes the number of the tile whose home is the image of its own.
        """
        cells = range(len(self.goal))
        images: list[Image] = []
        for mirror in self._mirrors():
            numbers = [self.goal[mirror[self.goal.index(tile)]] for tile in cells]
            images.append([(mirror[cell], numbers) for cell in cells])
        return images

    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        tiles = split_items(" ".join(lines))
        if len(lines) == 1 and len(tiles) == len(self.goal):
            lines = [" ".join(row) for row in in_rows(tiles, self.width)]
        return {"board": "\n".join(lines)}

    def readings(self, text: str) -> list[WrittenMoves]:
        return notation.readings(text, tiles=len(self.start) - 1)

    def may_mean(self, word: str, name: str) -> bool:
        return notation.may_mean(word, name)

    def scene(self, position: Arrangement) -> scenes.Scene:
        squares = [divmod(cell, self.width) for cell in range(len(position))]
        paints = {tile: scenes.colour(cell // self.width) for cell, tile in enumerate(self.goal)}
        placed = zip(squares, position, strict=True)
        pieces = [scenes.block(str(n), [at], paints[n], str(n)) for at, n in placed if n]
        return scenes.Scene(scenes.tiled(squares, scenes.FLOOR), pieces)

    def draw(self, position: Arrangement) -> Picture:
        digits = len(str(len(position) - 1))
        # A tile has the colour of the row where it belongs.
        cells = [
            Cell(f"{tile or '.':>{digits}}", self.goal.index(tile) // self.width if tile else None)
            for tile in position
        ]
        return in_rows(cells, self.width)

    def distinct_pieces(self) -> tuple[Sequence[int], Sequence[Sequence[int]]]:
        cells = range(len(self.start))
        return cells, [[n] for n in cells[1:]]

    def kernel(self) -> Kernel:
        cells = np.arange(len(self.start), dtype=np.int64).reshape(-1, self.width)
        framed = np.pad(cells, 1, constant_values=-1)
        sides = [framed[:-2, 1:-1], framed[2:, 1:-1], framed[1:-1, :-2], framed[1:-1, 2:]]
        tables = word_array(self.packing.fields), np.stack([side.ravel() for side in sides], axis=1)
        return TableKernel(_slide, tables, self.max_moves, self.encode(self.goal))

    def _mirrors(self) -> list[dict[int, int]]:
        """The turns and reflections that leave the hole's home where it is, as maps of cells."""
        cells = {divmod(cell, self.width): cell for cell in range(len(self.goal))}
        maps = ({cells[a]: cells[b] for a, b in one.items()} for one in congruences(cells))
        return [one for one in maps if self.goal[one[self.goal.index(0)]] == 0]

    def _can_reach(self, goal: Arrangement) -> bool:
        if 1 in (self.width, self.height):
            return list(filter(None, self.start)) == list(filter(None, goal))
        # Each move swaps two cells and takes the hole one step, so these two parities agree.
        places, swaps = list(map(goal.index, self.start)), 0
        for at in range(len(places)):
            while (home := places[at]) != at:
                places[at], places[home], swaps = places[home], home, swaps + 1
        holes = (divmod(board.index(0), self.width) for board in (self.start, goal))
        return (swaps + sum(map(sum, holes))) % 2 == 0

    def _why_not(self) -> str:
        if 1 in (self.width, self.height):
            return "tiles in one line cannot pass each other"
        reason = "the board and the goal differ in parity, which no move changes"
        usual = usual_goals(len(self.start), self.width)
        options = [
            option_named("goal", name) for name, goal in usual.items() if self._can_reach(goal)
        ]
        if options and self.goal in usual.values():
            return Phrase(f"{reason}; the goal of ", either(options), " can be reached")
        return reason

    def why_refused(self, position: Arrangement, motion: Motion) -> str | None:
        tile = int(motion.piece.name)
        if any(move.position[position.index(0)] == tile for move in self.moves(position)):
            return f"Tile {tile} can only slide into the gap."
        return f"Tile {tile} is not beside the gap."

    def briefing(self) -> Briefing:
        text = "Slide the tiles into the gap until they lie as in the goal."
        return illustrated(self, text, "8r slides tile 8 right; u is up, d down and l left.")


def _read_grid(document: Document, key: str, width: int = 0) -> tuple[int, Arrangement, str]:
    """A grid's width and tiles, and a note if the hole was written as the highest number."""
    if isinstance(given := document.values.get(key), list) and given and width:
        if all(isinstance(tile, int) for tile in given):  # a goal may be one flat list
            document = document.with_only({key: [given]})
    elif isinstance(given, int):  # TOML reads a string of digits as a number
        document = document.with_only({key: str(given)})
    rows = [row.rewritten(re.sub(r"[][()/]", " ", row.text)) for row in document.rows(key)]
    cells = [list(WORD.finditer(row.text)) for row in rows]
    one_word_a_row = all(len(line) == 1 for line in cells) and len(cells[0][0][0]) > 1
    if (one_word_a_row and (len(cells) > 1 or width)) or _is_packed(cells, width):
        cells = [list(LETTER.finditer(row.text)) for row in rows]  # nothing between the digits
    if len(cells) == 1 and width and cells[0] and not len(cells[0]) % width:  # a goal on one line
        cells = in_rows(cells[0], width)
        rows *= len(cells)
    check_rectangle(rows, cells)
    count = len(cells) * len(cells[0])
    if not 2 <= count <= MAX_CELLS:
        raise document.error(key, f"the {key} must have 2 to {MAX_CELLS} cells, not {count}")
    if 1 in (len(cells), len(cells[0])) and count >= 9 and isqrt(count) ** 2 == count:
        raise document.error(
            key, f"the {key} is one line of {count} cells; write {isqrt(count)} to a row"
        )
    words = [cell[0] for line in cells for cell in line]
    tiles: list[int] = []
    for at, number in enumerate(tile_numbers(words)):
        if number is not None and number < count and number not in tiles:
            tiles.append(number)
            continue
        problem = f"{quote(words[at])} is not a tile; use 1 to {count - 1}, and 0 for the hole"
        if number in tiles:
            what = "the hole" if number == 0 else number
            problem = f"{what} appears twice; use each of 0 to {count - 1} once"
        row, column = divmod(at, len(cells[0]))
        raise rows[row].error(problem, cells[row][column].start())
    note = f"The highest number, {count}, was read as the hole."
    return len(cells[0]), tuple(tiles), note if tile_number(words[tiles.index(0)]) else ""


def _is_packed(cells: list[list[re.Match[str]]], width: int) -> bool:
    """Whether a goal on one line is written as 123 804 765."""
    return len(cells) == 1 and width > 2 and {len(cell[0]) for cell in cells[0]} == {width}


def _write_grid(width: int, board: Arrangement) -> str:
    digits = len(str(len(board) - 1))
    cells = [f"{tile:>{digits}}" for tile in board]
    return "".join(" ".join(row) + "\n" for row in in_rows(cells, width))


@kernel("u8[:, :], u8[:, :], i8[:, :], u8[:, :], i8[:]")
def _slide(states: Words, fields: Words, beside: Numbers, out: Words, ends: Numbers) -> int:
    width = states.shape[1]
    mask = fields[0, 2]
    made = 0
    for i in range(len(states)):
        hole = 0
        while (states[i, fields[hole, 0]] >> fields[hole, 1]) & mask:
            hole += 1
        for side in range(4):
            cell = beside[hole, side]
            if cell < 0:
                continue
            tile = (states[i, fields[cell, 0]] >> fields[cell, 1]) & mask
            if width == 1:
                out[made, 0] = states[i, 0] ^ (tile << fields[cell, 1]) ^ (tile << fields[hole, 1])
            else:
                copy_state(states, i, out, made)
                out[made, fields[cell, 0]] ^= tile << fields[cell, 1]
                out[made, fields[hole, 0]] ^= tile << fields[hole, 1]
            made += 1
        ends[i] = made
    return made
