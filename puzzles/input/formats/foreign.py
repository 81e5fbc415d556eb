"""Forms that are known but not read. Each is refused with its name and the way out."""

import re
from collections.abc import Callable, Iterator

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.input.formats.entries import Entry, Likeness, SourceText, without_titles
from plywave.puzzles.syntax.grids import split_words

# The marks for a peg, for a hole and for what is off the board, as people combine them.
_PEG_MARKS = ("oO.#-_", "oOxX#-", "xX*.oO0#-_", "\u25cf\u25cb\u2022\xb7.#-", "012-", "10.#")
_LEAST_HOLES = 9


def _is_tws(text: SourceText) -> bool:
    keywords = {line.split()[0] for _, line in text.sample if line.split()}
    return keywords >= {"Set", "End"} and bool(keywords & {"Solved", "Move"})


def _is_pegs(text: SourceText) -> bool:
    rows = without_titles(text.sample, re.compile(r"[^\WoOxX\d]{2}").search)[1]
    marks = "".join(word for _, row in rows for word in split_words(row))
    has_its_marks = any(set(marks) <= set(legend) for legend in _PEG_MARKS)
    return len(rows) > 2 and len(marks) >= _LEAST_HOLES and has_its_marks


_REFUSALS: dict[Callable[[SourceText], bool], str] = {
    _is_tws: "this is a permutation puzzle for twsearch or ksolve, which plywave does not read; "
    'give it as KPuzzle JSON, or in TOML as kind = "permutation"',
    _is_pegs: "this looks like peg solitaire, whose marks differ from source to source; write "
    'kind = "peg" and board = """ above it and """ below it, '
    "with 'o' for a peg, '.' for a hole and a space for what is off the board",
}


def likeness(text: SourceText) -> Likeness:
    return Likeness.LIKELY if any(is_it(text) for is_it in _REFUSALS) else Likeness.NONE


def read(text: SourceText) -> Iterator[Entry]:
    problem = next(problem for is_it, problem in _REFUSALS.items() if is_it(text))
    raise PuzzleError.at(text.place(text.content[0][0]), problem)
