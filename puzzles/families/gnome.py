"""GNOME Klotski: the block `*` must reach the target, through gates that only it may enter."""

from dataclasses import replace
from typing import Any, Self

from plywave.puzzles.document import Document
from plywave.puzzles.families.blocks import Anchors, Blocks
from plywave.puzzles.families.blocks_board import Board, board_of, find_pieces, shape_of
from plywave.puzzles.grids import HOLE, check_size, squares_with
from plywave.puzzles.protocol import Cell, Picture

GOAL_BLOCK, TARGET, GATE = "*", ".", "-"
_EMPTY = str.maketrans({" ": HOLE, GATE: HOLE})


class GnomeKlotski(Blocks):
    kind = "gnome"
    keys = ("metric", "board")

    def __init__(self, board: Board, metric: str, lines: list[str]) -> None:
        super().__init__(board, metric, rails=False)
        self.name, self._lines = "GNOME Klotski", lines

    @classmethod
    def read(cls, document: Document) -> Self:
        rows = document.picture("board")
        lines = [row.text.ljust(max(len(row.text) for row in rows)) for row in rows]
        check_size(rows, len(lines) * len(lines[0]))
        grid = [line.translate(_EMPTY) for line in lines]
        pieces, target = find_pieces(rows, grid), squares_with(TARGET, lines)
        if GOAL_BLOCK not in pieces:
            raise rows[0].error(f"there is no goal block; write it as {GOAL_BLOCK!r}")
        if not target or shape_of(target) != shape_of(pieces[GOAL_BLOCK]):
            raise rows[target[0][0] if target else 0].error(
                f"the target, in {TARGET!r}, must have the shape of the block {GOAL_BLOCK!r}; "
                "an empty square is a space"
            )
        board = board_of(grid, pieces, {GOAL_BLOCK: target[0]}, rails=False)
        board = replace(board, gates=frozenset(squares_with(GATE, lines)))
        return cls(board, document.choice("metric", cls.metrics, "move"), lines)

    def fields(self) -> dict[str, Any]:
        return {"metric": self.metric, "board": "".join(f"{line}\n" for line in self._lines)}

    def draw(self, position: Anchors) -> Picture:
        return [
            [
                Cell(mark if mark in (TARGET, GATE) else " ") if cell.text == HOLE else cell
                for cell, mark in zip(row, line, strict=True)
            ]
            for row, line in zip(self._draw(position), self._lines, strict=True)
        ]
