"""Gather the strips of a text of tiles into boards."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from plywave.formats.entries import Line, SourceText, text_of
from plywave.formats.readers.tile_cells import leads_in, size_in, words_in
from plywave.formats.readers.tile_labels import role_of
from plywave.formats.readers.tile_strips import Strip, strips
from plywave.puzzles.families.tiles.marks import is_a_board
from plywave.puzzles.syntax.grids import in_rows

_STRIPS_TO_JUDGE_BY = 40
_MOST_ROWS = 256
_ROOM_FOR_A_BOARD = re.compile(r"[^\s,]{9}|\b(\w+\W+){7}\w|\S{3}\W\S{3}\W\S{3}")
_MANY_CELLS = re.compile(r"\d{7}|\b(\d+\D+){6}\d")


class Board(NamedTuple):
    title: Line | None
    strips: list[Strip]
    usual_lead: int | None  # how many numbers stand before the board in most lines of the file

    def name(self) -> str:
        label, title = self.strips[0].label, text_of(self.title)
        return title if title and (not label or label.isdecimal()) else label

    def role(self) -> str | None:
        return role_of(self.name())

    def lines(self) -> list[Line]:
        return list(dict.fromkeys(line for strip in self.strips for line in strip.lines))


class _Layout:
    """What the first strips of a file tell about all of them."""

    def __init__(self, found: list[Strip]) -> None:
        sample = found[:_STRIPS_TO_JUDGE_BY]
        self._is_one_grid = len(sample) > 1 and is_a_board(words_in(sample))
        leads = list(map(leads_in, sample))
        self._is_a_list = 2 * sum(map(bool, leads)) >= len(sample)
        votes = Counter(lead for some in leads for lead in some).most_common(2)
        is_clear = len(sample) > 1 and votes and (len(votes) == 1 or votes[0][1] > votes[1][1])
        self.usual_lead = votes[0][0] if is_clear else None
        self._row_spacing = min((b.line - a.line for a, b in pairwise(found)), default=0)

    def is_whole(self, strip: Strip) -> bool:
        """In a list of boards a long line is one too, even if it has a mistake."""
        text = strip.row.text
        if self._is_one_grid or not _ROOM_FOR_A_BOARD.search(text[:2000]):
            return False
        return bool((self._is_a_list and _MANY_CELLS.search(text[:2000])) or leads_in(strip))

    def parts(self, rows: list[Strip], strip: Strip, is_whole: bool) -> bool:
        """Whether a strip begins another board. A gap must be wider than that between rows."""
        if len(rows[-1].row.text.strip()) == len(strip.row.text.strip()) == 2:
            return strip.line > rows[-1].line + self._row_spacing  # rows of two digits, not sizes
        if size_in(strip) and not self._is_one_grid:
            grid = rows[1:] if size_in(rows[0]) else rows
            if len(grid) <= _MOST_ROWS and len(words_in(grid[:1])) != 2:
                boards = (words_in(grid), words_in(rows))
                is_complete = any(len(words) > 3 and is_a_board(words) for words in boards)
                return is_complete if grid else len(size_in(rows[0])) == 1
        if len(rows) == 1 and size_in(rows[0]) and not strip.label:
            return False
        if is_whole or strip.opens:
            return True
        if len(rows) < 2 or strip.line - rows[-1].lines[-1][0] <= max(self._row_spacing, 1):
            return False
        grid = rows[1:] if size_in(rows[0]) and len(words_in(rows[-1:])) > 2 else rows
        if len(grid) >= len(words_in(grid[:1])):
            return True
        words = words_in(grid[:_MOST_ROWS])
        return is_a_board(words) or is_a_board([*words, ""])


def boards_in(text: SourceText, lines: list[Line]) -> Iterator[Board]:
    items = list(strips(text, lines))
    layout = _Layout([item for item in items if isinstance(item, Strip)])
    title, rows = None, list[Strip]()
    for item, following in pairwise([*items, (0, "")]):
        if not isinstance(item, Strip):
            if re.search(r"\w", item[1]):  # a title, not a rule or a frame
                yield from _unstacked(Board(title, rows, None))
                if rows or not title or role_of(item[1]):
                    title = item
                rows = []
            continue
        is_whole = layout.is_whole(item)
        if rows and layout.parts(rows, item, is_whole):
            yield from _unstacked(Board(title, rows, None))
            title, rows = None, []
        rows.append(item)
        if is_whole:
            heads_a_list = isinstance(following, Strip) and not (title and role_of(title[1]))
            yield Board(None if heads_a_list else title, rows, layout.usual_lead)
            title, rows = None, []
    yield from _unstacked(Board(title, rows, None))


def _unstacked(board: Board) -> Iterator[Board]:
    """The board, if it has rows; or each of some square boards with no gap between them."""
    side, height = len(words_in(board.strips[:1])), len(board.strips)
    if (
        2 < side < height
        and not height % side
        and is_a_board(words_in(board.strips[:side]))
        and not is_a_board(words_in(board.strips[:_MOST_ROWS]))
    ):
        for number, rows in enumerate(in_rows(board.strips, side)):
            yield Board(None if number else board.title, rows, None)
    elif height > 1 or (height and len(size_in(board.strips[0])) != 1):  # a lone number is none
        yield board
