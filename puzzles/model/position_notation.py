"""Optional: a family's own ways to read and write a position of a known puzzle."""

from typing import Any, ClassVar, Protocol, runtime_checkable

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.model.rules import Position
from plywave.puzzles.syntax.document import Document


@runtime_checkable
class ReadsDrawings(Protocol):
    def drawn_fields(self, lines: list[str]) -> dict[str, Any]:
        """The file's keys that give the start, read from a position that is bare or as drawn."""


@runtime_checkable
class MatchesPositions(Protocol):
    def position_in(self, given: Document) -> tuple[Puzzle[Any], Any]:
        """This puzzle with its pieces lettered as in `given`, and the position that `given` shows.

        The position is None if it is plain that no moves lead there.
        """


@runtime_checkable
class WritesCode(Protocol):
    file_suffix: ClassVar[str]

    def file_starting_at(self, position: Any) -> str:
        """The file of the puzzle that starts at `position`, as a program and not as TOML."""


@runtime_checkable
class HasLiterals(Protocol):
    """A puzzle whose positions are the user's own values. A drawing may leave part of one out."""

    def literal(self, position: Any) -> str:
        """The position on one line, as `position_in` reads it from the key `board`."""


def has_data_file(puzzle: Puzzle[Any]) -> bool:
    """Whether `file_at` gives data, which can join a collection or be read as pasted text."""
    return not isinstance(puzzle, WritesCode)


def file_suffix_of(puzzle: Puzzle[Any]) -> str:
    return puzzle.file_suffix if isinstance(puzzle, WritesCode) else "toml"


def drawn_fields(puzzle: Puzzle[Any], lines: list[str]) -> dict[str, Any]:
    if isinstance(puzzle, ReadsDrawings):
        return puzzle.drawn_fields(lines)
    return {"board": "\n".join(lines)}


def position_in(puzzle: Puzzle[Any], given: Document) -> tuple[Puzzle[Any], Any]:
    if isinstance(puzzle, MatchesPositions):
        return puzzle.position_in(given)
    return puzzle, position_by_start_keys(puzzle, given)


def position_by_start_keys(puzzle: Puzzle[Position], given: Document) -> Position:
    """The start that the puzzle would have with the start keys of `given`."""
    start = {key: given.values[key] for key in puzzle.start_keys if key in given.values}
    rest = {key: value for key, value in puzzle.fields().items() if key not in puzzle.start_keys}
    other = puzzle.read(given.with_only(rest | start))
    if puzzle.fields_at(other.start) != other.fields():
        raise PuzzleError.at(given.origin, "this is not a position on the job's board")
    return other.start


def file_at(puzzle: Puzzle[Position], position: Position, heading: str = "") -> str:
    """The file of the puzzle that starts at `position`; with a `heading`, a collection's entry."""
    if isinstance(puzzle, WritesCode):
        return puzzle.file_starting_at(position)
    from plywave.puzzles.syntax.toml_writer import to_toml

    keys = {"kind": puzzle.kind, "name": puzzle.name, **puzzle.fields_at(position)}
    return to_toml(keys, heading)
