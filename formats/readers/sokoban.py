"""Sokoban levels in XSB or run-length form, alone or in a .sok collection.

    file  = (note* level)* note*
    level = row+

As the .sok specification says, any text between levels is a note. But a setting or a line of
numbers would have no effect there, and is refused.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

from plywave.common.wording import quote
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.prose import is_own_setting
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
_LONGEST_LINE = 20_000
_ROWS_TO_JUDGE_BY = 500


def resembles(text: SourceText) -> bool:
    """Whether there are walls, two of a player, a box and a goal, and few other marks."""
    lines = (line[:2000] for _, line in text.filled if re.search("[#XW]", line))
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
    lines = list(_without_long_comments(text))
    bare = [Line(number, without_remark(line)) for number, line in lines]
    spans = list(_levels([line.text for line in bare]))
    # The lines before the first level, between each two, and after the last.
    ends = [0, *(end for span in spans for end in span), len(lines)]
    notes = [lines[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
    levels = [[line for line in bare[start:end] if line.text.strip()] for start, end in spans]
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
    """A line of numbers may be the size or the number of the level below, but not its weights."""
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


def _without_long_comments(text: SourceText) -> Iterator[Line]:
    """The lines, with each from Comment: to Comment-End: blank, since those may show boards."""
    ends = [n for n, line in text.filled if re.match(r"\s*comment.?end", line, re.IGNORECASE)]
    in_comment, last = False, 0
    for number, line in text.filled:
        if in_comment or (ends and number < ends[-1] and line.strip().lower() == "comment:"):
            in_comment, line = not re.match(r"\s*comment.?end", line, re.IGNORECASE), ""
        if number > last + 1:
            yield from (Line(blank, "") for blank in range(last + 1, number)[:2])
        yield Line(last := number, line)


def _levels(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Where each level begins and ends. Rules and banners of walls are notes."""
    spans: list[tuple[int, int]] = []
    had_a_player = False
    for start, end in _runs_of_rows(lines):
        has_a_player = bool(_PLAYER.search("".join(lines[start:end])))
        between = lines[spans[-1][1] : start][:100] if spans else []
        if between and all(map(_may_be_a_row, between)) and not (had_a_player and has_a_player):
            start, has_a_player = spans.pop()[0], had_a_player or has_a_player
        spans.append((start, end))
        had_a_player = has_a_player
    for start, end in spans:
        marks = "".join(lines[start:end])
        is_lettered = re.search("[pP]", marks) and re.search("[bB*]", marks)
        if re.search(r"[@+$.]", marks) or is_lettered or end - start > 3:
            yield start, end


def _runs_of_rows(lines: list[str]) -> Iterator[tuple[int, int]]:
    rows = [at for at, line in enumerate(lines) if _is_row(line)]
    gaps = [below - above for above, below in pairwise(rows)]
    is_double_spaced = len(gaps) > 1 and min(gaps) > 1 and not any("|" in lines[at] for at in rows)
    start = rows[0] if rows else 0
    for above, below in pairwise(rows):
        touches = below == above + 1 or (is_double_spaced and lines[above + 1 : below] == [""])
        if not touches or _is_a_whole_level(lines[above], lines[below]):
            yield start, above + 1
            start = below
    if rows:
        yield start, rows[-1] + 1


def _is_a_whole_level(line: str, following: str) -> bool:
    is_whole = line.count("|") > 1 and _PLAYER.search(line)
    return bool(is_whole and (not line.rstrip().endswith("|") or _PLAYER.search(following)))


def _may_be_a_row(line: str) -> bool:
    """Between two rows, an empty or a spoilt one is part of the level."""
    return bool(_EMPTY_ROW.fullmatch(line) or line.count("#") > 1 or line.strip() == "#")


def _is_row(line: str) -> bool:
    """A line with a stray mark counts, so that its level is refused rather than cut."""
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
