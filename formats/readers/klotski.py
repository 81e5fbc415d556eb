"""A bare 4x5 grid with one 2x2 block means Klotski: that block to the bottom centre.

The rows may be lists under a name, and all 20 cells may stand on one line.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from plywave.common.wording import quote
from plywave.formats.boards import Board, check_numbers, has_own_title, role_of, with_goals
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.letter_grids import Grids, boards_in
from plywave.formats.prose import RULE
from plywave.formats.readers.klotski_marks import HEIGHT, WIDTH, Layout, cells_in, layout_of
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.grids import HOLE, WALL, cell_error, in_rows
from plywave.puzzles.syntax.text import without_remark

_NAME = re.compile(r"\s*(\w+)\s*=\s*(?=\[)")
_NO_BLOCK = (HOLE, WALL, "0", "-1")


def resembles(text: SourceText) -> bool:
    """Whether some board has about the size, and a 2x2 block or most of one."""
    for board in Grids(_lines(text.sample), _width, (HEIGHT, WIDTH)).boards():
        rows = [[cell[0] for cell in cells_in(line.text)] for line in board.lines]
        rows = [row for row in rows if len(row) == WIDTH]
        if len(rows) < 3 or abs(len(board.lines) - HEIGHT) > 1:
            continue
        counts = Counter(mark for row in rows for mark in row if mark not in _NO_BLOCK)
        for above, below in pairwise(rows):
            for at in range(WIDTH - 1):
                [(mark, count)] = Counter(above[at : at + 2] + below[at : at + 2]).most_common(1)
                is_most_of_one = count == 3 and 3 <= counts[mark] <= 4 and len(counts) > 3
                if is_most_of_one or (count == 4 and 4 <= counts[mark] <= 5):
                    return True
        if len(rows) >= HEIGHT - 1 and sum(map(str.isalpha, counts)) > 6:
            return True
    return False


def read(text: SourceText) -> Iterator[Entry]:
    boards = boards_in(text, _lines(text.content), _width, (HEIGHT, WIDTH))
    for start, goal in with_goals(text, boards, partial(_may_be_goal, text)):
        yield text.entry(start.lines, partial(_keys, text, start, goal))


def _width(line: str) -> int:
    return len(cells_in(line))


def _lines(content: list[Line]) -> list[Line]:
    """A line for each name and each row, in which every cell keeps its column."""
    lines = []
    for number, line in content:
        line = without_remark(line)
        if name := _NAME.match(line):
            lines += [Line(number, f"{name[1].title()}:")] if role_of(name[1]) else []
            line = " " * name.end() + line[name.end() :]
        cells = cells_in(line[:200]) if len(line) >= WIDTH * HEIGHT - 1 else []
        is_prose = re.search(r"([^\W\d_])(?!\1)[^\W\d_]\s+\w|^\W*[A-Z][a-z]{3}", line[:200])
        if abs(len(cells) - WIDTH * HEIGHT) <= 1 and not is_prose and len(line) <= 200:
            spans = ((row[0].start(), row[-1].end()) for row in in_rows(cells, WIDTH))
            lines += (Line(number, " " * start + line[start:end]) for start, end in spans)
        elif not RULE.fullmatch(line):
            lines.append(Line(number, line))
    return lines


def _layout(text: SourceText, board: Board[Line], letters: dict[str, str]) -> Layout:
    layout = layout_of(list(map(text.row, board.lines)), letters)
    check_numbers(text, board, HEIGHT, WIDTH, [len(layout.shapes)])
    return layout


def _may_be_goal(text: SourceText, first: Board[Line], second: Board[Line]) -> bool:
    """Whether the first has the blocks that the second shows."""
    if has_own_title(text, first, second):
        return False
    try:
        start, goal = (Counter(_layout(text, one, {}).shapes.values()) for one in (first, second))
    except PuzzleError:
        return True
    return goal <= start


def _keys(text: SourceText, start: Board[Line], goal: Board[Line] | None) -> Keys:
    letters: dict[str, str] = {}
    layout = _layout(text, start, letters)
    title = start.title or "".join(text.comments_above((start.numbers + start.lines)[0].number)[:1])
    keys = {"kind": "blocks", "name": "Klotski", **name_key("" if role_of(title) else title)}
    keys |= {"note": layout.note}
    if goal:
        wanted = _layout(text, goal, letters)
        names_blocks = wanted.has_own_letters and wanted.shapes.items() <= layout.shapes.items()
        match = "letter" if layout.has_own_letters and names_blocks else "shape"
        return keys | {"board": layout.rows, "goal": wanted.rows, "match": match}
    for row in layout.rows[-2:]:
        if WALL in row.text[1:3]:
            problem = f"the goal does not fit: a wall stands where {quote(layout.big)} must end"
            raise cell_error(row, row.text.index(WALL, 1), problem)
    exit = [HOLE * WIDTH] * (HEIGHT - 2) + [f"{HOLE}{layout.big * 2}{HOLE}"] * 2
    return keys | {"board": layout.rows, "goal": exit}
