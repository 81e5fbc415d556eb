"""A bare 4x5 grid with one 2x2 block means Klotski: that block to the bottom centre."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from plywave.common.checks import MAX_NAME
from plywave.common.wording import quote
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.families.blocks.board import find_pieces, shape_of
from plywave.puzzles.input.formats.entries import Entry, SourceText
from plywave.puzzles.model.squares import WAYS, Square, step
from plywave.puzzles.syntax.document import Document, Row
from plywave.puzzles.syntax.grids import HOLE, WALL, letter_grid, letters
from plywave.puzzles.syntax.text import check_one_puzzle, without_remark

WIDTH, HEIGHT = 4, 5
_BIG = ((0, 0), (0, 1), (1, 0), (1, 1))
_SETTING = re.compile(r"\s*(?:--)?(budget|goal|kind|metric|rails)\b", re.IGNORECASE)
_ADVICE = "for other puzzles give --format, or write TOML ('plywave puzzles klotski' prints some)"


def recognises(text: SourceText) -> bool:
    return True  # this format's errors say best what a file should look like


def read(text: SourceText) -> Iterator[Entry]:
    """Grids between blank lines are a collection. Each has its title, if any, above it."""
    blocks = [list(lines) for filled, lines in groupby(text.numbered, _is_filled) if filled]
    ends = [block[-1][0] for block in blocks if len(block) >= HEIGHT]
    if len(ends) < 2:
        yield Entry(text.origin, partial(_document, text.lines, text.origin, 1))
        return
    ends[-1] = len(text.lines)
    for start, end in zip([0, *ends], ends, strict=False):
        first = next(number for number, line in text.numbered[start:end] if line.strip())
        lines = text.lines[start:end]
        yield Entry(text.place(first), partial(_document, lines, text.origin, start + 1))


def _is_filled(numbered: tuple[int, str]) -> bool:
    return bool(letters(numbered[1]))


def _document(lines: Sequence[str], origin: str, first: int) -> Document:
    check_one_puzzle(lines, origin, first)
    return Document(_values(*_title_and_rows(lines, origin, first)), origin)


def _values(title: str, rows: list[Row]) -> dict[str, Any]:
    grid = letter_grid(rows)
    if (len(grid[0]), len(grid)) != (WIDTH, HEIGHT):
        titled = (len(grid[0]), len(grid)) == (WIDTH, HEIGHT + 1)
        advice = "if this line is a title, put a blank line after it; " if titled else ""
        raise rows[0].error(
            f"a bare grid must be Klotski's, {WIDTH} wide and {HEIGHT} high, but this is "
            f"{len(grid[0])} wide and {len(grid)} high; {advice}{_ADVICE}"
        )
    pieces = find_pieces(rows, grid)
    _refuse_mixed_case(rows, pieces)
    big = [label for label, squares in pieces.items() if shape_of(squares) == _BIG]
    if len(big) != 1:
        raise rows[0].error(f"a bare grid needs one 2x2 block, but this has {len(big)}; {_ADVICE}")
    for row, line in zip(rows[-2:], grid[-2:], strict=True):
        if WALL in line[1:3]:
            raise row.error(f"the goal does not fit: a wall stands where {quote(big[0])} must end")
    goal = [HOLE * WIDTH] * (HEIGHT - 2) + [f"{HOLE}{big[0] * 2}{HOLE}"] * 2
    return {"kind": "blocks", "name": title or "Klotski", "board": grid, "goal": goal}


def _title_and_rows(lines: Sequence[str], origin: str, first: int) -> tuple[str, list[Row]]:
    titles, numbered = [], []
    for number, line in enumerate(lines, first):
        if setting := _SETTING.match(line):
            raise PuzzleError.at(
                Place.of(origin, number),
                f"a bare grid cannot set {setting[1].lower()!r}; write a "
                "TOML file ('plywave puzzles klotski' prints one), or use --metric and --budget",
            )
        if _is_comment(line):
            titles.append(line)
        elif letters(line):
            numbered.append((number, without_remark(line)))
    while 1 < len(numbered) <= 3 * HEIGHT:
        (number, line), below = numbered[0], numbered[1:]
        stands_apart = below[0][0] > number + 1 and below[-1][0] - below[0][0] < len(below)
        if not _is_title(line, [row for _, row in below], stands_apart):
            break
        titles.append(numbered.pop(0)[1])
    if not numbered:
        raise PuzzleError.at(origin, "only comments; expected a grid or a TOML puzzle")
    title = titles[0].strip('#;/ \t,"')[:MAX_NAME] if titles else ""
    return title, [Row(line, Place.of(origin, number)) for number, line in numbered]


def _refuse_mixed_case(rows: Sequence[Row], pieces: dict[str, list[Square]]) -> None:
    for label, squares in pieces.items():
        twin = pieces.get(label.upper(), []) if label != label.upper() else []
        if any(step(square, way) in twin for square in squares for way in WAYS):
            raise rows[squares[0][0]].error(
                f"{quote(label)} touches {quote(label.upper())}; write one block in one case, "
                "or two blocks with different letters"
            )


def _is_comment(line: str) -> bool:
    # A row may begin with a wall, so a comment needs a word, or more length than a row has.
    text = letters(line)
    if re.match(r"\s*(#+\s+|;\s*|//\s*)\w{2}", line):
        return True
    return bool(re.match(r"\s*(#|;|//)", line)) and len(text) > WIDTH + 1 and text[-1] != WALL


def _is_title(line: str, below: Sequence[str], stands_apart: bool) -> bool:
    """Whether `line` is prose. A doubtful line is kept as a row, and then causes an error."""
    grid = "".join(map(letters, below[-HEIGHT:]))
    text = letters(line)
    if any(map(str.islower, text)) and not any(map(str.islower, grid)) and len(text) != WIDTH:
        return True
    if len(below) < HEIGHT:
        return False
    if stands_apart or re.fullmatch(r"\W*[A-Z][a-z]+\W*", line):
        return True
    if len(text) == len(letters(below[-1])):
        return text.islower() and grid.isupper()
    return len(text) > WIDTH + 1 or not set(text) <= set(grid)
