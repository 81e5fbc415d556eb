"""Tiles as numbers: grids, lists in brackets, or a square board to a line; and their goals."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from plywave.formats.boards import (
    BOARD_NAME,
    GOAL_WORD,
    Board,
    check_numbers,
    has_own_title,
    role_of,
    with_goals,
    without_counts,
)
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.prose import is_setting
from plywave.formats.readers.tile_boards import boards_in, words_in
from plywave.formats.readers.tile_cells import Leads, is_in_a_table, rows_of, usual_leads
from plywave.formats.readers.tile_lines import Strip
from plywave.formats.source_text import SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.tiles.marks import is_a_board, tile_number, tile_numbers, usual_goals
from plywave.puzzles.syntax.rows import Row

_A_GROUP = re.compile(r"(Group\w*|Permutation|PermList|Cycles)\s?[(\[]\s*[\w(\[{]*[\w\s]*[,()\[]")
_BOARDS_TO_JUDGE_BY, _LINES_TO_JUDGE_BY = 4, 40


def resembles(text: SourceText) -> bool:
    """Tiles all differ, where a block repeats its number."""
    if not text.sample or any(
        _A_GROUP.search(line[:200]) and "1" in line for _, line in text.sample
    ):
        return False
    is_a_list = text.sample[0].text.rstrip().endswith(("[", "("))  # with a number to a line
    sample = text.content[:2000] if is_a_list else text.sample[:_LINES_TO_JUDGE_BY]
    sample = [line for line in sample if not is_setting(line.text)]
    try:
        boards = list(islice(boards_in(text, sample), _BOARDS_TO_JUDGE_BY))
    except PuzzleError:
        numbers = re.findall(r"\b\d{1,2}\b", " ".join(line.text[:2000] for line in sample))
        return set(numbers) >= set("012345")
    return any(_is_like_tiles(board, len(boards)) for board in boards if board.lines)


def read(text: SourceText) -> Iterator[Entry]:
    boards = list(boards_in(text, text.content))
    for board in boards if boards[1:] else ():
        is_short = len(board.parts) == 1 and len(board.lines[0].text) < 40
        words = words_in(board.parts) if is_short else []
        if not board.lines or (0 < len(words) < 7 and not (words[3:] and is_a_board(words))):
            raise text.leftover((board.lines or board.numbers)[0])
    boards = without_counts([board for board in boards if board.lines])
    leads = usual_leads(boards)
    for start, goal in with_goals(text, boards, partial(_may_be_goal, text, leads)):
        yield text.entry(start.lines, partial(_keys, text, leads, start, goal))


def _is_like_tiles(board: Board[Strip], among: int) -> bool:
    words = _words(board, {})
    tiles = [word for word in words if len(word) < 5 and tile_number(word) is not None]
    if len(words) < 4 or 4 * len(tiles) < 3 * len(words) or 4 * len(set(tiles)) < 3 * len(words):
        return False
    # Cycles and lists of images have no hole, and a short list among others is a generator.
    label = board.parts[0].label
    has_a_free_name = label.isidentifier() and not BOARD_NAME.search(label)
    if 0 not in map(tile_number, tiles) and (has_a_free_name or "(" in board.lines[0].text):
        return False
    is_short = len(board.parts) == 1 and len(words) < 7 and not role_of(board.title)
    return not (is_short and (among > 1 or label))


def _words(board: Board[Strip], leads: Leads) -> list[str]:
    """A board's cells, as well as they can be told even if it has a mistake."""
    with suppress(PuzzleError):
        return [word for row in rows_of(board, leads)[0] for word in row.text.split()]
    return words_in(board.parts)


def _may_be_goal(text: SourceText, leads: Leads, first: Board[Strip], second: Board[Strip]) -> bool:
    """Boards of one size may, unless they are named or listed as puzzles and are no usual goal."""
    start, goal = (tuple(tile_numbers(_words(board, leads))) for board in (first, second))
    if len(start) != len(goal) and all(len(set(x) - {None}) == len(x) for x in (start, goal)):
        return abs(len(start) - len(goal)) == 1  # one of them has lost a tile
    width = len(first.parts[0].cells()) if first.parts[1:] else round(len(goal) ** 0.5)
    is_usual = (
        width
        and len(goal) <= 256
        and len(goal) % width == 0
        and goal in usual_goals(len(goal), width).values()
    )
    if is_usual or first.lines == second.lines or GOAL_WORD.search(second.lines[0].text):
        return True
    return not (
        has_own_title(text, first, second) or (is_in_a_table(first) and is_in_a_table(second))
    )


def _rows(
    text: SourceText, leads: Leads, board: Board[Strip], width: int = 0
) -> tuple[list[Row], str]:
    rows, label = rows_of(board, leads, width)
    height, width = len(rows), max(len(row.text.split()) for row in rows)
    if all(len(row.text.split()) == width for row in rows):
        check_numbers(text, board, height, width, [height * width - 1, height * width])
    return rows, label


def _keys(text: SourceText, leads: Leads, start: Board[Strip], goal: Board[Strip] | None) -> Keys:
    rows, label = _rows(text, leads, start)
    name = start.title or label
    if name.isdecimal():
        name = f"Tiles {len(rows[0].text.split())}x{len(rows)}, number {name}"
    keys = {"kind": "tiles", **name_key("" if role_of(name) else name), "board": rows}
    return keys | ({"goal": _rows(text, leads, goal, len(rows[0].text.split()))[0]} if goal else {})
