"""What to tell of a file that resembles no format. Only an unmistakable form is named."""

import re

from plywave.common.phrases import Phrase, action, option_named
from plywave.formats.line_kinds import is_title
from plywave.formats.source_text import SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.grids import split_items

# The marks for a peg, for a hole and for what is off the board, as people combine them.
_PEG_MARKS = ("oOxX*.0#-_", "\u25cf\u25cb\u2022\xb7.#-", "012.#-")
_LEAST_HOLES = 9

_PEGS = (
    "if this is peg solitaire, whose marks differ from source to source, write "
    'kind = "peg" and board = """ above it and """ below it, '
    "with 'o' for a peg, '.' for a hole and a space for what is off the board"
)
_OTHER = Phrase(
    'this is in no form that can be read; write it in TOML, as a line kind = "..." and '
    "the keys of that kind, with a board drawn between triple quotes (",
    action("see_examples", "'plywave puzzles' lists examples to copy"),
    "), or name its format with ",
    option_named("format"),
    ". A level of your own game needs ",
    option_named("rules"),
)


def refusal_of(text: SourceText) -> PuzzleError:
    if _is_pegs(text):
        return text.error(text.filled[0], _PEGS)
    if not text.content:
        return PuzzleError.at(text.origin, "only comments; expected a grid or a TOML puzzle")
    return text.error(text.content[0], _OTHER)


def _is_pegs(text: SourceText) -> bool:
    lines = (line.text[:200] for line in text.filled[:50])
    rows = [row for row in lines if not (is_title(row) and re.search(r"[^\WoOxX\d]", row))]
    marks = "".join(split_items(" ".join(rows)))
    has_its_marks = any(set(marks) <= set(legend) for legend in _PEG_MARKS)
    return len(rows) > 2 and len(marks.strip("#-")) >= _LEAST_HOLES and has_its_marks
