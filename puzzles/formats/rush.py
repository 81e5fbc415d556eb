"""Rush Hour: a board to a line, bare or as in a database; or one board as a square grid."""

import re
from collections.abc import Iterator
from functools import partial
from math import isqrt
from typing import Any

from plywave.puzzles.errors import PuzzleError, quote
from plywave.puzzles.formats.entries import Entry, Line, Text, named, without_titles
from plywave.puzzles.grids import letters, words

_BOARD = re.compile(r"[A-Za-z._#]{12,}")
_RED_CAR = re.compile("AA|XX|aa")


def recognises(text: Text) -> bool:
    boards = (word for line in text.sample for word in _BOARD.findall(line))
    if any(
        len(word) > 20 or isqrt(len(word)) ** 2 == len(word) for word in boards if _is_busy(word)
    ):
        return True
    return _grid(text) is not None


def read(text: Text) -> Iterator[Entry]:
    if grid := _grid(text):
        title, rows = grid
        values = {"kind": "rush", "board": [row for _, row in rows], **named(title)}
        yield text.entry(rows[0][0], values.copy, sum(len(row) for _, row in rows))
        return
    title, lines = without_titles(text.content, lambda line: not _board_in(line))
    for number, line in lines:
        yield text.entry(number, partial(_values, line, title * (len(lines) == 1)), len(line))


def _is_busy(word: str) -> bool:
    """Unlike a long word, a board has doubled letters, one of them the red car's."""
    return bool(_RED_CAR.search(word)) or len(re.findall(r"([A-Z])\1", word)) > 1


def _board_in(line: str) -> str | None:
    return next((word for word in _BOARD.findall(line) if _is_busy(word) or len(word) == 36), None)


def _grid(text: Text) -> tuple[str, list[Line]] | None:
    rows = text.content
    side = len(letters(rows[-1][1])) if rows else 0
    above, rows = rows[:-side], rows[-side:]
    is_square = 5 <= side == len(rows) and all(len(letters(row)) == side for _, row in rows)
    if not is_square or len(above) > 2 or any(len(letters(row)) == side for _, row in above[-1:]):
        return None
    cells = "".join(letters(row) for _, row in rows)
    lone = any(cells.count(mark) == 1 for mark in set(cells) - set("ox._#"))
    if side >= 12 and _board_in(rows[0][1]) and isqrt(side) ** 2 == side and "AA" in rows[0][1]:
        return None  # as many one-line boards as each has cells
    return None if lone or not _RED_CAR.search(cells) else (above[0][1] if above else "", rows)


def _values(line: str, title: str) -> dict[str, Any]:
    parts = words(line)
    boards = [word for word in parts if not word.isdecimal()]
    board = max(boards, key=len, default="")
    if len(board) < 9 or sum(map(bool, map(_board_in, boards))) > 1:
        raise PuzzleError(f"expected one board, or 'moves board positions', not {quote(line)}")
    label = " ".join(word for word in boards if word != board)
    return {"kind": "rush", **named(title or label or board), "board": board}
