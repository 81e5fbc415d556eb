"""GNOME Klotski boards: a walled box with the block `*`, and a target of dots."""

import re
from collections.abc import Iterator
from itertools import islice

from plywave.formats.entries import Entry, Keys, Likeness, Line, SourceText, name_key
from plywave.formats.readers import sokoban
from plywave.puzzles.syntax.rows import Row

_WALL_ROW = re.compile(r"[ .]*[#-]*#{3}[# .-]*")
_PROSE = re.compile(r"\s*(;|//|#+ +[^\W\d_]{2}.*[^#\s]\s*$)|[^#*]*\w[^#*]*$")


def likeness(text: SourceText) -> Likeness:
    rows = [line[:2000] for line in islice(text.lines, 500) if "#" in line or "*" in line]
    rows = [row for row in rows if not _PROSE.match(row)]
    is_walled = any(_WALL_ROW.fullmatch(row.strip()) and len(row.strip()) > 4 for row in rows)
    marks = "".join(rows)
    if not is_walled or "*" not in marks or sokoban.is_plainly_sokoban(text):
        return Likeness.NONE
    # Its blocks have many letters, where a level in a course's marks has two or three.
    return Likeness.LIKELY if len(set(re.findall(r"\w", marks))) > 2 else Likeness.POSSIBLE


def read(text: SourceText) -> Iterator[Entry]:
    """A board ends at a title, or at a blank line once it has its block and target."""
    title, rows, marks = None, list[Line](), set[str]()
    for number, line in [*text.numbered, (0, "the end")]:
        is_prose = bool(_PROSE.match(line[:2000]))
        starts_anew = "#" in line and marks >= {"*", "."} and not rows[-1][1].strip()
        if rows and (is_prose or starts_anew):
            yield text.grid_entry(rows, title, _keys)
            title, rows, marks = None, [], set()
        if is_prose:
            title = title or (number, line)
        elif rows or line.strip():
            rows.append((number, line))
            marks.update(line)


def _keys(rows: list[Row], title: str) -> Keys:
    while not rows[-1].text.strip():
        rows.pop()
    # A double-spaced file has no two rows together.
    double_spaced = not any(row.text.strip() for row in rows[1::2])
    return {"kind": "gnome", "board": rows[::2] if double_spaced else rows, **name_key(title)}
