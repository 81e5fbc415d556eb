"""Sliding blocks of any shape, on any board: Klotski and its kin."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

from plywave.puzzles.document import Document
from plywave.puzzles.families.blocks_board import Block, Board, read_board
from plywave.puzzles.families.blocks_layout import Layout
from plywave.puzzles.grids import HOLE, WALL, Square, flood
from plywave.puzzles.protocol import Cell, Kernel, Move, Picture, Puzzle, State

Anchors = tuple[Square, ...]  # one for each of the board's blocks


class Blocks(Puzzle[Anchors]):
    kind = "blocks"
    keys: ClassVar[tuple[str, ...]] = ("metric", "rails", "board", "goal")
    metrics: ClassVar = {
        "step": "one square",
        "slide": "a straight line",
        "move": "one block, any way",
    }
    reversible = True
    lookback = 2

    def __init__(self, board: Board, metric: str, rails: bool) -> None:
        self.name = "Sliding blocks"
        self.board, self.rails = board, rails
        self.metric = self.unit = metric
        self.start = tuple(block.start for block in board.blocks)
        self.layout = Layout(board)
        self.words = self.layout.packing.words
        # A moved block's foremost square lands on a hole. In a straight line, that hole and the
        # direction tell which move it was; on any path, its first or its last square does.
        holes = len(board.floor) - sum(len(block.shape) for block in board.blocks)
        if metric == "move":
            teams = self.layout.teams
            self.max_moves = sum(len(t.members) * min(len(t.spots) - 1, 2 * holes) for t in teams)
        else:
            self.max_moves = 4 * (min(holes, len(board.blocks)) if metric == "step" else holes)

    @classmethod
    def read(cls, document: Document) -> Self:
        metric = document.choice("metric", cls.metrics, "step")
        rails = document.flag("rails")
        return cls(read_board(document.rows("board"), document.rows("goal"), rails), metric, rails)

    def fields(self) -> dict[str, Any]:
        board, goal = (
            "".join("".join(cell.text for cell in row) + "\n" for row in self._draw(anchors))
            for anchors in (self.start, tuple(block.goal for block in self.board.blocks))
        )
        return {"metric": self.metric, "rails": self.rails, "board": board, "goal": goal}

    def moves(self, position: Anchors) -> Iterator[Move[Anchors]]:
        blocks = self.board.blocks
        covered = [set(block.squares(at)) for block, at in zip(blocks, position, strict=True)]
        holes = self.board.floor.difference(*covered)
        for index in sorted(range(len(blocks)), key=position.__getitem__):
            block = blocks[index]
            free = holes - self.board.closed_to(block) | covered[index]
            for anchor, path in self._paths(block, position[index], free):
                if path:
                    after = (*position[:index], anchor, *position[index + 1 :])
                    yield Move(block.label + path, 1, after)

    def _paths(
        self, block: Block, start: Square, free: frozenset[Square]
    ) -> Iterator[tuple[Square, str]]:
        def fits(anchor: Square) -> bool:
            return anchor in free and free.issuperset(block.squares(anchor))

        def fits_one_step_away(anchor: Square) -> bool:
            return abs(anchor[0] - start[0]) + abs(anchor[1] - start[1]) == 1 and fits(anchor)

        allowed: Callable[[Square], bool] = fits_one_step_away if self.metric == "step" else fits
        for ways in block.ways if self.metric == "slide" else [block.ways]:
            yield from flood(start, ways, allowed).items()

    def is_goal(self, position: Anchors) -> bool:
        placed = zip(self.board.blocks, position, strict=True)
        return all(block.goal in (None, anchor) for block, anchor in placed)

    def encode(self, position: Anchors) -> State:
        return self.layout.encode(position)

    def draw(self, position: Anchors) -> Picture:
        return self._draw(position)

    def _draw(self, anchors: tuple[Square | None, ...]) -> Picture:
        board = self.board
        picture = [
            [Cell(HOLE if (row, column) in board.floor else WALL) for column in range(board.width)]
            for row in range(board.height)
        ]
        for index, (block, anchor) in enumerate(zip(board.blocks, anchors, strict=True)):
            for row, column in block.squares(anchor) if anchor else ():
                picture[row][column] = Cell(block.label, index)
        return picture

    def kernel(self) -> Kernel:
        from plywave.puzzles.families.blocks_kernel import BlocksKernel

        return BlocksKernel(self.board, self.layout, str(self.metric), self.max_moves)
