"""Peg solitaire as a matrix: 1 for a peg, 0 for a hole, and -1 for what is off the board."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from plywave.formats.boards import Board, Grammar, boards_in, check_numbers, split
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.goals import are_named_as_puzzles, with_goals
from plywave.formats.line_kinds import RULED, Kind, kind_of, role_of
from plywave.formats.source_text import Line, SourceText, unwrapped
from plywave.puzzles.syntax.grids import split_items

_MARKS = ("-1", "0", "1")


def resembles(text: SourceText) -> bool:
    boards = split(_lines(text.sample), Grammar(_kinds, joins=_joins))
    rows = [row for board in boards for row in board.rows]
    counts = _cells(rows)
    slips = counts.total() - sum(counts[mark] for mark in _MARKS)
    return len(rows) > 1 and counts["-1"] > 1 and counts["1"] > 1 and slips < 2


def read(text: SourceText) -> Iterator[Entry]:
    boards = boards_in(text, _lines(text.content), Grammar(_kinds, joins=_joins))
    for board in boards:
        if not board.title and len(board.rows) != len(boards[0].rows):
            problem = "these rows may be another board; give it a title, or close the gap above"
            raise text.error(board.rows[0], problem)
    for start, goal in with_goals(text, boards, partial(_may_be_goal, text)):
        yield text.entry(start.rows, partial(_keys, text, start, goal))


def _lines(content: list[Line]) -> list[Line]:
    """The lines less the ruled ones, and less the .0 that a spreadsheet gives a whole number."""
    whole = (line._replace(text=re.sub(r"(?<=\d)\.0\b", "  ", line.text)) for line in content)
    return [line for line in unwrapped(whole) if not RULED.fullmatch(line.text)]


def _kinds(lines: list[Line]) -> list[Kind]:
    return [kind_of(line.text) for line in lines]


def _joins(upper: list[Line], between: list[Line], lower: list[Line]) -> bool:
    """Whether two stretches of rows are one board.

    Rows with no hole among them are no board of their own, unless they are as many as the others.
    """
    have_holes = _cells(upper[:32])["0"] and _cells(lower)["0"]
    return not (have_holes or len(upper) == len(lower) > 1)


def _cells(rows: list[Line]) -> Counter[str]:
    return Counter(cell for row in rows[:200] for cell in split_items(row.text[:200]))


def _may_be_goal(text: SourceText, first: Board, second: Board) -> bool:
    return not are_named_as_puzzles(text, first, second)


def _keys(text: SourceText, start: Board, goal: Board | None) -> Keys:
    check_numbers(text, start, len(start.rows), len(split_items(start.rows[0].text)))
    keys = {"kind": "peg", **name_key("" if role_of(start.title) else start.title)}
    boards = {"board": start, "goal": goal}
    return keys | {key: list(map(text.row, board.rows)) for key, board in boards.items() if board}
