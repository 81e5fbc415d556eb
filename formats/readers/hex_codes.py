"""Klotski hex codes, one to a line: the 2x2 block's cell, then two bits for each other block."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product

from plywave.common.wording import quote
from plywave.formats.entries import (
    Entry,
    Keys,
    Likeness,
    SourceText,
    name_key,
    without_titles,
)
from plywave.formats.readers import huarong
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.grids import letters
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.text import without_remark

_CODE = re.compile(r"""\s*["']?(?:0x)?([0-9a-f]{1,9})["']?(?:[\s,;]+(.*))?""", re.IGNORECASE)
_SIZE, _ESCAPE = (5, 4), (3, 1)
_SHAPES = {"01": (1, 2), "10": (2, 1), "11": (1, 1)}


def likeness(text: SourceText) -> Likeness:
    lines = without_titles(text.sample, _is_title)[1]
    codes = [match for _, line in lines if (match := _CODE.fullmatch(line))]
    if not codes or _ends_a_grid(text, *lines[0]):
        return Likeness.NONE
    # The rows of a bare grid may be hex too, but have four cells.
    long = sum(len(code[1]) > 5 for code in codes)
    if 2 * long < len(lines) and not (len(lines) == 1 and not codes[0][2]):
        return Likeness.NONE
    first = codes[0][1]
    is_like_tiles = len(first) == 9 and first.isdecimal() and len(set(first)) > 7
    is_like_a_word = len(lines) == 1 and (len(first) < 5 or first.isalpha())
    if is_like_a_word and any(map(str.strip, text.lines[lines[0][0] :])):
        return Likeness.NONE  # the title of what follows
    return Likeness.POSSIBLE if is_like_tiles or is_like_a_word else Likeness.LIKELY


def read(text: SourceText) -> Iterator[Entry]:
    return text.line_entries(_is_title, _keys)


def _ends_a_grid(text: SourceText, number: int, line: str) -> bool:
    """Three lines of one width, down to the first code, are rows and not titles."""
    rows = (letters(without_remark(row)) for row in [*text.lines[: number - 1], line])
    widths = Counter(len(row) for row in rows if re.fullmatch(r"[\w.#]+", row))
    return max(widths.values(), default=0) > 2


def _is_title(line: str) -> bool:
    match = _CODE.fullmatch(line)
    is_prose = not match or (len(match[1]) < 5 and bool(match[2]))
    return is_prose and not re.match(r"\W*[0-9]\w{4}", line)


def _keys(row: Row, title: str) -> Keys:
    if not (match := _CODE.fullmatch(line := row.text)):
        good = re.match(r"""\s*["']?(?:0x)?[0-9a-f]{0,9}""", line, re.IGNORECASE)
        problem = f"{quote(line)} is not a Klotski code of up to nine hex digits"
        raise row.error(problem, good.end() if good else None)
    if re.match(r"\W*(0x)?[0-9][0-9a-fA-F]{5,8}\b", match[2] or "") and not match[2].isdecimal():
        problem = f"{quote(line)} has two codes; put each on a line of its own"
        raise row.error(problem, match.start(2))
    code = match[1].upper().ljust(9, "0")
    blocks = [((2, 2), divmod(int(code[0], 16), 4))]
    bits = f"{int(code[1:], 16):032b}"
    for top, left in product(*map(range, _SIZE)):
        if not any(r <= top < r + h and c <= left < c + w for (h, w), (r, c) in blocks):
            blocks += [(_SHAPES[bits[:2]], (top, left))] if bits[:2] in _SHAPES else []
            bits = bits[2:]
    try:
        if "1" in bits:
            raise PuzzleError("it has more blocks than fit")
        return {**name_key(match[2] or title or code), **huarong.klotski(blocks, _SIZE, _ESCAPE)}
    except PuzzleError as error:
        raise PuzzleError(f"{match[1]} is not a valid Klotski code: {error}") from None
