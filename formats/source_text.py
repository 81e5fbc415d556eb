"""What every reader is given: the lines of a file, with its comments told apart."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from plywave.common.phrases import Phrase, option_named
from plywave.common.wording import quote
from plywave.formats.entries import Entry, Keys
from plywave.formats.prose import RULE, is_setting, is_title
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.rows import Row

_COMMENT = re.compile(
    r"(?:^\s*+(?:%|//|;(?!\d+;))|\s//|(?<!\S)#"  # not ;7;8, a row whose first cell is blank
    r"(?![A-Z/0]+[!?]|N/A"  # nor a spreadsheet's #VALUE!
    r"|(?=#*[\w.])([\w.#]{15,}|[\w.#]+#)\s*$))"  # nor a board or a row that begins with a wall
)
_CELLS = re.compile(r"(?!. (\d) \1$)(.\d*)([\s,;|]+(\S\d*))+[\s,;|]*")  # "# 3 3" tells a size
_SAMPLE_LINES, _SAMPLE_WIDTH = 200, 2000


class Line(NamedTuple):
    number: int
    text: str


class SourceText:
    def __init__(self, lines: list[str], origin: str, second: str | None = None) -> None:
        """`second` is what the user says that the second of two boards is."""
        self.lines, self.origin, self.second = lines, origin, second

    @cached_property
    def filled(self) -> list[Line]:
        return [Line(number, line) for number, line in enumerate(self.lines, 1) if line.strip()]

    @cached_property
    def content(self) -> list[Line]:
        """The lines less their comments. One that has the form of a row beside it is a row."""
        comments = {n: found.start() for n, line in self.filled if (found := _COMMENT.search(line))}
        for number in self._rows_among(comments):
            comments.pop(number, None)
        bare = (
            Line(line.number, line.text[: comments[line.number]])
            if line.number in comments
            else line
            for line in self.filled
        )
        return [line for line in bare if line.text.strip(" \t,;")]

    @cached_property
    def sample(self) -> list[Line]:
        """As much of the content as a format is recognised by."""
        return [Line(n, line[:_SAMPLE_WIDTH]) for n, line in self.content[:_SAMPLE_LINES]]

    def comments_above(self, number: int) -> list[str]:
        """The comments between a line and the content before it."""
        at = bisect_right(self.content, number - 1, key=lambda line: line.number)
        lines = self.lines[self.content[at - 1].number if at else 0 : number - 1]
        return [comment for line in lines if (comment := line.strip(" \t#;/%,"))]

    def place(self, number: int) -> str:
        return Place.of(self.origin, number)

    def error(self, line: Line, problem: str) -> PuzzleError:
        return PuzzleError.at(self.place(line.number), problem)

    def row(self, *lines: Line) -> Row:
        """The lines as one text, in which each character knows its place."""
        if len(lines) == 1:
            return Row.as_written(lines[0].text, self.place(lines[0].number))
        starts = [0, *accumulate(len(line.text) + 1 for line in lines[:-1])]

        def locate(at: int) -> str:
            index = bisect_right(starts, at) - 1
            return Place.of(self.origin, lines[index].number, at - starts[index] + 1)

        return Row("\n".join(line.text for line in lines), self.place(lines[0].number), locate)

    def entry(self, lines: Sequence[Line], keys: Callable[[], Keys | Document]) -> Entry:
        size = sum(len(line.text) for line in lines)
        return Entry.of_keys(self.place(lines[0].number), size, keys)

    def line_entries(
        self, is_a_title: Callable[[str], bool], keys: Callable[[Row, str], Keys]
    ) -> Iterator[Entry]:
        """An entry for each line that is no title. `keys` gets the line and its own title."""
        self.refuse_settings(self.content)
        lines = [line for line in self.content if not RULE.fullmatch(line.text)]
        for title, line in _titled(lines, is_a_title):
            if re.fullmatch(r"[\s,;]*(\d{1,3}\b[\s,;]*)+", line.text[:_SAMPLE_WIDTH]) and lines[1:]:
                raise self.leftover(line)
            yield self.entry([line], partial(keys, self.row(line), title))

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

    def refuse_settings(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if is_setting(line.text):
                raise self.leftover(line)

    def check_titles_above(self, number: int) -> None:
        for line in takewhile(lambda line: line.number < number, self.content):
            if not (is_title(line.text) or RULE.fullmatch(line.text)):
                raise self.leftover(line)

    def _rows_among(self, comments: dict[int, int]) -> Iterator[int]:
        """A wall or a slip may look like the start of a comment, as in `# 7 8` under `4 5 6`."""
        if not any(_form(self.lines[number - 1]) for number in comments):
            return
        forms = (
            (line.number - at, _form(line.text), line.number) for at, line in enumerate(self.filled)
        )
        for (_, form), run in groupby(forms, lambda one: one[:2]):
            numbers = [number for *_, number in run]
            is_a_grid = form and len(numbers) > (2 if abs(form) == 2 else 1)
            if is_a_grid and any(number not in comments for number in numbers):
                yield from numbers


def bracketed(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Each line, together with those that follow while a list that it opens is unclosed."""
    some, depth = [], 0
    for line in lines:
        some.append(line)
        if depth or re.search(r"[\[({]\s*([\d\[({\"'_-]|$)|\w\(", line.text):
            depth += sum(map(line.text.count, "[({")) - sum(map(line.text.count, "])}"))
        if depth <= 0:
            yield some
            some, depth = [], 0
    yield from ([line] for line in some)  # a bracket that is never closed joins nothing


def _form(line: str) -> int:
    """How many cells a row has: negative if nothing stands between them, and 0 for prose."""
    line = line.strip()[:_SAMPLE_WIDTH]
    if not re.search(r"[\s,;|]", line[1:]):
        return -len(line)
    return len(re.findall(r"[^\s,;|]+", "x" + line[1:])) if _CELLS.fullmatch(line) else 0


def _titled(lines: list[Line], is_title: Callable[[str], bool]) -> Iterator[tuple[str, Line]]:
    """Each line of a list of puzzles, with its title if it has one to itself.

    Below the top, prose is a spoilt entry, unless titles and entries alternate or it follows a gap.
    """
    top = next((at for at, line in enumerate(lines) if not is_title(line.text)), len(lines))
    rest = lines[top:]
    alternate = all(is_title(line.text) == at % 2 for at, line in enumerate(rest))
    if top and len(rest) % 2 and alternate:
        titles = [lines[top - 1 if rest[1:] else 0], *rest[1::2]]
        yield from zip((title.text for title in titles), rest[::2], strict=True)
        return
    for at, line in enumerate(rest):
        follows_a_gap = 0 < at < len(rest) - 1 and rest[at - 1].number < line.number - 1
        if not (follows_a_gap and is_title(line.text) and line.text.lstrip()[0] != "#"):
            yield "", line
