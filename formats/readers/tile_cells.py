"""Find the cells of one tile board.

    grid = row+, in which a blank may be the hole
    line = [name] [index] cells [cost] [remark], with a square number of cells

A board has each number once, which tells it from the numbers beside it.
"""

import re
from collections import Counter
from math import isqrt

from plywave.common.wording import quote
from plywave.formats.boards import Board, numbers_in
from plywave.formats.prose import is_setting
from plywave.formats.readers.tile_lines import Cell, Strip
from plywave.puzzles.families.tiles.marks import is_a_board, tile_number
from plywave.puzzles.syntax.grids import in_rows, is_square
from plywave.puzzles.syntax.rows import Row

Leads = dict[int, list[int]]  # by a line's count of cells: how many may stand before its board

_LINES_TO_JUDGE_BY = 40


def usual_leads(boards: list[Board[Strip]]) -> Leads:
    """Lines of one length have one layout: that which fits most of them."""
    votes: dict[int, Counter[int]] = {}
    for board in boards[:_LINES_TO_JUDGE_BY]:
        if len(board.parts) == 1:
            words = [cell.word for cell in _core(board.parts[0])[1]]
            votes.setdefault(len(words), Counter()).update(_leads(words))
    return {
        count: [lead for lead in some if some[lead] == max(some.values())]
        for count, some in votes.items()
    }


def rows_of(board: Board[Strip], leads: Leads, width: int = 0) -> tuple[list[Row], str]:
    """The rows, and a name or index before them. `width` is that of a board on one line."""
    sizes = [size for line in board.numbers if len(size := numbers_in(line.text)) == 2]
    for strip in board.parts:
        if is_setting(strip.beside.lstrip(", ")) and "dtype" not in strip.beside:
            raise strip.row.error(f"{quote(strip.beside)} is a setting; give it as an option")
    if len(board.parts) > 1:
        return _from_grid(board.parts), ""
    return _from_line(board.parts[0], leads, sizes[-1][1] if sizes else width)


def is_in_a_table(board: Board[Strip]) -> bool:
    """Whether a board has other columns beside it on its line."""
    [strip, *others] = board.parts
    count = len(strip.cells())
    return not others and (bool(strip.beside) or (count > 9 and not is_square(count)))


def _core(strip: Strip) -> tuple[list[Cell], list[Cell], list[Cell]]:
    """The words before the numbers of a line, those numbers, and the words after them."""
    cells = strip.cells()
    if strip.is_a_list or (is_square(len(cells)) and is_a_board([cell.word for cell in cells])):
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


def _from_line(strip: Strip, usual: Leads, width: int) -> tuple[list[Row], str]:
    before, cells, after = _core(strip)
    remark = strip.row.text[after[0].at :] if after else ""
    if is_setting(remark) or sum(word.isdecimal() for word, _ in after) > 4:
        raise strip.row.error(f"{quote(remark)} is more than a remark on the board", after[0].at)
    if not (width and cells and len(cells) % width == 0):
        width = isqrt(len(cells))
        if not is_square(len(cells)):
            lead = _lead(strip, [cell.word for cell in cells], usual)
            for word, at in cells[:lead] + cells[lead + width * width :]:
                if not re.fullmatch(r"[\w.]*", word):
                    raise strip.row.error(f"{quote(word)} is neither a tile nor a number", at)
            before, cells = before + cells[:lead], cells[lead : lead + width * width]
    label = " ".join(cell.word for cell in before).strip()
    return list(map(strip.of, in_rows(cells, width))), label


def _lead(strip: Strip, words: list[str], usual: Leads) -> int:
    leads = [] if strip.is_a_list else usual.get(len(words)) or _leads(words)
    side = isqrt(len(words))
    if not (leads or strip.is_a_list) and side > 2 and len(words) == side * side + 1:
        windows = [set(words[lead : lead + side * side]) for lead in (0, 1)]
        if not is_a_board(words):  # the one with the fewest mistakes shows the slip
            return int(len(windows[1]) >= len(windows[0]))
    if len(leads) > 1:
        raise strip.row.error(
            f"{quote(words[0])} may be an index, or {quote(words[-1])} a cost; "
            "put the board in brackets"
        )
    if not leads:
        raise strip.row.error(
            f"a board on one line must be square, but {quote(strip.row.text.strip())} has "
            f"{len(words)} numbers; write another shape as a grid, and the hole as 0"
        )
    return leads[0]


def _from_grid(some: list[Strip]) -> list[Row]:
    rows = [strip.cells() for strip in some]
    # Separators may frame the rows, or end all but the last.
    frame = min(next((at for at, cell in enumerate(row) if cell.word), 0) for row in rows)
    rows = [row[frame:] for row in rows]
    if _holes(rows) > 1:
        width = max(1 + max((at for at, c in enumerate(row) if c.word), default=0) for row in rows)
        rows = [row[:width] for row in rows]
    width = max(map(len, rows))
    short = [at for at, row in enumerate(rows) if len(row) < width]
    if len(short) == 1 and len(rows[short[0]]) == width - 1 and not _holes(rows):
        rows[short[0]].insert(_blank_column(some, short[0]), Cell("", 0))
    return [strip.of(row) for strip, row in zip(some, rows, strict=True)]


def _holes(rows: list[list[Cell]]) -> int:
    return sum(tile_number(cell.word) == 0 for row in rows for cell in row)


def _blank_column(some: list[Strip], short: int) -> int:
    """Where the short row lacks a number, if its others line up with the rows around it."""
    lines = (strip.line.text[:2000].expandtabs() for strip in some)
    spans = [[found.span() for found in re.finditer(r"\d+", line)] for line in lines]
    columns = list(zip(*(row for at, row in enumerate(spans) if at != short), strict=False))
    unmatched = [
        at
        for at, column in enumerate(columns)
        if not any(start < b and a < end for start, end in spans[short] for a, b in column)
    ]
    if len(unmatched) != 1:
        problem = f"row {short + 1} lacks a number, but not clearly which; write 0 for it"
        raise some[short].row.error(problem)
    return unmatched[0]
