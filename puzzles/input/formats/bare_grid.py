"""A bare 4x5 grid with one 2x2 block means Klotski: that block to the bottom centre."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

from plywave.common.wording import quote
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.board import find_pieces, shape_of
from plywave.puzzles.input.formats.entries import (
    Entry,
    Likeness,
    Line,
    SourceText,
    name_key,
    note_key,
    text_of,
)
from plywave.puzzles.input.formats.klotski_marks import lettered
from plywave.puzzles.model.squares import WAYS, Square, step
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import (
    HOLE,
    WALL,
    WORD,
    cell_error,
    compact,
    in_rows,
    letter_grid,
    letters,
    split_items,
)
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.text import check_one_puzzle, without_remark

WIDTH, HEIGHT = 4, 5
_BIG = ((0, 0), (0, 1), (1, 0), (1, 1))
_USUAL_SHAPES = (_BIG, ((0, 0),), ((0, 0), (0, 1)), ((0, 0), (1, 0)))
_SIZE = re.compile(r"\s*(5\W+4|4\W+5|5\s*x\s*4|4\s*x\s*5)[\s,;]*")
_NO_CELLS = re.compile(r"[][\s,;]*|\s*\+[-+]+\+\s*|\s*\w+\s*=\s*\[\s*")  # brackets, or a frame
_WORD = re.compile(r"^\W*[A-Z][a-z]+(\s|\W*$)")
_PROSE = re.compile(r"[A-Za-z][a-z]{2}:? +\w")
_HAS_BLOCKS = re.compile(r"(\w)\1.*(\w)\2|\.\.")
_CELL = re.compile(r"-?[0-9]+|.")
_NAME = re.compile(r"^\s*\w+\s*=\s*(?=\[)")
_SETTING = re.compile(r"\s*(?:--)?(budget|goal|kind|metric|rails)\b", re.IGNORECASE)
_ADVICE = "for other puzzles give --format, or write TOML ('plywave puzzles klotski' prints some)"


def likeness(text: SourceText) -> Likeness:
    end = text.sample[:40][-1][0] if text.sample else 40
    lines = [without_remark(line[:200]) for line in text.lines[: end + HEIGHT]]
    lines = [line for line in lines if not (_NO_CELLS.fullmatch(line) or _is_comment(line))]
    grid = list(map(_cells, lines))
    if whole := [cells for cells in grid if len(cells) == WIDTH * HEIGHT]:
        grid += in_rows(whole[-1], WIDTH)
    pairs = [(a, b) for a, b in pairwise(grid) if len(a) == len(b) == WIDTH]
    corners = ({*a[at : at + 2], *b[at : at + 2]} for a, b in pairs for at in range(WIDTH - 1))
    if any(len(marks) == 1 and not marks & {HOLE, WALL, "0"} for marks in corners):
        return Likeness.LIKELY
    widths = Counter(len(_cells(line)) for line in lines if not _PROSE.search(line))
    alike = max((count for width, count in widths.items() if width > 1), default=0)
    return Likeness.FAINT if alike > 1 and 3 * alike > len(lines) else Likeness.NONE


def read(text: SourceText) -> Iterator[Entry]:
    """Grids between blank lines are a collection. Each has its title, if any, above it."""
    blocks = [list(lines) for filled, lines in groupby(text.numbered, _is_filled) if filled]
    ends = [block[-1][0] for block in blocks if len(block) >= HEIGHT]
    if all(_is_whole(line) for _, line in text.sample[1:]):
        ends = [number for number, line in text.content if _is_whole(line)]
    if len(ends) < 2:
        yield _entry(text, text.origin, text.numbered)
        return
    ends[-1] = len(text.lines)
    for start, end in pairwise([0, *ends]):
        lines = text.numbered[start:end]
        yield _entry(text, text.place(next(n for n, line in lines if line.strip())), lines)


def _cells(line: str) -> list[str]:
    """A number is one cell in a matrix of them. Otherwise each character is one."""
    words = split_items(_NAME.sub("", line).replace("'", " "))
    is_a_matrix = len(words) in (WIDTH, WIDTH * HEIGHT) and all(map(_CELL.fullmatch, words))
    return words if is_a_matrix else list(letters("".join(words)))


def _is_whole(line: str) -> bool:
    return len(line) >= WIDTH * HEIGHT and len(_cells(line[:200])) == WIDTH * HEIGHT


def _is_filled(numbered: Line) -> bool:
    return bool(letters(numbered[1]))


def _entry(text: SourceText, place: str, lines: list[Line]) -> Entry:
    titles, rows = _titles_and_rows(lines)
    used = [number for number, line in lines if _SIZE.fullmatch(line) or _NO_CELLS.fullmatch(line)]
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
    rows, notes = lettered(_rows(text, numbered), WIDTH)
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
            problem = f"the goal does not fit: a wall stands where {quote(big[0])} must end"
            raise cell_error(row, line.index(WALL, 1), problem)
    notes += (
        f"The {len(squares)} squares of {quote(label)} move as one block; "
        "if they are several, give each its own letter."
        for label, squares in pieces.items()
        if shape_of(squares) not in _USUAL_SHAPES
    )
    goal = [HOLE * WIDTH] * (HEIGHT - 2) + [f"{HOLE}{big[0] * 2}{HOLE}"] * 2
    keys = {"kind": "blocks", "name": "Klotski", **name_key(title), "board": rows, "goal": goal}
    return Document(keys | note_key(*notes), place)


def _rows(text: SourceText, numbered: list[Line]) -> list[Row]:
    """The rows, less any name before the first. One line may hold all of them."""
    rows = list(map(text.row, numbered))
    if name := _NAME.match(rows[0].text):
        rows[0] = rows[0].part(name.end())
    if len(rows) > 1 or len(cells := _cells(rows[0].text)) != WIDTH * HEIGHT:
        return rows
    line = rows[0].rewritten(re.sub(r"[][()']", " ", rows[0].text))
    if list(map(len, cells)) == [1] * len(cells):
        line = compact(line)
        return [line.part(start, start + WIDTH) for start in range(0, len(cells), WIDTH)]
    words = in_rows(list(WORD.finditer(line.text)), WIDTH)
    return [line.part(row[0].start(), row[-1].end()) for row in words]


def _titles_and_rows(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    titles, rows = list[Line](), list[Line]()
    for number, line in lines:
        if _is_comment(line):
            titles.append((number, line))
        elif not (_NO_CELLS.fullmatch(line) or (not rows and _SIZE.fullmatch(line))):
            rows.append((number, without_remark(line)))
    while len(rows) > HEIGHT and _PROSE.search(rows[-1][1]) and len(_cells(rows[-1][1])) > WIDTH:
        rows.pop()
    while 1 < len(rows) <= 3 * HEIGHT:
        (number, line), below = rows[0], rows[1:]
        stands_apart = below[0][0] > number + 1 and below[-1][0] - below[0][0] < len(below)
        if not (_is_title(line, [row for _, row in below], stands_apart) or _SIZE.fullmatch(line)):
            break
        titles.append(rows.pop(0))
    return titles, rows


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


def _is_comment(line: str) -> bool:
    # A row may begin with a wall, so a comment needs a word, or more length than a row has.
    text = letters(line)
    if re.match(r"\s*((#+\s+|;\s*|//\s*)\w{2}|(#|;|//)\s*\d\s*$)", line):
        return True
    return bool(re.match(r"\s*(#|;|//)", line)) and len(text) > WIDTH + 1 and text[-1] != WALL


def _is_title(line: str, below: Sequence[str], stands_apart: bool) -> bool:
    """Whether `line` is prose. A doubtful line is kept as a row, and then causes an error."""
    grid = "".join(map(letters, below[-HEIGHT:]))
    text = "".join(_cells(line))
    if len(below) < HEIGHT and _is_whole(below[-1]):
        return not _is_whole(line) or bool(_WORD.search(line))
    if (
        any(map(str.islower, text))
        and not any(map(str.islower, grid))
        and len(_cells(line)) != WIDTH
    ):
        return True
    if len(below) < HEIGHT:
        return False
    if stands_apart or _WORD.search(line) or (grid.isascii() and not text.isascii()):
        return True
    if len(_cells(line)) == len(_cells(below[-1])):
        return text.islower() and grid.isupper() and not _HAS_BLOCKS.search(text)
    if abs(len(text) - WIDTH) == 1 and _HAS_BLOCKS.search(text):
        return False
    return len(text) > WIDTH + 1 or not set(text) <= set(grid)
