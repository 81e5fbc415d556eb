"""Sokoban levels in XSB or run-length form, alone or in a .sok collection."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise
from typing import Any

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input.formats.entries import Entry, Line, SourceText, name_key
from plywave.puzzles.syntax.text import without_remark

_PURE = re.compile(r"[#@+$*. \t_0-9|()-]+")
_FIELD = re.compile(r"\s*([A-Za-z][\w -]{0,30}?)\s*:(.*)")
_COMMENT_END = re.compile(r"\s*comment.?end", re.IGNORECASE)
_LONGEST_EXPANSION = 20_000


def recognises(text: SourceText) -> bool:
    rows = [line[:2000] for line in islice((line for line in text.lines if "#" in line), 500)]
    pure = sum(_is_pure(without_remark(row)) for row in rows)
    has_its_marks = any(re.search(r"[@+$]", row) for row in rows if _is_row(row))
    return has_its_marks and 2 * pure >= sum(map(_is_row, rows))


def read(text: SourceText) -> Iterator[Entry]:
    """A Title: line names the level above it if the last level has one below, else the next."""
    runs = groupby(_without_notes(text), lambda line: _is_row(line[1]))
    parts = [list(lines) for _, lines in runs]
    levels = [n for n, part in enumerate(parts) if _is_row(part[0][1]) and _is_a_level(part)]
    if not levels:
        return
    # The lines before the first level, between each two, and after the last.
    notes = [list(chain(*parts[a + 1 : b])) for a, b in pairwise([-1, *levels, len(parts)])]
    titles_follow = bool(_title(notes[-1]))
    headings_follow = bool(_heading(notes[-1])) and not _heading(notes[0])
    for at, (before, after) in zip(levels, pairwise(notes), strict=True):
        title = _title(after if titles_follow else before[::-1])
        title = title or _heading(after[:1] if headings_follow else before)
        yield text.grid_entry(parts[at], title, _values)


def _without_notes(text: SourceText) -> Iterator[Line]:
    """The lines, less long comments (which may show boards) and the gaps of double spacing."""
    rows = [number for number, line in text.numbered if _is_row(line)]
    double_spaced = len(rows) > 2 and all(b - a > 1 for a, b in pairwise(rows))
    double_spaced &= not any("|" in text.lines[number - 1] for number in rows)
    in_comment = False
    comments_end = any(_COMMENT_END.match(line) for line in text.lines)
    for number, line in text.numbered:
        word = line.strip().lower()
        if in_comment or (comments_end and word == "comment:"):
            in_comment, line = not _COMMENT_END.match(line), ""
        if not (double_spaced and not word and number > 1 and _is_row(text.lines[number - 2])):
            yield number, without_remark(line) if _is_row(line) else line
        if line.count("|") > 1 and "@" in line.replace("+", "@") and not word.endswith("|"):
            yield number, ""  # a whole level in one line


def _is_pure(line: str) -> bool:
    return bool(_PURE.fullmatch(line)) and not line.rstrip()[-1:].isdigit()


def _is_row(line: str) -> bool:
    """A walled line with a stray mark counts, so that its level is refused rather than cut."""
    if re.fullmatch(r"[ _-]*X[X@+$*. _-]+X\s*|[\d_-]*#[^ ]*\|.*#\|?\s*", line[:_LONGEST_EXPANSION]):
        return True  # walls of X, or run lengths
    if "#" not in line and "*" not in line:
        return False
    line = without_remark(line[:_LONGEST_EXPANSION])
    is_prose = re.search(r"[^\W\d_]{3}", line)
    return _is_pure(line) or (not is_prose and bool(re.fullmatch(r"[ \t_-]*#.*#\s*", line)))


def _is_a_level(rows: list[Line]) -> bool:
    """Whether the rows are a level, and not a rule or a banner of #."""
    return any(re.search(r"[@+$.]", row) for _, row in rows) or len(rows) > 3


def _title(notes: list[Line]) -> str:
    fields = (_FIELD.match(line) for _, line in notes)
    return next((field[2] for field in fields if field and field[1].lower() == "title"), "")


def _heading(notes: list[Line]) -> str:
    """The first plain line of the last paragraph."""
    plain = [line for _, line in notes if not _FIELD.match(line) and not _is_row(line)]
    paragraphs = groupby(plain, lambda line: bool(line.strip()))
    firsts = [next(lines) for filled, lines in paragraphs if filled]
    return firsts[-1] if firsts else ""


def _values(rows: list[str], title: str) -> dict[str, Any]:
    board = [row for line in rows for row in _expanded(line).split("|") if row.strip()]
    return {"kind": "sokoban", **name_key(title), "board": board}


def _expanded(line: str) -> str:
    """A line with its run lengths written out: 3# is ###, and 2(#-) is #-#-."""
    groups, count = [(1, "")], ""
    for mark in line:
        if mark in "0123456789":
            count += mark
            continue
        times, count = int(count[:6] or 1), ""
        if mark == "(":
            groups.append((times, ""))
            continue
        if mark == ")" and len(groups) > 1:
            times, mark = groups.pop()
        if len(groups[-1][1]) + times * len(mark) > _LONGEST_EXPANSION:
            raise PuzzleError("the run lengths make too large a level")
        groups[-1] = groups[-1][0], groups[-1][1] + mark * times
    if len(groups) > 1 or count:
        raise PuzzleError("a run length has nothing to repeat, or a bracket is never closed")
    return groups[0][1]
