"""Tiles as numbers: grids, lists in brackets, or a square board to a line; and their goals."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import compress, islice

from plywave.formats.entries import (
    Entry,
    Keys,
    Likeness,
    Line,
    SourceText,
    name_key,
    note_key,
)
from plywave.formats.readers.statements import A_GROUP
from plywave.formats.readers.tile_boards import Board, boards_in
from plywave.formats.readers.tile_cells import parse, words_in
from plywave.formats.readers.tile_comments import rows_among_comments
from plywave.formats.readers.tile_labels import role_of
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.tiles.marks import tile_number, tile_numbers

_BOARDS_TO_JUDGE_BY = 4
_LINES_TO_JUDGE_BY = 40
_GOAL_WORD = re.compile("goal|target", re.IGNORECASE)
_GOAL_COMMENT = re.compile(r"[#;/%]+ *((goal|target)( state| board)?):?\s*", re.IGNORECASE)
_SPIRAL = [1, 2, 3, 8, 0, 4, 7, 6, 5]  # the goal of many textbooks
_LOOKS_LIKE_A_GOAL = (
    "The {} board looks like a goal, but was read as a puzzle of its own; "
    "to make it the other's goal, write the line 'Goal' above it."
)


def likeness(text: SourceText) -> Likeness:
    """Tiles all differ, where a block of Klotski repeats its number."""
    found = Likeness.NONE
    if any(A_GROUP.search(line) for _, line in text.sample):
        return found
    for board in islice(boards_in(text, _sample(text)), _BOARDS_TO_JUDGE_BY):
        words = _words(board)
        tiles = [word for word in words if len(word) < 5 and tile_number(word) is not None]
        if len(words) < 4 or 4 * len(tiles) < 3 * len(words) or 2 * len(set(tiles)) < len(words):
            continue
        differ = 5 * len(set(tiles)) > 4 * len(words) - 2
        # Among other lines, a short one is more likely a generator or a row of blocks.
        is_short = len(board.strips) == 1 and len(words) < 7 and not board.role()
        is_short &= len(text.sample) > 1 + bool(board.title) or bool(board.strips[0].label)
        # Cycles count from 1 too.
        lacks_a_hole = 0 not in map(tile_number, tiles)
        is_cycles = lacks_a_hole and (len(words) < 6 or "(" in board.lines()[0][1])
        is_likely = differ and not (is_short or is_cycles)
        found = max(found, Likeness.LIKELY if is_likely else Likeness.FAINT)
    return found


def read(text: SourceText) -> Iterator[Entry]:
    comments = (
        (n, found[1]) for n, line in text.numbered if (found := _GOAL_COMMENT.fullmatch(line))
    )
    boards = list(boards_in(text, sorted([*text.content, *comments, *rows_among_comments(text)])))
    # Among many boards, "Final" or "END" is more likely a title, unless one is headed "Start".
    is_strict = len(boards) > 2 and not any(board.role() == "start" for board in boards)
    is_goal = [
        board.role() == "goal" and bool(_GOAL_WORD.search(board.name()) or not is_strict)
        for board in boards
    ]
    goals = list(compress(boards, is_goal))
    starts = [board for board, flag in zip(boards, is_goal, strict=True) if not flag]
    if not (goals and starts):
        note = _goal_in_disguise(boards)
        yield from (_entry(text, board, None).noted(note) for board in boards)
    elif len(goals) == 1 < len(starts):
        note = f"The board in line {goals[0].strips[0].line} is the goal of all others."
        yield from (_entry(text, start, goals[0]).noted(note) for start in starts)
    elif len(goals) == len(starts) and len(set(is_goal[::2])) == 1:
        yield from map(partial(_entry, text), starts, goals)
    else:
        problem = "a second goal; give one goal for all boards, or one beside each"
        raise PuzzleError.at(text.place(goals[1].strips[0].line), problem)


def _entry(text: SourceText, start: Board, goal: Board | None) -> Entry:
    lines = start.lines() + (goal.lines() if goal else [])
    return text.entry(lines, partial(_keys, start, goal), start.title)


def _keys(start: Board, goal: Board | None) -> Keys:
    rows, label, note = parse(start.strips, start.usual_lead)
    name = start.name() or label
    if name.isdecimal():
        name = f"Tiles {len(rows)}x{len(rows)}, number {name}"
    keys = {"kind": "tiles", **name_key("" if role_of(name) else name), "board": rows}
    if not goal:
        return keys | note_key(note)
    if goal.strips[0].line == start.strips[0].line:
        note = "The second board on a line was read as the goal of the first."
    wanted = parse(goal.strips, width=len(rows[0].text.split()))
    return keys | {"goal": wanted.rows} | note_key(note or wanted.note)


def _sample(text: SourceText) -> list[Line]:
    """A list with one number to a line needs more lines than any other form."""
    is_a_list = text.sample and text.sample[0][1].rstrip().endswith(("[", "("))
    if is_a_list:
        return text.content[:2000]
    return sorted([*text.sample, *rows_among_comments(text, 200)])[:_LINES_TO_JUDGE_BY]


def _words(board: Board) -> list[str]:
    """A board's cells, as well as they can be told even if it has a mistake."""
    try:
        return [w for row in parse(board.strips, board.usual_lead).rows for w in row.text.split()]
    except PuzzleError:
        return words_in(board.strips)


def _goal_in_disguise(boards: list[Board]) -> str:
    """A note, if one of just two boards has its tiles in order or is called a goal."""
    if len(boards) != 2:
        return ""
    for which, board in (("second", boards[1]), ("first", boards[0])):
        tiles = tile_numbers(_words(board))
        usual = ([*range(1, len(tiles)), 0], [*range(len(tiles))], _SPIRAL)
        if tiles in usual or _GOAL_WORD.search(board.name()):
            return _LOOKS_LIKE_A_GOAL.format(which)
    return ""
