"""Gather strips of tiles into boards, and find the cells of each.

    board = [size] (row+ | [name] [index] cells [cost] [remark])

A board has each number once, which tells where it ends.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import isqrt

from plywave.common.wording import quote
from plywave.formats.boards import GOAL_WORD, Board, numbers_in, role_of
from plywave.formats.prose import is_setting
from plywave.formats.readers.tile_lines import Cell, Strip, is_square, strips
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.families.tiles.marks import is_a_board, tile_number
from plywave.puzzles.syntax.grids import in_rows, split_words
from plywave.puzzles.syntax.rows import Row

Leads = dict[int, list[int]]  # by a line's count of cells: how many may stand before its board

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
        if len(upper[-1].cells()) < 9 and is_a_board(words_in(_less_sizes(upper) + lower)):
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
    is_one_grid = len(rows) > 1 and 4 * len(set(words)) > 3 * len(words)
    has_sizes = len(rows) < len(run) and rows and len(rows[0].cells()) > 2
    grid: list[Strip] = []
    for strip in rows:
        is_whole = not is_one_grid and _is_whole(strip)
        is_a_size = (
            has_sizes and numbers_in(strip.line.text) and grid[1:] and is_a_board(words_in(grid))
        )
        if (
            is_whole
            or is_a_size
            or (not grid and numbers_in(strip.line.text) and strip is not rows[0])
        ):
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
        raise text.row(heading).error(f"{problem}, row by row")


def _ends_in_goal(heading: Line) -> bool:
    """Whether a table's headings call the second of its two boards the goal."""
    roles = [role_of(word) for word in split_words(heading.text[:200]) if role_of(word)]
    return roles == ["start", "goal"] and bool(GOAL_WORD.search(heading.text))


def _core(strip: Strip) -> tuple[list[Cell], list[Cell], list[Cell]]:
    """The words before the numbers of a line, those numbers, and the words after them."""
    cells = strip.cells()
    if strip.is_a_list or (is_square(len(cells)) and is_a_board([cell.word for cell in cells])):
        return [], cells, []
    is_word = [
        len(word) > 1 and tile_number(word) is None and not word[0].isdecimal() for word, _ in cells
    ]
    start = is_word.index(False) if False in is_word else 0
    end = is_word.index(True, start) if True in is_word[start:] else len(cells)
    while end > start and not cells[end - 1].word and _holes([cells[start:end]]) > 1:
        end -= 1  # an empty column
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
                if not re.fullmatch(r"\w*[\w.]*", word):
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
