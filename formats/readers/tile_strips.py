"""Cut a text of tiles into strips: runs of cells, each a row of a board or a whole one."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from math import isqrt
from typing import NamedTuple

from plywave.formats.entries import Line, SourceText
from plywave.puzzles.errors import Place
from plywave.puzzles.syntax.rows import Row

_WRAPPING = str.maketrans(dict.fromkeys("[](){}\"'", " "))
_WORD = r"[^\s,;|/]+"
# Between two separators, a blank is a cell too.
_CELLS = {
    mark: re.compile(rf"{_WORD}|(?:^|(?<=[{mark}])){blank}*(?=[{mark}]|$)")
    for mark, blank in ((",", r"\s"), (";", r"\s"), ("|", r"\s"), ("\t", " "))
}
_SPACED = re.compile(_WORD)
_LABEL = re.compile(
    r"""\s*(?:(\d+)[.:)]\s+(?=\S.*\d)|["']?([^\W\d][^=:,;|"']{0,100}?)["']?\s*(?::=|=|:))"""
)
_INNERMOST = re.compile(r"[\[({]([^][(){}]*)[\])}]")
_BOARD = r"""["']?([\[(](?:[\d_]+[\s,]+){8,}[\d_]+[\])]|[0-9]{9})["']?"""
_TWO_BOARDS = re.compile(rf"\s*{_BOARD}[\s,;]+(?:[A-Za-z_]+\s*[=:]\s*)?{_BOARD}[\s,;]*")
_BARE_BOARD = r"([\[(]?[\d_][\d_\s,]{7,}[\d_][\])]?)"
_FROM_AND_TO = re.compile(
    rf"\s*{_BARE_BOARD}[\s,;]+(?:[-=]+>|\u2192|(?i:to|goal|target):?)\s*{_BARE_BOARD}[\s,;]*"
)
_RUN_OF_CELLS = re.compile(
    r"\b\d+[\s,;|]+\d+[\s,;|]+[\d_*x]+(?!\w)"  # three cells
    r"|[:=]\s*[\d_*x]+([\s,;|]+[\d_*x]+){2}"  # the same, after a label
    r"|[\[({]\s*[\[({]\s*\d"  # a list of lists
)
_NINE_CELLS = re.compile(r"(?<![\w.-])[\d._*xXbB-]{9}(?![\w.-])|[\dbx_]{3} [\dbx_]{3} [\dbx_]{3}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OPENS_A_LIST = re.compile(r"[\[({]\s*([\d\[({\"'_-]|$)")


class Cell(NamedTuple):
    word: str
    at: int  # its index in the strip's text


class Strip(NamedTuple):
    row: Row
    line: int  # the number of its first line
    lines: list[Line]  # all that it was cut from
    label: str = ""  # a name or an index before it
    opens: bool = False  # its label or brackets say that a board begins here

    def cells(self) -> list[Cell]:
        text = self.row.text.translate(_WRAPPING)
        inner = text.strip()
        form = next((form for mark, form in _CELLS.items() if mark in inner), _SPACED)
        if ".0" in text:  # as a spreadsheet writes a whole number
            text = re.sub(r"(?<=\d)\.0\b", "  ", text)
        return [Cell(cell[0].strip(), cell.start()) for cell in form.finditer(text)]

    def of(self, cells: list[Cell]) -> Row:
        """A row of these cells, in which each still points to its place in the file."""
        text = " ".join([cell.word or "0" for cell in cells])
        return self.row.rewritten(text, lambda at: cells[text.count(" ", 0, at)].at)


def strips(text: SourceText, lines: list[Line]) -> Iterator[Strip | Line]:
    """The strips of these lines, and the titles among them."""
    # The widths of rows that are one run of digits. A word beside them that is as wide is a row.
    packed = {
        n: len(line.strip()) for n, line in lines if len(line) < 9 and line.strip().isdecimal()
    }
    for statement in _statements(lines):
        number, word = statement[0][0], statement[0][1].strip()
        is_a_row = len(word) in (packed.get(number - 1), packed.get(number + 1))
        if len(statement) == 1 and _is_title(word) and (not is_a_row or _is_a_word(word)):
            yield statement[0]
        else:
            yield from _cut(_as_one_row(text, statement), statement)


def _is_title(line: str) -> bool:
    """Whether a line is prose, or a rule. A row with a stray letter or word is neither."""
    line = line[:2000]
    if re.match(r"#|(\w[\s,;|]+){2,}[\w.]$", line):  # a spreadsheet's #VALUE!, or single cells
        return False
    if not re.search(r"[^\W\d_].*[^\W\d_]|[^\W\x00-\x7f]", line):
        return not re.search(r"\d|^[\s|,]*_[\s|,]*$", line) or bool(_DATE.fullmatch(line))
    numbers = len(re.findall(r"\b\d+\b", line))
    begins_as_a_row = numbers > 1 and re.match(r"[\s\[(|]*\d+[\s,;|]", line)
    has_cells = numbers > 5 or _RUN_OF_CELLS.search(line)
    has_digits = any(len(set(word)) > 7 for word in _NINE_CELLS.findall(line))
    return not (begins_as_a_row or has_cells or has_digits)


def _is_a_word(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Z][a-z]+\W*|\W*", text)) or not text.isascii()


def is_square(count: int) -> bool:
    return count > 1 and isqrt(count) ** 2 == count


def _statements(lines: list[Line]) -> Iterator[list[Line]]:
    """Each line, together with those that follow while its brackets are open."""
    statement, depth = [], 0
    for line in lines:
        statement.append(line)
        if depth or _OPENS_A_LIST.search(line[1]):
            depth += sum(map(line[1].count, "[({")) - sum(map(line[1].count, "])}"))
        if depth <= 0:
            yield statement
            statement, depth = [], 0
    yield from ([line] for line in statement)  # a bracket that is never closed joins nothing


def _as_one_row(text: SourceText, lines: list[Line]) -> Row:
    if len(lines) == 1:
        return text.row(lines[0])
    starts = [0, *accumulate(len(line) + 1 for _, line in lines)]

    def locate(at: int) -> str:
        index = min(bisect_right(starts, at), len(lines)) - 1
        return Place.of(text.origin, lines[index][0], at - starts[index] + 1)

    return Row("\n".join(line for _, line in lines), text.place(lines[0][0]), locate)


def _cut(row: Row, lines: list[Line]) -> Iterator[Strip]:
    """A statement's label, and a strip for each of its innermost lists."""
    label = ""
    if found := _LABEL.match(row.text):
        label, row = found[1] or found[2], row.part(found.end())
    lists = [one for one in _INNERMOST.finditer(row.text) if len(_SPACED.findall(one[1])) > 1]
    is_short = len(lines) == 1 and len(row.text) < 500
    if pair := is_short and (_TWO_BOARDS.fullmatch(row.text) or _FROM_AND_TO.fullmatch(row.text)):
        left, right = (row.part(*pair.span(n)) for n in (1, 2))
        yield Strip(left, lines[0][0], lines, label)
        yield Strip(right, lines[0][0], lines, "goal")
        return
    if len(lines) == 1 and len(lists) < 2:
        yield Strip(row, lines[0][0], lines, label, opens=bool(label))
        return
    spans = [one.span(1) for one in lists] or [(0, len(row.text))]
    if len(lists) == 1 and not is_square(len(_SPACED.findall(lists[0][1]))):
        start, end = spans[0]  # a flat list, typed row by row
        spans = [one.span() for one in re.compile(r"[^\n]*\w[^\n]*").finditer(row.text, start, end)]
    before, index = 0, 0
    for start, end in spans:
        gap = row.text[before:start]
        opens = not before or len(re.findall(r"[\])}]", gap)) > 1
        first, index = index + gap.count("\n"), index + row.text.count("\n", before, end)
        part = row.part(start, start + len(row.text[start:end].rstrip(" \t\n,")))
        part = part._replace(place=Place.of(row.place, lines[first][0]))
        yield Strip(part, lines[first][0], lines[first : index + 1], "" if before else label, opens)
        before = end
