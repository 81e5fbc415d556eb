"""A board of blocks as rows of marks, from which `audit` takes one block at a time."""

from typing import Any

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.board import BlockBoard
from plywave.puzzles.model.marked_boards import MarkedBoard
from plywave.puzzles.model.puzzle import Puzzle, picture_text
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import HOLE, WALL


def marked_blocks(puzzle: Puzzle[Any], board: BlockBoard, floor: str, **pinned: str) -> MarkedBoard:
    """Its pieces are the blocks that no goal names. `pinned` has keys that must not be guessed."""
    keys = puzzle.fields_at(puzzle.start) | pinned
    named = {block.label for block in board.blocks if block.role}
    # A goal need not show the walls, and must not show one that has been taken away.
    if "goal" in keys:
        keys["goal"] = keys["goal"].replace(WALL, HOLE)
    if "goals" in keys:
        keys["goals"] = [[row.replace(WALL, HOLE) for row in grid] for grid in keys["goals"]]

    def read(text: str) -> Puzzle[Any]:
        if not named <= set(text):
            raise PuzzleError("the goal names a block that is not on the board")
        return puzzle.read(Document(keys | {"board": text.split("\n")}, puzzle.name))

    labels = "".join(block.label for block in board.blocks)
    rows = picture_text(puzzle.draw(puzzle.start)).splitlines()
    others = "".join(label for label in labels if label not in named)
    return MarkedBoard(rows, read, others, floor, labels)
