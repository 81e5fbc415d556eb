"""Find the grids in a Rush Hour file: the rows of each, its title, and its size if given."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from plywave.formats.entries import (
    Entry,
    Keys,
    Likeness,
    Line,
    SourceText,
    name_key,
    note_key,
    text_of,
)
from plywave.formats.readers.accounting import ignored
from plywave.formats.readers.rush_exits import (
    ALONE,
    ARROW_LEFT,
    ARROW_RIGHT,
    board_keys,
    cut_exit,
)
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.grids import HOLE, in_rows, letters, split_words

_SIZE = re.compile(r"\s*([1-9]\d?)(?:\s*[xX,]\s*|\s+)([1-9]\d?)[\s,;]*")
_COUNT = re.compile(r"\s*\d\d?[\s,;]*")
_CELLS = re.compile(r"[\w.#*@-]{3,64}")
_CELLS_AND_A_SLIP = re.compile(r"(?=.{5,64}$)[\w.#*@-]*.[\w.#*@-]*")
_MARKED_ROW = re.compile(r"\s*[%;][\w.#*@<>\s-]{4,128}")
_NO_CAR = "ox._#-"


class Grid(NamedTuple):
    title: Line | None
    settings: list[Line]  # the size, and perhaps the number of cars
    rows: list[Line]

    def likeness(self) -> Likeness:
        """Cars are lines of two squares or more, so they leave no lone letter and no 2x2 block."""
        grid = [_cells(row) for _, row in self.rows if not ALONE.fullmatch(row)]
        width = _width(grid)
        counts = Counter(mark for row in grid for mark in row if mark not in _NO_CAR)
        corners = (
            {*a[n : n + 2], *b[n : n + 2]} for a, b in pairwise(grid) for n in range(width - 1)
        )
        blocks = sum(len(marks) == 1 and marks <= counts.keys() for marks in corners)
        lone = sum(count == 1 for count in counts.values())
        if not counts or len(grid) < 3 or width > 32:
            return Likeness.NONE
        if blocks or lone > 2:
            return Likeness.FAINT if len(self.settings) == 2 else Likeness.NONE
        if self.settings or min(width, len(grid)) > 4:
            return Likeness.LIKELY
        return Likeness.POSSIBLE if len(grid) == width or width > 4 else Likeness.NONE

    def entry(self, text: SourceText) -> Entry:
        return text.entry(self.rows + self.settings, partial(self._keys, text), self.title)

    def _keys(self, text: SourceText) -> Keys:
        size = tuple(map(int, re.findall(r"\d+", self.settings[0][1]))) if self.settings else ()
        rows, exit = cut_exit(list(map(text.row, self.rows)))
        keys = {**name_key(text_of(self.title)), **board_keys(rows, exit)}
        shape = len(rows), len(letters(rows[0].text))
        if size and shape not in (size, size[::-1]):
            problem = f"this gives the size, but the board has {shape[0]} rows of {shape[1]}"
            raise text.row(self.settings[0]).error(problem)
        is_oblong = not size and shape[0] != shape[1]
        if is_oblong and not exit:
            raise PuzzleError(
                f"a Rush Hour grid must be square, but this has {shape[0]} rows of {shape[1]}; "
                f"for that shape, write the line '{shape[0]} {shape[1]}' above it"
            )
        cars = len({mark for row in rows for mark in letters(row.text)} - set(_NO_CAR))
        miscounts = [
            one for one in self.settings[1:] if cars - int(one[1].strip(" \t,;")) not in (0, 1)
        ]
        oblong = f"The board has {shape[0]} rows of {shape[1]}." if is_oblong else ""
        return keys | note_key(keys.get("note", ""), oblong, ignored(miscounts))


def grids(text: SourceText, lines: list[Line]) -> Iterator[Grid]:
    """A grid ends at a title or a size, or when it is square."""
    title, settings, rows = None, list[Line](), list[Line]()
    for line, is_row in _classified(text, lines):
        is_setting = _SIZE.fullmatch(line[1]) or (
            len(settings) == 1 and not rows and _COUNT.fullmatch(line[1])
        )
        if is_row and not is_setting:
            rows.append(line)
            continue
        if rows:
            yield from _cut(Grid(title, settings, rows))
            title, settings, rows = None, [], []
        if is_setting:
            settings = [line] if _SIZE.fullmatch(line[1]) else [*settings, line]
        elif not title and re.search(r"\w", line[1]):
            title = line
    if rows:
        yield from _cut(Grid(title, settings, rows))


def _cut(grid: Grid) -> Iterator[Grid]:
    """The grids of a run of rows. A gap ends one, unless the rows after it complete the square."""
    paragraphs = [grid.rows[:1]]
    for above, row in pairwise(grid.rows):
        if row[0] > above[0] + 1 and not grid.settings:
            paragraphs.append([])
        paragraphs[-1].append(row)
    parts: list[list[Line]] = []
    width = 0
    for rows in paragraphs:
        if parts and len(parts[-1]) + len(rows) <= width:
            parts[-1] += rows
        else:
            width = _width([_cells(row) for _, row in rows[:32]])
            parts += [rows] if len(rows) % width or grid.settings else in_rows(rows, width)
    yield grid._replace(rows=parts[0])
    yield from (Grid(None, [], rows) for rows in parts[1:])


def _classified(text: SourceText, lines: list[Line]) -> Iterator[tuple[Line, bool]]:
    """Each line but the comments, and whether it is a row or an exit."""
    content = dict(text.content[: len(lines)])
    kept = [
        (n, content.get(n, line))
        for n, line in lines
        if n in content or line.lstrip()[:1] == "#" or _MARKED_ROW.fullmatch(line)
    ]
    cells = ["", *(_cells(line) for _, line in kept), ""]
    has_dashes = any(re.search(r"-(\w)\1|(\w)\2-", row) for row in cells[:100])
    for (number, line), above, row, below in zip(kept, cells, cells[1:], cells[2:], strict=False):
        if number not in content:  # a comment, or a row that begins with a wall or a slip
            row = "#" + _cells(line.lstrip()[1:])
            fits = _is_as_wide(row, above, below) and row.strip("#-")
            slips = 2 if len(row) > 4 and HOLE in row[:-1] else 0
            if fits and _strays(row, above, below) <= slips and (above + below).strip("#"):
                yield (number, line), True
        elif not row.strip("-"):
            yield (number, line), has_dashes and len(row) in (len(above), len(below))
        else:
            yield (number, line), bool(ALONE.fullmatch(line)) or _is_row(line, row, above, below)


def _is_row(line: str, row: str, above: str, below: str) -> bool:
    """Most cells of a row are empty or go on in a neighbour; most letters of a title do not."""
    if not _CELLS.fullmatch(row):
        return _is_a_spoilt_row(row, above, below)
    strays, words = _strays(row, above, below), split_words(line)
    if 1 < len(words) < len(row) and not (ARROW_RIGHT.search(line) or ARROW_LEFT.match(line)):
        return not strays
    is_as_wide = len(row) in (len(above), len(below))
    return strays < 2 if not is_as_wide else 2 * strays < len(row) and not _is_a_word(row, strays)


def _is_a_spoilt_row(row: str, above: str, below: str) -> bool:
    """Whether a line with marks that no cell may have is still meant as a row."""
    if not (_CELLS_AND_A_SLIP.fullmatch(row) and _is_as_wide(row, above, below)):
        return len(above) == len(row) == len(below) and _strays(row, above, below) < 2
    is_no_title = row.count(HOLE) > 1 or _widths(above) & _widths(below)
    most = 4 if is_no_title else 2  # a slip may leave the ends of two cars alone
    return _strays(row, above, below) <= most and bool(re.search(r"[.o_]|(\w)\1", row))


def _is_as_wide(row: str, above: str, below: str) -> bool:
    """As one of its neighbours, where either may have a K for the exit."""
    return any(_widths(row) & _widths(other) for other in (above, below))


def _widths(row: str) -> set[int]:
    return {len(row), len(row) - ("K" in (row[:1], row[-1:]))}


def _is_a_word(row: str, strays: int) -> bool:
    return strays > 1 and row.isalpha() and row.istitle()


def _strays(row: str, above: str, below: str) -> int:
    """How many of the row's cells are letters that none of their neighbours repeats."""
    return sum(
        mark not in _NO_CAR and not _repeats(mark, at, row, (above, below))
        for at, mark in enumerate(row[:64])
    )


def _repeats(mark: str, at: int, row: str, neighbours: Sequence[str]) -> bool:
    if mark * 2 in row[max(at - 1, 0) : at + 2]:
        return True
    # An exit at the left shifts its row by one.
    return any(
        mark in one[max(at - 1, 0) : at + 2] if len(one) != len(row) else one[at] == mark
        for one in neighbours
    )


def _cells(line: str) -> str:
    line = line[:2000]
    if ">" in line or "<" in line or not line.isascii() or "exit" in line.lower():
        line = ARROW_RIGHT.sub("", line)
        line = line[arrow.end() :] if (arrow := ARROW_LEFT.match(line)) else line
    return letters(line)


def _width(grid: list[str]) -> int:
    return max(Counter(map(len, grid)).most_common(1)[0][0], 1) if grid else 1
