"""A puzzle's note: what a reader of its result should know, such as how its file was read."""

from typing import Any

from plywave.puzzles.model.puzzle import Puzzle

MAX_NOTE = 4000


def joined(*notes: str | None) -> str:
    return " ".join(note for note in notes if note)


def add_note(puzzle: Puzzle[Any], note: str) -> None:
    """Put `note` before the puzzle's own. A stored note has that in it already."""
    if note not in (own := puzzle.note or ""):
        puzzle.note = note if own in note else joined(note, own)
