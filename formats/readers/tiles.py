"""Tiles as numbers: grids, lists in brackets, or a square board to a line; and their goals."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from math import isqrt

from plywave.formats.boards import Board, boards_in, check_numbers, split
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.goals import GOAL_WORD, are_named_as_puzzles, with_goals
from plywave.formats.line_kinds import BOARD_NAME, Kind, role_of
from plywave.formats.readers.tile_cells import Leads, rows_of, usual_leads
from plywave.formats.readers.tile_lines import GRAMMAR, cells_in, taken_apart, words_in
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.tiles.marks import tile_number, tile_numbers, usual_goals
from plywave.puzzles.syntax.grids import split_words
from plywave.puzzles.syntax.rows import Row

_A_GROUP = re.compile(r"(Group\w*|Permutation|PermList|Cycles)\s?[(\[]\s*[\w(\[{]*[\w\s]*[,()\[]")
_BOARDS_TO_JUDGE_BY, _LINES_TO_JUDGE_BY = 8, 40


def resembles(text: SourceText) -> bool:
    if any(_A_GROUP.search(line.text[:200]) and "1" in line.text for line in text.sample):
        return False
    is_a_list = any(line.text.rstrip().endswith(("[", "(")) for line in text.sample[:3])
    sample = text.content[: 2000 if is_a_list else _LINES_TO_JUDGE_BY]
    found = islice(split(taken_apart(sample), GRAMMAR), _BOARDS_TO_JUDGE_BY)
    boards = [board for board in found if board.rows]
    return any(_is_like_tiles(text, board, len(boards)) for board in boards)


def read(text: SourceText) -> Iterator[Entry]:
    lines = taken_apart(text.content)
    boards = boards_in(text, lines, GRAMMAR)
    for line in lines[:_LINES_TO_JUDGE_BY]:
        _check_headings(text, line)
    leads = usual_leads(boards)
    for start, goal in with_goals(text, boards, partial(_may_be_goal, text, leads)):
        yield text.entry(start.rows, partial(_keys, text, leads, start, goal))


def _is_like_tiles(text: SourceText, board: Board, among: int) -> bool:
    """Whether a board's numbers nearly all differ, as tiles do. A block repeats its number."""
    words = _words(text, board, {})
    tiles = [word for word in words if len(word) < 5 and tile_number(word) is not None]
    if len(words) < 4 or 4 * len(tiles) < 3 * len(words) or 4 * len(set(tiles)) < 3 * len(words):
        return False
    # Cycles and lists of images have no hole, and a short list among others is a generator.
    name = board.title if any(line.number == board.top for line in board.titles) else ""
    has_a_free_name = name.isidentifier() and not BOARD_NAME.search(name)
    is_a_line, has_a_hole = len(board.rows) == 1, 0 in map(tile_number, tiles)
    is_a_cycle = "(" in board.rows[0].text and not (is_a_line and among == 1)  # alone, it is either
    if not has_a_hole and (has_a_free_name or is_a_cycle):
        return False
    is_short = is_a_line and len(words) < 7 and not role_of(board.title)
    return not (is_short and (among > 1 or name or not (has_a_hole or board.numbers)))


def _check_headings(text: SourceText, line: Line) -> None:
    """Refuse a table with a column for each cell, if its headings are not in the cells' order."""
    if GRAMMAR.kinds([line]) != [Kind.TITLE]:
        return
    columns = (re.findall(r"\d{1,4}", word) for word in split_words(line.text[:2000]))
    numbers = [list(map(int, column)) for column in columns if column]
    if len(numbers) > 7 and numbers != sorted(numbers):
        problem = "the numbered headings are out of order; put the columns in the cells' order"
        raise text.error(line, f"{problem}, row by row")


def _words(text: SourceText, board: Board, leads: Leads) -> list[str]:
    """A board's cells, as well as they can be told even if it has a mistake."""
    with suppress(PuzzleError):
        return [word for row in rows_of(text, board, leads)[0] for word in row.text.split()]
    return words_in(board.rows)


def _may_be_goal(text: SourceText, leads: Leads, first: Board, second: Board) -> bool:
    """Whether the second board could be the first's goal.

    One of the same size could, unless the two are named or listed as puzzles and it is no usual
    goal.
    """
    words = [_words(text, board, leads) for board in (first, second)]
    start, goal = (tuple(tile_numbers(some)) for some in words)
    if len(start) != len(goal) and all(len(set(x) - {None}) == len(x) for x in (start, goal)):
        return abs(len(start) - len(goal)) == 1  # one of them has lost a tile
    width = len(cells_in(first.rows[0].text)) if first.rows[1:] else isqrt(len(goal))
    fills_rows = 0 < width <= len(goal) <= 256 and len(goal) % width == 0
    if first.top == second.top or (fills_rows and goal in usual_goals(len(goal), width).values()):
        return True
    are_in_a_table = all(map(partial(_has_other_columns, text), (first, second), words))
    return not (are_in_a_table or are_named_as_puzzles(text, first, second))


def _has_other_columns(text: SourceText, board: Board, words: list[str]) -> bool:
    """Whether a board's line has more, such as an index, a known cost or an empty column."""
    row, line = board.rows[0], text.lines[board.rows[0].number - 1]
    before, after = line[: row.column], line[row.column + len(row.text) :]
    has_more = len(cells_in(row.text)) > len(words) or re.search(r"\w", after) or "," in before
    is_indexed = re.match(r"\W*\d", before)
    return len(board.rows) == 1 and bool(has_more or is_indexed) and not GOAL_WORD.search(line)


def _rows(text: SourceText, leads: Leads, board: Board, width: int = 0) -> tuple[list[Row], str]:
    rows, label = rows_of(text, board, leads, width)
    height, width = len(rows), max(len(row.text.split()) for row in rows)
    if all(len(row.text.split()) == width for row in rows):
        check_numbers(text, board, height, width, [height * width - 1, height * width])
    return rows, label


def _keys(text: SourceText, leads: Leads, start: Board, goal: Board | None) -> Keys:
    rows, label = _rows(text, leads, start)
    name, width = start.title or label, len(rows[0].text.split())
    if name.isdecimal():
        name = f"Tiles {width}x{len(rows)}, number {name}"
    keys = {"kind": "tiles", **name_key("" if role_of(name) else name), "board": rows}
    return keys | ({"goal": _rows(text, leads, goal, width)[0]} if goal else {})
