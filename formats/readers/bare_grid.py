"""A bare 4x5 grid with one 2x2 block means Klotski: that block to the bottom centre."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

from plywave.common.wording import quote
from plywave.formats.entries import (
    Entry,
    Likeness,
    Line,
    SourceText,
    name_key,
    note_key,
    text_of,
)
from plywave.formats.readers.klotski_lines import (
    HEIGHT,
    WIDTH,
    cells_in,
    is_comment,
    is_layout,
    is_prose,
    is_whole,
    rows_of,
    titles_and_rows,
)
from plywave.formats.readers.klotski_marks import lettered
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.board import find_pieces, shape_of
from plywave.puzzles.model.squares import WAYS, Square, step
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import (
    HOLE,
    WALL,
    cell_error,
    in_rows,
    letter_grid,
    letters,
)
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.text import check_one_puzzle, without_remark

_BIG = ((0, 0), (0, 1), (1, 0), (1, 1))
_USUAL_SHAPES = (_BIG, ((0, 0),), ((0, 0), (0, 1)), ((0, 0), (1, 0)))
_SETTING = re.compile(r"\s*(?:--)?(budget|goal|kind|metric|rails)\b", re.IGNORECASE)
_ADVICE = "for other puzzles give --format, or write TOML ('plywave puzzles klotski' prints some)"


def likeness(text: SourceText) -> Likeness:
    end = text.sample[:40][-1][0] if text.sample else 40
    lines = [without_remark(line[:200]) for line in text.lines[: end + HEIGHT]]
    lines = [line for line in lines if not (is_layout(line) or is_comment(line))]
    grid = list(map(cells_in, lines))
    if whole := [cells for cells in grid if len(cells) == WIDTH * HEIGHT]:
        grid += in_rows(whole[-1], WIDTH)
    pairs = [(a, b) for a, b in pairwise(grid) if len(a) == len(b) == WIDTH]
    corners = ({*a[at : at + 2], *b[at : at + 2]} for a, b in pairs for at in range(WIDTH - 1))
    if any(len(marks) == 1 and not marks & {HOLE, WALL, "0"} for marks in corners):
        return Likeness.LIKELY
    widths = Counter(len(cells_in(line)) for line in lines if not is_prose(line))
    alike = max((count for width, count in widths.items() if width > 1), default=0)
    return Likeness.FAINT if alike > 1 and 3 * alike > len(lines) else Likeness.NONE


def read(text: SourceText) -> Iterator[Entry]:
    """Grids between blank lines are a collection. Each has its title, if any, above it."""
    blocks = [list(lines) for filled, lines in groupby(text.numbered, _is_filled) if filled]
    ends = [block[-1][0] for block in blocks if len(block) >= HEIGHT]
    if all(is_whole(line) for _, line in text.sample[1:]):
        ends = [number for number, line in text.content if is_whole(line)]
    if len(ends) < 2:
        yield _entry(text, text.origin, text.numbered)
        return
    ends[-1] = len(text.lines)
    for start, end in pairwise([0, *ends]):
        lines = text.numbered[start:end]
        yield _entry(text, text.place(next(n for n, line in lines if line.strip())), lines)


def _is_filled(numbered: Line) -> bool:
    return bool(letters(numbered[1]))


def _entry(text: SourceText, place: str, lines: list[Line]) -> Entry:
    titles, rows = titles_and_rows(lines)
    used = [number for number, line in lines if is_layout(line)]
    title = text_of(titles[0]) if titles else ""
    used += (number for number, _ in ([titles[0], *rows] if title else rows))
    return Entry(place, partial(_document, text, place, lines, title, rows), used)


def _document(
    text: SourceText, place: str, lines: list[Line], title: str, numbered: list[Line]
) -> Document:
    check_one_puzzle([line for _, line in lines], text.origin, lines[0][0])
    for number, line in lines:
        if setting := _SETTING.match(line):
            raise PuzzleError.at(
                text.place(number),
                f"a bare grid cannot set {setting[1].lower()!r}; write a "
                "TOML file ('plywave puzzles klotski' prints one), or use --metric and --budget",
            )
    if not numbered:
        raise PuzzleError.at(place, "only comments; expected a grid or a TOML puzzle")
    rows, notes = lettered(rows_of(text, numbered), WIDTH)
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
    odd = [label for label, squares in pieces.items() if not label.isalnum() and len(squares) == 1]
    if len(odd) == 1:  # among letters, one other mark is most likely a slip
        [(row_number, column)] = pieces[odd[0]]
        if not big:
            problem = f"{quote(odd[0])} may be a slip, since the grid has no 2x2 block"
            raise cell_error(rows[row_number], column, problem)
        notes.append(f"{quote(odd[0])} in row {row_number + 1} was read as a block.")
    if len(big) != 1:
        raise rows[0].error(f"a bare grid needs one 2x2 block, but this has {len(big)}; {_ADVICE}")
    for row, line in zip(rows[-2:], grid[-2:], strict=True):
        if WALL in line[1:3]:
            problem = f"the goal does not fit: a wall stands where {quote(big[0])} must end"
            raise cell_error(row, line.index(WALL, 1), problem)
    notes += (
        f"The {len(squares)} squares of {quote(label)} move as one block; "
        "if they are several, give each its own letter."
        for label, squares in pieces.items()
        if shape_of(squares) not in _USUAL_SHAPES
    )
    if "".join(grid).count(HOLE) == 1:
        notes.append("The board has only one hole; a hole is '.' or '0'.")
    goal = [HOLE * WIDTH] * (HEIGHT - 2) + [f"{HOLE}{big[0] * 2}{HOLE}"] * 2
    keys = {"kind": "blocks", "name": "Klotski", **name_key(title), "board": rows, "goal": goal}
    return Document(keys | note_key(*notes), place)


def _refuse_mixed_case(rows: Sequence[Row], pieces: dict[str, list[Square]]) -> None:
    for label, squares in pieces.items():
        twin = pieces.get(label.upper(), []) if label != label.upper() else []
        if any(step(square, way) in twin for square in squares for way in WAYS):
            raise cell_error(
                rows[squares[0][0]],
                squares[0][1],
                f"{quote(label)} touches {quote(label.upper())}; write one block in one case, "
                "or two blocks with different letters",
            )
