"""Klotski grids whose marks are not a letter for each block: numbers, or codes for shapes."""

import re
from collections import Counter
from itertools import pairwise, permutations
from string import ascii_uppercase

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.squares import flood, squares_with
from plywave.puzzles.syntax.grids import HOLE, WALL, WORD, compact
from plywave.puzzles.syntax.rows import Row

Pattern = tuple[str, ...]  # the rows of one block

_OTHER_HOLES = "@x"
_NUMBER = re.compile(r"[0-9]{1,3}|-1|\.")
_LABELS = ascii_uppercase.replace("O", "")
_ARROWS: dict[str, Pattern] = {"<": ("<>",), "^": ("^", "v")}


def lettered(rows: list[Row], width: int) -> tuple[list[Row], list[str]]:
    """The rows with one character a cell and one for each block, and notes on what was changed."""
    rows = [row.rewritten(re.sub(r"[][(){}']", " ", row.text)) for row in rows]
    notes = []
    for change in (_from_numbers, _with_holes, _from_shapes):
        if changed := change(rows, width):
            rows, note = changed
            notes.append(note)
    return rows, notes


def _from_numbers(rows: list[Row], width: int) -> tuple[list[Row], str] | None:
    cells = [list(WORD.finditer(row.text)) for row in rows]
    words = [cell[0] for line in cells for cell in line]
    is_a_matrix = 2 * sum(len(line) == width for line in cells) > len(rows)
    if not is_a_matrix or all(len(word) == 1 for word in words):
        return None
    placed = ((row, cell) for row, line in zip(rows, cells, strict=True) for cell in line)
    others = [(row, cell) for row, cell in placed if not _NUMBER.fullmatch(cell[0])]
    if len(others) == 1:
        [(row, cell)] = others
        raise row.error(f"{quote(cell[0])} is not a block's number", cell.start())
    if others:
        return None
    hole = "-1" if "-1" in words else "0"  # beside -1, 0 is a block
    numbers = [HOLE if word == HOLE or str(int(word)) == hole else str(int(word)) for word in words]
    long = sorted({n for n in numbers if n == "0" or len(n) > 1}, key=int)
    if len(long) > len(_LABELS):
        return None
    labels = dict(zip(long, _LABELS, strict=False))
    marks = iter([labels.get(number, number) for number in numbers])
    changed = [
        row.rewritten("".join(next(marks) for _ in line), [c.start() for c in line].__getitem__)
        for row, line in zip(rows, cells, strict=True)
    ]
    called = ", ".join(f"{number} is called {label}" for number, label in labels.items())
    return changed, f"Block {called}." if labels else ""


def _with_holes(rows: list[Row], width: int) -> tuple[list[Row], str] | None:
    """A board with no hole cannot be meant, so a mark that others use for a hole is one."""
    grid = [compact(row).text for row in rows]
    if any(HOLE in line for line in grid):
        return None
    big = _big_marks(grid)
    counts = Counter("".join(grid))
    # Beside two of a mark that may be meant for the holes, and is refused, a single x is a block.
    least = 2 if any(counts[mark] > 1 for mark in "_-oO") else 1
    for mark in _OTHER_HOLES:
        if counts[mark] >= least and big - {mark}:
            changed = [row.rewritten(row.text.replace(mark, HOLE)) for row in rows]
            return changed, f"{quote(mark)} was read as a hole, since the board has no other."
    return None


def _from_shapes(rows: list[Row], width: int) -> tuple[list[Row], str] | None:
    packed = list(map(compact, rows))
    grid = [row.text for row in packed]
    if len(grid) != 5 or {len(line) for line in grid} != {width}:
        return None
    counts = Counter("".join(grid).replace(HOLE, "").replace(WALL, ""))
    big = _big_marks(grid)
    if counts.keys() & _ARROWS.keys() and re.search("<>|\\^.{3}v", "".join(grid)):
        shapes = {m: (m * 2,) * 2 if m in big and m != "2" else (m,) for m in counts} | _ARROWS
        shapes = {mark: shape for mark, shape in shapes.items() if mark not in ">v"}
        note = "The marks were read as shapes"
    elif "1" in big and counts["7"] > 3 and all(counts[m] == 2 for m in counts.keys() - set("17")):
        shapes = {m: (m * 2,) if any(m * 2 in line for line in grid) else (m, m) for m in counts}
        shapes |= {"1": ("11", "11"), "7": ("7",)}
        note = "Each 7 was read as a block of one square"
    elif len(counts) <= 4 and not all(_is_joined(mark, grid) for mark in counts):
        fitting = [shapes for shapes in _legends(list(counts)) if _fits(packed, shapes)]
        if len(fitting) != 1:
            return None
        shapes, note = fitting[0], "Each mark was read as a shape"
    else:
        return None
    return _cut(packed, shapes), f"{note}; blocks that share a mark have letters in reading order."


def _legends(marks: list[str]) -> list[dict[str, Pattern]]:
    """Each way to give the marks one of Klotski's shapes apiece. One must be the 2x2 block."""
    sizes = permutations([(2, 2), (1, 2), (2, 1), (1, 1)], len(marks))
    return [
        {mark: (mark * width,) * height for mark, (height, width) in zip(marks, some, strict=True)}
        for some in sizes
        if (2, 2) in some
    ]


def _fits(rows: list[Row], shapes: dict[str, Pattern]) -> bool:
    try:
        cut = "".join(row.text for row in _cut(rows, shapes))
    except PuzzleError:
        return False
    return sum(cut.count(label) == 4 for label in set(cut) - {HOLE, WALL}) == 1


def _cut(rows: list[Row], shapes: dict[str, Pattern]) -> list[Row]:
    """Each block begins at the first square that is in none yet. Like ones get letters."""
    marks = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row.text)}
    found = {square: mark for square, mark in marks.items() if mark in (HOLE, WALL)}
    counts = Counter(marks.values())
    spare = (label for label in _LABELS if label not in counts)
    for (top, left), mark in marks.items():
        if (top, left) in found:
            continue
        pattern = enumerate(shapes.get(mark, ()), top)
        wanted = {(r, c): m for r, line in pattern for c, m in enumerate(line, left)}
        if not wanted or any(marks.get(at) != m or at in found for at, m in wanted.items()):
            raise rows[top].error(f"{quote(mark)} lacks the rest of its block", left)
        is_unique = mark.isalnum() and counts[mark] == len(wanted)
        found |= dict.fromkeys(wanted, mark if is_unique else next(spare))
    return [
        row.rewritten("".join(found[r, c] for c in range(len(row.text))))
        for r, row in enumerate(rows)
    ]


def _big_marks(grid: list[str]) -> set[str]:
    """The marks that fill a square of 2x2."""
    return {
        mark
        for upper, lower in pairwise(grid)
        for at, mark in enumerate(upper)
        if upper[at : at + 2] == lower[at : at + 2] == mark * 2
    }


def _is_joined(mark: str, grid: list[str]) -> bool:
    squares = squares_with(mark, grid)
    return len(flood(squares[0], "udlr", set(squares).__contains__)) == len(squares)
