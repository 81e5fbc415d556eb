"""Read a position of a known puzzle: a whole puzzle file, or the position alone."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from plywave.common.wording import quote
from plywave.formats import readers
from plywave.formats.readers import json_files, toml
from plywave.formats.source_text import SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families import build
from plywave.puzzles.model.position_notation import HasLiterals, drawn_fields, position_in
from plywave.puzzles.model.puzzle import Puzzle
from plywave.puzzles.syntax.document import Document
from plywave.puzzles.syntax.text import check_one_puzzle, clean_lines

_MOST_TITLES = 2


def read(puzzle: Puzzle[Any], content: str, origin: str) -> tuple[Puzzle[Any], Any]:
    """The puzzle and the position that a text gives, as `position_in` returns them.

    If no reading of the text fits, the error is that of the likeliest.
    """
    text = SourceText(clean_lines(content, origin), origin)
    check_one_puzzle(text.lines, origin)
    if isinstance(puzzle, HasLiterals):
        return position_in(puzzle, Document({"board": "\n".join(text.lines)}, origin))
    if toml.resembles(text) or json_files.resembles(text):
        given, stated = _from_file(puzzle, content, origin)
        lettered, position = position_in(puzzle, given)
        if position is not None:
            _check_rules(lettered, position, given, stated)
        return lettered, position
    errors = []
    for lines in _without_titles(text.lines):
        try:
            return position_in(puzzle, Document(drawn_fields(puzzle, lines), origin))
        except PuzzleError as error:
            errors.append(str(error) if error.place else f"{origin}: {error}")
    try:
        return position_in(puzzle, _from_file(puzzle, content, origin)[0])
    except PuzzleError:
        raise PuzzleError(errors[0]) from None


def _from_file(puzzle: Puzzle[Any], content: str, origin: str) -> tuple[Document, set[str]]:
    """The keys of a file's puzzle, and which of them the file itself has."""
    first, *others = readers.read(content, origin)
    if others:
        raise PuzzleError.at(others[0].place, "a second puzzle, where one position is needed")
    # The job settles what would be in doubt in a new puzzle, such as a board with one peg.
    written = first.document()
    given = build(written) if isinstance(written, Document) else written
    if given.kind != puzzle.kind:
        raise PuzzleError.at(
            origin, f"this is a {given.kind} puzzle, but the job's is {puzzle.kind}"
        )
    stated = set(written.values) if isinstance(written, Document) else set()
    return Document(given.fields(), origin), stated


def _check_rules(puzzle: Puzzle[Any], position: Any, given: Document, stated: set[str]) -> None:
    """Refuse a file with other rules. Its metric may differ: jobs often take it from an option."""
    own = puzzle.fields_at(position)
    for key in sorted((stated & given.values.keys()) - {"metric", *puzzle.start_keys}):
        theirs = own | {key: given.values[key]}
        with suppress(PuzzleError):
            if theirs == own or _identity(puzzle, theirs) == _identity(puzzle, own):
                continue
        raise PuzzleError.at(
            given.origin, f"its {quote(key)} differs from the job's, so it is another puzzle"
        )


def _identity(puzzle: Puzzle[Any], fields: dict[str, Any]) -> object:
    return puzzle.read(Document(fields, "")).identity()


def _without_titles(lines: list[str]) -> Iterator[list[str]]:
    """All of the lines; and then the lines less each further first one that could be a title."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    for first in filled[: _MOST_TITLES + 1]:
        yield lines[first : filled[-1] + 1]
        if not any(map(str.isalpha, lines[first])):
            return
