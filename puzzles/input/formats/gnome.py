"""GNOME Klotski boards: a walled box with the block `*`, and a target of dots."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from plywave.puzzles.input.formats.entries import Entry, Line, SourceText, name_key

_WALL_ROW = re.compile(r"[ .]*[#-]*#{3}[# .-]*")
_PROSE = re.compile(r"\s*(;|//|#+ +[^\W\d_]{2}.*[^#\s]\s*$)|[^#*]*\w[^#*]*$")


def recognises(text: SourceText) -> bool:
    rows = [line[:2000] for line in islice(text.lines, 500)]
    rows = [row for row in rows if row.strip() and not _PROSE.match(row)]
    is_walled = any(_WALL_ROW.fullmatch(row.strip()) and len(row.strip()) > 4 for row in rows)
    return is_walled and any("*" in row for row in rows)


def read(text: SourceText) -> Iterator[Entry]:
    """A board ends at a title, or at a blank line once it has its block and target."""
    title, rows, marks = "", list[Line](), set[str]()
    for number, line in [*text.numbered, (0, "the end")]:
        is_prose = bool(_PROSE.match(line[:2000]))
        starts_anew = "#" in line and marks >= {"*", "."} and not rows[-1][1].strip()
        if rows and (is_prose or starts_anew):
            yield text.grid_entry(rows, title, _values)
            title, rows, marks = "", [], set()
        if is_prose:
            title = title or line
        elif rows or line.strip():
            rows.append((number, line))
            marks.update(line)


def _values(lines: list[str], title: str) -> dict[str, Any]:
    # An editor strips the spaces of an empty row. A double-spaced file has no two rows together.
    double_spaced = not "".join(lines[1::2]).strip()
    board = [line or " " for line in (lines[::2] if double_spaced else lines)]
    return {"kind": "gnome", "board": board, **name_key(title)}
