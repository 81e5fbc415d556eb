"""A bare 4x5 grid with one 2x2 block means Klotski: that block to the bottom centre.

The rows may be lists under a name, and all 20 cells may stand on one line.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from plywave.common.wording import quote
from plywave.formats.boards import Board, boards_in, check_numbers, split
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.goals import GOAL_WORD, are_named_as_puzzles, heading_of, with_goals
from plywave.formats.letter_grids import grid_grammar
from plywave.formats.line_kinds import RULED, role_of
from plywave.formats.readers.klotski_marks import HEIGHT, WIDTH, Layout, cells_in, layout_of
from plywave.formats.source_text import Line, SourceText, unwrapped
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.grids import HOLE, WALL, cell_error, in_rows
from plywave.puzzles.syntax.text import without_remark

_NO_BLOCK = (HOLE, WALL, "0", "-1")
_GRAMMAR = grid_grammar(lambda line: len(cells_in(line[:200])), HEIGHT)
_PROSE = re.compile(r"([^\W\d_])(?!\1)[^\W\d_]\s+\w|^\W*[A-Z][a-z]{3}")


def resembles(text: SourceText) -> bool:
    """Whether some board has about the size, and a 2x2 block or most of one."""
    for board in split(_lines(text.sample), _GRAMMAR):
        rows = [[cell[0] for cell in cells_in(line.text)] for line in board.rows]
        rows = [row for row in rows if len(row) == WIDTH]
        if len(rows) < 3 or abs(len(board.rows) - HEIGHT) > 1:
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
    boards = boards_in(text, _lines(text.content), _GRAMMAR)
    for start, goal in with_goals(text, boards, partial(_may_be_goal, text)):
        yield text.entry(start.rows, partial(_keys, text, start, goal))


def _lines(content: list[Line]) -> list[Line]:
    """The lines less the ruled ones, with a board that stands on one line cut into its rows."""
    lines: list[Line] = []
    for line in unwrapped(line._replace(text=without_remark(line.text)) for line in content):
        cells = cells_in(line.text) if WIDTH * HEIGHT - 1 <= len(line.text) <= 200 else []
        is_in_fours = set(map(len, line.text.split())) == {WIDTH}
        if abs(len(cells) - WIDTH * HEIGHT) <= 1 and (is_in_fours or not _PROSE.search(line.text)):
            lines += line.parts((row[0].start(), row[-1].end()) for row in in_rows(cells, WIDTH))
            lines.append(Line(line.number, ""))
        elif not RULED.fullmatch(line.text):
            lines.append(line)
    return lines


def _layout(text: SourceText, board: Board, letters: dict[str, str]) -> Layout:
    layout = layout_of(list(map(text.row, board.rows)), letters)
    check_numbers(text, board, HEIGHT, WIDTH, [len(layout.shapes)])
    return layout


def _may_be_goal(text: SourceText, first: Board, second: Board) -> bool:
    """Whether the second board could be the first's goal, as the first has the blocks it shows.

    Layouts have names of all sorts, so of two with titles, the second must be solved too.
    """
    titles = [heading_of(text, board) for board in (first, second)]
    are_names = all(titles) and not any(role_of(one) or GOAL_WORD.search(one) for one in titles)
    try:
        start, goal = (_layout(text, board, {}) for board in (first, second))
    except PuzzleError:
        return not are_names
    is_solved = goal.rows[-1].text[1:3] == goal.big * 2
    if are_named_as_puzzles(text, first, second) or (are_names and not is_solved):
        return False
    return Counter(goal.shapes.values()) <= Counter(start.shapes.values())


def _keys(text: SourceText, start: Board, goal: Board | None) -> Keys:
    letters: dict[str, str] = {}
    layout = _layout(text, start, letters)
    title = start.title or "".join(text.comments_above(start.top)[:1])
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
