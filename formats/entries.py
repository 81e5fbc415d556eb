"""What every format reads, a SourceText, and what it gives, an Entry for each puzzle."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property, partial
from typing import Any, NamedTuple, NoReturn, Self

from plywave.common.checks import MAX_NAME
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.families import build
from plywave.puzzles.model.notes import add_note, joined
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.text import MAX_BYTES

Line = tuple[int, str]  # with its number
Keys = Mapping[str, Any]
# A puzzle's keys, from its line or its rows, and its title.
LineReader = Callable[[Row, str], Keys]
GridReader = Callable[[list[Row], str], Keys]

# A comment, but not a board that begins with a wall, nor a spreadsheet's #VALUE!
_COMMENT = re.compile(r"\s*(;|//|%|#(?![A-Z/0]+[!?]|N/A|(?=#*[\w.])[\w.#]{15,}\s*$))")
_REMARK = re.compile(r"\s(?:#|//)")
# An assignment, three numbers in a row, or the doubled marks of a board.
_DATA = re.compile(r"^[\w :]*\w *:?= *[^=\s]|\d[\s,;|]+\d+[\s,;|]+\d|^\s*\S*(\w)\1\S*\.\.\S*\s*$")
_SETTING = re.compile(
    r"\s*(budget|exit|goal|kind|metric|rails|red)\s*[:=]\s*\S+\s*$|\s*--[a-z]{3}", re.IGNORECASE
)
_LINES_TO_JUDGE_BY, _CHARACTERS_TO_JUDGE_BY = 200, 2000


class Likeness(IntEnum):
    """How much a text looks like a format, whether or not it has a mistake."""

    NONE = 0
    FAINT = 1  # it cannot be read so, but the format's error is better than none
    POSSIBLE = 2
    LIKELY = 3
    CERTAIN = 4  # no other format need be tried


class Entry(NamedTuple):
    place: str
    document: Callable[[], Document | Puzzle[Any]]
    lines: Sequence[int] = ()  # those of its board, its settings and its title
    note: str = ""

    @classmethod
    def of_error(cls, place: str, error: PuzzleError) -> Self:
        """What cannot be read, as an entry that raises when it is asked for its puzzle."""

        def fail() -> NoReturn:
            raise error

        return cls(place, fail)

    def noted(self, note: str) -> Self:
        return self._replace(note=joined(self.note, note))

    def puzzle(self, **options: Any) -> Puzzle[Any]:
        """Build the puzzle. Options that are not None replace the entry's own keys."""
        found = self.document()
        given = {key: value for key, value in options.items() if value is not None}
        puzzle = build(found) if isinstance(found, Document) else found
        for key in given:
            if not isinstance(found, Document) or key not in puzzle.keys:
                raise PuzzleError.at(self.place, f"a {puzzle.kind} puzzle has no choice of {key}")
        if given and isinstance(found, Document):
            puzzle = build(found.with_values(given))
        add_note(puzzle, self.note)
        return puzzle


class SourceText:
    def __init__(self, lines: list[str], origin: str) -> None:
        self.lines, self.origin = lines, origin

    @cached_property
    def numbered(self) -> list[Line]:
        return list(enumerate(self.lines, 1))

    @cached_property
    def content(self) -> list[Line]:
        """The lines that are not blank, less comments, for formats in which # is no wall."""
        kept = ((n, line) for n, line in self.numbered if not _COMMENT.match(line))
        bare = ((n, _REMARK.split(line, maxsplit=1)[0]) for n, line in kept)
        return [(number, line) for number, line in bare if line.strip(" \t,;")]

    @cached_property
    def sample(self) -> list[Line]:
        """As much of the content as a format is judged by."""
        return [
            (n, line[:_CHARACTERS_TO_JUDGE_BY]) for n, line in self.content[:_LINES_TO_JUDGE_BY]
        ]

    def place(self, number: int) -> str:
        return Place.of(self.origin, number)

    def row(self, line: Line) -> Row:
        return Row.as_written(line[1], self.place(line[0]))

    def entry(
        self, lines: Sequence[Line], keys: Callable[[], Keys | Document], title: Line | None = None
    ) -> Entry:
        """The entry that these lines make. The first is named in any error that has no place."""
        place = self.place(lines[0][0])

        def document() -> Document:
            try:
                check_entry_size(sum(len(line) for _, line in lines))
                found = keys()
            except PuzzleError as error:
                raise (error if error.place else PuzzleError.at(place, str(error))) from None
            return found if isinstance(found, Document) else Document(found, place)

        return Entry(
            place,
            document,
            [n for n, _ in ([title, *lines] if title and text_of(title) else lines)],
        )

    def grid_entry(self, lines: list[Line], title: Line | None, keys: GridReader) -> Entry:
        return self.entry(lines, lambda: keys(list(map(self.row, lines)), text_of(title)), title)

    def line_entries(self, is_title: Callable[[str], object], keys: LineReader) -> Iterator[Entry]:
        """An entry for each line of the content that is no title."""
        for title, line in titled_lines(self.content, is_title):
            yield self.entry([line], partial(self._line_keys, keys, line, title), title)

    def _line_keys(self, keys: LineReader, line: Line, title: Line | None) -> Keys:
        return keys(self.row(line), text_of(title))


def check_entry_size(size: int) -> None:
    if size > MAX_BYTES:
        raise PuzzleError(f"too large for a puzzle; the limit is {MAX_BYTES >> 10} KiB")


def is_a_setting(line: str) -> bool:
    return bool(_SETTING.match(line[:MAX_NAME]))


def is_data(line: str) -> bool:
    return bool(_DATA.search(line[:MAX_NAME])) or is_a_setting(line)


def text_of(title: Line | None) -> str:
    """Data is no title, even if a reader has no other use for it."""
    return title[1] if title and not is_data(title[1]) else ""


def name_key(title: str) -> dict[str, str]:
    title = title.strip(" \t#;/,\"'")[:MAX_NAME]
    return {"name": title} if title else {}


def note_key(*notes: str) -> dict[str, str]:
    return {"note": note} if (note := joined(*notes)) else {}


def without_titles(
    lines: list[Line], is_title: Callable[[str], object]
) -> tuple[Line | None, list[Line]]:
    """The first of the titles and headings at the top, and the lines below them."""
    count = next((at for at, (_, line) in enumerate(lines) if not is_title(line)), len(lines))
    return lines[0] if count else None, lines[count:]


def titled_lines(
    lines: list[Line], is_title: Callable[[str], object]
) -> Iterator[tuple[Line | None, Line]]:
    """Each line of a list of puzzles, with its title if it has one to itself.

    Below the top, prose is a spoilt entry, unless titles and entries alternate or it follows a gap.
    """
    title, rest = without_titles(lines, is_title)
    if title and len(rest) % 2 and all(is_title(line) for _, line in rest[1::2]):
        alternates = not any(is_title(line) for _, line in rest[::2])
        if alternates:
            own = title if len(rest) == 1 else lines[-len(rest) - 1]
            yield from zip([own, *rest[1::2]], rest[::2], strict=True)
            return
    for at, (number, line) in enumerate(rest):
        follows_a_gap = 0 < at < len(rest) - 1 and rest[at - 1][0] < number - 1
        if not (follows_a_gap and is_title(line) and line.lstrip()[0] != "#"):
            yield None, (number, line)
