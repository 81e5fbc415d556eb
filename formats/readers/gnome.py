"""GNOME Klotski boards: a walled box with the block `*`, and a target of dots.

A row has a wall or the block in it, or else only the target, gates and spaces.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from plywave.formats.boards import Board, Grammar, boards_in, check_numbers
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.line_kinds import Kind, kind_of
from plywave.formats.source_text import Line, SourceText

_WALL_ROW = re.compile(r"[ .]*+(?=[#-]{5})(?=[#-]*#{3})[# .-]*")
_WALLED = re.compile(r"[ .]*+[#-].*[#-][ .]*")
_OUTSIDE = re.compile(r"[ .-]*")
_COMMENT = re.compile(r"\s*(;|//|#+ +[^\W\d_]{2}.*[^#\s]\s*$|#\s*\d+\s*$)")


def resembles(text: SourceText) -> bool:
    """Whether the text has walls, the block `*`, and marks that are not Sokoban's.

    These boards have many such marks, where a Sokoban level has at most a slip or two.
    """
    lines = [line.text[:2000] for line in text.filled[:500]]
    rows = [line for line in lines if _WALLED.fullmatch(line) and not _COMMENT.match(line)]
    marks = set("".join(row for row in rows if not re.search(r"[a-z]{4} +[a-z]+ +[a-z]", row)))
    others = marks - set("#@+$*. _-pPbB|()0123456789\t")
    if "*" not in marks or not any(map(_WALL_ROW.fullmatch, rows)):
        return False
    if marks & set("@+$pP"):
        plain = sum(bool(re.search("[@+$]", row)) and not others & set(row) for row in rows)
        return len(others) > 2 + plain
    return sum(map("".join(rows).count, others)) > 1 or any("#-" in row for row in rows)


def read(text: SourceText) -> Iterator[Entry]:
    for board in boards_in(text, text.filled, Grammar(_kinds, joins=_joins)):
        yield text.entry(board.rows, partial(_keys, text, board))


def _kinds(lines: list[Line]) -> list[Kind]:
    return [_kind(line.text[:2000]) for line in lines]


def _kind(line: str) -> Kind:
    if _COMMENT.match(line):
        return Kind.TITLE
    if re.search("[#*]", line) or _OUTSIDE.fullmatch(line):
        return Kind.ROW
    return Kind.LEFTOVER if kind_of(line) == Kind.ROW else kind_of(line)


def _joins(upper: list[Line], between: list[Line], lower: list[Line]) -> bool:
    """Whether a board goes on below a blank line, as it does until it has its block and target."""
    is_whole = {"*", "."} <= set("".join(row.text for row in upper[:200]))
    return not (between or (is_whole and "#" in lower[0].text))


def _keys(text: SourceText, board: Board) -> Keys:
    """A board's keys. A blank line within it is a row, unless the file is double-spaced."""
    gaps = {below.number - above.number for above, below in pairwise(board.rows)}
    first, last = board.rows[0].number, board.rows[-1].number
    numbers = range(
        first, min(last, first + 2048) + 1, 2 if all(gap % 2 == 0 for gap in gaps) else 1
    )
    rows = [text.row(Line(number, text.lines[number - 1])) for number in numbers]
    for above, row, below in zip(rows, rows[1:], rows[2:], strict=False):
        if "#" not in row.text and "#" in above.text and "#" in below.text:
            raise row.error("this line cuts the board's walls; delete it")
    check_numbers(text, board, len(rows), max(len(row.text.rstrip()) for row in rows))
    return {"kind": "gnome", "board": rows, **name_key(board.title)}
