"""What every format reads, a SourceText, and what it gives, an Entry for each puzzle."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple, NoReturn, Self

from plywave.common.checks import MAX_NAME
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.families import build
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import MAX_BYTES

Line = tuple[int, str]  # with its number
# A puzzle's keys, from its line or its rows, and its title.
LineReader = Callable[[str, str], Mapping[str, Any]]
GridReader = Callable[[list[str], str], Mapping[str, Any]]

# A comment, but not a board that begins with a wall, nor a spreadsheet's #VALUE!
_COMMENT = re.compile(r"\s*(;|//|%|#(?![A-Z/0]+[!?]|N/A|(?=#*[\w.])[\w.#]{15,}\s*$))")
_LINES_TO_JUDGE_BY = 200


class Entry(NamedTuple):
    place: str
    document: Callable[[], Document | Puzzle[Any]]

    @classmethod
    def of_error(cls, place: str, error: PuzzleError) -> Self:
        """What cannot be read, as an entry that raises when it is asked for its puzzle."""

        def fail() -> NoReturn:
            raise error

        return cls(place, fail)

    def puzzle(self, **options: Any) -> Puzzle[Any]:
        """Build the puzzle. Options that are not None replace the entry's own keys."""
        found = self.document()
        given = {key: value for key, value in options.items() if value is not None}
        puzzle = build(found) if isinstance(found, Document) else found
        for key in given:
            if not isinstance(found, Document) or key not in puzzle.keys:
                raise PuzzleError.at(self.place, f"a {puzzle.kind} puzzle has no choice of {key}")
        return build(found.with_values(given)) if given and isinstance(found, Document) else puzzle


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
        bare = ((n, re.split(r"\s(?:#|//)", line, maxsplit=1)[0]) for n, line in kept)
        return [(number, line) for number, line in bare if line.strip(" \t,;")]

    @property
    def sample(self) -> list[str]:
        return [line[:2000] for _, line in self.content[:_LINES_TO_JUDGE_BY]]

    def place(self, number: int) -> str:
        return Place.of(self.origin, number)

    def entry(self, number: int, values: Callable[[], Mapping[str, Any]], size: int) -> Entry:
        """The entry of `size` characters from line `number`, which is named in any error."""

        def document() -> Document:
            try:
                if size > MAX_BYTES:
                    raise PuzzleError(f"too large for a puzzle; the limit is {MAX_BYTES >> 10} KiB")
                found = values()
            except PuzzleError as error:
                raise PuzzleError.at(self.place(number), str(error)) from None
            return Document(found, self.place(number))

        return Entry(self.place(number), document)

    def line_entries(self, lines: list[Line], title: str, values: LineReader) -> Iterator[Entry]:
        """An entry for each line. The title names a puzzle only if that is the only one."""
        for number, line in lines:
            name = title if len(lines) == 1 else ""
            yield self.entry(number, partial(values, line, name), len(line))

    def grid_entry(self, lines: list[Line], title: str, values: GridReader) -> Entry:
        rows = [row for _, row in lines]
        return self.entry(lines[0][0], partial(values, rows, title), sum(map(len, rows)))


def name_key(title: str) -> dict[str, str]:
    title = title.strip(" \t#;/,\"'")[:MAX_NAME]
    return {"name": title} if title else {}


def without_titles(lines: list[Line], is_title: Callable[[str], object]) -> tuple[str, list[Line]]:
    """The first of the titles and headings at the top, and the lines below them."""
    count = next((at for at, (_, line) in enumerate(lines) if not is_title(line)), len(lines))
    return lines[0][1] if count else "", lines[count:]
