"""Read a position of a known puzzle: a whole puzzle file, or the position alone."""

from collections.abc import Iterator
from typing import Any

from plywave.puzzles import formats
from plywave.puzzles.document import Document
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.formats import json_files, toml
from plywave.puzzles.formats.entries import Text
from plywave.puzzles.protocol import Puzzle
from plywave.puzzles.text import check_one_puzzle, clean_lines

_MOST_TITLES = 2


def read(puzzle: Puzzle[Any], content: str, origin: str) -> tuple[Puzzle[Any], Any]:
    """As `Puzzle.position_in`. If no reading fits, the error is that of the likeliest."""
    text = Text(clean_lines(content, origin), origin)
    check_one_puzzle(text.lines, origin)
    if puzzle.kind == "python":
        return puzzle.position_in(Document({"board": "\n".join(text.lines)}, origin))
    has_keys = toml.recognises(text) or ("{" in content and json_files.recognises(text))
    if has_keys:
        return puzzle.position_in(_from_file(puzzle, content, origin))
    errors = []
    for lines in _without_titles(text.lines):
        try:
            return puzzle.position_in(Document(puzzle.drawn_fields(lines), origin))
        except PuzzleError as error:
            errors.append(str(error) if str(error).startswith(origin) else f"{origin}: {error}")
    try:
        return puzzle.position_in(_from_file(puzzle, content, origin))
    except PuzzleError:
        raise PuzzleError(errors[0]) from None


def _from_file(puzzle: Puzzle[Any], content: str, origin: str) -> Document:
    first, *others = formats.read(content, origin)
    if others:
        raise PuzzleError(f"{others[0].place}: a second puzzle, where one position is needed")
    if (given := first.puzzle()).kind != puzzle.kind:
        raise PuzzleError(
            f"{origin}: this is a {given.kind} puzzle, but the job's is {puzzle.kind}"
        )
    return Document(given.fields(), origin)


def _without_titles(lines: list[str]) -> Iterator[list[str]]:
    """All of the lines, and then without each first one that could be a title."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    for first in filled[: _MOST_TITLES + 1]:
        yield lines[first : filled[-1] + 1]
        if not any(map(str.isalpha, lines[first])):
            return
