"""What every reader gives: an Entry for each puzzle of a file."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn, Self

from plywave.common.checks import MAX_NAME
from plywave.common.phrases import phrase_of
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import build
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import MAX_BYTES

Keys = Mapping[str, Any]


class Entry(NamedTuple):
    place: str
    document: Callable[[], Document | Puzzle[Any]]

    @classmethod
    def of_keys(cls, place: str, size: int, keys: Callable[[], Keys | Document]) -> Self:
        """An entry of `size` characters at `place`. An error with no place of its own gets that."""

        def document() -> Document:
            try:
                if size > MAX_BYTES:
                    raise PuzzleError(f"too large for a puzzle; the limit is {MAX_BYTES >> 10} KiB")
                found = keys()
            except PuzzleError as error:
                raise (error if error.place else PuzzleError.at(place, phrase_of(error))) from None
            return found if isinstance(found, Document) else Document(found, place)

        return cls(place, document)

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
        if not isinstance(found, Document):
            return puzzle
        puzzle.refuse_doubts(found)
        return build(found.with_values(given)) if given else puzzle


def name_key(title: str) -> dict[str, str]:
    title = title.strip(" \t#;/,\"'")[:MAX_NAME]
    return {"name": title} if title else {}
