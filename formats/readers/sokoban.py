"""Sokoban levels in XSB or run-length form, alone or in a .sok collection.

    file  = (note* level)* note*
    level = row+

As the .sok specification says, any text between levels is a note. But a setting or a line of
numbers would have no effect there, and is refused.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from plywave.common.wording import quote
from plywave.formats.boards import Grammar, split
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.line_kinds import Kind, is_own_setting
from plywave.formats.readers.sokoban_titles import titles
from plywave.formats.source_text import Line, SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.run_lengths import expand
from plywave.puzzles.syntax.text import without_remark

_STRAY = re.compile(r"[^#@+$*. \t_0-9|()pPbB-]")
_WALLED = re.compile(r"""[\s"'\[_-]*+([#XW]).*\1(\\n)?[\s"',;+\]]*""")
_NUMBERED = re.compile(r"\W*?(\w+ )?#+\s*\d+[\s.:)]*|#+ +\d[^#*]*")  # as "; #1" and "# 1a" are
_WORD = re.compile(r"[^\W\d_pPbB]{3,}|[A-Z][ac-oq-z]{2,}")
_EMPTY_ROW = re.compile(r" *+[-_][ _-]*")
_CODE = re.compile("[0-9(|]")  # of run lengths
_QUOTE = re.compile("[\"']")
_PLAYER = re.compile("[@+pP]")
_WEIGHTS = re.compile(
    r"\W*weights?\W+\d.*|[\s,\[]*+\d[\d.]*+([\s,]+\d[\d.]*+)*[\s,\]]*", re.IGNORECASE
)
_COMMENT_END = re.compile(r"\s*comment.?end", re.IGNORECASE)
_LONGEST_LINE = 20_000
_ROWS_TO_JUDGE_BY = 500


def resembles(text: SourceText) -> bool:
    """Whether there are walls, two of a player, a box and a goal, and few other marks."""
    lines = (line.text[:2000] for line in text.filled if re.search("[#XW]", line.text))
    rows = list(filter(_is_row, map(without_remark, islice(lines, _ROWS_TO_JUDGE_BY))))
    marks = "".join(rows)
    kinds = sum(bool(re.search(kind, marks)) for kind in ("[@+pP]", "[$*bB]", "[.+*BP]"))
    pure = [row for row in rows if not _STRAY.search(row)]
    if re.search("[@+$]", marks) and re.search(r"[#XW]{2}|\d#", marks) and kinds > 1:
        return 2 * len(pure) >= len(rows) or len(set(_STRAY.findall(marks)) - set("\"',[]\\n;")) < 3
    has_walls = (len(rows) > 2 or "|" in marks) and re.search(r"###|\d#", "".join(pure))
    return (
        bool(has_walls) and kinds > 1 and len(set(_STRAY.findall(marks))) < 2 and "o" not in marks
    )


def read(text: SourceText) -> Iterator[Entry]:
    lines = _without_long_comments(text)
    bare = [Line(x.number, without_remark(x.text)) for x in lines if x.text.strip()]
    boards = split(bare, Grammar(_kinds, _height, _joins))
    levels = [board.rows for board in boards if _is_a_level(board.rows)]
    # The lines before the first level, between each two, and after the last.
    ends = [0, *(n for rows in levels for n in (rows[0].number - 1, rows[-1].number)), len(lines)]
    notes = [lines[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
    for some, level in zip(notes, [*levels, []], strict=True):
        _check_notes(text, some, level, is_alone=len(levels) == 1)
    for level, title in zip(levels, titles(notes), strict=True):
        yield text.entry(level, partial(_keys, text, level, title.text if title else ""))


def keys(lines: list[Row], title: str) -> Keys:
    coded = [line for line in lines if _CODE.search(line.text)]
    for line in lines:
        if mark := _QUOTE.search(line.text):
            raise line.error("write the rows of a level without quotes and commas", mark.start())
    if len(coded) == 1 and lines[2:] and (mark := _CODE.search(coded[0].text)):
        problem = (
            f"{quote(mark[0])} may be a slip, since no other row has run lengths; write it out"
        )
        raise coded[0].error(problem, mark.start())
    board = [row for line in lines for row in _rows_in(line) if row.text.strip()]
    if not board:
        raise PuzzleError("the level has no rows")
    return {"kind": "sokoban", **name_key(title), "board": board}


def _keys(text: SourceText, level: list[Line], title: str) -> Keys:
    return keys(list(map(text.row, level)), title)


def _rows_in(line: Row) -> list[Row]:
    if not _CODE.search(line.text):
        return [line]
    line = expand(line, _LONGEST_LINE)
    return [line.part(*row.span()) for row in re.finditer(r"[^|]+", line.text)]


def _check_notes(text: SourceText, notes: list[Line], level: list[Line], is_alone: bool) -> None:
    """Refuse a note that would change the puzzle: a setting, or the boxes' weights.

    A line of numbers may only be the size or the number of the level below.
    """
    for line in notes:
        if is_own_setting(line.text):
            raise text.leftover(line)
        if not _WEIGHTS.fullmatch(line.text[:2000]):
            continue
        numbers = sorted(int(number[:9]) for number in re.findall(r"(\d+)[\d.]*", line.text))
        boxes = sum(len(re.findall("[$*bB]", row.text)) for row in level)
        size = sorted([len(level), max((len(row.text.rstrip()) for row in level), default=0)])
        is_its_number = len(numbers) == 1 and not (is_alone and (boxes < 2 and numbers != [1]))
        if re.search("[wW]", line.text) or not (is_its_number or (numbers == size and boxes != 2)):
            raise text.error(
                line,
                "these numbers may be a weight for each box, which plywave does not count; "
                "to solve the level without them, put ; before them",
            )


def _without_long_comments(text: SourceText) -> list[Line]:
    """The lines, with each from Comment: to Comment-End: blank, since those may show boards."""
    lines, start = [Line(number, line) for number, line in enumerate(text.lines, 1)], 0
    for line in text.filled:
        if not start and line.text.strip().lower() == "comment:":
            start = line.number
        elif start and _COMMENT_END.match(line.text):
            lines[start - 1 : line.number] = (Line(n, "") for n in range(start, line.number + 1))
            start = 0
    return lines


def _kinds(lines: list[Line]) -> list[Kind]:
    return [Kind.ROW if _is_row(line.text) else Kind.TITLE for line in lines]


def _height(rows: list[Line], numbers: list[Line]) -> int:
    """1 if the lines are whole levels, with | between their rows; otherwise 0, for any height."""
    coded = [row.text.rstrip() for row in rows if row.text.count("|") > 1]
    return int(sum(not row.endswith("|") or bool(_PLAYER.search(row)) for row in coded) > 1)


def _joins(upper: list[Line], between: list[Line], lower: list[Line]) -> bool:
    """Whether two stretches of rows are one level, with an empty or a spoilt row between them.

    They are not if each has a player.
    """
    if not between or lower[0].number - upper[-1].number > len(between) + 1:
        return False
    has_two_players = _has_a_player(upper[:1000]) and _has_a_player(lower)
    return all(_may_be_a_row(line.text) for line in between) and not has_two_players


def _has_a_player(rows: list[Line]) -> bool:
    return any(_PLAYER.search(row.text) for row in rows)


def _is_a_level(rows: list[Line]) -> bool:
    """Whether some rows are a level, and not ruled lines or a banner of walls."""
    marks = "".join(row.text for row in rows)
    is_lettered = re.search("[pP]", marks) and re.search("[bB*]", marks)
    return bool(re.search(r"[@+$.]", marks) or is_lettered or len(rows) > 3)


def _may_be_a_row(line: str) -> bool:
    return bool(_EMPTY_ROW.fullmatch(line) or line.count("#") > 1 or line.strip() == "#")


def _is_row(line: str) -> bool:
    """Whether a line is a row.

    One with a stray mark counts, so that its level is refused, not cut.
    """
    line = line[:_LONGEST_LINE].rstrip()
    if len(line.lstrip()) < 2 or not re.search("[#*XW]|B.*B", line):
        return False
    strays = _STRAY.findall(line)
    if strays and any(len(set(word)) > 1 for word in _WORD.findall(line)):
        return False
    if not strays:
        return not line[-1].isdecimal() and bool(re.search(r"^[\s_\d(-]*[#*B]|[@+$]", line))
    is_a_slip = len(strays) == 1 and "#" in line and (len(line.lstrip()) > 2 or line[-1] == "#")
    is_a_note = _NUMBERED.fullmatch(line[:200]) or line.lstrip()[:2] == "; "
    return bool(_WALLED.fullmatch(line) or (is_a_slip and not is_a_note))
