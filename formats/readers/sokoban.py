"""Sokoban levels in XSB or run-length form, alone or in a .sok collection."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise

from plywave.common.wording import quote
from plywave.formats.entries import (
    Entry,
    Keys,
    Likeness,
    Line,
    SourceText,
    is_a_setting,
    name_key,
    note_key,
)
from plywave.formats.readers.sokoban_titles import titles
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.run_lengths import expand
from plywave.puzzles.syntax.text import without_remark

_LETTERS = str.maketrans("pPbB", "@+$*")
_PURE = re.compile(r"[#@+$*. \t_0-9|()-]+")
# With the letters for the player and a box, a row begins and ends with a wall or a box on a goal.
_LETTERED = re.compile(r"(?=.{3})[ \t_0-9(-]*[#*B]([#@+$*. \t_0-9|()pPbB-]*[#*B])?[ \t_|)-]*")
_OTHER_WALLS = re.compile(r"[ _-]*X[X@+$*. _-]+X\s*|[\d_-]*#[^ ]*\|.*#\|?\s*")  # or run lengths
_WALLED = re.compile(r"[ \t_-]*#.*#\s*")
_HALF_WALLED = re.compile(r"[ \t_-]*#(?!\s*\d+\s*$)(?!.*[^\W\d_]{3}).{2,}|[^#]{,3}#.*#\S?\s*")
_ONE_SLIP = re.compile(r"(?=.*#)(?=\s*\S.{2,}\S)[#@+$*. _-]*[^#@+$*. _\d;:-][#@+$*. _-]*")
_EMPTY_ROW = re.compile(r" *[-_][ _-]*")
_COMMENT_END = re.compile(r"\s*comment.?end", re.IGNORECASE)
_LONGEST_LINE = 20_000
_ROWS_TO_JUDGE_BY = 500


def likeness(text: SourceText) -> Likeness:
    rows = _sample(text)
    if _has_its_marks(rows):
        return Likeness.LIKELY
    marks = "".join(rows).translate(_LETTERS)
    strays = set(_PURE.sub("", marks))
    if len(strays) < 2 and re.search("[@+]", marks) and re.search("[$*]", marks):
        return Likeness.LIKELY
    # Courses have marks of their own, but a box of walls is still most likely a level.
    has_a_wall = any(re.search("###|XXX", row) for row in rows)
    return Likeness.FAINT if len(rows) > 2 and has_a_wall and marks.strip("#") else Likeness.NONE


def is_plainly_sokoban(text: SourceText) -> bool:
    """Whether a text is a level with at most a slip or two, and so no other walled board."""
    rows = _sample(text)
    return _has_its_marks(rows) and len(set(_PURE.sub("", "".join(rows)))) < 3


def _has_its_marks(rows: list[str]) -> bool:
    pure = sum(map(_is_pure, rows))
    return any(re.search(r"[@+$]", row) for row in rows) and 2 * pure >= len(rows)


def _sample(text: SourceText) -> list[str]:
    lines = (line[:2000] for line in text.lines if "#" in line or "X" in line)
    return [without_remark(line) for line in islice(lines, _ROWS_TO_JUDGE_BY) if _is_row(line)]


def read(text: SourceText) -> Iterator[Entry]:
    lines = list(_without_long_comments(text))
    runs = groupby(_classified(lines), lambda line: line[0])
    parts = [(is_row, [line for _, line in run]) for is_row, run in runs]
    levels = [n for n, (is_row, part) in enumerate(parts) if is_row and _is_a_level(part)]
    # The lines before the first level, between each two, and after the last.
    notes = [
        list(chain.from_iterable(part for _, part in parts[a + 1 : b]))
        for a, b in pairwise([-1, *levels, len(parts)])
    ]
    first = 1
    for at, title in zip(levels, titles(notes), strict=True):
        rows = [(number, without_remark(line)) for number, line in parts[at][1]]
        last = len(text.lines) if at == levels[-1] else rows[-1][0]
        # In a .sok file, any text between the levels is a note. But a setting would have no effect.
        used = [n for n, line in text.numbered[first - 1 : last] if not is_a_setting(line)]
        yield text.grid_entry(rows, title, keys)._replace(lines=used)
        first = last + 1


def keys(lines: list[Row], title: str) -> Keys:
    board = [row for line in lines for row in _rows_in(line) if row.text.strip()]
    if not board:
        raise PuzzleError("the level has no rows")
    counted = [line for line in lines if re.search("[0-9]", line.text)]
    note = ""
    if len(counted) == 1 < len(lines) and "|" not in counted[0].text:  # perhaps a slip
        note = f"In {quote(counted[0].text)}, a digit was read as a run length."
    return {"kind": "sokoban", **name_key(title), "board": board, **note_key(note)}


def _rows_in(line: Row) -> Iterator[Row]:
    if re.search(r"[0-9(]", line.text):
        line = expand(line, _LONGEST_LINE)
    if "|" not in line.text:
        yield line
    else:
        yield from (line.part(*row.span()) for row in re.finditer(r"[^|]+", line.text))


def _without_long_comments(text: SourceText) -> Iterator[Line]:
    """The lines, with each from Comment: to Comment-End: blank, since those may show boards."""
    in_comment = False
    comments_end = any(_COMMENT_END.match(line) for line in text.lines)
    for number, line in text.numbered:
        if in_comment or (comments_end and line.strip().lower() == "comment:"):
            in_comment, line = not _COMMENT_END.match(line), ""
        yield number, line


def _classified(lines: list[Line]) -> Iterator[tuple[bool, Line]]:
    """Each line, and whether it is a row. The gaps of double spacing are left out."""
    is_row = [_is_row(line) for _, line in lines]
    for at, (_, line) in enumerate(lines):
        if (
            not is_row[at]
            and any(is_row[max(at - 1, 0) : at + 2])
            and _ONE_SLIP.fullmatch(line[:200])
        ):
            is_row[at] = True
        elif at and is_row[at - 1] and not is_row[at]:
            _mark_inner_rows(lines, is_row, at)
    rows = [at for at, flag in enumerate(is_row) if flag]
    double_spaced = len(rows) > 2 and all(b - a > 1 for a, b in pairwise(rows))
    double_spaced &= not any("|" in lines[at][1] for at in rows)
    for at, (number, line) in enumerate(lines):
        if not (double_spaced and not line.strip() and at and is_row[at - 1]):
            yield is_row[at], (number, line)
        if line.count("|") > 1 and re.search("[@+pP]", line) and is_row[at]:
            following = lines[at + 1][1] if at + 1 < len(lines) else ""
            if not line.rstrip().endswith("|") or re.search("[@+pP]", following):
                yield False, (number, "")  # a whole level in one line


def _mark_inner_rows(lines: list[Line], is_row: list[bool], first: int) -> None:
    """Between two rows, an empty row or a spoilt one is part of the level, unless it parts two."""
    end = first
    while end < len(lines) and not is_row[end] and _may_be_inner(lines[end][1]):
        end += 1
    if end in (first, len(lines)) or not is_row[end]:
        return
    sides = (range(first - 1, max(first - 100, -1), -1), range(end, min(end + 100, len(lines))))
    if not all(_has_a_player(lines, is_row, side) for side in sides):
        is_row[first:end] = [True] * (end - first)


def _may_be_inner(line: str) -> bool:
    line = line[:2000]
    return any(form.fullmatch(line) for form in (_EMPTY_ROW, _WALLED, _HALF_WALLED))


def _has_a_player(lines: list[Line], is_row: list[bool], stretch: range) -> bool:
    for at in stretch:
        if not is_row[at]:
            break
        if re.search("[@+pP]", without_remark(lines[at][1])):
            return True
    return False


def _is_pure(line: str) -> bool:
    if _PURE.fullmatch(line):
        return not line.rstrip()[-1:].isdigit()
    return bool(_LETTERED.fullmatch(line))


def _is_row(line: str) -> bool:
    """A walled line with a stray mark counts, so that its level is refused rather than cut."""
    line = line[:_LONGEST_LINE]
    if _OTHER_WALLS.fullmatch(line):
        return True
    if "#" not in line and "*" not in line and "B" not in line:
        return False
    line = without_remark(line)
    return _is_pure(line) or (bool(_WALLED.fullmatch(line)) and not _has_a_word(line))


def _has_a_word(line: str) -> bool:
    return any(len(set(word)) > 1 for word in re.findall(r"[^\W\d_]{3,}", line))


def _is_a_level(rows: list[Line]) -> bool:
    """Whether the rows are a level, and not a rule or a banner of #."""
    marks = "".join(row for _, row in rows)
    is_lettered = re.search("[pP]", marks) and re.search("[bB*]", marks)
    return bool(re.search(r"[@+$.]", marks) or is_lettered) or len(rows) > 3
