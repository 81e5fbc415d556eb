"""Tiles as rows of numbers: grids that blank lines part, or a square board to a line."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from math import isqrt
from typing import Any

from plywave.puzzles.errors import PuzzleError, quote
from plywave.puzzles.formats.entries import Entry, Line, Text, named, without_titles

_NUMBERS = re.compile(r"""[\d\s,;|_."'\[\]()]+""")
_BRACKETS = str.maketrans(dict.fromkeys("[]()\"'", " ") | {"_": "0", ".": "0"})
_INDEX = re.compile(r"^\s*\d+[.:)]\s+(?=\d.*\d)")  # as in "12. " or "12: "


def recognises(text: Text) -> bool:
    """Its numbers differ, where a block of a bare grid repeats one and a hex code is one word."""
    lines = [line[:2000] for _, line in without_titles(text.content, _is_title)[1][:200]]
    lines = [line for line in (_INDEX.sub("", line) for line in lines) if _NUMBERS.fullmatch(line)]
    cells = [cell for line in lines[:5] for cell in _cells(line)]
    if len(cells) == len(lines[:5]):  # one word a line
        starts = ("".join(cells[:count]) for count in range(1, len(cells) + 1))
        return any(len(digits) > 3 and _is_a_board(list(digits)) for digits in starts)
    is_klotski = len(lines) % 5 == 0 and len(cells) == 20 and len(set(cells)) <= 10
    return not is_klotski and 2 * len(lines) > len(text.sample) - 3 and len(cells) > 3


def read(text: Text) -> Iterator[Entry]:
    title, lines = without_titles(text.content, _is_title)
    if len(lines) == 1 and re.search(r"\]\s*,?\s*\[", lines[0][1]):  # a list of lists
        lines = [(lines[0][0], row) for row in re.split(r"\]\s*,?\s*\[", lines[0][1])]
    lines = [(number, line) for number, line in lines if line.strip(" \t[],")]
    whole = sum(_board_in(line) is not None for _, line in lines[:200])
    if len(lines) == 1 or 2 * whole >= len(lines[:200]):
        for number, line in lines:
            yield text.entry(
                number, partial(_from_line, line, title * (len(lines) == 1)), len(line)
            )
        return
    for heading, rows in _grids(title, lines):
        grid = [row for _, row in rows]
        yield text.entry(rows[0][0], partial(_from_grid, grid, heading), sum(map(len, grid)))


def _is_title(line: str) -> bool:
    """Prose, or a rule under it. A row with one stray letter is none."""
    letters, numbers = len(re.findall(r"[^\W\d_]", line)), len(re.findall(r"\b\d+\b", line))
    return (letters > 1 and numbers < 4) or not re.search(r"[\d_]", line)


def _grids(title: str, lines: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    """A gap parts two grids only if it is wider than that between rows."""
    gaps = [b[0] - a[0] for a, b in pairwise(lines)]
    rows: list[Line] = []
    narrowest = min(gaps, default=0)
    for (number, line), gap in zip(lines, [0, *gaps], strict=True):
        is_whole = len(rows) > 1 and gap > narrowest and _could_be_whole(rows)
        if rows and (is_whole or _is_title(line)):
            yield title, rows
            title, rows = "", []
        if _is_title(line):
            title = title or line
        else:
            rows.append((number, line))
    if rows:
        yield title, rows


def _could_be_whole(rows: list[Line]) -> bool:
    cells = [cell for _, row in rows[:16] for cell in _cells(row)]
    return len(rows) >= len(_cells(rows[0][1])) or _is_a_board(cells) or _is_a_board([*cells, "0"])


def _cells(line: str) -> list[str]:
    """Between commas or tabs, a blank is the hole."""
    line = re.sub(r"_+", "_", line).translate(_BRACKETS)
    separator = next((mark for mark in ",;|\t" if mark in line.strip()), None)
    if not separator:
        return line.split()
    return [word for cell in line.split(separator) for word in cell.split() or [""]]


def _is_a_board(cells: list[str]) -> bool:
    return sorted(cell.lstrip("0") for cell in cells) == sorted(
        ["", *map(str, range(1, len(cells)))]
    )


def _board_in(line: str) -> tuple[str, list[str]] | None:
    """A square board, after an index if there is one. Korf's tables have more columns after it."""
    index = match[0].strip(" \t.:)") if (match := _INDEX.match(line)) else ""
    cells = _cells(_INDEX.sub("", line[:2000]))
    cells = list(cells[0]) if len(cells) == 1 and len(cells[0]) == 9 else cells
    for skip, side in (
        (s, n) for n in (isqrt(len(cells)), isqrt(max(0, len(cells) - 1))) for s in (1, 0)
    ):
        board = cells[skip : skip + side * side]
        if side > 2 and len(board) == side * side and _is_a_board(board):
            return index or "".join(cells[:skip]), board
    return None


def _from_line(line: str, title: str) -> dict[str, Any]:
    cells = _cells(_INDEX.sub("", line))
    index, board = _board_in(line) or ("", list(cells[0]) if len(cells) == 1 else cells)
    if len(board) > 9 and isqrt(len(board) - 1) ** 2 == len(board) - 1:
        index, *board = board
    if (side := isqrt(len(board))) ** 2 != len(board) or side < 2:
        raise PuzzleError(
            f"a board on one line must be square, but {quote(line.strip())} has {len(board)} "
            "numbers; write another shape as a grid, and the hole as 0"
        )
    rows = [board[at : at + side] for at in range(0, len(board), side)]
    return _values(rows, title or (index and f"Tiles {side}x{side}, number {index}"))


def _from_grid(lines: list[str], title: str) -> dict[str, Any]:
    rows = list(map(_cells, lines))
    if all(len(row) == 1 for row in rows):
        rows = [list(row[0]) for row in rows]
    # Separators may frame the rows, or end all but the last.
    while sum(row[:1] == [""] for row in rows) == len(rows) > 1:
        rows = [row[1:] for row in rows]
    while _holes(rows) > 1 and {row[-1] if row else "0" for row in rows[:-1]} == {""}:
        width = len(rows[0]) - 1
        rows = [row[:width] if not "".join(row[width:]) else row for row in rows]
    width = max(map(len, rows))
    short = [at for at, row in enumerate(rows) if len(row) < width]
    if len(short) == 1 and len(rows[short[0]]) == width - 1 and not _holes(rows):
        rows[short[0]].insert(_blank_column(lines, short[0]), "0")
    return _values(rows, title)


def _holes(rows: list[list[str]]) -> int:
    return sum(not cell.strip("0") for row in rows for cell in row)


def _blank_column(lines: list[str], short: int) -> int:
    """Where the short row lacks a number, if its others line up with the rows around it."""
    spans = [[m.span() for m in re.finditer(r"\d+", line.expandtabs())] for line in lines]
    columns = list(zip(*(row for at, row in enumerate(spans) if at != short), strict=False))
    unmatched = [
        at
        for at, column in enumerate(columns)
        if not any(start < b and a < end for start, end in spans[short] for a, b in column)
    ]
    if len(unmatched) != 1:
        raise PuzzleError(f"row {short + 1} lacks a number, but not clearly which; write 0 for it")
    return unmatched[0]


def _values(rows: list[list[str]], title: str) -> dict[str, Any]:
    board = [" ".join(cell or "0" for cell in row) for row in rows]
    return {"kind": "tiles", **named(title), "board": board}
