"""Rush Hour: a board to a line, bare or as in a database; or square grids."""

import re
from collections import Counter
from collections.abc import Iterator
from math import isqrt
from typing import Any

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input.formats.entries import Entry, Line, SourceText, name_key, without_titles
from plywave.puzzles.syntax.grids import letters, split_words

_BOARD = re.compile(r"[A-Za-z._#]{12,}")
_TITLE_WORD = re.compile(r"[A-Z][a-np-wyz]|[A-Z][ox][a-np-wyz]|[A-Z] [a-np-wyz]{2}|[1-9]|[-=:]")
_RED_CAR = re.compile("AA|XX|aa")


def recognises(text: SourceText) -> bool:
    boards = (word for line in text.sample for word in _BOARD.findall(line) if _has_cars(word))
    has_lines = any(len(word) > 20 or isqrt(len(word)) ** 2 == len(word) for word in boards)
    return has_lines or _has_grids(text)


recognises_argument = recognises


def read(text: SourceText) -> Iterator[Entry]:
    if _has_grids(text):
        return (text.grid_entry(rows, title, _from_grid) for title, rows in _grids(text.content))
    title, lines = without_titles(text.content, _is_title)
    return text.line_entries(lines, title, _values)


def _is_title(line: str) -> bool:
    """Whether a line is a title, and not a spoilt entry, which must be reported."""
    parts = split_words(line)
    like_a_record = len(parts) > 2 and parts[0].isdecimal() and parts[-1].isdecimal()
    return not (like_a_record or _board_in(line) or (len(parts) == 1 and _RED_CAR.search(line)))


def _has_cars(word: str) -> bool:
    """Unlike a long word, a board has doubled letters, one of them the red car's."""
    return bool(_RED_CAR.search(word)) or len(re.findall(r"([A-Z])\1", word)) > 1


def _board_in(line: str) -> str | None:
    return next((word for word in _BOARD.findall(line) if _has_cars(word) or len(word) == 36), None)


def _has_grids(text: SourceText) -> bool:
    for _, rows in _grids(text.content[:200]):
        grid = [letters(row) for _, row in rows]
        cells = Counter("".join(grid))
        is_square = 5 <= len(grid) < 16 and {len(row) for row in grid} == {len(grid)}
        lone = any(count == 1 for mark, count in cells.items() if mark not in "ox._#")
        if is_square and not lone and any(cells[red] > 1 for red in "AXa"):
            return True
    return False


def _grids(lines: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    """Each grid with its title. A grid ends when it is square, or at a title."""
    title, rows = "", list[Line]()
    for number, line in lines:
        is_title = bool(_TITLE_WORD.search(line))
        if not is_title:
            rows.append((number, line))
        if rows and (is_title or len(rows) == len(letters(rows[0][1]))):
            yield title, rows
            title, rows = "", []
        if is_title and not title:
            title = line
    if rows:
        yield title, rows


def _from_grid(board: list[str], title: str) -> dict[str, Any]:
    if len(board) != len(letters(board[0])):
        raise PuzzleError('a grid must be square; write another shape in TOML, as kind = "rush"')
    return {"kind": "rush", **name_key(title), "board": board}


def _values(line: str, title: str) -> dict[str, Any]:
    parts = split_words(line)
    boards = [word for word in parts if not word.isdecimal()]
    board = max(boards, key=len, default="")
    if len(board) < 9 or sum(map(bool, map(_board_in, boards))) > 1:
        raise PuzzleError(f"expected one board, or 'moves board positions', not {quote(line)}")
    label = " ".join(word for word in boards if word != board)
    return {"kind": "rush", **name_key(title or label or board), "board": board}
