"""Sliding blocks of any shape, on any board: Klotski and its kin."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, ClassVar, Self

from plywave.common.wording import quote
from plywave.puzzles.drawing import scenes
from plywave.puzzles.errors import IllegalMoveError
from plywave.puzzles.families.blocks.board import (
    Block,
    BlockBoard,
    Shape,
    board_of,
    find_pieces,
    placed,
    read_board,
)
from plywave.puzzles.families.blocks.layout import Layout
from plywave.puzzles.families.blocks.search import goal_positions, mirror_images
from plywave.puzzles.model.coordinates import Coordinates, HasCoordinates, PatternSearch
from plywave.puzzles.model.goals import ListsGoals
from plywave.puzzles.model.move_notation import PlaysMoves
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.puzzle import Cell, Picture, Puzzle, picture_text
from plywave.puzzles.model.rules import Kernel, Move
from plywave.puzzles.model.squares import WAYS, Square, flood, step
from plywave.puzzles.model.symmetries import HasSymmetries, Image
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import HOLE, WALL, letter_grid

Anchors = tuple[Square, ...]  # one for each of the board's blocks


class Blocks(
    Puzzle[Anchors], PlaysMoves[Anchors], ListsGoals[Anchors], HasSymmetries, HasCoordinates
):
    kind = "blocks"
    keys: ClassVar[tuple[str, ...]] = ("metric", "rails", "board", "goal")
    metrics: ClassVar = {
        "step": "one square",
        "slide": "a straight line",
        "move": "one block, any way",
    }
    reversible = True

    def __init__(self, board: BlockBoard, metric: str, rails: bool) -> None:
        self.name = "Sliding blocks"
        self.board, self.rails = board, rails
        self.metric = self.unit = metric
        self.is_bipartite = metric == "step"
        self.start = tuple(block.start for block in board.blocks)
        self.layout = Layout(board)
        self.packing = self.layout.packing
        # A moved block's foremost square lands on a hole. In a straight line, that hole and the
        # direction tell which move it was; on any path, its first or its last square does.
        holes = len(board.floor) - sum(len(block.shape) for block in board.blocks)
        if metric == "move":
            groups = self.layout.groups
            self.max_moves = sum(len(g.members) * min(len(g.spots) - 1, 2 * holes) for g in groups)
        else:
            self.max_moves = 4 * (min(holes, len(board.blocks)) if metric == "step" else holes)

    @classmethod
    def read(cls, document: Document) -> Self:
        metric = document.choice("metric", cls.metrics, "step")
        rails = document.flag("rails")
        return cls(read_board(document.rows("board"), document.rows("goal"), rails), metric, rails)

    def fields(self) -> dict[str, Any]:
        board = picture_text(self._draw(self.start))
        goal = picture_text(self._draw(tuple(block.goal for block in self.board.blocks)))
        return {"metric": self.metric, "rails": self.rails, "board": board, "goal": goal}

    def moves(self, position: Anchors) -> Iterator[Move[Anchors]]:
        blocks = self.board.blocks
        outlines = [_outline(block.shape, at) for block, at in zip(blocks, position, strict=True)]
        holes = self.board.floor.difference(*(covered for covered, _ in outlines))
        for index in sorted(range(len(blocks)), key=position.__getitem__):
            block, (covered, beside) = blocks[index], outlines[index]
            if holes.isdisjoint(beside):
                continue
            free = holes - self.board.closed_to(block) | covered
            for anchor, path in self._paths(block, position[index], free):
                if path:
                    after = (*position[:index], anchor, *position[index + 1 :])
                    yield Move(block.label + path, 1, after)

    def _paths(
        self, block: Block, start: Square, free: frozenset[Square]
    ) -> Iterator[tuple[Square, str]]:
        def fits(anchor: Square) -> bool:
            return anchor in free and free.issuperset(block.squares(anchor))

        if self.metric == "step":
            yield from ((at, way) for way in block.ways if fits(at := step(start, way)))
            return
        for ways in block.ways if self.metric == "slide" else [block.ways]:
            yield from flood(start, ways, fits).items()

    def is_goal(self, position: Anchors) -> bool:
        blocks = zip(self.board.blocks, position, strict=True)
        return all(block.goal in (None, anchor) for block, anchor in blocks)

    def encode(self, position: Anchors) -> State:
        return self.layout.encode(position)

    def decode(self, state: State) -> Anchors:
        return self.layout.decode(state)

    def draw(self, position: Anchors) -> Picture:
        return self._draw(position)

    def _draw(self, anchors: tuple[Square | None, ...]) -> Picture:
        board = self.board
        picture = [
            [Cell(HOLE if (row, column) in board.floor else WALL) for column in range(board.width)]
            for row in range(board.height)
        ]
        for index, (block, anchor) in enumerate(zip(board.blocks, anchors, strict=True)):
            if anchor:
                for row, column in block.squares(anchor):
                    picture[row][column] = Cell(block.label, index)
        return picture

    def kernel(self) -> Kernel:
        # Imported late, so that reading a board or a stored result loads no compiled code.
        from plywave.puzzles.families.blocks.kernel import BlocksKernel

        return BlocksKernel(self.board, self.layout, str(self.metric), self.max_moves)

    def coordinates(self, partition_size: int, search: PatternSearch) -> Coordinates | None:
        from plywave.puzzles.families.blocks.coordinates import single_coordinates

        if self.metric != "step":  # a longer move depends on more of the singles than a table can
            return None
        return single_coordinates(self.board, self.layout, partition_size, search)

    def goals(self) -> Iterator[Anchors]:
        return goal_positions(self.board, self.layout)

    def symmetries(self) -> list[Image]:
        return list(mirror_images(self.board, self.layout))

    def normaliser(self) -> Callable[[Any], object]:
        from plywave.puzzles.families.blocks.kernel import group_sorter

        return group_sorter(self.layout)

    def identity(self) -> object:
        board = self.board
        groups = [
            (g.model.shape, g.model.goal, g.model.ways, min(g.spots), len(g.members))
            for g in self.layout.groups
        ]
        return (
            self.metric,
            sorted(board.floor),
            sorted(board.gates),
            groups,
            self.encode(self.start),
        )

    def position_in(self, given: Document) -> tuple[Self, Anchors | None]:
        other = self._board_in(given)
        if other.floor != self.board.floor:
            raise given.error("board", "this board does not have the size and walls of the job's")
        if sorted(b.shape for b in other.blocks) != sorted(b.shape for b in self.board.blocks):
            raise given.error("board", "this board does not have blocks of the job's shapes")
        try:
            pieces = self.layout.match(other.blocks)
        except LookupError as unclear:
            problem = f"call the block that has a goal {quote(unclear.args[0])}, as the job does"
            raise given.error("board", problem) from None
        if pieces is None:
            return self, None
        ours = zip(self.board.blocks, pieces, strict=True)
        blocks = tuple(replace(block, label=piece.label) for block, piece in ours)
        lettered = copy(self)
        lettered.board = replace(self.board, blocks=blocks)
        return lettered, tuple(piece.start for piece in pieces)

    def _board_in(self, given: Document) -> BlockBoard:
        rows = given.rows("board")
        if "goal" in given.values:
            return read_board(rows, given.rows("goal"), self.rails)
        return board_of(grid := letter_grid(rows), find_pieces(rows, grid), {}, self.rails)

    def play(self, position: Anchors, word: str) -> list[Move[Anchors]]:
        """Play any legal path, which the metric may count as several moves."""
        blocks, path = self.board.blocks, word[1:].lower()
        labels = [block.label for block in blocks]
        label = word[0] if word[0] in labels else word[0].swapcase()
        if label not in labels or not path or set(path) - WAYS.keys():
            raise IllegalMoveError("is not a block's letter and a path of u, d, l and r")
        block, moves = blocks[index := labels.index(label)], []
        others = (b.squares(at) for b, at in zip(blocks, position, strict=True) if b is not block)
        free = self.board.floor.difference(self.board.closed_to(block), *others)
        straight = ["".join(ways) for _, ways in groupby(path)]
        for part in {"step": list(path), "slide": straight, "move": [path]}[str(self.metric)]:
            for way in part:
                anchor = step(position[index], way)
                if way not in block.ways or not free.issuperset(block.squares(anchor)):
                    why = "is blocked" if way in block.ways else "leaves the block's lane"
                    raise IllegalMoveError(why)
                position = (*position[:index], anchor, *position[index + 1 :])
            moves.append(Move(label + part, 1, position))
        return moves

    def scene(self, position: Anchors) -> scenes.Scene:
        board = self.board
        everywhere = {(r, c) for r in range(board.height) for c in range(board.width)}
        targets = [set(block.squares(block.goal)) for block in board.blocks if block.goal]
        backdrop = scenes.tiled(everywhere - board.floor, scenes.WALL)
        backdrop += scenes.tiled(board.floor.difference(*targets), scenes.FLOOR)
        backdrop += (sprite for squares in targets for sprite in scenes.target(squares))
        backdrop += (
            scenes.bar("", c, r + 0.35, 1, 0.3, scenes.RED) for r, c in sorted(board.gates)
        )
        paints = {
            member: scenes.RED if group.model.goal else scenes.colour(number)
            for number, group in enumerate(self.layout.groups)
            for member in group.members
        }
        pieces = [
            scenes.block(block.label, set(block.squares(at)), paints[index], block.label)
            for index, (block, at) in enumerate(zip(board.blocks, position, strict=True))
        ]
        return scenes.Scene(backdrop, pieces)


@lru_cache(maxsize=4096)
def _outline(shape: Shape, anchor: Square) -> tuple[frozenset[Square], frozenset[Square]]:
    """The squares that a block covers, and those beside them."""
    covered = frozenset(placed(shape, anchor))
    return covered, frozenset(step(square, way) for square in covered for way in WAYS) - covered
