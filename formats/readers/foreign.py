"""Forms that are known but not read. Each is refused with its name and the way out."""

import re
from collections.abc import Callable, Iterator

from plywave.formats.entries import Entry, Likeness, SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.grids import letters, split_items, split_words

# The marks for a peg, for a hole and for what is off the board, as people combine them.
_PEG_MARKS = ("oO.#-_", "oOxX#-", "xX*.oO0#-_", "\u25cf\u25cb\u2022\xb7.#-", "012-", "10.#")
_LEAST_HOLES = 9


def _is_tws(text: SourceText) -> bool:
    keywords = {line.split()[0] for _, line in text.sample if line.split()}
    return keywords >= {"Set", "End"} and bool(keywords & {"Solved", "Move"})


def _is_pegs(text: SourceText) -> bool:
    rows = [row for line in text.lines[:50] if (row := "".join(split_words(line[:200])))]
    rows = [row for row in rows if not re.search(r"[^\WoOxX\d]{3}", row)]  # less any titles
    marks = "".join(rows)
    has_its_marks = any(set(marks) <= set(legend) for legend in _PEG_MARKS)
    is_walled = "###" in marks and "*" in marks
    return len(rows) > 2 and len(marks) >= _LEAST_HOLES and has_its_marks and not is_walled


def _is_sokoban(text: SourceText) -> bool:
    """Whether some mark other than # is a wall all round."""
    lines = [line[:200] for line in text.lines[:50] if not re.search(r"[a-z]{4}", line)]
    rows = [row for line in lines if len(row := letters(line).strip(".-_")) > 2]
    rows = next((rows[at:] for at, row in enumerate(rows[:3]) if len(set(row) - {"."}) == 1), [])
    ends = {mark for row in rows for mark in (row[0], row[-1])}
    return len(rows) > 2 and len(ends) == 1 and ends != {"#"} and len(set("".join(rows))) > 3


def _is_numbered_cars(text: SourceText) -> bool:
    """Whether it is a square of numbers that each come twice or so, as cars do and tiles do not."""
    rows = [split_items(line) for _, line in text.sample]
    cells = [cell for row in rows for cell in row]
    is_square = len(rows) > 5 and {len(row) for row in rows} == {len(rows)}
    has_numbers = all(re.fullmatch("-?[0-9]+", cell) for cell in cells)
    return is_square and has_numbers and 3 < len(set(cells)) <= len(cells) // 2


_REFUSALS: dict[Callable[[SourceText], bool], str] = {
    _is_tws: "this is a permutation puzzle for twsearch or ksolve, which plywave does not read; "
    'give it as KPuzzle JSON, or in TOML as kind = "permutation"',
    _is_sokoban: "this looks like a Sokoban level in other marks; write '#' for a wall, '@' for "
    "the player, '$' for a box, '.' for a goal and a space for the floor",
    _is_numbered_cars: "this looks like Rush Hour with numbers for cars; write a letter for each, "
    "'A' for the red one, and '.' for an empty square",
    _is_pegs: "this looks like peg solitaire, whose marks differ from source to source; write "
    'kind = "peg" and board = """ above it and """ below it, '
    "with 'o' for a peg, '.' for a hole and a space for what is off the board",
}


def likeness(text: SourceText) -> Likeness:
    return Likeness.LIKELY if any(is_it(text) for is_it in _REFUSALS) else Likeness.NONE


def read(text: SourceText) -> Iterator[Entry]:
    problem = next(problem for is_it, problem in _REFUSALS.items() if is_it(text))
    raise PuzzleError.at(text.place(next(n for n, line in text.numbered if line.strip())), problem)
