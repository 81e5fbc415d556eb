"""Cut the lines of a text of tiles into strips: runs of cells, each a row or a whole board.

    line = title | [label] (list | cells) [[arrow] (list | cells)]* [remark]
    list = cells in brackets or quotes, or nine with nothing between them

Lists may be nested, and then run over several lines.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from plywave.common.wording import quote
from plywave.formats.boards import numbers_in
from plywave.formats.prose import RULE, WORD, is_setting, is_title
from plywave.formats.source_text import Line, SourceText, bracketed
from plywave.puzzles.syntax.grids import is_square
from plywave.puzzles.syntax.rows import Row

_WRAPPING = str.maketrans(dict.fromkeys("[](){}\"'", " "))
_SPACED = re.compile(r"[^\s,;|/]+")
# Between two separators, a blank is a cell too.
_CELLS = {
    mark: re.compile(rf"{_SPACED.pattern}|(?:^|(?<=[{mark}])){blank}*+(?=[{mark}]|$)")
    for mark, blank in ((",", r"\s"), (";", r"\s"), ("|", r"\s"), ("\t", " "))
}
_LABEL = re.compile(
    r"""\s*+(?:(\d+)[.:)]\s+(?=\S.*\d)|["']?([^\W\d][^=:,;|"'(]{0,100}?)["']?\s*(?::=|=|:))"""
)
_LIST = re.compile(r"""[\[({]([^][(){}]*+)[\])}]|"([^][(){}"]*+)"|'([^][(){}']*+)'""")
_PACKED = re.compile(
    r"""(?<![\w.-])(?:([\d._*xXbB-]{9})|([\dbx_]{3}(?:[ /,"']+[\dbx_]{3}){2}))(?![\w.-])"""
)
_ARROW = re.compile(r"(?:[-=]{1,3}>|\u2192|\b(?:to|(?:goal|target)\w*)\b\s*[:=]?)", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])\d+\b")
_BEGINS_AS_A_ROW = re.compile(r"[\s\[(|]*\d+[\s,;|].*\b\d+\b|#|.*[\[({]\s*[\[({]\s*\d")
# Those of a table with a column for each cell, as in t1,t2,... or id,1,2,...
_HEADINGS = re.compile(
    r"""(?:[\s,;|"]*+[^\W\d]\w*+){8,}[\s,;|"]*|"?(?:id|name|index)"?[,;\t].*""", re.IGNORECASE
)
_LONGEST = 5000
_MOST_BESIDE = 4  # numbers, such as an index and a known cost


class Cell(NamedTuple):
    word: str
    at: int  # its index in the strip's text


class Strip(NamedTuple):
    row: Row
    line: Line  # where it begins
    label: str = ""  # a name or an index before it
    beside: str = ""  # what follows its list, such as a known cost
    is_a_list: bool = False  # so each of its cells is a tile

    def cells(self) -> list[Cell]:
        if len(self.row.text) > _LONGEST:
            raise self.row.error(
                f"this is too long for a board; the limit is {_LONGEST:,} characters"
            )
        text = self.row.text.translate(_WRAPPING)
        inner = text.strip()
        form = next((form for mark, form in _CELLS.items() if mark in inner), _SPACED)
        if ".0" in text:  # as a spreadsheet writes a whole number
            text = re.sub(r"(?<=\d)\.0\b", "  ", text)
        cells = [Cell(cell[0].strip(), cell.start()) for cell in form.finditer(text)]
        if len(filled := [cell for cell in cells if cell.word]) == 1 or self._is_packed():
            return [Cell(m, at) for cell in filled for at, m in enumerate(cell.word, cell.at)]
        return cells

    def of(self, cells: list[Cell]) -> Row:
        """A row of these cells, in which each still points to its place in the file."""
        text = " ".join([cell.word or "0" for cell in cells])
        return self.row.rewritten(text, lambda at: cells[text.count(" ", 0, at)].at)

    def _is_packed(self) -> bool:
        return self.is_a_list and bool(_PACKED.fullmatch(self.row.text))


def strips(text: SourceText, lines: list[Line]) -> Iterator[Strip | Line | None]:
    """The strips of these lines, the titles among them, and None where brackets end a board."""
    for some in bracketed(lines):
        line = some[0]
        if len(some) == 1 and RULE.fullmatch(line.text):
            continue
        if len(some) == 1 and numbers_in(line.text):
            yield Strip(text.row(line), line)
        elif len(some) == 1 and _is_title(line.text):
            yield line
        elif is_setting(line.text):
            raise text.leftover(line)
        else:
            yield from _cut(text, some)


def _is_title(line: str) -> bool:
    line = re.sub("None|null", "0", line[:2000])
    if _HEADINGS.fullmatch(line):
        return True
    return is_title(line) and not (_BEGINS_AS_A_ROW.match(line) or _lists_in(line, least=4))


def _lists_in(text: str, least: int = 2) -> list[tuple[int, int]]:
    """Where the innermost lists of cells stand."""
    packed = [one for one in _PACKED.finditer(text) if len(set(re.findall(r"\d", one[0]))) > 6]
    if packed and len(re.findall(r"\b\d\d?\b", text)) < 8:
        return [one.span() for one in packed]
    lists = (
        (one[one.lastindex or 0], one.span(one.lastindex or 0)) for one in _LIST.finditer(text)
    )
    return [
        span
        for inside, span in lists
        if len(_SPACED.findall(inside)) >= least
        and not WORD.search(re.sub("None|null", "", inside))
    ]


def _cut(text: SourceText, lines: list[Line]) -> Iterator[Strip | None]:
    row, label = text.row(*lines), ""
    if found := _LABEL.match(row.text):
        label, row = found[1] or found[2], row.part(found.end())
        yield None
    if spans := _lists_in(row.text):
        yield from _from_lists(text, row, lines, label, spans)
    elif (arrow := _ARROW.search(row.text)) and _NUMBER.search(row.text, 0, arrow.start()):
        goal = row.part(arrow.end())
        if len(_NUMBER.findall(goal.text)) < 3:  # "8 to go" is a remark
            yield Strip(row, lines[0], label)
            return
        yield Strip(row.part(0, len(row.text[: arrow.start()].rstrip(" \t,;"))), lines[0], label)
        yield Strip(goal, lines[0], "goal")
    else:
        yield Strip(row, lines[0], label)


def _from_lists(
    text: SourceText, row: Row, lines: list[Line], label: str, spans: list[tuple[int, int]]
) -> Iterator[Strip | None]:
    first, last = spans[0][0], spans[-1][1]
    words = len(_SPACED.findall(row.text, first, last))
    if len(lines) > 1 and len(spans) == 1 and not is_square(words):  # one list, typed row by row
        spans = [
            one.span() for one in re.compile(r".*\w.*").finditer(row.text, first, last)
        ] or spans
    is_a_row = len(spans) == 1 and last - first < 9 + 2 * (words > 1) and words < 6
    _check_beside(row, 0, first, 0 if is_a_row else _MOST_BESIDE)
    _check_beside(row, last, len(row.text), 0 if is_a_row else _MOST_BESIDE)
    label = label or " ".join(re.findall(r"[\w.]+\b(?!\()", row.text[:first]))
    beside = row.text[last:].translate(_WRAPPING).strip(" \t\n;")
    before, index = first, row.text.count("\n", 0, first)
    for start, end in spans:
        gap = row.text[before:start]
        _check_beside(row, before, start, 0)
        if before > first:
            label = "goal" if _ARROW.search(gap) else " ".join(re.findall(r"\w+(?=\W*[:=])", gap))
        if len(spans) > 1 and (before == first or label or len(re.findall(r"[\])}]", gap)) > 1):
            yield None
        index += gap.count("\n")
        part = row.part(start, start + len(row.text[start:end].rstrip(" \t\n,")))
        part = part._replace(place=text.place(lines[index].number))
        yield Strip(
            part, lines[index], label, beside if end == spans[-1][1] else "", is_a_list=True
        )
        before, index = end, index + row.text.count("\n", start, end)
    if len(spans) > 1:
        yield None


def _check_beside(row: Row, start: int, end: int, most: int) -> None:
    """Outside its lists, a line may have words and up to `most` numbers, but no setting."""
    numbers = list(_NUMBER.finditer(row.text, start, end))
    if len(numbers) > most:
        problem = f"{quote(numbers[0][0])} stands outside the brackets of the board"
        raise row.error(problem, numbers[0].start())
