"""Klotski hex codes, one to a line: the 2x2 block's cell, then two bits for each other block."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product

from plywave.common.wording import quote
from plywave.formats.boards import boards_in, check_numbers, one_to_a_line
from plywave.formats.entries import Entry, Keys, name_key
from plywave.formats.line_kinds import is_setting, is_title
from plywave.formats.readers import huarong
from plywave.formats.source_text import SourceText
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.syntax.rows import Row

_CODE = re.compile(r"""\s*["']?(?:0x)?([0-9a-f]{1,9})["']?(?:[\s,;]+(.*))?""", re.IGNORECASE)
_LIKE_A_CODE = re.compile(r"\W*(0x)?(?=\w*\d)(?=\w*[A-Fa-f])(?!\w*([G-Zg-z]\w*){2})\w{6,10}\b")
_SHAPES = {"01": (1, 2), "10": (2, 1), "11": (1, 1)}


def resembles(text: SourceText) -> bool:
    lines = [line.text.strip() for line in text.sample if not _is_title(line.text)]
    codes = [code[1] for line in lines if (code := _CODE.fullmatch(line)) and code[1][4:]]
    if (
        len(text.filled) == 1
        and (code := _CODE.fullmatch(text.filled[0].text))
        and code[1][2:]
        and not code[2]
    ):
        codes = [code[1]]
    is_near = 2 * (len(codes) + sum(bool(_LIKE_A_CODE.fullmatch(x)) for x in lines)) >= len(lines)
    if not (codes and is_near) or sum(digit in codes[0] for digit in "012345678") > 7:
        return False  # nine different digits are tiles
    width = len(codes[0])
    is_a_square = len(codes) >= width and all(len(code) == width for code in codes)
    if is_a_square and (width < 7 or "".join(codes).isdecimal()):
        return False  # a grid whose empty squares are 0; few layouts have such a code
    words = (x.text.strip() for x in text.sample if re.fullmatch(r"\s*[\w.#]+\s*", x.text))
    widths = Counter(len(word) for word in words if word not in codes)
    widths[width] += 1
    return max(widths.values()) < max(3, len(codes) + 2)  # or else they are the rows of a grid


def read(text: SourceText) -> Iterator[Entry]:
    grammar = one_to_a_line(_is_title if text.content[1:] else lambda _: False)
    for board in boards_in(text, text.without_ruled_lines, grammar):
        check_numbers(text, board, *huarong.SIZE)
        yield text.entry(board.rows, partial(_keys, text.row(board.rows[0]), board.title))


def _is_title(line: str) -> bool:
    code = _CODE.fullmatch(line[:200])
    is_a_word = not code or (code[1].isalpha() and not code[1].isupper())
    is_a_word = is_a_word or bool(code and code[2] and len(code[1]) < 5)
    return is_a_word and is_title(line) and not _LIKE_A_CODE.match(line[:200])


def _keys(row: Row, title: str) -> Keys:
    if not (match := _CODE.fullmatch(line := row.text)):
        good = re.match(r"""\s*["']?(?:0x)?[0-9a-f]{0,9}""", line, re.IGNORECASE)
        problem = f"{quote(line)} is not a Klotski code of up to nine hex digits"
        raise row.error(problem, good.end() if good else None)
    name = match[2] or ""
    if _LIKE_A_CODE.match(name[:200]):
        problem = f"{quote(line)} has two codes; put each on a line of its own"
        raise row.error(problem, match.start(2))
    if is_setting(name) or (name and len(match[1]) < 6):
        problem = "only a name may follow a code, which then needs its trailing zeros"
        raise row.error(problem, match.start(2))
    code = match[1].upper().ljust(9, "0")
    blocks = [((2, 2), divmod(int(code[0], 16), 4))]
    bits = f"{int(code[1:], 16):032b}"
    for top, left in product(*map(range, huarong.SIZE)):
        if not any(r <= top < r + h and c <= left < c + w for (h, w), (r, c) in blocks):
            blocks += [(_SHAPES[bits[:2]], (top, left))] if bits[:2] in _SHAPES else []
            bits = bits[2:]
    try:
        if "1" in bits:
            raise PuzzleError("it has more blocks than fit")
        return {**name_key(name or title or code), **huarong.klotski(blocks)}
    except PuzzleError as error:
        raise PuzzleError(f"{match[1]} is not a valid Klotski code: {error}") from None
