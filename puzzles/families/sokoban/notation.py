"""Solutions in LURD, with the run lengths and the mark for the current position of .sok files."""

import re

from plywave.puzzles.errors import NotationError, PuzzleError
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.run_lengths import expand
from plywave.puzzles.syntax.written_moves import MAX_MOVES, WAY_WORD, unreadable, without_headings

PUSH, WALK = " (a push)", " (no push)"


def steps_in(text: str) -> list[str]:
    """The single steps of a solution, as letters.

    If the text uses both cases, each letter is followed by PUSH or WALK, so that what its case says
    can be checked.
    """
    text = re.sub(
        WAY_WORD, lambda word: word[0][0].lower(), without_headings(text), flags=re.IGNORECASE
    )
    if jump := re.match(r"\s*\[[lurd\d]*\]\s*[lurd\d]", text, re.IGNORECASE):
        raise NotationError(jump[0].strip(), "begins a game in reverse mode; play it forwards")
    if stray := re.search(r"""[^lurdLURD0-9()*\s,;"'\[\]]""", text):
        raise unreadable(text, stray.start(), "lurd, with capitals for pushes, or 2(dR)")
    packed = re.sub(r"[^lurdLURD0-9()]", "", text)
    try:
        steps = expand(Row(packed, "the moves"), MAX_MOVES).text
    except PuzzleError as error:
        problem = error.problem or str(error)
        raise NotationError(packed[:30], f"has a mistake: {problem}") from None
    if steps.islower() or steps.isupper():
        return list(steps)
    return [step + (PUSH if step.isupper() else WALK) for step in steps]
