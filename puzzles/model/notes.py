"""A puzzle's note: what someone who sees its result should know, such as how its file was read."""

from typing import Any

from plywave.common.phrases import Phrase, action, option_named
from plywave.puzzles.model.claims import is_proved
from plywave.puzzles.model.puzzle import Puzzle

MAX_NOTE = 4000


def joined(*notes: str | None) -> str:
    return " ".join(note for note in notes if note)


def add_note(puzzle: Puzzle[Any], note: str) -> None:
    """Put `note` before the puzzle's own, unless that has it already, as a stored job's does."""
    if note not in (own := puzzle.note or ""):
        puzzle.note = note if own in note else joined(note, own)


def note_of_solve(puzzle: Puzzle[Any]) -> str | None:
    """The puzzle's note, after a warning if it starts at its goal, which is seldom meant."""
    if not is_proved(puzzle) or not puzzle.is_goal(puzzle.start):
        return puzzle.note
    advice = "check its start and goal"
    if "scramble" in puzzle.keys:
        advice = Phrase("give a start or ", option_named("scramble"))
    opening = f"This {puzzle.kind} puzzle is solved at its start; "
    warning = Phrase(opening, advice, ", or ", action("explore", "use explore"), ".")
    if not puzzle.note:
        return warning
    # An earlier release stored the warning as part of the note.
    return puzzle.note if warning in puzzle.note else Phrase(warning, " ", puzzle.note)
