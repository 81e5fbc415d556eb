"""Which blocks the marks of a Klotski grid stand for.

Klotski has one 2x2 block, dominoes and singles. A grid is read if just one legend gives those.
"""

import re
from itertools import permutations
from string import ascii_uppercase
from typing import NamedTuple

from plywave.common.phrases import Phrase, action
from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.board import Shape, find_pieces, marks, shape_of
from plywave.puzzles.families.blocks.doubts import refuse_lone_signs
from plywave.puzzles.model.squares import WAYS, Square, step
from plywave.puzzles.syntax.grids import HOLE, WALL, letter_grid, refuse_other_holes
from plywave.puzzles.syntax.rows import Row

WIDTH, HEIGHT = 4, 5
BIG: Shape = ((0, 0), (0, 1), (1, 0), (1, 1))
LYING: Shape = ((0, 0), (0, 1))
STANDING: Shape = ((0, 0), (1, 0))
SINGLE: Shape = ((0, 0),)
Legend = dict[str, Shape]  # the shape of the blocks that begin with each mark

_SHAPES = (BIG, LYING, STANDING, SINGLE)
_ARROWS = {"<": ">", "^": "v"}  # the two halves of a drawn domino
_CELL = re.compile(r"""[^][\s,;|"'(){}]""")
_WORD = re.compile(r"""[^][\s,;|"'(){}]+""")
_NUMBER = re.compile(r"[0-9]{1,3}|-1|\.")
_LETTERS = ascii_uppercase.replace("O", "")
_IN_TOML = Phrase(
    "write other puzzles in TOML (",
    action("see_examples", "'plywave puzzles klotski' prints some"),
    ")",
)


class Layout(NamedTuple):
    rows: list[Row]  # with a character for each cell, and another for each block
    shapes: dict[str, Shape]
    has_own_letters: bool  # the file's marks tell its blocks apart
    note: str

    @property
    def big(self) -> str:
        return next(label for label, shape in self.shapes.items() if shape == BIG)


def cells_in(line: str) -> list[re.Match[str]]:
    """The cells of a line: each number in a matrix of them, and otherwise each character."""
    words = list(_WORD.finditer(line))
    numbers = sum(bool(_NUMBER.fullmatch(word[0])) for word in words)
    is_a_matrix = len(words) >= WIDTH and numbers >= len(words) - 1
    return words if is_a_matrix else list(_CELL.finditer(line))


def layout_of(rows: list[Row], letters: dict[str, str]) -> Layout:
    """The layout of blocks that the rows draw.

    `letters` has the letters given to numbers so far, so that a goal gets the same as its start.
    """
    written, rows = rows, _with_holes(_one_mark_a_cell(rows, letters))
    if not any(HOLE in row.text or "0" in row.text for row in rows):
        refuse_other_holes(written)
    grid = letter_grid(rows)
    if (len(grid[0]), len(grid)) != (WIDTH, HEIGHT):
        is_titled = (len(grid[0]), len(grid)) == (WIDTH, HEIGHT + 1)
        advice = "if this line is a title, put a blank line after it; " if is_titled else ""
        raise rows[0].error(
            Phrase(
                f"a bare grid must be Klotski's, {WIDTH} wide and {HEIGHT} high, but this is "
                f"{len(grid[0])} wide and {len(grid)} high; {advice}",
                _IN_TOML,
            )
        )
    refuse_lone_signs(rows, grid, known="*<>^")
    squares: dict[str, list[Square]] = {}
    for square, mark in marks(grid):
        if mark not in (HOLE, WALL):
            squares.setdefault(mark, []).append(square)
    shapes = {mark: shape_of(own) for mark, own in squares.items()}
    if legend := _shared_legend(rows, shapes):
        cut = _cut(rows, legend)
        shapes = {
            mark: shape_of(own) for mark, own in find_pieces(cut, [r.text for r in cut]).items()
        }
        _check_one_big(rows, shapes)
        return Layout(cut, shapes, False, "Blocks that share a mark have letters in reading order.")
    _check_blocks(rows, find_pieces(rows, grid))
    _check_one_big(rows, shapes)
    called = ", ".join(f"{number} is called {letter}" for number, letter in letters.items())
    return Layout(rows, shapes, True, f"Block {called}." if letters else "")


def _one_mark_a_cell(rows: list[Row], letters: dict[str, str]) -> list[Row]:
    """The rows with one character for each cell.

    Numbers of several digits get letters. Beside -1 for a hole, 0 is a block.
    """
    cells = [cells_in(row.text) for row in rows]
    words = {cell[0] for line in cells for cell in line}
    names = {word: word for word in words}
    if any(len(word) > 1 for word in words):
        for row, line in zip(rows, cells, strict=True):
            for cell in (cell for cell in line if not _NUMBER.fullmatch(cell[0])):
                raise row.error(f"{quote(cell[0])} is not a block's number", cell.start())
        names = {word: word if word == HOLE else str(int(word)) for word in words}
        hole = "-1" if "-1" in words else "0"
        long = {n for n in names.values() if n == "0" or len(n) > 1} - {hole, *letters}
        letters.update(zip(sorted(long, key=int), _LETTERS[len(letters) :], strict=False))
        names = {word: HOLE if n == hole else letters.get(n, n[0]) for word, n in names.items()}
    return [
        row.rewritten("".join(names[c[0]] for c in line), [c.start() for c in line].__getitem__)
        for row, line in zip(rows, cells, strict=True)
    ]


def _with_holes(rows: list[Row]) -> list[Row]:
    """The rows with their holes marked. If there is no '.' or '0', an '@' or else an 'x' is one."""
    text = "".join(row.text for row in rows)
    if HOLE in text or "0" in text:
        return rows
    for mark in "@x":
        # Beside two of a mark that may be meant for the holes, and is refused, one x is a block.
        least = 2 if any(text.count(other) > 1 for other in "_-oO") else 1
        if text.count(mark) >= least and not (mark == "x" and re.search("xx..xx", text)):
            return [row.rewritten(row.text.replace(mark, HOLE)) for row in rows]
    return rows


def _shared_legend(rows: list[Row], shapes: dict[str, Shape]) -> Legend | None:
    """The legend of a grid in which blocks share marks, or None if each has its own."""
    if "<" in shapes or "^" in shapes:
        big = [mark for mark, shape in shapes.items() if shape == BIG and mark not in "<>^v"]
        legend = {mark: SINGLE for mark in shapes if mark not in ">v"}
        legend |= dict.fromkeys(["1"] if "1" in shapes and (not big or "1" in big) else big, BIG)
        return legend | {"<": LYING, "^": STANDING}
    others = {shape for mark, shape in shapes.items() if mark not in "17"}
    if shapes.get("1") == BIG and len(shapes.get("7", ())) > 3 and others <= {LYING, STANDING}:
        return shapes | {"7": SINGLE}
    are_blocks = set(shapes.values()) <= set(_SHAPES) and [*shapes.values()].count(BIG) == 1
    if are_blocks or len(shapes) > len(_SHAPES):
        return None
    legends = (dict(zip(shapes, some, strict=True)) for some in permutations(_SHAPES, len(shapes)))
    fitting = [legend for legend in legends if _fits(rows, legend, shapes)]
    if len(fitting) != 1:
        count = "several choices" if fitting else "no choice"
        raise rows[0].error(
            f"if each mark stands for a shape, {count} of shapes would make this a Klotski; "
            "give each block its own letter"
        )
    return fitting[0]


def _fits(rows: list[Row], legend: Legend, shapes: dict[str, Shape]) -> bool:
    try:
        _cut(rows, legend)
    except PuzzleError:
        return False
    return any(shapes[mark] == shape == BIG for mark, shape in legend.items())


def _cut(rows: list[Row], legend: Legend) -> list[Row]:
    """The rows with shared marks cut into blocks by the legend, and like blocks lettered apart.

    Each block begins at the first square that is in none yet.
    """
    drawn = dict(marks([row.text.replace("0", HOLE) for row in rows]))
    found = {square: mark for square, mark in drawn.items() if mark in (HOLE, WALL)}
    text = "".join(drawn.values())
    spare = (letter for letter in _LETTERS if letter not in text)
    for (top, left), mark in drawn.items():
        if (top, left) in found:
            continue
        own = [(top + row, left + column) for row, column in legend.get(mark, ())]
        if not own or any(
            drawn.get(at) != _ARROWS.get(mark, mark) or at in found for at in own[1:]
        ):
            raise rows[top].error(f"{quote(mark)} lacks the rest of its block", left)
        is_unique = mark.isalnum() and text.count(mark) == len(own)
        found |= dict.fromkeys(own, mark if is_unique else next(spare, mark))
    return [row.rewritten("".join(found[r, c] for c in range(WIDTH))) for r, row in enumerate(rows)]


def _check_blocks(rows: list[Row], pieces: dict[str, list[Square]]) -> None:
    for label, squares in pieces.items():
        twin = pieces.get(label.upper(), []) if label != label.upper() else []
        if any(step(square, way) in twin for square in squares for way in WAYS):
            raise rows[squares[0][0]].error(
                f"{quote(label)} touches {quote(label.upper())}; write one block in one case, "
                "or two blocks with different letters",
                squares[0][1],
            )
    for label, squares in pieces.items():
        if shape_of(squares) not in _SHAPES:
            raise rows[squares[0][0]].error(
                Phrase(
                    f"the {len(squares)} squares of {quote(label)} may be one block, of a shape "
                    "that Klotski lacks, or several; give each block its own letter, and ",
                    _IN_TOML,
                ),
                squares[0][1],
            )


def _check_one_big(rows: list[Row], shapes: dict[str, Shape]) -> None:
    if (count := [*shapes.values()].count(BIG)) != 1:
        raise rows[0].error(
            Phrase(f"a bare grid needs one 2x2 block, but this has {count}; ", _IN_TOML)
        )
