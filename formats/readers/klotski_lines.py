"""Tell the rows of a bare Klotski grid from its titles, its comments and its size."""

import re
from collections.abc import Sequence

from plywave.formats.entries import Line, SourceText
from plywave.puzzles.syntax.grids import WALL, WORD, compact, in_rows, letters, split_items
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.text import without_remark

WIDTH, HEIGHT = 4, 5
_SIZE = re.compile(r"\s*(5\W+4|4\W+5|5\s*x\s*4|4\s*x\s*5)[\s,;]*")
_NO_CELLS = re.compile(r"[][\s,;]*|\s*\+[-+]+\+\s*|\s*\w+\s*=\s*\[\s*")  # brackets, or a frame
_WORD = re.compile(r"^\W*[A-Z][a-z]+(\s|\W*$)")
_PROSE = re.compile(r"[A-Za-z][a-z]{2}:? +\w")
_HAS_BLOCKS = re.compile(r"(\w)\1.*(\w)\2|\.\.")
_CELL = re.compile(r"-?[0-9]+|.")
_NAME = re.compile(r"^\s*\w+\s*=\s*(?=\[)")


def titles_and_rows(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    titles, rows = list[Line](), list[Line]()
    for number, line in lines:
        if is_comment(line):
            titles.append((number, line))
        elif not (_NO_CELLS.fullmatch(line) or (not rows and _SIZE.fullmatch(line))):
            rows.append((number, without_remark(line)))
    while len(rows) > HEIGHT and is_prose(rows[-1][1]) and len(cells_in(rows[-1][1])) > WIDTH:
        rows.pop()
    while 1 < len(rows) <= 3 * HEIGHT:
        (number, line), below = rows[0], rows[1:]
        stands_apart = below[0][0] > number + 1 and below[-1][0] - below[0][0] < len(below)
        if not (_is_title(line, [row for _, row in below], stands_apart) or _SIZE.fullmatch(line)):
            break
        titles.append(rows.pop(0))
    return titles, rows


def rows_of(text: SourceText, numbered: list[Line]) -> list[Row]:
    """The rows, less any name before the first. One line may hold all of them."""
    rows = list(map(text.row, numbered))
    if name := _NAME.match(rows[0].text):
        rows[0] = rows[0].part(name.end())
    if len(rows) > 1 or len(cells := cells_in(rows[0].text)) != WIDTH * HEIGHT:
        return rows
    line = rows[0].rewritten(re.sub(r"[][()']", " ", rows[0].text))
    if list(map(len, cells)) == [1] * len(cells):
        line = compact(line)
        return [line.part(start, start + WIDTH) for start in range(0, len(cells), WIDTH)]
    words = in_rows(list(WORD.finditer(line.text)), WIDTH)
    return [line.part(row[0].start(), row[-1].end()) for row in words]


def cells_in(line: str) -> list[str]:
    """A number is one cell in a matrix of them. Otherwise each character is one."""
    words = split_items(_NAME.sub("", line).replace("'", " "))
    is_a_matrix = len(words) in (WIDTH, WIDTH * HEIGHT) and all(map(_CELL.fullmatch, words))
    return words if is_a_matrix else list(letters("".join(words)))


def is_whole(line: str) -> bool:
    return len(line) >= WIDTH * HEIGHT and len(cells_in(line[:200])) == WIDTH * HEIGHT


def is_comment(line: str) -> bool:
    # A row may begin with a wall, so a comment needs a word, or more length than a row has.
    text = letters(line)
    if re.match(r"\s*((#+\s+|;\s*|//\s*)\w{2}|(#|;|//)\s*\d\s*$)", line):
        return True
    return bool(re.match(r"\s*(#|;|//)", line)) and len(text) > WIDTH + 1 and text[-1] != WALL


def _is_title(line: str, below: Sequence[str], stands_apart: bool) -> bool:
    """Whether `line` is prose. A doubtful line is kept as a row, and then causes an error."""
    grid = "".join(map(letters, below[-HEIGHT:]))
    text = "".join(cells_in(line))
    if len(below) < HEIGHT and is_whole(below[-1]):
        return not is_whole(line) or bool(_WORD.search(line))
    if (
        any(map(str.islower, text))
        and not any(map(str.islower, grid))
        and len(cells_in(line)) != WIDTH
    ):
        return True
    if len(below) < HEIGHT:
        return False
    if stands_apart or _WORD.search(line) or (grid.isascii() and not text.isascii()):
        return True
    if len(cells_in(line)) == len(cells_in(below[-1])):
        return text.islower() and grid.isupper() and not _HAS_BLOCKS.search(line.replace(" ", ""))
    if abs(len(text) - WIDTH) == 1 and _HAS_BLOCKS.search(line.replace(" ", "")):
        return False
    return len(text) > WIDTH + 1 or not set(text) <= set(grid)


def is_layout(line: str) -> bool:
    """Whether a line only frames the grid, or gives its size."""
    return bool(_SIZE.fullmatch(line) or _NO_CELLS.fullmatch(line))


def is_prose(line: str) -> bool:
    return bool(_PROSE.search(line))
