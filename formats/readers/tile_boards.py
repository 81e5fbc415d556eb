"""Gather strips of tiles into boards.

    file = (title | [size] (row+ | a whole board))*

A board has each number once, which tells where it ends if no gap or title does.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from plywave.formats.boards import GOAL_WORD, Board, numbers_in, role_of
from plywave.formats.readers.tile_lines import Strip, strips
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.families.tiles.marks import is_a_board
from plywave.puzzles.syntax.grids import in_rows, split_words

_ONE = re.compile(r"\b1\b")  # two halves of a board cannot both have this tile
_MOST_ROWS = 256
_LINES_TO_JUDGE_BY = 40


def boards_in(text: SourceText, lines: list[Line]) -> Iterator[Board[Strip]]:
    """Numbers that stand above no board make one with no lines."""
    numbers, title = list[Line](), ""
    for heading, run in _runs(list(strips(text, lines))):
        title = heading.text if heading else title
        parts = list(_parts(run))
        is_a_list = sum(isinstance(part, list) for part in parts) > 1 and not role_of(title)
        if heading and len(run[0].cells()) > 8:
            _check_headings(text, heading)
        for at, part in enumerate(parts):
            if isinstance(part, Line):
                numbers.append(part)
                continue
            label = part[0].label
            if at % 2 and heading and part[0].line == run[at - 1].line and _ends_in_goal(heading):
                label = "goal"
            is_titled = title and not (is_a_list and len(part) == 1)
            name = title if is_titled and (not label or label.isdecimal()) else label
            yield Board(name, numbers, [strip.line for strip in part], part)
            numbers, title = [], ""
    if numbers:
        yield Board("", numbers, [], [])


def words_in(some: list[Strip]) -> list[str]:
    return [cell.word for strip in some[:_MOST_ROWS] for cell in strip.cells()]


def _runs(items: list[Strip | Line | None]) -> list[tuple[Line | None, list[Strip]]]:
    """The strips between titles and gaps. A gap must be wider than that between rows."""
    numbers = [item.line.number for item in items if isinstance(item, Strip)]
    spacing = max(min((b - a for a, b in pairwise(numbers)), default=1), 1)
    runs: list[tuple[Line | None, list[Strip]]] = []
    title, is_ended, halves = None, True, []
    for item in items:
        if not isinstance(item, Strip):
            title, is_ended = item if item and (not title or role_of(item.text)) else title, True
            continue
        is_apart = not is_ended and item.line.number - runs[-1][1][-1].line.number > spacing
        if is_ended or (is_apart and not (item.is_a_list and item.row.text.count("\n"))):
            halves += [len(runs)] if is_apart else []
            runs.append((title, []))
        runs[-1][1].append(item)
        title, is_ended = None, False
    for at in reversed(halves):  # a stray blank line within a board
        upper, lower = runs[at - 1][1], runs[at][1]
        ones = sum(any(_ONE.search(one.row.text) for one in half) for half in (upper, lower))
        if (
            ones < 2
            and len(upper[-1].cells()) < 9
            and is_a_board(words_in(_less_sizes(upper) + lower))
        ):
            runs[at - 1], runs[at] = (runs[at - 1][0], upper + lower), (None, [])
    return [run for run in runs if run[1]]


def _less_sizes(run: list[Strip]) -> list[Strip]:
    """The strips below any lines that give a size or a count, and are no rows."""
    for at, strip in enumerate(run[:3]):
        if strip.is_a_list or not numbers_in(strip.line.text):
            return run[at:]
        rest = run[at : at + _MOST_ROWS]
        words, widths = words_in(rest), {len(one.cells()) for one in rest}
        is_narrow = len(rest) > 1 and len(widths) == 1 and not is_a_board(words_in(rest[1:]))
        lacks_its_hole = len(rest) > 2 and len(strip.cells()) == 2 and is_a_board([*words, ""])
        if (len(words) > 3 and is_a_board(words)) or is_narrow or lacks_its_hole:
            return rest + run[at + _MOST_ROWS :]
    return run[3:]


def _parts(run: list[Strip]) -> Iterator[Line | list[Strip]]:
    """The lines of numbers and the boards of a run."""
    rows = _less_sizes(run)
    yield from (strip.line for strip in run[: len(run) - len(rows)])
    words = words_in(rows[:_LINES_TO_JUDGE_BY])
    if len(rows) > 1 and 4 * len(set(words)) > 3 * len(words):  # too few repeats for two boards
        yield rows
        return
    has_sizes = 0 < len(rows) < len(run) and len(rows[0].cells()) > 2
    grid: list[Strip] = []
    for strip in rows:
        is_whole = _is_whole(strip)
        is_a_size = strip is not rows[0] and bool(numbers_in(strip.line.text))
        if is_a_size and grid:  # only after a whole board, or it is a row that lacks a cell
            is_a_size = has_sizes and len(grid) > 1 and is_a_board(words_in(grid))
        if is_whole or is_a_size:
            yield from _unstacked(grid)
            yield [strip] if is_whole else strip.line
            grid = []
        else:
            grid.append(strip)
    yield from _unstacked(grid)


def _is_whole(strip: Strip) -> bool:
    """Whether a strip has about the cells of a square board, or more."""
    return len(re.findall(r"\d+", strip.row.text[:100])) > 6 or len(strip.cells()) > 7


def _unstacked(rows: list[Strip]) -> list[list[Strip]]:
    """Boards with no gap between them are each as high as it takes to show every number."""
    if len(rows) < 4:
        return [rows] if rows else []
    height = round(len(set(words_in(rows[:_LINES_TO_JUDGE_BY]))) / max(len(rows[0].cells()), 1))
    is_stacked = 1 < height <= _LINES_TO_JUDGE_BY // 2 and not len(rows) % height
    return in_rows(rows, height) if is_stacked else [rows]


def _check_headings(text: SourceText, heading: Line) -> None:
    columns = (re.findall(r"\d{1,4}", word) for word in split_words(heading.text[:2000]))
    numbers = [list(map(int, column)) for column in columns if column]
    if len(numbers) > 7 and numbers != sorted(numbers):
        problem = "the numbered headings are out of order; put the columns in the cells' order"
        raise text.error(heading, f"{problem}, row by row")


def _ends_in_goal(heading: Line) -> bool:
    """Whether a table's headings call the second of its two boards the goal."""
    roles = [role_of(word) for word in split_words(heading.text[:200]) if role_of(word)]
    return roles == ["start", "goal"] and bool(GOAL_WORD.search(heading.text))
