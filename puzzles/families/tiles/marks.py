"""How tiles and the hole are written. Readers use this without loading the family's kernel."""

import re
from collections.abc import Sequence
from functools import lru_cache

_HOLE = re.compile(r"[._*xXbB-]*|-1|None|null")


def tile_number(word: str) -> int | None:
    """The number of the tile that a word stands for: 0 for the hole, and None if it is no tile."""
    if word.isdecimal():
        return int(word) if len(word) < 9 else None
    return 0 if _HOLE.fullmatch(word) else None


def tile_numbers(words: Sequence[str]) -> list[int | None]:
    """The tiles' numbers on a whole board. If no word is a hole, the highest number is one."""
    numbers = list(map(tile_number, words))
    return numbers if 0 in numbers else [0 if n == len(words) else n for n in numbers]


def is_a_board(words: Sequence[str]) -> bool:
    return set(tile_numbers(words)) == set(range(len(words)))


@lru_cache(maxsize=16)
def usual_goals(cells: int, width: int) -> dict[str, tuple[int, ...]]:
    """The goals that have a name. A spiral goes clockwise from the top left, with the hole last."""
    rows, spiral = [list(range(at, at + width)) for at in range(0, cells, width)], []
    while rows:
        spiral += rows[0]
        rows = list(map(list, zip(*rows[1:], strict=True)))[::-1]
    return {
        "hole-last": (*range(1, cells), 0),
        "hole-first": tuple(range(cells)),
        "spiral": tuple((spiral.index(cell) + 1) % cells for cell in range(cells)),
    }
