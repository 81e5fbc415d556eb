"""The grammar of tiles: a row or a whole board to a line, once names and lists are taken apart.

    statement = [label] boards [arrow boards]
    boards    = list+ | cells ((";" | "/" | "|") cells)*
    list      = cells in brackets or quotes, or nine with nothing between them

A board has each number once, which tells how high it is, and a row of it from its size.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from plywave.formats.boards import Grammar, paragraphs
from plywave.formats.goals import GOAL_WORD
from plywave.formats.line_kinds import RULED, WORD, Kind, is_setting, is_title, kind_of, role_of
from plywave.formats.source_text import Line, bracketed
from plywave.puzzles.families.tiles.marks import is_a_board, tile_number
from plywave.puzzles.syntax.grids import is_square, split_words

LONGEST = 5000  # characters of one row or board

_WRAPPING = str.maketrans(dict.fromkeys("[](){}\"'", " "))
_SPACED = re.compile(r"[^\s,;|/]+")
# Between two separators, a blank is a cell too.
_CELLS = {
    mark: re.compile(rf"{_SPACED.pattern}|(?:^|(?<=[{mark}])){blank}*+(?=[{mark}]|$)")
    for mark, blank in ((",", r"\s"), (";", r"\s"), ("|", r"\s"), ("\t", " "))
}
_LABEL = re.compile(
    r"""\s*+(?:(\d+)[.:)]\s+|["']?([^\W\d][^=:,;|"'(]{0,100}?)["']?\s*(?::=|=|:))"""
)
_LIST = re.compile(r"""[\[({][^][(){}]*+[\])}]|"[^][(){}"]*+"|'[^][(){}']*+'""")
_PACKED = re.compile(
    r"""(?<![\w.-])([\d._*xXbB-]{9}|[\dbx_]{3}([ /,"']+[\dbx_]{3}){2})(?![\w.-])"""
)
_ARROW = re.compile(r"[-=]{1,3}>|\u2192|\b(?:to|(?:goal|target)\w*)\b\s*[:=]?", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])\d+\b")
_ROWS_WITH_WORDS = (
    r"[\s\[(|]*\d+[\s,;|].*\b\d+\b",  # 7 blank 8
    r"\W*+\w++([\s,;|]++\d\d?){2}\W*$",  # empty 7 8
    r"\s*+(?=\w*\d)[\dA-F_]{4,}\s*$",  # 9AB0, in hex digits
    r"#|.*[\[({]\s*[\[({]\s*\d",  # after a # that begins no comment, or in nested lists
)
_ROW_WITH_WORDS = re.compile("|".join(_ROWS_WITH_WORDS))
# Those of a table with a column for each cell, as in t1,t2,... or id,1,2,...
_HEADINGS = re.compile(
    r"""(?:[\s,;|"]*+[^\W\d]\w*+){8,}[\s,;|"]*|"?(?:id|name|index)"?[,;\t].*""", re.IGNORECASE
)
_MOST_ROWS = 256
_MOST_BESIDE = 4  # numbers beside a list, such as an index and a known cost


class Cell(NamedTuple):
    word: str
    at: int  # its index in the line


@lru_cache(maxsize=1024)
def cells_in(line: str) -> tuple[Cell, ...]:
    text = re.sub(r",(?=\s*[\])}])", " ", line[:LONGEST]).translate(_WRAPPING)
    inner = text.strip()
    form = next((form for mark, form in _CELLS.items() if mark in inner), _SPACED)
    text = re.sub(r"(?<=\d)\.0\b", "  ", text)  # as a spreadsheet writes a whole number
    cells = [Cell(cell[0].strip(), cell.start()) for cell in form.finditer(text)]
    filled = [cell for cell in cells if cell.word]
    if len(filled) == 1 or (len(filled) == 3 and _packed_in(line) == [(0, len(line))]):
        cells = [Cell(mark, at) for cell in filled for at, mark in enumerate(cell.word, cell.at)]
    return tuple(cells)


def words_in(rows: list[Line]) -> list[str]:
    return [cell.word for row in rows[:_MOST_ROWS] for cell in cells_in(row.text)]


def taken_apart(lines: list[Line]) -> list[Line]:
    """The lines, split so that each label, list and arrow has its own.

    A label ends with a colon.
    """
    found, has_a_goal_column = list[Line](), False
    for line in bracketed(lines):
        if _ARROW.fullmatch(line.text.strip()) and not WORD.search(line.text):
            found.append(Line(line.number, "Goal:"))
        elif kind_of(line.text, _is_title) == Kind.TITLE:
            roles = list(filter(None, map(role_of, split_words(line.text[:200]))))
            has_a_goal_column = roles == ["start", "goal"] and bool(GOAL_WORD.search(line.text))
            found.append(line)
        elif not RULED.fullmatch(line.text):
            found += _statement(line, has_a_goal_column)
    return found


def _statement(line: Line, has_a_goal_column: bool) -> Iterator[Line]:
    label = _LABEL.match(line.text)
    if label and _has_a_board(line.text[label.end() :]):
        yield Line(line.number, f"{label[1] or label[2]}:")
        line = line.part(label.end())
    arrow = _ARROW.search(line.text)
    if arrow and all(map(_has_a_board, _ARROW.split(line.text, maxsplit=1))):
        yield from _boards(line.part(0, len(line.text[: arrow.start()].rstrip(" \t,;("))), False)
        goal = line.part(arrow.end())
        yield from (Line(goal.number, "Goal:"), *_boards(goal, False))
    else:
        yield from _boards(line, has_a_goal_column)
    if label and len(words := words_in([line])) > 8 and is_a_board(words):
        yield Line(line.last, "")  # so that it is no row of a grid below it


def _boards(line: Line, has_a_goal_column: bool) -> Iterator[Line]:
    """A line's name and lists, each as a line of its own.

    Where more stands beside the lists than a name or a cost, the line is left as it is.
    """
    spans = _lists_in(line.text)
    ends = [0, *(end for span in spans for end in span), len(line.text)]
    before, *gaps = [line.text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
    after = gaps.pop().translate(_WRAPPING).strip(" \t\n,;") if gaps else ""
    cells = len(cells_in(line.text[slice(*spans[0])])) if spans else 0
    is_crowded = len(_NUMBER.findall(f"{before} {after}")) > (_MOST_BESIDE if cells > 5 else 0)
    lacks_its_goal = has_a_goal_column and len(spans) < 2
    if not spans or is_crowded or lacks_its_goal or _NUMBER.search(" ".join(gaps)):
        yield from _rows(line)
        return
    if name := " ".join(re.findall(r"(?<![\w.])[\w.]++(?!\()", before)):
        yield Line(line.number, f"{name}:")
    elif has_a_goal_column:
        yield Line(line.number, "Start:")
    for part, gap in zip(line.parts(spans), ["", *gaps], strict=True):
        if name := " ".join(re.findall(r"\w+(?=\W*[:=])", gap)):
            yield Line(part.number, f"{name}:")
        elif gap and has_a_goal_column:
            yield Line(part.number, "Goal:")
        elif re.search(r"[\])}]", gap):  # a board of several lists ends here
            yield Line(part.number, "")
        yield from _rows(part) if len(spans) == 1 else [part]
    has_a_spoilt_goal = cells == 9 and any(map(_is_like_packed, split_words(after[:LONGEST])))
    if has_a_spoilt_goal or (is_setting(after) and "dtype" not in after):
        yield Line(line.last, after)


def _rows(line: Line) -> list[Line]:
    """The rows of a board that are parted within one list or line, as in [1 2 3; 4 0 5]."""
    if len(line.text) > LONGEST or not re.search(r"[\n;/|]", line.text):
        return [line]
    is_typed_in_rows = "\n" in line.text and not is_square(len(_SPACED.findall(line.text[1:-1])))
    row = r"[^\n]*\w[^\n]*" if is_typed_in_rows else r"[^;/|]+"
    rows = list(line.parts(one.span() for one in re.finditer(row, line.text)))
    if is_typed_in_rows and rows:
        return [row._replace(text=row.text.rstrip(" \t,")) for row in rows]
    widths = {len(_SPACED.findall(row.text.translate(_WRAPPING))) for row in rows}
    return rows if len(rows) > 1 and len(widths) == 1 and min(widths) > 1 else [line]


def _packed_in(text: str) -> list[tuple[int, int]]:
    found = _PACKED.finditer(text)
    return [one.span() for one in found if _is_like_packed(one[0])]


def _is_like_packed(text: str) -> bool:
    """Whether a text has the digits of a board of nine, even with a slip."""
    return len(set(re.findall(r"\d", text[:LONGEST]))) > 6


def _lists_in(text: str, least: int = 2) -> list[tuple[int, int]]:
    """Where the innermost lists of cells stand."""
    if (packed := _packed_in(text)) and len(re.findall(r"\b\d\d?\b", text)) < 8:
        return packed
    return [
        one.span()
        for one in _LIST.finditer(text)
        if len(_SPACED.findall(one[0][1:-1])) >= least
        and not WORD.search(re.sub("None|null", "", one[0]))
    ]


def _has_a_board(text: str) -> bool:
    return len(_NUMBER.findall(text[:LONGEST])) > 2 or _is_like_packed(text)


def _is_title(line: str) -> bool:
    line = re.sub("None|null", "0", line[:2000])
    if _HEADINGS.fullmatch(line) or (re.search(r"\w:$", line) and not _has_a_board(line)):
        return True
    return is_title(line) and not (_ROW_WITH_WORDS.match(line) or _lists_in(line, least=4))


def _kinds(lines: list[Line]) -> list[Kind]:
    """Each line's kind.

    A line of one or two numbers is a row if a board needs it, or a line beside it is like it.
    """
    kinds = {line: kind_of(line.text, _is_title) for line in lines}
    if Kind.NUMBERS not in kinds.values():
        return [kinds[line] for line in lines]
    unsettled: list[Line] = []  # in no whole board, because of a slip, a gap or other boards
    for paragraph in paragraphs(lines):
        stretches = groupby(paragraph, lambda line: kinds[line] in (Kind.ROW, Kind.NUMBERS))
        for stretch in [list(stretch) for has_cells, stretch in stretches if has_cells]:
            board = next((stretch[at:] for at in range(3) if _is_one_board(stretch[at:])), [])
            has_a_short_last_row = len(stretch) > 2 and _shape(stretch[-1]) == (2, 2)
            kinds.update(dict.fromkeys(stretch[-1:] if has_a_short_last_row else [], Kind.ROW))
            kinds.update(dict.fromkeys(board, Kind.ROW))
            unsettled += [] if board else stretch
    for one, other in pairwise(unsettled):
        if other.number <= one.number + 2 and _shape(one) == _shape(other) != (1, 1):
            kinds[one] = kinds[other] = Kind.ROW
    return [kinds[line] for line in lines]


def _shape(line: Line) -> tuple[int, int]:
    return len(cells_in(line.text)), len(split_words(line.text[:LONGEST]))


def _is_one_board(rows: list[Line]) -> bool:
    """Whether the rows have each tile once. One may lack the cell of the hole."""
    words = words_in(rows)
    blanks = len(rows) * max((len(cells_in(row.text)) for row in rows[:3]), default=0) - len(words)
    return len(words) > 2 and blanks in (0, 1) and is_a_board(words + [""] * blanks)


def _height(rows: list[Line], numbers: list[Line]) -> int:
    """A board's height: as many rows as it takes to show every number.

    Long lines that share numbers are each a whole board.
    """
    filled = [[cell.word for cell in cells_in(row.text) if cell.word] for row in rows[:_MOST_ROWS]]
    width = sorted(map(len, filled))[-2 if filled[2:] else -1] or 1  # the widest may have a slip
    if width > 7 and any(len({*one} & {*other}) > 3 for one, other in pairwise(filled[:4])):
        return 1
    return max(round(len(set(map(tile_number, words_in(rows)))) / width), 1)


GRAMMAR = Grammar(_kinds, _height)
