"""The grammar of grids whose cells are letters, so that a row may spell a word.

A line that reads as a title is one, unless it is as wide as a row and a board needs it.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from plywave.formats.boards import Grammar, paragraphs
from plywave.formats.line_kinds import Kind, kind_of, numbers_in
from plywave.formats.source_text import Line

# A word with a capital, or one that another word follows.
_PROSE = re.compile(
    r"(?<![\w.*#])(?=\w*[a-np-wyz])[A-Z][a-z]+(?![a-zA-Z_*#]|\.\S)|[^\W\d_]{2}\.?[\s:,'-]+\w"
)
_BLOCKS = re.compile(r"\.\.|(\w)\1.*(\w)\2")
_LETTER = re.compile(r"[^\W\d_ox]")  # o and x stand among letters of either case


class _Stack(NamedTuple):
    """Lines that touch and are alike, as the rows of a grid are."""

    lines: list[Line]
    width: int
    is_alone: bool  # it is one line between gaps


def grid_grammar(width_of: Callable[[str], int], height: int = 0) -> Grammar:
    """The grammar of grids of letters that are `height` rows high.

    Without a `height`, a board is square or has the size that stands above it.
    """
    kinds = partial(_kinds, width_of, height)
    return Grammar(kinds, (lambda rows, numbers: height) if height else partial(_height, width_of))


def _height(width_of: Callable[[str], int], rows: list[Line], numbers: list[Line]) -> int:
    [(width, _)] = Counter(width_of(row.text) for row in rows[:5]).most_common(1)
    sizes = [size for line in numbers if len(size := numbers_in(line.text)) == 2 and width in size]
    return sum(sizes[-1]) - width if sizes else width


def _kinds(width_of: Callable[[str], int], height: int, lines: list[Line]) -> list[Kind]:
    stacks = [
        _Stack(list(alike), width, len(some) == 1)
        for some in paragraphs(lines)
        for (width, _), alike in groupby(some, lambda x: (width_of(x.text), x.text.isascii()))
    ]
    kinds = []
    for at, stack in enumerate(stacks):
        near = [stack] if len(stack.lines) > 2 else stacks[max(at - 2, 0) : at + 3]
        grid = max(near, key=lambda one: len(one.lines))
        is_whole = len(stack.lines) > 2 and not len(stack.lines) % (height or stack.width or 1)
        below = sum(len(one.lines) for one in stacks[at + 1 : at + 2])
        is_apart = stack.is_alone and below >= (height or stack.width)
        for line in stack.lines:
            kind, text = kind_of(line.text), line.text.strip()[:200]
            if (kind == Kind.NUMBERS and stack.width == len(text) == 4) or (
                kind == Kind.TITLE and (is_whole or not _is_no_row(text, stack, grid, is_apart))
            ):  # such as 55x3
                kind = Kind.ROW
            kinds.append(kind)
    return kinds


def _is_no_row(text: str, stack: _Stack, grid: _Stack, is_apart: bool) -> bool:
    """Whether a line of letters is prose, or unlike the rows of the nearest grid."""
    if _PROSE.search(text) or _BLOCKS.search(text):
        return bool(_PROSE.search(text))
    own = set(map(_script, _LETTER.findall(text)))
    rows = "".join(line.text[:200] for line in grid.lines[:8] if line.text.strip() != text)
    theirs = set(map(_script, _LETTER.findall(rows)))
    is_foreign = bool(theirs) and "." not in text and not own & theirs
    return is_apart or is_foreign or abs(stack.width - grid.width) > 1


def _script(letter: str) -> str:
    return "other" if not letter.isascii() else "upper" if letter.isupper() else "lower"
