"""Rush Hour: a board to a line, bare or as in a database; or grids, perhaps with a marked exit."""

import re
from collections.abc import Iterator
from itertools import islice
from math import isqrt

from plywave.common.wording import quote
from plywave.formats.entries import Entry, Keys, Likeness, SourceText, name_key
from plywave.formats.readers import rush_grids
from plywave.formats.readers.rush_exits import board_keys
from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.families.blocks.red_car import square_if_one_line
from plywave.puzzles.syntax.grids import WORD, split_words
from plywave.puzzles.syntax.rows import Row

_BOARD = re.compile(r"[\w.#*-]{12,}", re.ASCII)
_RED_CAR = re.compile("AA|XX|aa")


def likeness(text: SourceText) -> Likeness:
    boards = (word for _, line in text.sample for word in _BOARD.findall(line) if _has_cars(word))
    has_lines = any(len(word) > 20 or isqrt(len(word)) ** 2 == len(word) for word in boards)
    return Likeness.LIKELY if has_lines else _likeness_of_grids(text)


def read(text: SourceText) -> Iterator[Entry]:
    if not _likeness_of_grids(text):
        return text.line_entries(_is_title, _keys)
    return (grid.entry(text) for grid in rush_grids.grids(text, text.numbered))


def _likeness_of_grids(text: SourceText) -> Likeness:
    end = text.sample[:60][-1][0] if text.sample else 0
    grids = rush_grids.grids(text, [(n, line[:2000]) for n, line in text.numbered[: end + 1]])
    return max((grid.likeness() for grid in islice(grids, 10)), default=Likeness.NONE)


def _is_title(line: str) -> bool:
    """Whether a line is a title, and not a spoilt entry, which must be reported."""
    parts = split_words(line)
    like_a_record = len(parts) > 2 and parts[0].isdecimal() and parts[-1].isdecimal()
    return not (like_a_record or _board_in(line) or (len(parts) == 1 and _RED_CAR.search(line)))


def _has_cars(word: str) -> bool:
    """Unlike a long word, a board has doubled letters and empty squares."""
    if word.isdecimal() or len(set(word)) < 2:
        return False
    doubled = re.findall(r"([^\W0o_]|\*)\1", word)
    is_square = isqrt(len(word)) ** 2 == len(word)
    has_room = is_square and doubled and 6 * len(re.findall(r"[.o_0-]", word)) > len(word)
    return bool(_RED_CAR.search(word) or has_room) or sum(map(str.isupper, doubled)) > 1


def _board_in(line: str) -> str | None:
    words = _BOARD.findall(line)
    return next((w for w in words if _has_cars(w) or (len(w) == 36 and not w.isdecimal())), None)


def _keys(row: Row, title: str) -> Keys:
    words = [word for word in WORD.finditer(row.text) if not word[0].isdecimal()]
    board = max(words, key=lambda word: len(word[0]), default=None)
    if not board or len(board[0]) < 9 or sum(bool(_board_in(word[0])) for word in words) > 1:
        raise PuzzleError(f"expected one board, or 'moves board positions', not {quote(row.text)}")
    label = " ".join(word[0] for word in words if word is not board)
    rows = square_if_one_line([row.part(*board.span())])
    return {**name_key(title or label or board[0]), **board_keys(rows)}
