"""Huarong Dao layouts: rectangles by shape and position. The first must reach the escape point."""

from collections.abc import Sequence
from string import ascii_letters
from typing import Any

from plywave.common.wording import quote
from plywave.formats.line_kinds import refuse_other_keys
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.squares import Square
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import HOLE

Rectangle = tuple[Square, Square]  # its size and its top left square

SIZE, ESCAPE = (5, 4), (3, 1)
_MAX_SIDE = 32
_SPELLINGS = {"boardsize": "boardSize", "escapepoint": "escapePoint"}


def values(given: dict[str, Any]) -> dict[str, Any]:
    given = {
        _SPELLINGS.get(key.lower().replace("_", ""), key.lower()): v for key, v in given.items()
    }
    blocks = given["blocks"]
    if not (isinstance(blocks, list) and 1 <= len(blocks) <= len(ascii_letters)):
        raise PuzzleError(f"blocks must list 1 to {len(ascii_letters)} blocks")
    if not all(isinstance(block, dict) for block in blocks):
        raise PuzzleError('a block must be like {"shape": [2, 2], "position": [0, 1]}')
    if any("directions" in block for block in blocks):
        raise PuzzleError("a block cannot be kept to some directions; TOML has rails = true")
    refuse_other_keys(given, ["blocks", "metric", "budget", *_SPELLINGS.values()])
    for block in blocks:
        refuse_other_keys(block, ["shape", "position"])
    rectangles = [(_pair(block, "shape", 1), _pair(block, "position", 0)) for block in blocks]
    given = {"boardSize": [*SIZE], "escapePoint": [*ESCAPE], "name": "Huarong Dao"} | given
    size, escape = _pair(given, "boardSize", 1), _pair(given, "escapePoint", 0)
    shapes = [shape for shape, _ in rectangles]
    if (
        (2, 2) in shapes
        and shapes[0] != (2, 2)
        and escape in (ESCAPE, (size[0] - 2, size[1] // 2 - 1))
    ):
        raise PuzzleError(
            f"the block that must escape may be the first, or block {shapes.index((2, 2))}, which "
            "is 2x2; put that one first, or write the puzzle in TOML with a goal"
        )
    ours = {key: given[key] for key in ("name", "metric", "budget") if key in given}
    return klotski(rectangles, size, escape) | ours


def klotski(
    blocks: Sequence[Rectangle], size: Square = SIZE, escape: Square = ESCAPE
) -> dict[str, Any]:
    goal = _grid([(blocks[0][0], escape)], size, "at the escape point, ")
    return {"kind": "blocks", "metric": "move", "board": _grid(blocks, size), "goal": goal}


def _grid(blocks: Sequence[Rectangle], size: Square, when: str = "") -> list[str]:
    labels = ascii_letters.swapcase()
    grid = [[HOLE] * size[1] for _ in range(size[0])]
    for number, ((height, width), (top, left)) in enumerate(blocks):
        if top + height > size[0] or left + width > size[1]:
            raise PuzzleError(f"{when}block {number} sticks out of the board")
        for row in grid[top : top + height]:
            if others := [mark for mark in row[left : left + width] if mark != HOLE]:
                raise PuzzleError(f"block {number} overlaps block {labels.index(others[0])}")
            row[left : left + width] = labels[number] * width
    return list(map("".join, grid))


def _pair(owner: dict[str, Any], key: str, least: int) -> Square:
    pair, document = owner.get(key), Document({}, key)
    if not (isinstance(pair, list) and len(pair) == 2):
        raise PuzzleError(f"{key} must be [rows, columns], not {quote(pair)}")
    rows, columns = (document.whole(n, "each number", (least, _MAX_SIDE), key) for n in pair)
    return rows, columns
