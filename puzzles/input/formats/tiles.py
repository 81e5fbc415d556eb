"""Tiles as rows of numbers: grids between blank lines, or a square board to a line."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from math import isqrt
from typing import Any

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input.formats.entries import Entry, Line, SourceText, name_key, without_titles
from plywave.puzzles.syntax.grids import in_rows, split_words

_FIRST_GRID = 8  # lines, with any titles
_NUMBERS = re.compile(r"""[\d\s,;|_.xX"'\[\]()]+""")
_BRACKETS = str.maketrans(dict.fromkeys("[]()\"'", " ") | dict.fromkeys("_.xX", "0"))
_GOAL = re.compile(r"\W*(goal|target|final|end)( state| position)?\W*", re.IGNORECASE)
_INDEX = re.compile(r"^\s*\d+[.:)]\s+(?=\d.*\d)")  # as in "12. " or "12: "


def recognises(text: SourceText) -> bool:
    """Tiles all differ, where a bare grid's block repeats a number and a hex code is one word."""
    if _has_a_2x2_block(text.sample[:_FIRST_GRID]):
        return False
    lines = [line[:2000] for _, line in without_titles(text.content, _is_title)[1][:200]]
    lines = [line for line in (_INDEX.sub("", line) for line in lines) if _NUMBERS.fullmatch(line)]
    cells = [cell for line in lines[:5] for cell in _cells(line)]
    if len(cells) == len(lines[:5]):  # one word a line
        starts = ("".join(cells[:count]) for count in range(1, len(cells) + 1))
        return any(len(digits) > 3 and _is_a_board(list(digits)) for digits in starts)
    is_klotski = len(lines) % 5 == 0 and len(cells) == 20 and len(set(cells)) <= 10
    return not is_klotski and 2 * len(lines) > len(text.sample) - 3 and len(cells) > 3


recognises_argument = recognises


def read(text: SourceText) -> Iterator[Entry]:
    title, lines = without_titles(text.content, _is_title)
    if len(lines) == 1 and re.search(r"\]\s*,?\s*\[", lines[0][1]):  # a list of lists
        lines = [(lines[0][0], row) for row in re.split(r"\]\s*,?\s*\[", lines[0][1])]
    lines = [(number, line) for number, line in lines if line.strip(" \t[],")]
    whole = sum(_is_a_whole_board(line) for _, line in lines[:200])
    has_a_goal = any(_GOAL.fullmatch(line) for _, line in lines[:20])
    if not has_a_goal and (len(lines) == 1 or 2 * whole >= len(lines[:200])):
        yield from text.line_entries(lines, title, _from_line)
        return
    grids = list(_grids(title, lines))
    if len(grids) == 2 and _GOAL.fullmatch(grids[1][0]):
        start, goal = ([row for _, row in rows] for _, rows in grids)
        yield text.entry(lines[0][0], partial(_with_goal, start, goal), sum(map(len, start + goal)))
        return
    for heading, rows in grids:
        yield text.grid_entry(rows, heading, _from_grid)


def _has_a_2x2_block(lines: list[str]) -> bool:
    """Whether the rows are Klotski's, even if one of them is 0123."""
    rows = [list(row[0]) if len(row) == 1 else row for row in map(split_words, lines)]
    pairs = ((a, b) for a, b in pairwise(rows) if len(a) == len(b) == 4)
    corners = ({*a[at : at + 2], *b[at : at + 2]} for a, b in pairs for at in range(3))
    return any(len(marks) == 1 and "".join(marks).isalnum() for marks in corners)


def _with_goal(start: list[str], goal: list[str]) -> dict[str, Any]:
    start_keys, goal_keys = (
        _from_grid(rows, "") if len(rows) > 1 else _from_line(rows[0], "") for rows in (start, goal)
    )
    return start_keys | {"goal": goal_keys["board"]}


def _is_title(line: str) -> bool:
    """Whether a line is prose, or a rule under prose. A row with one stray letter is neither."""
    letters, numbers = len(re.findall(r"[^\W\d_]", line)), len(re.findall(r"\b\d+\b", line))
    has_cells = re.search(r"^\s*\d+[\s,;|]|\b\d+[\s,;|]+\d+\b", line) and numbers > 1
    return (letters > 1 and not has_cells) or not re.search(r"[\d_]", line)


def _grids(title: str, lines: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    """A gap separates two grids only if it is wider than that between rows."""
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
    line = re.sub(r"(?<=_)_+|(?<=\d)\.0\b", "", line).translate(_BRACKETS)
    separator = next((mark for mark in ",;|\t" if mark in line.strip()), None)
    if not separator:
        return line.split()
    return [word for cell in line.split(separator) for word in cell.split() or [""]]


def _is_a_board(cells: list[str]) -> bool:
    wanted = ["", *map(str, range(1, len(cells)))]
    return sorted(cell.lstrip("0") for cell in cells) == sorted(wanted)


def _is_a_whole_board(line: str) -> bool:
    _, cells = _indexed(line[:2000])
    return isqrt(len(cells)) ** 2 == len(cells) > 4 and _is_a_board(cells)


def _indexed(line: str) -> tuple[str, list[str]]:
    index = match[0].strip(" \t.:)") if (match := _INDEX.match(line)) else ""
    cells = _cells(_INDEX.sub("", line))
    cells = list(cells[0]) if len(cells) == 1 else cells
    if not index and len(cells) > 9 and isqrt(len(cells) - 1) ** 2 == len(cells) - 1:
        index, *cells = cells
    return index, cells


def _from_line(line: str, title: str) -> dict[str, Any]:
    index, board = _indexed(line)
    if (side := isqrt(len(board))) ** 2 != len(board) or side < 2:
        raise PuzzleError(
            f"a board on one line must be square, but {quote(line.strip())} has {len(board)} "
            "numbers; write another shape as a grid, and the hole as 0"
        )
    if index and not title:
        title = f"Tiles {side}x{side}, number {index}"
    return _values(in_rows(board, side), title)


def _from_grid(lines: list[str], title: str) -> dict[str, Any]:
    if len(lines) > 2 and lines[0].strip() == str(len(lines) - 1):  # its size, as in textbooks
        lines = lines[1:] if len(_cells(lines[1])) > 1 else lines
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
    return {"kind": "tiles", **name_key(title), "board": board}
