"""What every reader is given: the lines of a file, with its comments told apart."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from plywave.common.phrases import Phrase, option_named
from plywave.common.wording import quote
from plywave.formats.entries import Entry, Keys
from plywave.formats.line_kinds import RULED, is_setting, is_title, role_of
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.rows import Row

_COMMENT = re.compile(
    r"(?:^\s*+(?:%|//|;(?!\d+;))|\s//|(?<!\S)#"  # not ;7;8, a row whose first cell is blank
    r"(?![A-Z/0]+[!?]|N/A"  # nor a spreadsheet's #VALUE!
    r"|(?=#*[\w.])([\w.#]{15,}|[\w.#]+#)\s*$))"  # nor a board or a row that begins with a wall
)
_CELLS = re.compile(r"(?!. (\d) \1$)(.\d*)([\s,;|]+(\S\d*))+[\s,;|]*")  # "# 3 3" tells a size
_ASSIGNMENT = re.compile(r"\s*+(?:[\w\[\]]++\s++)?(\w++)[\[\]\d]*+\s*=\s*(?=[\[{])")
_LISTED_ROW = re.compile(r"""["']([^][{}"',]{3,}+)["']|[\[{](?!\s*["'][^"',]{3})([^][{}]++)[\]}]""")
_SAMPLE_LINES, _SAMPLE_WIDTH = 200, 2000


class Line(NamedTuple):
    """A line of a file, a part of one, or several that brackets hold together."""

    number: int
    text: str
    column: int = 0  # how many characters stand before it

    @property
    def last(self) -> int:
        return self.number + self.text.count("\n")

    def parts(self, spans: Iterable[tuple[int, int]]) -> Iterator["Line"]:
        """The parts at these spans of the text, which must be in order."""
        number, column, before = self.number, self.column, 0
        for start, end in spans:
            *above, gap = self.text[before:start].split("\n")
            number, column, before = number + len(above), len(gap) + (not above) * column, start
            yield Line(number, self.text[start:end], column)

    def part(self, start: int, end: int | None = None) -> "Line":
        return next(self.parts([(start, len(self.text) if end is None else end)]))


class SourceText:
    def __init__(self, lines: list[str], origin: str, second: str | None = None) -> None:
        """Hold a file's lines. `second` is what the user says the second of two boards is."""
        self.lines, self.origin, self.second = lines, origin, second

    @cached_property
    def filled(self) -> list[Line]:
        return [Line(number, line) for number, line in enumerate(self.lines, 1) if line.strip()]

    @cached_property
    def content(self) -> list[Line]:
        """The lines less their comments. A comment in the form of the row beside it is a row."""
        found = ((line.number, _COMMENT.search(line.text)) for line in self.filled)
        comments = {number: comment.start() for number, comment in found if comment}
        for number in self._rows_among(comments):
            comments.pop(number, None)
        bare = (Line(line.number, line.text[: comments.get(line.number)]) for line in self.filled)
        return [line for line in bare if line.text.strip(" \t,;")]

    @property
    def without_ruled_lines(self) -> list[Line]:
        return [line for line in self.content if not RULED.fullmatch(line.text)]

    @cached_property
    def sample(self) -> list[Line]:
        """As much of the content as a format is recognised by."""
        return [line.part(0, _SAMPLE_WIDTH) for line in self.content[:_SAMPLE_LINES]]

    def comments_above(self, number: int) -> list[str]:
        """The comments between a line and the content before it."""
        at = bisect_right(self.content, number - 1, key=lambda line: line.number)
        lines = self.lines[self.content[at - 1].number if at else 0 : number - 1]
        return [comment for line in lines if (comment := line.strip(" \t#;/%,"))]

    def place(self, number: int) -> str:
        return Place.of(self.origin, number)

    def error(self, line: Line, problem: str) -> PuzzleError:
        return PuzzleError.at(self.place(line.number), problem)

    def row(self, line: Line) -> Row:
        """The line as a text in which each character knows its place."""

        def locate(at: int) -> str:
            character = line.part(at)
            return Place.of(self.origin, character.number, character.column + 1)

        return Row(line.text, self.place(line.number), locate)

    def entry(self, lines: Sequence[Line], keys: Callable[[], Keys | Document]) -> Entry:
        size = sum(len(line.text) for line in lines)
        return Entry.of_keys(self.place(lines[0].number), size, keys)

    def leftover(self, line: Line) -> PuzzleError:
        """The error for a line that the file's form has no use for."""
        problem = "is neither a title nor part of a puzzle; delete it, or make it a comment"
        if is_setting(line.text):
            problem = Phrase(
                "is a setting, which this form of file cannot hold; give it as an option, such as ",
                option_named("metric"),
                ", or write the puzzle in TOML",
            )
        return self.error(line, Phrase(f"{quote(line.text.strip())} ", problem))

    def check_titles_above(self, number: int) -> None:
        for line in takewhile(lambda line: line.number < number, self.content):
            if not (is_title(line.text) or RULED.fullmatch(line.text)):
                raise self.leftover(line)

    def _rows_among(self, comments: dict[int, int]) -> Iterator[int]:
        """The numbers of the lines that are rows of a grid, though they may look like comments.

        A wall or a slip may look like the start of one, as in `# 7 8` under `4 5 6`.
        """
        if not any(_form(self.lines[number - 1]) for number in comments):
            return
        forms = (
            (line.number - at, _form(line.text), line.number) for at, line in enumerate(self.filled)
        )
        for (_, form), stretch in groupby(forms, lambda one: one[:2]):
            numbers = [number for *_, number in stretch]
            is_a_grid = form and len(numbers) > (2 if abs(form) == 2 else 1)
            if is_a_grid and any(number not in comments for number in numbers):
                yield from numbers


def joined(lines: Sequence[Line]) -> Line:
    """The lines as one, in which every character keeps its place."""
    below = ("\n" * (line.number - above.last) + line.text for above, line in pairwise(lines))
    return Line(lines[0].number, lines[0].text + "".join(below))


def bracketed(lines: Iterable[Line]) -> Iterator[Line]:
    """Each line, joined with those that follow while a list that it opens is unclosed."""
    some, depth = [], 0
    for line in lines:
        some.append(line)
        if depth or re.search(r"[\[({]\s*([\d\[({\"'_-]|$)|\w\(", line.text):
            depth += sum(map(line.text.count, "[({")) - sum(map(line.text.count, "])}"))
        if depth <= 0:
            yield joined(some) if some[1:] else line
            some, depth = [], 0
    yield from some  # a bracket that is never closed joins nothing


def unwrapped(lines: Iterable[Line]) -> Iterator[Line]:
    """A line for each row of a grid that is written in code, as `board = [[1, 0], [0, 1]]` is."""
    for line in lines:
        name = _ASSIGNMENT.match(line.text)
        if name and (role_of(name[1]) or not is_setting(line.text)):
            yield from [Line(line.number, f"{name[1].title()}:")] if role_of(name[1]) else []
            line = line.part(name.end())
        rows = list(_LISTED_ROW.finditer(line.text)) if "[" in line.text or "{" in line.text else []
        if rows and RULED.fullmatch(_LISTED_ROW.sub("", line.text)):
            bare = line._replace(text=line.text.replace("'", " "))  # as in ['A', 'A', '.']
            yield from bare.parts(row.span(row.lastindex or 0) for row in rows)
        else:
            yield line


def _form(line: str) -> int:
    """How many cells a row has: negative if nothing stands between them, and 0 for prose."""
    line = line.strip()[:_SAMPLE_WIDTH]
    if not re.search(r"[\s,;|]", line[1:]):
        return -len(line)
    return len(re.findall(r"[^\s,;|]+", "x" + line[1:])) if _CELLS.fullmatch(line) else 0
