"""Read a drawn board of pegs, which has one mark for a peg and one for an empty hole."""

import re
from collections import Counter
from typing import NamedTuple

from plywave.common.wording import quote
from plywave.puzzles.model.squares import Square, flood
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.grids import check_size
from plywave.puzzles.syntax.rows import Row

_PEGS, _HOLES, _OFF = "x*1", ".0_", " #-"  # an o is a peg, unless the board has one of _PEGS
_CELL = re.compile(r"""-1|[^][\s,;|"()]""")
_LEGEND = "write 'o' for a peg, '.' for a hole and '#' for what is off the board"


class Drawing(NamedTuple):
    holes: dict[Square, bool]  # whether each has a peg
    is_staggered: bool


def has_a_lone_x(document: Document) -> bool:
    """Whether the board is one x among o's. The x is then the hole, since one peg is no puzzle."""
    counts = _counts(_rows(document, "board"))
    return counts.keys() == {"x", "o"} and counts["x"] == 1 < counts["o"]


def read_holes(document: Document, key: str, x_is_a_hole: bool = False) -> Drawing:
    rows = _rows(document, key)
    pegs = (set(_PEGS) - set("x" * x_is_a_hole)) & _counts(rows).keys() or {"o"}
    holes = {}
    for r, row in enumerate(rows):
        for c, mark in enumerate(row.text.lower()):
            if mark in f"o{_PEGS}{_HOLES}":
                holes[r, c] = mark in pegs
            elif mark not in _OFF:
                peg, hole = "10" if "1" in pegs else "o."
                raise row.error(f"{quote(mark)} is neither a peg, {peg!r}, nor a hole, {hole!r}", c)
    if not holes:
        raise document.error(key, f"the {key} has no holes")
    is_spaced = not any(re.search(r"\S\S", row.text) for row in rows) and len(rows) < len(holes)
    staggered = is_spaced and len({c % 2 for _, c in holes}) > 1
    if staggered and len({(r + c) % 2 for r, c in holes}) > 1:
        raise document.error(key, "the holes line up neither in columns nor in diagonals")
    if is_spaced:
        holes = {(r, (c + r if staggered else c) // 2): peg for (r, c), peg in holes.items()}
    top, left = map(min, zip(*holes, strict=True))
    bottom, right = map(max, zip(*holes, strict=True))
    check_size(rows, (bottom - top + 1) * (right - left + 1))
    return Drawing({(r - top, c - left): peg for (r, c), peg in holes.items()}, staggered)


def refuse_other_legends(
    document: Document, board: dict[Square, bool], goal_pegs: int, lattice: str
) -> None:
    """Raise PuzzleError if the board's marks could as well mean something else.

    Books and programs differ in how they mark pegs, holes and what is off the board.
    """
    rows, pegs = _rows(document, "board"), sum(board.values())
    counts = _counts(rows)
    if len(counts) > 2 or not (counts.keys() & set("o" + _PEGS) or len(counts) < 2):
        rarest = min(counts, key=counts.__getitem__)
        listed = ", ".join(map(quote, counts))
        problem = f"of the marks {listed}, one may be off the board, or a slip; {_LEGEND}"
        raise _error_at(rarest, rows, problem)
    has_a_gap = any((r, c + 1) not in board and (r, c + 2) in board for r, c in board)
    if pegs == len(board) and (has_a_gap or any("-" in row.text for row in rows)):
        raise rows[0].error(f"the board has no empty hole; {_LEGEND}")
    has_few_xs = counts.keys() == {"x", "o"} and 1 < counts["x"] < counts["o"]
    if pegs < (goal_pegs or 2) or has_few_xs:
        raise rows[0].error(f"the marks for pegs and holes may be swapped; {_LEGEND}")
    if "lattice" not in document.values:  # plywave's own files have this key
        _refuse_other_shapes(rows, board, lattice)


def _refuse_other_shapes(rows: list[Row], board: dict[Square, bool], lattice: str) -> None:
    """Refuse a square lattice whose outline shows that another board may be meant."""
    bottom, right = max(board)
    lengths = list(Counter(row for row, _ in sorted(board)).values())
    is_a_triangle = bottom > 2 and [*range(1, bottom + 2)] in (lengths, lengths[::-1])
    corners = [board.get((row, column)) for row in (0, bottom) for column in (0, right)]
    is_a_rectangle = len(board) == (bottom + 1) * (right + 1) and min(bottom, right) > 3
    if lattice == "square" and is_a_triangle:
        raise rows[0].error(
            "the lattice may be square or triangular; write a triangle with its tip at the top "
            'left, or set lattice = "square" in TOML'
        )
    if is_a_rectangle and corners == [False] * 4 and "_" not in _counts(rows):
        raise rows[0].error(
            "the corners may be holes, or off the board; write '_' for every hole, or '#' for them"
        )
    if lattice == "square" and _counts(rows).keys() == {"0", "1"}:
        apart = board.keys() - set(flood(min(board), "udlr", board.__contains__))
        if apart:
            raise rows[0].error(
                "the holes do not all touch, so the numbers may mean something else; write 1 for "
                "a peg, 0 for a hole and -1 only for what is off the board"
            )


def _rows(document: Document, key: str) -> list[Row]:
    """The rows of the board under `key`, with one mark for each cell.

    The board may be a matrix of numbers, with -1 for what is off it and brackets around the rows.
    """
    rows = [row for row in document.rows(key) if _CELL.search(row.text)]
    cells = [list(_CELL.finditer(row.text)) for row in rows]
    words = {cell[0] for line in cells for cell in line}
    is_even = len(set(map(len, cells))) == 1
    is_spaced = any(re.search(r"(?<!\w)-1[\s,;|]+\S|\S[\s,;|]+-1\b", row.text) for row in rows)
    is_listed = any("[" in row.text for row in rows)
    if not (is_spaced or is_listed or ("-1" in words and "-" not in words and is_even)):
        return document.picture(key, spreadsheet=True)
    [(width, _)] = Counter(map(len, cells)).most_common(1)
    for row, line in zip(rows, cells, strict=True):
        if "-1" in words and len(line) != width:
            problem = f"this row has {len(line)} cells, but others have {width}"
            raise row.error(f"{problem}; write 1 for a peg, 0 for a hole and -1 off the board")
    return [
        row.rewritten(
            "".join(c[0].replace("-1", "#") for c in line), [c.start() for c in line].__getitem__
        )
        for row, line in zip(rows, cells, strict=True)
    ]


def _counts(rows: list[Row]) -> Counter[str]:
    return Counter(mark for row in rows for mark in row.text.lower() if mark not in _OFF)


def _error_at(mark: str, rows: list[Row], problem: str) -> Exception:
    row = next(row for row in rows if mark in row.text.lower())
    return row.error(problem, row.text.lower().index(mark))
