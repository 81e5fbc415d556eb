"""GNOME Klotski boards: a walled box with the block `*`, and a target of dots.

A row has a wall or the block in it, or else only the target, gates and spaces.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from plywave.formats.boards import Board, check_numbers, numbers_in, without_counts
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.prose import is_title
from plywave.formats.source_text import Line, SourceText

_WALL_ROW = re.compile(r"[ .]*+(?=[#-]{5})(?=[#-]*#{3})[# .-]*")
_WALLED = re.compile(r"[ .]*+[#-].*[#-][ .]*")
_OUTSIDE = re.compile(r"[ .-]*")
_COMMENT = re.compile(r"\s*(;|//|#+ +[^\W\d_]{2}.*[^#\s]\s*$|#\s*\d+\s*$)")


def resembles(text: SourceText) -> bool:
    """Its blocks have many marks, where a Sokoban level has its own and at most a slip or two."""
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
    for board in without_counts(list(_boards(text))):
        yield text.entry(board.lines, partial(_keys, text, board))


def _boards(text: SourceText) -> Iterator[Board[Line]]:
    """A board ends at a title, or at a blank line once it has its block and target."""
    title, numbers, rows, marks = "", list[Line](), list[Line](), set[str]()
    for line in text.filled:
        is_comment = _COMMENT.match(line.text[:2000])
        is_row = not is_comment and bool(
            re.search("[#*]", line.text) or _OUTSIDE.fullmatch(line.text)
        )
        starts_anew = "#" in line.text and marks >= {"*", "."} and line.number > rows[-1].number + 1
        if rows and (starts_anew or not is_row):
            yield Board(title, numbers, rows, rows)
            title, numbers, rows, marks = "", [], [], set()
        if is_row:
            rows.append(line)
            marks.update(line.text)
        elif numbers_in(line.text):
            numbers.append(line)
        elif is_comment or is_title(line.text):
            title = title or line.text
        else:
            raise text.leftover(line)
    if rows:
        yield Board(title, numbers, rows, rows)
    elif numbers:
        raise text.leftover(numbers[0])


def _keys(text: SourceText, board: Board[Line]) -> Keys:
    """A blank line within a board is a row of it, unless the file is double-spaced."""
    gaps = {below.number - above.number for above, below in pairwise(board.lines)}
    first, last = board.lines[0].number, board.lines[-1].number
    numbers = range(
        first, min(last, first + 2048) + 1, 2 if all(gap % 2 == 0 for gap in gaps) else 1
    )
    rows = [text.row(Line(number, text.lines[number - 1])) for number in numbers]
    for above, row, below in zip(rows, rows[1:], rows[2:], strict=False):
        if "#" not in row.text and "#" in above.text and "#" in below.text:
            raise row.error("this line cuts the board's walls; delete it")
    check_numbers(text, board, len(rows), max(len(row.text.rstrip()) for row in rows))
    return {"kind": "gnome", "board": rows, **name_key(board.title)}
