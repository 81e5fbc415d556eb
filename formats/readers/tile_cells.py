"""Tell the cells of one tile board from what stands around them: an index, a size or a remark."""

import re
from math import isqrt
from typing import NamedTuple

from plywave.common.wording import quote
from plywave.formats.readers.accounting import ignored
from plywave.formats.readers.tile_strips import Cell, Strip, is_square
from plywave.puzzles.families.tiles.marks import is_a_board, tile_number
from plywave.puzzles.syntax.grids import in_rows
from plywave.puzzles.syntax.rows import Row

_PACKED = re.compile(r"[\d._*xXbB-]+")  # cells of one character, with nothing between them
_DELIMITED = re.compile(r"""\[[^][]*\]|\([^()]*\)|"[^"]*"|'[^']*'""")
_SIZE = re.compile(r"\s*([1-9][0-9]?)(?:(?:[\s,;]+|[xX\xd7])([1-9][0-9]?))?[\s,;]*")
_BESIDE = "What stands beside a board on its line, such as a known cost, was ignored."
_INDEX_OR_COST = (
    "The first number was read as an index; if the last is a cost, put the board in brackets."
)


class Parsed(NamedTuple):
    rows: list[Row]
    label: str = ""  # a name or an index before the board
    note: str = ""


def parse(strips: list[Strip], usual_lead: int | None = None, width: int = 0) -> Parsed:
    """`usual_lead` is how many numbers stand before the board in most lines of the file.

    `width` is that of a board on one line, if it is known.
    """
    first, *others = strips
    if not others:
        return _from_line(first, usual_lead, width)
    if not (size := _stated_size(strips)):
        return _from_grid(strips)
    if len(others) > 1:
        parsed = _from_grid(others)
    else:
        parsed = _from_line(others[0], None, size[1] if len(size) == 2 else 0)
    height, width = len(parsed.rows), len(parsed.rows[0].text.split())
    if size in ([height, width], [width, height], [width], [height * width - 1], [height * width]):
        return parsed
    if len(size) == 2:
        raise first.row.error(f"this gives the size, but the board has {height} rows of {width}")
    return parsed._replace(note=ignored(first.lines))


def words_in(strips: list[Strip]) -> list[str]:
    return [cell.word for strip in strips for cell in _unpacked(strip.cells())]


def leads_in(strip: Strip) -> list[int]:
    """For each way to find a square board in the strip, how many numbers stand before it."""
    return _leads([cell.word for cell in _core(strip)[1]])


def size_in(strip: Strip) -> list[int]:
    """The one or two numbers of a line that may give a board's size, as in textbooks."""
    found = _SIZE.fullmatch(strip.lines[0][1])
    return [int(number) for number in found.groups() if number] if found else []


def _stated_size(strips: list[Strip]) -> list[int]:
    if not size_in(strips[0]) or is_a_board(words_in(strips)):
        return []
    is_a_row = len(words_in(strips[:1])) == len(words_in(strips[1:2]))
    if is_a_row and not (len(strips) > 2 and is_a_board(words_in(strips[1:]))):
        return []
    return size_in(strips[0])


def _leads(words: list[str]) -> list[int]:
    side = isqrt(len(words))
    size, extra = side * side, len(words) - side * side
    if side < 3 or extra > side:
        return []
    leads = [lead for lead in range(extra + 1) if is_a_board(words[lead : lead + size])]
    # Twelve different tiles are a board of another shape, not one of nine with three remarks.
    return [lead for lead in leads if lead == extra == 1] if extra and is_a_board(words) else leads


def _core(strip: Strip) -> tuple[list[Cell], list[Cell], list[Cell]]:
    """The cells before the run of tiles in a line, those of the run, and those after it."""
    cells = strip.cells()
    is_tile = [tile_number(cell.word) is not None for cell in cells]
    if len(cells) == 1:
        return [], _unpacked(cells), []
    if [len(cell.word) for cell in cells[-3:]] == [3] * 3 and not any(is_tile[:-3]):
        return cells[:-3], [one for cell in cells[-3:] for one in _unpacked([cell])], []
    packed = [n for n, cell in enumerate(cells) if len(cell.word) == 9 and len(set(cell.word)) > 7]
    if len(packed) == 1 and len(cells) < 9 and _PACKED.fullmatch(cells[at := packed[0]].word):
        return cells[:at], _unpacked(cells[at : at + 1]), cells[at + 1 :]
    spans = (found.span() for found in _DELIMITED.finditer(strip.row.text))
    inside = ([n for n, cell in enumerate(cells) if a <= cell.at < b] for a, b in spans)
    lists = [one for one in inside if len(one) > 3 and is_tile[one[0]]]
    if len(lists) == 1:
        start, end = lists[0][0], lists[0][-1] + 1
    elif True not in is_tile or (is_square(len(cells)) and is_tile.count(False) < 2):
        start, end = 0, len(cells)
    else:
        start = is_tile.index(True)
        prose = (n for n in range(start, len(cells)) if not is_tile[n] and cells[n].word[1:])
        end = next(prose, len(cells))
    return cells[:start], cells[start:end], cells[end:]


def _from_line(strip: Strip, usual_lead: int | None, width: int) -> Parsed:
    before, cells, after = _core(strip)
    side, note = isqrt(len(cells)), ""
    if width and cells and len(cells) % width == 0:
        side = width
    elif not is_square(len(cells)):
        leads = _leads([cell.word for cell in cells])
        if usual_lead is not None and side > 2 and usual_lead <= len(cells) - side * side <= side:
            leads = [usual_lead] if usual_lead in leads or not leads else leads
        elif not leads and side > 2 and len(cells) == side * side + 1:
            leads = [1 if cells[-1].word else 0]
        if not leads:
            raise strip.row.error(
                f"a board on one line must be square, but {quote(strip.row.text.strip())} has "
                f"{len(cells)} numbers; write another shape as a grid, and the hole as 0"
            )
        lead = 1 if 1 in leads else leads[0]
        note, end = _INDEX_OR_COST if len(leads) > 1 else "", lead + side * side
        before, cells, after = before + cells[:lead], cells[lead:end], cells[end:] + after
    if any(cell.word for cell in after):
        note = note or _BESIDE
    label = " ".join(cell.word for cell in before).strip()
    return Parsed(list(map(strip.of, in_rows(cells, side))), label, note)


def _from_grid(strips: list[Strip]) -> Parsed:
    rows = [strip.cells() for strip in strips]
    if all(len(row) == 1 for row in rows):
        rows = list(map(_unpacked, rows))
    # Separators may frame the rows, or end all but the last.
    while all(row and not row[0].word for row in rows):
        rows = [row[1:] for row in rows]
    while _holes(rows) > 1 and all(row and not row[-1].word for row in rows[:-1]):
        width = len(rows[0]) - 1
        rows = [row if any(cell.word for cell in row[width:]) else row[:width] for row in rows]
    width = max(map(len, rows))
    short = [at for at, row in enumerate(rows) if len(row) < width]
    if len(short) == 1 and len(rows[short[0]]) == width - 1 and not _holes(rows):
        rows[short[0]].insert(_blank_column(strips, short[0]), Cell("", 0))
    return Parsed([strip.of(row) for strip, row in zip(strips, rows, strict=True)])


def _unpacked(cells: list[Cell]) -> list[Cell]:
    """A row that is one word has a cell for each character."""
    if len(cells) != 1:
        return cells
    return [Cell(mark, at) for at, mark in enumerate(cells[0].word, cells[0].at)]


def _holes(rows: list[list[Cell]]) -> int:
    return sum(tile_number(cell.word) == 0 for row in rows for cell in row)


def _blank_column(strips: list[Strip], short: int) -> int:
    """Where the short row lacks a number, if its others line up with the rows around it."""
    lines = (strip.lines[0][1].expandtabs() for strip in strips)
    spans = [[found.span() for found in re.finditer(r"\d+", line)] for line in lines]
    columns = list(zip(*(row for at, row in enumerate(spans) if at != short), strict=False))
    unmatched = [
        at
        for at, column in enumerate(columns)
        if not any(start < b and a < end for start, end in spans[short] for a, b in column)
    ]
    if len(unmatched) != 1:
        problem = f"row {short + 1} lacks a number, but not clearly which; write 0 for it"
        raise strips[short].row.error(problem)
    return unmatched[0]
