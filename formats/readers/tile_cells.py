"""Find the cells of one tile board.

    grid = row+, in which a blank may be the hole
    line = [name] [index] cells [cost] [remark], with a square number of cells

A board has each number once, which tells it from the numbers beside it.
"""

import re
from collections import Counter
from math import isqrt

from plywave.common.wording import quote
from plywave.formats.boards import Board
from plywave.formats.line_kinds import is_setting, numbers_in
from plywave.formats.readers.tile_lines import LONGEST, Cell, cells_in
from plywave.formats.source_text import SourceText
from plywave.puzzles.families.tiles.marks import is_a_board, tile_number
from plywave.puzzles.syntax.grids import in_rows, is_square
from plywave.puzzles.syntax.rows import Row

Leads = dict[int, list[int]]  # by a line's count of cells: how many may stand before its board

_LINES_TO_JUDGE_BY = 40


def usual_leads(boards: list[Board]) -> Leads:
    """For each length of line, how many words stand before the board in most of those lines."""
    votes: dict[int, Counter[int]] = {}
    for board in boards[:_LINES_TO_JUDGE_BY]:
        if len(board.rows) == 1:
            words = [cell.word for cell in _core(board.rows[0].text)[1]]
            votes.setdefault(len(words), Counter()).update(_leads(words))
    return {
        count: [lead for lead in some if some[lead] == max(some.values())]
        for count, some in votes.items()
    }


def rows_of(text: SourceText, board: Board, leads: Leads, width: int = 0) -> tuple[list[Row], str]:
    """The rows, and a name or index before them. `width` is that of a board on one line."""
    rows = list(map(text.row, board.rows))
    for row in rows:
        if len(row.text) > LONGEST:
            raise row.error(f"this is too long for a board; the limit is {LONGEST:,} characters")
    if len(rows) > 1:
        return _from_grid(rows), ""
    sizes = [size for line in board.numbers if len(size := numbers_in(line.text)) == 2]
    return _from_line(rows[0], leads, sizes[-1][1] if sizes else width)


def _of_cells(row: Row, cells: list[Cell]) -> Row:
    """A row of just these cells, in which each still points to its place in the file."""
    text = " ".join([cell.word or "0" for cell in cells])
    return row.rewritten(text, lambda at: cells[text.count(" ", 0, at)].at)


def _is_a_list(line: str) -> bool:
    """Whether brackets or quotes hold the whole line, so that each of its cells is a tile."""
    return line[0] + line[-1] in ("[]", "()", "{}", '""', "''") and line.count(line[0]) < 3


def _core(line: str) -> tuple[list[Cell], list[Cell], list[Cell]]:
    """The words before the numbers of a line, those numbers, and the words after them."""
    cells = list(cells_in(line))
    if _is_a_list(line) or (is_square(len(cells)) and is_a_board([cell.word for cell in cells])):
        return [], cells, []
    is_word = [
        len(word) > 1 and tile_number(word) is None and word[0].isalpha() for word, _ in cells
    ]
    start = is_word.index(False) if False in is_word else 0
    end = is_word.index(True, start) if True in is_word[start:] else len(cells)
    filled = [at for at in range(start, end) if cells[at].word]
    if filled and filled[-1] < end - 1:  # empty columns, of which the first may be the hole
        end = filled[-1] + (1 if _holes([cells[start : filled[-1] + 1]]) else 2)
    return cells[:start], cells[start:end], cells[end:]


def _leads(words: list[str]) -> list[int]:
    """For each way to find a square board among the words, how many stand before it."""
    side = isqrt(len(words))
    size, extra = side * side, len(words) - side * side
    if not 3 <= side <= 16 or extra > side:
        return []
    leads = [lead for lead in range(extra + 1) if is_a_board(words[lead : lead + size])]
    # Twelve different tiles are a board of another shape, not one of nine with three remarks.
    return [lead for lead in leads if lead == extra == 1] if extra and is_a_board(words) else leads


def _from_line(row: Row, usual: Leads, width: int) -> tuple[list[Row], str]:
    before, cells, after = _core(row.text)
    remark = row.text[after[0].at :] if after else ""
    if is_setting(remark) or sum(word.isdecimal() for word, _ in after) > 4:
        raise row.error(f"{quote(remark)} is more than a remark on the board", after[0].at)
    if not (width and cells and len(cells) % width == 0):
        width = isqrt(len(cells))
        if not is_square(len(cells)):
            lead = _lead(row, [cell.word for cell in cells], usual)
            for word, at in cells[:lead] + cells[lead + width * width :]:
                if not re.fullmatch(r"[\w.]*", word):
                    raise row.error(f"{quote(word)} is neither a tile nor a number", at)
            before, cells = before + cells[:lead], cells[lead : lead + width * width]
    label = " ".join(cell.word for cell in before).strip()
    return [_of_cells(row, some) for some in in_rows(cells, width or 1)], label


def _lead(row: Row, words: list[str], usual: Leads) -> int:
    leads = [] if _is_a_list(row.text) else usual.get(len(words)) or _leads(words)
    side = isqrt(len(words))
    if not (leads or _is_a_list(row.text)) and side > 2 and len(words) == side * side + 1:
        windows = [set(words[lead : lead + side * side]) for lead in (0, 1)]
        if not is_a_board(words):  # the one with the fewest mistakes shows the slip
            return int(len(windows[1]) >= len(windows[0]))
    if len(leads) > 1:
        raise row.error(
            f"{quote(words[0])} may be an index, or {quote(words[-1])} a cost; "
            "put the board in brackets"
        )
    if not leads:
        raise row.error(
            f"a board on one line must be square, but {quote(row.text.strip())} has "
            f"{len(words)} numbers; write another shape as a grid, and the hole as 0"
        )
    return leads[0]


def _from_grid(some: list[Row]) -> list[Row]:
    rows = [list(cells_in(row.text)) for row in some]
    # Separators may frame the rows, or end all but the last.
    frame = min(next((at for at, cell in enumerate(row) if cell.word), 0) for row in rows)
    rows = [row[frame:] for row in rows]
    if _holes(rows) > 1:
        width = max(1 + max((at for at, c in enumerate(row) if c.word), default=0) for row in rows)
        rows = [row[:width] for row in rows]
    width = max(map(len, rows))
    short = [at for at, row in enumerate(rows) if len(row) < width]
    is_drawn = some[0].place != some[1].place and not _is_a_list(some[0].text)
    may_lack_the_hole = is_drawn and not _holes(rows)
    if may_lack_the_hole and len(short) == 1 and len(rows[short[0]]) == width - 1:
        rows[short[0]].insert(_blank_column(some, short[0]), Cell("", 0))
    return [_of_cells(row, cells) for row, cells in zip(some, rows, strict=True)]


def _holes(rows: list[list[Cell]]) -> int:
    return sum(tile_number(cell.word) == 0 for row in rows for cell in row)


def _blank_column(some: list[Row], short: int) -> int:
    """Where the short row lacks a number, if its others line up with the rows around it."""
    lines = (row.text.expandtabs() for row in some)
    spans = [[found.span() for found in re.finditer(r"\d+", line)] for line in lines]
    columns = list(zip(*(row for at, row in enumerate(spans) if at != short), strict=False))
    unmatched = [
        at
        for at, column in enumerate(columns)
        if not any(start < b and a < end for start, end in spans[short] for a, b in column)
    ]
    if len(unmatched) != 1:
        problem = f"row {short + 1} lacks a number, but not clearly which; write 0 for it"
        raise some[short].error(problem)
    return unmatched[0]
