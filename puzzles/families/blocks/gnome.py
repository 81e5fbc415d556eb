"""GNOME Klotski: the block `*` must reach the target, through gates that only it may enter."""

import re
from dataclasses import replace
from typing import Any, Self

from plywave.common.checks import CONTROL
from plywave.puzzles.families.blocks.board import BlockBoard, board_of, find_pieces, shape_of
from plywave.puzzles.families.blocks.family import Anchors, Blocks
from plywave.puzzles.families.blocks.marked_board import marked_blocks
from plywave.puzzles.model.briefings import Briefing
from plywave.puzzles.model.marked_boards import MarkedBoard
from plywave.puzzles.model.puzzle import Cell, Picture, picture_text
from plywave.puzzles.model.squares import squares_with
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import HOLE, check_size
from plywave.puzzles.syntax.rows import Row

GOAL_BLOCK, TARGET, GATE = "*", ".", "-"
_EMPTY = str.maketrans({" ": HOLE, GATE: HOLE})


class GnomeKlotski(Blocks):
    kind = "gnome"
    keys = ("metric", "board", "ground")
    has_letter_cells = True

    def __init__(self, board: BlockBoard, metric: str, lines: list[str], ground: list[str]) -> None:
        super().__init__(board, metric, rails=False)
        self.name, self._lines, self._ground = "GNOME Klotski", lines, ground

    @classmethod
    def read(cls, document: Document) -> Self:
        rows = _rows(document, "board")
        lines = ground = _padded(rows, max(len(row.text) for row in rows))
        check_size(rows, len(lines) * len(lines[0]))
        if "ground" in document.values:
            ground = _padded(_rows(document, "ground"), len(lines[0]))
            if list(map(len, ground)) != list(map(len, lines)):
                raise document.error("ground", "the ground must have the size of the board")
        grid = [line.translate(_EMPTY) for line in lines]
        pieces, target = find_pieces(rows, grid), squares_with(TARGET, ground)
        if GOAL_BLOCK not in pieces:
            raise rows[0].error(f"there is no goal block; write it as {GOAL_BLOCK!r}")
        if not target or shape_of(target) != shape_of(pieces[GOAL_BLOCK]):
            row, column = target[0] if target else (0, None)
            raise rows[row].error(
                f"the target, in {TARGET!r}, must have the shape of the block {GOAL_BLOCK!r}; "
                "an empty square is a space",
                column,
            )
        board = board_of(grid, pieces, {GOAL_BLOCK: target[0]}, rails=False)
        board = replace(board, gates=frozenset(squares_with(GATE, ground)))
        covered = {at for label in pieces.keys() - {GOAL_BLOCK} for at in pieces[label]}
        if covered & board.gates or not board.floor >= {*target, *board.gates}:
            raise document.error(
                "ground", "a wall is on the target or a gate, or a block on a gate"
            )
        return cls(board, document.choice("metric", cls.metrics, "move"), lines, ground)

    def refuse_doubts(self, document: Document) -> None:
        """Refuse nothing: in GNOME's boards, any mark with no other meaning is a block."""

    def fields(self) -> dict[str, Any]:
        if self._ground is not self._lines:
            return self.fields_at(self.start)
        return {"metric": self.metric, "board": "".join(f"{line}\n" for line in self._lines)}

    def fields_at(self, position: Anchors) -> dict[str, Any]:
        board = picture_text(self.draw(position)).split("\n")[:-1]
        ground = [re.sub(r"[^-.#]", " ", line) for line in self._ground]
        return {"metric": self.metric, "board": board, "ground": ground}

    def _board_in(self, given: Document) -> BlockBoard:
        rows = _rows(given, "board")
        rows += [Row("", rows[-1].place)] * (self.board.height - len(rows))
        width = max(self.board.width, *(len(row.text) for row in rows))
        grid = [line.translate(_EMPTY) for line in _padded(rows, width)]
        return board_of(grid, find_pieces(rows, grid), {}, rails=False)

    def marked_board(self) -> MarkedBoard:
        return marked_blocks(self, self.board, " ")

    def draw(self, position: Anchors) -> Picture:
        return [
            [
                Cell(mark if mark in (TARGET, GATE) else " ") if cell.text == HOLE else cell
                for cell, mark in zip(row, line, strict=True)
            ]
            for row, line in zip(self._draw(position), self._ground, strict=True)
        ]

    def briefing(self) -> Briefing:
        return self._briefing(
            f"Slide the blocks until {GOAL_BLOCK} stands as in the goal. Only it may pass a gate."
        )


def _rows(document: Document, key: str) -> list[Row]:
    """The rows of the grid under `key`. With a `ground`, they are not trimmed, so both line up."""
    if "ground" not in document.values:
        return document.picture(key)
    texts = document.items(key, f'{key} = ["#a*#", "#  #"]', (1, 1024))
    if not all(isinstance(text, str) and not CONTROL.search(text) for text in texts):
        raise document.error(key, f"{key} must list its rows as text")
    return [
        Row(text, f"{document.origin} (row {n} of the {key})") for n, text in enumerate(texts, 1)
    ]


def _padded(rows: list[Row], width: int) -> list[str]:
    return [row.text.ljust(width) for row in rows]
